"""Rows that belong together although `data.entity` does not say so."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording
from reportgen.results import Doubt
from reportgen.stats.intervals import Sandwich

INFLATED = 1.5  # times the variance, at which a 95% interval covers 89%
MANY_COPIES = 0.25


@dataclass(frozen=True)
class Identifier:
    column: str
    values: int
    inflation: float  # of a mean's variance, when its rows are taken together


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
    return max(found, key=lambda each: each.inflation, default=None)


def repeated_identifier(evidence: Evidence) -> Iterator[Found]:
    found = evidence.once(_main_identifier)
    if found and found.inflation >= INFLATED:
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
    return f"Set `data.entity` to {found.column}, so that intervals and tests take its rows together."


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
