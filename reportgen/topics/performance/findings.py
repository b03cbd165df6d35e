"""Findings and doubts about the model as a whole."""

from collections.abc import Iterator

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import TOO_WEAK, Found
from reportgen.common import wording
from reportgen.prose.text import with_interval
from reportgen.results import Doubt
from reportgen.stats import metrics
from reportgen.stats.intervals import ends
from reportgen.stats.scored import Scored
from reportgen.stats.significance import ALPHA, DOUBT_ALPHA, holm
from reportgen.topics.performance.measure import PerformanceMeter
from reportgen.topics.performance.skill import Gain

BIAS = 0.1  # these two are shares of the outcome's spread
MISCALIBRATION = 0.15
SELDOM = 0.1  # of the rows that belong to the class; without a target, of a tenth of all rows
_RECALIBRATE = (
    "If the predicted amounts are used, and not only their order, recalibrate the model on recent data."
)


def _is_thin(scored: Scored, evidence: Evidence) -> bool:
    main = "rmse" if scored.task == "regression" else "roc_auc"
    return bool(metrics.too_thin(scored, [main], evidence.thresholds.group_rows))


def no_skill(evidence: Evidence) -> Iterator[Found]:
    """No loss shows any skill, and the data is ample enough to rule out a useful amount."""
    gains = evidence.once(PerformanceMeter).unskilled
    if not gains or evidence.scored is None or _is_thin(evidence.scored, evidence):
        return
    deciding = [each for each in gains if each.decides]
    is_constant = not np.ptp(evidence.scored.predicted, axis=0).any()  # which takes no test to judge
    if deciding and (is_constant or all(each.rules_out(each.useful) for each in deciding)):
        is_worse = all(ends(each.gain)[2] < 0 for each in deciding)
        is_sure = is_constant or all(each.rules_out(each.slight) for each in deciding)
        opening = "It gives every row the same prediction. " if is_constant else ""
        yield Found(
            severity="high" if is_sure else "medium",
            title=f"The model is {'worse' if is_worse else 'not clearly better'} than a guess",
            detail=opening + _against_a_guess(evidence, deciding[0]),
            next_step="Check that the target, its labels and the input columns mean what they did in "
            "training. If they do, "
            + ("do not rely on the model for these rows." if is_sure else "test the model on more rows."),
        )


def _against_a_guess(evidence: Evidence, own: Gain) -> str:
    assert evidence.results.performance
    if evidence.results.model.task == "regression":
        times = wording.number(1 - ends(own.gain)[0])
        return f"Its {own.loss} is {times} times that of a guess that ignores every input."
    area = with_interval("roc_auc", evidence.results.performance.metrics["roc_auc"])
    return f"Its ROC AUC is {area}. A guess that ignores every input gives 0.500."


def unproven_skill(evidence: Evidence) -> Iterator[Doubt]:
    if (scored := evidence.scored) is None:
        return
    if _is_thin(scored, evidence):
        is_small = scored.effective_rows() < evidence.thresholds.group_rows
        rows = "rows" if scored.entities is None else "independent rows"
        few = rows if is_small else f"{rows} of one class"
        if is_small and scored.entities is None and len(scored) >= evidence.thresholds.group_rows:
            few = "rows with much of the weight"
        yield Doubt(code="no_skill", text=f"There are too few {few} to judge how well the model works.")
    elif evidence.once(PerformanceMeter).unskilled:
        yield Doubt(code="no_skill", text="These rows do not show that the model is better than a guess.")


def bias(evidence: Evidence) -> list[Found]:
    return [found for code, found in _worst_misfit(evidence, ALPHA) if code == "bias"]


def miscalibration(evidence: Evidence) -> list[Found]:
    return [found for code, found in _worst_misfit(evidence, ALPHA) if code == "miscalibration"]


def unconfirmed_miscalibration(evidence: Evidence) -> Iterator[Doubt]:
    if not any(_worst_misfit(evidence, ALPHA)):
        for code, hint in _worst_misfit(evidence, DOUBT_ALPHA):
            yield Doubt(code=code, text=f"{hint.detail} That is a large gap, but {TOO_WEAK}.")


def _worst_misfit(evidence: Evidence, alpha: float) -> Iterator[tuple[str, Found]]:
    """At most one finding, with its code: a bias if that accounts for the distance."""
    measured = evidence.once(PerformanceMeter).misfits
    misfits = [each for each in measured if each.rows >= evidence.thresholds.group_rows]
    clear = holm([p for each in misfits for p in (each.p_bias, each.p_distance, each.p_far_off)], alpha=alpha)
    found = []
    for each, is_biased, is_bent, is_far in zip(misfits, clear[::3], clear[1::3], clear[2::3], strict=True):
        shift = abs(each.predicted - each.observed)
        is_bent &= each.distance - each.distance_by_chance / 2 >= MISCALIBRATION * each.spread > 0
        is_biased &= shift >= BIAS * each.spread and (not is_bent or shift >= each.distance / 2)
        is_biased &= each.spread > 0 or is_far  # with no event at all, only a ratio can tell
        if is_biased or is_bent or is_far:
            found.append((each, is_biased, is_far))
    if not found:
        return
    misfit, is_biased, is_far = max(found, key=lambda each: each[0].distance / (each[0].spread or 1e-12))
    what = evidence.predicted(misfit.output)
    name = evidence.names.of_class(misfit.output)
    of_class = f" for class {name}" if evidence.results.model.task == "multiclass" else ""
    if is_biased:
        predicted, observed = evidence.amounts(misfit.predicted, misfit.observed)
        title = f"Predictions{of_class} run too {'high' if misfit.predicted > misfit.observed else 'low'}"
        detail = f"The predicted {what} averages {predicted}, but {observed} was observed."
    else:
        pair, rows = (misfit.worst.predicted, misfit.worst.observed.value or 0.0), misfit.worst.observed.rows
        if is_far and misfit.far_off:
            pair, rows = (misfit.far_off.predicted, misfit.far_off.observed), misfit.far_off.rows
        predicted, observed = evidence.amounts(*pair)
        title = f"Predictions{of_class} are too high or too low in parts of their range"
        detail = (
            f"Where the predicted {what} averages {predicted}, {observed} was observed "
            f"({wording.count(rows)})."
        )
    if len(found) > 1:
        detail += f" {wording.count(len(found) - 1, 'other class is', 'other classes are')} also off."
    code = "bias" if is_biased else "miscalibration"
    yield code, Found(severity="medium", title=title, detail=detail, next_step=_RECALIBRATE)


def one_decision(evidence: Evidence) -> Iterator[Doubt]:
    """If nearly all rows get one decision, accuracy is high and every disparity ratio is near 1."""
    profile = evidence.results.profile
    if evidence.results.model.task != "binary" or profile is None or not profile.decision_shares:
        return
    label, share = min(profile.decision_shares.items(), key=lambda pair: pair[1])
    if share < SELDOM * profile.class_shares.get(label, SELDOM):
        label = evidence.names.of_class(label)
        how_many = f"only {wording.percent(share)} of rows" if share else "no row"
        yield Doubt(
            code="one_decision",
            text=f"The model classes {how_many} as {label}, so accuracy and selection rates say little. If "
            "another cut-off is used in practice, set `model.threshold`.",
        )
