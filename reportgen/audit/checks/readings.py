"""The figures that each kind of check holds against its limits. A new check is one function here."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.comparison import overall_figures
from reportgen.audit.evidence import Evidence
from reportgen.audit.measures.drift import STABLE_ROWS, can_rule_out
from reportgen.audit.stats import metrics
from reportgen.audit.stats.intervals import difference, unknown
from reportgen.config import CheckConfig
from reportgen.names import fold
from reportgen.results import Breakdown, Estimate, Group, Results, Shift


class Unmeasurable(Exception):
    """The message completes "Could not be evaluated: ..."."""


class NothingYet(Exception):
    """The check does not apply to this run. The message is a sentence."""


@dataclass(frozen=True)
class Reading:
    figure: Estimate
    place: str = ""  # follows the figure: " for income", " where sex is female"
    bars_pass: str | None = None  # why a figure within the limits would not show that they hold
    bars_failure: str | None = None  # why one beyond them would not show that they are broken


def _unknown(reason: str) -> Reading:
    return Reading(unknown(0), bars_pass=reason)


def read(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    """All of them must keep within the limits."""
    return _READERS.get(check.metric, _READERS[check.scope])(check, evidence)


def _overall(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    figure = overall_figures(evidence.results).get(check.metric)
    if figure is None:
        raise Unmeasurable(_why_absent(check.metric, evidence.results))
    if figure.value is None:
        raise Unmeasurable(f"{phrases.noun(check.metric)} is undefined, {_why_undefined(check.metric)}")
    fewest = evidence.thresholds.group_rows
    if evidence.scored is None or check.metric == "selection_rate":  # it counts rows without a target too
        is_thin = evidence.effective_rows < fewest
    else:
        is_thin = bool(metrics.too_thin(evidence.scored, [check.metric], fewest))
    return [
        Reading(figure, bars_pass="it rests on too few rows, or too few of one class" if is_thin else None)
    ]


def _change(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    (now,) = _overall(check, evidence)
    if evidence.previous is None or evidence.results.change is None:
        raise NothingYet("There is no earlier run to compare with.")
    if reason := evidence.results.change.not_comparable:
        raise Unmeasurable(reason[0].lower() + reason[1:].rstrip("."))
    moved = next((each for each in evidence.results.change.metrics if each.metric == check.metric), None)
    if moved is None:
        raise Unmeasurable(f"the earlier run has no comparable {phrases.noun(check.metric)}")
    was, became = (wording.metric(check.metric, each.value or 0.0) for each in (moved.before, moved.after))
    change = difference(moved.after, moved.before)
    # The interval is for independent samples.
    if evidence.previous.data.sha256 == evidence.results.data.sha256:
        change = Estimate(value=change.value, rows=change.rows)
    return [Reading(change, f", from {was} to {became}", now.bars_pass)]


def _worst_group(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if not any(check.metric in group.metrics for group in breakdowns[0].groups):
        raise Unmeasurable(_why_absent(check.metric, evidence.results))
    return _by_group(check, breakdowns, lambda group: group.metrics[check.metric])


def _disparity(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if evidence.results.outcome.favourable is None:
        raise Unmeasurable("no favourable outcome is declared. Set `outcome.favourable`")
    readings = _by_group(check, breakdowns, lambda group: group.disparity or unknown(group.rows))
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


def _by_group(
    check: CheckConfig, breakdowns: list[Breakdown], figure_of: Callable[[Group], Estimate]
) -> list[Reading]:
    """A group that cannot be judged might be the worst, so by default it bars a pass."""
    readings, unjudged = [], []
    for breakdown in breakdowns:
        for group in breakdown.groups:
            figure, where = figure_of(group), phrases.where(breakdown, group)
            if figure.value is None:
                unjudged.append(f"where {where} ({wording.count(group.rows)})")
            elif check.metric != "disparity" or group.levels != breakdown.reference:
                readings.append(Reading(figure, f" where {where}"))
        if breakdown.levels_left_out:
            reason = (
                f"{breakdown.labels[0]} has too many levels, so {breakdown.levels_left_out:,} were pooled"
            )
            readings.append(_unknown(f"{reason}. Use a coarser column"))
    if unjudged:
        gap = f"there is insufficient data {phrases.series(unjudged, 3)}"
        if check.small_groups == "error" or not readings:
            remedy = (
                ". Add rows, merge groups, or set `small_groups: ignore` on the check" if readings else ""
            )
            return [*readings, _unknown(gap + remedy)]
        left_out = f", leaving out {wording.count(len(unjudged), 'group')} with insufficient data"
        return [Reading(reading.figure, reading.place + left_out, reading.bars_pass) for reading in readings]
    return readings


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
    is_small = not can_rule_out(shift, check.max or 0.0, results.drift.fewest_rows)
    too_few = f"there is insufficient data to rule drift out; {STABLE_ROWS} rows on each side would do"
    chance = f"there is insufficient data to tell it from sampling, which alone gives about {shift.noise:.3f}"
    return Reading(
        shift.psi, place, too_few if is_small else None, None if "shifted" in shift.flags else chance
    )


def _monotone(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results = evidence.results
    readings = [
        Reading(found.violating, f" for {results.feature(found.feature).label}")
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
        Reading(Estimate(value=share, rows=results.shap[0].rows), f" for {results.feature(name).label}")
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
        if model.scale == "margin" and metric in ("log_loss", "brier", "bias", "mean_prediction")
        else f"a {model.task} model"
    )
    return (
        f"{phrases.noun(metric)} does not apply to {kind}. Choose from "
        f"{', '.join(results.performance.metrics)}"
    )


def _why_undefined(metric: str) -> str:
    reasons = {
        "precision": "as no row was given the positive class",
        "r2": "as the outcome never varies",
        "poisson_deviance": "as an outcome is negative or a prediction is not above zero",
    }
    return reasons.get(metric, "as the data holds only one class")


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
