"""Plain curves for the inputs that have no figure, as coordinates for the page to draw."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.charts.positions import Positions
from reportgen.charts.spec import Span, span_of
from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.sections.classes import grouped
from reportgen.topics import Results
from reportgen.topics.features.result import Effect, MeanCurve

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 308, 10, 100  # within the template's viewBox
_MOST = 400  # curves, so that the page stays small
_NAMED_LEVELS = 5


@dataclass(frozen=True)
class Sketch:
    output: str | None
    sentence: str
    line: str
    points: list[tuple[float, float, str]]
    ticks: list[tuple[float, str]]
    labels: list[tuple[float, str, str]]  # x, anchor and text


def sketches(results: Results, words: Formatter, drawn: Collection[str]) -> dict[str, list[Sketch]]:
    curves: list[Effect | MeanCurve] = [each for each in results.effects if each.feature not in drawn]
    curves = [*curves, *results.further_curves][:_MOST]
    # On the scale of the leading curves too, so that a weak effect looks weak.
    span = span_of(value for each in (*results.effects, *curves) for value in each.mean)
    by_feature = grouped(curves, lambda curve: curve.feature, lambda curve: max(curve.mean) - min(curve.mean))
    return {name: [_sketch(curve, span, words) for curve in own] for name, own in by_feature.items()}


def _sketch(curve: Effect | MeanCurve, span: Span, words: Formatter) -> Sketch:
    name, count = curve.feature, len(curve.grid)
    x = np.linspace(_LEFT, _RIGHT, 2 * count + 1)[1::2]
    on_line = Positions.of_grid(curve.grid).on_axis if curve.ordered else np.zeros(count, bool)
    if on_line.sum() > 1:
        values = Positions.of_grid(curve.grid).values[on_line]
        x[on_line] = np.interp(values, values[[0, -1]], (_LEFT, _RIGHT - 45 * int(not on_line.all())))
        x[~on_line] = _RIGHT
    y = np.interp(curve.mean, span, (_BOTTOM, _TOP)) if span[0] < span[1] else np.full(count, _BOTTOM)
    xs, ys, write = x.round(1).tolist(), y.round(1).tolist(), words.predictions(curve.mean)
    texts = [
        f"{words.value(name, value)}: {write(mean)}"
        for value, mean in zip(curve.grid, curve.mean, strict=True)
    ]
    low, high = int(np.argmin(curve.mean)), int(np.argmax(curve.mean))
    sentence = f"It stays at {write(curve.mean[0])}."
    if write(curve.mean[low]) != write(curve.mean[high]):
        lowest, highest = (
            f"{write(curve.mean[at])} at {words.quoted_value(name, curve.grid[at])}" for at in (low, high)
        )
        sentence = f"It ranges from {lowest} to {highest}."
    if curve.levels_left_out:
        sentence += f" That leaves out {wording.count(curve.levels_left_out, 'rarer value')}."
    named = (
        {at: "middle" for at in range(count)}
        if count <= _NAMED_LEVELS and not on_line.any()
        else {0: "start", count - 1: "end"}
    )
    return Sketch(
        output=curve.output,
        sentence=sentence,
        line=" ".join(f"{xs[at]},{ys[at]}" for at in np.flatnonzero(on_line)),
        points=list(zip(xs, ys, texts, strict=True)),
        ticks=[
            (place, words.bare_predictions(span)(end))
            for place, end in zip((_BOTTOM, _TOP), span, strict=True)
        ],
        labels=[
            (xs[at], anchor, wording.shorten(words.bare_value(name, curve.grid[at]), 48 / len(named)))
            for at, anchor in named.items()
        ],
    )
