"""Progress reports. Computing code announces its work; only the command line shows it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def step(label: str, total: int | None = None) -> Iterator[Advance]:
    """Announce work of `total` units. Call what it yields, from any thread, with the units just done."""
    listen = listener.get()
    if listen is None:
        yield lambda _: None
    else:
        with listen(label, total) as advance:
            yield advance
