"""A feature's partial dependence, with single rows' curves and the data's distribution."""

import numpy as np

from reportgen.charts import dependence, marks, palette, style
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.sheet import DASHED, Box, Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.topics.features.result import Effect

WIDTH = style.FULL
_MOST_CURVES = 30


def paint(sheet: Sheet, words: Words, *, effect: Effect, span: Span) -> None:
    pale = (palette.lighter(sheet.colors.accent, 0.6), 0.17)
    curves = np.reshape(effect.curves, (-1, len(effect.grid)))
    if len(curves) > _MOST_CURVES:
        curves = curves[np.linspace(0, len(curves) - 1, _MOST_CURVES).round().astype(int)]
    keys = [Key("line" if effect.ordered else "dot", sheet.colors.accent, "Mean")]
    if effect.ordered and effect.ale:
        keys.append(Key("dashed", palette.ALE, "ALE"))
    keys.append(Key("box", pale, "Middle 80% of rows"))
    if len(curves):
        keys.append(Key("thin" if effect.ordered else "tick", palette.DATA, "Single rows"))
    texts = [
        f"{words.value(effect.feature, value)}: mean {words.prediction(mean)}, "
        f"middle 80% {words.prediction(low)} to {words.prediction(high)}"
        for value, mean, low, high in zip(effect.grid, effect.mean, effect.low, effect.high, strict=True)
    ]

    if not effect.ordered:
        rows, shown = dependence.rows(sheet, words, effect, span, keys)
        sheet.boxes(rows.bars([effect.low[i] for i in shown], [effect.high[i] for i in shown]), pale)
        strokes = [
            [(x, y - 0.7), (x, y + 0.7)]
            for i, y in zip(shown, rows.y, strict=True)
            for x in rows.x(curves[:, i])
        ]
        sheet.lines(strokes, palette.DATA, 0.45, clip=rows.box)
        sheet.dots(rows.x(effect.mean)[shown], rows.y, sheet.colors.accent, 1.5)
        rows.hover(sheet, [texts[i] for i in shown])
        return

    plot, x = dependence.plot(sheet, words, effect, span, keys)
    grid = Positions.of_grid(effect.grid)
    joined = grid.on_axis
    low, high, singles = plot.y(effect.low), plot.y(effect.high), plot.y(curves)
    sheet.band(x[joined], low[joined], high[joined], pale)
    sheet.boxes([Box(x[i] - 2.5, high[i], x[i] + 2.5, low[i]) for i in grid.alone], pale)
    paths = [np.column_stack([x[joined], single[joined]]) for single in singles]
    paths += [np.array([(x[i] - 1.5, y), (x[i] + 1.5, y)]) for i in grid.alone for y in singles[:, i]]
    sheet.lines(paths, palette.DATA, 0.35, clip=plot.box)
    marks.curve(sheet, x, plot.y(effect.mean), joined, sheet.colors.accent)
    if effect.ale:
        ale = np.array(effect.ale, dtype=float)
        known = joined & ~np.isnan(ale)
        sheet.line(
            x[known], plot.y(ale[known]), palette.ALE, 0.7 * sheet.line_width, dashes=DASHED, clip=plot.box
        )
    plot.hover(sheet, x, texts)
