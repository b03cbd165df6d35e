"""A feature's dependence curve in two runs."""

from reportgen.charts.plot import Plot
from reportgen.charts.spec import Span
from reportgen.charts.two_curves import two_curves
from reportgen.topics.change.result import CurveChange


def draw_curve_change(plot: Plot, *, change: CurveChange, span: Span) -> None:
    means = {"before": change.before, "after": change.after}
    two_curves(plot, change.feature, change.grid, means, span, ordered=change.ordered, chosen="most changed")
