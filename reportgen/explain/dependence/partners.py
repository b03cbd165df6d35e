"""The input that a feature moves with, which makes its partial dependence score rows that do not occur."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtri

from reportgen.config import Config
from reportgen.core import weighted
from reportgen.core.bins import Binning, as_numbers
from reportgen.core.model import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence.grids import shows_levels
from reportgen.results import Partner

_ROWS = 2000
_LEVELS = 50
_STRONG = 0.5
_FALSE_ALARMS = 0.001  # for one feature, over all its candidates


@dataclass(frozen=True)
class _Association:
    measure: str
    strength: float
    chi_square: float
    freedom: int


_NONE = _Association("", 0.0, 0.0, 1)


class Partners:
    """Each input is held as ranks if it is ordered, else as the codes of its most frequent levels."""

    def __init__(self, table: Table, config: Config) -> None:
        sample = Background.of(table, _ROWS)
        self._names = [feature.name for feature in table.features]
        self._weights = sample.weights
        self._columns = [
            _level_codes(column, sample.weights)
            if shows_levels(table, config, i)
            else _ranks(column, sample.weights)
            for i, (_, column) in enumerate(sample.rows.items())
        ]

    def of(self, position: int) -> Partner | None:
        """The most strongly associated input, if that is strong and more than chance."""
        best = None
        for other, name in enumerate(self._names):
            if other == position:
                continue
            found = _association(self._columns[position], self._columns[other], self._weights)
            strength = round(found.strength, 3)
            if abs(strength) < _STRONG or (best and abs(strength) <= abs(best.strength)):
                continue
            if found.chi_square > chdtri(found.freedom, _FALSE_ALARMS / (len(self._names) - 1)):
                best = Partner(feature=name, strength=strength, measure=found.measure)
        return best


def _level_codes(column: pd.Series, weights: Floats) -> NDArray[np.intp]:
    return Binning.fit(column, weights, most=_LEVELS, as_levels=True).codes(column).astype(np.intp)


def _ranks(column: pd.Series, weights: Floats) -> Floats:
    """Mid-ranks by weight, with NaN for a gap."""
    numbers = as_numbers(column)
    _, tie = np.unique(numbers, return_inverse=True)
    mass = np.bincount(tie, weights)
    return np.where(np.isnan(numbers), np.nan, (np.cumsum(mass) - mass / 2)[tie])


def _association(first: np.ndarray, second: np.ndarray, weights: Floats) -> _Association:
    known = ~np.isnan(first + second)
    if not known.all():
        first, second, weights = first[known], second[known], weights[known]
    if len(weights) < 3 or first.min() == first.max() or second.min() == second.max():
        return _NONE
    size, shares = weighted.effective_rows(len(weights), weights), weights / weights.sum()
    match first.dtype.kind, second.dtype.kind:
        case "f", "f":
            correlation = float((shares * _standard(first, shares) * _standard(second, shares)).sum())
            return _Association("rank correlation", correlation, (size - 1) * correlation**2, 1)
        case "f", _:
            return _correlation_ratio(second, first, shares, size)
        case _, "f":
            return _correlation_ratio(first, second, shares, size)
    return _cramers_v(first, second, shares, size)


def _standard(ranks: Floats, shares: Floats) -> Floats:
    centred: Floats = ranks - (shares * ranks).sum()
    return centred / float(np.sqrt((shares * centred**2).sum()))


def _correlation_ratio(codes: NDArray[np.intp], ranks: Floats, shares: Floats, size: float) -> _Association:
    """Less what as many levels would explain by chance (Kelley's epsilon)."""
    mass, sums = np.bincount(codes, shares), np.bincount(codes, shares * _standard(ranks, shares))
    explained, freedom = float((sums[mass > 0] ** 2 / mass[mass > 0]).sum()), int((mass > 0).sum()) - 1
    if size <= freedom + 1:
        return _NONE
    beyond_chance = max(0.0, 1 - (1 - explained) * (size - 1) / (size - 1 - freedom))
    return _Association("correlation ratio", beyond_chance**0.5, (size - 1) * explained, freedom)


def _cramers_v(
    first: NDArray[np.intp], second: NDArray[np.intp], shares: Floats, size: float
) -> _Association:
    """With Bergsma's correction for the number of levels."""
    shape = (first.max() + 1, second.max() + 1)
    joint = np.bincount(first * shape[1] + second, shares, shape[0] * shape[1]).reshape(shape)
    joint = joint[joint.any(axis=1)][:, joint.any(axis=0)]
    phi_squared = float((joint**2 / np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() - 1)
    fewer, more = sorted(levels - 1 for levels in joint.shape)
    if size <= more + 1:
        return _NONE
    corrected = max(0.0, phi_squared - fewer * more / (size - 1)) / (fewer - fewer**2 / (size - 1))
    return _Association("Cramér’s V", min(1.0, corrected**0.5), size * phi_squared, fewer * more)
