"""Observed against predicted along one feature."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.charts import frames, hover, labels, layout, marks
from reportgen.charts.hover import Hover
from reportgen.charts.layout import rc
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.topics.features.result import FeatureFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_fit(
    ax: "Axes", words: Formatter, colors: Colors, *, fit: FeatureFit, ordered: bool, span: Span
) -> list[Hover]:
    axis = ValueAxis.of_predictions(span, words, words.heading(), margin=0.12)
    mean = np.array(fit.predicted)
    texts = [
        f"{bin.label}: predicted {words.prediction(predicted)}, "
        f"observed {labels.with_interval(observed, words.prediction)}"
        for bin, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True)
    ]
    if ordered:
        centres = Positions.of_bins(fit.bins, fit.centres)
        frames.set_y_axis(ax, axis, frames.SMALL)
        _, x = frames.along_feature(ax, words, fit.feature, centres)
        model = marks.line(ax, x[centres.on_axis], mean[centres.on_axis], colors.accent)
        dash: dict[str, Any] = {"marker": "_", "markeredgewidth": rc("lines.linewidth")}
        marks.dots(ax, x[centres.alone], mean[centres.alone], colors.accent, 3.3, **dash)
        _, data = marks.estimates(ax, fit.observed, x, rc("text.color"), in_rows=False)
        hovers = hover.columns(ax, x, texts)
    else:
        shown, y = frames.level_rows(ax, words.title(fit.feature), fit.bins, axis)
        model = marks.rings(ax, mean[shown], y, colors.accent, 1.6)
        _, data = marks.estimates(ax, [fit.observed[i] for i in shown], y, rc("text.color"), in_rows=True)
        hovers = hover.rows(ax, [texts[i] for i in shown])
    layout.finish(ax, [(model, "Predicted"), (data, "Observed")])
    return hovers
