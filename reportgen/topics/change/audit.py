"""How a run is held against its baseline."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import NothingYet, Reading, Unmeasurable, overall
from reportgen.audit.rules import Audit, FindingRule, Found, Meter, Retest, Update
from reportgen.common import wording
from reportgen.common.metrics import METRICS, outcome_metrics
from reportgen.config import CheckConfig
from reportgen.prose.text import with_interval
from reportgen.results import Estimate
from reportgen.stats.intervals import difference, ends
from reportgen.stats.scored import FEWEST_CASES
from reportgen.stats.significance import ALPHA, p_beyond
from reportgen.topics.change.movement import moves, overlap, sketch_rows
from reportgen.topics.change.records import lineage_of, record_of
from reportgen.topics.change.result import RunRecord

FALL = 0.02  # in ROC AUC or accuracy
RISE = 0.1  # of a loss, as a share of it
_INCOMPLETE = 0.05  # the share of a baseline's rows from which it is a finding that they were left out


class ChangeMeter(Meter):
    def finish(self) -> Update:
        # A row's fingerprint holds any stored score, so another score of the same rows would not match it.
        sketch = None if self.evidence.results.model.column else sketch_rows(self.evidence.table)
        placed = self.evidence.history.placed(self.evidence.results, sketch)
        return {"change": placed.change, "lineage": placed.lineage}


def _record(evidence: Evidence) -> Update:
    recorded = evidence.history.recorded(evidence.results, evidence.config.checks)
    return {"change": recorded.change, "lineage": recorded.lineage}


def performance_fell(evidence: Evidence) -> Iterator[Found]:
    """Since the baseline, or since the model's first run: many small steps make a large fall too."""
    results = evidence.results
    if results.performance is None or not results.performance.headline:
        return
    metric, lineage, run = results.performance.headline[0], lineage_of(results), record_of(results)
    earlier = {lineage.first: "the model's first run", lineage.baseline: "the baseline"}
    falls = [
        (size, name, before)
        for run_id, name in earlier.items()
        if (before := lineage.record(run_id)) and (size := _fall(metric, before, run)) >= 1
    ]
    if not falls:
        return
    _, nearest, _ = falls[-1]
    yield Found(
        severity="high" if max(size for size, _, _ in falls) >= 2.5 else "medium",
        subject=metric,
        title=f"Performance is worse than in {nearest}",
        detail=" ".join(_sentence(metric, name, before, run) for _, name, before in reversed(falls)),
        next_step="See what changed in the model and the data since that run, then decide whether "
        "to retrain.",
    )


def _fall(metric: str, before: RunRecord, after: RunRecord) -> float:
    """As a multiple of the least that matters, or 0 if it may be chance.

    On shared rows the two metrics err together, so the test for separate samples errs towards chance.
    """
    if (move := moves(before, after).get(metric)) is None:
        return 0.0
    old = before.figures[metric]
    if not 2 * p_beyond(difference(after.figures[metric], old), 0.0) <= ALPHA:
        return 0.0
    return move / (RISE * ends(old)[0] or 1.0) if METRICS[metric].better == "lower" else -move / FALL


def _sentence(metric: str, name: str, before: RunRecord, after: RunRecord) -> str:
    since = f"{name}, for {before.period}" if before.period else name
    moved = "rose" if METRICS[metric].better == "lower" else "fell"
    chance = ", which is more than sampling explains" if overlap(before, after) == "separate" else ""
    return (
        f"Since {since}, {METRICS[metric].noun} {moved} from "
        f"{METRICS[metric].write(ends(before.figures[metric])[0])} to "
        f"{with_interval(metric, after.figures[metric])}{chance}."
    )


def _never(runs: Retest) -> bool:
    """To fall no further is not to recover."""
    return False


def _change(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    (now,) = overall(check, evidence)
    comparison, remedy = evidence.results.change, "Name an accepted run in `baseline`"
    lineage = lineage_of(evidence.results)
    if comparison is None and lineage.baseline_lost:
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
    weakness = _weakness(check, lineage.record(lineage.baseline), evidence.thresholds.group_rows)
    return [
        replace(
            now,
            estimate=change,
            place=f", from {was}{since} to {became}{now.place}",
            start=moved.before.value,
            bars_pass=now.bars_pass or (weakness and f"the baseline {weakness}. {remedy}"),
        )
    ]


def _weakness(check: CheckConfig, baseline: RunRecord | None, fewest: int) -> str | None:
    """Why a baseline's value could hide a fall. Its rows are gone, so only their counts can tell."""
    assert baseline
    record = outcome_metrics().get(check.metric)
    cases: float = baseline.figures[check.metric].rows
    if record and record.rests_on == "both classes" and baseline.class_shares:
        cases *= sorted(baseline.class_shares)[-2]
    if max(each.rows for each in baseline.figures.values()) < fewest or cases < min(FEWEST_CASES, fewest):
        return "rests on too few rows, or too few of one class"
    if baseline.incomplete_share >= _INCOMPLETE and check.incomplete_rows == "error" and record:
        return f"lacks a score or an outcome in {wording.percent(baseline.incomplete_share)} of its rows"
    return None


AUDIT = Audit(
    needs=("data", "performance"),
    measure=ChangeMeter,
    findings=(FindingRule("performance_fell", performance_fell, retested=_never, rank=80),),
    checks={"change": _change},
    record=_record,
)
