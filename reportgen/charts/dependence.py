"""The layouts of a feature's dependence figures, which also show where its data lie."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.charts import layouts, palette, selection
from reportgen.charts.layouts import Plot, Rows
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis, numbers
from reportgen.charts.sheet import Box, Sheet
from reportgen.charts.spec import Span, span_of
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.topics.features.result import Distribution, Effect

_HEIGHT, _STRIP = 52.0, 7.0  # of the figure, and of the histogram in it
_SHARES = 24.0  # width of the column of shares
_SPIKE, _WIDEST_APART = 5.0, 9.0  # widths of the bars of single values, and of missing
_MOST_LEVELS = 20
_MOST_HOTSPOTS = 25


def plot(sheet: Sheet, words: Words, effect: Effect, span: Span, keys: Sequence[Key]) -> tuple[Plot, Floats]:
    """For an ordered feature, with a histogram beneath. Also where each grid value falls across."""
    grid = Positions.of_grid(effect.grid)
    axis = Axis.of_predictions(span, words)
    keys = [*keys, Key("box", palette.DATA, "Where the data lie")]
    drawn, x = layouts.feature_plot(
        sheet, words, effect.feature, grid, axis, keys, height=_HEIGHT, strip=_STRIP
    )
    _histogram(sheet, drawn, effect.distribution, span_of(grid.values[grid.on_axis].tolist()))
    return drawn, x


def rows(
    sheet: Sheet, words: Words, effect: Effect, span: Span, keys: Sequence[Key]
) -> tuple[Rows, list[int]]:
    """For a categorical feature, with each level's share beside it. Also their positions in the grid."""
    levels = [i for i, level in enumerate(effect.grid) if level is not None]
    shown = levels[:_MOST_LEVELS] + [i for i, level in enumerate(effect.grid) if level is None]
    names = [words.level(effect.feature, level) for level in effect.grid]
    shown = selection.by_number(shown, names)
    total = len(levels) + effect.levels_left_out
    title = selection.among(
        words.title(effect.feature), len(levels[:_MOST_LEVELS]), total, f"most frequent of {total:,} levels"
    )
    drawn = layouts.rows(
        sheet,
        [names[i] for i in shown],
        Axis.of_predictions(span, words),
        keys,
        title=title,
        pitch=5.2 if len(shown) <= 6 else layouts.ROW if len(shown) <= 12 else 3.1,
        margin=_SHARES + 4,
        label_share=0.3,
    )
    _shares(sheet, drawn, effect, shown)
    return drawn, shown


def _shares(sheet: Sheet, rows: Rows, effect: Effect, shown: list[int]) -> None:
    bins = zip(effect.distribution.bins, effect.distribution.shares, strict=True)
    by_level = {bin.level: share for bin, share in bins if bin.kind in ("level", "missing")}
    shares = {
        y: by_level[effect.grid[i]] for i, y in zip(shown, rows.y, strict=True) if effect.grid[i] in by_level
    }
    if not any(shares.values()):
        return
    left, length = sheet.width - _SHARES + 9, (_SHARES - 9.5) / max(shares.values())
    sheet.boxes(
        [Box(left, y - 1, left + max(0.2, share * length), y + 1) for y, share in shares.items()],
        palette.DATA,
    )
    for y, share in shares.items():
        sheet.text(left - 1.2, y, wording.percent(share, 0), align="right", color=palette.MUTED)
    sheet.title(
        sheet.width - _SHARES / 2, rows.box.bottom + layouts.FOOT - 1.9, "Share of rows", align="center"
    )


class _Bar(NamedTuple):
    left: float
    right: float
    share: float
    label: str
    is_open: bool = False  # its range reaches past the grid by an unknown length

    @property
    def width(self) -> float:
        return self.right - self.left

    def widened(self, width: float) -> "_Bar":
        return self._replace(left=self.left - width / 2, right=self.right + width / 2)


def _histogram(sheet: Sheet, plot: Plot, distribution: Distribution, grid_ends: Span) -> None:
    """Area stands for the share of rows, so that wide and narrow bins compare fairly."""
    ranges, spikes, apart = _bars(plot, distribution, grid_ends)
    usual = float(np.median([bar.width for bar in ranges if not bar.is_open] or [_SPIKE]))
    nearest = np.diff(sorted(bar.left for bar in spikes)).min(initial=np.inf)
    width = max(0.5, min(_SPIKE, usual, 0.8 * nearest))
    heights = {bar: bar.share / max(bar.width, usual * bar.is_open, 0.3) for bar in ranges}
    heights |= {bar.widened(width): bar.share / width for bar in spikes}
    for bar in apart:
        # Wider rather than taller, so that it does not flatten the rest.
        width = float(np.clip(bar.share / (max(heights.values(), default=0) or 1), width, _WIDEST_APART))
        heights[bar.widened(width)] = bar.share / width

    room, tallest = plot.floor - plot.box.bottom - 1.5, max(heights.values(), default=0)
    boxes: list[Box] = []
    for bar, height in heights.items():
        left, right = (
            max(bar.left, plot.box.left),
            min(bar.right, plot.box.right if bar.left > plot.x.end else plot.x.end),
        )
        if height > 0 and right > left:
            gap = min(0.12, (right - left) / 6)
            boxes.append(
                Box(left + gap, plot.floor - max(0.45, room * height / tallest), right - gap, plot.floor)
            )
            if len(boxes) <= _MOST_HOTSPOTS:
                text = f"{bar.label}: {wording.percent(bar.share)} of rows"
                sheet.hover(Box(left, plot.box.bottom, right, plot.floor), text)
    sheet.boxes([box._replace(bottom=box.bottom - 0.1) for box in boxes], palette.DATA)


def _bars(plot: Plot, distribution: Distribution, ends: Span) -> tuple[list[_Bar], list[_Bar], list[_Bar]]:
    """Those of ranges; and, without a width yet, those of single values and of missing."""
    axis = plot.x.axis
    half = 0.5 if axis.form == "whole" else 0  # a range of whole numbers is centred on them
    ranges, spikes, apart = [], [], []
    for bin, share in zip(distribution.bins, distribution.shares, strict=True):
        if bin.kind == "missing" and plot.apart:
            apart.append(_Bar(plot.apart[0], plot.apart[0], share, bin.label))
        elif bin.kind == "level":
            x = float(plot.x(numbers([bin.level])[0]))
            spikes += [_Bar(x, x, share, bin.label)] * (plot.x.start <= x <= plot.x.end)
        elif bin.kind == "range":
            low, high = numbers([bin.low, bin.high]) - half
            left, right = plot.x(
                [ends[0] - half if bin.low is None else low, ends[1] + half if bin.high is None else high]
            )
            ranges.append(_Bar(left, right, share, bin.label, bin.low is None or bin.high is None))
    return ranges, spikes, apart
