"""Marks that several kinds of chart share. Each function returns what stands for its marks in a legend."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.charts import frames, layout, palette
from reportgen.charts.layout import rc
from reportgen.charts.palette import Color
from reportgen.charts.plot import Plot
from reportgen.common import wording
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh
    from matplotlib.colors import Colormap

DASHED = (0, (4, 2.5))


def line(ax: "Axes", x: ArrayLike, y: ArrayLike, color: Color, width: float = 1, **style: Any) -> "Artist":
    """`width` is relative to the theme's."""
    return ax.plot(x, y, color=color, linewidth=width * rc("lines.linewidth"), **style)[0]


def lines(ax: "Axes", paths: Any, color: Color, width: float, **style: Any) -> "Artist":
    """Each path is a sequence of (x, y). `width` is in points."""
    from matplotlib.collections import LineCollection

    collection = LineCollection(paths, colors=color, linewidths=width, linestyles="solid", **style)
    return ax.add_collection(collection, autolim=False)


def dots(ax: "Axes", x: ArrayLike, y: ArrayLike, color: Color, size: float = 1, **style: Any) -> "Artist":
    """`size` is relative to the theme's."""
    style = {"marker": "o", "markeredgewidth": 0, "clip_on": False, **style}
    return ax.plot(x, y, color=color, linestyle="none", markersize=size * rc("lines.markersize"), **style)[0]


def rings(ax: "Axes", x: ArrayLike, y: ArrayLike, color: Color, size: float) -> "Artist":
    return dots(ax, x, y, color, size, markerfacecolor=ax.figure.get_facecolor(), markeredgewidth=0.9)


def shapes(ax: "Axes", outlines: Any, color: Color, **style: Any) -> "Artist":
    from matplotlib.collections import PolyCollection

    return ax.add_collection(PolyCollection(outlines, facecolors=color, **style), autolim=False)


def bars(ax: "Axes", starts: Any, ends: Any, color: Color, thickness: float = 0.62, **style: Any) -> "Artist":
    """One in each row. `thickness` is a share of the row, or of a usual row if these are far apart."""
    y = np.arange(len(ends))
    half = thickness / 2 * min(1, 1.3 * frames.ROW * layout.em() * len(y) / layout.points(ax, ax.bbox.height))
    left, right, top, bottom = np.broadcast_arrays(starts, ends, y - half, y + half)
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    # One collection is drawn much sooner than the patches of `ax.barh`.
    return shapes(ax, corners.transpose(2, 0, 1), color, **style)


def labelled_bars(ax: "Axes", sizes: list[float], texts: list[str], color: Color) -> None:
    """Bars from zero, each with a text at its end."""
    bars(ax, 0, sizes, color)
    for y, end in enumerate(layout.to_points(ax, "x", np.minimum(sizes, ax.get_xlim()[1]))):
        frames.write(ax, end + 3.4, y, texts[y], color=palette.MUTED)


def curve(ax: "Axes", x: Floats, y: ArrayLike, on_line: Mask, color: Color, size: float = 1) -> "Artist":
    """A line with a dot at each value that was scored. Those not `on_line` stand alone."""
    y = np.asarray(y)
    drawn = line(ax, x[on_line], y[on_line], color, size)
    if on_line.sum() <= 40:
        dots(ax, x[on_line], y[on_line], color, size * (0.85 if on_line.sum() > 1 else 1.3))
    if not on_line.all():
        dots(ax, x[~on_line], y[~on_line], color, size * 1.3)
    return drawn


def estimates(
    ax: "Axes", found: Sequence[Estimate], places: Floats, color: Color, size: float = 0.9, *, in_rows: bool
) -> tuple["Artist", "Artist"]:
    """Dots with their intervals, which end in an arrow if they pass the end of the axis."""
    from matplotlib.markers import CARETDOWN, CARETLEFT, CARETRIGHT, CARETUP

    def xy(values: Floats, at: Floats) -> tuple[Floats, Floats]:
        return (values, at) if in_rows else (at, values)

    start, end = ax.get_xlim() if in_rows else ax.get_ylim()
    known = [(e.value, e.low, e.high) if e.value is not None else (None, None, None) for e in found]
    wanted = np.array(known, dtype=float).reshape(-1, 3).T
    value, low, high = wanted.clip(start, end)
    paths = np.array([xy(low, places), xy(high, places)]).transpose(2, 0, 1)
    intervals = lines(ax, paths[~np.isnan(low + high)], color, 0.6)
    arrows = (CARETLEFT, CARETRIGHT) if in_rows else (CARETDOWN, CARETUP)
    for tips, passes, arrow in zip((low, high), (wanted[1] < start, wanted[2] > end), arrows, strict=True):
        if passes.any():
            dots(ax, *xy(tips[passes], places[passes]), color, marker=arrow)
    return intervals, dots(ax, *xy(value, places), color, size)


def cells(ax: "Axes", values: Floats, ramp: "Colormap", low: float, high: float) -> "QuadMesh":
    """A cell for each value, with its column as x and its row as y."""
    ax.grid(False)
    ax.spines[:].set_visible(False)
    x, y = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
    ax.set_xlim(x[0], x[-1])
    paper, border = ax.figure.get_facecolor(), 0.4 if max(values.shape) <= 30 else 0
    return ax.pcolormesh(x, y, values, cmap=ramp, vmin=low, vmax=high, edgecolors=paper, linewidth=border)


def guide(ax: "Axes", x: ArrayLike, y: ArrayLike) -> "Artist":
    """What a perfect model, or one without skill, would give."""
    return line(ax, x, y, palette.CONTEXT, 0.57, linestyle=DASHED)


def zero_line(ax: "Axes", *, in_rows: bool) -> None:
    rule = ax.axvline if in_rows else ax.axhline
    rule(0, color=palette.MUTED, linewidth=0.5, linestyle="-", marker="", zorder=1.5)


def swatch(color: Color) -> "Artist":
    from matplotlib.patches import Patch

    return Patch(facecolor=color, linewidth=0)


def gradient(ramp: "Colormap") -> list["Artist"]:
    return [swatch(color) for color in ramp(np.linspace(0, 1, 8))]


def key_classes(plot: Plot, classes: Sequence[str | None], *, as_dots: bool = False) -> None:
    """For the legend: the classes that have a colour, and the rest as one."""
    named = [(color, str(name)) for name, color in palette.class_colors(classes).items()]
    if others := len(classes) - len(named):
        named.append((palette.FAINT, wording.count(others, "other class", "other classes")))
    for color, name in named:
        plot.key(dots(plot.ax, [], [], color, 1.25) if as_dots else line(plot.ax, [], [], color), name)


def swarm(along: Floats, room: float, dot: float = 1.9) -> Floats:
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
