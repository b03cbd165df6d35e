"""95% intervals in closed form.

Whatever takes `entities` treats the entities as independent, and not the rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate
from reportgen.stats.weighted import (
    Clusters,
    Weights,
    effective_rows,
    entity_totals,
    pick,
    total,
    total_weight,
)

Z = float(special.ndtri(0.975))
LEVERAGE = 0.01  # the share of the weight from which one row or entity visibly moves a statistic


def estimate(value: float, low: float, high: float, rows: int) -> Estimate:
    """An Estimate without whatever is not finite."""
    if not math.isfinite(value):
        return unknown(rows)
    if not (math.isfinite(low) and math.isfinite(high)):
        return Estimate(value=float(value), rows=rows)
    return Estimate(value=float(value), low=float(min(low, value)), high=float(max(high, value)), rows=rows)


def unknown(rows: int) -> Estimate:
    return Estimate(value=None, rows=rows)


@dataclass(frozen=True)
class Sandwich:
    """A statistic with its sandwich standard error."""

    value: float
    error: float
    freedom: float  # falls when a few rows hold most of the variance (Satterthwaite)
    rows: int
    skew: float = 0.0  # of the statistic: the rows' skewness over the root of their number

    @classmethod
    def of(
        cls,
        value: float,
        influence: Floats,
        weights: Weights,
        entities: Clusters = None,
        per: Floats | None = None,
    ) -> "Sandwich":
        """`influence` is the statistic's derivative by each row's weight. It is overwritten.

        `per` is each row's part in the denominator of a ratio.
        """
        rows = len(influence)
        if weights is not None:
            influence *= weights
        held = weights
        if entities is not None:
            amounts = weights if per is None else per if weights is None else per * weights
            influence, held = entity_totals(entities, influence, amounts)
        units = len(influence)
        if (effective := effective_rows(units, held)) < 2:
            return cls(value, math.nan, 1.0, rows)
        if held is not None and held.max() > LEVERAGE * (whole := held.sum()):
            # A heavy unit pulls the value towards itself, which hides its distance (Bell and McCaffrey).
            influence *= np.sqrt((1 - 1 / units) / (1 - held / whole))
        cubes = float(np.einsum("i,i,i->", influence, influence, influence))
        squares = np.square(influence, out=influence)
        variance = float(squares.sum())
        cubed_error = variance * math.sqrt(variance)
        skew = cubes / cubed_error if cubed_error > 0 else 0.0
        unevenness = total(squares, squares) - variance * variance / units
        freedom = 2 * variance * variance / unevenness if unevenness > 0 else units
        return cls(value, math.sqrt(variance * units / (units - 1)), min(freedom, effective - 1), rows, skew)

    @classmethod
    def mean(
        cls, values: NDArray[Any], weights: Weights, per: Floats | None = None, entities: Clusters = None
    ) -> "Sandwich":
        """The weighted sum of `values` over that of `per`, which is 1 for each row by default."""
        whole = total_weight(len(values), weights) if per is None else total(per, weights)
        if whole <= 0:
            return cls(math.nan, math.nan, 1.0, len(values))
        value = total(values, weights) / whole
        influence = values - (value if per is None else value * per)
        influence /= whole
        return cls.of(value, influence, weights, entities, per)

    @classmethod
    def pooled(cls, parts: Sequence[tuple["Sandwich", float]]) -> "Sandwich":
        """The mean of independent statistics, each with its weight."""
        whole = sum(weight for _, weight in parts)
        rows = sum(part.rows for part, _ in parts)
        if whole <= 0:
            return cls(math.nan, math.nan, 1.0, rows)
        value = sum(part.value * weight for part, weight in parts) / whole
        error = math.hypot(*(part.error * weight for part, weight in parts)) / whole
        return cls(value, error, sum(part.freedom for part, _ in parts), rows)

    @property
    def t(self) -> float:
        return float(special.stdtrit(self.freedom, 0.975))

    @property
    def margin(self) -> float:
        return self.t * self.error

    def symmetric(self, lowest: float = -math.inf, highest: float = math.inf) -> Estimate:
        low, high = max(self.value - self.margin, lowest), min(self.value + self.margin, highest)
        return estimate(self.value, low, high, self.rows)

    def on_log_scale(self) -> Estimate:
        """For a ratio of two positive sums."""
        factor = math.exp(min(self.margin / self.value, 50)) if self.value > 0 else math.nan
        return estimate(self.value, self.value / factor, self.value * factor, self.rows)

    def skewed(self, highest: float = math.inf) -> Estimate:
        """For a mean of losses, each from 0 to `highest`.

        A sample that misses the largest losses understates both their mean and its error, so the upper end
        inverts Hall's transformation (1992). His lower end can be negative, so that is the log scale's.
        """
        shifted = self.t + self.skew / 6
        root = math.cbrt(1 - self.skew * shifted)
        high = self.value + self.error * 3 * shifted / (root * root + root + 1)
        return estimate(self.value, ends(self.on_log_scale())[1], min(high, highest), self.rows)

    def bounded(self, fewest: float, lowest: float = 0.0, highest: float = 1.0) -> Estimate:
        """For a value within these bounds. `fewest` rows stand in where a perfect score shows no variance."""
        span = highest - lowest
        share = min(max((self.value - lowest) / span, 0.0), 1.0)
        spread = share * (1 - share)
        is_usable = spread > 1e-12 and self.error > 1e-12 and fewest >= 2
        trials = spread * (Z * span / self.margin) ** 2 if is_usable else fewest
        value, low, high = (lowest + span * end for end in ends(wilson(share, trials, self.rows)))
        return estimate(value, low, high, self.rows)


def wilson(share: float, trials: float, rows: int) -> Estimate:
    """
    >>> round(wilson(0.0, 10, 10).high, 4)
    0.2775
    """
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return estimate(share, max(centre - margin, 0.0), min(centre + margin, 1.0), rows)


def share_and_trials(hits: Mask, weights: Weights, entities: Clusters = None) -> tuple[float, float]:
    """A weighted share, and the effective rows behind it: fewer still if the weights follow the outcome."""
    if entities is not None:
        return _clustered_share(hits, weights, entities)
    if weights is None:
        return int(np.count_nonzero(hits)) / len(hits), len(hits)
    hit, missed = total(hits, weights), total(~hits, weights)
    share, squares = hit / (hit + missed), np.square(weights)
    scatter = total(hits, squares) * (1 - share) ** 2 + total(~hits, squares) * share**2
    variance = scatter / (hit + missed) ** 2
    trials = effective_rows(len(hits), weights)
    return share, min(trials, share * (1 - share) / variance) if 0 < share < 1 else trials


def _clustered_share(hits: Mask, weights: Weights, entities: NDArray[np.int32]) -> tuple[float, float]:
    """The trials that would give the variance seen between entities (Korn and Graubard)."""
    share, most = share_and_trials(hits, weights)
    if len(pd.unique(entities[hits if share < 0.5 else ~hits])) < 3:  # too few to show how alike rows are
        return share, min(most, effective_rows(len(hits), weights, entities))
    error = Sandwich.mean(hits, weights, entities=entities).error
    margin = error * _critical_value(len(hits), weights, entities)
    if math.isnan(margin):
        return share, 1.0
    return share, max(min(most, share * (1 - share) * (Z / margin) ** 2), 1.0) if margin else most


def _critical_value(rows: int, weights: Weights, entities: Clusters) -> float:
    """The standard errors in half an interval, which are more where entities are few."""
    if entities is None:
        return Z
    return float(special.stdtrit(max(effective_rows(rows, weights, entities) - 1, 1.0), 0.975))


def proportion(
    hits: Mask, weights: Weights, among: Mask | None = None, entities: Clusters = None
) -> Estimate:
    if among is not None:
        rows = np.flatnonzero(among)
        hits, weights, entities = hits[rows], pick(weights, rows), pick(entities, rows)
    return wilson(*share_and_trials(hits, weights, entities), len(hits)) if len(hits) else unknown(0)


def rate(counts: Floats, weights: Weights, exposure: Floats | None, entities: Clusters = None) -> Estimate:
    """Events per unit of exposure, with a quasi-Poisson score interval, which holds with no events too."""
    mean = Sandwich.mean(counts, weights, exposure, entities)
    if not mean.value >= 0:
        return mean.symmetric()
    amounts = np.ones(len(counts)) if exposure is None else exposure
    squares = None if weights is None else np.square(weights)
    pull = Z**2 * total(amounts, squares) / total(amounts, weights) ** 2
    if mean.value > 0 and mean.error > 0:
        pull = max(pull, (_critical_value(mean.rows, weights, entities) * mean.error) ** 2 / mean.value)
    centre, margin = mean.value + pull / 2, math.sqrt(pull * (mean.value + pull / 4))
    return estimate(mean.value, centre - margin, centre + margin, mean.rows)


def ends(measured: Estimate) -> tuple[float, float, float]:
    """Value, low and high, with NaN for what is absent."""
    given = measured.value, measured.low, measured.high
    value, low, high = (math.nan if end is None else end for end in given)
    return value, low, high


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus an independent `second`, from their own intervals (Newcombe)."""
    (a, a_low, a_high), (b, b_low, b_high) = ends(first), ends(second)
    below, above = math.hypot(a - a_low, b_high - b), math.hypot(a_high - a, b - b_low)
    return estimate(a - b, a - b - below, a - b + above, first.rows)


def quotient(first: Estimate, second: Estimate) -> Estimate:
    """One share over an independent other, from their own intervals (Donner and Zou)."""
    (a, a_low, a_high), (b, b_low, b_high) = ends(first), ends(second)
    if not (b > 0 and b_low > 0):
        return unknown(first.rows)

    def root(top: float, bottom: float) -> float:
        return a * b + math.sqrt(max((a * b) ** 2 - top * bottom * (2 * a - top) * (2 * b - bottom), 0.0))

    low = a_low * (2 * a - a_low) / root(a_low, b_high) if a > 0 else 0.0
    return estimate(a / b, low, root(a_high, b_low) / (b_low * (2 * b - b_low)), first.rows)
