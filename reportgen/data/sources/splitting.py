"""Splits a text file's lines into fields.

The csv module says what the rows are, since the faster readers misread faulty files without a word:
Arrow and pandas join the rows between two stray quotes, pandas pads a line that was cut short, and
DuckDB either refuses mixed line ends or drops spare fields. Arrow is five times as fast, so it takes
the chunks in which every line is one whole row.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TextIO

import pyarrow as pa
import pyarrow.csv

from reportgen.common.errors import DataError
from reportgen.common.wording import count
from reportgen.data.cells import PADDING
from reportgen.data.sources.staging import empty_rows


class Row(NamedTuple):
    fields: list[str]
    last_line: int  # counted from 1


@dataclass(frozen=True)
class Splitter:
    file: str
    key: str
    separator: str
    escape: str | None  # of a quote inside quotes, where it is not doubled

    def rows(self, lines: Iterable[str], done: int) -> Iterator[Row]:
        """The rows of the lines that follow the file's first `done`."""
        row_lines: list[str] = []

        def recorded() -> Iterator[str]:
            for line in lines:
                row_lines.append(line.replace("\\N", "\\\\N") if self.escape else line)  # missing, not "N"
                yield row_lines[-1]
            row_lines.append("")  # a row reaches past the last line only if its quote is still open

        try:
            for fields in csv.reader(recorded(), delimiter=self.separator, escapechar=self.escape):
                # Loose quotes, as in `"Big" Joe`, do no harm within a line. Across lines they swallow rows.
                if len(row_lines) > 1 or self._has_unexpected_escape(row_lines[0]):
                    next(csv.reader(row_lines, delimiter=self.separator, escapechar=self.escape, strict=True))
                done += len(row_lines)
                row_lines.clear()
                yield Row(fields, done)
        except csv.Error:
            if any(map(self._has_unexpected_escape, row_lines)):
                raise DataError(
                    f"Line {done + 1} of {self.file} has a backslash before a quote, and the file's first "
                    "lines do not show it to be an escape. Export it with quotes doubled, or as Parquet."
                ) from None
            raise DataError(
                f"Line {done + 1} of {self.file} has a quote that is never closed, or not at the end "
                "of its value. Close it there, or remove it."
            ) from None

    def chunks(self, file: TextIO, done: int, size: int, named: int, width: int) -> Iterator[pa.Table]:
        """Tables of about `size` characters, all text, so no type is settled before a column is whole."""
        while text := file.read(size) + file.readline():
            text = text if done else text.removeprefix("\ufeff")
            end = done + _count_lines(text)
            table = self._by_arrow(text, end - done, width)
            if table is None:
                table, end = self._by_csv(chain(io.StringIO(text, newline=""), file), done, end, width)
            if width > named and not empty_rows(table.columns[named:], table.num_rows).all():
                raise DataError(
                    f"The lines of {self.file} have {width} fields, but its header names {named}. "
                    f"Name every column, or set `{self.key}.separator` if that is not {self.separator!r}."
                )
            yield table
            done = end

    def _has_unexpected_escape(self, text: str) -> bool:
        in_mid_value = rf'\\"[^"\r\n{re.escape(self.separator)}]'
        return self.escape is None and "\\" in text and re.search(in_mid_value, text) is not None

    def _by_arrow(self, text: str, lines: int, width: int) -> pa.Table | None:
        if self.escape or self._has_unexpected_escape(text):
            return None
        names = [str(at) for at in range(width)]
        # Arrow's threads must hold nothing of Python's, or the process may hang when it ends.
        data = pa.BufferOutputStream()
        data.write(text.encode())
        line_end = "" if text.endswith(("\n", "\r")) else "\n"
        data.write((line_end + self.separator.join(names)).encode())  # a row, unless a quote is still open
        reading = pyarrow.csv.ReadOptions(column_names=names, block_size=data.tell() + 1, use_threads=False)
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
        )
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
        try:
            table = pyarrow.csv.read_csv(pa.BufferReader(data.getvalue()), reading, parsing, as_text)
        except pa.ArrowInvalid:
            return None
        return table.slice(0, lines) if table.num_rows == lines + 1 else None

    def _by_csv(self, lines: Iterable[str], done: int, end: int, width: int) -> tuple[pa.Table, int]:
        """The rows that start in the lines up to `end`, and the line on which the last of them ends."""
        cells: list[str] = []
        for fields, last_line in self.rows(lines, done):
            if len(fields) == width:
                cells += fields
            elif not "".join(fields).strip(PADDING + '"\x1a'):  # DOS ends a file with the last of these
                cells += [""] * width
            else:
                raise DataError(
                    f"Line {done + 1} of {self.file} has {count(len(fields), 'field')} where the table "
                    f"has {width}. Mend the line: it may be cut short, be no part of the table, "
                    f"or hold a {self.separator!r} in a value that does not start with a quote."
                )
            done = last_line
            if done >= end:
                break
        text = pa.array(cells, pa.string())
        return pa.table({str(at): text[at::width] for at in range(width)}), done


def _count_lines(text: str) -> int:
    r"""
    >>> _count_lines("a\r\nb\rc\n"), _count_lines("a\nb")
    (3, 2)
    """
    bare_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + bare_returns + (not text.endswith(("\n", "\r")))
