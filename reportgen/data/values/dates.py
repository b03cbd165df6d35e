"""Reads dates in their common spellings, and refuses those that have two meanings."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.common.errors import ConfigError, DataError
from reportgen.data.cells import TRIED_FIRST, as_mask, as_text, blanked, distinct, is_text, unpadded
from reportgen.data.values.missing import without_missing
from reportgen.data.values.raw import Ambiguous, RawColumn

Dates = NDArray[np.datetime64]

_ORDERS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d")
DAY_FORMS = [
    *(order.replace("-", mark) for mark in "-/." for order in _ORDERS),
    *("%Y%m%d", "%Y-%m", "%Y年%m月%d日", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b-%Y"),
]
_TIMES = ("", *(f"{mark}%H:%M{rest}" for mark in " T" for rest in ("", ":%S", ":%SZ", ":%S.%f")))
_ZONE = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_DAY_AND_TIME = (
    r"(?s)^(?P<day>.*?)(?:(?:T|,? +)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    rf"(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[AaPp][Mm])? ?{_ZONE}?)?$"
)
# The unit that this pandas gives parsed dates, which shows when a model turns them into integers.
_PARSED = pd.to_datetime(["2000-01-01"]).dtype


def zone_of(column: RawColumn) -> str | None:
    """The time zone, or "" for text whose offsets name no one zone. None if the times have no zone."""
    if not is_text(column.cells):
        return getattr(column.cells.type, "tz", None)
    found = pc.extract_regex(unpadded(column.cells), rf":\d\d(?:\.\d+)? ?(?P<zone>{_ZONE})$")
    zones = pc.unique(pc.struct_field(found, "zone")).drop_null().to_pylist()
    return None if not zones else "UTC" if all(re.fullmatch("Z|UTC|[-+0:]+", zone) for zone in zones) else ""


def looks_like_dates(text: pa.ChunkedArray) -> bool:
    """Every cell is missing or an ISO date."""
    iso = r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]\d\d:\d\d.*)?$"
    parts = (text[:TRIED_FIRST], text)
    return not any(as_mask(pc.invert(pc.match_substring_regex(without_missing(p), iso))).any() for p in parts)


def starts_with_a_date(text: pa.ChunkedArray) -> bool:
    """Its least value, which is the same in any order of rows, is a date in some spelling."""
    least = pc.min(without_missing(text)).as_py()
    return least is not None and any(
        _parse(_split(pa.array([least]))[0].to_pylist(), form) for form in DAY_FORMS
    )


def form_of(dates: Dates, texts: pd.Categorical) -> str | None:
    """The strftime form that turns each row's date into exactly its text, if there is one."""
    by_text = np.empty(len(texts.categories) + 1, dates.dtype)
    by_text[texts.codes] = dates
    days, written = pd.DatetimeIndex(by_text[:-1]), texts.categories.tolist()
    if days.hasnans:
        return None
    likely = (
        day + time for time in _TIMES for day in DAY_FORMS if days[0].strftime(day + time) == written[0]
    )
    return next((form for form in likely if days.strftime(form).tolist() == written), None)


def read_dates(column: RawColumn) -> Dates:
    """The column as datetime64, in the clock time that it shows."""
    cells = column.cells
    if pa.types.is_timestamp(cells.type):
        dates: Dates = np.array(pc.local_timestamp(cells) if cells.type.tz else cells)
        return dates if column.typed and cells.type.unit != "s" else _in_usual_unit(dates)
    if is_text(cells) and column.source.date_format is None:
        with suppress(pa.ArrowInvalid):  # Arrow reads ISO dates, and refuses any other spelling
            without_missing(cells[:TRIED_FIRST]).cast(pa.timestamp("us"))  # to fail early
            parts = [without_missing(text).cast(pa.timestamp("us")) for text in cells.chunks]
            return _in_usual_unit(np.array(pa.chunked_array(parts)))
    texts = cells.chunks if is_text(cells) else (as_text(chunk.to_pylist()) for chunk in cells.chunks)
    days, times = zip(*(_split(without_missing(text)) for text in texts), strict=True)
    written, codes = distinct(pa.chunked_array(days))
    parsed = np.array([*_read_days(column, written, codes), None], dtype="datetime64[us]")
    return _in_usual_unit(parsed[codes] + np.concatenate(times))


def _in_usual_unit(dates: Dates) -> Dates:
    converted = dates.astype(_PARSED)
    fits = np.array_equal(converted.astype(dates.dtype), dates, equal_nan=True)  # nanoseconds end in 2262
    return converted if fits else dates


def _split(text: pa.Array) -> tuple[pa.Array, NDArray[np.timedelta64]]:
    """Each cell's day, still as text, and its time of day. Days repeat, so few are left to parse."""
    if not pc.any(pc.match_substring(text, ":")).as_py():
        return text, np.zeros(len(text), "timedelta64[us]")
    day, *clock, half = pc.extract_regex(text, _DAY_AND_TIME).flatten()
    hour, minute, second = (
        pc.fill_null(blanked(part, pc.equal(part, "")).cast(pa.float64()), 0).to_numpy() for part in clock
    )
    morning, afternoon = (as_mask(pc.equal(pc.utf8_lower(half), word)) for word in ("am", "pm"))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    return day, np.round(((hour * 60 + minute) * 60 + second) * 1e6).astype("timedelta64[us]")


def _read_days(column: RawColumn, written: list[str], codes: NDArray[Any]) -> list[datetime]:
    key, stated = column.key, column.source.date_format
    # A stated format settles what is in doubt. Other columns may be in ISO form all the same.
    forms = [day_part(stated, key), DAY_FORMS[0]] if stated else DAY_FORMS
    tried = {form: _parse(written, form) for form in forms}
    readings = [(form, days) for form, days in tried.items() if len(days) == len(written)]
    if not readings:
        raise column.fault(
            int((codes == max(map(len, tried.values()))).argmax()),
            f"which is not a date spelt like the others. Mend it, or give its form in `{key}.date_format`. "
            "A spreadsheet's serial numbers must be saved as dates.",
        )
    (first, days), *others = readings
    for second, other in others:
        if other != days and not stated:
            row = int((codes == np.not_equal(np.array(days), np.array(other)).argmax()).argmax())
            raise two_dates(column, row, first, second)
    return days


def two_dates(column: RawColumn, row: int, first: str, second: str) -> DataError:
    remedy = f'Set `{column.key}.date_format` to "{first}" or "{second}".'
    return column.fault(row, f"which can be read as two dates. {remedy}", Ambiguous)


def day_part(stated: str, key: str) -> str:
    day = re.sub(r"(T|,? +)%[HI]:%M.*", "", stated)
    codes = re.findall("%(.?)", day)
    if not codes or len(set(codes)) < len(codes) or not set(codes) <= set("aAbBdfHIjmMpSyY"):
        raise ConfigError(f"`{key}.date_format` is {stated!r}. Write it with codes such as %d/%m/%Y.")
    return day


def _parse(written: list[str], form: str) -> list[datetime]:
    """The days up to the first that is not in this form.

    Arrow's strptime would put 1/2/24 in the year 24, and pandas would take "today" for a date.
    """
    days = []
    for text in written:
        if form == "%Y%m%d" and len(text) != 8:  # 2024131 could be in January or lack a digit
            break
        try:
            days.append(datetime.strptime(text, form))
        except ValueError:
            break
    return days
