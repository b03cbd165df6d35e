"""How far the score and each input have moved from the reference."""

from functools import partial

from reportgen.charts import labels, layouts, marks, palette, style
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import DASHED, Sheet
from reportgen.charts.spec import Span
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.topics.drift.result import Shift

WIDTH = style.FULL
_STATUS = {"insufficient": "too few rows", "not_judged": "not judged"}


def paint(sheet: Sheet, words: Words, *, shifts: list[Shift], left_out: int, guides: Span) -> None:
    names = [_name(words, shift) for shift in shifts]
    write = partial(wording.metric, "psi")
    values = [shift.psi.value or 0 for shift in shifts]
    highest = max(shift.psi.high or 0 for shift in shifts)
    axis = Axis.from_zero(
        max(1.2 * max(guides), *values, min(highest, 1.5 * max(values))), "Population stability index (PSI)"
    )
    keys = [
        Key("whisker", sheet.colors.accent, "PSI, with 95% interval"),
        Key("box", palette.FAINT, "Expected from sampling alone"),
        Key("dashed", palette.MUTED, f"Moderate from {guides[0]:g}, large from {guides[1]:g}"),
    ]
    title = f"{wording.count(left_out, 'more input')} not drawn" if left_out else ""
    rows = layouts.rows(sheet, names, axis, keys, title=title, margin=30, label_share=0.3)
    sheet.boxes(rows.bars([0] * len(shifts), [shift.noise for shift in shifts], 0.5), palette.FAINT)
    uprights = [[(x, rows.box.top), (x, rows.box.bottom)] for x in rows.x(guides)]
    sheet.lines(uprights, palette.MUTED, 0.6, dashes=DASHED)
    if 0 < (scores := sum(shift.feature is None for shift in shifts)) < len(shifts):
        sheet.line([0, sheet.width], rows.box.top + scores * rows.pitch, palette.FAINT, 0.5)
    marks.estimates(sheet, [shift.psi for shift in shifts], rows.y, rows.x, sheet.colors.accent, 1.15)
    for shift, y in zip(shifts, rows.y, strict=True):
        moved = shift.status in ("moderate", "large")
        color = None if moved else palette.MUTED
        if shift.psi.value is not None:
            sheet.text(sheet.width - 18, y, write(shift.psi.value), align="right", color=color, bold=moved)
        sheet.text(
            sheet.width - 16, y, _STATUS.get(shift.status, shift.status), room=15.7, color=color, bold=moved
        )
    rows.hover(
        sheet, [f"{n}: PSI {labels.with_interval(s.psi, write)}" for n, s in zip(names, shifts, strict=True)]
    )


def _name(words: Words, shift: Shift) -> str:
    if shift.feature is not None:
        return words.label(shift.feature)
    return f"Score for {shift.output}" if words.task == "multiclass" else "The model’s score"
