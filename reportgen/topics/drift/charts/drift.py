"""How far the score and each input have moved from the reference."""

from reportgen.charts import frames, labels, layout, marks, palette
from reportgen.charts.layout import em, to_data
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Formatter
from reportgen.topics.drift.result import Shift

_STATUS = {"insufficient": "too few rows", "not_judged": "not judged"}


def draw_drift(plot: Plot, *, shifts: list[Shift], left_out: int, guides: Span) -> None:
    ax, words = plot.ax, plot.words
    names = [_name(words, shift) for shift in shifts]
    write = METRICS["psi"].write
    values = [shift.psi.value or 0 for shift in shifts]
    highest = max(shift.psi.high or 0 for shift in shifts)
    axis = ValueAxis.from_zero(
        max(1.2 * max(guides), *values, min(highest, 1.5 * max(values))), "Population stability index (PSI)"
    )
    if left_out:
        ax.set_title(f"{wording.count(left_out, 'more input')} not drawn")
    texts = [f"{n}: PSI {labels.with_interval(s.psi, write)}" for n, s in zip(names, shifts, strict=True)]
    y = frames.rows(plot, names, axis, texts, right=13 * em(), name_share=0.3)
    width = layout.chart_width(ax)
    noise = marks.bars(ax, 0, [shift.noise for shift in shifts], palette.FAINT, 0.5)
    limits = [ax.axvline(x, color=palette.MUTED, linewidth=0.6, linestyle=marks.DASHED) for x in guides]
    if 0 < (scores := sum(shift.feature is None for shift in shifts)) < len(shifts):
        rule = [(x, scores - 0.5) for x in to_data(ax, "x", [0, width])]
        marks.lines(ax, [rule], palette.FAINT, 0.5, clip_on=False)
    estimates = marks.estimates(
        ax, [shift.psi for shift in shifts], y, plot.colors.accent, 1.15, in_rows=True
    )
    for row, shift in enumerate(shifts):
        moved = shift.has_shifted
        style = {"weight": "bold"} if moved else {"color": palette.MUTED}
        if shift.psi.value is not None:
            frames.write(ax, width - 7.9 * em(), row, write(shift.psi.value), "right", **style)
        frames.write(ax, width - 7.1 * em(), row, _STATUS.get(shift.status, shift.status), "left", **style)
    plot.key(estimates, "PSI, with 95% interval")
    plot.key(noise, "Expected from sampling alone")
    plot.key(limits[0], f"Moderate from {guides[0]:g}, large from {guides[1]:g}")


def _name(words: Formatter, shift: Shift) -> str:
    if shift.feature is not None:
        return words.full_label(shift.feature)
    return f"Score for {shift.output}" if words.task == "multiclass" else "The model’s score"
