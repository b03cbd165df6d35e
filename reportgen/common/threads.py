"""Sharing out work that spends its time in NumPy, Arrow or scikit-learn, which release the GIL."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")
MANY_ROWS = 500_000  # with fewer, a pass over a column is too short to share out
_MOST_COLUMNS = 2  # at once, since memory is to grow with the rows and not with the cores


def for_columns(rows: int, threads: int) -> int:
    """How many threads may each work on a whole column."""
    return min(threads, _MOST_COLUMNS) if rows >= MANY_ROWS else 1


@contextmanager
def mapping(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yields a `map`. Results and errors come in order, and only a few results wait in memory.

    >>> with mapping(2) as each:
    ...     list(each(pow, [1, 2, 3, 4], [2, 2, 2, 2]))
    [1, 4, 9, 16]
    """
    if threads == 1:
        yield map
        return

    def in_order(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
        running: deque[Future[T]] = deque()
        for own in zip(*arguments, strict=True):
            running.append(pool.submit(copy_context().run, function, *own))  # it holds np.errstate
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    # Libraries swap the warning filters as they work, and threads would leave them swapped.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(threads) as pool:
        try:
            yield in_order
        finally:
            pool.shutdown(cancel_futures=True)
