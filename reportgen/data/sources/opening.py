"""Opens whichever source the config names."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from reportgen.common.errors import ConfigError
from reportgen.config import DataConfig, Source
from reportgen.data.cells import PADDING
from reportgen.data.sources.base import Opened, key_of
from reportgen.data.sources.database import open_query
from reportgen.data.sources.files import files_sha256, readable
from reportgen.data.sources.formats import open_file
from reportgen.data.sources.listing import list_files
from reportgen.data.sources.several import open_several
from reportgen.data.sources.totals import without_totals
from reportgen.data.sources.typed import open_frame
from reportgen.data.sources.where import filtered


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
        return files_sha256(list_files(source), key_of(source))
    with open_source(source, None, ()) as opened:
        return opened.read([], lambda _: None).sha256 or ""


@contextmanager
def open_source(
    source: Source,
    frame: pd.DataFrame | None,
    expected: Collection[str],
    levels: Collection[str] = (),
    threads: int = 1,
) -> Iterator[Opened]:
    """`expected` are the names that the model and config use, which tell a header from a title.

    With the model's `levels` they also tell one code page from another.
    """

    @contextmanager
    def open_part(path: Path) -> Iterator[Opened]:
        with ExitStack() as stack, readable(path, key_of(source)):
            opened = open_file(path, source, expected, levels, stack)
            yield opened if opened.typed else without_totals(opened)

    expected = [*expected, *source.where]
    with ExitStack() as stack:
        if frame is not None:
            opened = open_frame(frame, source, expected)
        elif source.query is not None:
            opened = open_query(source.query, source, stack)
        elif source.path is not None:
            files = list_files(source)
            if not files.is_one_file:
                yield filtered(open_several(files, source, open_part))
                return
            stack.enter_context(readable(path := files.files[files.name], key_of(source)))
            opened = open_file(path, source, expected, levels, stack)
        else:
            raise ConfigError(f"`{key_of(source)}` names no rows. Give it a `path` or a `query`.")
        yield filtered(without_totals(opened, threads))
