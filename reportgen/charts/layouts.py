"""The two layouts that most figures share: a `Plot` of y against x, and labelled `Rows` along one axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.charts import axes, labels, legend, palette, selection
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis, Ruler
from reportgen.charts.sheet import Box, Color, Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.core.arrays import Floats
from reportgen.results import Bin

ROW = 4.2
FOOT = 8.2  # tick labels and the axis's name
SMALL, TALL = 42.0, 62.0  # heights of the figures that stand side by side
_LABEL_SHARE = 0.36  # of the width, the most that the rows' names take


@dataclass(frozen=True)
class Plot:
    box: Box  # of the values; the strip lies beneath it
    x: Ruler
    y: Ruler
    apart: list[float]  # where the values go that are not on the x axis
    floor: float  # where the strip ends

    def hover(self, sheet: Sheet, places: Floats, texts: Sequence[str]) -> None:
        """A text for the column around each place, or around some 25 of many."""
        kept = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), 25)).round().astype(int))
        for i, (left, right) in zip(
            kept, _nearest_stretches(places[kept], self.box.left, self.box.right), strict=True
        ):
            sheet.hover(self.box._replace(left=left, right=right), texts[i])


def plot(
    sheet: Sheet,
    height: float,
    x: Axis,
    y: Axis,
    keys: Sequence[Key] = (),
    *,
    apart: Sequence[str] = (),
    strip: float = 0,
    grid: str = "y",
) -> Plot:
    """`apart` names places right of the x axis, for values that are not on it. `strip` is room above it."""
    top = legend.head(sheet, y.title, keys) + 2
    sheet.height = max(height, top + strip + FOOT + height / 2.4 + (height - SMALL) / 2)
    floor = sheet.height - FOOT
    up = Ruler(y, floor - strip, top)
    values, texts = y.ticks(min(7, max(3, round((up.start - up.end) / 4.5))))
    left = max([6.0, *(sheet.measure(text, size="ytick.labelsize") for text in texts)]) + 1.8
    right = sheet.width - 3.5

    names = labels.shorten_all(apart, min(14, sheet.width / 7), sheet.measure)
    slot = max((sheet.measure(name, size="xtick.labelsize") + 2.5 for name in names), default=0)
    along = Ruler(x, left, right - slot * len(names) - bool(names))
    places = [along.end + 1 + slot * (i + 0.5) for i in range(len(names))]
    across = axes.ticks_across(sheet, along, (0.2, along.end + 1.5) if names else None)
    across = [*across, *zip(places, names, strict=True)]
    down = list(zip(up(values).tolist(), texts, strict=True))
    axes.frame(sheet, Box(left, top, right, floor), across, down, grid=grid)
    if names:
        sheet.line(along.end + 0.5, [top, floor + 0.3], sheet.paper, 3)
    axes.name_axis(sheet, x.title, along.start, along.end)
    return Plot(Box(left, top, right, up.start), along, up, places, floor)


def feature_plot(
    sheet: Sheet,
    words: Words,
    feature: str,
    positions: Positions,
    y: Axis,
    keys: Sequence[Key],
    *,
    height: float = SMALL,
    strip: float = 0,
) -> tuple[Plot, Floats]:
    """A plot along an ordered feature, and where each of the positions falls across it."""
    x = Axis.of_feature(positions.values, feature, words)
    drawn = plot(sheet, height, x, y, keys, apart=positions.apart, strip=strip)
    places = drawn.x(positions.values)
    places[~positions.on_axis] = drawn.apart
    return drawn, places


def _nearest_stretches(centres: Floats, start: float, end: float) -> list[Span]:
    """The stretch nearest to each of the centres, in their order.

    >>> _nearest_stretches(np.array([3, 1]), 0, 10)
    [(2.0, 10.0), (0.0, 2.0)]
    """
    ascending = np.sort(centres)
    edges = [float(start), *((ascending[1:] + ascending[:-1]) / 2).tolist(), float(end)]
    stretches = list(pairwise(edges))
    return [stretches[rank] for rank in np.argsort(np.argsort(centres, kind="stable"))]


@dataclass(frozen=True)
class Rows:
    box: Box
    x: Ruler
    y: Floats  # each row's middle
    pitch: float

    def bars(self, starts: Sequence[float], ends: Sequence[float], fill: float = 0.62) -> list[Box]:
        half = fill * min(self.pitch, 1.3 * ROW) / 2
        return [
            Box(self.x.at(start), y - half, self.x.at(end), y + half)
            for start, end, y in zip(starts, ends, self.y, strict=True)
        ]

    def hover(self, sheet: Sheet, texts: Sequence[str]) -> None:
        for y, text in zip(self.y, texts, strict=True):
            sheet.hover(Box(0, y - self.pitch / 2, sheet.width, y + self.pitch / 2), text)


def rows(
    sheet: Sheet,
    names: Sequence[str],
    x: Axis,
    keys: Sequence[Key] = (),
    *,
    title: str = "",
    height: float | None = None,
    pitch: float = ROW,
    margin: float = 3.5,
    label_share: float = _LABEL_SHARE,
    grid: str = "x",
) -> Rows:
    """The sheet grows with the rows unless it has a `height`. `margin` is kept free on the right."""
    top = legend.head(sheet, title, keys) + 1
    if height is not None:
        pitch = max(2.9, (height - top - FOOT) / len(names))
    sheet.height = top + pitch * len(names) + FOOT
    y = top + pitch * (np.arange(len(names)) + 0.5)
    left = axes.name_rows(sheet, names, y, label_share * sheet.width)
    box = Box(left, top, max(left + 5, sheet.width - margin), sheet.height - FOOT)
    along = Ruler(x, box.left, box.right)
    axes.frame(sheet, box, axes.ticks_across(sheet, along), grid=grid)
    axes.name_axis(sheet, x.title, along.start, along.end)
    return Rows(box, along, y, pitch)


def level_rows(
    sheet: Sheet, title: str, bins: Sequence[Bin], x: Axis, keys: Sequence[Key]
) -> tuple[Rows, list[int]]:
    """A small figure's rows for a categorical feature. Also the position in `bins` of each."""
    names = [bin.label for bin in bins]
    shown = selection.by_number(selection.leading(bins), names)
    title = selection.among(title, len(shown), len(bins))
    return rows(sheet, [names[i] for i in shown], x, keys, title=title, height=SMALL), shown


def bar_chart(
    sheet: Sheet,
    names: Sequence[str],
    x: Axis,
    sizes: Sequence[float],
    texts: Sequence[str],
    color: Color,
    label_share: float = _LABEL_SHARE,
) -> Rows:
    """A bar for each name, with a text at its end."""
    drawn = rows(sheet, names, x, margin=max(map(sheet.measure, texts)) + 2, label_share=label_share, grid="")
    bars = drawn.bars([0] * len(sizes), sizes)
    sheet.boxes(bars, color)
    for bar, y, text in zip(bars, drawn.y, texts, strict=True):
        sheet.text(bar.right + 1.2, y, text, color=palette.MUTED)
    return drawn
