"""Sentences on how well predictions match what was observed."""

import math
from collections.abc import Sequence
from itertools import permutations

from reportgen.charts.drawing import FigureKey
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.common.wording import alike
from reportgen.prose.voice import Caption, Voice, of_key, quoted
from reportgen.results import Estimate
from reportgen.topics.performance.result import Metric, Performance

TOO_LITTLE = "There is too little data to judge."


def _performance(voice: Voice) -> Performance:
    assert voice.results.performance
    return voice.results.performance


def lacks_skill(name: str, metric: Metric) -> bool:
    """Whether a headline metric is no better than that of a model that ignores its inputs."""
    if metric.value is None or metric.baseline is None:
        return False
    if METRICS[name].better == "higher":
        return metric.value <= metric.baseline
    return METRICS[name].better == "lower" and metric.value >= metric.baseline


def _across_classes(performance: Performance, name: str, label: str) -> str:
    values = {
        output: value
        for output, metrics in performance.per_class.items()
        if name in metrics and (value := metrics[name].value) is not None
    }
    if not values:
        return TOO_LITTLE
    worst, best = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    low, high = METRICS[name].write(values[worst]), METRICS[name].write(values[best])
    opening = f"Taking each class against the rest, {label}"
    if low == high:
        return f"{opening} is {low} wherever it can be measured."
    return f"{opening} ranges from {low} for {quoted(worst)} to {high} for {quoted(best)}."


def roc(voice: Voice, key: FigureKey) -> Caption:
    performance, model = _performance(voice), voice.results.model
    area = performance.metrics.get("roc_auc")
    if model.task == "multiclass":
        sentence = _across_classes(performance, "roc_auc", "ROC AUC")
    elif area is None or area.value is None:
        sentence = TOO_LITTLE
    else:
        sentence = (
            f"Given one {quoted(str(model.outputs[0]))} row and one other, the model ranks them correctly "
            f"{wording.percent(area.value)} of the time, counting a tie as half; guessing would reach 50%."
        )
    return Caption("ROC curve", sentence, voice.basis("Every threshold", performance.rows))


def precision_recall(voice: Voice, key: FigureKey) -> Caption:
    performance, name = _performance(voice), "average_precision"
    average = performance.metrics.get(name)
    if voice.results.model.task == "multiclass":
        sentence = _across_classes(performance, name, "average precision")
    elif average is None or average.value is None:
        sentence = TOO_LITTLE
    else:
        sentence = f"Precision averages {METRICS[name].write(average.value)} over all levels of recall"
        if average.baseline is not None:
            sentence += f"; guessing would reach {METRICS[name].write(average.baseline)}"
        sentence += "."
    return Caption("Precision and recall", sentence, voice.basis("Every threshold", performance.rows))


def agreement(voice: Voice, bins: Sequence[tuple[str, float, Estimate]]) -> str:
    """Count the bins (where, predicted, observed) whose interval holds the prediction; name the worst."""
    judged = [
        (where, predicted, observed.value, observed.low <= predicted <= observed.high)
        for where, predicted, observed in bins
        if observed.value is not None and observed.low is not None and observed.high is not None
    ]
    if not judged:
        return TOO_LITTLE
    misses = [(where, predicted, value) for where, predicted, value, inside in judged if not inside]
    text = (
        "The average prediction is within the 95% interval of what was observed in "
        f"{len(judged) - len(misses):,} of {wording.count(len(judged), 'bin')}"
        f"{' that can be judged' if len(judged) < len(bins) else ''}."
    )
    if not misses:
        return text
    model = voice.results.model
    is_chance = model.scale == "probability"
    by_ratio = is_chance or model.counts or bool(voice.results.data.exposure)

    def size(miss: tuple[str, float, float]) -> tuple[float, float]:
        _, predicted, value = miss
        low, high = sorted((1 - predicted, 1 - value) if is_chance and predicted + value > 1 else miss[1:])
        return (high / low if low > 0 else math.inf) if by_ratio else 0.0, high - low

    where, predicted, value = max(misses, key=size)
    written = voice.predictions([predicted, value])
    miss = "The miss" if len(misses) == 1 else "The widest miss by ratio" if by_ratio else "The widest miss"
    return f"{text} {miss}{where}: {written(predicted)} predicted, {written(value)} observed."


def calibration(voice: Voice, key: FigureKey) -> Caption:
    performance, model = _performance(voice), voice.results.model
    bins = [
        (
            f" is for {quoted(str(curve.output))}" if model.task == "multiclass" else "",
            at.predicted,
            at.observed,
        )
        for curve in performance.calibration
        if key.output in (None, curve.output)
        for at in curve.bins
    ]
    title = "Observed against predicted" if model.task == "regression" else "Calibration"
    basis = voice.basis("Bins of the prediction", performance.rows, scale=model.scale, output=key.output)
    return Caption(title, agreement(voice, bins), basis)


def fit(voice: Voice, key: FigureKey) -> Caption:
    results = voice.results
    along = of_key(key, (each for each in results.fits if (each.feature,) == key.subject))
    places = [f" is for {voice.bin(along.feature, held)}" for held in along.bins]
    sentence = agreement(voice, list(zip(places, along.predicted, along.observed, strict=True)))
    rows = sum(observed.rows for observed in along.observed)
    title = voice.small_title("fit to the outcomes", key)
    return Caption(
        title, sentence, voice.basis("Means by bin", rows, scale=results.model.scale, output=key.output)
    )


def confusion(voice: Voice, key: FigureKey) -> Caption:
    performance, model = _performance(voice), voice.results.model
    counts, names = performance.confusion or [], [quoted(name) for name in model.classes]
    right = sum(row[at] for at, row in enumerate(counts)) / (sum(map(sum, counts)) or 1)
    by_weight = ", by weight" if voice.results.data.weight else ""
    sentence = f"The model’s decision is right for {wording.percent(right)} of rows{by_weight}."
    errors = sorted(permutations(range(len(counts)), 2), key=lambda at: -counts[at[0]][at[1]])
    (observed, decided), runner_up = errors[:2]
    if counts[observed][decided] > 0:
        share = wording.percent(counts[observed][decided] / sum(counts[observed]))
        is_tied = counts[observed][decided] == counts[runner_up[0]][runner_up[1]]
        which = "One of its most common errors" if is_tied else "Its most common error"
        sentence += (
            f" {which} is to decide {names[decided]} for a row that was {names[observed]}, "
            f"as it does for {share} of those rows."
        )
    method = "Weighted counts" if voice.results.data.weight else "Counts"
    if model.threshold is not None:
        method += f" at a threshold of {wording.number(model.threshold, 10)}"
    return Caption("Decisions against outcomes", sentence, f"{method} · {wording.count(performance.rows)}")


def residuals(voice: Voice, key: FigureKey) -> Caption:
    performance = _performance(voice)
    bins = performance.residuals
    medians = [held.percentiles[2] for held in bins]
    spans = [held.percentiles[3] - held.percentiles[1] for held in bins]
    signed, plain = alike([*medians, *spans], signed=True), alike([*medians, *spans])
    if len(bins) == 1:
        sentence = (
            f"The median error is {signed(medians[0])}; the middle half of errors spans {plain(spans[0])}."
        )
    else:
        sentence = (
            f"Across the bins, the median error lies between {signed(min(medians))} and "
            f"{signed(max(medians))}. "
            f"The middle half of errors spans {plain(spans[0])} in the lowest bin "
            f"and {plain(spans[-1])} in the highest."
        )
    # A Poisson count's median lies up to ln 2 below its mean. Skew explains no more than that.
    if "poisson_deviance" in performance.headline and all(-math.log(2) < median < 0 for median in medians):
        sentence += " Counts are skewed, so even a correct model can have such medians; see the bias instead."
    if voice.results.data.exposure:
        basis = voice.basis("Observed count minus prediction × exposure", performance.rows)
    else:
        basis = voice.basis("Observed minus predicted", performance.rows, scale="response")
    return Caption("Errors by size of prediction", sentence, basis)
