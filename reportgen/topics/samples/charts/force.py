"""One prediction taken apart: what raises it and what lowers it meet at its value."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.charts import axes, labels, palette, style
from reportgen.charts.scales import Axis, Form, Ruler
from reportgen.charts.sheet import LINE, Box, Sheet
from reportgen.charts.spec import ROUNDING
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.topics.samples.result import Sample

WIDTH = style.FULL
_NARROWEST_LABEL = 19.0
_SMALLEST_SHARE = 0.02  # of the bar, for a contribution to be named
_GAP = 2.4  # between labels
_BAR = 4.6
_TIP = 0.9


class _Push(NamedTuple):
    name: str
    value: str | None  # None if it is redacted, or several features are merged
    size: float
    merged: bool = False


def paint(sheet: Sheet, words: Words, *, sample: Sample) -> None:
    written = wording.amounts(sample.contributions.values(), sample.scale, signed=True)
    # A name can be cut short but a number cannot, and merged ones come to no more than this.
    widest = sheet.measure(written(-sum(map(abs, sample.contributions.values()))), bold=True)
    pushes = _pushes(sample, words, max(3, int(sheet.width / (max(_NARROWEST_LABEL, widest) + _GAP))))
    end = sample.base_value + sum(sample.contributions.values())
    start = end - sum(push.size for push in pushes if push.size > 0)
    edges = start + np.cumsum([0, *(abs(push.size) for push in pushes)])
    form: Form = "percent" if sample.scale == "probability" else "number"
    title = words.heading(sample.scale) + ", with contributions in percentage points" * (form == "percent")
    axis = Axis.around((edges[0], edges[-1]), title, form, margin=0.03)
    ruler = Ruler(axis, 2, sheet.width - 2)
    x = ruler(edges)
    colors = [sheet.colors.raises if push.size > 0 else sheet.colors.lowers for push in pushes]

    top = _label(sheet, pushes, [written(push.size) for push in pushes], colors, (x[1:] + x[:-1]) / 2)
    bottom, meeting = top + _BAR, ruler.at(end)
    sheet.shapes(
        [_chevron(a, b, top, meeting) for a, b in pairwise(x)],
        [palette.tint(color, 0.45 if push.merged else 1) for push, color in zip(pushes, colors, strict=True)],
    )
    sheet.lines([_edge(place, top, meeting) for place in x[1:-1]], sheet.paper, 0.9)
    for push, a, b in zip(pushes, x, x[1:], strict=False):
        subject = push.name if push.value is None else f"{push.name} = {push.value}"
        sheet.hover(Box(a, top, b, bottom), f"{subject}: {written(push.size)}")
    _ends(sheet, words, sample, ruler, end, Box(ruler.start, top, ruler.end, bottom + 3.6))


def _pushes(sample: Sample, words: Words, most: int) -> list[_Push]:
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
                words.label(name),
                words.value(name, sample.values[name]) if name in sample.values else None,
                sizes[name],
            )
            for name in alone
        ]
        if len(rest) > 1:
            side.append(_Push(f"{len(rest):,} others", None, sum(sizes[name] for name in rest), merged=True))
        sides.append(side)
    return sides[0][::-1] + sides[1]


def _label(sheet: Sheet, pushes: list[_Push], sizes: list[str], colors: list[str], middles: Floats) -> float:
    """Label each segment from above. Returns where the bar starts."""
    if not pushes:
        sheet.text(sheet.width / 2, 2, "No input moves this prediction.", align="center", color=palette.MUTED)
        return 4.5
    wanted = [
        max(sheet.measure(size, bold=True), *map(sheet.measure, map(labels.clean, filter(None, push[:2]))))
        for push, size in zip(pushes, sizes, strict=True)
    ]
    room = _fair_share(wanted, sheet.width - 1 - _GAP * (len(pushes) - 1)) + 0.01
    names = labels.wrap_all([push.name for push in pushes], room, sheet.measure)
    values = [[] if push.value is None else labels.wrap(push.value, room, sheet.measure) for push in pushes]
    widths = [
        max(sheet.measure(size, bold=True), *map(sheet.measure, name + value))
        for name, value, size in zip(names, values, sizes, strict=True)
    ]
    places = spread(middles.tolist(), widths, 0.5, sheet.width - 0.5)
    last = 1.7 + LINE * max(len(name + value) for name, value in zip(names, values, strict=True))
    for place, name, value, size, color in zip(places, names, values, sizes, colors, strict=True):
        for n, line in enumerate(name + value):
            y = last - LINE * (len(name + value) - n)
            sheet.text(place, y, line, align="center", color=None if n < len(name) else palette.MUTED)
        sheet.text(place, last, size, align="center", color=color, bold=True)
    top = last + 6
    leaders = [
        [(place, last + 1.7), (place, last + 2.4), (middle, top - 0.9), (middle, top)]
        for place, middle in zip(places, middles, strict=True)
    ]
    sheet.lines(leaders, [palette.tint(color, 0.7) for color in colors], 0.5)
    return top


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


def spread(wanted: Sequence[float], widths: Sequence[float], left: float, right: float) -> list[float]:
    """Centres for labels, in order and near those wanted, that neither overlap nor leave the edges.

    >>> [round(centre, 1) for centre in spread([10, 10], [4, 4], 0, 100)]
    [6.8, 13.2]
    """
    packed = np.cumsum(np.add(widths, _GAP)) - np.divide(widths, 2) - _GAP
    # Shifts from the packed row must not decrease: the nearest such are the isotonic regression.
    # SciPy has it, but would take longer to import than all force plots take to draw.
    shifts = np.subtract(wanted, packed)
    count = len(shifts)
    fitted = [
        max(min(shifts[a:b].mean() for b in range(i + 1, count + 1)) for a in range(i + 1))
        for i in range(count)
    ]
    centres: list[float] = (packed + np.clip(fitted, left, right - packed[-1] - widths[-1] / 2)).tolist()
    return centres


def _edge(x: float, top: float, meeting: float) -> list[tuple[float, float]]:
    """A segment's side, which points at the prediction."""
    tip = float(np.clip(meeting - x, -_TIP, _TIP))
    return [(x, top), (x + tip, top + _BAR / 2), (x, top + _BAR)]


def _chevron(left: float, right: float, top: float, meeting: float) -> list[tuple[float, float]]:
    return _edge(left, top, meeting) + _edge(right, top, meeting)[::-1]


def _ends(sheet: Sheet, words: Words, sample: Sample, ruler: Ruler, end: float, box: Box) -> None:
    """The axis, and on it the way from the baseline to the prediction."""
    base, meeting = ruler.at(sample.base_value), ruler.at(end)
    ticks = [
        (x, text)
        for x, text in axes.ticks_across(sheet, ruler)
        if min(abs(x - base), abs(x - meeting)) > sheet.measure(text, size="xtick.labelsize") / 2 + 0.8
    ]
    axes.frame(sheet, box, ticks, grid="")
    arrow = box.bottom - 1.8
    if abs(meeting - base) > 1.6:
        back = meeting - 1.5 * np.sign(meeting - base)
        sheet.line([base, back], arrow, sheet.ink, 0.7)
        sheet.shapes([[(meeting, arrow), (back, arrow - 0.65), (back, arrow + 0.65)]], sheet.ink)

    level = wording.levels(sample.base_value, sample.contributions.values(), sample.scale)
    baseline, prediction = f"Baseline {level(sample.base_value)}", _prediction(words, sample, level(end))
    if sheet.measure(baseline) + _GAP + sheet.measure(prediction, bold=True) > sheet.width - 1:
        prediction = prediction.replace("Predicted probability", "Prediction", 1)
    ends = sorted([(base, baseline, False), (meeting, prediction, True)])
    widths = [sheet.measure(text, bold=bold) for _, text, bold in ends]
    y = box.bottom + 7.4
    places = spread([x for x, _, _ in ends], widths, 0.5, sheet.width - 0.5)
    for (x, text, bold), place, width in zip(ends, places, widths, strict=True):
        color = sheet.ink if bold else palette.MUTED
        under = min(max(x, place - width / 2 + 1), place + width / 2 - 1)
        stem = [box.top - 0.6 if bold else arrow - 1, y - 3.2, y - 1.8]
        sheet.line([x, x, under], stem, color, 0.9 if bold else 0.6)
        sheet.text(place, y, text, align="center", color=color, bold=bold)
    sheet.height = y + 5.6
    axes.name_axis(sheet, ruler.axis.title, ruler.start, ruler.end)


def _prediction(words: Words, sample: Sample, total: str) -> str:
    """What the model itself returns, and the same on the axis if that has another scale."""
    name = "Predicted probability" if words.in_percent else "Prediction"
    if sample.scale == words.scale:
        return f"{name} {total}"
    scale = "log" if sample.scale == "log" else wording.SCALE_LABELS[sample.scale]
    return f"{name} {words.prediction(sample.prediction)} ({scale} {total})"
