"""How the periods are measured and judged."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Meter, Retest, Rule
from reportgen.results import Doubt
from reportgen.topics.periods import findings
from reportgen.topics.periods.checks import CHECKS
from reportgen.topics.periods.measure import PeriodMeter

_CODES = {
    "performance": "performance_changed",
    "bias": "bias_changed",
    "score_drift": "score_drift_began",
    "input_drift": "input_drift_began",
    "disparity": "disparity_began",
}


def _meter(evidence: Evidence) -> Meter:
    return Meter(evidence) if evidence.table.periods is None else PeriodMeter(evidence)


def _covered_again(runs: Retest) -> bool:
    """A later table that starts after the change would take the new level for the usual one."""
    now = {period.label: period.status for period in runs.after.periods}
    judged = [period for period in runs.before.periods if period.status in ("measured", "no_outcomes")]
    return all(now.get(period.label) in ("measured", period.status) for period in judged)


def _not_tested(evidence: Evidence) -> Iterator[str]:
    timeline, periods = evidence.results.timeline, evidence.results.periods
    if timeline and sum(period.status in ("measured", "no_outcomes") for period in periods) < 2:
        yield (
            f"Change over time was not tested: fewer than two periods have {evidence.thresholds.group_rows} "
            "independent rows. Add rows, or change `data.every`."
        )


def _latest(evidence: Evidence) -> Iterator[Doubt]:
    if isinstance(meter := evidence.once(_meter), PeriodMeter):
        for change in {change.kind: change for change in reversed(meter.latest)}.values():
            subject = change.subject if change.kind == "disparity" else ""
            yield Doubt(
                code=_CODES[change.kind], subject=subject, text=findings.in_latest_period(evidence, change)
            )
        for text in findings.in_single_periods(evidence, meter.latest):
            yield Doubt(code=_CODES["performance"], text=text)


AUDIT = Audit(
    needs=("performance", "groups"),
    measure=_meter,
    findings=(
        FindingRule(_CODES["bias"], findings.bias, retested=_covered_again, rank=72),
        FindingRule(_CODES["performance"], findings.performance, retested=_covered_again, rank=74),
        FindingRule(_CODES["disparity"], findings.disparity, retested=_covered_again, rank=92),
        FindingRule(_CODES["score_drift"], findings.score_drift, retested=_covered_again, rank=112),
        FindingRule(_CODES["input_drift"], findings.input_drift, retested=_covered_again, rank=122),
    ),
    checks=CHECKS,
    not_tested=(Rule(_not_tested, rank=35),),
    doubts=(Rule(_latest, rank=20),),
)
