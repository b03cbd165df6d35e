"""A feature's dependence curve in two runs."""

import numpy as np

from reportgen.charts import layouts, marks, palette, selection, style
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.topics.change.result import CurveChange

WIDTH = style.HALF


def paint(sheet: Sheet, words: Words, *, change: CurveChange, span: Span) -> None:
    axis = Axis.of_predictions(span, words)
    runs = [
        ("Before", change.before, palette.CONTEXT, 1.5),
        ("After", change.after, sheet.colors.accent, 1.1),
    ]
    keys = [Key("line" if change.ordered else "dot", color, name) for name, _, color, _ in runs]
    texts = [
        f"{words.value(change.feature, value)}: "
        f"{words.prediction(before)} before, {words.prediction(after)} after"
        for value, before, after in zip(change.grid, change.before, change.after, strict=True)
    ]
    if change.ordered:
        grid = Positions.of_grid(change.grid)
        plot, x = layouts.feature_plot(sheet, words, change.feature, grid, axis, keys)
        for _, mean, color, _ in runs:
            marks.curve(sheet, x, plot.y(mean), grid.on_axis, color, 0.8)
        plot.hover(sheet, x, texts)
        return

    shown = selection.largest(np.abs(np.subtract(change.after, change.before)).tolist(), selection.SMALL_ROWS)
    names = [words.level(change.feature, level) for level in change.grid]
    shown = selection.by_number(shown, names)
    title = selection.among(words.title(change.feature), len(shown), len(change.grid), "most changed")
    rows = layouts.rows(sheet, [names[i] for i in shown], axis, keys, title=title, height=layouts.SMALL)
    for _, mean, color, size in runs:
        sheet.dots(rows.x(mean)[shown], rows.y, color, size)
    rows.hover(sheet, [texts[i] for i in shown])
