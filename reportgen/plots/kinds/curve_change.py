"""A feature's dependence curve in two runs."""

import numpy as np

from reportgen import wording
from reportgen.plots import dependence, frames, labels, style
from reportgen.plots.legend import Key
from reportgen.plots.scales import Axis, numbers
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import Span, Words
from reportgen.results import CurveChange

WIDTH = style.HALF


def paint(sheet: Sheet, words: Words, *, change: CurveChange, span: Span) -> None:
    axis = Axis.of_predictions(span, words)
    runs = [("Before", change.before, style.CONTEXT, 1.5), ("After", change.after, sheet.colors.accent, 1.1)]
    keys = [Key("line" if change.ordered else "dot", color, name) for name, _, color, _ in runs]
    texts = [
        f"{wording.value(value)}: {words.prediction(before)} before, {words.prediction(after)} after"
        for value, before, after in zip(change.grid, change.before, change.after, strict=True)
    ]
    if change.ordered:
        grid = numbers(change.grid)
        apart = [wording.MISSING] * int(np.isnan(grid).sum())
        plot = frames.plot(
            sheet, frames.SMALL, Axis.of_feature(grid, change.feature, words), axis, keys, apart=apart
        )
        for _, mean, color, _ in runs:
            dependence.curve(sheet, plot.places(grid), plot.y(mean), (~np.isnan(grid)).tolist(), color, 0.8)
        plot.hover(sheet, plot.places(grid), texts)
        return

    shown = frames.largest(np.abs(np.subtract(change.after, change.before)).tolist(), frames.SMALL_ROWS)
    title = frames.among(words.title(change.feature), len(shown), len(change.grid), "most changed")
    names = [labels.level(change.grid[i]) for i in shown]
    rows = frames.rows(sheet, names, axis, keys, title=title, height=frames.SMALL)
    for _, mean, color, size in runs:
        sheet.dots(rows.x(mean)[shown], rows.y, color, size)
    rows.hover(sheet, [texts[i] for i in shown])
