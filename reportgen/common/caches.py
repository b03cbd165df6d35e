"""Where to keep what is slow to make again, also with a read-only install and no home."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path


def private_folder(name: str, preferred: Iterable[Path] = ()) -> Path | None:
    """The first folder that this user can write to and no other can, since loading a cache runs code."""
    for parent in chain(preferred, _usual_places()):
        with suppress(OSError):
            folder = parent.resolve() / name
            _make_private(folder)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def remembered(name: str, key: bytes, make: Callable[[], str]) -> str:
    """A text that is slow to make, kept between runs. `key` holds all that it depends on."""
    folder = private_folder(name)
    kept = folder and folder / hashlib.sha256(key).hexdigest()
    if kept and kept.is_file():
        return kept.read_text("ascii")
    text = make()
    if kept:
        with suppress(OSError):  # a full disk must not cost a card
            partial = kept.with_suffix(f".{os.getpid()}")
            partial.write_text(text, "ascii")
            partial.replace(kept)
    return text


def house_matplotlib() -> None:
    """Without a writable home it would complain, list the fonts anew, and leave a folder behind each run."""
    has_home = os.access(os.path.expanduser("~/"), os.W_OK)  # noqa: PTH111  # pathlib's may raise
    if not has_home and "MPLCONFIGDIR" not in os.environ and (folder := private_folder("matplotlib")):
        os.environ["MPLCONFIGDIR"] = str(folder)


def _usual_places() -> Iterator[Path]:
    with suppress(RuntimeError):  # there may be no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reportgen"
    with suppress(OSError):  # or no temporary folder
        yield Path(tempfile.gettempdir()) / f"reportgen-{os.geteuid() if os.name == 'posix' else 'cache'}"


def _make_private(folder: Path) -> None:
    """Create the folder, unless another user could write to it or swap any folder above it."""
    for part in (*reversed(folder.parents), folder):
        if not part.exists():
            part.mkdir(mode=0o700, exist_ok=True)
        if os.name != "posix":
            continue  # access there goes by lists, which keep these places to their user by default
        status = part.lstat()
        # In a sticky folder such as /tmp, others can add entries but cannot replace ours.
        guarded = part != folder and status.st_mode & stat.S_ISVTX
        shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not guarded
        if shared or status.st_uid not in (0, os.geteuid()) or not stat.S_ISDIR(status.st_mode):
            raise PermissionError(part.name)
