"""How a run is held against its baseline."""

from dataclasses import replace

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import NothingYet, Reading, Unmeasurable, overall
from reportgen.audit.rules import Audit, FindingRule, Meter, Update
from reportgen.common.metrics import METRICS
from reportgen.config import CheckConfig
from reportgen.results import Estimate, Finding
from reportgen.stats.intervals import difference
from reportgen.topics import Results
from reportgen.topics.change.findings import performance_fell
from reportgen.topics.change.records import lineage_of
from reportgen.topics.change.shared_rows import sketch_rows


class ChangeMeter(Meter):
    def finish(self) -> Update:
        placed = self.evidence.history.placed(self.evidence.results, sketch_rows(self.evidence.table))
        return {"change": placed.change, "lineage": placed.lineage}


def _record(evidence: Evidence) -> Update:
    recorded = evidence.history.recorded(evidence.results, evidence.config.checks)
    return {"change": recorded.change, "lineage": recorded.lineage}


def _never(finding: Finding, before: Results, after: Results) -> bool:
    """To fall no further is not to recover."""
    return False


def _change(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    (now,) = overall(check, evidence)
    comparison, remedy = evidence.results.change, "Name an accepted run in `baseline`"
    if comparison is None and lineage_of(evidence.results).baseline_lost:
        raise Unmeasurable(f"an earlier run failed, and the run that it was held against is gone. {remedy}")
    if comparison is None:
        earlier = "run of an earlier period" if evidence.results.provenance.period else "earlier run"
        raise NothingYet(f"There is no {earlier} to compare with.")
    if comparison.not_comparable:
        raise Unmeasurable(f"there is no baseline of this kind. {comparison.not_comparable} {remedy}")
    moved = next((each for each in comparison.metrics if each.metric == check.metric), None)
    if moved is None:
        raise Unmeasurable(f"the baseline has no comparable {METRICS[check.metric].noun}. {remedy}")
    was, became = (METRICS[check.metric].write(each.value or 0.0) for each in (moved.before, moved.after))
    change = difference(moved.after, moved.before)
    if comparison.rows != "separate":  # the interval is for independent samples
        change = Estimate(value=change.value, rows=change.rows)
    since = f" for {comparison.before_period}" if comparison.before_period else ""
    return [replace(now, estimate=change, place=f", from {was}{since} to {became}{now.place}")]


AUDIT = Audit(
    needs=("data", "performance"),
    measure=ChangeMeter,
    findings=(FindingRule("performance_fell", performance_fell, retested=_never, rank=80),),
    checks={"change": _change},
    record=_record,
)
