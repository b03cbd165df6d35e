"""How performance is measured and judged."""

from collections.abc import Iterator

from reportgen.audit import readings
from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Retest, Rule
from reportgen.prose.text import joined
from reportgen.topics.performance import findings, leak_findings, leaks
from reportgen.topics.performance.measure import PerformanceMeter


def _no_doubt_on_missing(runs: Retest) -> bool:
    """One doubt speaks for all inputs."""
    return runs.after.leaks_searched and all(doubt.code != runs.finding.code for doubt in runs.after.doubts)


def _calibrated(runs: Retest) -> bool:
    """Bias and miscalibration give way to each other."""
    codes = {each.code for each in runs.after.findings} | {each.code for each in runs.after.doubts}
    was_measured = bool(runs.after.performance and runs.after.performance.calibration)
    return was_measured and not codes & {"bias", "miscalibration", "no_skill"}


def _not_tested(evidence: Evidence) -> Iterator[str]:
    results, scored = evidence.results, evidence.scored
    if scored is None:
        reason = (
            ("the outcomes are not in yet" if results.data.rows_awaited else "no row has an observed outcome")
            if results.data.target
            else "no target is named. Set `data.target`"
        )
        yield f"Performance, calibration, weak spots and target leaks were not tested: {reason}."
        return
    if results.model.task != "regression" and results.profile:
        absent = [label for label, share in results.profile.class_shares.items() if not share]
        if len(absent) == len(results.model.classes) - 1:
            yield "How well the model tells classes apart was not tested: the data holds only one class."
        elif absent:
            yield f"Performance was not tested for {joined(absent, 4)}: no row has that outcome."
        if results.model.scale != "probability":
            yield (
                "Calibration, log loss and the Brier score were not tested: the model gives no probabilities."
            )
    if not leaks.can_search(scored):
        yield leaks.NOT_SEARCHED


AUDIT = Audit(
    needs=("grades",),
    measure=PerformanceMeter,
    findings=(
        FindingRule(
            "target_leak", leak_findings.target_leak, retested=lambda runs: runs.after.leaks_searched, rank=40
        ),
        FindingRule(
            "informative_missing", leak_findings.informative_missing, retested=_no_doubt_on_missing, rank=50
        ),
        FindingRule(
            "no_skill", findings.no_skill, retested=lambda runs: bool(runs.after.performance), rank=70
        ),
        FindingRule("bias", findings.bias, retested=_calibrated, rank=130),
        FindingRule("miscalibration", findings.miscalibration, retested=_calibrated, rank=135),
    ),
    checks={"overall": readings.overall},
    not_tested=(Rule(_not_tested, rank=10),),
    doubts=(
        Rule(findings.unproven_skill, rank=10),
        Rule(leak_findings.less_informative_missing, rank=30),
        Rule(findings.unconfirmed_miscalibration, rank=60),
        Rule(findings.one_decision, rank=70),
        Rule(leak_findings.strong_input, rank=80),
    ),
)
