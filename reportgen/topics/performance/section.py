"""The section on how well predictions match what was observed."""

from collections.abc import Iterator
from functools import partial

from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.sections.classes import colored_first
from reportgen.topics import Results
from reportgen.topics.performance import sentences
from reportgen.topics.performance.charts.calibration import draw_calibration
from reportgen.topics.performance.charts.confusion import draw_confusion
from reportgen.topics.performance.charts.rate_curve import draw_rate_curve
from reportgen.topics.performance.charts.residuals import draw_residuals


def _roc(results: Results, words: Formatter) -> Iterator[Chart]:
    if (performance := results.performance) and performance.roc:
        draw = partial(
            draw_rate_curve,
            curves=performance.roc,
            across="false_positive_rate",
            up="recall",
            no_skill=(0, 1),
            metrics=performance.metrics,
            classes=colored_first(results),
        )
        yield Chart(draw, sentences.roc(results, words, performance))


def _precision_recall(results: Results, words: Formatter) -> Iterator[Chart]:
    if (performance := results.performance) and performance.precision_recall:
        # Without skill, precision is the class's share of the rows. Many classes have no one such line.
        average = performance.metrics.get("average_precision")
        share = average.baseline if average and results.model.task != "multiclass" else None
        draw = partial(
            draw_rate_curve,
            curves=performance.precision_recall,
            across="recall",
            up="precision",
            no_skill=None if share is None else (share, share),
            metrics=performance.metrics,
            classes=colored_first(results),
        )
        yield Chart(draw, sentences.precision_recall(results, words, performance))


def _calibration(results: Results, words: Formatter) -> Iterator[Chart]:
    if (performance := results.performance) and any(curve.bins for curve in performance.calibration):
        draw = partial(draw_calibration, calibrations=performance.calibration, classes=colored_first(results))
        yield Chart(draw, sentences.calibration(results, words, performance))


def _confusion(results: Results, words: Formatter) -> Iterator[Chart]:
    if (performance := results.performance) and performance.confusion:
        draw = partial(draw_confusion, counts=performance.confusion, classes=results.model.classes)
        yield Chart(draw, sentences.confusion(results, performance))


def _residuals(results: Results, words: Formatter) -> Iterator[Chart]:
    if (performance := results.performance) and performance.residuals:
        draw = partial(draw_residuals, bins=performance.residuals, in_counts=bool(results.data.exposure))
        yield Chart(draw, sentences.residuals(results, words, performance))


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
    tables=[Table("metrics", _metrics_table), Table("confusion", _confusion_table)],
    view={"lacks_skill": sentences.lacks_skill},
)
