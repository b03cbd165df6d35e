"""Opens whichever source the config names."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from reportgen.common.digests import file_sha256
from reportgen.common.errors import ConfigError
from reportgen.config import DataConfig, Source
from reportgen.data.cells import PADDING
from reportgen.data.sources.base import Opened, key_of
from reportgen.data.sources.database import open_query
from reportgen.data.sources.files import readable
from reportgen.data.sources.text import open_text
from reportgen.data.sources.totals import without_totals
from reportgen.data.sources.typed import open_frame, open_parquet

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSIONS = {"gzip": b"\x1f\x8b", "bz2": b"BZh[1-9]1AY", "zstd": b"\\(\xb5/\xfd"}


def peek_columns(source: Source, frame: pd.DataFrame | None = None) -> list[str]:
    """The source's column names, read without its rows."""
    expected: list[str] = []
    if frame is None and isinstance(source, DataConfig):
        expected = [name for name in (source.target, source.id, source.weight, source.exposure) if name]
    with open_source(source, frame, expected) as opened:
        return opened.names if opened.typed else [name.strip(PADDING) for name in opened.names]


def source_sha256(source: Source) -> str:
    """The hash that a card of this source states: of a file's bytes, or of a query's rows in any order."""
    if source.path is not None:
        with readable(source.path, key_of(source)):
            return file_sha256(source.path)
    with open_source(source, None, ()) as opened:
        return opened.read([], lambda _: None).sha256 or ""


@contextmanager
def open_source(
    source: Source, frame: pd.DataFrame | None, expected: Collection[str], levels: Collection[str] = ()
) -> Iterator[Opened]:
    """`expected` are the names that the model and config use, which tell a header from a title.

    With the model's `levels` they also tell one code page from another.
    """
    with ExitStack() as stack:
        if frame is not None:
            opened = open_frame(frame, source, expected)
        elif source.query is not None:
            opened = open_query(source.query, source, stack)
        elif source.path is not None:
            stack.enter_context(readable(source.path, key_of(source)))
            opened = _open_file(source.path, source, expected, levels, stack)
        else:
            raise ConfigError(f"`{key_of(source)}` names no rows. Give it a `path` or a `query`.")
        yield without_totals(opened)


def _open_file(
    path: Path, source: Source, expected: Collection[str], levels: Collection[str], stack: ExitStack
) -> Opened:
    """The first bytes tell the format, whatever the file is called."""
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        return open_parquet(path, source, stack)
    if start.startswith(_WORKBOOKS):
        from reportgen.data.sources.workbook import open_workbook

        return open_workbook(path, source, expected)
    compression = next((name for name, magic in _COMPRESSIONS.items() if re.match(magic, start)), None)
    return open_text(path, compression, source, expected, levels)
