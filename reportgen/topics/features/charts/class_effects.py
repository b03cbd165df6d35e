"""A feature's partial dependence for all the classes of a multiclass model."""

import numpy as np

from reportgen.charts import dependence, legend, marks, palette, style
from reportgen.charts.positions import Positions
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.topics.features.result import Effect

WIDTH = style.FULL
_MOST_ON_HOVER = 4


def paint(
    sheet: Sheet, words: Words, *, effects: list[Effect], span: Span, classes: list[str | None]
) -> None:
    first = effects[0]
    colors = palette.class_colors(classes)
    keys = legend.class_keys(classes, "line" if first.ordered else "dot")
    grey = np.reshape([e.mean for e in effects if e.output not in colors], (-1, len(first.grid)))
    named = [effect for effect in effects if effect.output in colors]
    texts = [_highest(words, effects, i) for i in range(len(first.grid))]
    if first.ordered:
        plot, x = dependence.plot(sheet, words, first, span, keys)
        joined = Positions.of_grid(first.grid).on_axis
        sheet.lines([np.column_stack([x, plot.y(mean)])[joined] for mean in grey], palette.FAINT, 0.6)
        sheet.dots(np.tile(x[~joined], len(grey)), plot.y(grey[:, ~joined]).ravel(), palette.FAINT, 0.8)
        for effect in named:
            marks.curve(sheet, x, plot.y(effect.mean), joined, colors[effect.output], 0.85)
        plot.hover(sheet, x, texts)
    else:
        rows, shown = dependence.rows(sheet, words, first, span, keys)
        between = [[(rows.box.left, y), (rows.box.right, y)] for y in rows.y - rows.pitch / 2]
        sheet.lines(between, palette.FAINT, 0.5)
        sheet.dots(rows.x(grey[:, shown]).ravel(), np.tile(rows.y, len(grey)), palette.FAINT)
        # Each class keeps its own height in the row, so that equal values do not hide each other.
        for effect, offset in zip(named, np.linspace(-0.2, 0.2, len(named)) * rows.pitch, strict=True):
            sheet.dots(rows.x(effect.mean)[shown], rows.y + offset, colors[effect.output], 1.25)
        rows.hover(sheet, [texts[i] for i in shown])


def _highest(words: Words, effects: list[Effect], i: int) -> str:
    highest = sorted(effects, key=lambda effect: -effect.mean[i])[:_MOST_ON_HOVER]
    means = ", ".join(f"{effect.output} {words.prediction(effect.mean[i])}" for effect in highest)
    return f"{words.value(effects[0].feature, effects[0].grid[i])}: {means}"
