"""Findings and doubts about the model as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.measures.calibration import Misfit
from reportgen.audit.stats import metrics
from reportgen.audit.stats.intervals import Sandwich, ends, estimate
from reportgen.audit.stats.significance import ALPHA, DOUBT_ALPHA, holm, p_beyond
from reportgen.core.weighted import effective_rows
from reportgen.results import Doubt, Estimate, Finding, Metric

# The ROC AUC above a half, or the share of the no-skill loss that is removed. Counts are mostly chance.
USEFUL = {"roc_auc": 0.15, "rmse": 0.1, "poisson_deviance": 0.02}
BIAS = 0.1  # these two are shares of the outcome's yardstick
MISCALIBRATION = 0.15
SELDOM = 0.1  # of the rows that belong to the class; without a target, of a tenth of all rows


@dataclass(frozen=True)
class Skill:
    name: str
    metric: Metric
    gain: Estimate  # over a guess, on the scale of USEFUL


def _skill(evidence: Evidence) -> Skill | None:
    scored, performance = evidence.scored, evidence.results.performance
    if scored is None or performance is None:
        return None
    name = next((name for name in performance.headline if name in USEFUL), None)
    if name is None or metrics.too_thin(scored, [name], evidence.thresholds.group_rows):
        return None
    metric = performance.metrics[name]
    if metric.baseline is None:
        return None
    if name == "roc_auc":
        value, low, high = (end - 0.5 for end in ends(metric))
        return Skill(name, metric, estimate(value, low, high, metric.rows))
    loss = metrics.deviances if name == "poisson_deviance" else metrics.squared_errors
    unskilled = loss(scored.without_skill())
    return Skill(name, metric, Sandwich.mean(unskilled - loss(scored), scored.weights, unskilled).symmetric())


def no_skill(evidence: Evidence) -> Iterator[Finding]:
    """The data fails to show any skill, and is ample enough to rule out a useful amount."""
    if (shown := _skill(evidence)) is None:
        return
    name, (value, low, high) = shown.name, ends(shown.gain)
    if low <= 0 and value < USEFUL[name] and p_beyond(shown.gain, USEFUL[name]) <= ALPHA:
        yield Finding(
            code="no_skill",
            severity="high",
            subject="",
            title=f"The model is {'worse' if high < 0 else 'not clearly better'} than a guess",
            detail=f"Its {phrases.noun(name)} is {phrases.figure(name, shown.metric)}. A guess that ignores "
            f"every input gives {wording.metric(name, shown.metric.baseline or 0.0)}.",
            next_step="Check that the target, its labels and the input columns mean what they did in "
            "training. If they do, do not rely on the model for these rows.",
        )


def unproven_skill(evidence: Evidence) -> Iterator[Doubt]:
    if (scored := evidence.scored) is None:
        return
    main = "rmse" if scored.task == "regression" else "roc_auc"
    if metrics.too_thin(scored, [main], evidence.thresholds.group_rows):
        is_small = effective_rows(len(scored), scored.weights) < evidence.thresholds.group_rows
        few = "rows" if is_small else "rows of one class"
        yield Doubt(code="no_skill", text=f"There are too few {few} to judge how well the model works.")
    elif (shown := _skill(evidence)) and ends(shown.gain)[1] <= 0:
        yield Doubt(code="no_skill", text="These rows do not show that the model is better than a guess.")


def miscalibration(evidence: Evidence, alpha: float = ALPHA) -> Iterator[Finding]:
    """One finding, for the worst output: a bias if that accounts for the gap."""
    misfits = [
        each
        for each in evidence.misfits
        if each.rows >= evidence.thresholds.group_rows and each.yardstick > 0
    ]
    significant = holm([p_value for each in misfits for p_value in (each.p_bias, each.p_gap)], alpha=alpha)
    found = []
    for each, is_biased, is_bent in zip(misfits, significant[::2], significant[1::2], strict=True):
        shift = abs(each.predicted - each.observed)
        is_bent &= each.gap - each.gap_by_chance / 2 >= MISCALIBRATION * each.yardstick
        is_biased &= shift >= BIAS * each.yardstick and (not is_bent or shift >= each.gap / 2)
        if is_biased or is_bent:
            found.append((each, is_biased))
    if found:
        worst, is_biased = max(found, key=lambda pair: pair[0].gap)
        others = (
            f" {wording.count(len(found) - 1, 'other class is', 'other classes are')} also off."
            if len(found) > 1
            else ""
        )
        yield _misfit_finding(evidence, worst, others, is_biased=is_biased)


def _misfit_finding(evidence: Evidence, misfit: Misfit, others: str, *, is_biased: bool) -> Finding:
    results = evidence.results
    what = f"probability of {misfit.output}" if results.model.task == "multiclass" else results.outcome.label
    if is_biased:
        title = f"Predictions run too {'high' if misfit.predicted > misfit.observed else 'low'}"
        detail = (
            f"The predicted {what} averages {evidence.amount(misfit.predicted)}, but "
            f"{evidence.amount(misfit.observed)} was observed."
        )
    else:
        title = "Predictions are too high or too low in parts of their range"
        detail = (
            f"Where the predicted {what} averages {evidence.amount(misfit.worst.predicted)}, "
            f"{evidence.amount(misfit.worst.observed.value or 0.0)} was observed "
            f"({wording.count(misfit.worst.observed.rows)})."
        )
    return Finding(
        code="bias" if is_biased else "miscalibration",
        severity="medium",
        subject="",
        title=title,
        detail=detail + others,
        next_step="If the predicted amounts are used, and not only their order, recalibrate the model on "
        "recent data.",
    )


def unconfirmed_miscalibration(evidence: Evidence) -> Iterator[Doubt]:
    if not any(miscalibration(evidence)):
        for hint in miscalibration(evidence, DOUBT_ALPHA):
            yield Doubt(code=hint.code, text=f"{hint.detail} That is a large gap, but {phrases.TOO_WEAK}.")


def one_decision(evidence: Evidence) -> Iterator[Doubt]:
    """If nearly all rows get one decision, accuracy is high and every disparity ratio is near 1."""
    profile = evidence.results.profile
    if evidence.results.model.task != "binary" or profile is None or not profile.decision_shares:
        return
    label, share = min(profile.decision_shares.items(), key=lambda pair: pair[1])
    if share < SELDOM * profile.class_shares.get(label, SELDOM):
        how_many = f"only {wording.percent(share)} of rows" if share else "no row"
        yield Doubt(
            code="one_decision",
            text=f"The model classes {how_many} as {label}, so accuracy and selection rates say little. If "
            "another cut-off is used in practice, set `model.threshold`.",
        )


def close_checks(evidence: Evidence) -> Iterator[Doubt]:
    if names := [check.name for check in evidence.results.checks if check.is_close]:
        text = f"Passed, but with an interval that reaches past the limit: {phrases.series(names, 3)}."
        yield Doubt(code="close_check", text=text)
