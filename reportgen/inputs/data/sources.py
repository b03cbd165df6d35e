"""Opens whichever source the config names, and vouches for the bytes of a file."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from reportgen.config import DataConfig, Source
from reportgen.config.sources import ReferenceConfig
from reportgen.errors import ConfigError, DataError, suggest
from reportgen.inputs.data.cells import PADDING, Hints, Opened
from reportgen.inputs.data.typed import open_frame, open_parquet

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}


def key_of(source: Source) -> str:
    return "data.reference" if isinstance(source, ReferenceConfig) else "data"


def peek_columns(source: Source, frame: pd.DataFrame | None = None) -> list[str]:
    """The source's column names, read without its rows."""
    known = (
        [source.target, source.id, source.weight, source.exposure] if isinstance(source, DataConfig) else []
    )
    hints = Hints(frozenset(filter(None, known)) if frame is None else frozenset())
    with open_source(source, frame, hints) as opened:
        return opened.names if opened.typed else [name.strip(PADDING) for name in opened.names]


def source_sha256(source: Source) -> str:
    """The hash that a card of this source states: of a file's bytes, or of a query's rows in any order."""
    if source.path is not None:
        with _readable(source.path, key_of(source)):
            return _file_sha256(source.path)
    with open_source(source, None, Hints()) as opened:
        return opened.read([], lambda _: None).sha256 or ""


@contextmanager
def open_source(source: Source, frame: pd.DataFrame | None, hints: Hints) -> Iterator[Opened]:
    key = key_of(source)
    if frame is not None:
        yield open_frame(frame, hints)
    elif source.query is not None:
        from reportgen.inputs.data.database import open_query

        with open_query(source, key) as opened:
            yield opened
    elif source.path is not None:
        with _readable(source.path, key), _open_file(source.path, source, key, hints) as opened:
            yield opened
    else:
        raise ConfigError(f"`{key}` names no rows. Give it a `path` or a `query`.")


@contextmanager
def _open_file(path: Path, source: Source, key: str, hints: Hints) -> Iterator[Opened]:
    """The first bytes tell the format, whatever the file is called."""
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        with open_parquet(path) as opened:
            yield opened
    elif start.startswith(_WORKBOOKS):
        from reportgen.inputs.data.workbook import open_workbook

        yield open_workbook(path, source, key, hints)
    else:
        from reportgen.inputs.data.text import open_text

        compression = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
        yield open_text(path, compression, source, key, hints)


@contextmanager
def unchanging(source: Source, frame: pd.DataFrame | None) -> Iterator[str | None]:
    """Yield a file's hash, and refuse whatever was read inside if the file did not stay the same."""
    path = source.path
    if frame is not None or path is None:
        yield None
        return
    changed = DataError(f"{path.name} changed while it was being read. Run again once it has been written.")
    with _readable(path, key_of(source)):
        before = _stamp(path)
        sha256 = _file_sha256(path)
    try:
        yield sha256
    except DataError:
        if _stamp(path) != before:  # the likelier cause of whatever went wrong
            raise changed from None
        raise
    # The stamp shows a change that was undone; the hash, one that the file system's clock missed.
    if _stamp(path) != before or source_sha256(source) != sha256:
        raise changed


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        about = path.stat()
    except OSError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


def _file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _readable(path: Path, key: str) -> Iterator[None]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise DataError(f"`{key}` names {path.name}, which is a folder or a stream. Name one file.")
        yield
    except FileNotFoundError:
        beside = sorted(other.name for other in path.parent.glob("*"))
        likely = suggest(path.name, beside)
        remedy = likely if likely.startswith("Did") else "Paths are relative to the config file."
        raise DataError(f"`{key}` names {path.name}, which does not exist. {remedy}") from None
    except OSError as error:
        # Arrow's own text would hold the whole path.
        reason = os.strerror(error.errno) if error.errno else "it is damaged or cut short"
        raise DataError(f"{path.name} cannot be read: {reason}. Check the file that `{key}` names.") from None
