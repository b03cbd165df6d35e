"""The checks that the latest period, or every period, must pass."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import Lacking
from reportgen.audit.predictions import prediction_metrics
from reportgen.audit.readings import (
    NothingYet,
    Reader,
    Reading,
    Unmeasurable,
    needs_outcome,
    why_absent,
    with_left_out,
    with_rare_classes,
)
from reportgen.common import wording
from reportgen.common.metrics import RankMetric
from reportgen.common.names import fold
from reportgen.config import CheckConfig
from reportgen.core.periods import NO_DATE
from reportgen.prose.text import joined
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.drift.index import can_rule_out
from reportgen.stats.scored import FEWEST_CASES, Scored, score
from reportgen.topics.performance.result import overall_metrics
from reportgen.topics.periods.disparity_check import read_disparity
from reportgen.topics.periods.drift import odd_first_periods
from reportgen.topics.periods.gathering import COMPLETE, Gathered, all_rows, rows_by_period
from reportgen.topics.periods.result import Period, PeriodShift


def _by_period(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    """A period that cannot be judged might be the worst, so by default it bars a pass."""
    _check_applies(check, evidence)
    calendar, found = evidence.table.dataset.periods, Gathered()
    assert calendar is not None
    due = [
        (code, period)
        for code, period in enumerate(evidence.results.periods)
        if period.rows and not (needs_outcome(check.metric) and calendar.awaited[code])
    ]
    if not due:
        raise NothingYet("No period's outcomes are in yet.")
    read = {"psi": _drift, "score_psi": _drift, "disparity": read_disparity}.get(check.metric, _metric)
    is_latest = check.scope == "latest_period"
    for code, period in reversed(due) if is_latest else due:
        read(check, period, code, evidence, found)
        if is_latest and (found.readings or (found.thin and check.small_groups == "error")):
            break
    readings, note = found.readings, ""
    if is_latest and needs_outcome(check.metric) and calendar.awaited.any():
        note = ", the latest period whose outcomes are in" if not (found.thin or found.incomplete) else ""
    if found.thin and (check.small_groups == "error" or not readings):
        remedy = "Add rows, or set a longer `data.every`"
        if check.small_groups == "error":
            remedy = "Set a longer `data.every`, or `small_groups: ignore` on the check"
        readings.append(Reading.unknown(f"there is insufficient data {joined(found.thin, 3)}. {remedy}"))
    elif found.thin:
        note += f", leaving out insufficient data {joined(found.thin, 3)}"
    dates = [each.label for each in evidence.results.features if _is_the_date(each.name, evidence)]
    if check.metric == "psi" and dates and not check.feature:
        note += f", leaving out {dates[0]}, which dates the rows"
    if found.incomplete:
        note += f", leaving out {joined(found.incomplete, 3)}"
    return [reading.noting(note) for reading in readings]


def _check_applies(check: CheckConfig, evidence: Evidence) -> None:
    results, timeline = evidence.results, evidence.results.timeline
    if check.metric == "disparity":
        if not results.single_groups():
            raise Unmeasurable("there are no groups. Name their columns in `groups`")
        if results.outcome.favourable is None:
            raise Unmeasurable("no favourable outcome is declared. Set `outcome.favourable`")
    elif check.record.describes != "rows":
        if not timeline or not (
            timeline.inputs_against if check.metric == "psi" else timeline.scores_against
        ):
            raise Unmeasurable(
                "there are too few periods for the first to serve as a reference. Name rows that the model "
                "was not trained on in `data.reference`, with `out_of_sample: true`"
            )
    elif check.metric not in overall_metrics(results.profile, results.performance):
        raise Unmeasurable(why_absent(check.metric, results))


def _metric(check: CheckConfig, period: Period, code: int, evidence: Evidence, found: Gathered) -> None:
    own, undated = (evidence.once(rows_by_period)[each] for each in (code, NO_DATE))
    uses_outcome = needs_outcome(check.metric) or (
        check.metric == "mean_prediction" and period.status == "measured"
    )
    unlabelled = period.rows - period.rows_unscored - period.rows_with_outcome if uses_outcome else 0
    lacking = Lacking(period.rows_unscored, unlabelled)
    estimate = shown = period.metrics.get(check.metric)
    if period.withheld and (shown is None or isinstance(check.record, RankMetric)):  # absent, or rounded
        estimate, shown = _withheld(check.metric, period, code, evidence), None
    if estimate is None or estimate.value is None:
        _unjudged(check, period, lacking, evidence, found)
        return

    value = estimate.value

    def extremes() -> tuple[float, float]:
        """A row without a date may count here or not. Taken as wholly unknown, it covers both."""
        rows = evidence.once(all_rows)[np.concatenate([own, undated])]
        known, dated = rows.known, np.arange(len(own) + len(undated)) < len(own)
        if known.scored.task == "regression" and (known.has_score & known.has_outcome).all():
            # Amounts have long tails, so the undated rows' own range says far more than the table's.
            maybe = known.scored[np.flatnonzero(~dated)]
            known = replace(
                known,
                outcomes=(maybe.observed.min(), maybe.observed.max()),
                predictions=(maybe.predicted.min(), maybe.predicted.max()),
            )
        low, high = replace(
            rows,
            known=replace(known, has_score=known.has_score & dated, has_outcome=known.has_outcome & dated),
            selected=None if rows.selected is None else rows.selected & dated,
            has_target=uses_outcome,
        ).extremes(check.metric)
        return min(low, value), max(high, value)

    reading = Reading(estimate, f" in {period.label}", period=period.label, is_withheld=shown is None)
    if uses_outcome and evidence.results.model.task == "multiclass":
        reading = with_rare_classes(check, reading, _with_outcomes(code, evidence), evidence)
    found.readings.append(with_left_out(check, reading, replace(lacking, undated=len(undated)), extremes))


def _withheld(name: str, period: Period, code: int, evidence: Evidence) -> Estimate | None:
    """One row without a date can cost a period its figures. That must not cost the check its verdict."""
    table, model, fewest = evidence.table, evidence.results.model, evidence.thresholds.group_rows
    if name == "selection_rate" or (name == "mean_prediction" and period.status != "measured"):
        rows = np.flatnonzero(table.period_codes == code)
        return prediction_metrics(table, model, evidence.selection, rows).get(name)
    part = _with_outcomes(code, evidence)
    if part is None or name not in metrics.applicable(part, [name]) or metrics.too_thin(part, [name], fewest):
        return None
    return metrics.measure(part, [name])[name]


def _with_outcomes(code: int, evidence: Evidence) -> Scored | None:
    table = evidence.table
    if table.target is None:
        return None
    rows = np.flatnonzero(table.period_codes == code)
    return score(table, evidence.results.model, rows[~np.isnan(table.target[rows])])


def _unjudged(
    check: CheckConfig, period: Period, lacking: Lacking, evidence: Evidence, found: Gathered
) -> None:
    """Why the period has no figure: for what its rows lack, or for its size."""
    fewest = evidence.thresholds.group_rows
    if period.rows >= fewest and (period.rows - len(lacking) < fewest or len(lacking) >= FEWEST_CASES):
        if check.incomplete_rows == "error":
            found.readings.append(
                Reading.unknown(f"{period.label} has {lacking}, and too few others. {COMPLETE}")
            )
            return
        if len(lacking) == period.rows:
            found.incomplete.append(f"{period.label} ({lacking})")
            return
    found.thin.append(f"in {period.label} ({wording.count(period.rows)})")


def _drift(check: CheckConfig, period: Period, _: int, evidence: Evidence, found: Gathered) -> None:
    results, undated = evidence.results, len(evidence.once(rows_by_period)[NO_DATE])
    shifts: list[tuple[str, str, PeriodShift | None]]
    if check.metric == "psi":
        lacking = Lacking(0, 0, undated)
        shifts = [
            (each.name, f"for {each.label} ", period.shifts.get(each.name))
            for each in results.features
            if check.feature == each.name or not (check.feature or _is_the_date(each.name, evidence))
        ]
    else:
        lacking, several = Lacking(period.rows_unscored, 0, undated), len(period.scores) > 1
        shifts = [
            ("", f"for class {evidence.names.of_class(each.output)} " if several else "", each)
            for each in period.scores
        ]
    if all(shift is None for _, _, shift in shifts):
        is_the_reference = results.timeline and results.timeline.first_periods == [period.label]
        if not is_the_reference:
            _unjudged(check, period, replace(lacking, undated=0), evidence, found)
        return
    is_thin = False
    for subject, which, shift in shifts:
        if shift is None or shift.psi.value is None:
            is_thin = True
            continue
        limit = math.inf if check.max is None else check.max
        if shift.psi.value <= limit and not can_rule_out(shift.psi, shift.fewest_rows, limit):
            is_thin = True
            continue
        chance = f"it cannot be told from sampling, which alone gives about {shift.noise:.3f}"
        if shift.psi.value > limit and not shift.beyond_chance and check.small_groups == "ignore":
            is_thin = True
            continue
        reading = Reading(
            shift.psi,
            f" {which}in {period.label}",
            bars_pass=evidence.once(_blended).get(subject),
            bars_failure=None if shift.beyond_chance or shift.psi.value <= limit else chance,
            subject=subject,
            period=period.label,
        )
        rows = period.rows - lacking.unscored
        extremes = partial(
            _psi_extremes, shift.psi.value, rows, len(lacking), _share(period, lacking, evidence)
        )
        found.readings.append(with_left_out(check, reading, lacking, extremes))
    if is_thin:
        found.thin.append(f"in {period.label} ({wording.count(period.rows)})")


def _blended(evidence: Evidence) -> dict[str, str]:
    """Why the first periods are no reference, by input. The score's name is empty."""
    return {
        name or "": "the first periods, which serve as the reference, disagree among themselves, most of all "
        f"{max(odd, key=odd.__getitem__)}. Name a reference in `data.reference`"
        + (", with `out_of_sample: true`" if name is None else "")
        for name in (None, *(each.name for each in evidence.results.features))
        if (odd := odd_first_periods(evidence, name))
    }


def _is_the_date(name: str, evidence: Evidence) -> bool:
    """As an input it differs from period to period by construction."""
    return fold(name) == fold(evidence.results.data.date or "")


def _share(period: Period, lacking: Lacking, evidence: Evidence) -> float:
    """Of the weight that the period could have, the part in the rows that its PSI leaves out."""
    table, rows = evidence.table, evidence.once(rows_by_period)
    weights = table.dataset.weights
    if weights is None or not lacking:
        return len(lacking) / (period.rows + lacking.undated)
    assert table.periods is not None
    own = rows[table.periods.labels.index(period.label)]
    absent = weights[rows[NO_DATE]].sum()
    unscored = weights[own[~table.has_score[own]]].sum() if lacking.unscored else 0.0
    return float((absent + unscored) / (absent + weights[own].sum()))


def _psi_extremes(psi: float, rows: int, more: int, share: float) -> tuple[float, float]:
    """If the further rows all fell into a bin that held one row. The root of a PSI is near to a distance."""
    reach = math.sqrt(share * (math.log1p(max(more, rows * share / (1 - share))) - math.log1p(-share)))
    return max(math.sqrt(psi) - reach, 0.0) ** 2, (math.sqrt(psi) + reach) ** 2


CHECKS: dict[str, Reader] = {"latest_period": _by_period, "worst_period": _by_period}
