"""What every source gives: its column names, then the needed columns as they are stored."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.config import Source
from reportgen.config.sources import ReferenceConfig
from reportgen.data.sources.encoding import Encoding
from reportgen.results import DataNote

FIRST_ROWS, LAST_ROWS = 200, 3


def key_of(source: Source) -> str:
    """Where the source stands in the config."""
    return "data.reference" if isinstance(source, ReferenceConfig) else "data"


def reading_note(text: str, rows: int = 0) -> DataNote:
    return DataNote(kind="reading", rows=rows, text=text)


@dataclass(frozen=True, eq=False)
class Cells:
    """The needed columns, without the rows that are empty in every column."""

    column: Callable[[int], pa.ChunkedArray]  # by position among the source's columns
    rows: int
    row_numbers: NDArray[np.intp] | None = None  # where they are not 0, 1, 2, ...
    notes: list[DataNote] = field(default_factory=list)
    sha256: str | None = None  # of a query's rows
    spare: Sequence[int] = ()  # other columns that it can give at no cost
    quick_ends: Callable[[int], pa.ChunkedArray] | None = None  # where a whole column is costly
    files: Sequence[tuple[int, str]] = ()  # of several: the number of each one's first row, and its name

    def ends(self, position: int) -> pa.ChunkedArray:
        """A column's first and last rows."""
        column = (self.quick_ends or self.column)(position)
        return pa.chunked_array(
            column[:FIRST_ROWS].chunks + column[FIRST_ROWS:][-LAST_ROWS:].chunks, column.type
        )

    def row_number(self, row: int) -> int:
        return row if self.row_numbers is None else int(self.row_numbers[row])

    def place(self, row: int) -> str:
        """Follows "in"."""
        number = self.row_number(row)
        if not self.files:
            return f"data row {number} (counted from 0)"
        start, name = self.files[bisect_right(self.files, number, key=lambda file: file[0]) - 1]
        return f"data row {number - start} (counted from 0) of {name}"


Preview = Callable[[Cells], None]  # sees the start of a long source, and may refuse it


@dataclass(frozen=True, eq=False)
class Opened:
    """A source whose header has been read."""

    source: Source
    name: str
    format: Literal[
        "CSV", "TSV", "Excel", "Parquet", "Feather", "JSON Lines", "SAS", "Stata", "SQL", "DataFrame"
    ]
    names: list[str]
    read: Callable[[list[int], Preview], Cells]
    suggests_point: bool = True  # nothing about it suggests decimal commas
    advice: str = ""  # what else may be wrong when a name is not found
    notes: list[DataNote] = field(default_factory=list)
    encoding: Encoding | None = None  # of a text file

    @property
    def typed(self) -> bool:
        """Its text is text: "NA" is not missing and "01" is no number, unless the model says so."""
        return self.format not in ("CSV", "TSV", "Excel", "SQL")

    @property
    def numbered(self) -> bool:
        """Its rows keep their places from one reading to the next."""
        return self.format != "SQL"

    @property
    def title(self) -> str:
        """What messages call it."""
        key = key_of(self.source)
        if self.format == "DataFrame":
            return "the data" if key == "data" else "the reference data"
        return f"the result of `{key}.query`" if self.format == "SQL" else self.name
