"""Setting up an Axes for y against x, or for named rows: its size, limits, ticks and names."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.charts import labels, layout, selection
from reportgen.charts.layout import em, rc, text_width, to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Bin

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Heights in em: of a row, and of the Axes of charts that stand side by side.
ROW, SMALL, TALL = 1.83, 12.3, 21.0
TIGHTEST_ROW = 1.27


def set_y_axis(
    ax: "Axes", axis: ValueAxis, height: float, width_mm: float = layout.HALF, beneath: float = 0
) -> None:
    """Its name is the title, which reads across. `beneath` is room under its values, in em as `height` is."""
    layout.set_size(ax, width_mm, height)
    if axis.bend:
        ax.set_yscale("asinh", linear_width=axis.bend)
        ax.minorticks_off()
    ax.set_yticks(*axis.ticks(min(7, max(3, round((height - beneath) / 2)))))
    ax.set_ylim(axis.low - (axis.high - axis.low) * beneath / (height - beneath), axis.high)
    ax.set_title(axis.title)
    layout.fit_width(ax)


def set_x_axis(ax: "Axes", axis: ValueAxis, apart: Sequence[str] = (), within: Span | None = None) -> Floats:
    """Returns the places, right of its values, of those `apart`. Tick labels stay `within` these points."""
    if axis.bend:
        ax.set_xscale("asinh", linear_width=axis.bend)
        ax.minorticks_off()
    ax.set_xlim(axis.low, axis.high)
    ax.set_xlabel(axis.title)
    measure = text_width("xtick.labelsize")
    names = layout.shortened(apart, min(6 * em(), layout.chart_width(ax) / 5), measure)
    places = np.empty(0)
    if names:
        left, right = to_points(ax, "x", ax.get_xlim())
        slot = max(map(measure, names)) + 1.4 * em()
        end = max(right - slot * len(names), left + em())
        ax.set_xlim(axis.low, to_data(ax, "x", left + (right - left) ** 2 / (end - left))[0])
        places, within = to_data(ax, "x", end + slot * (np.arange(len(names)) + 0.55)), (0, end + em() / 2)
        ax.axvline(axis.high, -0.01, clip_on=False, **blank_line(ax))
    ticks = _named_ticks if axis.names else _ticks_that_fit
    values, texts = ticks(ax, axis, within or (0, layout.chart_width(ax)))
    ax.set_xticks([*values, *places], [*texts, *names])
    return places


def blank_line(ax: "Axes") -> dict[str, Any]:
    """The style of a line that sets missing values apart."""
    return {"color": ax.figure.get_facecolor(), "linewidth": 3, "linestyle": "-", "marker": "", "zorder": 2.6}


def _ticks_that_fit(ax: "Axes", axis: ValueAxis, within: Span) -> tuple[list[float], list[str]]:
    measure = text_width("xtick.labelsize")
    length = np.ptp(to_points(ax, "x", [axis.low, axis.high])) / em()
    for most in range(min(9, max(4, round(length / 4))), 0, -1):
        values, texts = axis.ticks(most)
        middles, halves = to_points(ax, "x", values), np.array([measure(text) / 2 for text in texts])
        kept = np.flatnonzero((middles - halves > within[0] + 0.5) & (middles + halves < within[1] - 0.5))
        spaces = (middles - halves)[kept[1:]] - (middles + halves)[kept[:-1]]
        if (spaces >= (1.7 if most > 3 else 0.85) * em()).all():
            break
    else:
        kept = kept[:1]
    return [values[i] for i in kept], [texts[i] for i in kept]


def _named_ticks(ax: "Axes", axis: ValueAxis, within: Span) -> tuple[list[float], list[str]]:
    """Names at their codes, and numbers wherever they leave room. Names with no room are thinned."""
    measure = text_width("xtick.labelsize")
    codes, names = zip(*axis.names, strict=True)
    middles = to_points(ax, "x", codes)
    edge = 2 * min(middles[0] - within[0], within[1] - middles[-1]) - 2
    room = max(min(edge, np.diff(middles).min(initial=12 * em()) - em() / 2), 3.5 * em())
    wrapped = labels.wrap_all(names, room, measure)
    ticks = [
        (code, layout.joined(lines), max(map(measure, lines)))
        for code, lines in zip(codes, wrapped, strict=True)
    ]
    if axis.has_numbers:
        ticks += [
            (at, text, measure(text)) for at, text in zip(*_ticks_that_fit(ax, axis, within), strict=True)
        ]
    placed: dict[float, str] = {}
    taken = [(-math.inf, within[0]), (within[1], math.inf)]
    for at, text, width in ticks:
        left, right = to_points(ax, "x", [at])[0] + np.array([-width, width]) / 2
        if all(right < start or left > end for start, end in taken):
            placed[at] = text
            taken.append((left - em() / 3, right + em() / 3))
    return sorted(placed), [placed[at] for at in sorted(placed)]


def along_feature(plot: Plot, feature: str, positions: Positions) -> tuple[ValueAxis, Floats]:
    """Set the x axis to an ordered feature. Returns that axis, and the x of each position."""
    plot.ax.xaxis.grid(False)
    axis = ValueAxis.of_feature(positions.values, feature, plot.words)
    x = positions.values.copy()
    x[~positions.on_axis] = set_x_axis(plot.ax, axis, positions.apart)
    return axis, x


def small_curve(plot: Plot, feature: str, positions: Positions, y: ValueAxis, texts: Sequence[str]) -> Floats:
    """A small chart along an ordered feature, with `texts` on hover. Returns the x of each position."""
    set_y_axis(plot.ax, y, SMALL)
    _, x = along_feature(plot, feature, positions)
    plot.hover_columns(x, texts)
    return x


def name_color(axis: str) -> Any:
    """Names along an axis are darker than its numbers, unless the theme colours its labels."""
    color = rc(f"{axis}tick.labelcolor")
    return rc("text.color") if color == "inherit" else color


def name_rows(ax: "Axes", names: Sequence[str], share: float, y: Sequence[float] | None = None) -> None:
    """Rows lie at 0, 1, 2 and so on from the top. Their names take at most this `share` of the width."""
    ax.yaxis.grid(False)
    ax.tick_params(axis="y", labelcolor=name_color("y"))
    texts = layout.shortened(names, share * layout.chart_width(ax), text_width("ytick.labelsize"))
    ax.set_yticks(range(len(names)) if y is None else y, texts)
    ax.set_ylim(len(names) - 0.5, -0.5)


def name_columns(ax: "Axes", names: Sequence[str]) -> None:
    """Columns lie at 0, 1, 2 and so on. Their names are wrapped, or stand upright under narrow ones."""
    measure = text_width("xtick.labelsize")
    width = layout.points(ax, ax.bbox.width) / len(names)
    room = width - em() / 2
    wrapped = [labels.wrap(name, room, measure) for name in names]
    is_cut = any(wording.ELLIPSIS in lines[-1] for lines in wrapped)
    ax.tick_params(axis="x", length=0, labelcolor=name_color("x"))
    if (is_cut and width < 8 * em()) or (width < 5 * em() and max(map(len, wrapped)) > 1):
        step = math.ceil(1.2 * em() / width)
        texts = layout.shortened(names, 9.5 * em(), measure)
        ax.set_xticks(range(0, len(names), step), texts[::step], rotation=90)
    else:
        ax.set_xticks(range(len(names)), map(layout.joined, labels.wrap_all(names, room, measure)))


def rows(
    plot: Plot,
    names: Sequence[str],
    x: ValueAxis,
    texts: Sequence[str],
    *,
    width_mm: float = layout.FULL,
    height: float | None = None,
    right: float | None = None,
    name_share: float = 0.36,
) -> Floats:
    """For a row for each name, with `texts` on hover and `right` points kept free. Returns each row's y."""
    layout.set_size(plot.ax, width_mm, max(height or ROW * len(names), TIGHTEST_ROW * len(names)))
    name_rows(plot.ax, names, name_share)
    layout.fit_width(plot.ax, right=right)
    set_x_axis(plot.ax, x)
    plot.hover_rows(texts)
    return np.arange(len(names), dtype=float)


def level_rows(
    plot: Plot, feature: str, bins: Sequence[Bin], x: ValueAxis, texts: Sequence[str]
) -> tuple[list[int], Floats]:
    """A small chart's rows for a categorical feature. Returns the position in `bins` and the y of each."""
    shown = selection.by_number(selection.leading(bins), [bin.label for bin in bins])
    plot.ax.set_title(selection.among(plot.words.title(feature), len(shown), len(bins)))
    names, texts = [bins[i].label for i in shown], [texts[i] for i in shown]
    return shown, rows(plot, names, x, texts, width_mm=layout.HALF, height=SMALL)


def write(ax: "Axes", place: float, y: float, text: str, align: str = "left", **style: Any) -> None:
    """A text level with the row names, `place` points from the chart's left edge."""
    x = place / layout.points(ax, ax.bbox.width) - ax.bbox.x0 / ax.bbox.width
    ax.text(x, y, text, transform=ax.get_yaxis_transform(), ha=align, va="center_baseline", **style)
