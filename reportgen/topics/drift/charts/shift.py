"""One column's, or the score's, distribution beside the reference's."""

from typing import TYPE_CHECKING

import numpy as np

from reportgen.charts import frames, hover, layout, marks, palette, selection
from reportgen.charts.hover import Hover
from reportgen.charts.scales import ValueAxis
from reportgen.common import wording
from reportgen.config.presentation import Colors
from reportgen.prose.bins import bin_names
from reportgen.prose.formatter import Formatter
from reportgen.topics.drift.result import Shift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS = 13


def draw_shift(ax: "Axes", words: Formatter, colors: Colors, *, shift: Shift) -> list[Hover]:
    moves = np.abs(np.subtract(shift.shares, shift.reference_shares))
    shown = selection.largest(moves.tolist(), _MOST_BINS)
    title = f"Predicted {words.quantity()}" if shift.feature is None else words.title(shift.feature)
    ax.set_title(selection.among(title, len(shown), len(shift.bins), "most changed"))
    every = bin_names(shift.bins, in_percent=shift.feature is None and words.in_percent)
    names = [every[i].label for i in shown]
    before, after = ([shares[i] for i in shown] for shares in (shift.reference_shares, shift.shares))
    axis = ValueAxis.from_zero(max(before + after), "Share of rows", "percent")
    frames.rows(ax, names, axis, width_mm=layout.HALF, height=17)
    reference = marks.bars(ax, 0, before, palette.FAINT, 0.8)
    layout.finish(
        ax, [(reference, "Reference"), (marks.bars(ax, 0, after, colors.accent, 0.34), "This data")]
    )
    texts = [
        f"{name}: {wording.percent(old)} of the reference, {wording.percent(new)} of this data"
        for name, old, new in zip(names, before, after, strict=True)
    ]
    return hover.rows(ax, texts)
