"""A few metrics for each group, side by side, with their intervals."""

import numpy as np

from reportgen.charts import axes, labels, legend, marks, palette, selection, style
from reportgen.charts.layouts import Rows
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis, Form, Ruler
from reportgen.charts.sheet import LINE, Box, Sheet
from reportgen.charts.spec import span_of
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.results import Estimate
from reportgen.topics.groups.result import Breakdown, Group

WIDTH = style.FULL
_MOST_GROUPS = 20
_MOST_STEPS = 48  # fill a page
_MOST_EMPTY = 3
_PANELS = 3


def paint(sheet: Sheet, words: Words, *, breakdown: Breakdown, positive: str | None) -> None:
    """`positive` is the class that a binary model's error rates are about."""
    sizes = [
        np.inf if group.levels == breakdown.reference or group.is_notable else group.rows
        for group in breakdown.groups
    ]
    judged = sum(group.sufficient or group.is_notable for group in breakdown.groups)
    most = min(judged if len(sizes) - judged > _MOST_EMPTY else len(sizes), _MOST_GROUPS)
    if breakdown.ordered:  # a gap in a scale would go unnoticed
        most = _MOST_STEPS
    groups = [breakdown.groups[i] for i in selection.largest(sizes, most)]
    present = [
        name
        for name in breakdown.telling_metrics(words.task)
        if any(_estimate(g, name).value is not None for g in groups)
    ]
    metrics = present[: _PANELS if sheet.zoom < 1.5 else 2]

    title = " and ".join(breakdown.labels)
    if len(groups) < len(sizes):
        title += f": {len(groups)} of {len(sizes)} groups"
    top = (
        legend.head(sheet, title, [Key("whisker", sheet.colors.accent, "Estimate, with 95% interval")])
        + LINE
        + 2.4
    )
    pitch = 4.8 if len(groups) <= 12 else 3.9
    y = top + pitch * (np.arange(len(groups)) + 0.5)
    bottom = top + pitch * len(groups)
    sheet.height = bottom + 4.6
    left = axes.name_rows(sheet, _names(sheet, breakdown, groups), y, 0.3 * sheet.width)
    counts = [f"{group.rows:,}" for group in groups]
    left += max(map(sheet.measure, [*counts, "Rows"])) + 0.5
    sheet.text(left, top - 2.2, "Rows", align="right", color=palette.MUTED)
    for middle, count in zip(y, counts, strict=True):
        sheet.text(left, middle, count, align="right", color=palette.MUTED)

    edges = np.linspace(left, sheet.width, len(metrics) + 1)
    for name, start, end in zip(metrics, edges + 4, edges[1:], strict=False):
        label, room = wording.METRIC_LABELS[name], end - start - 0.3
        heading = label + _qualifier(name, breakdown.selected_class, positive)
        if name != "selection_rate" and sheet.measure(labels.clean(heading), bold=True) > room:
            heading = label
        sheet.text(start, top - 2.2, heading, room=room, bold=True)
        _panel(sheet, words, name, groups, Box(start, top, end, bottom), y, pitch)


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


def _names(sheet: Sheet, breakdown: Breakdown, groups: list[Group]) -> list[str]:
    mark = " (reference)"
    room = (0.3 * sheet.width - sheet.measure(mark)) / len(breakdown.columns) - 1
    columns = [
        labels.shorten_all(levels, room, sheet.measure)
        for levels in zip(*(wording.group_levels(breakdown.labels, g.levels) for g in groups), strict=True)
    ]
    return [
        ", ".join(levels) + mark * (group.levels == breakdown.reference)
        for group, levels in zip(groups, zip(*columns, strict=True), strict=True)
    ]


def _panel(
    sheet: Sheet, words: Words, metric: str, groups: list[Group], box: Box, y: Floats, pitch: float
) -> None:
    """The values in a column, then bars from zero: 0% beside 6% must not look like parity."""
    is_share = metric in wording.SHARE_METRICS or (
        metric in ("mean_prediction", "mean_observed") and words.in_percent
    )
    found = [_estimate(group, metric) for group in groups]
    ends = [end for e in found for end in (e.value, e.low, e.high) if end is not None]
    write = wording.percent if is_share else wording.metric_format(metric, ends)
    texts = [None if estimate.value is None else write(estimate.value) for estimate in found]
    column = box.left + max(sheet.measure(text) for text in texts if text)
    low, high = span_of([0, *ends])
    form: Form = "percent" if is_share else "number"
    axis = Axis.from_zero(high, "", form) if low == 0 else Axis.around((low, high), "", form)
    ruler = Ruler(axis, column + 2.2, max(column + 6, box.right - 2.5))
    inner = box._replace(left=ruler.start, right=ruler.end)
    axes.frame(sheet, inner, axes.ticks_across(sheet, ruler, (box.left, box.right - 0.2)), grid="x")
    bars = Rows(inner, ruler, y, pitch).bars([0] * len(found), [e.value or 0 for e in found], 0.5)
    sheet.boxes([bar for bar in bars if bar.left != bar.right], palette.lighter(sheet.colors.accent, 0.87))
    marks.zero_line(sheet, ruler, inner)
    marks.estimates(sheet, found, y, ruler, sheet.colors.accent, 1.1)
    for group, estimate, text, middle in zip(groups, found, texts, y, strict=True):
        if text is None:
            sheet.text(
                ruler.start + 1,
                middle,
                group.why_unknown(metric),
                room=box.right - ruler.start - 1,
                color=palette.MUTED,
            )
        else:
            sheet.text(column, middle, text, align="right")
        subject = f"{', '.join(group.levels)}: {wording.METRIC_LABELS[metric]}"
        row = box._replace(top=middle - pitch / 2, bottom=middle + pitch / 2)
        sheet.hover(row, f"{subject} {labels.with_interval(estimate, write)}")
