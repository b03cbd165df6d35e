"""Checks that a data file can be read, and that it does not change while it is read."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.common.digests import file_sha256
from reportgen.common.errors import DataError, suggest


@contextmanager
def unchanging(path: Path, key: str) -> Iterator[str]:
    """Yield the file's hash, and refuse whatever was read inside if the file did not stay the same."""
    changed = DataError(f"{path.name} changed while it was being read. Run again once it has been written.")
    with readable(path, key):
        before = _stamp(path)
        sha256 = file_sha256(path)
    try:
        yield sha256
    except DataError:
        if _stamp(path) != before:  # the likelier cause of whatever went wrong
            raise changed from None
        raise
    if _stamp(path) != before:  # also shows a change that was undone
        raise changed
    with readable(path, key):
        if file_sha256(path) != sha256:  # a change that the file system's clock missed
            raise changed


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        about = path.stat()
    except OSError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


@contextmanager
def readable(path: Path, key: str) -> Iterator[None]:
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
