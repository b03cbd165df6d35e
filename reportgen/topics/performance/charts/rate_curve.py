"""The ROC, precision-recall, CAP or Lorenz curve: one share against another, along the scores."""

import numpy as np

from reportgen.charts import frames, marks, palette
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.topics.performance.result import Curve


def draw_rate_curve(
    plot: Plot,
    *,
    curves: list[Curve],
    classes: list[str | None],
    names: tuple[str, str],
    no_skill: Span | None,
    decision: tuple[float | None, float | None] = (None, None),
    perfect: Curve | None = None,
) -> None:
    """`names` are those of x and y. `no_skill` is the height of that line at each end."""
    ax, words = plot.ax, plot.words
    frames.set_y_axis(ax, ValueAxis(0, 1, f"{names[1]} for {words.subject}", "percent"), frames.TALL)
    frames.set_x_axis(ax, ValueAxis(0, 1, names[0], "percent"))
    guide = [(marks.guide(ax, [0, 1], no_skill), "No skill")] if no_skill else []
    if words.task == "multiclass":
        color_of = palette.class_colors(classes)
        for curve in sorted(curves, key=lambda curve: curve.output in color_of):
            width = 0.75 if curve.output in color_of else 0.4
            marks.line(ax, curve.x, curve.y, color_of.get(curve.output, palette.FAINT), width, clip_on=False)
        marks.key_classes(plot, classes)
        plot.legend += guide
        return

    x, y = np.array([curves[0].x, curves[0].y])
    plot.key(marks.line(ax, x, y, plot.colors.accent, clip_on=False), "Model")
    if decision[0] is not None and decision[1] is not None:
        plot.key(marks.rings(ax, decision[0], decision[1], plot.colors.accent, 1.4), "At the threshold")
    if perfect:
        plot.key(marks.line(ax, perfect.x, perfect.y, palette.CONTEXT, 0.57, clip_on=False), "Perfect")
    plot.legend += guide
    if not x.size:
        return
    near = np.unique([np.abs(x - goal).argmin() for goal in np.linspace(0, 1, 11)])
    texts = [f"{names[0]} {wording.percent(x[i])}, {names[1].lower()} {wording.percent(y[i])}" for i in near]
    plot.hover_columns(x[near], texts)
