"""The bins in which a column is compared with its reference."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import limits
from reportgen.results import Bin
from reportgen.stats.bin_labels import OTHER_PARTS, single_bin
from reportgen.stats.bins import NO_BIN, Binning, Codes, binned, is_date
from reportgen.stats.drift import rare_levels
from reportgen.stats.drift.sides import SAMPLE_ROWS, Side
from reportgen.stats.significance import DOUBT_ALPHA

BINS = 10
LEVELS = 30


@dataclass(frozen=True, eq=False)
class Sorted:
    bins: list[Bin]
    before: Codes
    after: Codes


@dataclass(frozen=True)
class Sizes:
    """The effective size of the smaller side."""

    rows: float
    entities: float

    def smallest(self, rows: int) -> int:
        """The fewest of so many rows that a bin must hold, to expect five on the smaller side."""
        # Few entities must not cost the deciles.
        share = max(5 / self.rows, min(5 / self.entities, 0.5 / BINS))
        return max(math.ceil(share * rows), limits.SMALLEST_SHOWN)


def by_range(before: Side, after: Side, sizes: Sizes) -> Sorted:
    """Bins fixed on the reference."""
    is_whole = not is_date(before.column) and np.array_equal(before.sample, np.floor(before.sample))
    has_fractions = is_whole and bool((after.numbers > np.floor(after.numbers)).any())
    binning, old = binned(
        before.column,
        before.weights,
        most=BINS,
        smallest=sizes.smallest(len(before)),
        fractions=has_fractions,
    )
    binning = binning.including("other", "missing", "unseen")
    found = Sorted(list(binning.bins), old, binning.codes(pd.Series(after.numbers, copy=False)))
    _part_strays(found, binning, before, after, sizes)
    _pool_thin(found, binning.position("other"), before, after)
    return found


def _part_strays(found: Sorted, binning: Binning, before: Side, after: Side, sizes: Sizes) -> None:
    """Split a range in which the reference has one value and a few strays, if the strays have become many."""
    fewest, head = sizes.smallest(len(before)), slice(SAMPLE_ROWS)
    for code, bin in enumerate(binning.bins):
        if bin.kind != "range" or (median := binning.centres[code]) is None:
            continue
        centre = float(np.datetime64(median, "s").astype(np.int64) if isinstance(median, str) else median)
        held = before.numbers[head][found.before[head] == code]
        if 3 * np.count_nonzero(held == centre) <= len(held):
            continue
        old = (found.before == code) & (before.numbers != centre)
        new = (found.after == code) & (after.numbers != centre)
        was_one_value = old.sum() < fewest <= np.count_nonzero(before.numbers == centre)
        if was_one_value and old.sum() + new.sum() >= 2 * sizes.smallest(len(before) + len(after)):
            found.bins[code] = single_bin(centre, dates=is_date(before.column))
            found.before[old] = found.after[new] = binning.position("other")


def _pool_thin(found: Sorted, other: int, before: Side, after: Side) -> None:
    """A value is named only if five entities hold it on one side."""
    if not any(bin.kind == "level" for bin in found.bins):
        return
    holders = np.maximum(
        before.holders_by_code(found.before, len(found.bins)),
        after.holders_by_code(found.after, len(found.bins)),
    )
    for code, bin in enumerate(found.bins):
        if bin.kind == "level" and holders[code] < limits.SMALLEST_SHOWN:
            for codes in (found.before, found.after):
                codes[codes == code] = other


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels of both sides, and each row's position among them. Missing comes after the last."""

    names: pd.Index
    before: NDArray[Any]
    after: NDArray[Any]

    @classmethod
    def of(cls, before: Side, after: Side) -> "Levels":
        held = [side.column.astype("category").array for side in (before, after)]
        names = held[0].categories.union(held[1].categories, sort=False)
        old, new = (np.append(names.get_indexer(each.categories), len(names))[each.codes] for each in held)
        return cls(names, old, new)


def by_level(before: Side, after: Side, levels: Levels, sizes: Sizes) -> Sorted:
    """Chosen on both sides: levels that lead in the reference by luck would all seem to have fallen."""
    missing = len(levels.names)
    head = np.concatenate([levels.before[:SAMPLE_ROWS], levels.after[:SAMPLE_ROWS]])
    weights = [
        np.ones(min(len(side), SAMPLE_ROWS)) if side.weights is None else side.weights[:SAMPLE_ROWS]
        for side in (before, after)
    ]
    binning = Binning.fit(
        pd.Series(pd.Categorical.from_codes(np.where(head == missing, -1, head), levels.names)),
        np.concatenate([side / side.mean() for side in weights]),
        most=int(np.clip(0.02 * sizes.entities, BINS, LEVELS)),  # each bin adds to the index by chance alone
        smallest=sizes.smallest(len(head)),
    ).including("other", "missing")
    other = binning.position("other")
    lookup = binning.codes(pd.Series(pd.Categorical.from_codes([*range(missing), -1], levels.names)))
    lookup[lookup == NO_BIN] = other
    found = Sorted(list(binning.bins), lookup[levels.before], lookup[levels.after])
    _pool_thin(found, other, before, after)
    return found


def by_direction(found: Sorted, before: Side, after: Side, levels: Levels) -> tuple[Sorted, float] | None:
    """With `other` split by how its levels moved, and the chance of such moves. None if none show."""
    other = next(code for code, bin in enumerate(found.bins) if bin.kind == "other")
    is_pooled = np.zeros(len(levels.names) + 1, dtype=bool)
    for codes, positions in ((found.before, levels.before), (found.after, levels.after)):
        is_pooled[positions[codes == other]] = True
    if np.count_nonzero(is_pooled) < 2:
        return None
    cells = before.cells(levels.before), after.cells(levels.after)
    if (p_value := rare_levels.p_levels_differ(*cells, among=is_pooled)) > DOUBT_ALPHA:
        return None
    split = np.array([*range(len(found.bins), len(found.bins) + len(OTHER_PARTS)), other], dtype=np.int16)
    moves = rare_levels.directions(*cells, len(is_pooled))
    old, new = (
        np.where(codes == other, split[move], codes)
        for codes, move in zip((found.before, found.after), moves, strict=True)
    )
    added = [Bin(kind="other", label=label) for label in OTHER_PARTS]
    return Sorted(found.bins + added, old, new), p_value
