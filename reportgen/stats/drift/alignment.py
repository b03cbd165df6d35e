"""Undoing the harmless changes of an ordered column that would carry many rows across a bin's edge.

A lump is a value that many rows share. Where nothing was rounded and no lump moved, nothing is changed.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from reportgen.common import limits, wording
from reportgen.core.arrays import Floats
from reportgen.stats.bins import is_date
from reportgen.stats.cuts import DAY
from reportgen.stats.drift.sides import Side

# How far a lump may move. A normal column that moves by 0.3 standard deviations has a PSI of 0.09.
REACH_OF_SPREAD = 0.3
REACH_OF_VALUE = 0.04
SCORE_REACH_OF_VALUE = 0.1  # a model can magnify a change in its input

LUMP_SHARE = 0.002
FINE_GRID = 1000  # rounding that leaves more values than this moves no share that matters

Rounding = Callable[[Floats], Floats]


def aligned(before: Side, after: Side, *, is_score: bool) -> tuple[Side, Side, bool]:
    """Both sides, and whether values were changed by more than float32 would."""
    if not len(before.sample) or not len(after.sample):
        return before, after, False
    dates = is_date(before.column)
    if not dates and (factor := _index(before.sample, after.sample, is_score=is_score)):
        known = np.unique(before.sample)
        return before, after.holding(_snapped(after.numbers / factor, known, _noise(known))), True
    rounding = _rounding(before.sample, after.sample, dates=dates, is_score=is_score) or _rounding(
        after.sample, before.sample, dates=dates, is_score=is_score
    )
    if rounding:
        before, after = (side.holding(rounding(side.numbers)) for side in (before, after))

    values, rows = np.unique(before.sample, return_counts=True)
    share, share_now = rows / rows.sum(), _shares_at(values, after.sample)
    # A stray value of the reference may be just where a lump has moved to.
    is_stray = (share < 0.02) & (share_now > 10 * share)
    lumps = values[(rows >= limits.SMALLEST_SHOWN) & (share >= LUMP_SHARE) & ~is_stray]
    if not len(lumps):
        return before, after, bool(rounding)
    noise = _noise(lumps)
    reach = np.maximum(_reach(lumps, before.sample, dates=dates, is_score=is_score), noise)
    old, new = (_snapped(side.sample, lumps, noise) for side in (before, after))
    targets = _merged(lumps, reach, new)
    has_moved = _have_moved(old, new, lumps, reach, targets)
    if not has_moved:
        if np.array_equal(new, after.sample):
            return before, after, bool(rounding)
        reach, targets = noise, lumps
    before, after = (side.holding(_snapped(side.numbers, lumps, reach, targets)) for side in (before, after))
    return before, after, bool(rounding) or has_moved


def _index(before: Floats, after: Floats, *, is_score: bool) -> float | None:
    """The factor near 1 that turns most of the reference's values into the data's, if there is one."""
    (known, rows), (values, rows_now) = (
        np.unique(each[each != 0], return_counts=True) for each in (before, after)
    )
    if not len(known) or rows_now.max(initial=0) < max(limits.SMALLEST_SHOWN, 0.01 * len(after)):
        return None

    def matched(factor: float) -> float:
        undone = values / factor
        is_known = np.abs(undone - known[_nearest(known, undone)]) <= _noise(undone)
        return float(np.average(is_known, weights=rows_now))

    commonest = values[rows_now.argmax()]
    near = np.flatnonzero(np.abs(known - commonest) <= _reach(known, before, dates=False, is_score=is_score))
    factors = [float(commonest / known[at]) for at in near[np.argsort(-rows[near], kind="stable")[:10]]]
    best = max((factor for factor in factors if abs(factor - 1) <= REACH_OF_VALUE), key=matched, default=1.0)
    return best if matched(best) >= max(0.9, matched(1.0) + 0.5) else None


def _rounded(numbers: Floats, step: float, dates: bool) -> Floats:
    if dates:
        return np.floor(numbers / step) * step
    return np.round(numbers / step) * step if step >= 1 else np.round(numbers / step) / round(1 / step)


def _rounding(coarse: Floats, fine: Floats, *, dates: bool, is_score: bool) -> Rounding | None:
    """How `coarse` alone was rounded, if rounding `fine` in that way would lose little."""
    grid = np.unique(coarse)
    if not 1 < len(grid) <= min(FINE_GRID, len(coarse) / 2):
        return None
    rounding: Rounding
    if step := _step(grid, dates):
        rounding = partial(_rounded, step=step, dates=dates)
    elif is_score and len(np.unique(fine)) >= 3 * len(grid):
        # The scores of rounded inputs are unevenly spaced.
        rounding = partial(_snapped, lumps=grid, reach=np.full(len(grid), np.inf))
    else:
        return None
    rounded = rounding(fine)
    distance = np.abs(rounded - fine)
    if not (is_off := distance > _noise(fine)).any():
        return None
    is_slight = (distance <= _reach(fine, fine, dates=dates, is_score=is_score)).all()
    if is_off[fine != 0].mean() < 0.5:  # not a finer record, but a few new values
        return rounding if step and is_slight else None
    keeps_order = _untied(rounded) >= 0.75 * _untied(fine) > 0
    is_small = np.sqrt(np.square(distance).mean()) <= REACH_OF_SPREAD * fine.std()
    is_even = abs((rounded - fine).mean()) <= 0.1 * fine.std()
    return rounding if is_slight or (keeps_order and is_small and is_even) else None


def _step(grid: Floats, dates: bool) -> float | None:
    """The largest round number that all values are multiples of."""
    if not 1e-12 < (closest := float(np.diff(grid).min())) < 1e12:
        return None
    power = math.floor(math.log10(closest * 1.001))
    steps = [factor * 10.0**each for each in range(power, power - 3, -1) for factor in (5, 2.5, 2, 1)]
    # A few codes such as 10, 20 and 30 are no sign of rounding.
    for step in [DAY] if dates else [s for s in steps if len(grid) >= 8 or s in (1, 0.1, 0.01, 0.001)]:
        if (np.abs(_rounded(grid, step, dates) - grid) <= np.minimum(_noise(grid), step / 100)).all():
            return step
    return None


def _noise(numbers: Floats) -> Floats:
    """What float32 does to them, short of joining two whole numbers."""
    return np.minimum(2.0**-22 * np.abs(numbers), 0.25)


def _untied(numbers: Floats) -> float:
    """The chance that two rows differ."""
    return float(1 - np.square(np.unique(numbers, return_counts=True)[1] / len(numbers)).sum())


def _shares_at(values: Floats, numbers: Floats) -> Floats:
    ascending = np.sort(numbers)
    rows: NDArray[np.intp] = ascending.searchsorted(values, "right") - ascending.searchsorted(values)
    return rows / len(numbers)


def _reach(lumps: Floats, sample: Floats, *, dates: bool, is_score: bool) -> Floats:
    spread = float(sample.std()) if np.ptp(sample) else math.inf
    if dates:
        reach = np.full(len(lumps), DAY - 1)  # a time of day, or another time zone
    elif is_score:
        is_probability = sample.min() >= 0 and sample.max() <= 1
        # Other scores have no natural zero, so their size alone says little.
        least = 0.0 if is_probability or spread == math.inf else spread * REACH_OF_SPREAD / 2
        reach = np.maximum(SCORE_REACH_OF_VALUE * np.abs(lumps), least)
    elif spread == math.inf and wording.are_years(sample[:1].tolist()):
        reach = np.zeros(len(lumps))
    else:
        reach = REACH_OF_VALUE * np.abs(lumps)
    return np.asarray(np.minimum(reach, REACH_OF_SPREAD * spread))


def _nearest(ascending: Floats, numbers: Floats) -> NDArray[np.intp]:
    return (ascending[:-1] / 2 + ascending[1:] / 2).searchsorted(numbers)


def _snapped(numbers: Floats, lumps: Floats, reach: Floats, targets: Floats | None = None) -> Floats:
    """Each number within reach of its nearest lump becomes that lump, or the lump's target."""
    at = _nearest(lumps, numbers)
    return np.where(
        np.abs(numbers - lumps[at]) <= reach[at], (lumps if targets is None else targets)[at], numbers
    )


def _have_moved(before: Floats, after: Floats, lumps: Floats, reach: Floats, targets: Floats) -> bool:
    """Whether lumps have lost rows to values nearby, more clearly than sampling would make them."""
    was, now = _shares_at(lumps, before), _shares_at(lumps, after)
    around_was, around_now = (_shares_at(lumps, _snapped(side, lumps, reach)) for side in (before, after))
    size = min(len(before), len(after))
    clear = 8 / size

    values, rows = np.unique(after, return_counts=True)
    share, at = rows / len(after), _nearest(lumps, values)
    is_new = (share >= clear) & (share > 10 * _shares_at(values, before))
    new_nearby = np.bincount(at, share * (is_new & (np.abs(values - lumps[at]) <= reach[at])), len(lumps))
    gained = (around_now - now) - (around_was - was)
    # Whole numbers may be codes, and then one that has given way to its neighbour is a real change.
    has_merged = (targets != lumps) & (lumps != np.round(lumps)).any()
    gained = np.where(has_merged, was, gained)
    moved = np.where(now < was / 10, np.minimum(gained, was), new_nearby)
    return bool(moved[(moved >= clear) & (was - now >= moved / 4)].sum() * size >= 20)


def _merged(lumps: Floats, reach: Floats, after: Floats) -> Floats:
    """What each lump becomes. One that has moved nearer to another can no longer be told from it."""
    values, rows = np.unique(after, return_counts=True)
    values = values[rows >= max(limits.SMALLEST_SHOWN, LUMP_SHARE * len(after))]
    if not len(values):
        return lumps
    successors = values[_nearest(values, lumps)]
    targets = np.where(
        np.abs(successors - lumps) <= reach, _nearest(lumps, successors), np.arange(len(lumps))
    )
    for _ in range(len(lumps).bit_length()):
        targets = targets[targets]
    return lumps[targets]
