"""Skips a row of totals and refuses subtotals. Both are told by arithmetic, so in any language."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import log10
from operator import call

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.common.errors import DataError
from reportgen.common.threads import for_columns, mapping
from reportgen.core.arrays import Floats
from reportgen.data.cells import STORED_NUMBER, blanked, distinct, is_text, unpadded
from reportgen.data.numerals import holds, plain_numbers, written_numbers
from reportgen.data.sources.base import FIRST_ROWS, Cells, Opened, Preview, key_of, reading_note
from reportgen.data.sources.sums import Column, Sum

# Digits of evidence: how unlikely the match is in an ordinary table.
_EVIDENCE_TO_SKIP = 5
_EVIDENCE_TO_REFUSE = 7
_EVIDENCE_OF_LABELS = 4  # added if the rows are labelled as no others are; small tables need it
_MOST_LABELLED_ROWS = 5000
# In a larger table, only the columns whose ends stand out most are summed.
_MOST_CELLS = 2 << 20
_FEWEST_COLUMNS, _MOST_COLUMNS = 3, 20


def without_totals(opened: Opened, threads: int = 1) -> Opened:
    def read(needed: list[int], preview: Preview) -> Cells:
        def checked_preview(start: Cells) -> None:
            try:
                preview(start)
            except DataError:
                _find_total(opened, start, needed, 1)  # subtotals would be the cause of such a fault
                raise

        cells = opened.read(needed, checked_preview)
        row = _find_total(opened, cells, needed, threads) if needed else None
        return cells if row is None else _without_row(opened, cells, row)

    return opened if opened.source.keep_totals else replace(opened, read=read)


def _find_total(opened: Opened, cells: Cells, needed: list[int], threads: int) -> int | None:
    if cells.rows < 3:
        return None
    positions = [*needed, *cells.spare]
    searches = (
        Column.grand_total,
        partial(Column.subtotals, above=False),
        partial(Column.subtotals, above=True),
        Column.scattered_subtotals,
    )
    with mapping(for_columns(cells.rows, threads)) as each:
        found = [list(each(call, searches, [one] * len(searches))) for one in _amounts(cells, positions)]
    if not found:
        return None
    totals, below, above, anywhere = map(list, zip(*found, strict=True))

    def supported(by_column: list[list[Sum]], needs: float) -> list[int]:
        rows, evidence = _likeliest(by_column)
        if evidence >= needs + log10(len(found)):
            return rows
        may_be_labelled = evidence >= needs - _EVIDENCE_OF_LABELS and cells.rows <= _MOST_LABELLED_ROWS
        return rows if may_be_labelled and _stand_apart(cells, positions, rows) else []

    total_rows = supported(totals, _EVIDENCE_TO_SKIP)
    for by_column in (below, above, anywhere):
        others = [[match for match in run if match.row not in total_rows] for run in by_column]
        if subtotals := supported(others, _EVIDENCE_TO_REFUSE):
            place = _place(opened, cells, subtotals[0], ", such as ")
            raise DataError(
                f"There are rows of subtotals in {opened.title}{place}: they are the sum of other rows, and "
                "would be taken for data. Remove them, or if they are data, set "
                f"`{key_of(opened.source)}.keep_totals: true`."
            )
    return total_rows[0] if total_rows else None


def _likeliest(by_column: list[list[Sum]]) -> tuple[list[int], float]:
    """The rows of the best supported sums, and their evidence from all columns."""
    best = max(by_column, key=lambda run: sum(match.evidence for match in run))
    if not best:
        return [], -np.inf
    rows = {match.row for match in best}
    agreeing = sorted(
        (sum(match.evidence for match in run if match.row in rows) for run in by_column), reverse=True
    )
    # Columns are often multiples of each other, so each further one counts for half as much.
    evidence = sum(max(part, 0) * 0.5**rank for rank, part in enumerate(agreeing))
    return [match.row for match in best], evidence


def _stand_apart(cells: Cells, positions: list[int], rows: list[int]) -> bool:
    """In some column these rows have a label or a blank of their own, while all others repeat theirs."""
    for at in positions:
        column = cells.column(at)
        is_number = ~np.isnan(next(iter(_readings(column).values())))
        labels = distinct(column)[1] if is_text(column) else np.where(column.is_null(), -1, 0)
        labels = np.where(is_number, -2, labels)
        others, counts = np.unique(np.delete(labels, rows), return_counts=True)
        if counts.min() > 1 and not np.isin(labels[rows], others).any():
            return True
    return False


def _amounts(cells: Cells, positions: list[int]) -> Iterator[Column]:
    """Columns of numbers, each with the precision of its type, one at a time."""
    found = []
    for at in positions:
        for mark, numbers in _readings(cells.ends(at)).items():
            sizes = np.abs(numbers[np.isfinite(numbers)])
            if sizes.any():
                found.append((log10(sizes.max()) - np.median(np.log10(sizes[sizes > 0])), at, mark))
    most = min(max(_FEWEST_COLUMNS, _MOST_CELLS // cells.rows), _MOST_COLUMNS)
    for _, at, mark in sorted(found, reverse=True)[:most]:
        column = cells.column(at)
        yield Column(_numbers(column, mark), 1e-6 if column.type == pa.float32() else 1e-11)


def _readings(cells: pa.ChunkedArray) -> dict[str, Floats]:
    """Under each decimal mark that makes most of the cells numbers."""
    marks = ".," if is_text(cells) and (holds(cells, ".") or holds(cells, ",")) else "."
    readings = {mark: _numbers(cells, mark) for mark in marks}
    unread = {mark: np.isnan(numbers).sum() for mark, numbers in readings.items()}
    return {mark: numbers for mark, numbers in readings.items() if unread[mark] == min(unread.values())}


def _numbers(cells: pa.ChunkedArray, mark: str) -> Floats:
    """NaN for whatever is no number."""
    if is_text(cells):
        cells = pa.chunked_array([_from_text(chunk, mark) for chunk in cells.chunks], pa.float64())
    elif not any(
        test(cells.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    ):
        return np.full(len(cells), np.nan)
    return np.array(cells.cast(pa.float64(), safe=False), dtype=float)


def _from_text(text: pa.Array, mark: str) -> pa.Array:
    text = blanked(text, pc.equal(text, ""))
    if (
        plain_numbers(text[:FIRST_ROWS], mark) is not None
        and (numbers := plain_numbers(text, mark)) is not None
    ):
        return numbers
    bare = unpadded(pc.utf8_trim(unpadded(text), STORED_NUMBER + "$€£¥₹₩%"))
    return written_numbers(bare, mark, accounting=True)


def _without_row(opened: Opened, cells: Cells, row: int) -> Cells:
    def column(position: int) -> pa.ChunkedArray:
        whole = cells.column(position)
        return pa.chunked_array(whole[:row].chunks + whole[row + 1 :].chunks, whole.type)

    numbers = cells.row_numbers
    if numbers is not None or row < cells.rows - 1:
        numbers = np.delete(np.arange(cells.rows) if numbers is None else numbers, row)
    is_last = opened.numbered and row == cells.rows - 1
    name = "the last row" if is_last else _place(opened, cells, row, "") or "one row"
    note = reading_note(f"Skipped {name}, which holds totals.", rows=1)
    return replace(cells, column=column, rows=cells.rows - 1, row_numbers=numbers, notes=[*cells.notes, note])


def _place(opened: Opened, cells: Cells, row: int, opening: str) -> str:
    return f"{opening}data row {cells.row_number(row)} (counted from 0)" if opened.numbered else ""
