"""How observed minus predicted is spread, along the prediction."""

import numpy as np

from reportgen.charts import frames, marks
from reportgen.charts.layout import rc, to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of
from reportgen.common import wording
from reportgen.topics.performance.result import ResidualBin

_OUTER, _INNER = "#e0e4e7", "#b9c0c7"


def draw_residuals(plot: Plot, *, bins: list[ResidualBin], in_counts: bool = False) -> None:
    """With an exposure, errors are `in_counts`, while the prediction is a rate."""
    ax, words = plot.ax, plot.words
    predicted = [bin.predicted for bin in bins]
    percentiles = np.array([bin.percentiles for bin in bins])
    error = wording.with_unit("Observed minus predicted", words.outcome.unit)
    y = ValueAxis.around(
        span_of([0, *percentiles.flat]), "Observed minus expected count" if in_counts else error
    )
    ax.xaxis.grid(False)
    frames.set_y_axis(ax, y, frames.TALL)
    frames.set_x_axis(
        ax, ValueAxis.of_predictions(span_of(predicted), words, "Expected count" if in_counts else "")
    )
    x, bands = np.array(predicted), percentiles.T
    if len(bins) == 1:  # a band needs a width
        x, bands = to_data(ax, "x", to_points(ax, "x", x) + np.array([-6, 6])), bands.repeat(2, axis=1)
    marks.zero_line(ax, in_rows=False)
    plot.key(marks.line(ax, x, bands[2], rc("text.color"), 0.8), "Median")
    marks.dots(ax, predicted, percentiles[:, 2], rc("text.color"), 0.85)
    outer = ax.fill_between(x, bands[0], bands[4], facecolor=_OUTER, linewidth=0)
    plot.key(ax.fill_between(x, bands[1], bands[3], facecolor=_INNER, linewidth=0), "Middle 50%")
    plot.key(outer, "Middle 90%")
    texts = [
        f"{'Expected' if in_counts else 'Predicted'} {wording.number(at)}: "
        f"median {wording.number(row[2], signed=True)}, "
        f"middle 90% {wording.number(row[0], signed=True)} to {wording.number(row[4], signed=True)}"
        for at, row in zip(predicted, percentiles, strict=True)
    ]
    plot.hover_columns(np.array(predicted), texts)
