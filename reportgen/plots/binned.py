"""Where the bins of a column go on a figure."""

from collections.abc import Sequence

import numpy as np

from reportgen.plots.scales import Floats, numbers
from reportgen.results import Bin, Value


def centres_of(bins: Sequence[Bin], centres: Sequence[Value]) -> tuple[Floats, list[str]]:
    """An ordered column's bins as numbers, NaN for those off its axis, and the names of the latter."""
    values = numbers([_centre(bin, centre) for bin, centre in zip(bins, centres, strict=True)])
    return values, [bin.label for bin, value in zip(bins, values, strict=True) if np.isnan(value)]


def _centre(bin: Bin, centre: Value) -> Value:
    if bin.kind not in ("range", "level"):
        return None
    return bin.level if centre is None else centre


def swarm(along: Floats, room: float, dot: float) -> Floats:
    """Offsets, within `room`, that spread crowded dots sideways. Their order decides which lie outermost."""
    _, column, counts = np.unique(np.round(along / dot), return_inverse=True, return_counts=True)
    rank = np.empty(len(along))
    rank[np.argsort(column, kind="stable")] = np.arange(len(along)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    step = np.minimum(
        min(0.7 * dot, room / max(1.0, np.sqrt(counts.max(initial=1)) * 3)), room / counts[column]
    )
    offsets: Floats = np.ceil(rank / 2) * np.where(rank % 2, 1, -1) * step
    return offsets
