"""Columns parked in a temporary file, so that memory holds one at a time."""

import copy
import tempfile
import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.data.cells import joined

IN_MEMORY_BYTES = 64 << 20
# Reading past this many unwanted bytes costs about as much as one more read.
_BRIDGED_BYTES = 16 << 10

Values: TypeAlias = NDArray[Any] | pd.Categorical


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, which fails again on a full disk
        file.close()


class _Spool:
    """Bytes in memory or, once they are many, in a nameless file that not even SIGKILL leaves behind."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (closed with this object)
        self._lock = threading.Lock()
        self._size = 0
        weakref.finalize(self, _discard, self._file)

    def write(self, data: Any, at: int | None = None) -> int:
        """Append, or overwrite from `at`. Returns where the bytes start."""
        try:
            with self._lock:
                start = self._size if at is None else at
                self._file.seek(start)
                self._size = max(self._size, start + self._file.write(data))
                self._file.flush()
        except OSError as error:
            raise DataError(
                f"The data cannot be staged in the temporary folder: {error.strerror}. "
                "Free some space there, or set TMPDIR to another folder."
            ) from None
        return start

    def read(self, start: int, length: int, dtype: Any = np.uint8) -> NDArray[Any]:
        values = np.empty(length, dtype)
        with self._lock:
            self._file.seek(start)
            self._file.readinto(values.view(np.uint8).data)
        return values


class ArrowStore:
    """Columns as a source stores them, by position. The chunks of one column may differ in type."""

    def __init__(self) -> None:
        self._spool = _Spool()
        self._chunks: dict[int, list[tuple[int, int, pa.Schema]]] = {}

    def append(self, position: int, chunk: pa.Array) -> None:
        batch = pa.record_batch([chunk], names=[""])
        data = batch.serialize()
        self._chunks.setdefault(position, []).append((self._spool.write(data), data.size, batch.schema))

    def column(self, position: int) -> pa.ChunkedArray:
        return joined(
            [
                pa.ipc.read_record_batch(pa.py_buffer(self._spool.read(start, size)), schema).column(0)
                for start, size, schema in self._chunks.get(position, [])
            ]
        )


@dataclass(frozen=True)
class _Place:
    start: int
    length: int
    dtype: np.dtype[Any]
    categories: pd.CategoricalDtype | None

    def decode(self, stored: NDArray[Any]) -> Values:
        if self.categories is None:
            return stored
        return pd.Categorical.from_codes(stored, dtype=self.categories, validate=False)


class ColumnStore:
    """Conformed columns by name. Reading is safe from any thread and returns copies."""

    def __init__(self) -> None:
        self._spool = _Spool()
        self._places: dict[str, _Place] = {}

    def put(self, name: str, values: Values) -> None:
        stored, categories = (
            (values.codes, values.dtype) if isinstance(values, pd.Categorical) else (values, None)
        )
        stored = np.ascontiguousarray(stored)
        start = self._spool.write(stored.view(np.uint8).data)
        self._places[name] = _Place(start, len(stored), stored.dtype, categories)

    def with_column(self, name: str, values: Values) -> "ColumnStore":
        """A store that shares the other columns with this one."""
        other = copy.copy(self)
        other._places = dict(self._places)
        other.put(name, values)
        return other

    def get(self, name: str) -> Values:
        place = self._places[name]
        return place.decode(self._read(place, 0, place.length))

    def _read(self, place: _Place, start: int, stop: int) -> NDArray[Any]:
        return self._spool.read(place.start + start * place.dtype.itemsize, stop - start, place.dtype)

    def take(self, names: list[str], positions: NDArray[np.intp] | slice) -> pd.DataFrame:
        """These rows of these columns, read in as few runs as pays."""
        places = {name: self._places[name] for name in names}
        length = places[names[0]].length
        if isinstance(positions, slice):
            start, stop, _ = positions.indices(length)
            return pd.DataFrame({name: at.decode(self._read(at, start, stop)) for name, at in places.items()})
        positions = np.asarray(positions, dtype=np.intp)
        if positions.size and not (positions.min() >= 0 and positions.max() < length):
            raise IndexError(f"positions must lie between 0 and {length - 1}")
        order = np.argsort(positions, kind="stable")
        breaks = np.flatnonzero(np.diff(positions[order]) > _BRIDGED_BYTES // 8) + 1
        runs = [
            (slots, int(positions[slots[0]]), positions[slots] - positions[slots[0]])
            for slots in np.split(order, breaks)
            if slots.size
        ]
        columns = {}
        for name, place in places.items():
            stored = np.empty(len(positions), place.dtype)
            for slots, first, offsets in runs:
                stored[slots] = self._read(place, first, first + offsets[-1] + 1)[offsets]
            columns[name] = place.decode(stored)
        return pd.DataFrame(columns)

    def keep(self, order: NDArray[np.intp]) -> None:
        """Keep these rows of every column, in this order, and only the categories that they hold."""
        for name, place in self._places.items():
            stored, categories = self._read(place, 0, place.length).take(order), place.categories
            if categories is not None and len(order) < place.length:
                used = pd.Categorical(place.decode(stored)).remove_unused_categories()
                stored, categories = used.codes, used.dtype
            self._spool.write(stored.view(np.uint8).data, at=place.start)
            self._places[name] = replace(place, length=len(order), dtype=stored.dtype, categories=categories)
