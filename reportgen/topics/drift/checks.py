"""The checks on the drift index."""

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import Reading, Unmeasurable
from reportgen.config import CheckConfig
from reportgen.topics import Results
from reportgen.topics.drift.measure import STABLE_ROWS, can_rule_out
from reportgen.topics.drift.result import Shift


def input_drift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    return [
        _shift(check, shift, f" for {evidence.results.feature(str(shift.feature)).label}")
        for shift in _shifts(evidence.results, scores=False)
        if check.feature in (None, shift.feature)
    ]


def score_drift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    shifts = _shifts(evidence.results, scores=True)
    if shifts[0].status == "not_judged":
        raise Unmeasurable(
            "the model may have been trained on the reference. If it was not, set "
            "`data.reference.out_of_sample`"
        )
    return [_shift(check, shift, f" for class {shift.output}" if len(shifts) > 1 else "") for shift in shifts]


def _shifts(results: Results, *, scores: bool) -> list[Shift]:
    if results.drift is None:
        raise Unmeasurable("there is no reference data. Name it in `data.reference`")
    return results.drift.scores if scores else results.drift.inputs


def _shift(check: CheckConfig, shift: Shift, place: str) -> Reading:
    is_small = not can_rule_out(shift, check.max or 0.0)
    too_few = (
        f"there is insufficient data to rule drift out; {STABLE_ROWS} independent rows on each side would do"
    )
    chance = f"there is insufficient data to tell it from sampling, which alone gives about {shift.noise:.3f}"
    bars = too_few if is_small else None, None if "shifted" in shift.flags else chance
    return Reading(shift.psi, place, *bars, subject=shift.feature or "")
