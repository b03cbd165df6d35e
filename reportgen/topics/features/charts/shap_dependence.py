"""One feature's SHAP values against its own values."""

import numpy as np
from numpy.typing import NDArray

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.layout import to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints

_DOT = 0.55


def draw_shap_dependence(plot: Plot, *, points: ShapPoints, scale: Scale, span: Span, usual: float) -> None:
    ax, words = plot.ax, plot.words
    axis = ValueAxis.of_contributions(span, usual, words, scale, margin=0.05)
    written = wording.amounts(points.bin_means, scale, signed=True)
    values, bins = np.array(points.values), np.array(points.bin)
    texts = [
        f"{bin.label}: mean {written(mean)}" for bin, mean in zip(points.bins, points.bin_means, strict=True)
    ]
    means = np.array(points.bin_means)
    if points.ordered:
        centres = Positions.of_bins(points.bins, points.centres)
        x = frames.small_curve(plot, points.feature, centres, axis, texts)
        places = to_points(ax, "x", x)
        room = float(np.clip(0.8 * np.median(np.diff(np.sort(places))), 1.7, 8.5)) if len(x) > 1 else 8.5
        across = to_data(ax, "x", places[bins] + _spread(to_points(ax, "y", values), bins, room))
        down = values
        key = marks.line(ax, x[centres.on_axis], means[centres.on_axis], plot.colors.accent, 0.8)
        marks.dots(ax, x[centres.alone], means[centres.alone], plot.colors.accent, 0.9, marker="D")
    else:
        shown, y = frames.level_rows(plot, points.feature, points.bins, axis, texts)
        kept = np.isin(bins, shown)
        values = across = values[kept]
        rows = np.array([shown.index(bin) for bin in bins[kept]], dtype=int)
        row_height = layout.points(ax, ax.bbox.height) / len(shown)
        offsets = _spread(to_points(ax, "x", values), rows, min(11, 0.6 * row_height))
        down = rows + offsets / row_height
        key = marks.dots(ax, means[shown], y, plot.colors.accent, marker="D")
    for sign, color in {1: plot.colors.raises, -1: plot.colors.lowers, 0: palette.CONTEXT}.items():
        side = np.sign(values) == sign
        marks.dots(ax, across[side], down[side], palette.tint(color, 0.62), _DOT, zorder=1.9)
    plot.key(key, "Mean")
    marks.zero_line(ax, in_rows=not points.ordered)


def _spread(along: Floats, bins: NDArray[np.intp], room: float) -> Floats:
    offsets = np.zeros(len(along))
    for bin in np.unique(bins):
        offsets[bins == bin] = marks.swarm(along[bins == bin], room)
    return offsets
