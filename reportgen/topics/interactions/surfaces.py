"""An interaction as a pivot table, and as the data of a rotatable 3D surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from reportgen.common.wording import shorten, with_unit
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import capital
from reportgen.results import Value
from reportgen.topics.interactions.result import Interaction

Cell = tuple[str, bool]  # its text, and whether data lies near


@dataclass(frozen=True)
class Pivot:
    across: str
    down: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]  # a label and its cells
    thinned: bool

    @property
    def extrapolates(self) -> bool:
        return not all(supported for _, cells in self.rows for _, supported in cells)


def thin(grid: list[Value], ordered: bool, most: int) -> list[int]:
    """Positions to show: spread over an ordered grid, else the most frequent levels. Missing stays.

    >>> thin([1, 2, 3, 4, 5, None], True, 4), thin(["a", "b", "c"], False, 2)
    ([0, 2, 4, 5], [0, 1])
    """
    if len(grid) <= most:
        return list(range(len(grid)))
    missing = [len(grid) - 1] if grid[-1] is None else []
    size, room = len(grid) - len(missing), most - len(missing)
    return [round(at * (size - 1) / (room - 1)) if ordered else at for at in range(room)] + missing


def thin_keeping_bends(
    grid: list[Value], ordered: bool, most: int, cells: Sequence[Sequence[float]]
) -> list[int]:
    """As `thin`, but a sharp bend is kept: half of the way is measured along the grid, half by `cells`.

    >>> thin_keeping_bends([0, 1, 2, 3, 4, 5, 6], True, 3, [[0], [9], [9], [9], [9], [9], [9]])
    [0, 1, 6]
    """
    even = thin(grid, ordered, most)
    size = len(grid) - (grid[-1] is None)
    if not ordered or len(grid) <= most:
        return even
    steps = [sum(abs(a - b) for a, b in zip(*pair, strict=True)) for pair in pairwise(cells[:size])]
    way = [0, *accumulate(step / (sum(steps) or 1) + 1 / len(steps) for step in steps)]
    kept = {0, size - 1, len(grid) - 1}
    while len(kept) < most:
        kept.add(max(range(size), key=lambda at: min(abs(way[at] - way[other]) for other in kept - {size})))
    return sorted(kept)


def pivot(words: Formatter, surface: Interaction, most_rows: int, most_columns: int) -> Pivot:
    surface = surface.upright()  # as in the heat map
    by_side: tuple[Sequence[Sequence[float]], ...] = (surface.mean, list(zip(*surface.mean, strict=True)))
    across, down = map(thin_keeping_bends, surface.grids, surface.ordered, (most_columns, most_rows), by_side)
    written = words.bare_predictions([cell for row in surface.mean for cell in row])
    (first, second), (first_grid, second_grid) = surface.features, surface.grids
    cells = {j: [(written(surface.mean[i][j]), surface.supported[i][j]) for i in across] for j in down}
    return Pivot(
        across=words.label(first),
        down=words.label(second),
        columns=[shorten(words.bare_value(first, first_grid[i]), 40) for i in across],
        rows=[(words.bare_value(second, second_grid[j]), cells[j]) for j in down],
        thinned=(len(across), len(down)) != tuple(map(len, surface.grids)),
    )


def _axis(words: Formatter, name: str, grid: list[Value], ordered: bool) -> dict[str, Any]:
    numeric = ordered and all(type(value) in (int, float) for value in grid)
    return {
        "title": with_unit(shorten(words.full_label(name), 36), words.unit(name)),
        "at": grid if numeric else list(range(len(grid))),
        "labels": [shorten(words.bare_value(name, value), 24) for value in grid],
        "ticks": None if numeric and not words.names.within(name) else thin(grid, True, 12),
    }


def scene(words: Formatter, surface: Interaction) -> dict[str, Any] | None:
    """What card.js needs to draw the surface, unless it is only a line."""
    # Joined to the end of an ordered axis, missing would look like a cliff.
    grids = [
        grid[:-1] if ordered and grid[-1] is None else grid
        for grid, ordered in zip(surface.grids, surface.ordered, strict=True)
    ]
    if min(map(len, grids)) < 2:
        return None
    x, y = map(partial(_axis, words), surface.features, grids, surface.ordered)
    return {
        "x": x,
        "y": y,
        "z": [
            [float(f"{row[j]:.7g}") for row in surface.mean[: len(grids[0])]] for j in range(len(grids[1]))
        ],
        "title": shorten(capital(words.predicted(surface.output)), 36),
        "percent": words.in_percent,
    }
