"""Findings about rows that are unknown to the model, incomplete, or not independent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Found, Rule, always
from reportgen.common import wording
from reportgen.data.entities import may_be_an_amount
from reportgen.results import Doubt
from reportgen.stats.intervals import Sandwich
from reportgen.topics.data.profile import ProfileMeter

INFLATED = 1.5  # times the variance, at which a 95% interval covers 89%
MANY_COPIES = 0.25
AFFECTED = 0.01  # the least share of rows that unknown values must touch
SET_ASIDE, MUCH, MOST = 0.05, 0.25, 0.5  # shares of rows without a score or an outcome


def unseen_categories(evidence: Evidence) -> Iterator[Found]:
    data = evidence.results.data
    notes = {
        n.column: n for n in data.notes if n.kind == "unseen_category" and n.rows >= AFFECTED * data.rows_read
    }
    for column, note in notes.items():
        yield Found(
            severity="medium" if note.rows >= SET_ASIDE * data.rows_read else "low",
            subject=column or "",
            title=f"The model does not know some values of {evidence.label(column)}",
            detail=note.text,
            next_step="Check for a change in spelling or coding. If the values are really new, retrain with "
            "them.",
        )


def rows_set_aside(evidence: Evidence) -> Iterator[Found]:
    data = evidence.results.data
    lost = data.rows_read - data.rows
    if lost and lost >= SET_ASIDE * data.rows_read:
        reasons = [note.text for note in data.notes if note.kind == "set_aside"][:3]
        yield Found(
            severity="high" if data.rows_unscored >= MUCH * data.rows_read else "medium",
            title="The model cannot score part of the data"
            if data.rows_unscored
            else "Part of the data is not in any figure",
            detail=" ".join([f"{wording.count(lost)} of {data.rows_read:,} were not scored.", *reasons]),
            next_step="Check whether these rows differ from the rest, and what happens to them in "
            "production.",
        )


def missing_outcomes(evidence: Evidence) -> Iterator[Found]:
    data, periods = evidence.results.data, evidence.table.periods
    if (
        periods
        and data.outcome_window
        and (overdue := np.flatnonzero(periods.awaited & ~periods.in_window)).size
    ):
        yield Found(
            severity="high",
            subject="overdue",
            title=f"Outcomes from {periods.labels[overdue[0]]} on are overdue",
            detail=f"An outcome takes {data.outcome_window}, so those up to "
            f"{periods.labels[overdue[-1]]} should be in. None is, so no check on performance covers them.",
            next_step="Find out why they stopped arriving. If they take longer, raise `data.outcome_window`.",
        )
    due = data.rows - data.rows_awaited
    if due and (share := data.rows_unlabelled / due) >= SET_ASIDE:
        among = f" before {data.awaited_from}" if data.rows_awaited else ""
        yield Found(
            severity="high" if share > MOST else "medium",
            title=f"{'Most' if share > MOST else 'Some'} rows have no observed outcome",
            detail=f"{wording.count(data.rows_unlabelled)} of {due:,}{among} ({wording.percent(share)}) have "
            f"none, so performance is measured on the other {due - data.rows_unlabelled:,} alone.",
            next_step="Find out why their outcome is missing. Unless that is by chance, the figures do not "
            "hold for all rows.",
        )


@dataclass(frozen=True)
class Identifier:
    column: str
    values: int
    inflation: float  # of a mean's variance, when its rows are taken together

    @property
    def is_finding(self) -> bool:
        """Rows with equal amounts are alike too, and yet independent."""
        return self.inflation >= INFLATED and not may_be_an_amount(self.column)


def _main_identifier(evidence: Evidence) -> Identifier | None:
    """The one that matters most."""
    table, scored = evidence.table, evidence.scored
    found = []
    for name, codes in table.identifiers.items():
        means = [(table.predictions[:, 0], table.weights, codes)]
        if scored:
            one = next(scored.per_output())
            errors = one.observed - (one.expected() if one.has_scale else 0.0)
            means.append((errors, one.weights, codes[evidence.labelled]))
        errors_of = [
            [Sandwich.mean(values, weights, entities=who).error for who in (own, None)]
            for values, weights, own in means
        ]
        inflation = max(((together / apart) ** 2 for together, apart in errors_of if apart > 0), default=1.0)
        found.append(Identifier(name, int(np.count_nonzero(np.bincount(codes))), inflation))
    return max(found, key=lambda each: (each.is_finding, each.inflation), default=None)


def repeated_identifier(evidence: Evidence) -> Iterator[Found]:
    found = evidence.once(_main_identifier)
    if found and found.is_finding:
        yield Found(
            severity="medium",
            subject=found.column,
            title=f"Rows are not independent: {found.column} repeats",
            detail=f"{_repeats(evidence, found)} Rows that share one are alike, so some intervals should "
            f"be {wording.number(found.inflation**0.5, 2)} times as wide, and findings may be chance.",
            next_step=_remedy(found),
        )


def unproven_independence(evidence: Evidence) -> Iterator[Doubt]:
    if found := evidence.once(_main_identifier):
        text = f"{_repeats(evidence, found)} {_remedy(found)}"
        yield Doubt(code="repeated_identifier", subject=found.column, text=text)


def _repeats(evidence: Evidence, found: Identifier) -> str:
    rows = wording.count(evidence.results.data.rows)
    return f"The {rows} hold {wording.count(found.values, 'value')} of {found.column}."


def _remedy(found: Identifier) -> str:
    start = "If it is an identifier, set" if may_be_an_amount(found.column) else "Set"
    return f"{start} `data.entity` to {found.column}, so that intervals and tests take its rows together."


def duplicate_rows(evidence: Evidence) -> Iterator[Found]:
    if evidence.copies:
        data = evidence.results.data
        rows = data.rows + data.rows_unscored
        yield Found(
            severity="medium" if evidence.copies >= MANY_COPIES * rows else "low",
            title=f"{evidence.copies:,} of {wording.count(rows)} look like copies of other rows",
            detail=f"They repeat another row's inputs{' and outcome' if data.target else ''} more often than "
            "coincidence explains. Every copy counts in the figures, but intervals and tests take a row and "
            "its copies as one.",
            next_step="Look for a join that multiplies rows. If one customer rightly has many, set "
            "`data.entity`.",
        )


AUDIT = Audit(
    measure=ProfileMeter,
    findings=(
        FindingRule("repeated_identifier", repeated_identifier, retested=always, rank=20),
        FindingRule("duplicate_rows", duplicate_rows, retested=always, rank=30),
        FindingRule("unseen_categories", unseen_categories, retested=always, rank=180),
        FindingRule("rows_set_aside", rows_set_aside, retested=always, rank=210),
        FindingRule(
            "missing_outcomes", missing_outcomes, retested=lambda runs: bool(runs.after.performance), rank=220
        ),
    ),
    doubts=(Rule(unproven_independence, rank=20),),
)
