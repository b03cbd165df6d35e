"""Splits a text file's rows into fields, a block at a time.

Arrow's own streaming reader is not used. It reads ahead on threads that call back into Python,
so a process that stops at a faulty line hangs or aborts on exit.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.csv

from reportgen.errors import DataError
from reportgen.inputs.data.cells import PADDING, empty_rows
from reportgen.inputs.data.dialect import Dialect
from reportgen.wording import count

BLOCK_CHARACTERS = 16 << 20
_LONGEST_ROW = 16 << 20


@dataclass(frozen=True)
class Layout:
    file: str
    key: str
    encoding: str
    dialect: Dialect
    skipped_lines: int
    named: int  # columns with a name
    width: int  # fields in a line, which may end in spare separators


def read_blocks(stream: pa.NativeFile, layout: Layout) -> Iterator[pa.Table]:
    """Every field as text, so that no type is settled before the whole column has been seen."""
    text = io.TextIOWrapper(stream, layout.encoding, newline="")
    lines, rest, at_end = layout.skipped_lines, "", False
    try:
        for _ in range(layout.skipped_lines):
            text.readline()
        while not at_end:
            more = text.read(BLOCK_CHARACTERS)
            at_end = len(more) < BLOCK_CHARACTERS
            block = rest + more
            if at_end and block and not block.endswith(("\n", "\r")):
                block += "\n"
            # A final CR may be half of a line end.
            end = len(block) if at_end else max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
            table, skipped, unfinished = _parse(block[:end], layout, lines)
            lines += table.num_rows + skipped
            rest = unfinished + block[end:]
            if len(rest) > _LONGEST_ROW or (at_end and rest):
                raise DataError(
                    f"Line {lines + 1} of {layout.file} has a quote that is never closed. Close it."
                )
            yield table
    except UnicodeError:
        raise DataError(
            f"{layout.file} holds bytes that are not {layout.encoding}. "
            f"Set `{layout.key}.encoding`, or export it again in one encoding."
        ) from None


def _parse(block: str, layout: Layout, lines_before: int) -> tuple[pa.Table, int, str]:
    """The whole rows, the count of blank lines of another width, and a last row whose quote is still open."""
    separator, fields = layout.dialect.separator, [str(at) for at in range(layout.width)]
    # Too long as a row of its own, and too long as the end of a row with an open quote. So the
    # parser always hands it back, and with it whatever the block left unfinished.
    closer = 'x"' + separator * layout.width
    odd_rows: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows.append(row)
        is_blank = not row.text.strip(PADDING + separator + '"\x1a')
        return "skip" if is_blank or row.text.endswith(closer) else "error"

    data = pa.BufferOutputStream()  # Arrow's own memory, which any thread can release
    data.write(block.encode())
    data.write(closer.encode() + b"\n")
    reading = pyarrow.csv.ReadOptions(column_names=fields, block_size=data.tell() + 1, use_threads=False)
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator,
        escape_char=layout.dialect.escape or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=judge,
    )
    converting = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.string()), check_utf8=False)
    try:
        table = pyarrow.csv.read_csv(pa.BufferReader(data.getvalue()), reading, parsing, converting)
    except pa.ArrowInvalid:
        if not odd_rows:
            raise DataError(f"{layout.file} does not look like a table. Export it again.") from None
        raise _ragged(odd_rows[-1], layout, lines_before) from None
    *skipped, last = odd_rows
    for row in skipped:
        if row.text.endswith(closer):
            raise _ragged(row, layout, lines_before)
    if layout.width > layout.named and not empty_rows(table.columns[layout.named :], table.num_rows).all():
        raise DataError(
            f"The lines of {layout.file} have {layout.width} fields, but its header names {layout.named}. "
            f"Name every column, or set `{layout.key}.separator` if that is not {separator!r}."
        )
    return table, len(skipped), last.text.removesuffix(closer)


def _ragged(row: pyarrow.csv.InvalidRow, layout: Layout, lines_before: int) -> DataError:
    return DataError(
        f"Line {lines_before + row.number} of {layout.file} has {count(row.actual_columns, 'field')} where "
        f"the table has {layout.width}. Mend the line: it may be cut short, be no part of the table, "
        f"or hold a {layout.dialect.separator!r} in a value that does not start with a quote."
    )
