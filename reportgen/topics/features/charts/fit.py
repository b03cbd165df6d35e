"""Observed against predicted along one feature."""

from reportgen.charts import labels, layouts, marks, style
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.topics.features.result import FeatureFit

WIDTH = style.HALF


def paint(sheet: Sheet, words: Words, *, fit: FeatureFit, ordered: bool, span: Span) -> None:
    axis = Axis.of_predictions(span, words, words.heading(), margin=0.12)
    accent = sheet.colors.accent
    keys = [Key("line" if ordered else "ring", accent, "Predicted"), Key("dot", sheet.ink, "Observed")]
    texts = [
        f"{bin.label}: predicted {words.prediction(predicted)}, "
        f"observed {labels.with_interval(observed, words.prediction)}"
        for bin, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True)
    ]
    if ordered:
        centres = Positions.of_bins(fit.bins, fit.centres)
        plot, x = layouts.feature_plot(sheet, words, fit.feature, centres, axis, keys)
        y = plot.y(fit.predicted)
        sheet.line(x[centres.on_axis], y[centres.on_axis], accent)
        sheet.lines([[(x[i] - 2, y[i]), (x[i] + 2, y[i])] for i in centres.alone], accent)
        marks.estimates(sheet, fit.observed, x, plot.y, sheet.ink)
        plot.hover(sheet, x, texts)
        return

    rows, shown = layouts.level_rows(sheet, words.title(fit.feature), fit.bins, axis, keys)
    sheet.dots(rows.x(fit.predicted)[shown], rows.y, accent, 1.6, hollow=True)
    marks.estimates(sheet, [fit.observed[i] for i in shown], rows.y, rows.x, sheet.ink)
    rows.hover(sheet, [texts[i] for i in shown])
