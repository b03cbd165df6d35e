"""The two layouts that most figures share: a plot of y against x, and labelled rows along one scale."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.plots import labels, legend, style
from reportgen.plots.legend import Key
from reportgen.plots.panel import panel, ticks_across
from reportgen.plots.scales import Axis, Floats, Ruler, zones
from reportgen.plots.sheet import LINE, Box, Color, Sheet
from reportgen.results import Bin, Estimate

ROW = 4.2
FOOT = 8.2  # tick labels and the axis's name
SMALL, TALL = 42.0, 62.0  # heights of the figures that stand side by side
SMALL_ROWS = 10


@dataclass(frozen=True)
class Plot:
    box: Box  # of the values; the strip lies beneath it
    x: Ruler
    y: Ruler
    apart: list[float]
    floor: float  # where the strip ends

    def places(self, values: Floats) -> Floats:
        """Where values fall across. Those that are NaN take the places set apart, in order."""
        places = self.x(values)
        gaps = np.isnan(values)
        places[gaps] = self.apart[: gaps.sum()]
        return places

    def hover(self, sheet: Sheet, places: Floats, texts: Sequence[str]) -> None:
        """A text for the column around each place, or around some 25 of many."""
        kept = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), 25)).round().astype(int))
        for i, (left, right) in zip(kept, zones(places[kept], self.box.left, self.box.right), strict=True):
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
    across = ticks_across(sheet, along, (0.2, along.end + 1.5) if names else None)
    across = [*across, *zip(places, names, strict=True)]
    down = list(zip(up(values).tolist(), texts, strict=True))
    panel(sheet, Box(left, top, right, floor), across, down, grid=grid)
    if names:
        sheet.line(along.end + 0.5, [top, floor + 0.3], sheet.paper, 3)
    name_axis(sheet, along)
    return Plot(Box(left, top, right, up.start), along, up, places, floor)


def name_axis(sheet: Sheet, ruler: Ruler) -> None:
    """Centred under the axis. A long name may reach past its left end, but not its right."""
    measure = partial(sheet.measure, size="axes.labelsize")
    right = min(ruler.end + 3, sheet.width - 0.4)
    title = labels.shorten(ruler.axis.title, right - 0.4, measure)
    x = min((ruler.start + ruler.end - measure(title)) / 2, right - measure(title))
    sheet.title(max(0.4, x), sheet.height - 1.9, title, room=sheet.width)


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
    label_share: float = 0.36,
    grid: str = "x",
) -> Rows:
    """The sheet grows with the rows unless it has a `height`. `margin` is kept free on the right."""
    top = legend.head(sheet, title, keys) + 1
    if height is not None:
        pitch = max(2.9, (height - top - FOOT) / len(names))
    sheet.height = top + pitch * len(names) + FOOT
    y = top + pitch * (np.arange(len(names)) + 0.5)
    left = name_rows(sheet, names, y, label_share * sheet.width)
    box = Box(left, top, max(left + 5, sheet.width - margin), sheet.height - FOOT)
    along = Ruler(x, box.left, box.right)
    panel(sheet, box, ticks_across(sheet, along), grid=grid)
    name_axis(sheet, along)
    return Rows(box, along, y, pitch)


def name_rows(sheet: Sheet, names: Sequence[str], y: Floats, room: float) -> float:
    """Write the names against a common right edge. Returns where the plot may start."""
    texts = labels.shorten_all(names, room, sheet.measure)
    edge = max(min(12, room), *map(sheet.measure, texts)) + 0.5
    for text, middle in zip(texts, y, strict=True):
        sheet.text(edge, middle, text, align="right")
    return edge + 2


def name_columns(sheet: Sheet, names: Sequence[str], x: Floats, width: float, top: float) -> float:
    """Write the names under columns, upright if those are narrow. Returns where they end."""
    wrapped = [labels.wrap(name, width - 1, sheet.measure) for name in names]
    is_cut = any(labels.ELLIPSIS in lines[-1] for lines in wrapped)
    if (is_cut and width < 18) or (width < 12 and max(map(len, wrapped)) > 1):
        short = labels.shorten_all(names, 22, sheet.measure)
        for i in range(0, len(names), math.ceil(2.7 / width)):
            sheet.text(x[i], top + 1, short[i], align="right", upright=True)
        return top + 2 + max(map(sheet.measure, short))
    if is_cut:
        wrapped = labels.wrap_all(names, width - 1, sheet.measure)
    for middle, lines in zip(x, wrapped, strict=True):
        for n, line in enumerate(lines):
            sheet.text(middle, top + 2.2 + n * LINE, line, align="center")
    return top + 1.2 + LINE * max(map(len, wrapped))


def largest(sizes: Sequence[float], most: int) -> list[int]:
    """The positions of the `most` largest, in their own order.

    >>> largest([1, 5, 2, 9], 2)
    [1, 3]
    """
    return sorted(sorted(range(len(sizes)), key=lambda i: -sizes[i])[:most])


def among(title: str, shown: int, of: int, which: str = "most frequent") -> str:
    """A title that admits to what is left out."""
    return title if shown == of else f"{title}: the {shown} {which}"


def leading(bins: Sequence[Bin]) -> list[int]:
    """The positions of the levels that a small figure has room for: the most frequent, and missing."""
    return largest([bin.kind == "missing" for bin in bins], SMALL_ROWS)


def estimates(
    sheet: Sheet, found: Sequence[Estimate], places: Floats, ruler: Ruler, color: Color, size: float = 0.9
) -> None:
    """Dots along the ruler with their intervals, which end in an arrow if they pass its ends."""
    upwards = ruler.end < ruler.start
    whiskers, dots = [], []
    for estimate, place in zip(found, places, strict=True):
        if estimate.value is not None:
            dots.append((ruler.at(estimate.value), place))
            if estimate.low is not None and estimate.high is not None:
                whiskers.append([(ruler.at(estimate.low), place), (ruler.at(estimate.high), place)])
                for end, direction in ((estimate.low, -1), (estimate.high, 1)):
                    if not ruler.axis.low <= end <= ruler.axis.high:
                        tip, back = ruler.at(end), 0.8 * direction * (1 if upwards else -1)
                        whiskers += [[(tip, place), (tip + back, place + side)] for side in (-0.5, 0.5)]
    order = slice(None, None, -1 if upwards else 1)
    sheet.lines(list(np.reshape(whiskers, (-1, 2, 2))[..., order]), color, 0.6)
    x, y = np.reshape(dots, (-1, 2))[:, order].T
    sheet.dots(x, y, color, size)


def with_interval(estimate: Estimate, write: Callable[[float], str]) -> str:
    if estimate.value is None:
        return "too few rows"
    if estimate.low is None or estimate.high is None:
        return write(estimate.value)
    return f"{write(estimate.value)} (95% interval {write(estimate.low)} to {write(estimate.high)})"


def zero_line(sheet: Sheet, ruler: Ruler, box: Box) -> None:
    if ruler.end < ruler.start:
        sheet.line([box.left, box.right], ruler.at(0), style.MUTED, 0.5)
    else:
        sheet.line(ruler.at(0), [box.top, box.bottom], style.MUTED, 0.5)
