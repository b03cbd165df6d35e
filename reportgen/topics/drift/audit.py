"""How drift is measured and judged."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import Reading, Unmeasurable
from reportgen.audit.rules import Audit, FindingRule, Meter, Retest, Rule
from reportgen.common import wording
from reportgen.config import CheckConfig
from reportgen.stats.drift.index import STABLE_ROWS, can_rule_out
from reportgen.topics import Results
from reportgen.topics.drift import findings
from reportgen.topics.drift.measure import DriftMeter
from reportgen.topics.drift.result import Shift


def _meter(evidence: Evidence) -> Meter:
    return DriftMeter(evidence, evidence.reference) if evidence.reference else Meter(evidence)


def _compared(runs: Retest) -> bool:
    return runs.after.drift is not None


def _input_judged(runs: Retest) -> bool:
    return runs.after.drift is not None and all(
        shift.status != "insufficient"
        for shift in runs.after.drift.inputs
        if shift.feature == runs.finding.subject
    )


def _scores_stable(runs: Retest) -> bool:
    return runs.after.drift is not None and all(shift.status == "stable" for shift in runs.after.drift.scores)


def _levels_known(runs: Retest) -> bool:
    return _compared(runs) and runs.finding.subject not in findings.unknown_to_the_model(runs.after)


def _input_drift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    return [
        _shift(check, shift, f" for {evidence.results.feature(str(shift.feature)).label}")
        for shift in _shifts(evidence.results, scores=False)
        if check.feature in (None, shift.feature)
    ]


def _score_drift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    shifts = _shifts(evidence.results, scores=True)
    if shifts[0].status == "not_judged":
        raise Unmeasurable(
            "the model may have been trained on the reference. If it was not, set "
            "`data.reference.out_of_sample`"
        )
    named = evidence.names.of_class
    return [
        _shift(check, shift, f" for class {named(shift.output)}" if len(shifts) > 1 else "")
        for shift in shifts
    ]


def _shifts(results: Results, *, scores: bool) -> list[Shift]:
    if results.drift is None:
        raise Unmeasurable("there is no reference data. Name it in `data.reference`")
    return results.drift.scores if scores else results.drift.inputs


def _shift(check: CheckConfig, shift: Shift, place: str) -> Reading:
    is_small = not can_rule_out(shift.psi, shift.fewest_rows, check.max or 0.0)
    too_few = (
        f"there is insufficient data to rule drift out; {STABLE_ROWS} independent rows on each side would do"
    )
    chance = f"there is insufficient data to tell it from sampling, which alone gives about {shift.noise:.3f}"
    bars = too_few if is_small else None, None if "shifted" in shift.flags else chance
    return Reading(shift.psi, place, *bars, subject=shift.feature or "")


def _not_tested(evidence: Evidence) -> Iterator[str]:
    drift = evidence.results.drift
    if drift is None:
        by_period = any(period.shifts for period in evidence.results.periods)
        how = "tested only against the first periods" if by_period else "not tested"
        yield f"Drift was {how}: there is no reference data. Set `data.reference`."
        return
    if not drift.reference_out_of_sample:
        by_period = any(period.scores for period in evidence.results.periods)
        how = "judged only against the first periods" if by_period else "not judged"
        yield (
            f"Drift of the predictions was {how}: a model scores its own training rows differently. "
            "If it was not trained on the reference, set `data.reference.out_of_sample`."
        )
    if unclear := sum(shift.status == "insufficient" for shift in drift.inputs):
        yield f"Drift could not be ruled out for {wording.count(unclear, 'input')}: there are too few rows."


AUDIT = Audit(
    measure=_meter,
    findings=(
        FindingRule("reference_overlap", findings.reference_overlap, retested=_compared, rank=60),
        FindingRule("score_drift", findings.score_drift, retested=_scores_stable, rank=110),
        FindingRule("input_drift", findings.input_drift, retested=_input_judged, rank=120),
        FindingRule("new_categories", findings.new_categories, retested=_levels_known, rank=190),
        FindingRule("new_gaps", findings.newly_missing, retested=_compared, rank=200),
    ),
    checks={"psi": _input_drift, "score_psi": _score_drift},
    not_tested=(Rule(_not_tested, rank=30),),
    doubts=(Rule(findings.unjudged_drift, rank=90),),
)
