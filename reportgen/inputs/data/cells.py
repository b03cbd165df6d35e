"""What every source gives: its column names, then the needed columns as they are stored."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.results import DataNote
from reportgen.wording import count

Mask = NDArray[np.bool_]
CHUNK_ROWS = 1 << 18
# Exports pad with no-break spaces and NULs as well as with blanks.
PADDING = " \t\r\n\x00\xa0\u2009\u202f\u3000\ufeff"
_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)


@dataclass(frozen=True, eq=False)
class Cells:
    """The needed columns, without the rows that are empty in every column."""

    column: Callable[[int], pa.ChunkedArray]  # by position among the source's columns
    rows: int
    row_numbers: NDArray[np.intp] | None = None  # where they are not 0, 1, 2, ...
    notes: list[DataNote] = field(default_factory=list)
    sha256: str | None = None  # of a query's rows


Preview = Callable[[Cells], None]  # sees the start of a long source, and may refuse it


@dataclass(frozen=True, eq=False)
class Opened:
    """A source whose header has been read."""

    name: str
    format: str
    names: list[str]
    read: Callable[[list[int], Preview], Cells]
    typed: bool = False  # its text is text: "NA" is no gap and "01" no number, unless the model says so
    numbered: bool = True  # its rows keep their places from one reading to the next
    suggests_point: bool = True  # nothing about it hints at decimal commas
    advice: str = ""  # what else may be wrong when a name is not found
    notes: list[DataNote] = field(default_factory=list)


@dataclass(frozen=True)
class Hints:
    """What the model and config expect. It tells a header from a title, and one encoding from another."""

    names: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()  # levels and labels


def spell(value: object) -> str:
    """A cell as a text file would hold it.

    >>> spell(20.0), spell(0.1), spell(Decimal("1E+2")), spell(datetime(2024, 1, 31))
    ('20', '0.1', '100', '2024-01-31')
    """
    match value:
        case float() if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        case Decimal():
            return format(value, "f")
        case datetime() if value.time() == time() and value.tzinfo is None:
            return value.date().isoformat()
    return str(value)


def unquoted(text: str) -> str:
    """A space between the separator and a quote hides the quote from the parser."""
    return re.sub(r'^ +"(.*)"$', r"\1", text)


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def tidy(text: Any) -> Any:
    return pc.utf8_trim(text, PADDING)


def as_mask(truths: Any) -> Mask:
    return np.array(pc.fill_null(truths, False), dtype=bool)


def as_text(values: Iterable[object]) -> pa.Array:
    return pa.array([None if value is None else spell(value) for value in values], pa.string())


def from_objects(values: Sequence[object]) -> pa.Array:
    """Python values as one column: in their own type if they share a plain one, else as text."""
    types = set(map(type, values)) - {type(None)}
    if len(types) <= 1 or types == {int, float}:
        try:
            column = pa.array(values, from_pandas=True)
        except _UNCONVERTIBLE:
            return as_text(values)
        if not isinstance(column.type, pa.BaseExtensionType) and not pa.types.is_nested(column.type):
            return column
    return as_text(values)


def joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    """One column of one type, which does not depend on where it was cut into chunks."""
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if len(types) <= 1:
        common = types.pop() if types else pa.null()
        return pa.chunked_array([chunk.cast(common) for chunk in chunks], common)
    if types == {pa.int64(), pa.float64()}:
        return pa.chunked_array([chunk.cast(pa.float64(), safe=False) for chunk in chunks])
    return pa.chunked_array([as_text(chunk.to_pylist()) for chunk in chunks])


def empty_rows(columns: Iterable[Any], rows: int) -> Mask:
    """Which rows hold nothing at all. It stops at the first column that settles this."""
    empty = np.ones(rows, dtype=bool)
    for column in columns:
        if pa.types.is_float16(column.type):  # in which older releases of Arrow find no NaN
            column = column.cast(pa.float64())
        blank = as_mask(pc.is_null(column, nan_is_null=True))
        if is_text(column) or pa.types.is_binary(column.type):
            blank |= as_mask(pc.match_substring_regex(column, r"^[ \t]*$"))
        empty &= blank
        if not empty.any():
            break
    return empty


def empty_note(rows: int) -> list[DataNote]:
    text = f"Skipped {count(rows, 'empty row')}."
    return [DataNote(kind="reading", rows=rows, text=text)] if rows else []


def from_columns(column: Callable[[int], pa.ChunkedArray], width: int, rows: int, needed: list[int]) -> Cells:
    """The cells of a source that can give any column at any time. Its empty rows keep their numbers."""
    others = sorted(set(range(width)) - set(needed))
    empty = empty_rows(map(column, needed + others), rows)
    if not empty.any():
        return Cells(column, rows)
    kept = np.flatnonzero(~empty)
    return Cells(lambda at: column(at).filter(~empty), len(kept), kept, empty_note(rows - len(kept)))
