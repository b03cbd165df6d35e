"""Reads numbers exactly, whichever decimal and thousands marks they are written with."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.arrays import Floats
from reportgen.data.cells import TRIED_FIRST, as_mask, distinct, is_text
from reportgen.data.numerals import holds, plain_numbers, written_numbers
from reportgen.data.values.missing import declared_numbers, without_missing
from reportgen.data.values.raw import Ambiguous, RawColumn, RawTable

# With the words that spreadsheets save in German, French, Spanish, Portuguese, Italian and Dutch.
TRUTHS = {
    **dict.fromkeys(("true", "t", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True),
    **dict.fromkeys(("false", "f", "falsch", "faux", "falso", "onwaar"), False),
}


class _NotANumber(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def read_numbers(column: RawColumn) -> Floats:
    """The column as float64, with NaN where missing. True and false count as 1 and 0."""
    cells = column.cells
    if pa.types.is_timestamp(cells.type):
        if cells.null_count == len(cells):
            return np.full(len(cells), np.nan)
        raise column.fault(
            pc.index(cells.is_valid(), True).as_py(), "a date where a number is needed. Convert it."
        )
    if pa.types.is_decimal(cells.type):  # through text, which rounds correctly
        cells = cells.cast(pa.string())
    elif is_text(cells):
        try:
            return _from_text(column, accounting=True)
        except _NotANumber as fault:
            return _from_truths(column, fault.row)
    return np.array(cells.cast(pa.float64(), safe=False), dtype=float)


def numbers_if_all(column: RawColumn) -> Floats | None:
    """A text column's numbers, or None if any cell is neither a number nor missing."""
    try:
        return _from_text(column, accounting=False)
    except _NotANumber:
        return None


def _from_truths(column: RawColumn, faulty_row: int) -> Floats:
    words, codes = distinct(pc.utf8_lower(without_missing(column.cells)))
    if TRUTHS.keys() >= set(words) and words != ["f"]:  # F alone is as likely to be a sex
        return np.asarray(np.array([*map(TRUTHS.get, words), np.nan], dtype=float).take(codes))
    raise column.unreadable(faulty_row, "a number")


def _from_text(column: RawColumn, *, accounting: bool) -> Floats:
    numbers = _only_reading(column, accounting)
    if (stored := column.stored_numbers) is not None:
        numbers[stored] = column.cells.filter(stored).cast(pa.float64())
    for code in declared_numbers(column.missing):  # such as "-9,999.00", which only now shows as one
        numbers[numbers == code] = np.nan
    return numbers


def _only_reading(column: RawColumn, accounting: bool) -> Floats:
    readings = _readings(column.written, column.source.decimal, accounting)
    if len(readings) == 1:
        return next(iter(readings.values()))
    point, comma = readings["."], readings[","]
    differing = np.flatnonzero((point != comma) & ~np.isnan(point))
    if not differing.size:
        return point
    row = int(differing[0])
    shown = _marks_shown(column.table)
    if len(shown) == 1:
        return readings[next(iter(shown))]
    if "," not in shown and column.table.opened.suggests_point and not holds(column.written, ","):
        return point
    raise column.fault(
        row,
        "where the mark may set off decimals or thousands. "
        f'Set `{column.key}.decimal` to "." or ",", whichever is the decimal mark.',
        Ambiguous,
    )


def _marks_shown(table: RawTable) -> set[str]:
    """The decimal marks of those columns that can be read in one way only."""
    if table.decimal_marks is None:
        shown: set[str] = set()  # kept only once it is whole, as another column's thread may look
        for position in table.numeric:
            cells = table.column(position).written
            if is_text(cells) and (holds(cells, ".") or holds(cells, ",")):
                with suppress(_NotANumber):
                    readings = _readings(cells, None, accounting=False)
                    shown.update(readings if len(readings) == 1 else ())
        table.decimal_marks = shown
    return table.decimal_marks


def _readings(text: pa.ChunkedArray, stated: str | None, accounting: bool) -> dict[str, Floats]:
    """The column under each decimal mark that fits all of it."""
    readings: dict[str, Floats] = {}
    faulty = 0
    for mark in stated or ".,":
        if readings and not holds(text, ".") and not holds(text, ","):
            break
        try:
            _parse(text[:TRIED_FIRST], mark, accounting)
            readings[mark] = _parse(text, mark, accounting)
        except _NotANumber as fault:
            faulty = max(faulty, fault.row)  # the reading that got further is the intended one
    if not readings:
        raise _NotANumber(faulty)
    return readings


def _parse(text: pa.ChunkedArray, mark: str, accounting: bool) -> Floats:
    values = np.empty(len(text))
    start = 0
    plain = True  # until a chunk shows otherwise: each cell that fails a cast is costly
    for chunk in text.chunks:
        parsed = plain_numbers(chunk, mark) if plain else None
        if parsed is None:
            plain, chunk = False, without_missing(chunk)
            parsed = plain_numbers(chunk, mark)
        if parsed is None:
            parsed = written_numbers(chunk, mark, accounting=accounting)
            if parsed.null_count > chunk.null_count:
                raise _NotANumber(
                    start + int((as_mask(parsed.is_null()) & as_mask(chunk.is_valid())).argmax())
                )
        values[start : start + len(chunk)] = parsed.to_numpy(zero_copy_only=False)
        start += len(chunk)
    return values
