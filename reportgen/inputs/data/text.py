"""CSV and TSV files, compressed or not."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from reportgen.config import Source
from reportgen.errors import ConfigError, DataError
from reportgen.inputs.data.cells import PADDING, Cells, Hints, Opened, Preview, empty_rows
from reportgen.inputs.data.dialect import Dialect, UnknownDialect, find_dialect, find_encoding
from reportgen.inputs.data.header import SEARCHED_ROWS, filled, find_header
from reportgen.inputs.data.staging import stage
from reportgen.results import DataNote
from reportgen.wording import count

BLOCK_BYTES = 2 << 20  # also the longest row
CHUNK_BYTES = 32 << 20


@dataclass(frozen=True)
class _Layout:
    path: Path
    compression: str | None
    key: str
    encoding: str
    dialect: Dialect
    skipped_lines: int
    named: int  # columns with a name
    width: int  # fields in a line, which may end in spare separators


def open_text(path: Path, compression: str | None, source: Source, key: str, hints: Hints) -> Opened:
    encoding = _encoding(path, compression, source, key, hints)
    with _stream(path, compression) as stream:
        head = stream.read(BLOCK_BYTES)
    text = codecs.getincrementaldecoder(encoding)("replace").decode(head).removeprefix("\ufeff")
    lines = list(islice(io.StringIO(text, newline=""), SEARCHED_ROWS))
    if not text.strip(PADDING):
        raise DataError(f"{path.name} is empty. Check the export that wrote it.")
    try:
        dialect = find_dialect(lines, frozenset(source.columns or hints.names), source.separator)
        reader = csv.reader(
            lines, delimiter=dialect.separator, escapechar=dialect.escape, skipinitialspace=False
        )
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
    layout = _Layout(path, compression, key, encoding, dialect, skipped, named, width)
    has_rows = len(lines) == SEARCHED_ROWS or any(map(filled, rows[header.first_row :]))

    def read(needed: list[int], preview: Preview) -> Cells:
        return stage(_chunks(layout, needed) if has_rows else [], needed, preview, by_hand=True)

    guessed = source.encoding is None and not encoding.startswith("utf")
    note = DataNote(kind="reading", rows=0, text=f"The file's encoding was taken to be {encoding}.")
    advice = f" If the file has no header, name its columns in `{key}.columns`." if not source.columns else ""
    advice += f" If it is not in {encoding}, set `{key}.encoding`." if guessed else ""
    advice += f" If its fields were not split, set `{key}.separator`." if named == 1 else ""
    return Opened(
        name=path.name,
        format="TSV" if dialect.separator == "\t" else "CSV",
        names=[_unquoted(name) for name in header.names],
        read=read,
        suggests_point=dialect.separator == ",",
        advice=advice,
        notes=header.notes + ([note] if guessed else []),
    )


def _unquoted(name: str) -> str:
    """A space between the separator and a quote hides the quote from the parser."""
    return re.sub(r'^ +"(.*)"$', r"\1", name)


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


def _chunks(layout: _Layout, needed: list[int]) -> Iterator[pa.Table]:
    """Every field as text, so that no type is settled before the whole column has been seen."""
    file, dialect = layout.path.name, layout.dialect
    fields = [str(at) for at in range(layout.width)]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(PADDING + dialect.separator + '"\x1a'):
            return "skip"
        ragged.append(row)
        return "error"

    reading = pyarrow.csv.ReadOptions(
        column_names=fields,
        skip_rows=layout.skipped_lines,
        encoding=layout.encoding,
        block_size=BLOCK_BYTES,
        use_threads=False,  # or a faulty line has no number
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=dialect.separator,
        escape_char=dialect.escape or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=judge,
    )
    types = dict.fromkeys(fields, pa.binary()) | {fields[at]: pa.string() for at in needed}
    converting = pyarrow.csv.ConvertOptions(column_types=types)
    try:
        stream = _stream(layout.path, layout.compression)  # closed by the reader, whose thread reads ahead
        batches: list[pa.RecordBatch] = []
        size = 0
        for batch in pyarrow.csv.open_csv(stream, reading, parsing, converting):
            _check_shape(batch, layout)
            batches.append(batch)
            size += batch.get_total_buffer_size()
            if size >= CHUNK_BYTES:
                yield pa.Table.from_batches(batches)
                batches, size = [], 0
        if batches:
            yield pa.Table.from_batches(batches)
    except (pa.ArrowInvalid, UnicodeError) as error:
        if ragged:
            raise DataError(
                f"Line {ragged[0].number} of {file} has {count(ragged[0].actual_columns, 'field')} where "
                f"the table has {layout.width}. Mend the line: it may be cut short, be no part of the table, "
                f"or hold a {dialect.separator!r} in a value that does not start with a quote."
            ) from None
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise DataError(
                f"{file} holds bytes that are not {layout.encoding}. "
                f"Set `{layout.key}.encoding`, or export it again in one encoding."
            ) from None
        raise DataError(
            f"{file} has a quote that is never closed, or a row of over {BLOCK_BYTES >> 20} MB. Mend it."
        ) from None


def _check_shape(batch: pa.RecordBatch, layout: _Layout) -> None:
    """Faults that leave every line with the right number of fields."""
    file, separator = layout.path.name, layout.dialect.separator
    if not batch.num_rows:
        return
    if not empty_rows(batch.columns[layout.named :], batch.num_rows).all() and layout.width > layout.named:
        raise DataError(
            f"The lines of {file} have {layout.width} fields, but its header names {layout.named}. "
            f"Name every column, or set `{layout.key}.separator` if that is not {separator!r}."
        )
    last = batch.columns[-1].cast(pa.binary())[-1].as_py().splitlines()
    if len(last) > 1 and all(line.count(separator.encode()) == layout.width - 1 for line in last[1:]):
        raise DataError(
            f"{file} has a quote that is never closed, which swallows the lines after it. Close it."
        )
