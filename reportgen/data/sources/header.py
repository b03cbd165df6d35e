"""Finds where the table starts in a text file or a worksheet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reportgen.common import names
from reportgen.common.errors import DataError
from reportgen.common.wording import count
from reportgen.data.cells import PADDING, trimmed
from reportgen.data.sources.base import reading_note
from reportgen.results import DataNote

SEARCHED_ROWS = 200

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_row: int  # of data
    notes: list[DataNote]


def filled(row: Sequence[str]) -> int:
    """The row's length without its trailing blanks."""
    return max((at + 1 for at, cell in enumerate(row) if cell.strip(PADDING)), default=0)


def likeliest_header(rows: Rows, expected: Collection[str]) -> tuple[int, int]:
    """The row with most of the expected names, and how many. With none, the first too full to be a title.

    >>> rows = [["Loans"], [], ["age", "sex"], ["31", "f"]]
    >>> likeliest_header(rows, ["AGE"]), likeliest_header(rows, [])
    ((2, 1), (2, 0))
    """
    folded = set(_folded(expected))
    found = [len(folded.intersection(_folded(row))) for row in rows]
    cells = [sum(bool(cell.strip(PADDING)) for cell in row) for row in rows]
    enough = max(max(cells) / 2, min(2, max(cells)))
    best = max(range(len(rows)), key=lambda at: (found[at], cells[at] >= enough, -at))
    return best, found[best]


def find_header(
    rows: Rows, expected: Collection[str], given: list[str] | None, file: str, key: str
) -> Header:
    """`rows` open the file; `given` are the config's names for its columns."""
    if not any(map(filled, rows)):
        raise DataError(f"{file} is empty. Check the export that wrote it.")
    if given is None:
        start, _ = likeliest_header(rows, expected)
        # A nameless column is called as pandas calls it, since a model may have been trained on it.
        found = [cell if cell.strip(PADDING) else f"Unnamed: {at}" for at, cell in enumerate(rows[start])]
        return Header(found[: filled(rows[start])], start + 1, _title_note(rows[:start]))
    named = _folded(given)
    for at, row in enumerate(rows):
        written = _folded(row[: filled(row)])
        # A header that is one name short, as R writes it, is completed by `given`.
        if written and written in (named, named[1:], named[:-1]):
            return Header(given, at + 1, _title_note(rows[:at]))
        if sorted(written) == sorted(named):
            raise DataError(f"{file} has a header, in another order than `{key}.columns`. Remove that key.")
    start = next(at for at, row in enumerate(rows) if filled(row) >= min(2, max(map(filled, rows))))
    width = max(map(filled, rows[start:]))
    if not width <= len(given) <= max(map(len, rows[start:])):
        raise DataError(
            f"`{key}.columns` gives {count(len(given), 'name')}, but {file} has {count(width, 'column')}. "
            f"Name every column in the file's order, or if they were split wrongly, set `{key}.separator`."
        )
    return Header(given, start, _title_note(rows[:start]))


def _folded(cells: Collection[str]) -> list[str]:
    return [names.fold(trimmed(cell)) for cell in cells]


def _title_note(above: Rows) -> list[DataNote]:
    return skipped_note(sum(filled(row) > 0 for row in above), "line", " of text above the table")


def skipped_note(rows: int, noun: str, rest: str = "") -> list[DataNote]:
    return [reading_note(f"Skipped {count(rows, noun)}{rest}.", rows)] if rows else []
