"""Figures against the periods, which lie at 0, 1, 2 and so on."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.results import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DOTS = 40  # with more periods, intervals are a band
State = Literal["measured", "empty", "thin", "no_outcomes"]
_WAITING = "#fdf0cf"


class Calendar(NamedTuple):
    """What every chart shows of the periods themselves."""

    labels: list[str]
    states: list[State]
    is_reference: list[bool]


class Series(NamedTuple):
    name: str
    role: Literal["observed", "model", "implied", "chance", "group"]
    estimates: list[Estimate | None]


def name_periods(ax: "Axes", labels: Sequence[str]) -> None:
    """As many names as fit, counted back from the latest. Call it once the Axes has its width."""
    ax.xaxis.grid(False)
    ax.set_xlim(-0.5, len(labels) - 0.5)
    width = max(map(layout.text_width("xtick.labelsize"), labels))
    step = math.ceil((width + layout.em()) * len(labels) / layout.points(ax, ax.bbox.width))
    places = layout.to_points(ax, "x", np.arange(len(labels)))
    inside = np.flatnonzero(np.minimum(places, layout.chart_width(ax) - places) > width / 2 + 0.5)
    named = inside[::-step][::-1].tolist()
    ax.set_xticks(named, [labels[at] for at in named])


def draw_series(
    plot: Plot,
    *,
    calendar: Calendar,
    series: Sequence[Series],
    axis: ValueAxis,
    texts: Sequence[str],
    guides: Sequence[float] = (),
    width_mm: float = layout.HALF,
    height: float = frames.SMALL,
) -> None:
    ax = plot.ax
    _frame(plot, calendar, axis, texts, width_mm, height)
    for level in guides:
        marks.guide(ax, ax.get_xlim(), (level, level))
    colors = {"observed": layout.rc("text.color"), "model": plot.colors.accent}
    colors |= {"implied": plot.colors.accent, "chance": palette.CONTEXT}
    cycle = layout.rc("axes.prop_cycle").by_key()["color"]
    for at, each in enumerate(series):
        # Beside black, a dark accent needs to be lighter to stand apart.
        color = colors.get(each.role) or cycle[at]
        if each.role in ("model", "implied") and len(series) > 1:
            color = palette.lighter(color, 0.55)
        mark = _draw_one(ax, each, color)
        if len(series) > 1 or each.role == "group":
            plot.key(mark, each.name)
    _mark_states(plot, calendar)


def draw_rows(
    plot: Plot, *, calendar: Calendar, rows: Sequence[int], axis: ValueAxis, texts: Sequence[str]
) -> None:
    _frame(plot, calendar, axis, texts, layout.HALF, frames.SMALL)
    bars = [[(x - 0.4, 0), (x - 0.4, n), (x + 0.4, n), (x + 0.4, 0)] for x, n in enumerate(rows)]
    marks.shapes(plot.ax, bars, palette.CONTEXT, linewidths=0)
    _mark_states(plot, calendar)


def _frame(
    plot: Plot, calendar: Calendar, axis: ValueAxis, texts: Sequence[str], width_mm: float, height: float
) -> None:
    frames.set_y_axis(plot.ax, axis, height, width_mm)
    name_periods(plot.ax, calendar.labels)
    plot.hover_columns(np.arange(len(texts), dtype=float), texts)


def _draw_one(ax: "Axes", series: Series, color: palette.Color) -> Any:
    """The line breaks at a period without a figure."""
    found = [each or Estimate(value=None, rows=0) for each in series.estimates]
    value, low, high = np.array([(each.value, each.low, each.high) for each in found], dtype=float).T
    x = np.arange(len(found), dtype=float)
    line = marks.line(ax, x, value, color, 0.8, linestyle=marks.DASHED if series.role == "implied" else "-")
    if len(found) <= MOST_DOTS:
        marks.estimates(ax, found, x, color, in_rows=False)
        return line
    ax.fill_between(x, low, high, color=color, alpha=0.18, linewidth=0)
    known = np.pad(~np.isnan(value), 1)
    alone = np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:])
    marks.estimates(ax, [found[at] for at in alone], x[alone], color, 0.6, in_rows=False)
    return line


def _mark_states(plot: Plot, calendar: Calendar) -> None:
    ax, bottom = plot.ax, plot.ax.get_ylim()[0]
    waiting = [state == "no_outcomes" for state in calendar.states]
    for name, chosen, color in (
        ("Reference", calendar.is_reference, palette.tint(palette.RULE, 0.7)),
        ("Outcomes lacking", waiting, _WAITING),
    ):
        for is_chosen, run in groupby(range(len(chosen)), chosen.__getitem__):
            if is_chosen:
                places = list(run)
                ax.axvspan(places[0] - 0.5, places[-1] + 0.5, color=color, linewidth=0, zorder=0)
        if any(chosen):
            plot.key(marks.swatch(color), name)
    for state, name, marker in (("thin", "Too few rows", "x"), ("empty", "No rows", "o")):
        if places := [at for at, each in enumerate(calendar.states) if each == state]:
            y = [bottom] * len(places)
            plot.key(
                marks.dots(
                    ax, places, y, palette.MUTED, marker=marker, markeredgewidth=0.6, markerfacecolor="none"
                ),
                name,
            )
