"""Findings about rows that the model does not know, cannot score, or has no outcome for."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording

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
    data = evidence.results.data
    if (share := data.rows_unlabelled / data.rows) >= SET_ASIDE:
        yield Found(
            severity="high" if share > MOST else "medium",
            title=f"{'Most' if share > MOST else 'Some'} rows have no observed outcome",
            detail=f"{wording.count(data.rows_unlabelled)} of {data.rows:,} ({wording.percent(share)}) have "
            f"none, so performance is measured on the other {data.rows - data.rows_unlabelled:,} alone.",
            next_step="Find out why their outcome is missing. Unless that is by chance, the figures do not "
            "hold for all rows.",
        )
