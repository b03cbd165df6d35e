"""The topics' tables as CSV files for the run folder."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from reportgen.sections import Table
from reportgen.sections.plan import all_sections
from reportgen.topics import Results

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def all_tables() -> dict[str, Table]:
    return {table.name: table for section in all_sections().values() for table in section.tables}


def lines_by_table(results: Results) -> dict[str, list[list[Any]]]:
    """Each starts with its header."""
    lines: dict[str, Iterable[Iterable[Any]]] = {}
    for name, table in all_tables().items():
        rows = list(table.rows(results))
        if header := (list(rows[0]) if rows else table.columns):
            lines[name] = [header, *(row.values() for row in rows)]
    for section in all_sections().values():
        lines |= section.grids(results)
    return {name: list(map(list, rows)) for name, rows in lines.items()}


def csv_files(results: Results) -> dict[str, bytes]:
    return {f"tables/{name}.csv": _csv(rows) for name, rows in lines_by_table(results).items()}


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles non-ASCII text


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a name or a level as a formula.

    >>> _as_text("=1+1"), _as_text(-2.0)
    ("'=1+1", -2.0)
    """
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
