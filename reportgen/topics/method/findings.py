"""Findings about the software that made the figures."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.common import wording
from reportgen.results import Finding


def cross_check_failed(evidence: Evidence) -> Iterator[Finding]:
    failed = {
        c.analysis: c for c in evidence.results.cross_checks if c.rows and c.largest_difference > c.tolerance
    }
    for analysis, check in failed.items():
        yield Finding(
            code="cross_check_failed",
            severity="high",
            subject=analysis,
            title="An independent library does not reproduce a result",
            detail=f"{analysis}: {check.reference} differs by up to "
            f"{wording.number(check.largest_difference)}, where {wording.number(check.tolerance)} is "
            "allowed.",
            next_step="Do not rely on that part of the card. Build it again with `engine: reference`, and "
            "report the difference.",
        )


def library_version(evidence: Evidence) -> Iterator[Finding]:
    if notes := evidence.results.model.version_gaps:
        yield Finding(
            code="library_version",
            severity="medium",
            subject="",
            title="The model was saved with another version of its library",
            detail=" ".join(notes),
            next_step="Build the card with the version that the model runs under in production.",
        )
