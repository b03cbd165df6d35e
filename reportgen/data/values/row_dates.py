"""Reads `data.date`. No model gets these dates, so a bad one is counted and need not stop the run."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.core.arrays import Mask
from reportgen.data.cells import distinct, is_text, spell
from reportgen.data.values.dates import DAY_FORMS, Dates, day_part, two_dates
from reportgen.data.values.missing import without_missing
from reportgen.data.values.raw import RawColumn
from reportgen.results import Every

_TIME = r"(?:T|,? +|:)\d\d?:\d\d.*$"
_WEEK, _QUARTER = "2026-W07", "2026-Q1"  # forms that strptime lacks
_MONTHS = ("%Y-%m", "%b-%Y", "%Y%m", "%Y/%m", "%YM%m", "%m/%Y", "%m-%Y", "%m.%Y", "%b %Y", "%B %Y", "%b-%y")
_STEPS: dict[str, Every] = {
    **dict.fromkeys((*DAY_FORMS, "%B %d %Y", "%d %b %y", "%d%b%y", "%a, %d %b %Y", "%A, %B %d, %Y"), "day"),
    **dict.fromkeys((*_MONTHS, "%b%Y", "%Y-%b", "%Y年%m月"), "month"),
    _WEEK: "week",
    _QUARTER: "quarter",
    "%Y": "year",
}
_DIGITS = {"%Y%m%d": 8, "%Y%m": 6}  # with fewer, 2024131 could be in January or lack a digit
_SAMPLE = 200  # values on which every form is tried
_FEW = 0.01  # of the rows: so many may be slips
_OUTWEIGHS = 10  # times as many rows must speak for one order of day and month as for the other
_EARLIEST, _LATEST = np.datetime64("1901-01-02"), np.datetime64("2098-12-31")
_FAR = np.timedelta64(3660, "D")  # a census every ten years has no such gap


@dataclass(frozen=True, eq=False)
class RowDates:
    days: Dates  # NaT where a row has no usable date; a month, quarter or year is its first day
    step: Every  # what the column tells apart
    unreadable: Mask
    placeholders: Mask


def read_row_dates(column: RawColumn, kept: Mask) -> RowDates:
    """By the clock that the column shows. Rows that are not `kept` get no date."""
    cells = column.cells
    step: Every = "day"
    if pa.types.is_timestamp(cells.type):
        days = np.array(pc.local_timestamp(cells) if cells.type.tz else cells).astype("datetime64[D]")
        unreadable = np.zeros(len(days), bool)
    else:
        if is_text(cells):
            cells = pc.replace_substring_regex(without_missing(cells), _TIME, "")
        values, codes = distinct(cells)
        codes = np.where(kept, codes, -1)
        found, step = _read(column, list(map(spell, values)), codes)
        days = np.append(found, np.datetime64("NaT", "D"))[codes]
        unreadable = np.isnat(days) & (codes >= 0)
    days[~kept] = np.datetime64("NaT", "D")
    placeholders = _placeholders(days)
    days[placeholders] = np.datetime64("NaT", "D")
    usable = np.count_nonzero(~np.isnat(days))
    if unreadable.sum() > usable:
        raise column.fault(
            int(unreadable.argmax()),
            "which is not a date, nor are most of its values. Correct `data.date`, or give their form in "
            "`data.date_format`. Serial numbers, such as a spreadsheet's, must be saved as dates.",
        )
    if not usable:
        raise DataError(f"{column.title} holds no date from 1901 to 2098. Correct `data.date`, or fill it.")
    return RowDates(days, step, unreadable, placeholders)


def _read(column: RawColumn, texts: list[str], codes: NDArray[np.int32]) -> tuple[Dates, Every]:
    """The commonest form first, then others for what is left: exports are often joined."""
    rows = np.bincount(codes[codes >= 0], minlength=len(texts))
    written, found = np.array(texts, object), np.full(len(texts), "NaT", "datetime64[D]")
    forms, steps = list(_STEPS), []
    if stated := column.source.date_format:
        stated = day_part(stated, column.key)
        found = _parse(written, stated)
        if not np.isnat(found).all():
            steps.append(_STEPS.get(stated, "day"))
            forms = [DAY_FORMS[0]]
    while len(left := np.flatnonzero(np.isnat(found) & (rows > 0))):
        sample = np.sort(written[left])[:: -(-len(left) // _SAMPLE)]
        tried = {
            form: _parse(written[left], form) for form in forms if not np.isnat(_parse(sample, form)).all()
        }
        if not tried:
            break
        held = rows[left]
        best = max(tried, key=lambda form: held[~np.isnat(tried[form])].sum())
        days, fits = tried[best], ~np.isnat(tried[best])
        forms.remove(best)
        is_slip = bool(steps) and held[fits].sum() < _FEW * rows.sum()
        for form, other in tried.items():
            also = ~np.isnat(other)
            if (differs := fits & also & (days != other)).any():
                forms.remove(form)
                ours, theirs = held[fits & ~also].sum(), held[also & ~fits].sum()
                if ours > _OUTWEIGHS * theirs and ours >= _FEW * held[fits].sum():
                    continue
                if not is_slip:
                    raise two_dates(column, int((codes == left[differs.argmax()]).argmax()), best, form)
                fits[:] = False
        if not steps or _STEPS[best] == steps[0]:  # a bare year among days says too little
            found[left[fits]] = days[fits]
            steps.append(_STEPS[best])
    return found, steps[0] if steps else "day"


def _parse(texts: NDArray[np.object_], form: str) -> Dates:
    return np.array([_day(text, form) for text in texts], "datetime64[D]")


def _day(text: str, form: str) -> date | None:
    """
    >>> [str(_day(*each)) for each in (("Q3 2026", _QUARTER), ("2026-W01", _WEEK), ("20263", "%Y%m"))]
    ['2026-07-01', '2025-12-29', 'None']
    """
    with suppress(ValueError):
        if form == _QUARTER:
            if found := re.fullmatch(r"(?i)(\d{4})[-/ ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})", text):
                return date(int(found[1] or found[4]), 3 * int(found[2] or found[3]) - 2, 1)
        elif form == _WEEK:
            if found := re.fullmatch(r"(?i)(\d{4})[- ]?W(\d\d?)", text):
                return date.fromisocalendar(int(found[1]), int(found[2]), 1)
            if re.fullmatch(r"\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d", text):  # a week of pandas: go by its middle
                return date.fromordinal(date.fromisoformat(text[:10]).toordinal() + 3)
        elif len(text) == _DIGITS.get(form, len(text)):
            return datetime.strptime(text, form).date()
    return None


def _placeholders(days: Dates) -> Mask:
    """Dates such as 9999-12-31, and a few that lie over ten years from all others, such as 1970-01-01."""
    beyond = (days < _EARLIEST) | (days > _LATEST)
    usable = np.flatnonzero(~beyond & ~np.isnat(days))
    offsets = (days[usable] - _EARLIEST).astype(np.intp)
    held = np.bincount(offsets)
    seen = np.flatnonzero(held)
    stretches = np.split(seen, np.flatnonzero(np.diff(seen) > _FAR.astype(int)) + 1)
    main = max(stretches, key=lambda each: (len(each), held[each].sum()))
    for stretch in stretches:
        if stretch is not main and (
            held[stretch].sum() < _FEW * len(usable) or len(stretch) <= 2 < len(main)
        ):
            beyond[usable[(offsets >= stretch[0]) & (offsets <= stretch[-1])]] = True
    return beyond
