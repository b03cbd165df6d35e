"""Observed against predicted along one feature."""

import numpy as np

from reportgen.plots import binned, frames, style
from reportgen.plots.legend import Key
from reportgen.plots.scales import Axis
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import Span, Words
from reportgen.results import FeatureFit

WIDTH = style.HALF


def paint(sheet: Sheet, words: Words, *, fit: FeatureFit, ordered: bool, span: Span) -> None:
    axis = Axis.of_predictions(span, words, words.heading(), margin=0.12)
    accent = sheet.colors.accent
    keys = [Key("line" if ordered else "ring", accent, "Predicted"), Key("dot", sheet.ink, "Observed")]
    texts = [
        f"{bin.label}: predicted {words.prediction(predicted)}, "
        f"observed {frames.with_interval(observed, words.prediction)}"
        for bin, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True)
    ]
    if ordered:
        centres, apart = binned.centres_of(fit.bins, fit.centres)
        plot = frames.plot(
            sheet, frames.SMALL, Axis.of_feature(centres, fit.feature, words), axis, keys, apart=apart
        )
        x, y, joined = plot.places(centres), plot.y(fit.predicted), ~np.isnan(centres)
        sheet.line(x[joined], y[joined], accent)
        alone = np.flatnonzero(~joined) if joined.sum() > 1 else range(len(x))
        sheet.lines([[(x[i] - 2, y[i]), (x[i] + 2, y[i])] for i in alone], accent)
        frames.estimates(sheet, fit.observed, x, plot.y, sheet.ink)
        plot.hover(sheet, x, texts)
        return

    shown = frames.leading(fit.bins)
    title = frames.among(words.title(fit.feature), len(shown), len(fit.bins))
    rows = frames.rows(
        sheet, [fit.bins[i].label for i in shown], axis, keys, title=title, height=frames.SMALL
    )
    sheet.dots(rows.x(fit.predicted)[shown], rows.y, accent, 1.6, hollow=True)
    frames.estimates(sheet, [fit.observed[i] for i in shown], rows.y, rows.x, sheet.ink)
    rows.hover(sheet, [texts[i] for i in shown])
