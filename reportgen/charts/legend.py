"""The head of a figure: what its vertical axis measures, and what its marks mean."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.colors import Colormap

from reportgen.charts import labels, palette, style
from reportgen.charts.sheet import DASHED, LINE, Box, Color, Sheet
from reportgen.common import wording

_MARK, _GAP, _ROW = 4.0, 3.2, 3.6


class Key(NamedTuple):
    mark: Literal[
        "line", "thin", "dashed", "dot", "ring", "diamond", "box", "ramp", "slash", "tick", "whisker"
    ]
    color: Color
    text: str


def class_keys(classes: Sequence[str | None], mark: Literal["line", "dot"]) -> list[Key]:
    keys = [Key(mark, color, str(name)) for name, color in palette.class_colors(classes).items()]
    if others := len(classes) - len(keys):
        keys.append(Key(mark, palette.FAINT, wording.count(others, "other class", "other classes")))
    return keys


def head(sheet: Sheet, title: str, keys: Sequence[Key]) -> float:
    """Draw the title with the keys beside it, or beneath it if they need the room. Returns where they end."""
    # Many keys are the classes, whose names must leave room for the plot.
    room = sheet.width / (2 if len(keys) < 7 else 3) - _MARK - _GAP - 1
    texts = labels.shorten_all(
        [key.text for key in keys], max(room, 42) if len(keys) < 3 else room, sheet.measure
    )
    marks = [
        3 * _MARK if key.mark == "ramp" else 2 if key.mark in ("dot", "ring", "diamond", "tick") else _MARK
        for key in keys
    ]
    widths = [mark + 1 + sheet.measure(text) + _GAP for mark, text in zip(marks, texts, strict=True)]
    measure = partial(sheet.measure, size="axes.labelsize")
    lines = labels.wrap(title, sheet.width - 1, measure) if title else []
    y = _ROW / 2
    for n, line in enumerate(lines):
        y += LINE * n
        sheet.title(0.3, y, line)
    x = sheet.width - sum(widths) + _GAP - 0.5
    if keys and x < (measure(lines[-1]) + 5 if lines else 0.3):
        x, y = 0.3, y + _ROW * bool(lines)
    for key, text, mark, width in zip(keys, texts, marks, widths, strict=True):
        if x + width - _GAP > sheet.width - 0.3:
            x, y = 0.3, y + _ROW
        _mark(sheet, key, x, x + mark, y)
        sheet.text(x + mark + 1, y, text, color=style.RC["legend.labelcolor"])
        x += width
    return y + _ROW / 2 if title or keys else 0


def _mark(sheet: Sheet, key: Key, left: float, right: float, y: float) -> None:
    box = Box(left, y - 1, right, y + 1)
    match key.mark:
        case "line" | "thin" | "dashed":
            width = {"line": None, "thin": 0.6, "dashed": 0.9}[key.mark]
            sheet.line([left, right], y, key.color, width, dashes=DASHED if key.mark == "dashed" else "solid")
        case "dot" | "ring":
            sheet.dots((left + right) / 2, y, key.color, hollow=key.mark == "ring")
        case "whisker":
            sheet.line([left, right], y, key.color, 0.6)
            sheet.dots((left + right) / 2, y, key.color)
        case "tick":
            sheet.line((left + right) / 2, [y - 0.8, y + 0.8], key.color, 0.6)
        case "diamond":
            sheet.dots((left + right) / 2, y, key.color, marker="D")
        case "box":
            sheet.boxes([box], key.color)
        case "slash":
            sheet.boxes([box], key.color)
            sheet.line([left, right], [box.bottom, box.top], palette.MUTED, 0.45)
        case "ramp":
            gradient(sheet, box, key.color)


def gradient(sheet: Sheet, box: Box, colors: Colormap) -> None:
    """The colours from low to high, rightwards or upwards along the box's longer side."""
    steps = np.linspace(0, 1, 33)
    if box.right - box.left > box.bottom - box.top:
        x = box.left + steps * (box.right - box.left)
        slices = [box._replace(left=x[i], right=x[i + 1]) for i in range(32)]
    else:
        y = box.bottom - steps * (box.bottom - box.top)
        slices = [box._replace(bottom=y[i], top=y[i + 1]) for i in range(32)]
    sheet.boxes(slices, colors((steps[1:] + steps[:-1]) / 2))
