"""Share work among threads, in kernel calls short enough that Ctrl-C is felt at once."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from threading import Event
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from reportgen.core.forest import Forest

_Result = TypeVar("_Result")
# Yields between kernel calls, where it can be abandoned, and returns its result.
Task = Generator[None, None, _Result]

_NODES_PER_CALL = 50_000


def kernel_calls(forest: Forest, trees: slice = slice(0, None), passes: int = 1) -> list[slice]:
    """These trees, in runs that each make one kernel call of so many passes over a node's rows."""
    calls = runs(forest.sizes[trees], max(1, _NODES_PER_CALL // (passes * forest.value.shape[1])))
    return [slice(trees.start + call.start, trees.start + call.stop) for call in calls]


def runs(costs: ArrayLike, budget: int) -> list[slice]:
    """Cut a sequence into runs that pass the budget by at most one item.

    >>> [(run.start, run.stop) for run in runs([1, 1, 5, 1, 1], budget=3)]
    [(0, 3), (3, 5)]
    """
    spent = np.cumsum(costs, dtype=np.int64) - np.asarray(costs, np.int64)
    starts = np.flatnonzero(np.diff(spent // budget, prepend=-1))
    return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(spent)])]


def in_order(tasks: Iterable[Task[_Result]], jobs: int) -> Iterator[_Result]:
    """Results in the order of their tasks, so that sums do not depend on the thread count."""
    abandoned = Event()

    def finish(task: Task[_Result]) -> _Result:
        try:
            while not abandoned.is_set():
                next(task)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        raise InterruptedError

    running: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for task in tasks:
                running.append(pool.submit(finish, task))
                if len(running) > jobs:  # results wait in memory, so few may be under way
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            abandoned.set()
