"""Progress reports. Computing code announces its work; only the command line shows it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def step(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work of `total` units. Call what it yields, from any thread, with the units just done."""
    listen = listener.get()
    return nullcontext(lambda _: None) if listen is None else listen(label, total)
