"""CSV and TSV files, compressed or not.

The csv module splits the lines, since the faster readers misread faulty files without a word:
Arrow and pandas join the rows between two stray quotes, and pandas pads a line that was cut short.
DuckDB either refuses mixed line ends or drops a line's spare fields.
"""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from reportgen.config import Source
from reportgen.errors import ConfigError, DataError
from reportgen.inputs.data.cells import PADDING, unquoted
from reportgen.inputs.data.sources.base import Cells, Hints, Opened, Preview, key_of
from reportgen.inputs.data.sources.encoding import find_encoding
from reportgen.inputs.data.sources.header import SEARCHED_ROWS, Header, filled, find_header, likeliest_header
from reportgen.inputs.data.sources.staging import stage
from reportgen.results import DataNote
from reportgen.wording import count

CHUNK_BYTES = 16 << 20
BATCH_CELLS = 1 << 13  # Python's strings go to Arrow while they are still in the processor's cache
_LONGEST_FIELD = 16 << 20


def open_text(path: Path, compression: str | None, source: Source, hints: Hints) -> Opened:
    key = key_of(source)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    with pa.input_stream(str(path), compression) as stream:
        encoding = _stated_encoding(source) or find_encoding(stream, hints, path.name, key)
    file = _TextFile(path, compression, encoding, key)
    opening = list(islice(file.lines(), SEARCHED_ROWS))
    try:
        separator = source.separator or _find_separator(opening, source.columns, hints)
    except csv.Error:
        raise DataError(f"{path.name} does not look like a table. Export it again.") from None
    escape = _find_escape(opening, separator)
    first_rows = [row for _, row in islice(file.rows(separator, escape), SEARCHED_ROWS)]
    header = find_header(first_rows, hints.names, source.columns, path.name, key)
    # Lines may end in spare separators, but all in as many: one more may hide a value that has shifted.
    named = len(header.names)
    widths = Counter(len(row) for row in first_rows[header.first_row :] if filled(row) and len(row) >= named)
    width = max(widths, key=widths.__getitem__, default=named)

    def read(needed: list[int], preview: Preview) -> Cells:
        rows = file.data_rows(separator, escape, header, width)
        return stage(_chunks(rows, width), needed, preview, may_have_totals=True)

    guessed = source.encoding is None and not encoding.startswith("utf")
    note = DataNote(kind="reading", rows=0, text=f"The file's encoding was taken to be {encoding}.")
    advice = f" If the file has no header, name its columns in `{key}.columns`." if not source.columns else ""
    advice += f" If it is not in {encoding}, set `{key}.encoding`." if guessed else ""
    advice += f" If its fields were not split, set `{key}.separator`." if named == 1 else ""
    return Opened(
        source,
        name=path.name,
        format="TSV" if separator == "\t" else "CSV",
        names=[unquoted(name) for name in header.names],
        read=read,
        suggests_point=separator == ",",
        advice=advice,
        notes=header.notes + ([note] if guessed else []),
    )


def _stated_encoding(source: Source) -> str | None:
    if source.encoding is None:
        return None
    try:
        "".encode(source.encoding)  # also refuses codecs that are not for text
        return codecs.lookup(source.encoding).name
    except (LookupError, ValueError):
        raise ConfigError(
            f"`{key_of(source)}.encoding` is {source.encoding!r}, which is no known encoding. "
            "Try utf-8 or cp1252."
        ) from None


def _find_separator(lines: list[str], columns: list[str] | None, hints: Hints) -> str:
    """The one that shows most of the expected names; failing that, that makes most lines equally long.

    Sniffers know no names, so they split "weight, kg;height, m" at its commas.
    """
    fewest = len(columns) if columns else 2
    fits = {}
    for separator in "\t;|,":  # a tie goes to the first, which is the least likely inside a value
        rows = list(csv.reader(lines, delimiter=separator))
        at, names_found = likeliest_header(rows, columns or hints.names)
        if len(rows[at]) > 1:
            widths = Counter(len(row) for row in rows if len(row) >= fewest)
            fits[separator] = names_found, max(widths.values(), default=0)
    return max(fits, key=fits.__getitem__, default=",")


def _find_escape(lines: list[str], separator: str) -> str | None:
    """A backslash, if the quotes are only in order with it. Usually a quote inside quotes is doubled."""

    def lines_in_order(escape: str | None) -> int:
        reader = csv.reader(lines, delimiter=separator, escapechar=escape, strict=True)
        try:
            list(reader)
        except csv.Error:
            return reader.line_num - 1
        return len(lines)

    may_escape = separator != "\\" and any('\\"' in line for line in lines)
    return "\\" if may_escape and lines_in_order("\\") > lines_in_order(None) else None


@dataclass(frozen=True)
class _TextFile:
    path: Path
    compression: str | None
    encoding: str
    key: str

    def lines(self) -> Iterator[str]:
        stream = pa.input_stream(str(self.path), self.compression)
        try:
            with io.TextIOWrapper(stream, self.encoding, newline="") as text:
                yield text.readline().removeprefix("\ufeff")
                yield from text
        except UnicodeError:
            raise DataError(
                f"{self.path.name} holds bytes that are not {self.encoding}. "
                f"Set `{self.key}.encoding`, or export it again in one encoding."
            ) from None

    def rows(self, separator: str, escape: str | None) -> Iterator[tuple[int, list[str]]]:
        """Each row, after the number of its first line."""
        number = 1
        row_lines: list[str] = []

        def lines() -> Iterator[str]:
            for line in self.lines():
                row_lines.append(line.replace("\\N", "\\\\N") if escape else line)  # a gap, not the letter
                yield row_lines[-1]
            row_lines.append("")  # a row reaches past the last line only if its quote is still open

        try:
            for row in csv.reader(lines(), delimiter=separator, escapechar=escape):
                # Loose quotes, as in `"Big" Joe`, do no harm within a line. Across lines they swallow rows.
                if len(row_lines) > 1:
                    next(csv.reader(row_lines, delimiter=separator, escapechar=escape, strict=True))
                yield number, row
                number += len(row_lines)
                row_lines.clear()
        except csv.Error:
            raise DataError(
                f"Line {number} of {self.path.name} has a quote that is never closed, or not at the end "
                "of its value. Close it there, or remove it."
            ) from None

    def data_rows(
        self, separator: str, escape: str | None, header: Header, width: int
    ) -> Iterator[list[str]]:
        """The rows under the header, each with `width` fields."""
        named = len(header.names)
        for number, row in islice(self.rows(separator, escape), header.first_row, None):
            if len(row) != width:
                if "".join(row).strip(PADDING + '"\x1a'):  # DOS ends a file with the last of these
                    raise DataError(
                        f"Line {number} of {self.path.name} has {count(len(row), 'field')} where the table "
                        f"has {width}. Mend the line: it may be cut short, be no part of the table, "
                        f"or hold a {separator!r} in a value that does not start with a quote."
                    )
                row = [""] * width
            if width > named and filled(row[named:]):
                raise DataError(
                    f"The lines of {self.path.name} have {width} fields, but its header names {named}. "
                    f"Name every column, or set `{self.key}.separator` if that is not {separator!r}."
                )
            yield row


def _chunks(rows: Iterator[list[str]], width: int) -> Iterator[pa.Table]:
    """Every field as text, so that no type is settled before the whole column has been seen."""
    while True:
        batches, size = [], 0
        while size < CHUNK_BYTES and (batch := list(chain(*islice(rows, BATCH_CELLS // width + 1)))):
            batches.append(pa.array(batch, pa.string()))
            size += batches[-1].nbytes
        if not batches:
            return
        cells = pa.concat_arrays(batches)
        yield pa.table({str(at): cells[at::width] for at in range(width)})
