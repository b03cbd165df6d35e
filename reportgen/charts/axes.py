"""What a matplotlib Axes would draw: background, grid, frame, ticks and names, as the rcParams say."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.colors import same_color, to_rgba

from reportgen.charts import labels
from reportgen.charts.scales import Ruler
from reportgen.charts.sheet import LINE, MM_PER_POINT, Box, Sheet
from reportgen.charts.style import RC
from reportgen.common import wording
from reportgen.core.arrays import Floats

Ticks = Sequence[tuple[float, str]]
_OUTWARD = {"out": (0, 1), "in": (-1, 0), "inout": (-0.5, 0.5)}
_CLEARANCE = 4.0  # between tick labels


def ticks_across(sheet: Sheet, ruler: Ruler, within: tuple[float, float] | None = None) -> Ticks:
    """As many ticks as have room for their labels, which stay `within` the given edges."""
    left, right = within or (0.2, sheet.width - 0.2)
    for most in range(min(9, max(4, round((ruler.end - ruler.start) / 9))), 0, -1):
        values, texts = ruler.axis.ticks(most)
        halves = [sheet.measure(text, size="xtick.labelsize") / 2 for text in texts]
        spots = [
            (x, half, text)
            for x, half, text in zip(ruler(values).tolist(), halves, texts, strict=True)
            if left <= x - half and x + half <= right
        ]
        if all(b[0] - b[1] - a[0] - a[1] >= _CLEARANCE / (1 + (most < 4)) for a, b in pairwise(spots)):
            return [(x, text) for x, _, text in spots]
    return [(x, text) for x, _, text in spots[:1]]


def frame(sheet: Sheet, box: Box, across: Ticks, down: Ticks = (), *, grid: str) -> None:
    """`grid` names the axes that have grid lines, if the theme has any: "x", "y", "xy" or ""."""
    if not same_color(RC["axes.facecolor"], sheet.paper):
        sheet.boxes([box], RC["axes.facecolor"])
    if RC["axes.grid"]:
        lined = set(grid) & set(RC["axes.grid.axis"].replace("both", "xy"))
        lines = [[(x, box.top), (x, box.bottom)] for x, _ in across if "x" in lined]
        lines += [[(box.left, y), (box.right, y)] for y, _ in down if "y" in lined]
        color = to_rgba(RC["grid.color"], RC["grid.alpha"])
        sheet.lines(lines, color, RC["grid.linewidth"], dashes=RC["grid.linestyle"])

    corners = [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]
    sides = zip(("top", "right", "bottom", "left"), pairwise([*corners, corners[0]]), strict=True)
    spines = [ends for side, ends in sides if RC[f"axes.spines.{side}"]]
    sheet.lines(spines, RC["axes.edgecolor"], RC["axes.linewidth"])

    for x, text in across:
        sheet.text(x, box.bottom + 2.6, text, align="center", color=_label_color("x"), size="xtick.labelsize")
    for y, text in down:
        sheet.text(box.left - 1.2, y, text, align="right", color=_label_color("y"), size="ytick.labelsize")
    if RC["xtick.bottom"]:
        _tick_marks(sheet, "x", [(x, box.bottom) for x, _ in across], (0, 1))
    if RC["ytick.left"]:
        _tick_marks(sheet, "y", [(box.left, y) for y, _ in down], (-1, 0))


def _label_color(axis: str) -> object:
    color = RC[f"{axis}tick.labelcolor"]
    return RC[f"{axis}tick.color"] if color == "inherit" else color


def _tick_marks(sheet: Sheet, axis: str, feet: list[tuple[float, float]], outward: tuple[int, int]) -> None:
    if length := RC[f"{axis}tick.major.size"] * MM_PER_POINT / sheet.zoom:
        reach = length * np.outer(np.array(_OUTWARD[RC[f"{axis}tick.direction"]]), outward)
        sheet.lines([foot + reach for foot in feet], RC[f"{axis}tick.color"], RC[f"{axis}tick.major.width"])


def name_axis(sheet: Sheet, title: str, left: float, right: float) -> None:
    """Centred under the axis, on the sheet's last line. A long name adds a line and keeps its unit."""
    measure = partial(sheet.measure, size="axes.labelsize")
    edge = min(right + 3, sheet.width - 0.4)  # it may reach past the axis's left end, but not its right
    for n, line in enumerate(labels.wrap(title, edge - 0.4, measure)):
        sheet.height += LINE * n
        x = min((left + right - measure(line)) / 2, edge - measure(line))
        sheet.title(max(0.4, x), sheet.height - 1.9, line)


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
    is_cut = any(wording.ELLIPSIS in lines[-1] for lines in wrapped)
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
