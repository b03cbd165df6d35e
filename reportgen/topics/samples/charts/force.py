"""One prediction taken apart: what raises it and what lowers it meet at its value."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.charts import frames, labels, layout, marks, palette
from reportgen.charts.layout import em, rc, text_width, to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.scales import Form, ValueAxis
from reportgen.charts.spec import ROUNDING
from reportgen.common import bidi, wording
from reportgen.core.arrays import Floats
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import clean
from reportgen.topics.samples.result import Sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMALLEST_SHARE = 0.02  # of the bar, for a contribution to be named
# In em, which is also the unit of y: the axis is at 0.
_NARROWEST_LABEL, _SPACE = 8.3, 1.05
_ARROW, _BOTTOM, _TOP = 0.8, 1.6, 3.6
_LINE, _TIP = 1.3, 0.4


class _Push(NamedTuple):
    name: str
    value: str | None  # None if it is redacted, or several features are merged
    size: float
    merged: bool = False


def draw_force(plot: Plot, *, sample: Sample) -> None:
    ax, words = plot.ax, plot.words
    written = wording.amounts(sample.contributions.values(), sample.scale, signed=True)
    # A name can be cut short but a number cannot, and merged ones come to no more than this.
    widest = text_width(weight="bold")(written(-sum(map(abs, sample.contributions.values()))))
    layout.set_size(ax, layout.FULL, _TOP)
    width = layout.chart_width(ax)
    pushes = _pushes(
        sample, words, max(3, int(width / (max(_NARROWEST_LABEL * em(), widest) + _SPACE * em())))
    )
    end = sample.base_value + sum(sample.contributions.values())
    start = end - sum(push.size for push in pushes if push.size > 0)
    edges = start + np.cumsum([0, *(abs(push.size) for push in pushes)])
    form: Form = "percent" if sample.scale == "probability" else "number"
    title = words.heading(sample.scale)
    if form == "percent":
        title += ", with contributions in percentage points"
    ax.grid(False)
    ax.set(yticks=[], ylim=(0, _TOP))
    layout.place(ax, em(), width - em())
    frames.set_x_axis(ax, ValueAxis.around((edges[0], edges[-1]), title, form, margin=0.03))

    # Each segment's sides point at the prediction.
    tip = _TIP * em() * np.ptp(ax.get_xlim()) / layout.points(ax, ax.bbox.width)
    sides = [
        [(x, _TOP), (x + np.clip(end - x, -tip, tip), (_TOP + _BOTTOM) / 2), (x, _BOTTOM)] for x in edges
    ]
    inks = [plot.colors.raises if push.size > 0 else plot.colors.lowers for push in pushes]
    fills = [palette.tint(ink, 0.45 if push.merged else 1) for push, ink in zip(pushes, inks, strict=True)]
    marks.shapes(ax, [left + right[::-1] for left, right in pairwise(sides)], fills)
    marks.lines(ax, sides[1:-1], ax.figure.get_facecolor(), 0.9)
    _label(ax, pushes, [written(push.size) for push in pushes], inks, (edges[1:] + edges[:-1]) / 2)
    _baseline_to_prediction(ax, words, sample, end)
    for push, x in zip(pushes, pairwise(edges), strict=True):
        subject = push.name if push.value is None else f"{push.name} = {push.value}"
        plot.hover(x, (_BOTTOM, _TOP), f"{subject}: {written(push.size)}")


def _pushes(sample: Sample, words: Formatter, most: int) -> list[_Push]:
    """From left to right. The largest of each sign touch the prediction, and small ones are merged."""
    noise = ROUNDING * max(map(abs, [sample.base_value, *sample.contributions.values()]))
    sizes = {name: size for name, size in sample.contributions.items() if abs(size) > noise}
    ranked = sorted(sizes, key=lambda name: -abs(sizes[name]))
    least = _SMALLEST_SHARE * sum(map(abs, sizes.values()))
    for count in range(min(most, len(ranked)), -1, -1):
        named = [name for name in ranked[:count] if abs(sizes[name]) >= least or name in ranked[:3]]
        rests = [[name for name in ranked[len(named) :] if sign * sizes[name] > 0] for sign in (1, -1)]
        if len(named) + sum(map(bool, rests)) <= most:
            break
    sides = []
    for sign, rest in zip((1, -1), rests, strict=True):
        alone = [name for name in named if sign * sizes[name] > 0] + (rest if len(rest) == 1 else [])
        side = [
            _Push(
                words.full_label(name),
                words.value(name, sample.values[name]) if name in sample.values else None,
                sizes[name],
            )
            for name in alone
        ]
        if len(rest) > 1:
            side.append(_Push(f"{len(rest):,} others", None, sum(sizes[name] for name in rest), merged=True))
        sides.append(side)
    return sides[0][::-1] + sides[1]


def _label(ax: "Axes", pushes: list[_Push], sizes: list[str], inks: list[str], middles: Floats) -> None:
    """Label each segment from above."""
    width, plain, bold = layout.chart_width(ax), text_width(), text_width(weight="bold")
    if not pushes:
        frames.write(
            ax, width / 2, _TOP + 1, "No input moves this prediction.", "center", color=palette.MUTED
        )
        return
    wanted = [
        max(bold(size), *(plain(clean(text)) for text in (push.name, push.value) if text))
        for push, size in zip(pushes, sizes, strict=True)
    ]
    room = _fair_share(wanted, width - 2 * layout.EDGE - _SPACE * em() * (len(pushes) - 1)) + 0.01
    names = labels.wrap_all([push.name for push in pushes], room, plain)
    values = [[] if push.value is None else labels.wrap(push.value, room, plain) for push in pushes]
    widths = [
        max(bold(size), *map(plain, name + value))
        for name, value, size in zip(names, values, sizes, strict=True)
    ]
    places = spread(to_points(ax, "x", middles).tolist(), widths, _SPACE * em(), width)
    lowest = _TOP + 2.6
    for place, name, value, size, ink in zip(places, names, values, sizes, inks, strict=True):
        frames.write(ax, place, lowest, size, "center", color=ink, weight="bold")
        for n, line in enumerate(reversed(name + value), 1):
            color = palette.MUTED if n <= len(value) else rc("text.color")
            frames.write(ax, place, lowest + n * _LINE, bidi.isolate(line), "center", color=color)
    leaders = [
        [(x, lowest - 0.75), (x, lowest - 1.05), (middle, _TOP + 0.4), (middle, _TOP)]
        for x, middle in zip(to_data(ax, "x", places), middles, strict=True)
    ]
    marks.lines(ax, leaders, [palette.tint(ink, 0.7) for ink in inks], 0.5, clip_on=False)


def _fair_share(wanted: Sequence[float], whole: float) -> float:
    """The most that one may have, when those who want less leave the rest to the others.

    >>> _fair_share([2, 10, 10], 12)
    5.0
    """
    for served, want in enumerate(sorted(wanted)):
        if want > whole / (len(wanted) - served):
            return whole / (len(wanted) - served)
        whole -= want
    return max(wanted)


def spread(wanted: Sequence[float], widths: Sequence[float], space: float, whole: float) -> list[float]:
    """Centres for labels, in order and near those wanted, that neither overlap nor leave the edges.

    >>> [round(centre, 1) for centre in spread([10, 10], [4, 4], 2, 100)]
    [7.0, 13.0]
    """
    packed = np.cumsum(np.add(widths, space)) - np.divide(widths, 2) - space
    # Shifts from the packed row must not decrease: the nearest such are the isotonic regression.
    # SciPy has it, but would take longer to import than all force plots take to draw.
    shifts = np.subtract(wanted, packed)
    count = len(shifts)
    fitted = [
        max(min(shifts[a:b].mean() for b in range(i + 1, count + 1)) for a in range(i + 1))
        for i in range(count)
    ]
    most = whole - layout.EDGE - packed[-1] - widths[-1] / 2
    centres: list[float] = (packed + np.clip(fitted, layout.EDGE, most)).tolist()
    return centres


def _baseline_to_prediction(ax: "Axes", words: Formatter, sample: Sample, end: float) -> None:
    """An arrow above the axis, and the names of its ends beneath the ticks."""
    width, ink = layout.chart_width(ax), rc("text.color")
    ends = to_points(ax, "x", [sample.base_value, end])
    measure = text_width("xtick.labelsize")
    for tick, place in zip(ax.xaxis.get_major_ticks(), to_points(ax, "x", ax.get_xticks()), strict=True):
        tick.set_visible(np.abs(ends - place).min() > measure(tick.label1.get_text()) / 2 + 2)
    if np.ptp(ends) > 4.5:
        arrow = {"arrowstyle": "-|>", "color": ink, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (end, _ARROW), (sample.base_value, _ARROW), arrowprops=arrow, annotation_clip=False)

    level = wording.levels(sample.base_value, sample.contributions.values(), sample.scale)
    baseline, prediction = f"Baseline {level(sample.base_value)}", _prediction(words, sample, level(end))
    plain, bold = text_width(), text_width(weight="bold")
    if plain(baseline) + _SPACE * em() + bold(prediction) > width - 2 * layout.EDGE:
        prediction = _prediction(words, sample, level(end), short=True)
    named = sorted([(ends[0], baseline, False), (ends[1], prediction, True)])
    widths = [bold(text) if is_prediction else plain(text) for _, text, is_prediction in named]
    y = -2.6 - (rc("xtick.major.size") + rc("xtick.major.pad")) / em()
    places = spread([x for x, _, _ in named], widths, _SPACE * em(), width)
    for (x, text, is_prediction), place, length in zip(named, places, widths, strict=True):
        color, top = (ink, _TOP + 0.25) if is_prediction else (palette.MUTED, _ARROW + 0.45)
        across = to_data(ax, "x", [x, x, np.clip(x, place - length / 2 + 3, place + length / 2 - 3)])
        stem = np.column_stack([across, [top, y + 1.4, y + 0.8]])
        marks.lines(ax, [stem], color, 0.9 if is_prediction else 0.6, clip_on=False)
        frames.write(ax, place, y, text, "center", color=color, weight="bold" if is_prediction else None)
    ax.xaxis.set_label_coords(0.5, (y - 0.6 - rc("axes.labelpad") / em()) / _TOP)


def _prediction(words: Formatter, sample: Sample, total: str, *, short: bool = False) -> str:
    """What the model itself returns, and the same on the axis if that has another scale."""
    name = "Predicted probability" if words.in_percent and not short else "Prediction"
    if sample.scale == words.scale:
        return f"{name} {total}"
    scale = "log" if sample.scale == "log" else wording.SCALE_LABELS[sample.scale]
    return f"{name} {words.prediction(sample.prediction)} ({scale} {total})"
