"""Two dependence curves along one feature: the first in grey, the second in colour."""

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.results import Value


def two_curves(
    plot: Plot,
    feature: str,
    values: list[Value],
    means: dict[str, list[float]],
    span: Span,
    *,
    ordered: bool,
    chosen: str,
) -> None:
    """`chosen` describes the levels that are shown, where there are too many."""
    ax, words = plot.ax, plot.words
    axis = ValueAxis.of_predictions(span, words)
    (one, first), (other, second) = means.items()
    runs = [(one, first, palette.CONTEXT, 1.5), (other, second, plot.colors.accent, 1.1)]
    texts = [
        f"{words.value(feature, value)}: {words.prediction(a)} {one}, {words.prediction(b)} {other}"
        for value, a, b in zip(values, first, second, strict=True)
    ]
    if ordered:
        grid = Positions.of_grid(values)
        x = frames.small_curve(plot, feature, grid, axis, texts)
        for name, mean, color, _ in runs:
            plot.key(marks.curve(ax, x, mean, grid.on_axis, color, 0.8), name.capitalize())
        return

    shown = selection.largest(np.abs(np.subtract(second, first)).tolist(), selection.SMALL_ROWS)
    names = [words.bare_value(feature, level) for level in values]
    shown = selection.by_number(shown, names)
    ax.set_title(selection.among(words.title(feature), len(shown), len(values), chosen))
    names, texts = [names[i] for i in shown], [texts[i] for i in shown]
    y = frames.rows(plot, names, axis, texts, width_mm=layout.HALF, height=frames.SMALL)
    for name, mean, color, size in runs:
        plot.key(marks.dots(ax, np.take(mean, shown), y, color, size), name.capitalize())
