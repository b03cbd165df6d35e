"""Two features' joint partial dependence, a cell for each pair of grid values."""

import math
from itertools import product

import numpy as np
from matplotlib.colors import to_rgba

from reportgen.plots import axes, labels, legend, palette, style
from reportgen.plots.legend import Key
from reportgen.plots.scales import Axis, Floats, Ruler
from reportgen.plots.sheet import LINE, Box, Sheet
from reportgen.plots.words import Words
from reportgen.results import Interaction, Value

WIDTH = style.FULL
_MOST_LEVELS = 20
_MOST_PRINTED = 48
_MOST_HOTSPOTS = 150
_APART = 0.25  # of a cell, before the one for missing


def paint(sheet: Sheet, words: Words, *, interaction: Interaction) -> None:
    kept = [
        _kept(grid, ordered) for grid, ordered in zip(interaction.grids, interaction.ordered, strict=True)
    ]
    # Levels read best down the side, and the longer list of them most of all.
    levels = [0 if ordered else len(shown) for shown, ordered in zip(kept, interaction.ordered, strict=True)]
    across, down = (1, 0) if levels[0] > levels[1] else (0, 1)
    mean = np.array(interaction.mean)[np.ix_(*kept)].transpose(across, down)
    supported = np.array(interaction.supported)[np.ix_(*kept)].transpose(across, down)
    grids = [[grid[i] for i in shown] for grid, shown in zip(interaction.grids, kept, strict=True)]
    titles = [
        labels.among(words.title(name), len(shown), len(grid))
        for name, shown, grid in zip(interaction.features, kept, interaction.grids, strict=True)
    ]

    axis = Axis.of_predictions((mean.min(), mean.max()), words, margin=0)
    ramp = palette.ramp(sheet.colors.accent)
    keys = [] if supported.all() else [Key("slash", ramp(0.1), "No data nearby")]
    top = legend.head(sheet, titles[down], keys) + 1
    bottom = top + float(
        np.clip(3.2 * len(grids[down]), min(14 + 6 * len(grids[down]), 38), 68 if levels[down] else 44)
    )
    y = _cells(grids[down], *((bottom, top) if interaction.ordered[down] else (top, bottom)))
    step = math.ceil(2.85 / abs(y[0, 1] - y[0, 0]))
    named = _every(step if interaction.ordered[down] else 1, grids[down])
    row_names = [labels.level(grids[down][j]) for j in named]
    left = axes.name_rows(sheet, row_names, y.mean(1)[named], 0.26 * sheet.width) - 0.6
    if interaction.ordered[down]:
        sheet.lines(
            [[(left - 0.7, middle), (left, middle)] for middle in y.mean(1)[named]], palette.MUTED, 0.5
        )
    right = _color_key(sheet, axis, Box(left, top, sheet.width, bottom))
    x = _cells(grids[across], left, right)
    foot = _name_columns(sheet, grids[across], x, bottom, ordered=interaction.ordered[across])
    sheet.height = foot + 4
    axes.name_axis(sheet, titles[across], left, right)

    colors = ramp(axis.shares(mean))
    gap = 0.12 if max(mean.shape) <= 30 else 0
    cells = [Box(a + gap, min(ys) + gap, b - gap, max(ys) - gap) for a, b in x for ys in y]
    sheet.boxes(cells, colors.reshape(-1, 4))
    # A cell without data keeps its colour: faded, it would read as a lower prediction.
    crossed = [cell for cell, has_data in zip(cells, supported.flat, strict=True) if not has_data]
    inks = [to_rgba(palette.legible_on(fill), 0.6) for fill in colors[~supported]]
    sheet.lines([[(c.left, c.bottom), (c.right, c.top)] for c in crossed], inks, 0.45)

    if mean.size <= _MOST_PRINTED:
        _print_values(sheet, cells, [words.prediction(value) for value in mean.flat], colors.reshape(-1, 4))

    names = [
        [f"{words.label(interaction.features[k])} {labels.level(v)}" for v in grids[k]]
        for k in (across, down)
    ]
    if mean.size <= _MOST_HOTSPOTS:
        for cell, (i, j) in zip(cells, product(*map(range, mean.shape)), strict=True):
            note = "" if supported[i, j] else " (no data nearby)"
            sheet.hover(cell, f"{names[0][i]}, {names[1][j]}: {words.prediction(mean[i, j])}{note}")
    else:
        for name, column, (a, b) in list(zip(names[0], mean, x, strict=True))[:_MOST_HOTSPOTS]:
            ends = f"{words.prediction(column.min())} to {words.prediction(column.max())}"
            sheet.hover(Box(a, top, b, bottom), f"{name}: {ends}")


def _print_values(sheet: Sheet, cells: list[Box], texts: list[str], fills: Floats) -> None:
    if (
        max(map(sheet.measure, texts)) + 1 < cells[0].right - cells[0].left
        and cells[0].bottom - cells[0].top > 2.9
    ):
        for cell, text, fill in zip(cells, texts, fills, strict=True):
            x, y = (cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2
            sheet.text(x, y, text, align="center", color=palette.legible_on(fill))


def _kept(grid: list[Value], ordered: bool) -> list[int]:
    return [i for i, value in enumerate(grid) if ordered or i < _MOST_LEVELS or value is None]


def _cells(grid: list[Value], start: float, end: float) -> Floats:
    """Where each cell starts and ends."""
    starts = np.arange(len(grid)) + _APART * np.array([value is None for value in grid])
    edges: Floats = start + np.column_stack([starts, starts + 1]) * (end - start) / (starts[-1] + 1)
    return edges


def _every(step: int, grid: list[Value]) -> list[int]:
    """The grid values to name: every so many, and always missing."""
    if grid[-1] is not None:
        return list(range(0, len(grid), step))
    return [*range(0, len(grid) - step, step), len(grid) - 1]


def _name_columns(sheet: Sheet, grid: list[Value], x: Floats, top: float, *, ordered: bool) -> float:
    """Returns where the names end."""
    texts, width, middles = [labels.level(value) for value in grid], x[0, 1] - x[0, 0], x.mean(1)
    if ordered:
        named = _every(math.ceil((max(map(sheet.measure, texts)) + 1.2) / width), grid)
        sheet.lines([[(middle, top), (middle, top + 0.7)] for middle in middles[named]], palette.MUTED, 0.5)
        for i in named:
            sheet.text(middles[i], top + 2.5, texts[i], align="center")
        return top + 4.5
    return axes.name_columns(sheet, texts, middles, width, top)


def _color_key(sheet: Sheet, axis: Axis, box: Box) -> float:
    """Draw the key at the right of the box. Returns where the cells may end."""
    values, texts = axis.ticks(max(2, min(5, int((box.bottom - box.top) / 6))))
    lines = labels.wrap(axis.title, box.bottom - box.top + 7, sheet.measure)
    edge = box.right - LINE * len(lines)
    for n, line in enumerate(lines):
        sheet.text(
            edge + (n + 0.45) * LINE, (box.top + box.bottom) / 2 + 3, line, align="center", upright=True
        )
    edge -= max(map(sheet.measure, texts), default=0) + 2.6
    legend.gradient(sheet, Box(edge - 2.8, box.top, edge, box.bottom), palette.ramp(sheet.colors.accent))
    heights = Ruler(axis, box.bottom, box.top)(values)
    sheet.lines([[(edge, y), (edge + 0.7, y)] for y in heights], palette.MUTED, 0.5)
    for y, text in zip(heights, texts, strict=True):
        sheet.text(edge + 1.2, y, text, color=palette.MUTED)
    return edge - 7
