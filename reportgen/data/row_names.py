"""How the card and the config name a row: by its number, or by its id."""

import re
from collections.abc import Iterator
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.data.cells import CHUNK_ROWS, as_mask, as_text, is_text, unpadded
from reportgen.data.ordering import Hashes, text_hashes
from reportgen.data.storage import ArrowStore
from reportgen.data.values.raw import RawColumn, RawTable


class Ids:
    """The values of `data.id` as exact text, each present and unique."""

    def __init__(self, column: RawColumn) -> None:
        self.title = column.title
        self.hashes: Hashes = np.empty(len(column.cells), np.uint64)
        self._store = ArrowStore()
        for start, text in zip(count(0, CHUNK_ROWS), id_chunks(column, "data.id")):
            self.hashes[start : start + len(text)] = text_hashes(text.to_numpy(zero_copy_only=False))
            self._store.append(start // CHUNK_ROWS, text)
        self._check_unique(column)

    def __getitem__(self, row: int) -> str:
        return str(self._store.column(row // CHUNK_ROWS)[row % CHUNK_ROWS].as_py())

    def row_of(self, text: str) -> int | None:
        alike = np.flatnonzero(self.hashes == text_hashes(np.array([text], dtype=object))[0])
        return next((row for row in alike.tolist() if self[row] == text), None)

    def _check_unique(self, column: RawColumn) -> None:
        ordered = np.sort(self.hashes)
        for repeated in np.unique(ordered[1:][ordered[1:] == ordered[:-1]]):
            first, second = np.flatnonzero(self.hashes == repeated)[:2].tolist()
            if self[first] == self[second]:
                raise column.fault(second, "which another row has too. `data.id` must name a unique column.")


def id_chunks(column: RawColumn, key: str) -> Iterator[pa.Array]:
    """The column that `key` names, as exact text."""
    for start in range(0, len(column.cells), CHUNK_ROWS):
        cells = column.cells.slice(start, CHUNK_ROWS).combine_chunks()
        if pa.types.is_floating(cells.type):
            rounded = as_mask(pc.greater_equal(pc.abs(cells), 2.0**53))
            if rounded.any():
                raise column.fault(
                    start + int(rounded.argmax()),
                    f"stored as a float, which has lost its last digits. Store `{key}` as text or integers.",
                )
        exact = is_text(cells) or pa.types.is_integer(cells.type)
        text = unpadded(cells.cast(pa.string()) if exact else as_text(cells.to_pylist()))
        absent = ~as_mask(pc.not_equal(text, ""))
        if absent.any():
            raise column.fault(
                start + int(absent.argmax()), f"but `{key}` must name a column with an id in every row."
            )
        yield text


class RowNames:
    """`order` holds, for each position in the table, the row as it was read."""

    def __init__(self, raw: RawTable, order: NDArray[np.intp], ids: Ids | None) -> None:
        self._order, self._ids = order, ids
        # Taken apart here, so that the table does not keep the source's cells alive.
        self._title, self._numbered = raw.opened.title, raw.opened.numbered
        self._numbers = order if raw.cells.row_numbers is None else raw.cells.row_numbers[order]
        self._last = raw.cells.row_number(raw.cells.rows - 1)

    def name_of(self, position: int) -> int | str:
        if self._ids is not None:
            return self._ids[int(self._order[position])]
        return int(self._numbers[position] if self._numbered else position)

    def position_of(self, text: str) -> int:
        text = str(text).strip()
        if self._ids is not None:
            row = self._ids.row_of(text)
            if row is None:
                raise DataError(f"{self._ids.title} has no id {text!r}. Correct `samples.rows`.")
            found = np.flatnonzero(self._order == row)
        elif not self._numbered:
            raise DataError(
                "A query's rows have no fixed numbers. Set `data.id` to name them in `samples.rows`."
            )
        elif not re.fullmatch("[0-9]{1,18}", text) or int(text) > self._last:
            raise DataError(
                f"`samples.rows` names the row {text!r}, but the rows of {self._title} run from 0 to "
                f"{self._last}. To name rows by a column, set `data.id`."
            )
        else:
            found = np.flatnonzero(self._numbers == int(text))
        if not found.size:
            raise DataError(
                f"`samples.rows` names the row {text!r}, which is empty or was set aside. Name another."
            )
        return int(found[0])
