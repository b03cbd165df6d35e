"""The leading inputs' shares of importance, period by period, as a map."""

import numpy as np

from reportgen.charts import frames, labels, layout, marks, palette
from reportgen.charts.plot import Plot
from reportgen.results import Estimate


def _percent(share: float) -> str:
    """Shares are stored rounded, and show the digits that they have."""
    return f"{100 * share:.3g}%"


def share_text(share: Estimate) -> str:
    return "–" if share.value is None else _percent(share.value)


def draw_importance_by_period(plot: Plot, *, names: list[str], shares: list[dict[str, Estimate]]) -> None:
    ax, features = plot.ax, list(shares[0])
    inputs = [plot.words.full_label(feature) for feature in features]
    values = np.array([[span[feature].value or 0.0 for span in shares] for feature in features])
    ramp, highest = palette.shades(plot.colors.accent), float(values.max()) or 1.0
    layout.set_size(ax, layout.FULL, frames.ROW * len(features))
    ax.set_title("Share of all importance")
    marks.cells(ax, values, ramp, 0, highest)
    frames.name_rows(ax, inputs, 0.25)
    layout.fit_width(ax)
    frames.name_columns(ax, names)
    for (row, column), value in np.ndenumerate(values):
        share, color = shares[column][features[row]], palette.legible_on(ramp(value / highest))
        ax.text(column, row, share_text(share), color=color, ha="center", va="center_baseline")
        if share.value is not None:
            plot.hover_cell(
                column, row, f"{inputs[row]}, {names[column]}: {labels.with_interval(share, _percent)}"
            )
