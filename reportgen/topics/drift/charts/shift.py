"""One column's, or the score's, distribution beside the reference's."""

import numpy as np

from reportgen.charts import layouts, palette, selection, style
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import Sheet
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.topics.drift.result import Shift

WIDTH = style.HALF
_MOST_BINS = 13


def paint(sheet: Sheet, words: Words, *, shift: Shift) -> None:
    moves = np.abs(np.subtract(shift.shares, shift.reference_shares))
    shown = selection.largest(moves.tolist(), _MOST_BINS)
    title = f"Predicted {words.quantity()}" if shift.feature is None else words.title(shift.feature)
    title = selection.among(title, len(shown), len(shift.bins), "most changed")
    names = [shift.bins[i].label for i in shown]
    if shift.feature is None and words.in_percent:
        names = [wording.in_percent(name) for name in names]
    before, after = ([shares[i] for i in shown] for shares in (shift.reference_shares, shift.shares))
    keys = [Key("box", palette.FAINT, "Reference"), Key("box", sheet.colors.accent, "This data")]
    axis = Axis.from_zero(max(before + after), "Share of rows", "percent")
    rows = layouts.rows(sheet, names, axis, keys, title=title, height=layouts.SMALL + 10)
    sheet.boxes(rows.bars([0] * len(shown), before, 0.8), palette.FAINT)
    sheet.boxes(rows.bars([0] * len(shown), after, 0.34), sheet.colors.accent)
    texts = [
        f"{name}: {wording.percent(old)} of the reference, {wording.percent(new)} of this data"
        for name, old, new in zip(names, before, after, strict=True)
    ]
    rows.hover(sheet, texts)
