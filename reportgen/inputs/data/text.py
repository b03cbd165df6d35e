"""CSV and TSV files, compressed or not."""

import codecs
import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path

import pyarrow as pa

from reportgen.config import Source
from reportgen.errors import ConfigError, DataError
from reportgen.inputs.data.blocks import Layout, read_blocks
from reportgen.inputs.data.cells import PADDING, Cells, Hints, Opened, Preview, unquoted
from reportgen.inputs.data.dialect import UnknownDialect, find_dialect, find_encoding
from reportgen.inputs.data.header import SEARCHED_ROWS, filled, find_header
from reportgen.inputs.data.staging import stage
from reportgen.results import DataNote

_OPENING_BYTES = 2 << 20


def open_text(path: Path, compression: str | None, source: Source, key: str, hints: Hints) -> Opened:
    encoding = _encoding(path, compression, source, key, hints)
    with _stream(path, compression) as stream:
        head = stream.read(_OPENING_BYTES)
    text = codecs.getincrementaldecoder(encoding)("replace").decode(head).removeprefix("\ufeff")
    lines = list(islice(io.StringIO(text, newline=""), SEARCHED_ROWS))
    if not text.strip(PADDING):
        raise DataError(f"{path.name} is empty. Check the export that wrote it.")
    try:
        dialect = find_dialect(lines, frozenset(source.columns or hints.names), source.separator)
        reader = csv.reader(lines, delimiter=dialect.separator, escapechar=dialect.escape)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except (UnknownDialect, csv.Error):
        raise DataError(
            f"{path.name} does not look like a table. Check its quotes, or set `{key}.separator`."
        ) from None
    header = find_header(rows, hints.names, source.columns, path.name, key)
    named = len(header.names)
    widths = Counter(len(row) for row in rows[header.first_row :] if filled(row) and len(row) >= named)
    width = max(widths, key=widths.__getitem__, default=named)
    skipped = ends[header.first_row - 1] if header.first_row else 0
    layout = Layout(path.name, key, encoding, dialect, skipped, named, width)

    def read(needed: list[int], preview: Preview) -> Cells:
        with _stream(path, compression) as stream:
            return stage(read_blocks(stream, layout), needed, preview, by_hand=True)

    guessed = source.encoding is None and not encoding.startswith("utf")
    note = DataNote(kind="reading", rows=0, text=f"The file's encoding was taken to be {encoding}.")
    advice = f" If the file has no header, name its columns in `{key}.columns`." if not source.columns else ""
    advice += f" If it is not in {encoding}, set `{key}.encoding`." if guessed else ""
    advice += f" If its fields were not split, set `{key}.separator`." if named == 1 else ""
    return Opened(
        name=path.name,
        format="TSV" if dialect.separator == "\t" else "CSV",
        names=[unquoted(name) for name in header.names],
        read=read,
        suggests_point=dialect.separator == ",",
        advice=advice,
        notes=header.notes + ([note] if guessed else []),
    )


def _stream(path: Path, compression: str | None) -> pa.NativeFile:
    return pa.input_stream(str(path), compression=compression)


def _encoding(path: Path, compression: str | None, source: Source, key: str, hints: Hints) -> str:
    if source.encoding is None:
        with _stream(path, compression) as stream:
            return find_encoding(stream, hints, path.name, key)
    try:
        "".encode(source.encoding)  # also refuses codecs that are not for text
        return codecs.lookup(source.encoding).name
    except (LookupError, ValueError):
        raise ConfigError(
            f"`{key}.encoding` is {source.encoding!r}, which is no known encoding. Try utf-8 or cp1252."
        ) from None
