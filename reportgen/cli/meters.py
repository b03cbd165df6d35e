"""Showing progress: bars on a terminal, plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from reportgen.common import bidi, progress

FIRST_ESTIMATE = 3.0  # seconds of a step after which a log gets the time left
LATER_ESTIMATES = 30.0


@contextmanager
def showing_progress() -> Iterator[None]:
    with _bars() if sys.stderr.isatty() else nullcontext(_log_lines) as listener:
        token = progress.listener.set(listener)
        try:
            yield
        finally:
            progress.listener.reset(token)


@contextmanager
def _bars() -> Iterator[progress.Listener]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:

        @contextmanager
        def bar(label: str, total: int | None) -> Iterator[progress.Advance]:
            task = display.add_task(label, total=total)
            yield lambda done: display.advance(task, done)
            display.update(task, total=1, completed=1)

        yield bar


@contextmanager
def _log_lines(label: str, total: int | None) -> Iterator[progress.Advance]:
    start, lock = time.monotonic(), threading.Lock()
    done, due = 0, FIRST_ESTIMATE

    def advance(units: int) -> None:
        nonlocal done, due
        with lock:
            done += units
            elapsed = time.monotonic() - start
            if elapsed >= due and done > 0:
                due = elapsed + LATER_ESTIMATES
                if total is None:
                    log_line(f"{label}: {done:,} so far")
                elif done < total:
                    log_line(
                        f"{label}: {done / total:.0%}, about {elapsed * (total - done) / done:,.0f} s left"
                    )

    log_line(label)
    yield advance


def log_line(line: str) -> None:
    sys.stderr.write(f"{time.strftime('%H:%M:%S')} {bidi.for_terminal(line)}\n")
