"""What lasts for one run: a model's own interpreter, and copies of files from elsewhere."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")
_current: ContextVar[tuple[ExitStack, dict[Hashable, Any]] | None] = ContextVar("run", default=None)


@contextmanager
def run_scope() -> Iterator[None]:
    """One within another is part of it."""
    with ExitStack() as endings:
        if _current.get() is None:
            endings.callback(_current.reset, _current.set((endings, {})))
        yield


def at_end(end: Callable[[], object]) -> None:
    """Of the run, or else of the process."""
    if scope := _current.get():
        scope[0].callback(end)
    else:
        atexit.register(end)


def once(key: Hashable, make: Callable[[], T]) -> T:
    """So that a run sees one version of what may change elsewhere, and the next run looks again."""
    made = scope[1] if (scope := _current.get()) else {}
    if key not in made:
        made[key] = make()
    return cast(T, made[key])


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="reportgen-")
    at_end(lambda: shutil.rmtree(folder, ignore_errors=True))
    return Path(folder)
