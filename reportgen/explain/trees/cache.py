"""Where compiled kernels are kept."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PACKAGE = Path(__file__).parent


def cache_folder() -> Path | None:
    """The first folder that this user can write to and no other can, since loading a cache runs code."""
    # numba notices a change to a kernel's own file, but not to the files of the functions it calls.
    sources = b"".join(path.read_bytes() for path in sorted(_PACKAGE.glob("*.py")))
    name = f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}"
    for parent in _candidates():
        with suppress(OSError):
            folder = parent.resolve() / name
            _make_private(folder)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _candidates() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _PACKAGE / "__pycache__"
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
