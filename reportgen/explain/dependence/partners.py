"""The input that a feature moves with, which makes its partial dependence score rows that do not occur."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtri

from reportgen.core.arrays import Floats, Mask
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.stats import weighted
from reportgen.stats.bins import Binning, as_numbers, is_ordered
from reportgen.topics.features.result import Partner

_ROWS = 2000
_LEVELS = 50
_STRONG = 0.5
_FALSE_ALARMS = 0.001  # for one feature, over all its candidates


class _Association(NamedTuple):
    measure: str
    strength: float
    chi_square: float
    freedom: int


_NONE = _Association("", 0.0, 0.0, 1)


@dataclass(frozen=True, eq=False)
class _Column:
    """An ordered column's values are numbered upwards, with -1 for missing. Otherwise that is a level."""

    codes: NDArray[np.intp]
    weights: Floats
    ordered: bool

    @classmethod
    def of(cls, column: pd.Series, weights: Floats) -> "_Column":
        if is_ordered(column):
            return cls(pd.factorize(as_numbers(column), sort=True)[0], weights, ordered=True)
        codes = Binning.fit(column, weights, most=_LEVELS).codes(column)
        return cls(codes.astype(np.intp), weights, ordered=False)

    def among(self, rows: Mask) -> "_Column":
        return self if rows.all() else _Column(self.codes[rows], self.weights[rows], self.ordered)

    @cached_property
    def ranks(self) -> Floats:
        """Mid-ranks by weight, scaled to mean 0 and variance 1."""
        mass = np.bincount(self.codes, self.weights) / self.weights.sum()
        centred = np.cumsum(mass) - mass / 2 - 0.5
        return np.asarray(centred / np.sqrt((mass * centred**2).sum()))[self.codes]


class Partners:
    def __init__(self, table: Table) -> None:
        sample = Background.of(table, _ROWS)
        self._names = [feature.name for feature in table.features]
        self._columns = [_Column.of(column, sample.weights) for _, column in sample.rows.items()]

    def of(self, position: int) -> Partner | None:
        """The most strongly associated input, if that is strong and more than chance."""
        best = None
        for other, name in enumerate(self._names):
            if other == position:
                continue
            found = _association(self._columns[position], self._columns[other])
            strength = round(found.strength, 3)
            if abs(strength) < _STRONG or (best and abs(strength) <= abs(best.strength)):
                continue
            if found.chi_square > chdtri(found.freedom, _FALSE_ALARMS / (len(self._names) - 1)):
                best = Partner(feature=name, strength=strength, measure=found.measure)
        return best


def _association(first: _Column, second: _Column) -> _Association:
    """Over the rows that hold both, and ranked among those alone."""
    known = (first.codes >= 0) & (second.codes >= 0)
    first, second = first.among(known), second.among(known)
    weights = first.weights
    if len(weights) < 3 or not np.ptp(first.codes) or not np.ptp(second.codes):
        return _NONE
    size, shares = weighted.effective_rows(len(weights), weights), weights / weights.sum()
    if first.ordered and second.ordered:
        correlation = float((shares * first.ranks * second.ranks).sum())
        return _Association("rank correlation", correlation, (size - 1) * correlation**2, 1)
    if first.ordered or second.ordered:
        levels, numbers = (second, first) if first.ordered else (first, second)
        return _correlation_ratio(levels.codes, numbers.ranks, shares, size)
    return _cramers_v(first.codes, second.codes, shares, size)


def _correlation_ratio(codes: NDArray[np.intp], ranks: Floats, shares: Floats, size: float) -> _Association:
    """Less what as many levels would explain by chance (Kelley's epsilon)."""
    mass, sums = np.bincount(codes, shares), np.bincount(codes, shares * ranks)
    explained, freedom = float((sums[mass > 0] ** 2 / mass[mass > 0]).sum()), int((mass > 0).sum()) - 1
    if size <= freedom + 1:
        return _NONE
    beyond_chance = max(0.0, 1 - (1 - explained) * (size - 1) / (size - 1 - freedom))
    return _Association("correlation ratio of ranks", beyond_chance**0.5, (size - 1) * explained, freedom)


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
