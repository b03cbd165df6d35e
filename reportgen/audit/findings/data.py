"""Findings about rows that the model does not know, or that are in no figure."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit.evidence import Evidence
from reportgen.results import Finding

AFFECTED = 0.01  # the least share of rows that new categories, new gaps or an overlap must touch
SET_ASIDE = 0.05


def unseen_categories(evidence: Evidence) -> Iterator[Finding]:
    data = evidence.results.data
    notes = {
        n.column: n for n in data.notes if n.kind == "unseen_category" and n.rows >= AFFECTED * data.rows_read
    }
    for column, note in notes.items():
        yield Finding(
            code="unseen_categories",
            severity="medium" if note.rows >= SET_ASIDE * data.rows_read else "low",
            subject=column or "",
            title=f"The model does not know some values of {evidence.label(column)}",
            detail=note.text,
            next_step="Check for a change in spelling or coding. If the values are really new, retrain with "
            "them.",
        )


def rows_set_aside(evidence: Evidence) -> Iterator[Finding]:
    data = evidence.results.data
    lost = data.rows_read - data.rows
    if lost and lost >= SET_ASIDE * data.rows_read:
        reasons = [note.text for note in data.notes if note.kind == "set_aside"][:3]
        yield Finding(
            code="rows_set_aside",
            severity="medium",
            subject="",
            title="Part of the data is not in any figure",
            detail=" ".join([f"{wording.count(lost)} of {data.rows_read:,} could not be used.", *reasons]),
            next_step="Check whether these rows differ from the rest, and what happens to them in "
            "production.",
        )
