"""The ROC or precision-recall curve: one rate against another, as the decision threshold moves."""

import numpy as np

from reportgen.charts import layouts, legend, palette, style
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import DASHED, Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.topics.performance.result import Curve, Metric

WIDTH = style.HALF


def paint(
    sheet: Sheet,
    words: Words,
    *,
    curves: list[Curve],
    classes: list[str | None],
    metrics: dict[str, Metric],
    across: str,
    up: str,
    no_skill: Span | None,
) -> None:
    """`across` and `up` name metrics. `no_skill` is the height of that line at each end."""
    multiclass = words.task == "multiclass"
    colors = palette.class_colors(classes) if multiclass else {curves[0].output: sheet.colors.accent}
    keys = legend.class_keys(classes, "line") if multiclass else [Key("line", sheet.colors.accent, "Model")]
    decision = [metrics[name].value for name in (across, up) if name in metrics and not multiclass]
    has_decision = len(decision) == 2 and None not in decision
    if has_decision:
        keys.append(Key("ring", sheet.colors.accent, "At the threshold"))
    if no_skill:
        keys.append(Key("dashed", palette.CONTEXT, "No skill"))
    names = wording.METRIC_LABELS[across], wording.METRIC_LABELS[up]
    x, y = Axis(0, 1, names[0], "percent"), Axis(0, 1, f"{names[1]} for {words.subject}", "percent")
    plot = layouts.plot(sheet, layouts.TALL, x, y, keys, grid="xy")
    if no_skill:
        sheet.line(plot.x([0, 1]), plot.y(no_skill), palette.CONTEXT, 0.8, dashes=DASHED)
    for named in (False, True):
        drawn = [curve for curve in curves if (curve.output in colors) == named]
        sheet.lines(
            [np.column_stack([plot.x(curve.x), plot.y(curve.y)]) for curve in drawn],
            [colors.get(curve.output, palette.FAINT) for curve in drawn],
            sheet.line_width * (0.4 if not named else 0.75 if multiclass else 1),
        )
    if has_decision:
        at = np.array(decision, dtype=float)
        sheet.dots(plot.x(at[0]), plot.y(at[1]), sheet.colors.accent, 1.4, hollow=True)
    if not multiclass and curves[0].x:
        xs, ys = curves[0].x, curves[0].y
        near = np.unique([np.abs(np.subtract(xs, goal)).argmin() for goal in np.linspace(0, 1, 11)])
        texts = [
            f"{names[0]} {wording.percent(xs[i])}, {names[1].lower()} {wording.percent(ys[i])}" for i in near
        ]
        plot.hover(sheet, plot.x(xs)[near], texts)
