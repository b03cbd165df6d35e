"""Marks that several kinds of figure share."""

from collections.abc import Sequence

import numpy as np

from reportgen.charts import palette
from reportgen.charts.scales import Ruler
from reportgen.charts.sheet import Box, Color, Sheet
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate


def curve(sheet: Sheet, places: Floats, y: Floats, on_line: Mask, color: Color, size: float = 1) -> None:
    """A line with a dot at each value that was scored. Those not `on_line` stand alone."""
    sheet.line(places[on_line], y[on_line], color, size * sheet.line_width)
    if on_line.sum() <= 40:
        sheet.dots(places[on_line], y[on_line], color, size * (0.85 if on_line.sum() > 1 else 1.3))
    if not on_line.all():
        sheet.dots(places[~on_line], y[~on_line], color, size * 1.3)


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


def zero_line(sheet: Sheet, ruler: Ruler, box: Box) -> None:
    if ruler.end < ruler.start:
        sheet.line([box.left, box.right], ruler.at(0), palette.MUTED, 0.5)
    else:
        sheet.line(ruler.at(0), [box.top, box.bottom], palette.MUTED, 0.5)


def swarm(along: Floats, room: float, dot: float) -> Floats:
    """Offsets, within `room`, that spread crowded dots sideways. Their order decides which lie outermost."""
    _, column, counts = np.unique(np.round(along / dot), return_inverse=True, return_counts=True)
    rank = np.empty(len(along))
    rank[np.argsort(column, kind="stable")] = np.arange(len(along)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    step = np.minimum(
        min(0.7 * dot, room / max(1.0, np.sqrt(counts.max(initial=1)) * 3)), room / counts[column]
    )
    offsets: Floats = np.ceil(rank / 2) * np.where(rank % 2, 1, -1) * step
    return offsets
