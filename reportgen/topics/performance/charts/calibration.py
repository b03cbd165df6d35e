"""Observed against predicted, in bins of the prediction."""

from dataclasses import replace

import numpy as np

from reportgen.charts import labels, layouts, legend, marks, palette, style
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import DASHED, Sheet
from reportgen.charts.spec import span_of
from reportgen.charts.words import Words
from reportgen.topics.performance.result import Calibration

WIDTH = style.HALF


def paint(sheet: Sheet, words: Words, *, calibrations: list[Calibration], classes: list[str | None]) -> None:
    multiclass = words.task == "multiclass"
    bins = [bin for calibration in calibrations for bin in calibration.bins]
    span = span_of(v for b in bins for v in (b.predicted, b.observed.value, b.observed.low, b.observed.high))
    x = Axis.of_predictions(span, words)
    y = replace(
        x, title=f"Observed share of {words.subject}" if words.in_percent else f"Observed {words.quantity()}"
    )
    keys = (
        legend.class_keys(classes, "line")
        if multiclass
        else [Key("whisker", sheet.ink, "Mean, with 95% interval")]
    )
    plot = layouts.plot(
        sheet, layouts.TALL, x, y, [*keys, Key("dashed", palette.CONTEXT, "Perfect")], grid="xy"
    )
    sheet.line(plot.x([x.low, x.high]), plot.y([x.low, x.high]), palette.CONTEXT, 0.8, dashes=DASHED)
    if not multiclass:
        places = plot.x([bin.predicted for bin in bins])
        marks.estimates(sheet, [bin.observed for bin in bins], places, plot.y, sheet.ink, 1)
        texts = [
            f"Predicted {words.prediction(bin.predicted)}, "
            f"observed {labels.with_interval(bin.observed, words.prediction)}"
            for bin in bins
        ]
        plot.hover(sheet, places, texts)
        return

    colors = palette.class_colors(classes)
    for calibration in sorted(calibrations, key=lambda calibration: calibration.output in colors):
        known = [bin for bin in calibration.bins if bin.observed.value is not None]
        places = plot.x([bin.predicted for bin in known])
        heights = plot.y(np.array([bin.observed.value for bin in known], dtype=float))
        color = colors.get(calibration.output, palette.FAINT)
        sheet.line(places, heights, color, 0.6 * sheet.line_width)
        if calibration.output in colors:
            marks.estimates(sheet, [bin.observed for bin in known], places, plot.y, color)
