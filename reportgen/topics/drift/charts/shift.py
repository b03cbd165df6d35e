"""One column's, or the score's, distribution beside the reference's."""

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.common import wording
from reportgen.prose.bins import bin_names
from reportgen.topics.drift.result import Shift

_MOST_BINS = 13


def draw_shift(plot: Plot, *, shift: Shift, is_negated: bool = False) -> None:
    """The bins of a negated score hold the score itself, and not the prediction."""
    ax, words = plot.ax, plot.words
    moves = np.abs(np.subtract(shift.shares, shift.reference_shares))
    shown = selection.largest(moves.tolist(), _MOST_BINS)
    score = "The model’s score" if is_negated else f"Predicted {words.quantity()}"
    title = score if shift.feature is None else words.title(shift.feature)
    ax.set_title(selection.among(title, len(shown), len(shift.bins), "most changed"))
    every = bin_names(shift.bins, in_percent=shift.feature is None and words.in_percent)
    names = [every[i].label for i in shown]
    before, after = ([shares[i] for i in shown] for shares in (shift.reference_shares, shift.shares))
    axis = ValueAxis.from_zero(max(before + after), "Share of rows", "percent")
    texts = [
        f"{name}: {wording.percent(old)} of the reference, {wording.percent(new)} of this data"
        for name, old, new in zip(names, before, after, strict=True)
    ]
    frames.rows(plot, names, axis, texts, width_mm=layout.HALF, height=17)
    plot.key(marks.bars(ax, 0, before, palette.FAINT, 0.8), "Reference")
    plot.key(marks.bars(ax, 0, after, plot.colors.accent, 0.34), "This data")
