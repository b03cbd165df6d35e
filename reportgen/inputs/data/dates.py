"""Reads dates in their common spellings, and refuses those that have two meanings."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import ConfigError
from reportgen.inputs.data.cells import as_mask, as_text, is_text, tidy
from reportgen.inputs.data.raw import Ambiguous, RawColumn, without_gaps

Dates = NDArray[np.datetime64]

_DAYS = [
    *(
        mark.join(parts)
        for mark in "/-"
        for parts in (["%d", "%m", "%Y"], ["%m", "%d", "%Y"], ["%Y", "%m", "%d"])
    ),
    *(
        mark.join(parts)
        for mark in "/-"
        for parts in (["%d", "%m", "%y"], ["%m", "%d", "%y"], ["%y", "%m", "%d"])
    ),
    *("%d.%m.%Y", "%m.%d.%Y", "%Y.%m.%d", "%d.%m.%y", "%y.%m.%d", "%Y%m%d", "%Y-%m", "%Y年%m月%d日"),
    *(
        "%d %b %Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%b %d %Y",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%b-%Y",
    ),
]
_CLOCKS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p"]
_TIMES = ["", *(" " + clock for clock in _CLOCKS), *("T" + clock for clock in _CLOCKS[:3])]
_ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"
# The unit that this pandas gives parsed dates, which shows when a model turns them into integers.
_PARSED = pd.to_datetime(["2000-01-01"]).dtype


def has_zone(column: RawColumn) -> bool:
    if is_text(column.cells):
        return bool(pc.any(pc.match_substring_regex(tidy(column.cells), _ZONE)).as_py())
    return getattr(column.cells.type, "tz", None) is not None


def looks_like_dates(text: pa.ChunkedArray) -> bool:
    """Every cell is a gap or starts as an ISO date."""
    for part in (text.slice(0, 64), text):
        dated = pc.match_substring_regex(without_gaps(part), r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$")
        if as_mask(pc.invert(dated)).any():
            return False
    return True


def read_dates(column: RawColumn) -> Dates:
    """The column as datetime64, in the clock time that it shows."""
    cells = column.cells
    if pa.types.is_timestamp(cells.type):
        dates: Dates = np.array(pc.local_timestamp(cells) if cells.type.tz else cells)
        return dates if column.origin.opened.typed and cells.type.unit != "s" else _in_usual_unit(dates)
    if not is_text(cells):  # such as 20240131
        cells = pa.chunked_array([as_text(chunk.to_pylist()) for chunk in cells.chunks])
    encoded = pc.dictionary_encode(without_gaps(cells)).combine_chunks()
    codes = pc.fill_null(encoded.indices, -1).to_numpy()
    written = pd.Index(pc.replace_substring_regex(encoded.dictionary, _ZONE, r"\1").to_pandas())
    return _in_usual_unit(
        np.append(_parse_distinct(column, written, codes), np.datetime64("NaT", "us"))[codes]
    )


def _in_usual_unit(dates: Dates) -> Dates:
    converted = dates.astype(_PARSED)
    fits = np.array_equal(converted.astype(dates.dtype), dates, equal_nan=True)  # nanoseconds end in 2262
    return converted if fits else dates


def _parse_distinct(column: RawColumn, written: pd.Index, codes: NDArray[np.int32]) -> Dates:
    key, stated = column.origin.key, column.origin.source.date_format
    readings: dict[str, Dates] = {}
    faulty = 0
    # A stated format settles what is in doubt. Other columns may be in ISO form all the same.
    for day in [re.sub("%z$", "", stated).strip(), "%Y-%m-%d"] if stated else _DAYS:
        try:
            dates = _parse(written, day)
        except (ValueError, re.error):
            raise ConfigError(
                f"`{key}.date_format` is {stated!r}. Write it with codes such as %d/%m/%Y."
            ) from None
        if np.isnat(dates).any():
            faulty = max(faulty, int(np.isnat(dates).argmax()))
        elif stated:
            return dates
        else:
            readings[day] = dates
    if not readings:
        raise column.fault(
            int((codes == faulty).argmax()),
            f"which is not a date spelt like the others. Mend it, or give its form in `{key}.date_format`. "
            "A spreadsheet's serial numbers must be saved as dates.",
        )
    (first, dates), *others = readings.items()
    for second, other in others:
        if (other != dates).any():
            raise column.fault(
                int((codes == (other != dates).argmax()).argmax()),
                f'which can be read as two dates. Set `{key}.date_format` to "{first}" or "{second}".',
                Ambiguous,
            )
    return dates


def _parse(written: pd.Index, day: str) -> Dates:
    """Read days spelt one way, each with or without a time. NaT from the first that does not fit."""
    dates = np.full(len(written), np.datetime64("NaT", "us"))
    forms = [day] if re.search("%[HI]", day) else [day + time for time in _TIMES]
    while (left := np.flatnonzero(np.isnat(dates))).size:
        fitting = next((form for form in forms if not np.isnat(_as(written[left[:1]], form)[0])), None)
        if fitting is None:
            break
        forms.remove(fitting)
        dates[left] = _as(written[left], fitting)
    return dates


def _as(written: pd.Index, form: str) -> Dates:
    # pandas reads "now" and "today" under any format, and 2024131 as if a zero had been dropped.
    plausible = written.str.contains(
        r"^\d{8}(?:\D|$)" if form.startswith("%Y%m%d") and "%d%" not in form else r"\d"
    )
    return pd.to_datetime(written.where(plausible), format=form, errors="coerce").to_numpy("datetime64[us]")  # type: ignore[no-any-return]
