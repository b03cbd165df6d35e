"""Small operations on cells, which are Python values or Arrow columns."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.core.arrays import Mask

CHUNK_ROWS = 1 << 18
TRIED_FIRST = 64  # rows. A wrong way to parse a column nearly always fails within them, and failing is slow
# Exports pad with no-break spaces and NULs as well as with blanks.
PADDING = " \t\r\n\x00\xa0\u2009\u202f\u3000\ufeff"
# Opens a number that was stored as one among text: its point is a decimal point, whatever the text uses.
STORED_NUMBER = "\ufdd0"  # Unicode reserves it for use inside a program
_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)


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
    return re.sub(r'^ +"(.*)"$', r"\1", text) if text.endswith('"') else text


def trimmed(text: str) -> str:
    """Without padding or stray quotes."""
    return unquoted(text).strip(PADDING)


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def unpadded(text: Any) -> Any:
    return pc.utf8_trim(text, PADDING)


def as_mask(truths: Any) -> Mask:
    return np.array(pc.fill_null(truths, False), dtype=bool)


def as_text(values: Iterable[object]) -> pa.Array:
    return pa.array([None if value is None else spell(value) for value in values], pa.string())


def _mixed(values: Iterable[object]) -> pa.Array:
    return as_text(
        STORED_NUMBER + spell(value) if isinstance(value, float | Decimal) else value for value in values
    )


def from_objects(values: Sequence[object]) -> pa.Array:
    """Python values as one column: in their own type if they share a plain one, else as text."""
    types = set(map(type, values)) - {type(None)}
    if len(types) <= 1 or types == {int, float}:
        try:
            column = pa.array(values, from_pandas=True)
        except _UNCONVERTIBLE:
            return _mixed(values)
        if not isinstance(column.type, pa.BaseExtensionType) and not pa.types.is_nested(column.type):
            return column
    return _mixed(values)


_COMMON_TYPES = (
    ((pa.types.is_signed_integer,), pa.int64()),
    ((pa.types.is_integer, pa.types.is_floating), pa.float64()),
    ((pa.types.is_string, pa.types.is_large_string), pa.large_string()),
    ((lambda kind: pa.types.is_timestamp(kind) and kind.tz is None,), pa.timestamp("us")),
)


def joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    """One column of one type, which does not depend on where it was cut into chunks."""
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if len(types) <= 1:
        common = types.pop() if types else pa.null()
        return pa.chunked_array([chunk.cast(common) for chunk in chunks], common)
    for tests, common in _COMMON_TYPES:
        if all(any(test(kind) for test in tests) for kind in types):
            return pa.chunked_array([chunk.cast(common, safe=False) for chunk in chunks])
    return pa.chunked_array([_mixed(chunk.to_pylist()) for chunk in chunks])


def distinct(cells: pa.ChunkedArray) -> tuple[list[Any], NDArray[np.int32]]:
    """The values that occur, and each row's position among them: -1 for a null."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    return encoded.dictionary.to_pylist(), pc.fill_null(encoded.indices, -1).to_numpy()


def blanked(cells: Any, where: Any) -> Any:
    # With a null scalar, Arrow 18 gives a corrupt array for a slice of text.
    return pc.if_else(where, pa.nulls(len(cells), cells.type), cells)
