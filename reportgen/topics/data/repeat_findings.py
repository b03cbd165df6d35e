"""Findings and doubts about rows that are not independent."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.common import wording
from reportgen.results import Doubt, Finding
from reportgen.topics.data.repeats import Identifier

INFLATED = 1.5  # times the variance, at which a 95% interval covers 89%
MANY_COPIES = 0.25


def repeated_identifier(evidence: Evidence) -> Iterator[Finding]:
    for found in evidence.identifiers[:1]:
        if found.inflation >= INFLATED:
            yield Finding(
                code="repeated_identifier",
                severity="medium",
                subject=found.column,
                title=f"Rows are not independent: {found.column} repeats",
                detail=f"{_repeats(evidence, found)} Rows that share one are alike, so some intervals should "
                f"be {wording.number(found.inflation**0.5, 2)} times as wide, and findings may be chance.",
                next_step=_remedy(found),
            )


def unproven_independence(evidence: Evidence) -> Iterator[Doubt]:
    for found in evidence.identifiers[:1]:
        text = f"{_repeats(evidence, found)} {_remedy(found)}"
        yield Doubt(code="repeated_identifier", subject=found.column, text=text)


def _repeats(evidence: Evidence, found: Identifier) -> str:
    rows = wording.count(evidence.results.data.rows)
    return f"The {rows} hold {wording.count(found.values, 'value')} of {found.column}."


def _remedy(found: Identifier) -> str:
    return f"Set `data.entity` to {found.column}, so that intervals and tests take its rows together."


def duplicate_rows(evidence: Evidence) -> Iterator[Finding]:
    if evidence.copies:
        data = evidence.results.data
        rows = data.rows + data.rows_unscored
        yield Finding(
            code="duplicate_rows",
            severity="medium" if evidence.copies >= MANY_COPIES * rows else "low",
            subject="",
            title=f"{evidence.copies:,} of {wording.count(rows)} look like copies of other rows",
            detail=f"They repeat another row's inputs{' and outcome' if data.target else ''} more often than "
            "coincidence explains. Every copy counts in the figures, but intervals and tests take a row and "
            "its copies as one.",
            next_step="Look for a join that multiplies rows. If one customer rightly has many, set "
            "`data.entity`.",
        )
