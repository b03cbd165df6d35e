"""A column as it was stored, with what is needed to read it and to word its faults."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config import Source
from reportgen.errors import DataError
from reportgen.inputs.data.cells import PADDING, Cells, Opened, as_text, is_text, spell, tidy

# What pandas.read_csv takes for a gap, and so what the model's author most likely saw as one.
PANDAS_GAPS = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
    | {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
# These too, wherever they can be neither a number, a date nor a level of the model.
GAPS = PANDAS_GAPS | {"?", ".", "\\N", "NaT", "na", "N/a", "Null", "NAN", "none", "NONE"}


class Ambiguous(DataError):
    """Two readings remain, though more rows might settle it."""


def title_of(opened: Opened, key: str) -> str:
    """What messages call the source."""
    if opened.format == "DataFrame":
        return "the data" if key == "data" else "the reference data"
    return opened.name if opened.numbered else f"the result of `{key}.query`"


@dataclass(frozen=True, eq=False)
class Origin:
    """A source that has been read."""

    source: Source
    key: str
    opened: Opened
    cells: Cells
    needed: list[int]
    redacted: frozenset[int]

    @property
    def title(self) -> str:
        return title_of(self.opened, self.key)

    def row_number(self, row: int) -> int:
        return row if self.cells.row_numbers is None else int(self.cells.row_numbers[row])

    def column(self, position: int) -> "RawColumn":
        cells = self.cells.column(position)
        name = self.opened.names[position].strip(PADDING)
        column = RawColumn(name, cells, self, cells.type, position in self.redacted)
        return replace(column, cells=_without_declared_gaps(_plain(column), self.source.missing))


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    cells: pa.ChunkedArray  # text, whole numbers, float64, decimals, booleans or timestamps
    origin: Origin
    stored_type: pa.DataType
    redacted: bool

    @property
    def title(self) -> str:
        return f"Column {self.name!r} of {self.origin.title}"

    def quote(self, row: int) -> str:
        """One cell and its place, for a message."""
        cell = self.cells[int(row)].as_py()
        shown = "a value" if self.redacted else "a gap" if cell in (None, "") else repr(spell(cell)[:60])
        place = f" in data row {self.origin.row_number(int(row))} (counted from 0)"
        return shown + (place if self.origin.opened.numbered else "")

    def fault(self, row: int, problem: str, kind: type[DataError] = DataError) -> DataError:
        return kind(f"{self.title} holds {self.quote(row)}, {problem}")

    def unreadable(self, row: int, expected: str) -> DataError:
        remedy = f"Mend it, or if it stands for a gap, list it in `{self.origin.key}.missing`."
        return self.fault(row, f"which is not {expected}. {remedy}")


def distinct(cells: pa.ChunkedArray) -> tuple[list[Any], np.ndarray[Any, np.dtype[np.int32]]]:
    """The values that occur, and each row's position among them: -1 for a null."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    return encoded.dictionary.to_pylist(), pc.fill_null(encoded.indices, -1).to_numpy()


def blanked(cells: Any, gaps: Any) -> Any:
    return pc.if_else(gaps, pa.scalar(None, cells.type), cells)


def without_gaps(text: Any) -> Any:
    """Trimmed text, null wherever it spells a gap."""
    text = tidy(text)
    return blanked(text, pc.is_in(text, pa.array(sorted(GAPS), text.type)))


def _plain(column: RawColumn) -> pa.ChunkedArray:
    cells, types = column.cells, pa.types
    if types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if types.is_floating(kind) or types.is_null(kind):
        cells = cells.cast(pa.float64())
        return blanked(cells, pc.is_nan(cells))
    if types.is_date(kind):
        return cells.cast(pa.timestamp("s"))
    if is_text(cells) or any(
        test(kind) for test in (types.is_integer, types.is_boolean, types.is_timestamp, types.is_decimal)
    ):
        return cells
    if types.is_time(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.chunked_array([as_text(cells.to_pylist())])
    if not types.is_duration(kind):
        with suppress(pa.ArrowException):  # bytes that are text, and other layouts of text
            return cells.cast(pa.large_string())
    raise DataError(f"{column.title} has the type {kind}. Convert it to numbers, text or dates.")


def _without_declared_gaps(cells: pa.ChunkedArray, missing: list[str]) -> pa.ChunkedArray:
    """Apply `missing`, in which -999 also stands for -999.0 and -999,0."""
    if not missing or pa.types.is_boolean(cells.type):
        return cells
    spellings = {written.strip(PADDING) for written in missing}
    numbers = {_number(written) for written in spellings} - {None}
    if is_text(cells):
        # Only a numeral that starts like a declared one can equal it, which spares parsing the rest.
        text = tidy(cells)
        alike = [pc.unique(text.filter(pc.starts_with(text, spell(n).split(".")[0]))) for n in numbers]
        spellings |= {v for values in alike for v in values.to_pylist() if _number(v) in numbers}
        return blanked(cells, pc.is_in(text, pa.array(sorted(spellings), cells.type)))
    if pa.types.is_floating(cells.type):
        return blanked(cells, pc.is_in(cells, pa.array(list(numbers), pa.float64())))
    values = pc.unique(cells).drop_null()
    declared = [spell(value) in spellings or _number(spell(value)) in numbers for value in values.to_pylist()]
    return blanked(cells, pc.is_in(cells, values.filter(pa.array(declared, pa.bool_()))))


def _number(text: str) -> float | None:
    if text[-4:-3] == ",":  # perhaps thousands
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
