"""The parts of a chart that show a text when the pointer is over them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.charts import layout
from reportgen.charts.drawing import Hotspot
from reportgen.core.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COLUMNS = 25
MOST_CELLS = 150


class Hover(NamedTuple):
    """A box between two x and two y, in data coordinates."""

    ax: "Axes"
    x: Sequence[float] | Floats
    y: Sequence[float] | Floats
    text: str

    def hotspot(self) -> Hotspot:
        pixels = self.ax.transData.transform(np.column_stack([self.x, self.y]))
        (left, bottom), (right, top) = np.sort(pixels / self.ax.figure.bbox.size, axis=0).clip(0, 1).tolist()
        return Hotspot(
            round(left, 4), round(1 - top, 4), round(right - left, 4), round(top - bottom, 4), self.text
        )


def columns(ax: "Axes", x: Floats, texts: Sequence[str], bottom: float | None = None) -> list[Hover]:
    """A text for the stretch nearest to each x, or to some of many."""
    kept = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), MOST_COLUMNS)).round().astype(int))
    kept = kept[np.argsort(x[kept], kind="stable")]
    places = layout.to_points(ax, "x", x[kept])
    (left, right), (low, high) = ax.get_xlim(), ax.get_ylim()
    edges = [left, *layout.to_data(ax, "x", (places[1:] + places[:-1]) / 2), right]
    y = (low if bottom is None else bottom, high)
    return [Hover(ax, edges[n : n + 2], y, texts[i]) for n, i in enumerate(kept)]


def rows(ax: "Axes", texts: Sequence[str]) -> list[Hover]:
    """A text for each row, across the whole chart."""
    across = layout.to_data(ax, "x", [0, layout.chart_width(ax)])
    return [Hover(ax, across, (y - 0.5, y + 0.5), text) for y, text in enumerate(texts)]


def cell(ax: "Axes", column: int, row: int, text: str) -> Hover:
    return Hover(ax, (column - 0.5, column + 0.5), (row - 0.5, row + 0.5), text)
