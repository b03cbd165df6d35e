"""The precision-recall curve."""

from reportgen.plots import style
from reportgen.plots.rates import paint_rates
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import Words
from reportgen.results import Curve, Metric

WIDTH = style.HALF


def paint(
    sheet: Sheet, words: Words, *, curves: list[Curve], metrics: dict[str, Metric], classes: list[str | None]
) -> None:
    # Without skill, precision is the class's share of the rows. Many classes have no one such line.
    known = words.task == "binary" and "average_precision" in metrics
    share = metrics["average_precision"].baseline if known else None
    no_skill = None if share is None else (share, share)
    paint_rates(sheet, words, curves, classes, metrics, across="recall", up="precision", no_skill=no_skill)
