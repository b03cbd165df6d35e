"""CSV and TSV files, compressed or not: finds their encoding, separator and header."""

import codecs
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import mode

import pyarrow as pa

from reportgen.common import names
from reportgen.common.errors import ConfigError, DataError
from reportgen.config import Source
from reportgen.data.cells import unquoted
from reportgen.data.entities import is_named_like_an_id
from reportgen.data.sources.base import Cells, Hints, Opened, Preview, key_of
from reportgen.data.sources.encoding import find_encoding
from reportgen.data.sources.header import SEARCHED_ROWS, Header, Rows, filled, find_header, likeliest_header
from reportgen.data.sources.splitting import Splitter
from reportgen.data.sources.staging import stage
from reportgen.results import DataNote

CHUNK_CHARACTERS = 8 << 20
_LONGEST_FIELD = 16 << 20


def open_text(path: Path, compression: str | None, source: Source, hints: Hints) -> Opened:
    key = key_of(source)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    with pa.input_stream(str(path), compression) as stream:
        encoding = _stated_encoding(source) or find_encoding(stream, hints, path.name, key)
    lines = partial(_lines, path, compression, encoding, key)
    opening = list(islice(lines(), SEARCHED_ROWS))
    try:
        separator = source.separator or _find_separator(opening, source.columns, hints)
    except csv.Error:
        raise DataError(f"{path.name} does not look like a table. Export it again.") from None
    splitter = Splitter(path.name, key, separator, _find_escape(opening, separator))
    first = list(islice(splitter.rows(lines(), 0), SEARCHED_ROWS))
    header = find_header([row.fields for row in first], hints.names, source.columns, path.name, key)
    skipped = first[header.first_row - 1].last_line if header.first_row else 0
    # Lines may end in spare separators, but all in as many: one more may hide a value that has shifted.
    body = [row for row in first[header.first_row :] if filled(row.fields)]
    named = len(header.names)
    width = mode([len(row.fields) for row in body if len(row.fields) >= named] or [named])
    if width == named + 1 and source.columns is None:
        lines_of_body = [line for line in opening[skipped:] if line.strip()]
        if _opens_with_row_names([row.fields for row in body], lines_of_body, header.names[0], hints):
            note = DataNote(
                kind="reading", rows=0, text="The first field of each line was taken as a row name."
            )
            header, named = (
                Header(["Unnamed: 0", *header.names], header.first_row, [*header.notes, note]),
                width,
            )
        elif all(filled(row.fields) == width for row in body):
            first_unnamed, last_unnamed = (
                json.dumps(named, ensure_ascii=False)
                for named in (["row", *header.names], [*header.names, "other"])
            )
            raise DataError(
                f"The lines of {path.name} have {width} fields, but its header names {named}. Unless a value "
                f"holds a {separator!r}, add one of these under `{key}`. If lines open with a row name:\n"
                f"  columns: {first_unnamed}\nIf the last column has no name:\n  columns: {last_unnamed}"
            )

    def read(needed: list[int], preview: Preview) -> Cells:
        size = CHUNK_CHARACTERS * len(opening) // sum(map(len, opening)) + 1
        chunks = splitter.chunks(islice(lines(), skipped, None), skipped, size, named, width)
        return stage(chunks, needed, preview, is_file=True)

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


def _opens_with_row_names(rows: Rows, lines: list[str], first_name: str, hints: Hints) -> bool:
    """R's `write.table` gives them no place in the header. A wrong guess would shift every column."""
    firsts = [row[0] for row in rows]
    if len(set(firsts)) < len(firsts) or not all(firsts):
        return False
    are_whole = all(re.fullmatch("[0-9]{1,18}", first) for first in firsts)
    # R quotes them even if they are numbers, and leaves other numbers bare.
    as_r_quotes = bool(lines) and lines[0].startswith('"') and lines[0].count('"') < 2 * len(rows[0])
    could_be_its_own = is_named_like_an_id(first_name)
    if all(not row[-1].strip() for row in rows):  # more often a spare separator than an empty column
        return as_r_quotes and firsts == [str(n + 1) for n in range(len(rows))] and not could_be_its_own
    if are_whole:
        rise = all(int(low) < int(high) for low, high in pairwise(firsts)) and int(firsts[0]) < 100
        return as_r_quotes or (rise and not could_be_its_own)
    # A model reads no column in which each row has a word of its own.
    is_read = names.find(first_name, hints.names) is not None and all(first[0].isalpha() for first in firsts)
    return not could_be_its_own and (as_r_quotes or (is_read and len(rows) >= 20))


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
    fits: dict[str, tuple[int, int]] = {}
    for separator in "\t;|, ":  # a tie goes to the first, which is the least likely inside a value
        rows = list(csv.reader(lines, delimiter=separator))
        at, names_found = likeliest_header(rows, columns or hints.names)
        # R's default. Any title or name has spaces, so it needs more proof than the others.
        is_plausible = separator != " " or names_found > 1 or (not fits and '" "' in lines[0])
        if len(rows[at]) > 1 and is_plausible:
            widths = Counter(len(row) for row in rows if len(row) > 1)
            # A file whose columns are given may have no header, but each line has that many fields.
            evidence = (
                sum(filled(row) <= len(columns) <= len(row) for row in rows) if columns else names_found
            )
            fits[separator] = evidence, max(widths.values(), default=0)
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


def _lines(path: Path, compression: str | None, encoding: str, key: str) -> Iterator[str]:
    try:
        with io.TextIOWrapper(pa.input_stream(str(path), compression), encoding, newline="") as text:
            yield text.readline().removeprefix("\ufeff")
            yield from text
    except UnicodeError:
        raise DataError(
            f"{path.name} holds bytes that are not {encoding}. "
            f"Set `{key}.encoding`, or export it again in one encoding."
        ) from None
