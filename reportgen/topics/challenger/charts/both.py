"""The champion in grey, and the challenger in colour."""

from dataclasses import replace

import numpy as np

from reportgen.charts import frames, labels, marks, palette
from reportgen.charts.palette import Color
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span, span_of
from reportgen.charts.two_curves import two_curves
from reportgen.common import wording
from reportgen.topics.challenger.result import PairedCurve, Side
from reportgen.topics.performance.result import Calibration, Curve


def _color(plot: Plot, side: Side) -> Color:
    return palette.CONTEXT if side == "champion" else plot.colors.accent


def draw_both_rocs(plot: Plot, *, curves: dict[Side, Curve]) -> None:
    ax = plot.ax
    frames.set_y_axis(ax, ValueAxis(0, 1, f"Recall for {plot.words.subject}", "percent"), frames.TALL)
    frames.set_x_axis(ax, ValueAxis(0, 1, "False-positive rate", "percent"))
    guide = marks.guide(ax, [0, 1], [0, 1])
    for side, curve in curves.items():
        plot.key(marks.line(ax, curve.x, curve.y, _color(plot, side), clip_on=False), side.capitalize())
    plot.key(guide, "No skill")
    across = np.linspace(0.1, 0.9, 9)
    first, second = (np.interp(across, curves[side].x, curves[side].y) for side in ("champion", "challenger"))
    texts = [
        f"False-positive rate {wording.percent(x, 0)}: recall about {wording.percent(a, 0)} for the "
        f"champion, {wording.percent(b, 0)} for the challenger"
        for x, a, b in zip(across, first, second, strict=True)
    ]
    plot.hover_columns(across, texts)


def draw_both_calibrations(plot: Plot, *, curves: dict[Side, Calibration]) -> None:
    ax, words = plot.ax, plot.words
    bins = sorted(
        ((side, bin) for side in curves for bin in curves[side].bins), key=lambda at: at[1].predicted
    )
    span = span_of(
        v for _, b in bins for v in (b.predicted, b.observed.value, b.observed.low, b.observed.high)
    )
    x = ValueAxis.of_predictions(span, words)
    observed = f"Observed share of {words.subject}" if words.in_percent else f"Observed {words.quantity()}"
    frames.set_y_axis(ax, replace(x, title=observed), frames.TALL)
    frames.set_x_axis(ax, x)
    perfect = marks.guide(ax, [x.low, x.high], [x.low, x.high])
    for side, curve in curves.items():
        predicted, means = (
            np.array([bin.predicted for bin in curve.bins]),
            [bin.observed for bin in curve.bins],
        )
        marks.line(ax, predicted, np.array([mean.value for mean in means], float), _color(plot, side), 0.5)
        plot.key(marks.estimates(ax, means, predicted, _color(plot, side), in_rows=False), side.capitalize())
    plot.key(perfect, "Perfect")
    texts: dict[float, list[str]] = {}
    for side, bin in bins:
        texts.setdefault(bin.predicted, []).append(
            f"{side.capitalize()}: predicted {words.prediction(bin.predicted)}, "
            f"observed {labels.with_interval(bin.observed, words.prediction)}"
        )
    plot.hover_columns(np.array(list(texts)), ["; ".join(each) for each in texts.values()])


def draw_both_curves(plot: Plot, *, curve: PairedCurve, span: Span) -> None:
    means = {"champion": curve.champion, "challenger": curve.challenger}
    two_curves(plot, curve.feature, curve.grid, means, span, ordered=curve.ordered, chosen="furthest apart")
