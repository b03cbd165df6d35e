"""Gives a source's needed columns whole, without the rows that are empty or hold totals."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.arrays import Mask
from reportgen.errors import DataError
from reportgen.inputs.data.cells import as_mask, is_text, spell
from reportgen.inputs.data.sources.base import Cells, Preview
from reportgen.inputs.data.storage import ArrowStore
from reportgen.results import DataNote
from reportgen.wording import count

CHUNK_CELLS = 1 << 19  # for sources that give Python values
_TOTAL = re.compile(
    r"((grand|sub) ?)?(total[es]?|totaal|sum|summe|somme|gesamt(summe|ergebnis)?)( g[eé]n[eé]ral)?"
    r"( \(.*\))?\s*:?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"(sub ?total|zwischensumme)\s*:?", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"(\b|sub)(total[es]?|totaal)\b|summe\b|\b(somme|ergebnis)\b", re.IGNORECASE)


def stage(chunks: Iterable[pa.Table], needed: list[int], preview: Preview, *, file: str | None) -> Cells:
    """The cells of a source that gives its rows once, a chunk at a time. Only a file may hold totals."""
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
        if file and _ends_in_totals(held, file):
            held = held.slice(0, held.num_rows - 1)
            notes.append(DataNote(kind="reading", rows=1, text="Skipped the last row, which holds totals."))
        rows += put(held)
    return Cells(store.column, rows, notes=_empty_note(empty) + notes)


def from_columns(column: Callable[[int], pa.ChunkedArray], width: int, rows: int, needed: list[int]) -> Cells:
    """The cells of a source that can give any column at any time. Its empty rows keep their numbers."""
    others = sorted(set(range(width)) - set(needed))
    empty = empty_rows(map(column, needed + others), rows)
    if not empty.any():
        return Cells(column, rows)
    kept = np.flatnonzero(~empty)
    return Cells(lambda at: column(at).filter(~empty), len(kept), kept, _empty_note(rows - len(kept)))


def _ends_in_totals(table: pa.Table, file: str) -> bool:
    """The last row opens with a word such as "Total" that no other row has there. Refuses subtotals."""
    last, is_new = _opening(table, table.num_rows - 1)
    has_total = is_new and bool(_TOTAL.fullmatch(last))
    before = _opening(table, table.num_rows - 2)[0] if table.num_rows > 1 else ""
    # The last group's subtotal ends the table or precedes its total. The others could be anywhere.
    if _GROUP_TOTAL.search(before) if has_total else _SUBTOTAL.fullmatch(last):
        raise DataError(f"{file} has rows of subtotals, which would be taken for data. Remove them.")
    return has_total


def _opening(table: pa.Table, row: int) -> tuple[str, bool]:
    """A row's first filled cell, and whether no earlier row has the same there."""
    for column in table.itercolumns():
        cell = column[row].as_py()
        if cell is not None and (text := spell(cell).strip()):
            return text, pc.index(column, cell).as_py() == row
    return "", False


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


def _empty_note(rows: int) -> list[DataNote]:
    text = f"Skipped {count(rows, 'empty row')}."
    return [DataNote(kind="reading", rows=rows, text=text)] if rows else []
