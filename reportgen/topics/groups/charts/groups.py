"""A few metrics for each group, side by side, with their intervals."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.charts import frames, labels, layout, marks, palette, selection
from reportgen.charts.layout import em, rc, text_width
from reportgen.charts.plot import Plot
from reportgen.charts.scales import Form, ValueAxis
from reportgen.charts.spec import Span, span_of
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.text import clean
from reportgen.results import Estimate
from reportgen.topics.groups.result import Breakdown, Group

_MOST_GROUPS = 20
_MOST_STEPS = 48  # fill a page
_MOST_EMPTY = 3
_PANELS = 3
_NAME_SHARE = 0.3  # of the width
_HEADINGS = -1  # their row


def draw_groups(plot: Plot, *, breakdown: Breakdown, positive: str | None) -> None:
    """`positive` is the class that a binary model's error rates are about."""
    ax, words = plot.ax, plot.words
    sizes = [
        np.inf if group.levels == breakdown.reference or group.is_notable else group.rows
        for group in breakdown.groups
    ]
    judged = sum(group.sufficient or group.is_notable for group in breakdown.groups)
    most = min(judged if len(sizes) - judged > _MOST_EMPTY else len(sizes), _MOST_GROUPS)
    if breakdown.ordered:  # a step left out of a scale would go unnoticed
        most = _MOST_STEPS
    groups = [breakdown.groups[i] for i in selection.largest(sizes, most)]
    present = [
        name
        for name in breakdown.telling_metrics(words.task)
        if any(_estimate(g, name).value is not None for g in groups)
    ]
    metrics = present[: _PANELS if em() < 1.5 * layout.FONT_SIZE else 2]

    title = " and ".join(breakdown.labels)
    if len(groups) < len(sizes):
        title += f": {len(groups)} of {len(sizes)} groups"
    ax.set_title(title)
    layout.set_size(ax, layout.FULL, len(groups) * (2.1 if len(groups) <= 12 else 1.7))
    frames.name_rows(ax, _names(layout.chart_width(ax), breakdown, groups), _NAME_SHARE)
    layout.fit_width(ax)
    counts = [f"{group.rows:,}" for group in groups]
    names_end = layout.points(ax, ax.bbox.x0)
    left = names_end + max(map(text_width(), [*counts, "Rows"])) + 3
    edges = np.linspace(left, layout.chart_width(ax), len(metrics) + 1)

    for name, start, end in zip(metrics, edges + 1.7 * em(), edges[1:], strict=False):
        panel = ax
        if name != metrics[0]:
            panel = ax.figure.add_axes((0, 0, 1, 1), yticks=[], ylim=ax.get_ylim())
        estimates = _panel(replace(plot, ax=panel), name, groups, (start, end))
        plot.legend = [(estimates, "Estimate, with 95% interval")]
        label, room, measure = METRICS[name].label, end - start - 1, text_width(weight="bold")
        heading = label + _qualifier(name, breakdown.selected_class, positive)
        if name != "selection_rate" and measure(clean(heading)) > room:
            heading = label
        frames.write(panel, start, _HEADINGS, layout.shortened([heading], room, measure)[0], weight="bold")

    if not metrics:
        ax.set(xticks=[], frame_on=False)
    # The names stay at the chart's edge, with the counts between them and the first panel.
    ax.tick_params(axis="y", pad=rc("ytick.major.pad") + layout.points(ax, ax.bbox.x0) - names_end)
    for y, count in [(_HEADINGS, "Rows"), *enumerate(counts)]:
        frames.write(ax, left, y, count, "right", color=palette.MUTED)


def _qualifier(metric: str, selected: str | None, positive: str | None) -> str:
    """What a reader could get the wrong way round: a rate's class, or the sign of the bias."""
    if selected and metric == "selection_rate":
        return f": “{selected}”"
    if selected not in (None, positive) and metric in ("false_positive_rate", "false_negative_rate"):
        return f": “{positive}”"
    return " (predicted − observed)" if metric == "bias" else ""


def _estimate(group: Group, metric: str) -> Estimate:
    unknown = Estimate(value=None, rows=group.rows)
    return group.metrics.get(metric, unknown) if group.sufficient else unknown


def _names(width: float, breakdown: Breakdown, groups: list[Group]) -> list[str]:
    mark = " (reference)"
    measure = text_width("ytick.labelsize")
    room = (_NAME_SHARE * width - measure(mark)) / len(breakdown.columns) - em() / 2
    columns = [
        labels.shorten_all(levels, room, measure)
        for levels in zip(*(wording.group_levels(breakdown.labels, g.levels) for g in groups), strict=True)
    ]
    return [
        ", ".join(levels) + (mark if group.levels == breakdown.reference else "")
        for group, levels in zip(groups, zip(*columns, strict=True), strict=True)
    ]


def _panel(plot: Plot, metric: str, groups: list[Group], edges: Span) -> Any:
    """The values in a column, then bars from zero: 0% beside 6% must not look like parity.

    Returns the mark for the legend.
    """
    ax, words, color = plot.ax, plot.words, plot.colors.accent
    is_share = METRICS[metric].is_share or (
        metric in ("mean_prediction", "mean_observed") and words.in_percent
    )
    found = [_estimate(group, metric) for group in groups]
    ends = [end for e in found for end in (e.value, e.low, e.high) if end is not None]
    write = wording.percent if is_share else METRICS[metric].format_for(ends)
    texts = [None if estimate.value is None else write(estimate.value) for estimate in found]
    column = edges[0] + max(map(text_width(), filter(None, texts)))
    low, high = span_of([0, *ends])
    form: Form = "percent" if is_share else "number"
    axis = ValueAxis.from_zero(high, "", form) if low == 0 else ValueAxis.around((low, high), "", form)
    start = column + em()
    layout.place(ax, start, edges[1] - em())
    frames.set_x_axis(ax, axis, within=edges)
    marks.bars(ax, 0, [estimate.value or 0 for estimate in found], palette.lighter(color, 0.87), 0.5)
    marks.zero_line(ax, in_rows=True)
    for y, (group, text) in enumerate(zip(groups, texts, strict=True)):
        if text is None:
            [reason] = layout.shortened([group.why_unknown(metric)], edges[1] - start - 4, text_width())
            frames.write(ax, start + 3, y, reason, color=palette.MUTED)
        else:
            frames.write(ax, column, y, text, "right")
    hovers = [
        f"{', '.join(group.levels)}: {METRICS[metric].label} {labels.with_interval(estimate, write)}"
        for group, estimate in zip(groups, found, strict=True)
    ]
    plot.hover_rows(hovers, edges)
    return marks.estimates(ax, found, np.arange(len(found), dtype=float), color, 1.1, in_rows=True)
