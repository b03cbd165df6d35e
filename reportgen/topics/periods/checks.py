"""The checks that the latest period, or every period, must pass."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import IncompleteRows, Lacking, every_row
from reportgen.audit.partitions import Partition
from reportgen.audit.readings import (
    NothingYet,
    Reader,
    Reading,
    Unmeasurable,
    needs_outcome,
    why_absent,
    with_left_out,
)
from reportgen.common import wording
from reportgen.common.names import fold
from reportgen.config import CheckConfig
from reportgen.core.periods import NO_DATE
from reportgen.prose.text import joined
from reportgen.results import Estimate
from reportgen.stats.bins import members
from reportgen.stats.drift.index import can_rule_out
from reportgen.stats.scored import FEWEST_CASES
from reportgen.stats.weighted import pick
from reportgen.topics.performance.result import overall_metrics
from reportgen.topics.periods.result import Period, PeriodShift

Positions = NDArray[np.intp]


@dataclass
class _Found:
    readings: list[Reading] = field(default_factory=list)
    thin: list[str] = field(default_factory=list)  # places with too few rows: "in 2026-03 (12 rows)"
    incomplete: list[str] = field(default_factory=list)  # places that lack too much, and may be left out


def _by_period(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    """A period that cannot be judged might be the worst, so by default it bars a pass."""
    _check_applies(check, evidence)
    calendar, found = evidence.table.dataset.periods, _Found()
    assert calendar is not None
    due = [
        (code, period)
        for code, period in enumerate(evidence.results.periods)
        if period.rows and not (needs_outcome(check.metric) and calendar.awaited[code])
    ]
    if not due:
        raise NothingYet("No period's outcomes are in yet.")
    read = {"psi": _drift, "score_psi": _drift, "disparity": _disparity}.get(check.metric, _metric)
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
    if found.incomplete:
        note += f", leaving out {joined(found.incomplete, 3)}"
    return [replace(reading, place=reading.place + note) for reading in readings]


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


def _members(evidence: Evidence) -> dict[int, Positions]:
    codes = evidence.table.dataset.period_codes
    assert codes is not None
    return {NO_DATE: np.zeros(0, np.intp)} | {code - 1: rows for code, rows in members(codes + 1)}


def _every_row(evidence: Evidence) -> IncompleteRows:
    return evidence.incomplete or every_row(evidence.table, evidence.results.model, evidence.selection, [])


def _metric(check: CheckConfig, period: Period, code: int, evidence: Evidence, found: _Found) -> None:
    own, undated = (evidence.once(_members)[each] for each in (code, NO_DATE))
    uses_outcome = needs_outcome(check.metric) or (
        check.metric == "mean_prediction" and period.rows_with_outcome > 0
    )
    unlabelled = period.rows - period.rows_unscored - period.rows_with_outcome if uses_outcome else 0
    lacking = Lacking(period.rows_unscored, unlabelled)
    estimate = period.metrics.get(check.metric)
    if estimate is None or estimate.value is None:
        _unjudged(check, period, lacking, evidence, found)
        return

    def extremes() -> tuple[float, float]:
        """A row without a date may count here or not. Taken as wholly unknown, it covers both."""
        rows = evidence.once(_every_row)[np.concatenate([own, undated])]
        known, dated = rows.known, np.arange(len(own) + len(undated)) < len(own)
        return replace(
            rows,
            known=replace(known, has_score=known.has_score & dated, has_outcome=known.has_outcome & dated),
            selected=None if rows.selected is None else rows.selected & dated,
            has_target=uses_outcome,
        ).extremes(check.metric)

    reading = Reading(estimate, f" in {period.label}", period=period.label)
    found.readings.append(with_left_out(check, reading, replace(lacking, undated=len(undated)), extremes))


def _unjudged(
    check: CheckConfig, period: Period, lacking: Lacking, evidence: Evidence, found: _Found
) -> None:
    """Why the period has no figure: for what its rows lack, for privacy, or for its size."""
    fewest = evidence.thresholds.group_rows
    if period.rows >= fewest and (period.rows - len(lacking) < fewest or len(lacking) >= FEWEST_CASES):
        if check.incomplete_rows == "error":
            remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
            found.readings.append(
                Reading.unknown(f"{period.label} has {lacking}, and too few others. {remedy}")
            )
            return
        if len(lacking) == period.rows:
            found.incomplete.append(f"{period.label} ({lacking})")
            return
    if period.withheld and period.status != "thin" and check.small_groups == "error":
        reason = f"the figure for {period.label} is withheld, since it would reveal a few rows"
        found.readings.append(Reading.unknown(f"{reason}. Set a longer `data.every`"))
    else:
        found.thin.append(f"in {period.label} ({wording.count(period.rows)})")


def _drift(check: CheckConfig, period: Period, _: int, evidence: Evidence, found: _Found) -> None:
    results, undated = evidence.results, len(evidence.once(_members)[NO_DATE])
    shifts: list[tuple[str, str, PeriodShift | None]]
    if check.metric == "psi":
        lacking = Lacking(0, 0, undated)
        shifts = [
            (each.name, f"for {each.label} ", period.shifts.get(each.name))
            for each in results.features
            if check.feature in (None, each.name)
        ]
    else:
        lacking, several = Lacking(period.rows_unscored, 0, undated), len(period.scores) > 1
        shifts = [("", f"for class {each.output} " if several else "", each) for each in period.scores]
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


def _share(period: Period, lacking: Lacking, evidence: Evidence) -> float:
    """Of the weight that the period could have, the part in the rows that its PSI leaves out."""
    table, rows = evidence.table, evidence.once(_members)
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


def _disparity(check: CheckConfig, period: Period, code: int, evidence: Evidence, found: _Found) -> None:
    own, undated = (evidence.once(_members)[each] for each in (code, NO_DATE))
    has_score = evidence.table.has_score
    for parts, breakdown in zip(evidence.disclosure.singles, evidence.results.single_groups(), strict=True):
        column, label = breakdown.columns[0], breakdown.labels[0]
        if check.group is not None and fold(check.group) != fold(column):
            continue
        ratios = _ratios(period, column, declared=breakdown.reference_declared)
        levels = [each[0] for each in parts.levels]
        held = np.bincount(parts.codes[own], minlength=len(levels))
        unscored = np.bincount(parts.codes[own[~has_score[own]]], minlength=len(levels))
        fewest = evidence.thresholds.group_rows
        is_declared = breakdown.reference_declared
        rivals = [levels.index(level) for level, ratio in ratios.items() if ratio is None or not is_declared]
        for at in map(int, np.flatnonzero(held)):
            group = f"{label} is {levels[at]}"
            where = f"in {period.label} where {group}"
            if levels[at] not in ratios:
                if held[at] >= fewest > held[at] - unscored[at] and check.incomplete_rows == "error":
                    lacks = f"the group {where} has {Lacking(int(unscored[at]), 0)}, and too few others"
                    remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
                    found.readings.append(Reading.unknown(f"{lacks}. {remedy}"))
                else:
                    found.thin.append(f"{where} ({wording.count(int(held[at]))})")
                continue
            if (ratio := ratios[levels[at]]) is None and is_declared:
                continue
            bearing = list({at, *rivals})
            lacking = Lacking(
                int(unscored[bearing].sum()), 0, int(np.isin(parts.codes[undated], bearing).sum())
            )
            others = [each for each in rivals if each != at]
            extremes = partial(_ratio_extremes, evidence, parts, code, at, others, declared=is_declared)
            estimate = ratio or Estimate(value=1.0, rows=int(held[at] - unscored[at]))
            reading = Reading(estimate, f" {where}", subject=column, group=group, period=period.label)
            reading = with_left_out(check, reading, lacking, extremes)
            # The most favoured group's ratio is 1, unless rows that are left out could make it another's.
            if ratio or reading.left_out:
                found.readings.append(reading)
        if breakdown.levels_left_out:
            reason = f"{label} has too many levels, so {breakdown.levels_left_out:,} were pooled"
            found.readings.append(Reading.unknown(f"{reason}. Use a coarser column"))


def _ratios(period: Period, column: str, *, declared: bool) -> dict[str, Estimate | None]:
    """By level; None for the reference. Unless one is declared, that is the period's most favoured group."""
    shown = [each for each in period.disparities if each.column == column and each.ratio.value is not None]
    if not shown:
        return {}
    reference = shown[0].reference
    ratios = {each.level: each.ratio for each in shown if each.level != reference}
    best = max(ratios, key=lambda level: ratios[level].value or 0.0, default=reference)
    top = ratios.get(best)
    if declared or top is None or top.value is None or top.value <= 1:
        return {**ratios, reference: None}
    rebased = {
        level: Estimate(value=(each.value or 0.0) / top.value, rows=each.rows)
        for level, each in ratios.items()
    }
    low, high = (1 / end if end else None for end in (top.high, top.low))
    return {
        **rebased,
        reference: Estimate(value=1 / top.value, low=low, high=high, rows=top.rows),
        best: None,
    }


def _ratio_extremes(
    evidence: Evidence, parts: Partition, code: int, group: int, rivals: list[int], *, declared: bool
) -> tuple[float, float]:
    """A row without a date counts only where that moves the ratio the way in question."""
    rows = evidence.once(_every_row)
    own, undated = (evidence.once(_members)[each] for each in (code, NO_DATE))
    assert rows.selected is not None
    selected, has_score, weights = rows.selected, rows.known.has_score, evidence.table.dataset.weights

    def rates(at: int) -> NDArray[np.float64]:
        inside, maybe = own[parts.codes[own] == at], undated[parts.codes[undated] == at]
        fewest = np.concatenate([inside, maybe[~selected[maybe]]])
        most = np.concatenate([inside, maybe[selected[maybe] | ~has_score[maybe]]])
        sides = (selected[fewest], fewest), (selected[most] | ~has_score[most], most)
        return np.array([np.average(hits, weights=pick(weights, among)) for hits, among in sides])

    ours, best = rates(group), np.max([(0.0, 0.0), *map(rates, rivals)], axis=0)[::-1]
    low, high = ours / (best if declared else np.maximum(best, ours))
    return low, high


CHECKS: dict[str, Reader] = {"latest_period": _by_period, "worst_period": _by_period}
