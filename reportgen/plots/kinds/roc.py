"""The ROC curve."""

from reportgen.plots import style
from reportgen.plots.rates import paint_rates
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import Words
from reportgen.results import Curve, Metric

WIDTH = style.HALF


def paint(
    sheet: Sheet, words: Words, *, curves: list[Curve], metrics: dict[str, Metric], classes: list[str | None]
) -> None:
    paint_rates(
        sheet, words, curves, classes, metrics, across="false_positive_rate", up="recall", no_skill=(0, 1)
    )
