"""How much each feature moves predictions, as bars."""

from typing import Any

import numpy as np

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.layout import em, rc
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis, form_of_amounts
from reportgen.charts.spec import ROUNDING
from reportgen.common import wording
from reportgen.results import Scale


def draw_importance(plot: Plot, *, importance: dict[str, float], rest: list[float], scale: Scale) -> None:
    ax, words = plot.ax, plot.words
    names = [words.full_label(name) for name in importance]
    noise = ROUNDING * max(importance.values())
    sizes = [size if size > noise else 0 for size in importance.values()]
    fills = [plot.colors.accent] * len(names)
    if rest:
        names.append(f"{len(rest):,} others, together")
        sizes.append(sum(rest))
        fills.append(palette.CONTEXT)
    written = wording.amounts(importance.values(), scale)
    texts = [f"{written(size)}  ({wording.percent(size / (sum(sizes) or 1))})" for size in sizes]
    title = words.amount("Average size of contribution to", scale) + ", and share of the total"
    # The sum of hundreds of small features must not flatten the bars that the chart is about.
    longest = min(max(sizes), 1.5 * max(importance.values()))
    axis = ValueAxis.from_zero(longest, title, form_of_amounts(scale))
    hovers = [f"{name}: {text}" for name, text in zip(names, texts, strict=True)]
    ax.grid(False)
    frames.rows(plot, names, axis, hovers, right=max(map(layout.text_width(), texts)) + 4)
    marks.labelled_bars(ax, sizes, texts, fills)
    if sizes[-1] > axis.high:  # two slashes break the bar
        slash: dict[str, Any] = {"marker": (2, 0, -20), "markeredgewidth": 1.2}
        x, y = axis.high * np.array([0.955, 0.965]), [len(sizes) - 1] * 2
        marks.dots(ax, x, y, ax.figure.get_facecolor(), 1.5 * em() / rc("lines.markersize"), **slash)
