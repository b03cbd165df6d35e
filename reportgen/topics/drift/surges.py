"""Damage to a part of the rows, which is too small for the drift index to show."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from reportgen.common import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.stats.bin_labels import level_labels, single_bin
from reportgen.stats.bins import is_date, is_ordered
from reportgen.stats.drift.bins import Levels
from reportgen.stats.drift.sides import Side
from reportgen.topics.drift.result import Surge

AFFECTED = 0.01
STUCK = 0.05
DEAD = 0.2  # what is left of the rows that differ from the commonest value
NEW_LEVELS_NAMED = 10
_FIRST_ROWS = 1000  # enough to find a value that most rows hold


def p_concentrated(here: int, there: float, before: Side, after: Side) -> float:
    """The chance that so many of some rare entities fall in the data, and so few in the reference."""
    share = after.holders() / (after.holders() + before.holders())
    return float(special.betainc(here, there + 1, share)) if here else 1.0


def new_levels(before: Side, after: Side, levels: Levels) -> tuple[list[str], int, float]:
    """The commonest new levels, the rows of all, and the chance of so many."""
    length = len(levels.names) + 1
    old = before.holders_by_code(levels.before, length)[:-1]
    new = after.holders_by_code(levels.after, length)[:-1] * (old == 0)
    commonest = np.argsort(-new, kind="stable")[:NEW_LEVELS_NAMED]
    named = levels.names[commonest[new[commonest] >= limits.SMALLEST_SHOWN]].tolist()
    is_new = np.append(new > 0, False)[levels.after]
    # Levels seen once tell how often the next row brings a new one (Good and Turing).
    expected = (old == 1).sum() + 2 * math.sqrt(2 * (old == 2).sum())
    p_value = p_concentrated(after.holders(is_new), 1.5 * float(expected), before, after)
    return level_labels(named), int(is_new.sum()), p_value


def surges(before: Side, after: Side) -> Iterator[tuple[Surge, float]]:
    """Those that are large enough to matter, each with the chance that sampling would give it."""
    was, now = before.column.isna().to_numpy(), after.column.isna().to_numpy()
    if was.any() and now.mean() - was.mean() >= np.clip(was.mean(), AFFECTED, 0.1):
        yield _surge("gaps", before, was, after, now)
    are_numbers = is_ordered(before.column) and is_ordered(after.column) and len(before.sample)
    yield from list(_stuck(before, after) if are_numbers else ()) or _dead(before, after)
    if are_numbers:
        yield from _outlying(before, after)


def _surge(kind: str, before: Side, was: Mask, after: Side, now: Mask, **more: str) -> tuple[Surge, float]:
    surge = Surge.model_validate({"kind": kind, "rows": now.sum(), "reference_share": was.mean(), **more})
    return surge, p_concentrated(after.holders(now), before.holders(was), before, after)


def _stuck(before: Side, after: Side) -> Iterator[tuple[Surge, float]]:
    values, rows = np.unique(after.sample, return_counts=True)
    if not len(values):
        return
    # Rounding and capping also pile rows up, but only those that the reference has around that value.
    bounds = np.concatenate([[-np.inf], values[:-1] / 2 + values[1:] / 2, [np.inf]])
    if len(values) == 1:
        bounds = np.array([values[0], np.nextafter(values[0], np.inf)])
    around = np.diff(np.sort(before.sample).searchsorted(bounds)) / len(before.sample)
    share = rows / len(after.sample)
    at = int(np.argmax(np.where(share >= 3 * around, share - around, 0)))
    if share[at] < max(3 * around[at], around[at] + STUCK / 2) or rows[at] < limits.SMALLEST_SHOWN:
        return
    nearby = (before.numbers >= bounds[at]) & (before.numbers < bounds[at + 1])
    now = after.numbers == values[at]
    if now.mean() - nearby.mean() >= STUCK:
        label = single_bin(float(values[at]), dates=is_date(after.column)).label
        surge, _ = _surge("stuck", before, before.numbers == values[at], after, now, value=label)
        # The value was chosen among all that could hold such a share.
        yield surge, p_concentrated(after.holders(now), before.holders(nearby), before, after) / STUCK


def _dead(before: Side, after: Side) -> Iterator[tuple[Surge, float]]:
    """All but the commonest value has nearly vanished, as when a rare flag is no longer set."""
    usual = []
    for side in (after, before):
        commonest = side.column[:_FIRST_ROWS].mode()
        if commonest.empty:
            return
        usual.append((side.column == commonest[0]).to_numpy())
        if usual[0].mean() < 1 - DEAD:
            return
    now, was = usual
    others_now = ~now & after.column.notna().to_numpy()
    others_before = ~was & before.column.notna().to_numpy()
    if others_before.any() and others_now.mean() <= DEAD * others_before.mean() and now.mean() > was.mean():
        surge, _ = _surge("dead", before, others_before, after, others_now)
        yield surge, p_concentrated(before.holders(others_before), after.holders(others_now), after, before)


def _outlying(before: Side, after: Side) -> Iterator[tuple[Surge, float]]:
    """Beyond the reference's range by half its width. Its own outliers do not count towards that range."""
    low, high = np.quantile(before.sample, [0.002, 0.998])
    lowest, highest = low - (high - low) / 2, high + (high - low) / 2
    is_amount = low >= 0 and high > 0 and not is_date(before.column)  # which may change to a larger unit
    tiny = np.quantile(before.sample[before.sample > 0], 0.002) / 10 if is_amount else None

    def beyond(numbers: Floats) -> Mask:
        rows: Mask = (numbers < lowest) | (numbers > highest)
        return rows if tiny is None else rows | (numbers < tiny) & ((numbers > 0) | (low > 0))

    if np.count_nonzero(now := beyond(after.numbers)) < AFFECTED * len(after):
        return
    was = beyond(before.numbers)
    if now.mean() >= max(3 * was.mean(), was.mean() + AFFECTED):
        yield _surge("outlying", before, was, after, now)
