"""A column as it was stored, with what is needed to read it and to report its faults."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.common.errors import DataError
from reportgen.config import Source
from reportgen.core.arrays import Mask
from reportgen.data.cells import PADDING, STORED_NUMBER, as_mask, as_text, blanked, is_text, spell
from reportgen.data.sources.base import Cells, Opened, key_of
from reportgen.data.values.missing import without_declared


class Ambiguous(DataError):
    """Two readings remain, though more rows might settle it."""


@dataclass(eq=False)
class RawTable:
    """A source that has been read."""

    opened: Opened
    cells: Cells
    redacted: set[int]  # columns whose values stay out of messages
    numeric: list[int]  # columns that may hold amounts
    missing: list[list[str]]  # each column's declared spellings of a missing value
    described: list[int]  # the inputs and groups
    decimal_marks: set[str] | None = None  # that those show; worked out once, if a number is in doubt

    def column(self, position: int) -> "RawColumn":
        cells = self.cells.column(position)
        name = self.opened.names[position].strip(PADDING)
        column = RawColumn(name, cells, cells, cells.type, position in self.redacted, self)
        cells, stored = _plain(column), None
        may_be_mixed = is_text(cells) and self.opened.format not in ("CSV", "TSV")
        if may_be_mixed and pc.any(marked := pc.starts_with(cells, STORED_NUMBER)).as_py():
            cells, stored = pc.utf8_ltrim(cells, STORED_NUMBER), as_mask(marked)
        return replace(column, unblanked=cells, stored_numbers=stored).without(self.missing[position])


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    cells: pa.ChunkedArray  # text, whole numbers, float64, decimals, booleans or timestamps
    unblanked: pa.ChunkedArray  # the same, with the values that `missing` lists
    stored_type: pa.DataType
    redacted: bool
    table: RawTable
    stored_numbers: Mask | None = None  # the rows of a text column that the source holds as numbers
    missing: list[str] = field(default_factory=list)

    def without(self, missing: list[str]) -> "RawColumn":
        """The column with these spellings of a missing value, in place of its own."""
        cells = without_declared(self.unblanked, self.stored_type, missing)
        return replace(self, cells=cells, missing=missing)

    @property
    def written(self) -> pa.ChunkedArray:
        """The cells that the source holds as text."""
        return self.cells if self.stored_numbers is None else blanked(self.cells, self.stored_numbers)

    @property
    def source(self) -> Source:
        return self.table.opened.source

    @property
    def key(self) -> str:
        return key_of(self.source)

    @property
    def typed(self) -> bool:
        return self.table.opened.typed

    @property
    def title(self) -> str:
        return f"Column {self.name!r} of {self.table.opened.title}"

    def fault(self, row: int, problem: str, kind: type[DataError] = DataError) -> DataError:
        """An error that quotes one cell and gives its place."""
        cell = self.cells[int(row)].as_py()
        shown = "a value" if self.redacted else "nothing" if cell in (None, "") else repr(spell(cell)[:60])
        if cell is None and self.unblanked[int(row)].is_valid:
            shown = f"a value that `{self.key}.missing` lists"
        if self.table.opened.numbered:
            shown += f" in {self.table.cells.place(int(row))}"
        return kind(f"{self.title} holds {shown}, {problem}")

    def unreadable(self, row: int, expected: str) -> DataError:
        remedy = f"Mend it, or if it stands for a missing value, list it in `{self.key}.missing`."
        return self.fault(row, f"which is not {expected}. {remedy}")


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
