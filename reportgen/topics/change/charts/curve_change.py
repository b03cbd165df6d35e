"""A feature's dependence curve in two runs."""

from typing import TYPE_CHECKING

import numpy as np

from reportgen.charts import frames, hover, layout, marks, palette, selection
from reportgen.charts.hover import Hover
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.topics.change.result import CurveChange

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_curve_change(
    ax: "Axes", words: Formatter, colors: Colors, *, change: CurveChange, span: Span
) -> list[Hover]:
    axis = ValueAxis.of_predictions(span, words)
    runs = [("Before", change.before, palette.CONTEXT, 1.5), ("After", change.after, colors.accent, 1.1)]
    texts = [
        f"{words.value(change.feature, value)}: "
        f"{words.prediction(before)} before, {words.prediction(after)} after"
        for value, before, after in zip(change.grid, change.before, change.after, strict=True)
    ]
    if change.ordered:
        grid = Positions.of_grid(change.grid)
        frames.set_y_axis(ax, axis, frames.SMALL)
        _, x = frames.along_feature(ax, words, change.feature, grid)
        legend = [(marks.curve(ax, x, mean, grid.on_axis, color, 0.8), name) for name, mean, color, _ in runs]
        layout.finish(ax, legend)
        return hover.columns(ax, x, texts)

    shown = selection.largest(np.abs(np.subtract(change.after, change.before)).tolist(), selection.SMALL_ROWS)
    names = [words.bare_value(change.feature, level) for level in change.grid]
    shown = selection.by_number(shown, names)
    ax.set_title(selection.among(words.title(change.feature), len(shown), len(change.grid), "most changed"))
    y = frames.rows(ax, [names[i] for i in shown], axis, width_mm=layout.HALF, height=frames.SMALL)
    legend = [
        (marks.dots(ax, np.take(mean, shown), y, color, size), name) for name, mean, color, size in runs
    ]
    layout.finish(ax, legend)
    return hover.rows(ax, [texts[i] for i in shown])
