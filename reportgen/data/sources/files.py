"""Checks that data files can be read, and that they do not change while they are read."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.common.digests import file_sha256
from reportgen.common.errors import DataError, suggest
from reportgen.config import Source
from reportgen.data.sources.base import key_of
from reportgen.data.sources.listing import Listing, list_files


@contextmanager
def unchanging(source: Source) -> Iterator[str]:
    """Yield the files' hash, and refuse whatever was read inside if they did not stay the same."""
    listing = list_files(source)
    changed = DataError(
        f"{listing.name} changed while it was being read. Run again once it has been written."
    )
    before, sha256 = _stamps(listing), files_sha256(listing, key_of(source))
    try:
        yield sha256
    except DataError:
        if _stamps(listing) != before:  # the likelier cause of whatever went wrong
            raise changed from None
        raise
    if _stamps(list_files(source)) != before:  # also shows a change that was undone
        raise changed
    if files_sha256(listing, key_of(source)) != sha256:  # a change that the file system's clock missed
        raise changed


def files_sha256(listing: Listing, key: str) -> str:
    hashes = {}
    for name, path in listing.files.items():
        with readable(path, key):
            hashes[name] = file_sha256(path)
    return listing.sha256(hashes)


def _stamps(listing: Listing) -> dict[str, tuple[int, ...] | None]:
    return {name: _stamp(path) for name, path in listing.files.items()}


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
            raise DataError(f"`{key}` names {path.name}, which is a stream. Save it as a file.")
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
