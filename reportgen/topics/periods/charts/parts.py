"""Each input's part in the change of the mean prediction, as bars."""

from reportgen.charts import frames, labels, layout, marks, palette
from reportgen.charts.layout import em, to_data
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis, form_of_amounts
from reportgen.common import wording
from reportgen.results import Estimate, Scale
from reportgen.topics.periods.result import Part


def draw_parts(plot: Plot, *, parts: list[Part], others: int, total: Estimate, scale: Scale) -> None:
    ax, words, colors = plot.ax, plot.words, plot.colors
    names, found = [words.full_label(part.feature) for part in parts], [part.change for part in parts]
    meanings = {colors.raises: "Raised it", colors.lowers: "Lowered it", palette.FAINT: "Could be chance"}
    fills = [
        (colors.raises if (part.change.value or 0) > 0 else colors.lowers)
        if part.beyond_chance
        else palette.FAINT
        for part in parts
    ]
    if others:
        names.append(f"{others:,} others, together")
        rest = (total.value or 0) - sum(each.value or 0 for each in found)
        found.append(Estimate(value=rest, rows=total.rows))
        fills.append(palette.MUTED)
    names, found, fills = [*names, "The whole change"], [*found, total], [*fills, palette.MUTED]
    values = [each.value or 0 for each in found]
    ends = [0, *values, *(end or 0 for each in found for end in (each.low, each.high))]
    title = words.amount("Part of the change in the mean predicted", scale)
    axis = ValueAxis.around((min(ends), max(ends)), title, form_of_amounts(scale))
    written = wording.amounts(values, scale, signed=True)
    unit = " points" if scale == "probability" else ""
    texts = [
        f"{name}: {labels.with_interval(each, written)}{unit}"
        for name, each in zip(names, found, strict=True)
    ]
    room = max(layout.text_width()(written(value)) for value in values) + 1.5 * em()
    y = frames.rows(plot, names, axis, texts, right=room)
    width = layout.chart_width(ax)
    marks.bars(ax, 0, values, fills)
    marks.zero_line(ax, in_rows=True)
    marks.lines(
        ax, [[(x, y[-1] - 0.5) for x in to_data(ax, "x", [0, width])]], palette.FAINT, 0.5, clip_on=False
    )
    intervals, _ = marks.estimates(ax, found, y, layout.rc("text.color"), 0.6, in_rows=True)
    for row, value in enumerate(values):
        frames.write(ax, width - em() / 2, row, written(value), "right")
    for fill, meaning in meanings.items():
        if fill in fills:
            plot.key(marks.swatch(fill), meaning)
    plot.key(intervals, "95% interval")
