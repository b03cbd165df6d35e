"""Observed against predicted, in bins of the prediction."""

from dataclasses import replace

import numpy as np

from reportgen.charts import frames, labels, marks, palette
from reportgen.charts.layout import rc
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of
from reportgen.topics.performance.result import Calibration

_CROWDED = 6  # half of the bins lie within one part in this many of an even axis
_WIDEST = 1000  # the ratio that the logarithmic part of an axis spans at most


def draw_calibration(plot: Plot, *, calibrations: list[Calibration], classes: list[str | None]) -> None:
    ax, words = plot.ax, plot.words
    bins = [bin for calibration in calibrations for bin in calibration.bins]
    span = span_of(v for b in bins for v in (b.predicted, b.observed.value, b.observed.low, b.observed.high))
    x = ValueAxis.of_predictions(span, words)
    observed = f"Observed share of {words.subject}" if words.in_percent else f"Observed {words.quantity()}"
    middles = sorted(bin.predicted for bin in bins if bin.predicted > 0)
    if words.task == "binary" and len(middles) > 3 and _CROWDED * middles[len(middles) // 2] < span[1]:
        x = ValueAxis.of_rare_shares(span, x.title, max(middles[0], span[1] / _WIDEST))
    frames.set_y_axis(ax, replace(x, title=observed), frames.TALL)
    frames.set_x_axis(ax, x)
    perfect = marks.guide(ax, [x.low, x.high], [x.low, x.high])
    if words.task != "multiclass":
        predicted = np.array([bin.predicted for bin in bins])
        means = marks.estimates(
            ax, [bin.observed for bin in bins], predicted, rc("text.color"), 1, in_rows=False
        )
        plot.key(means, "Mean, with 95% interval")
        plot.key(perfect, "Perfect")
        texts = [
            f"Predicted {words.prediction(bin.predicted)}, "
            f"observed {labels.with_interval(bin.observed, words.prediction)}"
            for bin in bins
        ]
        plot.hover_columns(predicted, texts)
        return

    color_of = palette.class_colors(classes)
    for calibration in sorted(calibrations, key=lambda calibration: calibration.output in color_of):
        known = [bin for bin in calibration.bins if bin.observed.value is not None]
        predicted, shares = np.reshape([(bin.predicted, bin.observed.value or 0) for bin in known], (-1, 2)).T
        color = color_of.get(calibration.output, palette.FAINT)
        marks.line(ax, predicted, shares, color, 0.6)
        if calibration.output in color_of:
            marks.estimates(ax, [bin.observed for bin in known], predicted, color, in_rows=False)
    marks.key_classes(plot, classes)
    plot.key(perfect, "Perfect")
