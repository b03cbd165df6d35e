"""A feature's partial dependence, with single rows' curves and the data's distribution."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.charts import hover, layout, marks, palette
from reportgen.charts.hover import Hover
from reportgen.charts.layout import to_data, to_points
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.topics.features.charts import dependence
from reportgen.topics.features.result import Effect

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_CURVES = 30


def draw_effect(ax: "Axes", words: Formatter, colors: Colors, *, effect: Effect, span: Span) -> list[Hover]:
    pale = (palette.lighter(colors.accent, 0.6), 0.17)
    curves = np.reshape(effect.curves, (-1, len(effect.grid)))
    if len(curves) > _MOST_CURVES:
        curves = curves[np.linspace(0, len(curves) - 1, _MOST_CURVES).round().astype(int)]
    texts = [
        f"{words.value(effect.feature, value)}: mean {words.prediction(mean)}, "
        f"middle 80% {words.prediction(low)} to {words.prediction(high)}"
        for value, mean, low, high in zip(effect.grid, effect.mean, effect.low, effect.high, strict=True)
    ]
    axis = ValueAxis.of_predictions(span, words)
    mean, low, high = np.array([effect.mean, effect.low, effect.high])

    if effect.ordered:
        x, hovers = dependence.with_histogram(ax, words, effect, axis)
        hovers += hover.columns(ax, x, texts, axis.low)
        grid = Positions.of_grid(effect.grid)
        joined, alone = grid.on_axis, grid.alone
        ax.fill_between(x[joined], low[joined], high[joined], facecolor=pale, linewidth=0)
        marks.lines(ax, [[(x[i], low[i]), (x[i], high[i])] for i in alone], pale, 14, zorder=1)
        paths = [np.column_stack([x, single])[joined] for single in curves]
        for i in alone:
            ends = to_data(ax, "x", to_points(ax, "x", x[i]) + np.array([-4, 4]))
            paths += [np.column_stack([ends, [y, y]]) for y in curves[:, i]]
        singles = marks.lines(ax, paths, palette.DATA, 0.35)
        _clip_above(ax, singles, axis.low)
        legend = [(marks.curve(ax, x, mean, joined, colors.accent), "Mean")]
        if effect.ale:
            ale = np.array(effect.ale, dtype=float)
            known = joined & ~np.isnan(ale)
            line = marks.line(ax, x[known], ale[known], palette.ALE, 0.7, linestyle=marks.DASHED)
            _clip_above(ax, line, axis.low)
            legend.append((line, "ALE"))
    else:
        shown = dependence.with_shares(ax, words, effect, axis)
        hovers = hover.rows(ax, [texts[i] for i in shown])
        rows = np.arange(len(shown))
        marks.bars(ax, low[shown], high[shown], pale)
        strokes: dict[str, Any] = {"marker": "|", "markeredgewidth": 0.45, "clip_on": True}
        singles = marks.dots(
            ax, curves[:, shown].ravel(), np.tile(rows, len(curves)), palette.DATA, 1.2, **strokes
        )
        legend = [(marks.dots(ax, mean[shown], rows, colors.accent, 1.5), "Mean")]

    legend.append((marks.swatch(pale), "Middle 80% of rows"))
    if len(curves):
        legend.append((singles, "Single rows"))
    layout.finish(ax, [*legend, dependence.data_entry(effect)])
    return hovers


def _clip_above(ax: "Axes", artist: "Artist", low: float) -> None:
    """Keep it out of the histogram."""
    from matplotlib.transforms import Bbox, TransformedBbox

    box = Bbox.from_extents(0, low, 1, ax.get_ylim()[1])
    artist.set_clip_box(TransformedBbox(box, ax.get_yaxis_transform()))
