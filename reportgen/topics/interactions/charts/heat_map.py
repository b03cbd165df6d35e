"""Two features' joint partial dependence, a cell for each pair of grid values."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.charts import frames, labels, layout, marks, palette, selection
from reportgen.charts.layout import em, rc, text_width
from reportgen.charts.plot import MOST_CELLS, Plot
from reportgen.charts.scales import ValueAxis
from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.results import Value
from reportgen.topics.interactions.result import Interaction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh

_MOST_LEVELS = 20
_MOST_PRINTED = 48


class _Side(NamedTuple):
    """One of the two features, as far as it is drawn."""

    label: str
    title: str
    ordered: bool
    kept: list[int]  # positions in its grid
    names: list[str]


def draw_heat_map(plot: Plot, *, interaction: Interaction) -> None:
    ax, words = plot.ax, plot.words
    surface = interaction.upright()
    across, down = sides = [
        _side(words, *parts) for parts in zip(surface.features, surface.grids, surface.ordered, strict=True)
    ]
    kept = np.ix_(*(side.kept for side in sides))
    mean, supported = np.array(surface.mean)[kept], np.array(surface.supported)[kept]

    axis = ValueAxis.of_predictions((mean.min(), mean.max()), words, margin=0)
    count = len(down.kept)
    layout.set_size(
        ax, layout.FULL, np.clip(1.4 * count, min(6 + 2.6 * count, 16.6), 19.2 if down.ordered else 29.7)
    )
    ax.set_title(down.title)
    ax.set_xlabel(across.title)
    ramp = palette.shades(plot.colors.accent)
    mesh = marks.cells(ax, mean.T, ramp, axis.low, axis.high)
    _name_rows(ax, down)
    _add_colorbar(ax, mesh, axis)
    _name_columns(ax, across)
    for side, grid, rule in zip(sides, surface.grids, (ax.axvline, ax.axhline), strict=True):
        if grid[-1] is None:
            rule(len(side.kept) - 1.5, **frames.blank_line(ax))

    # A cell without data keeps its colour: faded, it would read as a lower prediction.
    inks = {cell: palette.legible_on(ramp(mesh.norm(mean[cell]))) for cell in np.ndindex(mean.shape)}
    crossed = [cell for cell in inks if not supported[cell]]
    up = 0.5 if down.ordered else -0.5
    slashes = [[(i - 0.5, j - up), (i + 0.5, j + up)] for i, j in crossed]
    marks.lines(ax, slashes, [(inks[cell], 0.6) for cell in crossed], 0.45)
    if crossed:
        slash = marks.dots(ax, [], [], palette.MUTED, 2.8, marker=(2, 0, -66), markeredgewidth=0.45)
        plot.key((marks.swatch(ramp(0.1)), slash), "No data nearby")

    written = wording.alike(mean.ravel().tolist(), as_percent=words.in_percent)
    texts = {cell: written(mean.item(cell)) for cell in inks}
    width, height = np.divide(ax.bbox.size, mean.shape) * layout.points(ax, 1)
    has_room = max(map(text_width(), texts.values())) + 3 < width and height > 1.3 * em()
    if has_room and mean.size <= _MOST_PRINTED:
        for (i, j), text in texts.items():
            ax.text(i, j, text, ha="center", va="center_baseline", color=inks[i, j])

    columns, rows = ([f"{side.label} {name}" for name in side.names] for side in sides)
    if mean.size <= MOST_CELLS:
        notes = np.where(supported, "", " (no data nearby)")
        for i, j in texts:
            plot.hover_cell(i, j, f"{columns[i]}, {rows[j]}: {texts[i, j]}{notes[i, j]}")
    else:
        for i, cells in enumerate(mean[:MOST_CELLS]):
            text = f"{columns[i]}: {written(cells.min())} to {written(cells.max())}"
            plot.hover((i - 0.5, i + 0.5), ax.get_ylim(), text)


def _side(words: Formatter, feature: str, grid: list[Value], ordered: bool) -> _Side:
    kept = [i for i, value in enumerate(grid) if ordered or i < _MOST_LEVELS or value is None]
    title = selection.among(words.title(feature), len(kept), len(grid))
    names = [words.bare_value(feature, grid[i]) for i in kept]
    return _Side(words.full_label(feature), title, ordered, kept, names)


def _spaced(count: int, room: float, length: float) -> list[int]:
    """Positions with `room` for each name, and both ends: the last is missing, or often the farthest out."""
    return selection.evenly(count, (count - 1) // math.ceil(room * count / length) + 1)


def _name_rows(ax: "Axes", side: _Side) -> None:
    """Levels run down, and ordered values up."""
    if not side.ordered:
        frames.name_rows(ax, side.names, 0.26)
        return
    count = len(side.names)
    named = _spaced(count, 1.25 * em(), layout.points(ax, ax.bbox.height))
    ax.tick_params(axis="y", length=rc("ytick.major.size") or rc("xtick.major.size"))
    frames.name_rows(ax, [side.names[j] for j in named], 0.26, named)
    ax.set_ylim(-0.5, count - 0.5)


def _name_columns(ax: "Axes", side: _Side) -> None:
    if not side.ordered:
        frames.name_columns(ax, side.names)
        return
    room = max(map(text_width("xtick.labelsize"), side.names)) + em() / 2
    named = _spaced(len(side.names), room, layout.points(ax, ax.bbox.width))
    ax.tick_params(axis="x", labelcolor=frames.name_color("x"))
    ax.set_xticks(named, [side.names[i] for i in named])


def _add_colorbar(ax: "Axes", mesh: "QuadMesh", axis: ValueAxis) -> None:
    """At the right edge, and the cells beside it."""
    height = layout.points(ax, ax.bbox.height)
    bar = ax.figure.add_axes((0, 0, 1, 1))
    colorbar = ax.figure.colorbar(mesh, cax=bar)
    values, texts = axis.ticks(max(2, int(height / (2.2 * em()))))
    colorbar.set_ticks(values, labels=texts)
    bar.tick_params(length=rc("ytick.major.size") or rc("xtick.major.size"), pad=1.5)
    bar.spines[:].set_visible(False)
    measure = text_width("axes.labelsize", rc("axes.labelweight"))
    lines = labels.wrap(axis.title, height + 3 * em(), measure)
    colorbar.set_label(layout.joined(lines), loc="top" if max(map(measure, lines)) > height else "center")
    labels_end = (bar.yaxis.get_tightbbox() or bar.bbox).x1
    right = layout.chart_width(ax) - layout.EDGE - layout.points(ax, labels_end - bar.bbox.x1)
    layout.place(bar, right - 1.2 * em(), right)
    layout.fit_width(ax, right=layout.chart_width(ax) - right + 3 * em())
