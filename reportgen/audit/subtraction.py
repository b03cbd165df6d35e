"""Which sets of rows can have metrics, so that no sum or difference of metrics is that of a few rows.

A metric times its rows is a sum over a set. A reader can form any linear combination of such sums, so no
combination of the sets may rest on fewer than `SMALLEST_SHOWN` rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.stats.weighted import Clusters, Weights, effective_sizes

_FEW = limits.SMALLEST_SHOWN - 1
_NEARLY_ONE = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Published:
    """Several divisions of the same rows into sets, of which some have metrics.

    Rows that share a set in every division form a cell: no arithmetic tells them apart.
    """

    weights: Weights
    entities: Clusters
    cells: NDArray[np.intp]  # of each row
    sets: NDArray[np.int32]  # (divisions, cells); sets are numbered through all divisions
    overlaps: Floats  # the rows that each two sets share
    shown: Mask  # of each set

    @classmethod
    def total(cls, rows: int, weights: Weights, entities: Clusters) -> "Published":
        cells, sets = np.zeros(rows, np.intp), np.zeros((1, 1), np.int32)
        return cls(weights, entities, cells, sets, np.full((1, 1), float(rows)), np.ones(1, bool))

    def adding(self, codes: NDArray[np.int16], wanted: list[int]) -> tuple["Published", list[int]]:
        """With one more division, and those of its `wanted` codes that are safe. The first have priority."""
        if not wanted:
            return self, []
        first, added = len(self.shown), int(codes.max()) + 1
        cells, found = pd.factorize(self.cells * added + codes)
        old, own = self.sets[:, found // added], found % added
        rows = np.bincount(cells).astype(np.float64)
        shared = sum(np.bincount(each * added + own, rows, first * added) for each in old)
        across = np.reshape(shared, (first, added))
        extended = replace(
            self,
            cells=cells,
            sets=np.vstack([old, own + first], dtype=np.int32),
            overlaps=np.block([[self.overlaps, across], [across.T, np.diag(np.bincount(own, rows, added))]]),
        )
        sizes = effective_sizes(cells, self.weights, self.entities)
        small = sizes <= _FEW
        sets, rows, sizes = extended.sets[:, small], rows[small], sizes[small]

        def shown(chosen: list[int]) -> Mask:
            return np.append(self.shown, np.isin(np.arange(added), chosen))

        def is_safe(chosen: list[int]) -> bool:
            return not (
                small.any() and _isolates(_inverse(extended.overlaps, shown(chosen)), sets, rows, sizes)
            )

        safe = _greedy([], wanted, is_safe)
        return replace(extended, shown=shown(safe)), safe

    def usable_rows(self, codes: NDArray[np.int16]) -> Mask:
        """The rows on which metrics for a further division may rest: all, but for a few of an unsafe set.

        Rows are in random order, so those that are left out hide the ones that subtraction would isolate.
        """
        codes, spare = codes.copy(), int(codes.max()) + 1
        people = np.arange(len(codes)) if self.entities is None else self.entities
        left_out = limits.SMALLEST_SHOWN
        while True:
            rows = np.bincount(codes, minlength=spare)[:spare]
            wanted = [int(code) for code in np.argsort(rows, kind="stable") if rows[code] > _FEW]
            if not (unsafe := set(wanted) - set(self.adding(codes, wanted)[1])):
                return np.isin(codes, wanted)
            for code in unsafe:
                held = np.flatnonzero(codes == code)
                codes[held[np.isin(people[held], pd.unique(people[held])[:left_out])]] = spare
            left_out *= 2


def _greedy(kept: list[int], wanted: list[int], is_safe: Callable[[list[int]], bool]) -> list[int]:
    """As if each of `wanted` were tried in turn, but by halves."""
    if is_safe(kept + wanted):
        return kept + wanted
    if len(wanted) == 1:
        return kept
    half = len(wanted) // 2
    return _greedy(_greedy(kept, wanted[:half], is_safe), wanted[half:], is_safe)


def _inverse(overlaps: Floats, shown: Mask) -> Floats:
    """A generalised inverse of the shown sets' overlaps, with zeros for the others."""
    among = np.ix_(shown, shown)
    scale = np.sqrt(np.outer(*[np.diag(overlaps)[shown]] * 2))
    inverse = np.zeros_like(overlaps)
    inverse[among] = np.linalg.pinv(overlaps[among] / scale, 1e-11, hermitian=True) / scale
    return inverse


def _isolates(inverse: Floats, sets: NDArray[np.int32], rows: Floats, sizes: Floats) -> bool:
    """Whether a combination of the sets may be zero outside a few rows of these small cells.

    Let H project onto all combinations. Such a one, v, equals Hv. So at the row where v is largest, the
    leverage is at least one over the number of those rows, and their entries of H add up to 1 or more.
    """
    needed = _NEARLY_ONE * sizes / rows / _FEW
    bound = np.square(np.sqrt(np.abs(np.diag(inverse)))[sets].sum(axis=0))  # far cheaper than the leverage
    near = np.flatnonzero(bound >= needed)
    leverage = sum(inverse[each, sets[:, near]].sum(axis=0) for each in sets[:, near])
    for cell in near[leverage >= needed[near]]:
        entries = np.abs(inverse[sets[:, cell]].sum(axis=0)[sets].sum(axis=0)) * rows
        best = np.argsort(-entries / sizes)[:_FEW]
        if np.interp(_FEW, np.cumsum([0, *sizes[best]]), np.cumsum([0, *entries[best]])) >= _NEARLY_ONE:
            return True
    return False
