"""Decisions against what was observed."""

from itertools import product

import numpy as np

from reportgen.charts import axes, layouts, legend, palette, selection, style
from reportgen.charts.legend import Key
from reportgen.charts.sheet import Box, Sheet
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats

WIDTH = style.HALF
_FEW = 4  # classes whose cells have room for two lines
_MOST_NARROW = 6
_MOST = 30
_MOST_HOTSPOTS = 150


def paint(sheet: Sheet, words: Words, *, counts: list[list[float]], classes: list[str]) -> None:
    table, names = _pooled(np.array(counts), classes)
    size = len(names)
    shares = table / np.where(table.any(axis=1), table.sum(axis=1), 1)[:, None]
    if size > _MOST_NARROW:
        sheet.width *= style.FULL / style.HALF
    ramp = palette.ramp(sheet.colors.accent)
    top = legend.head(sheet, "Observed", [Key("ramp", ramp, "0 to 100% of the row")]) + 1
    pitch = max((layouts.TALL - top - layouts.FOOT) / size, 4.4 if size <= 12 else 2.9)
    y = top + pitch * (np.arange(size) + 0.5)
    left = axes.name_rows(sheet, names, y, 0.24 * sheet.width) - 0.8
    width, bottom = (sheet.width - 0.5 - left) / size, top + pitch * size
    x = left + width * (np.arange(size) + 0.5)
    sheet.height = axes.name_columns(sheet, names, x, width, bottom) + 4
    axes.name_axis(sheet, "Predicted", left, sheet.width)

    gap = 0.25 if size <= _MOST_NARROW else 0.1
    cells = [
        Box(a - width / 2 + gap, b - pitch / 2 + gap, a + width / 2 - gap, b + pitch / 2 - gap)
        for b in y
        for a in x
    ]
    sheet.boxes(cells, ramp(shares.ravel()))
    largest = set(selection.largest(table.ravel().tolist(), _MOST_HOTSPOTS))
    for n, (i, j) in enumerate(product(range(size), repeat=2)):
        if n not in largest or (size > _MOST_NARROW and not table[i, j]):
            continue
        count, share = wording.number(table[i, j]), wording.percent(shares[i, j])
        sheet.hover(cells[n], f"Observed {names[i]}, predicted {names[j]}: {count} ({share})")
        color = palette.legible_on(ramp(shares[i, j]))
        if sheet.measure(count, bold=size <= _FEW) > width - 0.6:
            continue
        if size <= _FEW:
            sheet.text(x[j], y[i] - 1.6, count, align="center", color=color, bold=True)
            sheet.text(x[j], y[i] + 1.6, share, align="center", color=color)
        elif size <= 12 or shares[i, j] >= 0.1:
            sheet.text(x[j], y[i], count, align="center", color=color)


def _pooled(table: Floats, classes: list[str]) -> tuple[Floats, list[str]]:
    """The most frequent classes, and the rest as one."""
    if len(classes) <= _MOST:
        return table, classes
    kept = selection.largest(table.sum(axis=1).tolist(), _MOST - 1)
    merge = np.eye(len(classes))[kept]
    merge = np.vstack([merge, 1 - merge.sum(axis=0)])
    return merge @ table @ merge.T, [*(classes[i] for i in kept), f"{len(classes) - len(kept)} others"]
