"""A feature's partial dependence, with single rows' curves and the data's distribution."""

from typing import Any

import numpy as np

from reportgen.charts import marks, palette, selection
from reportgen.charts.layout import to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.topics.features.charts import dependence
from reportgen.topics.features.result import Effect

_MOST_CURVES = 30


def draw_effect(plot: Plot, *, effect: Effect, span: Span) -> None:
    from matplotlib.transforms import Bbox, TransformedBbox

    ax, words = plot.ax, plot.words
    pale = (palette.lighter(plot.colors.accent, 0.6), 0.17)
    curves = np.reshape(effect.curves, (-1, len(effect.grid)))
    curves = curves[selection.evenly(len(curves), _MOST_CURVES)]
    texts = [
        f"{words.value(effect.feature, value)}: mean {words.prediction(mean)}, "
        f"middle 80% {words.prediction(low)} to {words.prediction(high)}"
        for value, mean, low, high in zip(effect.grid, effect.mean, effect.low, effect.high, strict=True)
    ]
    axis = ValueAxis.of_predictions(span, words)
    mean, low, high = np.array([effect.mean, effect.low, effect.high])

    if effect.ordered:
        x = dependence.with_histogram(plot, effect, axis, texts)
        grid = Positions.of_grid(effect.grid)
        joined, alone = grid.on_axis, grid.alone
        ax.fill_between(x[joined], low[joined], high[joined], facecolor=pale, linewidth=0)
        marks.lines(ax, [[(x[i], low[i]), (x[i], high[i])] for i in alone], pale, 14, zorder=1)
        paths = [np.column_stack([x, single])[joined] for single in curves]
        for i in alone:
            ends = to_data(ax, "x", to_points(ax, "x", x[i]) + np.array([-4, 4]))
            paths += [np.column_stack([ends, [y, y]]) for y in curves[:, i]]
        singles = marks.lines(ax, paths, palette.DATA, 0.35)
        # Single rows and the ALE are kept out of the histogram.
        above = TransformedBbox(Bbox.from_extents(0, axis.low, 1, axis.high), ax.get_yaxis_transform())
        singles.set_clip_box(above)
        plot.key(marks.curve(ax, x, mean, joined, plot.colors.accent), "Mean")
        if effect.ale:
            ale = np.array(effect.ale, dtype=float)
            known = joined & ~np.isnan(ale)
            line = marks.line(ax, x[known], ale[known], palette.ALE, 0.7, linestyle=marks.DASHED)
            line.set_clip_box(above)
            plot.key(line, "ALE")
    else:
        shown = dependence.with_shares(plot, effect, axis, texts)
        rows = np.arange(len(shown))
        marks.bars(ax, low[shown], high[shown], pale)
        strokes: dict[str, Any] = {"marker": "|", "markeredgewidth": 0.45, "clip_on": True}
        singles = marks.dots(
            ax, curves[:, shown].ravel(), np.tile(rows, len(curves)), palette.DATA, 1.2, **strokes
        )
        plot.key(marks.dots(ax, mean[shown], rows, plot.colors.accent, 1.5), "Mean")

    plot.key(marks.swatch(pale), "Middle 80% of rows")
    if len(curves):
        plot.key(singles, "Single rows")
    dependence.key_data(plot, effect)
