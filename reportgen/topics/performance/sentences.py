"""Sentences on how well predictions match what was observed."""

import math
from itertools import permutations

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.common.wording import alike
from reportgen.prose.agreement import agreement
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import TOO_LITTLE, quoted
from reportgen.topics import Results
from reportgen.topics.performance.result import Metric, Performance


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


def roc(results: Results, words: Formatter, performance: Performance) -> Caption:
    model = results.model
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
    return Caption("ROC curve", sentence, words.basis("Every threshold", performance.rows))


def precision_recall(results: Results, words: Formatter, performance: Performance) -> Caption:
    name = "average_precision"
    average = performance.metrics.get(name)
    if results.model.task == "multiclass":
        sentence = _across_classes(performance, name, "average precision")
    elif average is None or average.value is None:
        sentence = TOO_LITTLE
    else:
        sentence = f"Precision averages {METRICS[name].write(average.value)} over all levels of recall"
        if average.baseline is not None:
            sentence += f"; guessing would reach {METRICS[name].write(average.baseline)}"
        sentence += "."
    return Caption("Precision and recall", sentence, words.basis("Every threshold", performance.rows))


def calibration(results: Results, words: Formatter, performance: Performance) -> Caption:
    model = results.model
    bins = [
        (
            f" is for {quoted(str(curve.output))}" if model.task == "multiclass" else "",
            at.predicted,
            at.observed,
        )
        for curve in performance.calibration
        for at in curve.bins
    ]
    title = "Observed against predicted" if model.task == "regression" else "Calibration"
    basis = words.basis("Bins of the prediction", performance.rows, scale=model.scale)
    return Caption(title, agreement(results, words, bins), basis)


def confusion(results: Results, performance: Performance) -> Caption:
    model = results.model
    counts, names = performance.confusion or [], [quoted(name) for name in model.classes]
    right = sum(row[at] for at, row in enumerate(counts)) / (sum(map(sum, counts)) or 1)
    by_weight = ", by weight" if results.data.weight else ""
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
    method = "Weighted counts" if results.data.weight else "Counts"
    if model.threshold is not None:
        method += f" at a threshold of {wording.number(model.threshold, 10)}"
    return Caption("Decisions against outcomes", sentence, f"{method} · {wording.count(performance.rows)}")


def residuals(results: Results, words: Formatter, performance: Performance) -> Caption:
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
    if results.data.exposure:
        basis = words.basis("Observed count minus prediction × exposure", performance.rows)
    else:
        basis = words.basis("Observed minus predicted", performance.rows, scale="response")
    return Caption("Errors by size of prediction", sentence, basis)
