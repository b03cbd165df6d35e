"""Excel workbooks."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.common import names
from reportgen.common.errors import DataError, listing, suggest
from reportgen.config import Source
from reportgen.data.cells import from_objects, spell
from reportgen.data.sources import staging
from reportgen.data.sources.base import Cells, Opened, Preview, key_of
from reportgen.data.sources.formulas import without_results
from reportgen.data.sources.header import SEARCHED_ROWS, filled, find_header, likeliest_header


def open_workbook(path: Path, source: Source, expected: Collection[str]) -> Opened:
    key = key_of(source)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose_sheet(book, source, path.name, key, expected)
    except CalamineError:
        raise DataError(
            f"{path.name} cannot be read as a workbook: it is damaged, locked with a password, or a zip "
            "archive. Save it again as xlsx, or unpack it."
        ) from None
    opening = _with_one_header_row(_opening(sheet), sheet, source.columns, expected)
    header = find_header(opening, expected, source.columns, path.name, key)
    width = len(header.names)

    def chunks() -> Iterator[pa.Table]:
        rows = islice(_rows(sheet), header.first_row, None)
        while chunk := list(islice(rows, max(1, staging.CHUNK_CELLS // width))):
            columns = islice(zip(*chunk, strict=True), width)
            yield pa.table([from_objects([_cell(c) for c in column]) for column in columns], header.names)

    def read(needed: list[int], preview: Preview) -> Cells:
        for formula in without_results(path, sheet.name):
            position = formula.column - (sheet.start or (0, 0))[1]
            if formula.row >= header.first_row and position in needed:
                raise DataError(
                    f"Column {header.names[position]!r} of {path.name} holds formulas without stored "
                    f"results, as in cell {formula.name}. Open the file in a spreadsheet program, "
                    "recalculate it and save it, or export values."
                )
        return staging.stage(chunks(), needed, preview, is_file=True)

    advice = "" if source.columns else f" If the sheet has no header, name its columns in `{key}.columns`."
    return Opened(source, path.name, "Excel", header.names, read, advice=advice, notes=header.notes)


def _cell(value: Any) -> Any:
    """A workbook stores every number as a float, and a time at midnight as a date."""
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is date:
        return datetime(value.year, value.month, value.day)
    return None if value == "" else value


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """A cell that is merged over several rows stands in each of them."""
    if sheet.start is None:  # an empty sheet has no iterator
        return
    from_above = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for number in range(top + 1, min(bottom + 1, sheet.start[0] + sheet.height)):
            from_above[number].append(left - sheet.start[1])
    above: list[Any] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        for at in from_above.get(number, ()):
            if 0 <= at < len(above):
                row[at] = above[at]
        above = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        yield above


def _opening(sheet: CalamineSheet) -> list[list[str]]:
    return [[spell(cell) for cell in row] for row in islice(_rows(sheet), SEARCHED_ROWS)]


def _with_one_header_row(
    rows: list[list[str]], sheet: CalamineSheet, given: list[str] | None, expected: Collection[str]
) -> list[list[str]]:
    """Merged cells may spread a header over several rows. Its names are then gathered in the last."""
    if not any(map(filled, rows)):
        return rows
    expected = given or expected
    at, names_found = likeliest_header(rows, expected)
    spans = [(top, bottom) for (top, _), (bottom, _) in sheet.merged_cell_ranges if top <= at <= bottom]
    top, bottom = min((top for top, _ in spans), default=at), max((end for _, end in spans), default=at)
    if top == bottom or (given and not names_found):
        return rows
    known = set(map(names.fold, expected))
    # The lowest cell, unless it is a unit or a remark under an expected name.
    header = [
        max(reversed(cells), key=lambda cell: (names.fold(cell) in known, bool(cell.strip())))
        for cells in zip(*rows[top : bottom + 1], strict=True)
    ]
    return [*rows[:top], *[[]] * (bottom - top), header, *rows[bottom + 1 :]]


def _choose_sheet(
    book: CalamineWorkbook, source: Source, file: str, key: str, expected: Collection[str]
) -> CalamineSheet:
    """The named sheet, or the only visible one that has the expected columns."""
    if source.sheet is not None:
        name = names.find(source.sheet, book.sheet_names)
        if name is None:
            raise DataError(
                f"{file} has no sheet {source.sheet!r}. {suggest(source.sheet, book.sheet_names)}"
            )
        return book.get_sheet_by_name(name, load_merged_cells=True)
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=True)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    fits = [_fit(_opening(sheet), expected) for sheet in sheets]
    best = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) != 1:
        raise DataError(
            f"{file} has several sheets that could hold the data: "
            f"{listing([sheet.name for sheet in best] or book.sheet_names)}. Name one in `{key}.sheet`."
        )
    return best[0]


def _fit(rows: list[list[str]], expected: Collection[str]) -> tuple[int, bool]:
    """How many of the expected names a sheet's header holds, and whether it is more than one cell."""
    if not rows:
        return -1, False
    at, names_found = likeliest_header(rows, expected)
    return names_found, filled(rows[at]) > 1
