"""card.xlsx: a sheet for each table. Numbers are numbers, and text is never a formula or a link."""

import io
import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

from reportgen.common.errors import OutputError
from reportgen.common.extras import require_extra
from reportgen.common.metrics import METRICS
from reportgen.reviews.result import Response, Review
from reportgen.topics import Results
from reportgen.writers.tables import lines_by_table

_SHARES = re.compile(
    r".*(share|decided|decisions_changed|_right).*|flagged|recall|precision|accuracy|false_positive_rate|cumulative_events"
)
_OF_ITS_METRIC = ("value", "low", "high", "no_skill", "baseline", "champion", "challenger", "difference")
_WIDEST = 60  # letters
_LINE, _TALLEST = 15, 409  # points


def check_support() -> None:
    require_extra("excel", ("xlsxwriter",), "card.xlsx", OutputError)


def workbook(results: Results, results_sha256: str, review: Review | None) -> bytes:
    import xlsxwriter

    made, file = results.provenance, io.BytesIO()
    about = {
        "run": made.run_id,
        "period": made.period,
        "checks": results.check_tally,
        "results' SHA-256": results_sha256,
    }
    sheets: dict[str, list[list[Any]]] = {
        "about": [["card", results.title], *map(list, about.items())],
        **lines_by_table(results),
    }
    if review and review.responses:
        sheets["reviewer's statement"] = [
            list(Response.model_fields),
            *(list(dict(each).values()) for each in review.responses),
        ]
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": results.title[:255], "created": made.created.replace(tzinfo=None)})
        style = cache(lambda number_format: book.add_format({"num_format": number_format, "valign": "top"}))
        heading = cache(lambda side: book.add_format({"bold": True, "bg_color": "#e6ebf0", "align": side}))
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for name, (header, *rows) in sheets.items():
            sheet = book.add_worksheet(name[:31])
            sheet.freeze_panes(1, 0)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            for number, row in enumerate(rows, 1):  # LibreOffice does not fit a row to its wrapped text
                longest = max((len(cell) for cell in row if isinstance(cell, str)), default=0)
                if longest > _WIDEST:
                    sheet.set_row(number, min(_LINE * (1 + longest // (_WIDEST - 5)), _TALLEST))
            for column, title in enumerate(header):
                cells = [row[column] for row in rows]
                _write(sheet, 0, column, title, heading("left" if str in map(type, cells) else "right"))
                usual = _number_format(str(title), cells)
                for number, (row, cell) in enumerate(zip(rows, cells, strict=True), 1):
                    metric = METRICS.get(row[header.index("metric")]) if "metric" in header else None
                    own = "0.0%" if metric and metric.is_share and title in _OF_ITS_METRIC else usual
                    look = (
                        wrapped
                        if isinstance(cell, str)
                        else style("yyyy-mm-dd" if isinstance(cell, date) else own)
                    )
                    _write(sheet, number, column, cell, look)
                longest = max(len(each) if isinstance(each, str) else 11 for each in (title, *cells))
                sheet.set_column(column, column, min(longest + 2, _WIDEST))
    return file.getvalue()


def _number_format(title: str, cells: Sequence[Any]) -> str:
    sizes = [
        abs(each) for each in cells if isinstance(each, int | float) and not isinstance(each, bool) and each
    ]
    if _SHARES.fullmatch(title):
        return "0.0%"
    if not sizes or title in ("row", "bin") or min(sizes) < 1e-4 or max(sizes) >= 1e15:
        return "General"
    if all(size % 1 == 0 for size in sizes):
        return "0" if title == "value" else "#,##0"  # an input's value may be a year or a code
    return "#,##0.00" if min(sizes) >= 10 else "#,##0.0000"


def _write(sheet: Any, row: int, column: int, cell: Any, look: Any) -> None:
    """Never `sheet.write`, which guesses from a text what it is."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float):
        sheet.write_number(row, column, cell, look)
    elif isinstance(cell, date):
        sheet.write_datetime(row, column, cell, look)
    elif isinstance(cell, str) and cell.startswith("<r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, cell[0], cell[1:], look)
    elif cell is not None:
        sheet.write_string(row, column, str(cell), look)
