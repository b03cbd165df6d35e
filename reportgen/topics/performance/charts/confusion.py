"""Decisions against what was observed."""

from functools import partial

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.layout import text_width
from reportgen.charts.plot import MOST_CELLS, Plot
from reportgen.common import wording
from reportgen.core.arrays import Floats

_FEW = 4  # classes whose cells have room for two lines
_MOST_NARROW = 6
_MOST = 30


def draw_confusion(plot: Plot, *, counts: list[list[float]], classes: list[str]) -> None:
    ax = plot.ax
    table, names = _pooled(np.array(counts), classes)
    size = len(names)
    shares = table / np.where(table.any(axis=1), table.sum(axis=1), 1)[:, None]
    row = 1.9 if size <= 12 else frames.TIGHTEST_ROW
    layout.set_size(ax, layout.HALF if size <= _MOST_NARROW else layout.FULL, max(frames.TALL, row * size))
    ramp = palette.shades(plot.colors.accent)
    marks.cells(ax, shares, ramp, 0, 1)
    frames.name_rows(ax, names, 0.24)
    layout.fit_width(ax, right=0)
    frames.name_columns(ax, names)
    ax.set_title("Observed")
    ax.set_xlabel("Predicted")

    room = layout.points(ax, ax.bbox.width) / size - 1.5
    measure = text_width(weight="bold" if size <= _FEW else None)
    for position in selection.largest(table.ravel().tolist(), MOST_CELLS):
        i, j = divmod(position, size)
        if size > _MOST_NARROW and not table[i, j]:
            continue
        count, share = wording.number(table[i, j]), wording.percent(shares[i, j])
        plot.hover_cell(j, i, f"Observed {names[i]}, predicted {names[j]}: {count} ({share})")
        write = partial(ax.text, j, ha="center", color=palette.legible_on(ramp(shares[i, j])))
        if measure(count) > room:
            continue
        if size <= _FEW:
            write(i - 0.005 * size, count, va="bottom", weight="bold")
            write(i + 0.01 * size, share, va="top")
        elif size <= 12 or shares[i, j] >= 0.1:
            write(i, count, va="center_baseline")
    plot.key(marks.gradient(ramp), "0 to 100% of the row")


def _pooled(table: Floats, classes: list[str]) -> tuple[Floats, list[str]]:
    """The most frequent classes, and the rest as one."""
    if len(classes) <= _MOST:
        return table, classes
    kept = selection.largest(table.sum(axis=1).tolist(), _MOST - 1)
    merge = np.eye(len(classes))[kept]
    merge = np.vstack([merge, 1 - merge.sum(axis=0)])
    return merge @ table @ merge.T, [*(classes[i] for i in kept), f"{len(classes) - len(kept)} others"]
