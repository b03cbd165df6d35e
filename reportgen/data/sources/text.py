"""CSV and TSV files, compressed or not: finds their encoding, separator and header."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import mode
from typing import TextIO

import pyarrow as pa

from reportgen.common import names
from reportgen.common.errors import DataError
from reportgen.config import Source
from reportgen.data.cells import unquoted
from reportgen.data.entities import is_named_like_an_id
from reportgen.data.sources.base import Cells, Opened, Preview, key_of, reading_note
from reportgen.data.sources.encoding import detect_encoding, stated_encoding
from reportgen.data.sources.header import SEARCHED_ROWS, Rows, filled, find_header
from reportgen.data.sources.splitting import Splitter
from reportgen.data.sources.staging import stage

CHUNK_CHARACTERS = 8 << 20
_LONGEST_FIELD = 16 << 20
_SNIFFED_CHARACTERS = 32 << 10


def open_text(
    path: Path, compression: str | None, source: Source, expected: Collection[str], levels: Collection[str]
) -> Opened:
    key = key_of(source)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    with pa.input_stream(str(path), compression) as stream:
        encoding = (
            stated_encoding(source.encoding, key)
            if source.encoding
            else detect_encoding(stream, [*expected, *levels])
        )
    decoded = partial(_decoded, path, compression, encoding.name, key)

    def lines() -> Iterator[str]:
        with decoded() as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file

    opening = list(islice(lines(), SEARCHED_ROWS))
    separator, escape = _dialect(opening, source.separator)
    splitter = Splitter(path.name, key, separator, escape)
    first = list(islice(splitter.rows(lines(), 0), SEARCHED_ROWS))
    header = find_header([row.fields for row in first], expected, source.columns, path.name, key)
    columns, notes = header.names, list(header.notes)
    skipped = first[header.first_row - 1].last_line if header.first_row else 0
    # Lines may end in spare separators, but all in as many: one more may hide a value that has shifted.
    body = [row.fields for row in first[header.first_row :] if filled(row.fields)]
    width = mode([len(row) for row in body if len(row) >= len(columns)] or [len(columns)])
    if width == len(columns) + 1 and source.columns is None:
        first_line = next((line for line in opening[skipped:] if line.strip()), "")
        if _opens_with_row_names(body, first_line, columns[0], expected):
            columns = ["Unnamed: 0", *columns]
            notes.append(reading_note("The first field of each line was taken as a row name."))
        elif all(filled(row) == width for row in body):
            raise _unnamed_column(splitter, columns)

    def read(needed: list[int], preview: Preview) -> Cells:
        with decoded() as file:
            for _ in range(skipped):
                file.readline()
            chunks = splitter.chunks(file, skipped, CHUNK_CHARACTERS, len(columns), width)
            return stage(chunks, needed, preview, is_file=True)

    advice = "" if source.columns else f" If the file has no header, name its columns in `{key}.columns`."
    if encoding.is_guess:
        notes.append(reading_note(f"The file's encoding was taken to be {encoding.name}."))
        advice += f" If it is not in {encoding.name}, set `{key}.encoding`."
    if source.separator is None:
        advice += f" If its separator is not {separator!r}, set `{key}.separator`."
    return Opened(
        source,
        name=path.name,
        format="TSV" if separator == "\t" else "CSV",
        names=[unquoted(name) for name in columns],
        read=read,
        suggests_point=separator == ",",
        advice=advice,
        notes=notes,
        encoding=encoding,
    )


def _dialect(lines: list[str], stated: str | None) -> tuple[str, str | None]:
    """The separator, and a backslash if that escapes quotes."""
    sample = "".join(lines)[:_SNIFFED_CHARACTERS].replace("\0", "")
    separators = [mark for mark in ",;\t|" if mark in sample]
    if '" "' in sample or (not separators and " " in lines[0].strip()):  # R's default
        separators.append(" ")
    separators = [stated] if stated else separators
    may_escape = '\\"' in sample
    if len(separators) == 1 and separators[0] in lines[0] and not may_escape:
        return separators[0], None  # nothing to choose, which spares a slow import

    import clevercsv

    found = clevercsv.Sniffer().sniff(sample, separators or [","])
    if found is None:  # several fit equally well
        return stated or ",", None
    escape = "\\" if may_escape and found.escapechar == "\\" else None
    return stated or found.delimiter or ",", escape


def _unnamed_column(splitter: Splitter, named: list[str]) -> DataError:
    first_unnamed, last_unnamed = (
        json.dumps(columns, ensure_ascii=False) for columns in (["row", *named], [*named, "other"])
    )
    return DataError(
        f"The lines of {splitter.file} have {len(named) + 1} fields, but its header names {len(named)}. "
        f"Unless a value holds a {splitter.separator!r}, add one of these under `{splitter.key}`. "
        f"If lines open with a row name:\n  columns: {first_unnamed}\n"
        f"If the last column has no name:\n  columns: {last_unnamed}"
    )


def _opens_with_row_names(rows: Rows, first_line: str, first_name: str, expected: Collection[str]) -> bool:
    """R's `write.table` gives them no place in the header. A wrong guess would shift every column."""
    firsts = [row[0] for row in rows]
    if len(set(firsts)) < len(firsts) or not all(firsts):
        return False
    are_whole = all(re.fullmatch("[0-9]{1,18}", first) for first in firsts)
    # R quotes them even if they are numbers, and leaves other numbers bare.
    as_r_quotes = first_line.startswith('"') and first_line.count('"') < 2 * len(rows[0])
    could_be_its_own = is_named_like_an_id(first_name)
    if all(not row[-1].strip() for row in rows):  # more often a spare separator than an empty column
        return as_r_quotes and firsts == [str(n + 1) for n in range(len(rows))] and not could_be_its_own
    if are_whole:
        rise = all(int(low) < int(high) for low, high in pairwise(firsts)) and int(firsts[0]) < 100
        return as_r_quotes or (rise and not could_be_its_own)
    # A model reads no column in which each row has a word of its own.
    is_read = names.find(first_name, expected) is not None and all(first[0].isalpha() for first in firsts)
    return not could_be_its_own and (as_r_quotes or (is_read and len(rows) >= 20))


@contextmanager
def _decoded(path: Path, compression: str | None, encoding: str, key: str) -> Iterator[TextIO]:
    try:
        with io.TextIOWrapper(pa.input_stream(str(path), compression), encoding, newline="") as text:
            yield text
    except UnicodeError:
        raise DataError(
            f"{path.name} holds bytes that are not {encoding}. "
            f"Set `{key}.encoding`, or export it again in one encoding."
        ) from None
