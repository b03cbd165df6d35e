"""Two features' joint partial dependence, a cell for each pair of grid values."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.colors import Colormap, to_rgba

from reportgen.charts import axes, labels, legend, palette, selection, style
from reportgen.charts.drawing import upright
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis, Ruler
from reportgen.charts.sheet import LINE, Box, Sheet
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Value
from reportgen.topics.interactions.result import Interaction

WIDTH = style.FULL
_MOST_LEVELS = 20
_MOST_PRINTED = 48
_MOST_HOTSPOTS = 150
_APART = 0.25  # of a cell, before the one for missing


class _Side(NamedTuple):
    """One of the two features, as far as it is drawn."""

    label: str
    title: str
    ordered: bool
    kept: list[int]  # positions in its grid
    names: list[str]
    ends_in_missing: bool


def paint(sheet: Sheet, words: Words, *, interaction: Interaction) -> None:
    surface = upright(interaction)
    across, down = sides = [
        _side(words, *parts) for parts in zip(surface.features, surface.grids, surface.ordered, strict=True)
    ]
    kept = np.ix_(*(side.kept for side in sides))
    mean, supported = np.array(surface.mean)[kept], np.array(surface.supported)[kept]

    axis = Axis.of_predictions((mean.min(), mean.max()), words, margin=0)
    ramp = palette.ramp(sheet.colors.accent)
    keys = [] if supported.all() else [Key("slash", ramp(0.1), "No data nearby")]
    top = legend.head(sheet, down.title, keys) + 1
    count = len(down.kept)
    bottom = top + float(np.clip(3.2 * count, min(14 + 6 * count, 38), 44 if down.ordered else 68))
    y = _cells(down, bottom, top) if down.ordered else _cells(down, top, bottom)
    left = _name_rows(sheet, down, y)
    right = _color_key(sheet, axis, ramp, Box(left, top, sheet.width, bottom))
    x = _cells(across, left, right)
    sheet.height = _name_columns(sheet, across, x, bottom) + 4
    axes.name_axis(sheet, across.title, left, right)

    colors = ramp(axis.shares(mean))
    gap = 0.12 if max(mean.shape) <= 30 else 0
    cells = [Box(a + gap, min(ys) + gap, b - gap, max(ys) - gap) for a, b in x for ys in y]
    sheet.boxes(cells, colors.reshape(-1, 4))
    # A cell without data keeps its colour: faded, it would read as a lower prediction.
    crossed = [cell for cell, has_data in zip(cells, supported.flat, strict=True) if not has_data]
    inks = [to_rgba(palette.legible_on(fill), 0.6) for fill in colors[~supported]]
    sheet.lines([[(c.left, c.bottom), (c.right, c.top)] for c in crossed], inks, 0.45)

    written = wording.alike(mean.ravel().tolist(), as_percent=words.in_percent)
    if mean.size <= _MOST_PRINTED:
        _print_values(sheet, cells, [written(value) for value in mean.flat], colors.reshape(-1, 4))

    columns, rows = ([f"{side.label} {name}" for name in side.names] for side in sides)
    if mean.size <= _MOST_HOTSPOTS:
        for cell, (i, j) in zip(cells, np.ndindex(mean.shape), strict=True):
            note = "" if supported[i, j] else " (no data nearby)"
            sheet.hover(cell, f"{columns[i]}, {rows[j]}: {written(mean.item(i, j))}{note}")
    else:
        for name, column, (a, b) in list(zip(columns, mean, x, strict=True))[:_MOST_HOTSPOTS]:
            sheet.hover(Box(a, top, b, bottom), f"{name}: {written(column.min())} to {written(column.max())}")


def _print_values(sheet: Sheet, cells: list[Box], texts: list[str], fills: Floats) -> None:
    if (
        max(map(sheet.measure, texts)) + 1 < cells[0].right - cells[0].left
        and cells[0].bottom - cells[0].top > 2.9
    ):
        for cell, text, fill in zip(cells, texts, fills, strict=True):
            x, y = (cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2
            sheet.text(x, y, text, align="center", color=palette.legible_on(fill))


def _side(words: Words, feature: str, grid: list[Value], ordered: bool) -> _Side:
    kept = [i for i, value in enumerate(grid) if ordered or i < _MOST_LEVELS or value is None]
    title = selection.among(words.title(feature), len(kept), len(grid))
    names = [words.level(feature, grid[i]) for i in kept]
    return _Side(words.label(feature), title, ordered, kept, names, ends_in_missing=grid[-1] is None)


def _cells(side: _Side, start: float, end: float) -> Floats:
    """Where each cell starts and ends."""
    starts = np.arange(len(side.kept), dtype=float)
    starts[-1] += _APART * side.ends_in_missing
    edges: Floats = start + np.column_stack([starts, starts + 1]) * (end - start) / (starts[-1] + 1)
    return edges


def _spaced(count: int, step: int) -> list[int]:
    """Positions at least `step` apart, with both ends: the last cell is missing, or often the farthest out.

    >>> _spaced(8, 2), _spaced(2, 3)
    ([0, 2, 5, 7], [1])
    """
    return sorted(round(at) for at in np.linspace(count - 1, 0, (count - 1) // step + 1).tolist())


def _name_rows(sheet: Sheet, side: _Side, y: Floats) -> float:
    """Returns where the cells may start."""
    named = _spaced(len(y), math.ceil(2.85 / abs(y[0, 1] - y[0, 0])) if side.ordered else 1)
    middles = y.mean(1)[named]
    left = axes.name_rows(sheet, [side.names[j] for j in named], middles, 0.26 * sheet.width) - 0.6
    if side.ordered:
        sheet.lines([[(left - 0.7, middle), (left, middle)] for middle in middles], palette.MUTED, 0.5)
    return left


def _name_columns(sheet: Sheet, side: _Side, x: Floats, top: float) -> float:
    """Returns where the names end."""
    width, middles = x[0, 1] - x[0, 0], x.mean(1)
    if not side.ordered:
        return axes.name_columns(sheet, side.names, middles, width, top)
    named = _spaced(len(x), math.ceil((max(map(sheet.measure, side.names)) + 1.2) / width))
    sheet.lines([[(middle, top), (middle, top + 0.7)] for middle in middles[named]], palette.MUTED, 0.5)
    for i in named:
        sheet.text(middles[i], top + 2.5, side.names[i], align="center")
    return top + 4.5


def _color_key(sheet: Sheet, axis: Axis, ramp: Colormap, box: Box) -> float:
    """Draw the key at the right of the box. Returns where the cells may end."""
    values, texts = axis.ticks(max(2, int((box.bottom - box.top) / 5)))
    lines = labels.wrap(axis.title, box.bottom - box.top + 7, sheet.measure)
    edge = box.right - LINE * len(lines)
    for n, line in enumerate(lines):
        sheet.text(
            edge + (n + 0.45) * LINE, (box.top + box.bottom) / 2 + 3, line, align="center", upright=True
        )
    edge -= max(map(sheet.measure, texts), default=0) + 2.6
    legend.gradient(sheet, Box(edge - 2.8, box.top, edge, box.bottom), ramp)
    heights = Ruler(axis, box.bottom, box.top)(values)
    sheet.lines([[(edge, y), (edge + 0.7, y)] for y in heights], palette.MUTED, 0.5)
    for y, text in zip(heights, texts, strict=True):
        sheet.text(edge + 1.2, y, text, color=palette.MUTED)
    return edge - 7
