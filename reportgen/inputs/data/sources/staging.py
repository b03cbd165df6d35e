"""Gives a source's needed columns whole, without the rows that are empty or hold totals."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.inputs.data.cells import Mask, as_mask, is_text, spell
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


def stage(chunks: Iterable[pa.Table], needed: list[int], preview: Preview, *, may_have_totals: bool) -> Cells:
    """The cells of a source that gives its rows once, a chunk at a time."""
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
        if may_have_totals and _ends_in_totals(held):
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


def _ends_in_totals(table: pa.Table) -> bool:
    """The last row opens with a word such as "Total" that no other row has there."""
    for column in table.itercolumns():
        cell = column[-1].as_py()
        text = "" if cell is None else spell(cell)
        if text.strip():
            return bool(_TOTAL.fullmatch(text.strip())) and pc.index(column, cell).as_py() == len(column) - 1
    return False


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
