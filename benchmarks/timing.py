"""Wall-clock timing."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def typical(call: Callable[[], Result]) -> tuple[Result, float]:
    """The median of up to five runs, as many as start within two seconds."""
    runs = [timed(call)]
    while len(runs) < 5 and sum(seconds for _, seconds in runs) < 2:
        runs.append(timed(call))
    return runs[0][0], statistics.median(seconds for _, seconds in runs)
