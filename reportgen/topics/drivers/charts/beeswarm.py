"""Every feature's SHAP values, a dot for each row. A categorical feature has a labelled strip per level."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgba
from numpy.typing import NDArray

from reportgen.charts import axes, labels, layouts, legend, marks, palette, selection, style
from reportgen.charts.legend import Key
from reportgen.charts.positions import Positions
from reportgen.charts.scales import Axis, Ruler
from reportgen.charts.sheet import Box, Sheet
from reportgen.charts.spec import span_of
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints

WIDTH = style.FULL
_SWARM, _LEVEL, _PADDING = 5.6, 2.8, 0.6  # heights
_TALLEST = 94.0
_MOST_STRIPS = 5
_DOT = 0.62


class _Strip(NamedTuple):
    level: str | None
    values: Floats
    colors: NDArray[np.float64]

    @property
    def height(self) -> float:
        return _SWARM if self.level is None else _LEVEL


def paint(
    sheet: Sheet, words: Words, *, swarms: list[ShapPoints], scale: Scale, usual: float, inputs: int
) -> None:
    # A figure that would be too tall names one level fewer, and then leaves out its last features.
    for most in (_MOST_STRIPS, _MOST_STRIPS - 1):
        features = [_strips(points, most, sheet.colors.accent) for points in swarms]
        heights = np.array([sum(strip.height for strip in strips) + 2 * _PADDING for strips in features])
        if heights.sum() <= _TALLEST:
            break
    count = int((heights.cumsum() <= _TALLEST).sum())
    swarms, features, heights = swarms[:count], features[:count], heights[:count]
    title = selection.among("Inputs", count, inputs, f"most important of {inputs:,}")
    top = legend.head(sheet, title, _keys(swarms, sheet.colors.accent)) + 1
    edges = top + np.cumsum([0, *heights])
    sheet.height = edges[-1] + layouts.FOOT

    names = labels.shorten_all(
        [words.label(points.feature) for points in swarms], 0.24 * sheet.width, sheet.measure
    )
    levels = [
        labels.shorten_all(
            [strip.level for strip in strips if strip.level is not None], 0.2 * sheet.width, sheet.measure
        )
        for strips in features
    ]
    left = (
        max(map(sheet.measure, names))
        + max(sheet.measure(text) + 3 for texts in levels for text in [*texts, ""])
        + 2
    )
    box = Box(left, top, sheet.width - 3.5, edges[-1])
    span = span_of([0, *(value for points in swarms for value in points.values)])
    ruler = Ruler(Axis.of_contributions(span, usual, words, scale, margin=0.02), box.left, box.right)
    axes.frame(sheet, box, axes.ticks_across(sheet, ruler), grid="")
    axes.name_axis(sheet, ruler.axis.title, ruler.start, ruler.end)
    sheet.lines([[(0, y), (box.right, y)] for y in edges[:-1]], palette.RULE, 0.5)
    marks.zero_line(sheet, ruler, box)

    dots, colors = [], []
    written = wording.amounts(span, scale, signed=True)
    for points, name, strips, texts, y in zip(
        swarms, names, features, levels, edges + _PADDING, strict=False
    ):
        sheet.text(0.3, y + strips[0].height / 2, name)
        for i, strip in enumerate(strips):
            if strip.level is not None:
                sheet.text(left - 1.5, y + strip.height / 2, texts[i], align="right", color=palette.MUTED)
            x = ruler(strip.values)
            dots.append(np.column_stack([x, y + strip.height / 2 + marks.swarm(x, strip.height - 0.9, 0.7)]))
            colors.append(strip.colors)
            low, high = map(written, span_of(strip.values.tolist()))
            subject = words.label(points.feature) + ("" if strip.level is None else f", {strip.level}")
            sheet.hover(Box(0, y, sheet.width, y + strip.height), f"{subject}: {low} to {high}")
            y += strip.height
    across, down = np.vstack(dots).T
    sheet.colored_dots(across, down, np.vstack(colors), _DOT)


def _keys(swarms: list[ShapPoints], accent: str) -> list[Key]:
    ordered = [points for points in swarms if points.ordered]
    keys = [Key("ramp", palette.VALUE_RAMP, "The input’s value, low to high")] if ordered else []
    off_axis = [label for points in ordered for label in Positions.of_bins(points.bins, points.centres).apart]
    if off_axis:
        keys.append(Key("dot", palette.CONTEXT, " or ".join(sorted(set(off_axis))).capitalize()))
    if len(ordered) < len(swarms):
        keys.append(Key("dot", accent, "The category named on the left"))
    return keys


def _strips(points: ShapPoints, most: int, accent: str) -> list[_Strip]:
    # Shuffled, always alike, so that no colour is painted over the others.
    order = np.random.default_rng(0).permutation(len(points.values))
    values, bins = np.array(points.values)[order], np.array(points.bin)[order]
    if points.ordered:
        on_axis = Positions.of_bins(points.bins, points.centres).on_axis
        shades = palette.VALUE_RAMP((on_axis.cumsum() - 1) / max(1, on_axis.sum() - 1))
        shades[~on_axis] = to_rgba(palette.CONTEXT)
        return [_Strip(None, values, shades[bins])]

    counts = np.bincount(bins, minlength=len(points.bins))
    named = np.flatnonzero(counts).tolist()
    if len(named) > most:
        candidates = [i for i in named if points.bins[i].kind != "other"]
        named = sorted(candidates, key=lambda i: -counts[i] * points.bin_means[i] ** 2)[: most - 1]
    parts = [(points.bins[i].label, bins == i) for i in sorted(named, key=lambda i: -points.bin_means[i])]
    if (rest := ~np.isin(bins, named)).any():
        parts.append(("all others", rest))
    return [_Strip(label, values[kept], np.tile(to_rgba(accent), (kept.sum(), 1))) for label, kept in parts]
