"""Values of one input that lie on both sides of every split that a model's trees make on it.

Trees split encoded columns, so the values are found by watching the encoder, whatever it does.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import ModelError
from reportgen.core.arrays import Floats
from reportgen.core.model import Unsupported, suppress_refusal
from reportgen.explain.dependence.grids import Grid, conformed, grid_rows, in_units
from reportgen.explain.route import Route
from reportgen.explain.rows import blocks

_ENDLESS = 3e38  # libraries part missing values from all numbers with a threshold at least this far out
_DOUBLINGS = 2.0 ** np.arange(-8, 48)
_HALVINGS = 80


def split_values(
    route: Route, like: pd.DataFrame, position: int, known: Floats, unit: float | None
) -> tuple[Floats, bool] | None:
    """One value from each stretch between splits, and whether that passes every split. None without trees.

    `known` holds ascending values that the model takes. New ones are multiples of any `unit`.
    """
    if (thresholds := _thresholds(route, position)) is None:
        return None
    splits = _Splits(route, like, position, thresholds, unit)
    values = known[np.isfinite(known)]
    passed = splits.passed(values)
    is_number = (passed >= 0).all(axis=1)
    values, passed = values[is_number], passed[is_number]
    if not len(values):
        return None
    for ladder in _beyond(values):
        if not splits.are_passed(passed).all():
            with suppress_refusal(ModelError):  # the encoder may refuse such values
                values, passed = splits.extended(values, passed, ladder)
    # A column that nothing moved, such as a flag for missing values, has no split along the input.
    has_all_splits = bool((splits.are_passed(passed) | (np.ptp(passed, axis=0) == 0)).all())
    is_whole = False
    with suppress_refusal(ModelError):
        values, passed = splits.refined(values, passed)
        is_whole = has_all_splits
    infinite = known[np.isinf(known)]
    kept = values[np.append(True, np.diff(passed, axis=0).any(axis=1))]
    return np.union1d(kept, infinite[(splits.passed(infinite) >= 0).all(axis=1)]), is_whole


def _thresholds(route: Route, position: int) -> dict[int, Floats] | None:
    if route.internals is None or route.column_inputs is None:
        return None
    try:
        by_column = route.internals.thresholds()
    except Unsupported:
        return None
    if not by_column:
        return None
    own = (column for column in by_column if route.column_inputs[column] == position)
    return {column: np.unique(by_column[column][np.abs(by_column[column]) < _ENDLESS]) for column in own}


def _beyond(values: Floats) -> Iterator[Floats]:
    """Ever further from the data: upwards, then down to zero, and only then past it."""
    low, high = values[0], values[-1]
    steps = ((high - low) or abs(high) or 1.0) * _DOUBLINGS
    yield high + steps
    if low > 0:
        yield np.append(np.union1d(low - steps[steps < low], low / _DOUBLINGS[_DOUBLINGS > 1])[::-1], 0.0)
    yield min(low, 0.0) - steps


@dataclass(frozen=True, eq=False)
class _Splits:
    """A value's place among the splits is, for each encoded column, how many of them it has passed."""

    route: Route
    like: pd.DataFrame
    position: int
    thresholds: dict[int, Floats]
    unit: float | None

    def passed(self, values: Floats) -> NDArray[np.intp]:
        """(values, columns). Negative where the encoder makes the value missing."""
        assert self.route.column_inputs is not None
        found = np.zeros((len(values), len(self.thresholds)), np.intp)
        for block in blocks(len(values), len(self.route.column_inputs) + self.like.shape[1]):
            grid = Grid(self.position, conformed(values[block], self.like.iloc[:, self.position]), True)
            with np.errstate(all="ignore"):
                encoded = self.route.encode(grid_rows([grid], self.like))
            for at, (column, thresholds) in enumerate(self.thresholds.items()):
                own = encoded[:, column]
                found[block, at] = np.where(np.isnan(own), -1, np.searchsorted(thresholds, own))
        return found

    def are_passed(self, passed: NDArray[np.intp]) -> NDArray[np.bool_]:
        counts = [len(thresholds) for thresholds in self.thresholds.values()]
        return np.asarray((passed.min(axis=0) == 0) & (passed.max(axis=0) == counts))

    def extended(
        self, values: Floats, passed: NDArray[np.intp], ladder: Floats
    ) -> tuple[Floats, NDArray[np.intp]]:
        """With only those of the ladder's values that pass a split which none has passed before."""
        ladder = in_units(ladder, self.unit)
        for value, place in zip(ladder, self.passed(ladder), strict=True):
            if place.min() >= 0 and ((place < passed.min(axis=0)) | (place > passed.max(axis=0))).any():
                at = np.searchsorted(values, value)
                values, passed = np.insert(values, at, value), np.insert(passed, at, place, axis=0)
        return values, passed

    def refined(self, values: Floats, passed: NDArray[np.intp]) -> tuple[Floats, NDArray[np.intp]]:
        """Halve each step that passes several splits, until it cannot be halved."""
        for _ in range(_HALVINGS):
            wide = np.flatnonzero(np.abs(np.diff(passed, axis=0)).sum(axis=1) > 1)
            low, high = values[wide], values[wide + 1]
            middles = in_units(np.where((low < 0) & (high > 0), 0.0, low / 2 + high / 2), self.unit)
            inside = (low < middles) & (middles < high)
            places = self.passed(middles[inside])
            if not (taken := (places >= 0).all(axis=1)).any():
                break
            at = wide[inside][taken] + 1
            values = np.insert(values, at, middles[inside][taken])
            passed = np.insert(passed, at, places[taken], 0)
        return values, passed
