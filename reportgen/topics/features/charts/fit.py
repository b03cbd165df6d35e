"""Observed against predicted along one feature."""

from typing import Any

import numpy as np

from reportgen.charts import frames, labels, marks
from reportgen.charts.layout import rc
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.topics.features.result import FeatureFit


def draw_fit(plot: Plot, *, fit: FeatureFit, ordered: bool, span: Span) -> None:
    ax, words = plot.ax, plot.words
    axis = ValueAxis.of_predictions(span, words, words.heading(), margin=0.12)
    mean = np.array(fit.predicted)
    texts = [
        f"{bin.label}: predicted {words.prediction(predicted)}, "
        f"observed {labels.with_interval(observed, words.prediction)}"
        for bin, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True)
    ]
    if ordered:
        centres = Positions.of_bins(fit.bins, fit.centres)
        x = frames.small_curve(plot, fit.feature, centres, axis, texts)
        model = marks.line(ax, x[centres.on_axis], mean[centres.on_axis], plot.colors.accent)
        dash: dict[str, Any] = {"marker": "_", "markeredgewidth": rc("lines.linewidth")}
        marks.dots(ax, x[centres.alone], mean[centres.alone], plot.colors.accent, 3.3, **dash)
        _, data = marks.estimates(ax, fit.observed, x, rc("text.color"), in_rows=False)
    else:
        shown, y = frames.level_rows(plot, fit.feature, fit.bins, axis, texts)
        model = marks.rings(ax, mean[shown], y, plot.colors.accent, 1.6)
        _, data = marks.estimates(ax, [fit.observed[i] for i in shown], y, rc("text.color"), in_rows=True)
    plot.key(model, "Predicted")
    plot.key(data, "Observed")
