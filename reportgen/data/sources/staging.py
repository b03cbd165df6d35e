"""Gives a source's needed columns whole, without the rows that are empty."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.arrays import Mask
from reportgen.data.cells import as_mask, is_text, joined
from reportgen.data.sources.base import FIRST_ROWS, LAST_ROWS, Cells, Preview
from reportgen.data.sources.header import skipped_note
from reportgen.data.storage import ArrowStore

CHUNK_CELLS = 1 << 19  # for sources that give Python values


def stage(chunks: Iterable[pa.Table], needed: list[int], preview: Preview, *, is_file: bool) -> Cells:
    """The cells of a source that gives its rows once, a chunk at a time."""
    store = ArrowStore()
    rows = empty = 0

    def put(table: pa.Table) -> int:
        for position in needed:
            store.append(position, table.column(position).combine_chunks())
        return int(table.num_rows)

    first = held = None  # one chunk is held back, since only the next shows that it was not the last
    for chunk in chunks:
        blank = empty_rows(chunk.itercolumns(), chunk.num_rows)
        empty += int(blank.sum())
        if blank.all():
            continue
        if held is not None:
            if not rows:
                preview(Cells(held.column, held.num_rows))
                first = held.take(np.arange(min(FIRST_ROWS, held.num_rows)))
            rows += put(held)
        held = chunk.filter(~blank) if blank.any() else chunk
    if held is None:
        return Cells(store.column, 0)
    footer = _footer_lines(held) if is_file else 0
    last = held.slice(0, held.num_rows - footer)
    notes = skipped_note(empty, "empty row") + skipped_note(footer, "line", " of text below the table")
    if first is None:  # the whole table is at hand
        spare = sorted(set(range(last.num_columns)) - set(needed))
        return Cells(last.column, last.num_rows, notes=notes, spare=spare)
    ends = first.columns, last.take(np.arange(last.num_rows)[-LAST_ROWS:]).columns
    return Cells(
        store.column,
        rows + put(last),
        notes=notes,
        quick_ends=lambda at: joined([end[at].combine_chunks() for end in ends]),
    )


def from_columns(cells: Cells, width: int, needed: list[int]) -> Cells:
    """The cells of a source that can give any column at any time. Its empty rows keep their numbers."""
    others = sorted(set(range(width)) - set(needed))
    empty = empty_rows(map(cells.column, needed + others), cells.rows)
    if not empty.any():
        return cells
    kept = np.flatnonzero(~empty)
    notes = skipped_note(cells.rows - len(kept), "empty row")
    return Cells(lambda at: cells.column(at).filter(~empty), len(kept), kept, notes)


def _footer_lines(table: pa.Table) -> int:
    """How many rows at the end hold words in one cell and nothing else, where no other row is that bare."""

    def are_bare(rows: pa.Table) -> Mask:
        return np.asarray(sum(~empty_rows([column], len(rows)) for column in rows.itercolumns()) == 1)

    if table.num_columns < 3 or not are_bare(table.slice(table.num_rows - 1)).all():
        return 0
    lines = int(are_bare(table).sum())
    end = table.slice(table.num_rows - lines)
    worded = sum(
        as_mask(pc.match_substring_regex(column, r"\pL")) for column in end.itercolumns() if is_text(column)
    )
    return lines if lines < table.num_rows / 2 and np.all(are_bare(end) & (worded == 1)) else 0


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
