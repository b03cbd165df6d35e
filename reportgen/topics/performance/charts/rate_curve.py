"""The ROC or precision-recall curve: one rate against another, as the decision threshold moves."""

from typing import TYPE_CHECKING

import numpy as np

from reportgen.charts import frames, hover, layout, marks, palette
from reportgen.charts.hover import Hover
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.topics.performance.result import Curve, Metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_rate_curve(
    ax: "Axes",
    words: Formatter,
    colors: Colors,
    *,
    curves: list[Curve],
    classes: list[str | None],
    metrics: dict[str, Metric],
    across: str,
    up: str,
    no_skill: Span | None,
) -> list[Hover]:
    """`across` and `up` name metrics. `no_skill` is the height of that line at each end."""
    names = METRICS[across].label, METRICS[up].label
    frames.set_y_axis(ax, ValueAxis(0, 1, f"{names[1]} for {words.subject}", "percent"), frames.TALL)
    frames.set_x_axis(ax, ValueAxis(0, 1, names[0], "percent"))
    guide = [(marks.guide(ax, [0, 1], no_skill), "No skill")] if no_skill else []
    if words.task == "multiclass":
        color_of = palette.class_colors(classes)
        for curve in sorted(curves, key=lambda curve: curve.output in color_of):
            width = 0.75 if curve.output in color_of else 0.4
            marks.line(ax, curve.x, curve.y, color_of.get(curve.output, palette.FAINT), width, clip_on=False)
        layout.finish(ax, marks.class_entries(classes) + guide)
        return []

    x, y = np.array([curves[0].x, curves[0].y])
    legend = [(marks.line(ax, x, y, colors.accent, clip_on=False), "Model")]
    decision = [metrics[name].value if name in metrics else None for name in (across, up)]
    if decision[0] is not None and decision[1] is not None:
        legend.append((marks.rings(ax, decision[0], decision[1], colors.accent, 1.4), "At the threshold"))
    layout.finish(ax, legend + guide)
    if not x.size:
        return []
    near = np.unique([np.abs(x - goal).argmin() for goal in np.linspace(0, 1, 11)])
    texts = [f"{names[0]} {wording.percent(x[i])}, {names[1].lower()} {wording.percent(y[i])}" for i in near]
    return hover.columns(ax, x[near], texts)
