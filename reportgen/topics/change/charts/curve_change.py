"""A feature's dependence curve in two runs."""

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.topics.change.result import CurveChange


def draw_curve_change(plot: Plot, *, change: CurveChange, span: Span) -> None:
    ax, words = plot.ax, plot.words
    axis = ValueAxis.of_predictions(span, words)
    runs = [("Before", change.before, palette.CONTEXT, 1.5), ("After", change.after, plot.colors.accent, 1.1)]
    texts = [
        f"{words.value(change.feature, value)}: "
        f"{words.prediction(before)} before, {words.prediction(after)} after"
        for value, before, after in zip(change.grid, change.before, change.after, strict=True)
    ]
    if change.ordered:
        grid = Positions.of_grid(change.grid)
        x = frames.small_curve(plot, change.feature, grid, axis, texts)
        for name, mean, color, _ in runs:
            plot.key(marks.curve(ax, x, mean, grid.on_axis, color, 0.8), name)
        return

    shown = selection.largest(np.abs(np.subtract(change.after, change.before)).tolist(), selection.SMALL_ROWS)
    names = [words.bare_value(change.feature, level) for level in change.grid]
    shown = selection.by_number(shown, names)
    ax.set_title(selection.among(words.title(change.feature), len(shown), len(change.grid), "most changed"))
    names, texts = [names[i] for i in shown], [texts[i] for i in shown]
    y = frames.rows(plot, names, axis, texts, width_mm=layout.HALF, height=frames.SMALL)
    for name, mean, color, size in runs:
        plot.key(marks.dots(ax, np.take(mean, shown), y, color, size), name)
