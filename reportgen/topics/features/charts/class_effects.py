"""A feature's partial dependence for all the classes of a multiclass model."""

import numpy as np

from reportgen.charts import marks, palette
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.prose.formatter import Formatter
from reportgen.topics.features.charts import dependence
from reportgen.topics.features.result import Effect

_MOST_ON_HOVER = 4


def draw_class_effects(plot: Plot, *, effects: list[Effect], span: Span, classes: list[str | None]) -> None:
    ax, words = plot.ax, plot.words
    first = effects[0]
    color_of = palette.class_colors(classes)
    grey = np.reshape([e.mean for e in effects if e.output not in color_of], (-1, len(first.grid)))
    named = [effect for effect in effects if effect.output in color_of]
    texts = [_highest(words, effects, i) for i in range(len(first.grid))]
    axis = ValueAxis.of_predictions(span, words)
    if first.ordered:
        x = dependence.with_histogram(plot, first, axis, texts)
        joined = Positions.of_grid(first.grid).on_axis
        marks.lines(ax, [np.column_stack([x, mean])[joined] for mean in grey], palette.FAINT, 0.6)
        marks.dots(ax, np.tile(x[~joined], len(grey)), grey[:, ~joined].ravel(), palette.FAINT, 0.8)
        for effect in named:
            marks.curve(ax, x, effect.mean, joined, color_of[effect.output], 0.85)
    else:
        shown = dependence.with_shares(plot, first, axis, texts)
        y = np.arange(len(shown))
        ax.hlines(y - 0.5, axis.low, axis.high, palette.FAINT, linewidth=0.5)
        marks.dots(ax, grey[:, shown].ravel(), np.tile(y, len(grey)), palette.FAINT)
        # Each class keeps its own height in the row, so that equal values do not hide each other.
        for effect, offset in zip(named, np.linspace(-0.2, 0.2, len(named)), strict=True):
            marks.dots(ax, np.take(effect.mean, shown), y + offset, color_of[effect.output], 1.25)
    marks.key_classes(plot, classes, as_dots=not first.ordered)
    dependence.key_data(plot, first)


def _highest(words: Formatter, effects: list[Effect], i: int) -> str:
    highest = sorted(effects, key=lambda effect: -effect.mean[i])[:_MOST_ON_HOVER]
    means = ", ".join(f"{effect.output} {words.prediction(effect.mean[i])}" for effect in highest)
    return f"{words.value(effects[0].feature, effects[0].grid[i])}: {means}"
