"""Actual and expected rates, band by band."""

import numpy as np

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of


def draw_lift(plot: Plot, *, actual: list[float], expected: dict[str, list[float]], across: str) -> None:
    """The last of the `expected` has the accent."""
    ax, words, x = plot.ax, plot.words, np.arange(len(actual))
    span = span_of(value for each in (actual, *expected.values()) for value in each)
    frames.set_y_axis(ax, ValueAxis.of_predictions(span, words, words.heading(), margin=0.1), frames.SMALL)
    ax.xaxis.grid(False)
    ax.set_xlim(-0.5, len(x) - 0.5)
    ax.set_xticks(x, [str(at + 1) for at in x])
    ax.set_xlabel(across)
    colors = [palette.CONTEXT, plot.colors.accent][-len(expected) :]
    for (name, rates), color in zip(expected.items(), colors, strict=True):
        plot.key(marks.line(ax, x, rates, color), name)
    plot.key(marks.dots(ax, x, actual, layout.rc("text.color")), "Actual")
    series = {"Actual": actual, **expected}
    texts = [", ".join(f"{name} {words.prediction(each[at])}" for name, each in series.items()) for at in x]
    plot.hover_columns(x.astype(float), texts)
