"""The figures that each kind of check holds against its limits. A new check is one function here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import IncompleteRows, Lacking
from reportgen.common import wording
from reportgen.common.metrics import METRICS, outcome_metrics
from reportgen.common.names import fold
from reportgen.config import CheckConfig
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.intervals import difference, unknown
from reportgen.stats.scored import FEWEST_CASES
from reportgen.topics import Results
from reportgen.topics.change.records import lineage_of, overall_figures
from reportgen.topics.drift.measure import STABLE_ROWS, can_rule_out
from reportgen.topics.drift.result import Shift
from reportgen.topics.groups.result import Breakdown, Group


class Unmeasurable(Exception):
    """The message completes "Could not be evaluated: ..."."""


class NothingYet(Exception):
    """The check does not apply to this run. The message is a sentence."""


@dataclass(frozen=True)
class LeftOut:
    """Rows that a figure leaves out, and the least and most that they could add to it."""

    rows: Lacking
    least: float
    most: float


@dataclass(frozen=True)
class Reading:
    figure: Estimate
    place: str = ""  # follows the figure: " for income", " where sex is female"
    bars_pass: str | None = None  # why a figure within the limits would not show that they hold
    bars_failure: str | None = None  # why one beyond them would not show that they are broken
    subject: str = ""  # the group column or the input, by which a waiver names it
    left_out: LeftOut | None = None

    def extremes(self) -> tuple[float, float]:
        """The lowest and highest that the figure could be on all rows."""
        value, left_out = self.figure.value, self.left_out
        assert value is not None
        return (value, value) if left_out is None else (value + left_out.least, value + left_out.most)


def _unknown(reason: str) -> Reading:
    return Reading(unknown(0), bars_pass=reason)


def _with_left_out(
    check: CheckConfig, reading: Reading, rows: Lacking, extremes: Callable[[], tuple[float, float]]
) -> Reading:
    if not rows or reading.figure.value is None:
        return reading
    if check.incomplete_rows == "ignore":
        return replace(reading, place=f"{reading.place}, leaving out {rows}")
    low, high = extremes()
    return replace(reading, left_out=LeftOut(rows, low - reading.figure.value, high - reading.figure.value))


def _on_all(check: CheckConfig, reading: Reading, rows: IncompleteRows) -> Reading:
    return _with_left_out(check, reading, rows.lacking(check.metric), lambda: rows.extremes(check.metric))


def read(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    """All of them must keep within the limits."""
    return _READERS.get(check.metric, _READERS[check.scope])(check, evidence)


def _overall(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    figure = overall_figures(evidence.results).get(check.metric)
    if figure is None:
        raise Unmeasurable(_why_absent(check.metric, evidence.results))
    if figure.value is None:
        reason = check.record.undefined_when
        raise Unmeasurable(f"{check.record.noun} is undefined" + (f", as {reason}" if reason else ""))
    fewest = evidence.thresholds.group_rows
    if evidence.scored is None or check.metric == "selection_rate":  # it counts rows without a target too
        is_thin = evidence.effective_rows < fewest
    else:
        is_thin = bool(metrics.too_thin(evidence.scored, [check.metric], fewest))
    reading = Reading(
        figure, bars_pass="it rests on too few rows, or too few of one class" if is_thin else None
    )
    return [_on_all(check, reading, evidence.incomplete) if evidence.incomplete else reading]


def _change(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    (now,) = _overall(check, evidence)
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
    return [replace(now, figure=change, place=f", from {was}{since} to {became}{now.place}")]


def _worst_group(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if not any(check.metric in group.metrics for group in breakdowns[0].groups):
        raise Unmeasurable(_why_absent(check.metric, evidence.results))
    return _by_group(check, breakdowns, evidence)


def _disparity(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if evidence.results.outcome.favourable is None:
        raise Unmeasurable("no favourable outcome is declared. Set `outcome.favourable`")
    readings = _by_group(check, breakdowns, evidence)
    for breakdown in breakdowns:
        if sum(group.sufficient for group in breakdown.groups) < 2:
            reason = f"{breakdown.labels[0]} has fewer than two groups that are large enough to compare"
        elif all(group.disparity is None or group.disparity.value is None for group in breakdown.groups):
            reason = (
                f"the reference group of {breakdown.labels[0]} is too small, or never gets the favourable "
                "outcome"
            )
        else:
            continue
        readings.insert(0, _unknown(reason))
    return readings


def _breakdowns(check: CheckConfig, results: Results) -> list[Breakdown]:
    """Single columns. Crossings nearly always hold a group that is too small, so they give findings only."""
    singles = results.single_groups()
    if not singles:
        raise Unmeasurable("there are no groups. Name their columns in `groups`")
    return [each for each in singles if check.group is None or fold(check.group) == fold(each.columns[0])]


def _by_group(check: CheckConfig, breakdowns: list[Breakdown], evidence: Evidence) -> list[Reading]:
    """A group that cannot be judged might be the worst, so by default it bars a pass."""
    readings, small = [], []
    for breakdown in breakdowns:
        for group in breakdown.groups:
            figure = group.disparity if check.metric == "disparity" else group.metrics[check.metric]
            where = f"where {phrases.where(breakdown, group)}"
            if group.rows_pooled:
                small.append(f"for {wording.count(group.rows_pooled)} of those {where}")
            if figure is not None and figure.value is not None:
                reading = Reading(figure, f" {where}", subject=breakdown.columns[0])
                readings += _of_group(check, reading, breakdown, group, evidence.incomplete)
            elif check.metric in group.withheld:
                readings.append(_unknown(f"the figure {where} is withheld, since it would reveal a few rows"))
            elif lacking := _lacking_too_many(check, breakdown, group, evidence):
                remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
                readings.append(_unknown(f"the group {where} has {lacking}, and too few others. {remedy}"))
            else:
                small.append(f"{where} ({wording.count(group.rows + group.rows_unscored)})")
        if breakdown.levels_left_out:
            reason = (
                f"{breakdown.labels[0]} has too many levels, so {breakdown.levels_left_out:,} were pooled"
            )
            readings.append(_unknown(f"{reason}. Use a coarser column"))
    if not small:
        return readings
    if check.small_groups == "error" or not readings:
        remedy = ". Add rows, merge groups, or set `small_groups: ignore` on the check" if readings else ""
        return [*readings, _unknown(f"there is insufficient data {phrases.series(small, 3)}{remedy}")]
    left_out = f", leaving out {wording.count(len(small), 'group')} with insufficient data"
    return [replace(reading, place=reading.place + left_out) for reading in readings]


def _lacking_too_many(
    check: CheckConfig, breakdown: Breakdown, group: Group, evidence: Evidence
) -> Lacking | None:
    """The group's incomplete rows, if it is they and not its size that keep it from being judged."""
    if evidence.incomplete is None or check.incomplete_rows == "ignore":
        return None
    lacking = evidence.incomplete.of_group(breakdown, group).lacking(check.metric)
    rows, fewest = group.rows + group.rows_unscored, evidence.thresholds.group_rows
    would_do = rows >= fewest and (rows - len(lacking) < fewest or len(lacking) >= FEWEST_CASES)
    return lacking if would_do else None


def _of_group(
    check: CheckConfig, reading: Reading, breakdown: Breakdown, group: Group, rows: IncompleteRows | None
) -> list[Reading]:
    if check.metric != "disparity":
        return [_on_all(check, reading, rows.of_group(breakdown, group)) if rows else reading]
    is_reference = group.levels == breakdown.reference
    if rows and not (is_reference and breakdown.reference_declared):
        reading = _with_left_out(check, reading, *rows.disparity(breakdown, group))
    # The reference's own ratio is 1, unless the rows without a score could make it another group's.
    return [] if is_reference and reading.left_out is None else [reading]


def _input_drift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    return [
        _shift(check, shift, f" for {evidence.results.feature(str(shift.feature)).label}", evidence.results)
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
    return [
        _shift(check, shift, f" for class {shift.output}" if len(shifts) > 1 else "", evidence.results)
        for shift in shifts
    ]


def _shifts(results: Results, *, scores: bool) -> list[Shift]:
    if results.drift is None:
        raise Unmeasurable("there is no reference data. Name it in `data.reference`")
    return results.drift.scores if scores else results.drift.inputs


def _shift(check: CheckConfig, shift: Shift, place: str, results: Results) -> Reading:
    assert results.drift is not None
    is_small = not can_rule_out(shift, check.max or 0.0)
    too_few = (
        f"there is insufficient data to rule drift out; {STABLE_ROWS} independent rows on each side would do"
    )
    chance = f"there is insufficient data to tell it from sampling, which alone gives about {shift.noise:.3f}"
    bars = too_few if is_small else None, None if "shifted" in shift.flags else chance
    return Reading(shift.psi, place, *bars, subject=shift.feature or "")


def _monotone(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results = evidence.results
    readings = [
        Reading(found.violating, f" for {results.feature(found.feature).label}", subject=found.feature)
        for found in results.monotonicity
        if check.feature in (None, found.feature)
    ] + [
        _unknown(f"{results.feature(name).label} was not tested: {reason}")
        for name, reason in evidence.untested_directions.items()
        if check.feature in (None, name)
    ]
    if not readings:
        raise Unmeasurable("no direction is declared. Give the feature a `monotone` key under `features`")
    return readings


def _importance(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results = evidence.results
    if not results.shap:
        raise Unmeasurable("there are no SHAP values")
    return [
        Reading(
            Estimate(value=share, rows=results.shap[0].rows),
            f" for {results.feature(name).label}",
            subject=name,
        )
        for name, share in results.importance_shares().items()
        if check.feature in (None, name)
    ]


def _why_absent(metric: str, results: Results) -> str:
    model = results.model
    if metric == "selection_rate":
        return "no favourable outcome is declared. Set `outcome.favourable`"
    if results.performance is None:
        return (
            "no row has an observed outcome"
            if results.data.target
            else "there is no observed outcome. Name its column in `data.target`"
        )
    kind = (
        "a model without probabilities"
        if model.scale == "margin" and outcome_metrics()[metric].needs_probabilities
        else f"a {model.task} model"
    )
    return (
        f"{METRICS[metric].noun} does not apply to {kind}. Choose from "
        f"{', '.join(results.performance.metrics)}"
    )


_READERS: dict[str, Callable[[CheckConfig, Evidence], list[Reading]]] = {
    "overall": _overall,
    "change": _change,
    "worst_group": _worst_group,
    "disparity": _disparity,
    "psi": _input_drift,
    "score_psi": _score_drift,
    "monotone": _monotone,
    "importance_share": _importance,
}
