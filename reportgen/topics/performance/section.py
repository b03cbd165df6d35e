"""The section on how well predictions match what was observed."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import permutations

from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.common.wording import alike
from reportgen.prose.agreement import agreement
from reportgen.prose.bins import bin_names
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import TOO_LITTLE, point, quoted
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.sections.classes import colored_first
from reportgen.topics import Results
from reportgen.topics.performance.charts.calibration import draw_calibration
from reportgen.topics.performance.charts.confusion import draw_confusion
from reportgen.topics.performance.charts.rate_curve import draw_rate_curve
from reportgen.topics.performance.charts.residuals import draw_residuals
from reportgen.topics.performance.result import Curve, Metric, Performance

_RARE = 0.05  # the share of true cases under which only the precision shows how many flags are false


def lacks_skill(name: str, metric: Metric) -> bool:
    """Whether a headline metric is no better than that of a model that ignores its inputs."""
    if metric.value is None or metric.baseline is None:
        return False
    if METRICS[name].better == "higher":
        return metric.value <= metric.baseline
    return METRICS[name].better == "lower" and metric.value >= metric.baseline


def _across_classes(performance: Performance, name: str) -> str:
    values = {
        output: value
        for output, metrics in performance.per_class.items()
        if name in metrics and (value := metrics[name].value) is not None
    }
    if not values:
        return TOO_LITTLE
    worst, best = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    low, high = METRICS[name].write(values[worst]), METRICS[name].write(values[best])
    opening = f"Taking each class against the rest, {METRICS[name].noun}"
    if low == high:
        return f"{opening} is {low} wherever it can be measured."
    return f"{opening} ranges from {low} for {quoted(worst)} to {high} for {quoted(best)}."


def _rate_curve(
    results: Results, curves: list[Curve], across: str, up: str, no_skill: Span | None
) -> partial[None]:
    """`across` and `up` name metrics. A threshold that nobody chose gets no mark."""
    assert results.performance
    metrics = {} if results.model.threshold_is_default else results.performance.metrics
    return partial(
        draw_rate_curve,
        curves=curves,
        classes=colored_first(results),
        names=(METRICS[across].label, METRICS[up].label),
        no_skill=no_skill,
        decision=(metrics[across].value, metrics[up].value)
        if {across, up} <= metrics.keys()
        else (None, None),
    )


def _roc(results: Results, words: Formatter) -> Iterator[Chart]:
    performance = results.performance
    if not performance or not performance.roc:
        return
    area = performance.metrics.get("roc_auc")
    if words.task == "multiclass":
        sentence = _across_classes(performance, "roc_auc")
    elif area is None or area.value is None:
        sentence = TOO_LITTLE
    else:
        sentence = (
            f"Given one {quoted(str(words.positive))} row and one other, the model ranks them correctly "
            f"{wording.percent(area.value)} of the time, counting a tie as half; guessing would reach 50%."
        )
    draw = _rate_curve(results, performance.roc, "false_positive_rate", "recall", no_skill=(0, 1))
    yield Chart(draw, Caption("ROC curve", sentence, words.basis("Every threshold", performance.rows)))


def _precision_recall(results: Results, words: Formatter) -> Iterator[Chart]:
    performance, name = results.performance, "average_precision"
    if not performance or not performance.precision_recall:
        return
    average = performance.metrics.get(name)
    # Without skill, precision is the class's share of the rows. Many classes have no one such line.
    share = average.baseline if average and words.task != "multiclass" else None
    if performance.gains and (share or 0) >= _RARE:  # the CAP curve and the thresholds say it
        return
    if words.task == "multiclass":
        sentence = _across_classes(performance, name)
    elif average is None or average.value is None:
        sentence = TOO_LITTLE
    else:
        guessing = "" if share is None else f"; guessing would reach {METRICS[name].write(share)}"
        sentence = (
            f"Precision averages {METRICS[name].write(average.value)} over all levels of recall{guessing}."
        )
    level = None if share is None else (share, share)
    draw = _rate_curve(results, performance.precision_recall, "recall", "precision", no_skill=level)
    yield Chart(
        draw, Caption("Precision and recall", sentence, words.basis("Every threshold", performance.rows))
    )


def _gini(performance: Performance) -> str:
    return f"The Gini coefficient is {point(performance.metrics['gini'], 'gini')}."


def _cap(results: Results, words: Formatter) -> Iterator[Chart]:
    performance = results.performance
    if not performance or not performance.gains or not performance.roc:
        return
    roc, share = performance.roc[0], performance.metrics["mean_observed"].value or 0.0
    flagged = [share * caught + (1 - share) * alarms for alarms, caught in zip(roc.x, roc.y, strict=True)]
    draw = partial(
        draw_rate_curve,
        curves=[Curve(output=roc.output, x=flagged, y=roc.y)],
        classes=[],
        names=(
            f"Share of rows from the {'lowest' if results.model.is_negated else 'highest'} score",
            "Share of true cases",
        ),
        no_skill=(0, 1),
        perfect=Curve(output=roc.output, x=[0, share, 1], y=[0, 1, 1]),
    )
    sentence = (
        f"{_gini(performance)} It is the area between the model and guessing, over that of a perfect model."
    )
    yield Chart(draw, Caption("CAP curve", sentence, words.basis("Every threshold", performance.rows)))


def _lorenz(results: Results, words: Formatter) -> Iterator[Chart]:
    """Only where the order of the predictions is at issue: a plain regression has no use for it."""
    performance = results.performance
    if not performance or not performance.gains or words.task != "regression":
        return
    is_checked = any(check.metric == "gini" for check in results.checks)
    if not (is_checked or results.data.exposure or performance.headline[0].endswith("deviance")):
        return
    bands, of = performance.gains[::-1], _shares_of(results)
    curve = Curve(
        output=None,
        x=[*(1 - band.cumulative_share for band in bands), 1],
        y=[*(1 - band.cumulative_events for band in bands), 1],
    )
    names = f"Share of {of} from the lowest prediction", "Share of the total"
    draw = partial(draw_rate_curve, curves=[curve], classes=[], names=names, no_skill=(0, 1))
    basis = words.basis("Bins of the prediction", sum(band.rows for band in bands))
    yield Chart(draw, Caption("Lorenz curve", f"{top_band(results)} {_gini(performance)}", basis))


def _shares_of(results: Results) -> str:
    return "exposure" if results.data.exposure else "weight" if results.data.weight else "rows"


def top_band(results: Results) -> str:
    assert results.performance
    top = results.performance.gains[0]
    whole = "true cases" if results.model.task == "binary" else "observed total"
    return (
        f"The {'lowest' if results.model.is_negated else 'highest'} scores, "
        f"{wording.percent(top.cumulative_share)} of the {_shares_of(results)}, hold "
        f"{wording.percent(top.cumulative_events)} of the {whole}: {top.lift:,.2f} times the average rate."
    )


def band_names(results: Results) -> list[str]:
    assert results.performance
    bins = [band.scores for band in results.performance.gains]
    return [name.label for name in bin_names(bins, in_percent=results.model.scale == "probability")]


def threshold_name(results: Results, threshold: float | None, *, in_use: bool = False) -> str:
    if results.model.is_negated and threshold is not None:
        own = wording.number(-threshold, 10)
        return f"below {own}" if in_use else f"{own} or less"
    if threshold is None and not results.model.threshold_is_default:
        return "Its own rule"
    if results.model.scale != "probability":
        return wording.number(threshold or 0.0, 10)
    return wording.number(100 * (0.5 if threshold is None else threshold), 6) + "%"


def listed_metrics(results: Results) -> dict[str, Metric]:
    """Those at a threshold that nobody chose are left to the table of thresholds."""
    assert results.performance
    is_left = results.model.threshold_is_default and results.performance.thresholds
    return {
        name: each
        for name, each in results.performance.metrics.items()
        if not (is_left and METRICS[name].needs_decisions)
    }


def _calibration(results: Results, words: Formatter) -> Iterator[Chart]:
    performance = results.performance
    if not performance or not any(curve.bins for curve in performance.calibration):
        return
    bins = []
    for curve in performance.calibration:
        where = f" is for {quoted(str(curve.output))}" if words.task == "multiclass" else ""
        bins += [(where, at.predicted, at.observed) for at in curve.bins]
    title = "Observed against predicted" if words.task == "regression" else "Calibration"
    basis = words.basis("Bins of the prediction", performance.rows, scale=words.scale)
    draw = partial(draw_calibration, calibrations=performance.calibration, classes=colored_first(results))
    yield Chart(draw, Caption(title, agreement(results, words, bins), basis))


def _confusion(results: Results, words: Formatter) -> Iterator[Chart]:
    performance, model = results.performance, results.model
    if not performance or not performance.confusion:
        return
    counts, names = performance.confusion, [quoted(name) for name in model.classes]
    right = sum(row[at] for at, row in enumerate(counts)) / (sum(map(sum, counts)) or 1)
    by_weight = ", by weight" if results.data.weight else ""
    subject = "The model’s decision"
    if model.threshold_is_default:
        subject = (
            f"At {threshold_name(results, model.threshold)}, a threshold that nobody chose, the decision"
        )
    sentence = f"{subject} is right for {wording.percent(right)} of rows{by_weight}."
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
    if model.own_threshold is not None:
        method += f" at a threshold of {wording.number(model.own_threshold, 10)}"
    caption = Caption("Decisions against outcomes", sentence, f"{method} · {wording.count(performance.rows)}")
    yield Chart(partial(draw_confusion, counts=counts, classes=model.classes), caption)


def _residuals(results: Results, words: Formatter) -> Iterator[Chart]:
    performance = results.performance
    if not performance or not performance.residuals:
        return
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
    draw = partial(draw_residuals, bins=bins, in_counts=bool(results.data.exposure))
    yield Chart(draw, Caption("Errors by size of prediction", sentence, basis))


def _metrics_table(results: Results) -> Iterator[Row]:
    if performance := results.performance:
        for output, found in [(None, performance.metrics), *performance.per_class.items()]:
            for name, metric in found.items():
                yield {"metric": name, "class": output, **estimate_cells(metric), "no_skill": metric.baseline}


def _confusion_table(results: Results) -> Iterator[Row]:
    matrix = results.performance.confusion if results.performance else None
    for observed, counts in zip(results.model.classes, matrix or (), strict=False):
        for predicted, count in zip(results.model.classes, counts, strict=True):
            yield {"observed": observed, "predicted": predicted, "count": count}


def _calibration_table(results: Results) -> Iterator[Row]:
    for curve in results.performance.calibration if results.performance else ():
        for number, held in enumerate(curve.bins, 1):
            place = {"output": curve.output, "bin": number, "predicted": held.predicted}
            yield place | estimate_cells(held.observed, "observed")


def _gains_table(results: Results) -> Iterator[Row]:
    for band in results.performance.gains if results.performance else ():
        yield {**dict(band), "scores": band.scores.label}


def _thresholds_table(results: Results) -> Iterator[Row]:
    for row in results.performance.thresholds if results.performance else ():
        is_turned = results.model.is_negated and row.threshold
        yield dict(row) | ({"threshold": -(row.threshold or 0.0)} if is_turned else {})


SECTION = Section(
    "Performance",
    charts=[
        ChartKind(
            "roc",
            _roc,
            "Each point is one threshold: the share of true cases caught, against the share of other rows "
            "wrongly flagged. The nearer the top left corner, the better; the dashed diagonal is "
            "guessing.",
        ),
        ChartKind(
            "cap",
            _cap,
            "The cumulative accuracy profile: the sooner it rises, the fewer rows hold the true cases.",
        ),
        ChartKind(
            "lorenz",
            _lorenz,
            "The further it sags below the diagonal, the better the model tells low outcomes from high.",
        ),
        ChartKind(
            "precision_recall",
            _precision_recall,
            "Catching more true cases (recall) makes flags less reliable (precision). Higher is better.",
        ),
        ChartKind(
            "calibration",
            _calibration,
            "Rows are sorted by prediction into groups, called bins. On the diagonal, predictions match "
            "outcomes; about 1 bin in 20 misses by chance.",
        ),
        ChartKind(
            "confusion",
            _confusion,
            "Rows are outcomes and columns are decisions. The diagonal holds the correct ones.",
        ),
        ChartKind(
            "residuals",
            _residuals,
            "Above zero the model predicts too little. The line is the median; bands hold the middle 50% "
            "and 90% of errors.",
        ),
    ],
    tables=[
        Table("metrics", _metrics_table),
        Table("confusion", _confusion_table),
        Table("calibration", _calibration_table),
        Table("gains", _gains_table),
        Table("thresholds", _thresholds_table),
    ],
    view={
        "lacks_skill": lacks_skill,
        "listed_metrics": listed_metrics,
        "top_band": top_band,
        "band_names": band_names,
        "threshold_name": threshold_name,
    },
)
