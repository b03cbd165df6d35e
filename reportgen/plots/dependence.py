"""The frames of a feature's dependence figures, with the data's distribution in them."""

from collections.abc import Sequence

import numpy as np

from reportgen import wording
from reportgen.plots import frames, style
from reportgen.plots.frames import Plot, Rows
from reportgen.plots.legend import Key
from reportgen.plots.scales import Axis, Floats, numbers
from reportgen.plots.sheet import Box, Color, Sheet
from reportgen.plots.sketch import Span, Words
from reportgen.results import Distribution, Effect

HEIGHT = 52.0
MOST_LEVELS = 20
_STRIP = 7.0
_SHARES = 24.0
_DATA = "#b4bcc3"


def curve_frame(
    sheet: Sheet, words: Words, effect: Effect, span: Span, keys: Sequence[Key]
) -> tuple[Plot, Floats]:
    """The plot for an ordered feature, and where each grid value falls across it."""
    grid = numbers(effect.grid)
    plot = frames.plot(
        sheet,
        HEIGHT,
        Axis.of_feature(grid, effect.feature, words),
        Axis.of_predictions(span, words),
        [*keys, Key("box", _DATA, "Where the data lie")],
        apart=[wording.MISSING] * int(np.isnan(grid).sum()),
        strip=_STRIP,
    )
    _histogram(sheet, plot, effect.distribution)
    return plot, plot.places(grid)


def curve(
    sheet: Sheet, places: Floats, y: Floats, joined: Sequence[bool], color: Color, size: float = 1
) -> None:
    """A line with a dot at each value that was scored. Those not `joined` stand alone."""
    on_line = np.asarray(joined, dtype=bool)
    sheet.line(places[on_line], y[on_line], color, size * sheet.line_width)
    if on_line.sum() <= 40:
        sheet.dots(places[on_line], y[on_line], color, size * (0.85 if on_line.sum() > 1 else 1.3))
    if not on_line.all():
        sheet.dots(places[~on_line], y[~on_line], color, size * 1.3)


def _histogram(sheet: Sheet, plot: Plot, distribution: Distribution) -> None:
    """Area stands for the share of rows, so that wide and narrow bins compare fairly."""
    axis = plot.x.axis
    shift = 0.5 if axis.form == "whole" else 0  # a range of whole numbers is centred on them
    ranges, spikes, texts = [], [], []
    for bin, share in zip(distribution.bins, distribution.shares, strict=True):
        text = f"{bin.label}: {wording.percent(share)} of rows"
        if bin.kind == "range":
            low, high = numbers([bin.low, bin.high]) - shift
            left = plot.x.start if bin.low is None else float(plot.x(low))
            right = plot.x.end if bin.high is None else float(plot.x(high))
            # An open range reaches past the axis by an unknown length.
            ranges.append((left, right, share, text, bin.low is None or bin.high is None))
        elif bin.kind == "level" and axis.low <= (value := numbers([bin.level])[0]) <= axis.high:
            spikes.append((plot.x.at(value), share, text))
        elif bin.kind == "missing" and plot.apart:
            spikes.append((plot.apart[0], share, text))

    usual = float(np.median([r[1] - r[0] for r in ranges if not r[4]] or [plot.x.end - plot.x.start]))
    gaps = np.diff(sorted(spike[0] for spike in spikes))
    width = max(0.5, min(5.0, usual, 0.8 * gaps.min(initial=np.inf)))
    bars = [
        (
            max(left, plot.x.start),
            min(right, plot.x.end),
            share / max(right - left, usual * is_open, 0.3),
            text,
        )
        for left, right, share, text, is_open in ranges
    ]
    bars += [(x - width / 2, x + width / 2, share / width, text) for x, share, text in spikes]
    bars = [bar for bar in bars if bar[1] > bar[0] and bar[2] > 0]
    tallest = max((density for _, _, density, _ in bars), default=1)
    boxes = []
    for left, right, density, text in bars:
        gap = min(0.12, (right - left) / 6)
        height = max(0.25, (_STRIP - 1.5) * density / tallest)
        boxes.append(Box(left + gap, plot.floor - height, right - gap, plot.floor - 0.1))
        texts.append((Box(left, plot.box.bottom, right, plot.floor), text))
    sheet.boxes(boxes, _DATA)
    for box, text in texts[:25]:
        sheet.hover(box, text)


def level_frame(
    sheet: Sheet, words: Words, effect: Effect, span: Span, keys: Sequence[Key]
) -> tuple[Rows, list[int]]:
    """The rows for a categorical feature, and the position in the grid of each."""
    levels = [i for i, level in enumerate(effect.grid) if level is not None]
    shown = levels[:MOST_LEVELS] + [i for i, level in enumerate(effect.grid) if level is None]
    total = len(levels) + effect.levels_left_out
    title = frames.among(
        words.title(effect.feature), len(levels[:MOST_LEVELS]), total, f"most frequent of {total:,} levels"
    )
    rows = frames.rows(
        sheet,
        [wording.value(effect.grid[i]) for i in shown],
        Axis.of_predictions(span, words),
        keys,
        title=title,
        pitch=5.2 if len(shown) <= 6 else frames.ROW if len(shown) <= 12 else 3.5,
        margin=_SHARES + 4,
        label_share=0.3,
    )
    _shares(sheet, rows, effect, shown)
    return rows, shown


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
        [Box(left, y - 1, left + max(0.2, share * length), y + 1) for y, share in shares.items()], _DATA
    )
    for y, share in shares.items():
        sheet.text(left - 1.2, y, wording.percent(share, 0), align="right", color=style.MUTED)
    sheet.title(sheet.width - _SHARES / 2, sheet.height - 1.9, "Share of rows", room=_SHARES, align="center")
