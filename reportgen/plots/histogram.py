"""The strip under a curve that shows where the data lie."""

from typing import NamedTuple

import numpy as np

from reportgen import wording
from reportgen.plots import style
from reportgen.plots.frames import Plot
from reportgen.plots.scales import numbers
from reportgen.plots.sheet import Box, Sheet
from reportgen.plots.sketch import Span
from reportgen.results import Distribution

_SPIKE, _WIDEST_APART = 5.0, 9.0  # widths of the bars of single values, and of missing
_MOST_HOTSPOTS = 25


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


def paint(sheet: Sheet, plot: Plot, distribution: Distribution, grid_ends: Span) -> None:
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
    sheet.boxes([box._replace(bottom=box.bottom - 0.1) for box in boxes], style.DATA)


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
