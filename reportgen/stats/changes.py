"""Where a series of estimates changed its level, and whether it came back."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from reportgen.core.arrays import Floats

LASTING = 2  # periods


@dataclass(frozen=True)
class Rise:
    """Positions in a series: calm from `since`, raised from `start` until `stop`, and lower until `until`."""

    since: int
    start: int
    stop: int
    until: int


def levels(values: Floats, variances: Floats, alpha: float) -> list[int]:
    """The borders of the stretches that differ beyond chance, from 0 to the length.

    This is circular binary segmentation (Olshen and Venkatraman) with Bonferroni's bound. Two thirds of
    `alpha` go to the steps, and a third to the far more numerous windows that end again.

    >>> levels(np.array([0.0, 0, 0, 9, 9, 0]), np.ones(6), 0.005), levels(np.zeros(6), np.ones(6), 0.005)
    ([0, 3, 5, 6], [0, 6])
    """
    borders, pending = {0, len(values)}, [(0, len(values))]
    while pending:
        first, last = pending.pop()
        if cuts := _clearest(values[first:last], 1 / variances[first:last], alpha):
            inner = [first + cut for cut in cuts]
            borders.update(inner)
            pending += pairwise([first, *inner, last])
    return sorted(borders)


def _clearest(values: Floats, precisions: Floats, alpha: float) -> list[int]:
    if (length := len(values)) < 2:
        return []
    centred = values - np.average(values, weights=precisions)
    sums, masses = (np.append(0, np.cumsum(each)) for each in (centred * precisions, precisions))
    starts, stops = (each + 1 for each in np.triu_indices(length, 1))
    inside = masses[stops] - masses[starts]
    z = np.abs(sums[stops] - sums[starts]) / np.sqrt(inside * (1 - inside / masses[-1]))
    is_step = stops == length
    tests = np.where(is_step, 1.5 * is_step.sum(), 3.0 * (~is_step).sum())
    log_p = special.log_ndtr(-np.nan_to_num(z, posinf=0.0)) + np.log(2 * tests)
    best = log_p.argmin()
    if log_p[best] > np.log(alpha):
        return []
    return [int(cut) for cut in (starts[best], stops[best]) if cut < length]


def rises(values: Floats, weights: Floats, borders: list[int], least: float, floor: float) -> list[Rise]:
    """The stretches that lie `least` or more above the lowest level before them, and as far above `floor`.

    A rise ends where more than half of it is undone. The next is measured from the low that follows.

    >>> rises(np.array([0.0, 0, 5, 9, 1, 1]), np.ones(6), [0, 2, 3, 4, 6], 2, -np.inf)
    [Rise(since=0, start=2, stop=4, until=6)]
    """
    means = [np.average(values[a:b], weights=weights[a:b]) for a, b in pairwise(borders)]
    found: list[tuple[int, int, int]] = []
    low, at = 0, 1
    while at < len(means):
        base = max(means[low], floor)
        if means[at] - base < least:
            if means[at] < means[low] and borders[at + 1] - borders[at] >= LASTING:
                low = at
            at += 1
            continue
        start, peak = at, means[at]
        while at < len(means) and not _is_back(means[at], base, peak, least):
            peak, at = max(peak, means[at]), at + 1
        if borders[at] - borders[start] >= LASTING or at == len(means):
            found.append((borders[low], borders[start], borders[at]))
            low = at
    ends = [*(start for _, start, _ in found[1:]), len(values)]
    return [Rise(*each, until) for each, until in zip(found, ends, strict=False)]


def _is_back(level: float, base: float, peak: float, least: float) -> bool:
    return level < (base + peak) / 2 and peak - level >= least / 2
