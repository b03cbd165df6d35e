"""Every feature's SHAP values, a dot for each row. A categorical feature has a labelled strip per level."""

from typing import NamedTuple

import numpy as np

from reportgen.charts import frames, layout, marks, palette, selection
from reportgen.charts.layout import em, rc, text_width, to_data, to_points
from reportgen.charts.plot import Plot
from reportgen.charts.positions import Positions
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints

_SWARM, _LEVEL, _PADDING = 2.44, 1.22, 0.26  # heights in em, the unit of y
_TALLEST = 41.0
_MOST_STRIPS = 5
_DOT = 0.62


class _Strip(NamedTuple):
    level: str | None
    values: Floats
    colors: Floats

    @property
    def height(self) -> float:
        return _SWARM if self.level is None else _LEVEL


def draw_beeswarm(plot: Plot, *, swarms: list[ShapPoints], scale: Scale, usual: float, inputs: int) -> None:
    ax, words = plot.ax, plot.words
    # A chart that would be too tall names one level fewer, and then leaves out its last features.
    for most in (_MOST_STRIPS, _MOST_STRIPS - 1):
        features = [_strips(points, most, palette.tint(plot.colors.accent, 1)) for points in swarms]
        heights = np.array([sum(strip.height for strip in strips) + 2 * _PADDING for strips in features])
        if heights.sum() <= _TALLEST:
            break
    count = int((heights.cumsum() <= _TALLEST).sum())
    swarms, features, heights = swarms[:count], features[:count], heights[:count]
    ax.set_title(selection.among("Inputs", count, inputs, f"most important of {inputs:,}"))
    edges = np.cumsum([0, *heights])
    layout.set_size(ax, layout.FULL, edges[-1])
    width, measure = layout.chart_width(ax), text_width()
    names = layout.shortened([words.full_label(points.feature) for points in swarms], 0.24 * width, measure)

    middles = [
        top + _PADDING + np.cumsum([s.height for s in strips]) - [s.height / 2 for s in strips]
        for strips, top in zip(features, edges, strict=False)
    ]
    level_y, level_names = [], []
    for points, strips, rows in zip(swarms, features, middles, strict=True):
        if not points.ordered:
            level_y += rows.tolist()
            levels = [strip.level or "" for strip in strips]
            level_names += layout.shortened(levels, 0.2 * width, text_width("ytick.labelsize"))
    ax.grid(False)
    ax.set_yticks(level_y, level_names)
    ax.set_ylim(edges[-1], 0)
    layout.fit_width(ax, left=max(map(measure, names)) + em())
    span = span_of([0, *(value for points in swarms for value in points.values)])
    frames.set_x_axis(ax, ValueAxis.of_contributions(span, usual, words, scale, margin=0.02))
    across = to_data(ax, "x", [0, width])
    ax.hlines(edges[:-1], across[0], ax.get_xlim()[1], palette.RULE, linewidth=0.5, clip_on=False, zorder=1)
    marks.zero_line(ax, in_rows=True)

    y = []
    written = wording.amounts(span, scale, signed=True)
    for points, name, strips, rows in zip(swarms, names, features, middles, strict=True):
        frames.write(ax, layout.EDGE, rows[0], name)
        for strip, middle in zip(strips, rows, strict=True):
            offsets = marks.swarm(to_points(ax, "x", strip.values), (strip.height - 0.4) * em())
            y.append(middle + offsets / em())
            low, high = map(written, span_of(strip.values.tolist()))
            subject = words.full_label(points.feature) + ("" if strip.level is None else f", {strip.level}")
            ends = (middle - strip.height / 2, middle + strip.height / 2)
            plot.hover(across, ends, f"{subject}: {low} to {high}")
    strips = [strip for strips in features for strip in strips]
    x, fills = np.hstack([strip.values for strip in strips]), np.vstack([strip.colors for strip in strips])
    ax.scatter(x, np.hstack(y), (_DOT * rc("lines.markersize")) ** 2, fills, linewidths=0, zorder=2)

    ordered = [points for points in swarms if points.ordered]
    if ordered:
        plot.key(marks.gradient(palette.ramp(palette.LOW_TO_HIGH)), "The input’s value, low to high")
    off_axis = {label for points in ordered for label in Positions.of_bins(points.bins, points.centres).apart}
    if off_axis:
        plot.key(marks.dots(ax, [], [], palette.CONTEXT), " or ".join(sorted(off_axis)).capitalize())
    if len(ordered) < len(swarms):
        plot.key(marks.dots(ax, [], [], plot.colors.accent), "The category named on the left")


def _strips(points: ShapPoints, most: int, accent: palette.Color) -> list[_Strip]:
    # Shuffled, always alike, so that no colour is painted over the others.
    order = np.random.default_rng(0).permutation(len(points.values))
    values, bins = np.array(points.values)[order], np.array(points.bin)[order]
    if points.ordered:
        on_axis = Positions.of_bins(points.bins, points.centres).on_axis
        shades = palette.ramp(palette.LOW_TO_HIGH)((on_axis.cumsum() - 1) / max(1, on_axis.sum() - 1))[:, :3]
        shades[~on_axis] = palette.tint(palette.CONTEXT, 1)
        return [_Strip(None, values, shades[bins])]

    counts = np.bincount(bins, minlength=len(points.bins))
    named = np.flatnonzero(counts).tolist()
    if len(named) > most:
        candidates = [i for i in named if points.bins[i].kind != "other"]
        named = sorted(candidates, key=lambda i: -counts[i] * points.bin_means[i] ** 2)[: most - 1]
    parts = [(points.bins[i].label, bins == i) for i in sorted(named, key=lambda i: -points.bin_means[i])]
    if (rest := ~np.isin(bins, named)).any():
        parts.append(("all others", rest))
    return [_Strip(label, values[kept], np.tile(accent, (kept.sum(), 1))) for label, kept in parts]
