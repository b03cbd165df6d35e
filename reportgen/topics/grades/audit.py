"""Findings and checks on the rating scale."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import Lacking
from reportgen.audit.readings import NothingYet, Reading, Unmeasurable, with_left_out
from reportgen.audit.rules import Audit, FindingRule, Found, Retest, Rule, Update
from reportgen.common import wording
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.config import CheckConfig
from reportgen.prose.text import joined
from reportgen.results import Doubt, Estimate
from reportgen.stats import weighted
from reportgen.stats.bins import NO_BIN
from reportgen.stats.drift.index import can_rule_out
from reportgen.stats.significance import holm
from reportgen.topics.grades.measure import GradeMeter, Tally, jeffreys
from reportgen.topics.grades.sentences import named

_TOO_FEW = "it rests on too few rows"


def underpredicted(evidence: Evidence) -> Iterator[Found]:
    grades = evidence.results.grades
    tallies = evidence.once(GradeMeter).tallies if grades else []
    tested = [(grade, tally.p) for grade, tally in zip(grades, tallies, strict=True) if grade.light]
    sure = holm([p or 0.0 for _, p in tested])
    if failing := [grade for (grade, _), is_sure in zip(tested, sure, strict=True) if is_sure]:
        rates = [
            "{} ({} against {})".format(
                each.grade, *evidence.amounts(each.observed.value or 0, each.predicted or 0)
            )
            if each.observed
            else each.grade
            for each in failing
        ]
        yield Found(
            severity="high" if 2 * sum(grade.share for grade in failing) >= 1 else "medium",
            title=f"The predicted rate is too low in {named([grade.grade for grade in failing], 6)}",
            detail=f"The observed rate is above the predicted one in {named(rates)}. That is more than "
            f"chance explains, even among {wording.count(len(tested), 'grade')}.",
            next_step="Recalibrate these grades, or add a margin to their rates until that is done.",
        )


def out_of_order(evidence: Evidence) -> Iterator[Found]:
    scale = evidence.results.rating_scale
    if scale and (sure := [each for each in scale.reversals if each.is_significant]):
        pairs = joined((f"{each.better} than in {each.worse}" for each in sure), 6)
        yield Found(
            severity="medium",
            title="The grades are not in order of risk",
            detail=f"The observed rate is higher in grade {pairs}, by more than chance explains.",
            next_step="Check that the grades run from the best to the worst; if so, merge or redraw them.",
        )


def shifted(evidence: Evidence) -> Iterator[Found]:
    scale = evidence.results.rating_scale
    if not (scale and scale.psi and scale.psi_is_judged and scale.psi.value is not None):
        return
    if (scale.psi.low or 0) >= evidence.thresholds.drift:
        most = max(evidence.results.grades, key=lambda each: abs(each.share - (each.reference_share or 0)))
        yield Found(
            severity="medium" if scale.psi.value >= evidence.thresholds.large_drift else "low",
            title="Rows have moved between grades",
            detail=f"The PSI of the grades is {scale.psi.value:.3f}, above {evidence.threshold('drift')}. "
            f"Grade {most.grade} went from {wording.percent(most.reference_share or 0)} of rows to "
            f"{wording.percent(most.share)}.",
            next_step="Find out whether the population or the way that grades are given has changed.",
        )


def _red_lights(evidence: Evidence) -> Iterator[Doubt]:
    if red := [grade.grade for grade in evidence.results.grades if grade.light == "red"]:
        text = f"The Jeffreys test is red for {named(red, 6)}, which among many tests may be chance."
        yield Doubt(code="grade_underpredicted", text=text)


def _has_lights(runs: Retest) -> bool:
    return any(grade.light for grade in runs.after.grades)


def _has_outcomes(runs: Retest) -> bool:
    return sum(bool(grade.observed) for grade in runs.after.grades) > 1


def _has_psi(runs: Retest) -> bool:
    return bool(runs.after.rating_scale and runs.after.rating_scale.psi_is_judged)


def _jeffreys(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    meter, table, dataset = evidence.once(GradeMeter), evidence.table, evidence.table.dataset
    if dataset.awaited.all():
        raise NothingYet(f"No outcome is in yet: all rows are from {evidence.results.data.awaited_from} on.")
    if dataset.target is None or not meter.overall.rows:
        raise Unmeasurable("no row has both a grade and an observed outcome")
    is_thin, readings = meter.overall.trials < evidence.thresholds.group_rows, []
    unlabelled = table.has_score & np.isnan(dataset.target)
    for at, (grade, tally) in enumerate(zip(evidence.results.grades, meter.tallies, strict=True)):
        possible = ((meter.codes == at) | (meter.codes == NO_BIN)) & ~dataset.awaited
        parts = ~table.has_score, unlabelled, table.has_score & ~unlabelled & (meter.codes == NO_BIN)
        unscored, no_outcome, ungraded = (int((possible & part).sum()) for part in parts)
        lacking = Lacking(unscored, no_outcome, ungraded=ungraded)
        if tally.p is None:
            if tally.rows:
                readings.append(
                    Reading.unknown(f"grade {grade.grade} has no rate. Give it in `grades.rates`")
                )
            elif (possible & (meter.codes == at)).any() and check.incomplete_rows == "error":
                readings.append(
                    Reading.unknown(f"grade {grade.grade} has no row with a score and an outcome")
                )
            continue
        reading = Reading(
            Estimate(value=tally.p, rows=tally.rows),
            f" for grade {grade.grade}",
            bars_pass=_TOO_FEW if is_thin else None,
            group=f"the grade is {grade.grade}",
            is_withheld=grade.jeffreys_p is None,
        )
        absent = possible & np.any(parts, axis=0)
        held = (meter.codes == at) & table.has_score & ~np.isnan(dataset.target)
        share = weighted.total(absent, dataset.weights) / weighted.total(held, dataset.weights)
        readings.append(with_left_out(check, reading, lacking, partial(_p_range, tally, share)))
    return readings


def _p_range(tally: Tally, share: float) -> tuple[float, float]:
    """If further rows, this share of its own, all had the event, or none of them."""
    assert tally.predicted is not None
    events, added = tally.rate * tally.trials, share * tally.trials
    low, high = (jeffreys(events + more, tally.trials + added, tally.predicted) for more in (added, 0))
    return low, high


def _spread_reading(
    check: CheckConfig, evidence: Evidence, found: Estimate, bars_pass: str | None
) -> Reading:
    scale = evidence.results.rating_scale
    assert scale
    reading = Reading(found, bars_pass=bars_pass)
    if not (left_out := scale.rows_ungraded):
        return reading
    if check.incomplete_rows == "ignore" or left_out <= found.rows / 1000:  # too few to move a share visibly
        return reading.noting(f", leaving out {wording.count(left_out)} without a grade")
    remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
    return Reading(found, bars_pass=f"it leaves out {wording.count(left_out)} without a grade. {remedy}")


def _concentration(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    scale, meter = evidence.results.rating_scale, evidence.once(GradeMeter)
    if scale is None or scale.concentration is None:
        raise Unmeasurable("there are fewer than two grades")
    rows = int((meter.codes != NO_BIN).sum())
    reason = _TOO_FEW if rows < evidence.thresholds.group_rows else None
    if unlisted := [grade.grade for grade in evidence.results.grades if grade.share and not grade.is_listed]:
        reason = f"it leaves out {named(unlisted, 4)}, which `grades` does not list"
    return [_spread_reading(check, evidence, Estimate(value=scale.concentration, rows=rows), reason)]


def _psi(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    scale = evidence.results.rating_scale
    if scale is None or scale.psi is None:
        raise Unmeasurable(
            "there are no grades to compare with. Give `data.reference`, with any column of grades"
        )
    if not scale.psi_is_judged:
        raise Unmeasurable(
            "scores on training rows differ from later ones without any drift. If the model was not trained "
            "on the reference, set `data.reference.out_of_sample`"
        )
    is_enough = can_rule_out(scale.psi, evidence.once(GradeMeter).fewest_trials, check.max or 0.0)
    return [_spread_reading(check, evidence, scale.psi, None if is_enough else _TOO_FEW)]


def _by_period(evidence: Evidence) -> Update:
    if (scale := evidence.results.rating_scale) is None:
        return {}
    return {"rating_scale": scale.model_copy(update={"periods": evidence.once(GradeMeter).by_period()})}


def _not_tested(evidence: Evidence) -> Iterator[str]:
    grades = evidence.results.grades
    if untested := [grade.grade for grade in grades if grade.share and not grade.light]:
        yield (
            f"There is no Jeffreys test for {named(untested, 6)}: it needs a predicted rate, and "
            f"{SMALLEST_SHOWN} rows with an outcome."
        )


AUDIT = Audit(
    measure=GradeMeter,
    findings=(
        FindingRule("grade_underpredicted", underpredicted, retested=_has_lights, rank=41),
        FindingRule("grades_out_of_order", out_of_order, retested=_has_outcomes, rank=42),
        FindingRule("grade_drift", shifted, retested=_has_psi, rank=43),
    ),
    checks={"jeffreys_p": _jeffreys, "grade_concentration": _concentration, "grade_psi": _psi},
    judge=_by_period,
    not_tested=(Rule(_not_tested, rank=55),),
    doubts=(Rule(_red_lights, rank=45),),
)
