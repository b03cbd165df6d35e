"""One feature's SHAP values against its own values."""

import numpy as np
from numpy.typing import NDArray

from reportgen.charts import layouts, marks, palette, style
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints

WIDTH = style.HALF
_DOT = 0.55


def paint(sheet: Sheet, words: Words, *, points: ShapPoints, scale: Scale, span: Span, usual: float) -> None:
    axis = Axis.of_contributions(span, usual, words, scale, margin=0.05)
    written = wording.amounts(points.bin_means, scale, signed=True)
    values, bins = np.array(points.values), np.array(points.bin)
    texts = [
        f"{bin.label}: mean {written(mean)}" for bin, mean in zip(points.bins, points.bin_means, strict=True)
    ]
    keys = [Key("line" if points.ordered else "diamond", sheet.colors.accent, "Mean")]
    if points.ordered:
        centres = Positions.of_bins(points.bins, points.centres)
        plot, places = layouts.feature_plot(sheet, words, points.feature, centres, axis, keys)
        marks.zero_line(sheet, plot.y, plot.box)
        room = float(np.clip(0.8 * np.median(np.diff(np.sort(places))) if len(places) > 1 else 3, 0.6, 3))
        y = plot.y(values)
        _dots(sheet, places[bins] + _spread(y, bins, room), y, values)
        means = plot.y(points.bin_means)
        sheet.line(
            places[centres.on_axis], means[centres.on_axis], sheet.colors.accent, 0.8 * sheet.line_width
        )
        sheet.dots(places[centres.alone], means[centres.alone], sheet.colors.accent, 0.9, marker="D")
        plot.hover(sheet, places, texts)
        return

    rows, shown = layouts.level_rows(sheet, words.title(points.feature), points.bins, axis, keys)
    marks.zero_line(sheet, rows.x, rows.box)
    kept = np.isin(bins, shown)
    x, row = rows.x(values[kept]), np.array([shown.index(bin) for bin in bins[kept]], dtype=int)
    _dots(sheet, x, rows.y[row] + _spread(x, row, min(4, 0.6 * rows.pitch)), values[kept])
    sheet.dots(rows.x(points.bin_means)[shown], rows.y, sheet.colors.accent, marker="D")
    rows.hover(sheet, [texts[i] for i in shown])


def _spread(along: Floats, bins: NDArray[np.intp], room: float) -> Floats:
    offsets = np.zeros(len(along))
    for bin in np.unique(bins):
        offsets[bins == bin] = marks.swarm(along[bins == bin], room, 0.65)
    return offsets


def _dots(sheet: Sheet, x: Floats, y: Floats, values: Floats) -> None:
    for side, color in (
        (values > 0, sheet.colors.raises),
        (values < 0, sheet.colors.lowers),
        (values == 0, palette.CONTEXT),
    ):
        sheet.dots(x[side], y[side], palette.tint(color, 0.62), _DOT)
