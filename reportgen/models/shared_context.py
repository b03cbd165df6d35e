"""Settings of the whole process that several threads need at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class SharedContext:
    """The first thread in applies the settings, and the last one out restores them."""

    def __init__(self) -> None:
        self._turn = threading.Condition()
        self._users = 0
        self._key: object = None
        self._applied = ExitStack()

    @contextmanager
    def held(
        self, settings: Callable[[], AbstractContextManager[None]], key: object = None
    ) -> Iterator[None]:
        """A thread with another `key` waits until all have left."""
        with self._turn:
            self._turn.wait_for(lambda: not self._users or self._key is key)
            if not self._users:
                self._applied.enter_context(settings())
                self._key = key
            self._users += 1
        try:
            yield
        finally:
            with self._turn:
                self._users -= 1
                if not self._users:
                    self._key = None
                    self._applied.close()
                    self._turn.notify_all()
