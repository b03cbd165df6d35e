"""Observed against predicted, in bins of the prediction."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.charts import frames, hover, labels, layout, marks, palette
from reportgen.charts.hover import Hover
from reportgen.charts.layout import rc
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.topics.performance.result import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_calibration(
    ax: "Axes",
    words: Formatter,
    colors: Colors,
    *,
    calibrations: list[Calibration],
    classes: list[str | None],
) -> list[Hover]:
    bins = [bin for calibration in calibrations for bin in calibration.bins]
    span = span_of(v for b in bins for v in (b.predicted, b.observed.value, b.observed.low, b.observed.high))
    x = ValueAxis.of_predictions(span, words)
    observed = f"Observed share of {words.subject}" if words.in_percent else f"Observed {words.quantity()}"
    frames.set_y_axis(ax, replace(x, title=observed), frames.TALL)
    frames.set_x_axis(ax, x)
    perfect = marks.guide(ax, [x.low, x.high], [x.low, x.high])
    if words.task != "multiclass":
        predicted = np.array([bin.predicted for bin in bins])
        means = marks.estimates(
            ax, [bin.observed for bin in bins], predicted, rc("text.color"), 1, in_rows=False
        )
        layout.finish(ax, [(means, "Mean, with 95% interval"), (perfect, "Perfect")])
        texts = [
            f"Predicted {words.prediction(bin.predicted)}, "
            f"observed {labels.with_interval(bin.observed, words.prediction)}"
            for bin in bins
        ]
        return hover.columns(ax, predicted, texts)

    color_of = palette.class_colors(classes)
    for calibration in sorted(calibrations, key=lambda calibration: calibration.output in color_of):
        known = [bin for bin in calibration.bins if bin.observed.value is not None]
        predicted, shares = np.reshape([(bin.predicted, bin.observed.value or 0) for bin in known], (-1, 2)).T
        color = color_of.get(calibration.output, palette.FAINT)
        marks.line(ax, predicted, shares, color, 0.6)
        if calibration.output in color_of:
            marks.estimates(ax, [bin.observed for bin in known], predicted, color, in_rows=False)
    layout.finish(ax, [*marks.class_entries(classes), (perfect, "Perfect")])
    return []
