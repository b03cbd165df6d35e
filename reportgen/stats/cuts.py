"""Where to cut a column of numbers into ranges."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.stats.weighted import ROUNDING, Weights

DAY = 86_400.0
SLACK = 0.05  # the share of a range's weight that may change sides for the sake of a round edge


@dataclass(frozen=True, eq=False)
class Tally:
    """A column's distinct finite values, ascending, with the rows and the weight below each and in all."""

    values: Floats
    rows_below: NDArray[np.intp]
    weight_below: Floats
    infinite: tuple[int, int]  # the rows at minus and at plus infinity

    @classmethod
    def of(cls, numbers: Floats, weights: Weights) -> "Tally":
        infinite = (0, 0)
        if not (present := np.isfinite(numbers)).all():
            infinite = (int((numbers == -np.inf).sum()), int((numbers == np.inf).sum()))
            numbers, weights = numbers[present], None if weights is None else weights[present]
        if weights is None:
            values, rows = np.unique(numbers, return_counts=True)
            return cls(values, _below(rows), _below(rows).astype(np.float64), infinite)
        values, positions, rows = np.unique(numbers, return_inverse=True, return_counts=True)
        return cls(values, _below(rows), _below(np.bincount(positions, weights)), infinite)

    def quantile(self, share: float, start: int = 0, stop: int | None = None) -> float:
        """Of the values from position `start` up to `stop`."""
        low, high = self.weight_below[start], self.weight_below[len(self.values) if stop is None else stop]
        position = np.searchsorted(self.weight_below, (low + share * (high - low)) * (1 - ROUNDING)) - 1
        return float(self.values[max(position, start)])

    def inner_span(self, rows: int) -> tuple[float, float]:
        """The lowest and highest values that have this many rows at or beyond them."""
        total = int(self.rows_below[-1])
        inset = min(rows - 1, (total - 1) // 2)
        low, high = np.searchsorted(self.rows_below, [inset, total - 1 - inset], side="right") - 1
        return float(self.values[low]), float(self.values[high])


def _below(amounts: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([[0], np.cumsum(amounts)])


def grain_of(values: Floats, *, dates: bool) -> float | None:
    """1 if all values are whole numbers, a day if all are dates without a time, else None."""
    unit = DAY if dates else 1.0
    is_whole = np.array_equal(values, np.floor(values / unit) * unit)
    return unit if is_whole and max(-values.min(), values.max()) < 2**52 else None


def equal_shares(tally: Tally, most: int, *, dates: bool) -> list[float]:
    """Round edges for ranges of about equal weight. A value that could fill a range gets one to itself."""
    mass = np.diff(tally.weight_below)
    width = mass.sum() / most
    heavy = np.zeros(0, dtype=np.intp)
    while len(heavy) < len(found := np.flatnonzero(mass >= width * (1 - ROUNDING))) < min(most, len(mass)):
        heavy = found
        width = (tally.weight_below[-1] - mass[heavy].sum()) / (most - len(heavy))
    below = tally.weight_below
    if len(heavy):
        below = _below(np.minimum(mass, width))
    beside_heavy = {math.floor(below[cut] / width + 0.5 + 1e-9): cut for cut in np.union1d(heavy, heavy + 1)}

    edges = set()
    for step in range(1, most):
        if step in beside_heavy:
            first = last = beside_heavy[step]
        else:
            window = (step + np.array([-SLACK, 0, SLACK]) + 1e-9) * width
            first, after, beyond = np.minimum(np.searchsorted(below, window), len(mass))
            last = beyond - 1
            if first > last:
                first = last = after if below[after] - window[1] < window[1] - below[after - 1] else after - 1
        first, last = max(first, 1), min(last, len(mass) - 1)
        if first <= last:
            edges.add(roundest(float(tally.values[first - 1]), float(tally.values[last]), dates=dates))
    return sorted(edges)


def equal_widths(tally: Tally, most: int, smallest: int, *, whole: bool, dates: bool) -> list[float]:
    """Edges a round distance apart. The outer ranges take the tails, so outliers do not stretch the rest."""
    low, high = tally.inner_span(max(smallest, int(tally.rows_below[-1]) // 200))
    if low == high:
        return equal_shares(tally, most, dates=dates)
    unit = DAY if dates and (whole or high - low >= most * DAY) else 1.0
    whole |= dates
    least = (high - low) / unit / max(most - 1, 1)
    power = math.floor(math.log10(least))
    if whole and power < 0:
        step, power = 1.0, 0
    else:
        factors = (1, 2, 3, 5, 10) if whole and power == 0 else (1, 2, 2.5, 5, 10)
        step = next(factor * 10.0**power for factor in factors if factor * 10.0**power >= least * (1 - 1e-9))
    multiples = range(math.floor(low / unit / step) + 1, math.floor(high / unit / step) + 1)
    return sorted({round(multiple * step, 1 - power) * unit for multiple in multiples})[: most - 1]


def well_filled(tally: Tally, edges: list[float], smallest: int) -> list[float]:
    """Drop edges until every range holds `smallest` rows."""
    kept, done = [], 0
    for edge, below in zip(edges, tally.rows_below[np.searchsorted(tally.values, edges)], strict=True):
        if below - done >= smallest and tally.rows_below[-1] - below >= smallest:
            kept.append(edge)
            done = below
    return kept


def single_values(
    tally: Tally, edges: list[float], most: int, smallest: int
) -> tuple[list[float], dict[int, float]]:
    """The edges, and by position the ranges that hold a single value.

    Infinite rows beyond such a value get a range of their own if they fill one, and else join it.
    """
    values = tally.values
    held = pairwise([0, *np.searchsorted(values, edges).tolist(), len(values)])
    only = [
        float(values[start])
        if stop - start == 1 and tally.rows_below[stop] - tally.rows_below[start] >= smallest
        else None
        for start, stop in held
    ]
    (below, above), fewest = tally.infinite, max(smallest, 1)
    if only[0] is not None and below >= fewest and len(only) < most:
        edges, only = [only[0], *edges], [None, *only]
    elif below:
        only[0] = None
    if only[-1] is not None and above >= fewest and len(only) < most:
        edges, only = [*edges, math.nextafter(only[-1], math.inf)], [*only, None]
    elif above:
        only[-1] = None
    return edges, {code: value for code, value in enumerate(only) if value is not None}


def roundest(above: float, up_to: float, *, dates: bool = False) -> float:
    """The number with the fewest digits in a range; for dates, the start of a year, month or day.

    >>> roundest(24_812, 25_377), roundest(0.31, 0.347), roundest(4, 5), roundest(-3, 2)
    (25000.0, 0.33, 5.0, 0.0)
    """
    middle = above / 2 + up_to / 2
    if not math.isfinite(middle):
        return up_to
    if dates:
        last = np.datetime64(int(up_to), "s")
        options = [float(last.astype(f"datetime64[{unit}]").astype(last.dtype).astype(int)) for unit in "YM"]
        options += [round(middle / step) * step for step in (DAY, 3600.0, 60.0, 1.0)]
    else:
        coarsest = -math.ceil(math.log10(max(abs(above), abs(up_to)))) - 1
        options = [
            round(near, places) for places in range(coarsest, coarsest + 17) for near in (middle, up_to)
        ]
    return float(next((option for option in options if above < option <= up_to), up_to)) + 0.0
