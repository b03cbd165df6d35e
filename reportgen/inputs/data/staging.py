"""Turns a stream of rows into columns, so that each can be judged as a whole."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.inputs.data.cells import Cells, Preview, empty_note, empty_rows, joined, spell
from reportgen.inputs.data.spool import Spool
from reportgen.results import DataNote

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum)\s*:?", re.IGNORECASE)


class ArrowStore:
    """Arrow columns in a spool, by position. The chunks of one column may differ in type."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._chunks: dict[int, list[tuple[int, int, pa.Schema]]] = {}

    def append(self, position: int, chunk: pa.Array) -> None:
        batch = pa.record_batch([chunk], names=[""])
        data = batch.serialize()
        self._chunks.setdefault(position, []).append((self._spool.write(data), data.size, batch.schema))

    def chunks(self, position: int) -> Iterable[pa.Array]:
        for start, size, schema in self._chunks.get(position, []):
            yield pa.ipc.read_record_batch(pa.py_buffer(self._spool.read(start, size)), schema).column(0)

    def column(self, position: int) -> pa.ChunkedArray:
        return joined(list(self.chunks(position)))


def stage(chunks: Iterable[pa.Table], needed: list[int], preview: Preview, *, by_hand: bool) -> Cells:
    """Spool the needed columns. A table made `by_hand` may end in a row of totals."""
    store = ArrowStore()
    rows = empty = 0
    notes = []

    def put(table: pa.Table) -> int:
        for position in needed:
            store.append(position, table.column(position).combine_chunks())
        return int(table.num_rows)

    held = None  # one chunk is held back, since only the next shows that it was not the last
    for chunk in chunks:
        blank = empty_rows(chunk.itercolumns(), chunk.num_rows)
        empty += int(blank.sum())
        if blank.all():
            continue
        if held is not None:
            if not rows:
                preview(Cells(held.column, held.num_rows))
            rows += put(held)
        held = chunk.filter(~blank) if blank.any() else chunk
    if held is not None:
        if by_hand and _ends_in_totals(held):
            held = held.slice(0, held.num_rows - 1)
            notes.append(DataNote(kind="reading", rows=1, text="Skipped the last row, which holds totals."))
        rows += put(held)
    return Cells(store.column, rows, notes=empty_note(empty) + notes)


def _ends_in_totals(table: pa.Table) -> bool:
    """The last row opens with a word such as "Total" that no other row has there."""
    for column in table.itercolumns():
        cell = column[-1].as_py()
        text = "" if cell is None else spell(cell)
        if text.strip():
            return bool(_TOTAL.fullmatch(text.strip())) and pc.index(column, cell).as_py() == len(column) - 1
    return False
