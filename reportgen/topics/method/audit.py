"""Findings about the software that made the card."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Found, Retest, Rule, always
from reportgen.common import wording


def cross_check_failed(evidence: Evidence) -> Iterator[Found]:
    failed = {
        c.analysis: c for c in evidence.results.cross_checks if c.rows and c.largest_difference > c.tolerance
    }
    for analysis, check in failed.items():
        yield Found(
            severity="high",
            subject=analysis,
            title="An independent library does not reproduce a result",
            detail=f"{analysis}: {check.reference} differs by up to "
            f"{wording.number(check.largest_difference)}, where {wording.number(check.tolerance)} is "
            "allowed.",
            next_step="Do not rely on that part of the card. Build it again with `engine: reference`, and "
            "report the difference.",
        )


def library_version(evidence: Evidence) -> Iterator[Found]:
    if notes := evidence.results.model.version_gaps:
        yield Found(
            severity="medium",
            title="The model was saved with another version of its library",
            detail=" ".join(notes),
            next_step="Run the model in its own environment, by naming that in `model.python`.",
        )


def _not_tested(evidence: Evidence) -> Iterator[str]:
    model = evidence.results.model
    if model.column:
        yield (
            "No model was run, so nothing here shows what drives the predictions, or that a model made them."
            + (
                ""
                if evidence.results.features
                else " No inputs are named, so their drift and weak spots are unknown."
            )
        )
    if model.task == "binary" and not model.decides:
        yield "The score has no threshold, so decisions, disparities and weak spots were not measured."


def _cross_checked(runs: Retest) -> bool:
    return any(check.analysis == runs.finding.subject and check.rows for check in runs.after.cross_checks)


AUDIT = Audit(
    findings=(
        FindingRule("cross_check_failed", cross_check_failed, retested=_cross_checked, rank=10),
        FindingRule("library_version", library_version, retested=always, rank=230),
    ),
    not_tested=(Rule(_not_tested, rank=5),),
)
