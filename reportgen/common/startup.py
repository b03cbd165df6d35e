"""Shortening the imports that are much of a run."""

import gc


def collect_garbage_rarely() -> None:
    """For our own processes: imports make objects that all live on, and searching them is wasted."""
    gc.set_threshold(100_000, 5, 5)
