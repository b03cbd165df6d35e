"""The Axes of a feature's dependence charts, which also show where its data lie."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.layout import em, to_data, to_points
from reportgen.charts.plot import MOST_COLUMNS, Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis, numbers
from reportgen.charts.spec import Span, span_of
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.topics.features.result import Distribution, Effect

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEIGHT, _HISTOGRAM = 16.7, 3.0  # in em
_SINGLE_VALUE, _WIDEST_MISSING = 14.0, 25.0  # widths of bars, in points
_MOST_LEVELS = 20


def with_histogram(plot: Plot, effect: Effect, y: ValueAxis, texts: list[str]) -> Floats:
    """For an ordered feature, with `texts` on hover. Returns the x of each grid value."""
    ax = plot.ax
    grid = Positions.of_grid(effect.grid)
    frames.set_y_axis(ax, y, _HEIGHT, layout.FULL, beneath=_HISTOGRAM)
    axis, x = frames.along_feature(plot, effect.feature, grid)
    ends = span_of(x[grid.on_axis].tolist())
    heights = _heights(*_bars(ax, axis, effect.distribution, ends, x[~grid.on_axis]))
    start, end, last = to_points(ax, "x", [axis.low, axis.high, ax.get_xlim()[1]])
    floor, tallest = ax.get_ylim()[0], max(heights.values(), default=0)
    outlines = []
    for bar, height in heights.items():
        left, right = max(bar.left, start), min(bar.right, last if bar.left > end else end)
        if height > 0 and right > left:
            space = min(0.35, (right - left) / 6)
            a, b = to_data(ax, "x", [left + space, right - space])
            top = floor + (y.low - floor) * max(0.065, 0.8 * height / tallest)
            outlines.append([(a, floor), (b, floor), (b, top), (a, top)])
            if len(outlines) <= MOST_COLUMNS:
                plot.hover((a, b), (floor, y.low), f"{bar.label}: {wording.percent(bar.share)} of rows")
    marks.shapes(ax, outlines, palette.DATA)
    plot.hover_columns(x, texts, y.low)
    return x


def with_shares(plot: Plot, effect: Effect, x: ValueAxis, texts: list[str]) -> list[int]:
    """For a categorical feature: a row for each level, and its share. Returns their positions in the grid."""
    ax, words = plot.ax, plot.words
    levels = [i for i, level in enumerate(effect.grid) if level is not None]
    shown = levels[:_MOST_LEVELS] + [i for i, level in enumerate(effect.grid) if level is None]
    names = [words.bare_value(effect.feature, level) for level in effect.grid]
    shown = selection.by_number(shown, names)
    total = len(levels) + effect.levels_left_out
    which = f"most frequent of {total:,} levels"
    ax.set_title(selection.among(words.title(effect.feature), len(levels[:_MOST_LEVELS]), total, which))
    row = 2.27 if len(shown) <= 6 else frames.ROW if len(shown) <= 12 else 1.35
    names, texts = [names[i] for i in shown], [texts[i] for i in shown]
    frames.rows(plot, names, x, texts, height=row * len(shown), right=12 * em(), name_share=0.3)

    bins = zip(effect.distribution.bins, effect.distribution.shares, strict=True)
    by_level = {bin.level: share for bin, share in bins if bin.kind in ("level", "missing")}
    shares = np.array([by_level.get(effect.grid[i], np.nan) for i in shown])
    if (shares > 0).any():
        left = layout.chart_width(ax) - layout.EDGE - 6.3 * em()
        ends = to_data(ax, "x", left + np.maximum(0.6, 6.3 * em() * shares / np.nanmax(shares)))
        marks.bars(ax, to_data(ax, "x", left), ends, palette.DATA, 0.87 / row, clip_on=False)
        for y in np.flatnonzero(~np.isnan(shares)).tolist():
            frames.write(ax, left - 3.4, y, wording.percent(shares[y], 0), "right", color=palette.MUTED)
    return shown


def key_data(plot: Plot, effect: Effect) -> None:
    plot.key(marks.swatch(palette.DATA), "Where the data lie" if effect.ordered else "Share of rows")


class _Bar(NamedTuple):
    """In points, since area must stand for the share of rows on a compressed scale too."""

    left: float
    right: float
    share: float
    label: str
    is_open: bool = False  # its range reaches past the grid by an unknown length

    def widened(self, width: float) -> "_Bar":
        return self._replace(left=self.left - width / 2, right=self.right + width / 2)


def _bars(
    ax: "Axes", axis: ValueAxis, distribution: Distribution, ends: Span, missing_at: Floats
) -> tuple[list[_Bar], list[_Bar], list[_Bar]]:
    """Those of ranges; and, without a width yet, those of single values and of missing values."""
    half = 0.5 if axis.form == "whole" else 0  # a range of whole numbers is centred on them
    ranges, singles, missing = [], [], []
    for bin, share in zip(distribution.bins, distribution.shares, strict=True):
        if bin.kind == "missing" and missing_at.size:
            place = to_points(ax, "x", missing_at)[0]
            missing.append(_Bar(place, place, share, bin.label))
        elif bin.kind == "level" and axis.low <= numbers([bin.level])[0] <= axis.high:
            place = to_points(ax, "x", numbers([bin.level]))[0]
            singles.append(_Bar(place, place, share, bin.label))
        elif bin.kind == "range":
            edges = numbers([bin.low, bin.high]) - half
            is_open = np.isnan(edges)
            left, right = to_points(ax, "x", np.where(is_open, [ends[0] - half, ends[1] + half], edges))
            ranges.append(_Bar(left, right, share, bin.label, bool(is_open.any())))
    return ranges, singles, missing


def _heights(ranges: list[_Bar], singles: list[_Bar], missing: list[_Bar]) -> dict[_Bar, float]:
    """Area stands for the share of rows, so that wide and narrow bins compare fairly."""
    usual = float(np.median([bar.right - bar.left for bar in ranges if not bar.is_open] or [_SINGLE_VALUE]))
    nearest = np.diff(sorted(bar.left for bar in singles)).min(initial=np.inf)
    width = max(1.4, min(_SINGLE_VALUE, usual, 0.8 * nearest))
    heights = {
        bar: bar.share / max(bar.right - bar.left, usual if bar.is_open else 0, 0.85) for bar in ranges
    }
    heights |= {bar.widened(width): bar.share / width for bar in singles}
    for bar in missing:
        # Wider rather than taller, so that it does not flatten the rest.
        width = float(np.clip(bar.share / (max(heights.values(), default=0) or 1), width, _WIDEST_MISSING))
        heights[bar.widened(width)] = bar.share / width
    return heights
