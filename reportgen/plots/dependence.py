"""The frames of a feature's dependence figures, with the data's distribution in them."""

from collections.abc import Sequence

import numpy as np

from reportgen import wording
from reportgen.plots import frames, histogram, labels, style
from reportgen.plots.frames import Plot, Rows
from reportgen.plots.legend import Key
from reportgen.plots.scales import Axis, Floats, numbers
from reportgen.plots.sheet import Box, Color, Sheet
from reportgen.plots.sketch import Span, Words, span_of
from reportgen.results import Effect

HEIGHT = 52.0
MOST_LEVELS = 20
_STRIP = 7.0
_SHARES = 24.0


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
        [*keys, Key("box", style.DATA, "Where the data lie")],
        apart=[wording.MISSING] * int(np.isnan(grid).sum()),
        strip=_STRIP,
    )
    histogram.paint(sheet, plot, effect.distribution, span_of(grid[~np.isnan(grid)].tolist()))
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
        [labels.level(effect.grid[i]) for i in shown],
        Axis.of_predictions(span, words),
        keys,
        title=title,
        pitch=5.2 if len(shown) <= 6 else frames.ROW if len(shown) <= 12 else 3.1,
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
        [Box(left, y - 1, left + max(0.2, share * length), y + 1) for y, share in shares.items()], style.DATA
    )
    for y, share in shares.items():
        sheet.text(left - 1.2, y, wording.percent(share, 0), align="right", color=style.MUTED)
    sheet.title(sheet.width - _SHARES / 2, sheet.height - 1.9, "Share of rows", room=_SHARES, align="center")
