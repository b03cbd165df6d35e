"""A chart while it is drawn: what its draw function is given, and the legend and hover texts it adds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.charts import layout, selection
from reportgen.charts.drawing import Hotspot
from reportgen.config.presentation import Colors
from reportgen.core.arrays import Floats
from reportgen.prose.formatter import Formatter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# That show a text on hover.
MOST_COLUMNS = 25
MOST_CELLS = 150


@dataclass
class Plot:
    ax: "Axes"
    words: Formatter
    colors: Colors
    legend: list[layout.LegendEntry] = field(default_factory=list)
    hovers: list[tuple["Axes", Floats, str]] = field(default_factory=list)

    def key(self, mark: Any, meaning: str) -> None:
        """Add an entry to the legend."""
        self.legend.append((mark, meaning))

    def hover(self, x: Sequence[float] | Floats, y: Sequence[float], text: str) -> None:
        """Show a text when the pointer is between two x and two y, in data coordinates."""
        self.hovers.append((self.ax, np.column_stack([x, y]), text))

    def hover_columns(self, x: Floats, texts: Sequence[str], bottom: float | None = None) -> None:
        """A text for the stretch nearest to each x, or to some of many."""
        kept = sorted(selection.evenly(len(texts), MOST_COLUMNS), key=lambda i: x[i])
        places = layout.to_points(self.ax, "x", x[kept])
        (left, right), (low, high) = self.ax.get_xlim(), self.ax.get_ylim()
        edges = [left, *layout.to_data(self.ax, "x", (places[1:] + places[:-1]) / 2), right]
        for n, i in enumerate(kept):
            self.hover(edges[n : n + 2], (low if bottom is None else bottom, high), texts[i])

    def hover_rows(self, texts: Sequence[str], within: tuple[float, float] | None = None) -> None:
        """A text for each row, across the whole chart or `within` these points."""
        across = layout.to_data(self.ax, "x", within or (0, layout.chart_width(self.ax)))
        for y, text in enumerate(texts):
            self.hover(across, (y - 0.5, y + 0.5), text)

    def hover_cell(self, column: int, row: int, text: str) -> None:
        self.hover((column - 0.5, column + 0.5), (row - 0.5, row + 0.5), text)

    def hotspots(self) -> tuple[Hotspot, ...]:
        """Where the hover texts lie once the layout is finished."""
        spots = []
        for ax, corners, text in self.hovers:
            shares = ax.transData.transform(corners) / ax.figure.bbox.size
            (left, bottom), (right, top) = np.sort(shares, axis=0).clip(0, 1).tolist()
            box = (round(share, 4) for share in (left, 1 - top, right - left, top - bottom))
            spots.append(Hotspot._make((*box, text)))
        return tuple(spots)
