"""Sums, means and quantiles in which a weight of 2 equals a repeated row."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Weights = NDArray[np.float64] | None

# Running sums of weights carry rounding error, which must not decide a tie.
ROUNDING = 1e-12


def pick(weights: Weights, rows: NDArray[Any] | slice) -> Weights:
    return None if weights is None else weights[rows]


def total(values: NDArray[Any], weights: Weights) -> float:
    return float(values.sum() if weights is None else np.einsum("i,i->", weights, values))


def total_weight(rows: int, weights: Weights) -> float:
    return float(rows if weights is None else weights.sum())


def shares(codes: NDArray[Any], weights: Weights, length: int) -> NDArray[np.float64]:
    """The share of the weight that each code from 0 up to `length` holds."""
    totals = np.bincount(codes, weights, length)
    return np.asarray(totals / totals.sum())


def mean(values: NDArray[Any], weights: Weights = None) -> Any:
    """Average over the first axis.

    >>> float(mean(np.array([1.0, 4.0]), np.array([2.0, 1.0])))
    2.0
    """
    if weights is None:
        return values.mean(axis=0, dtype=np.float64)
    # Not a matrix product: its last digits would depend on the number of threads.
    return np.einsum("i,i...->...", weights, values) / weights.sum()


def quantiles(values: NDArray[Any], shares: ArrayLike, weights: Weights = None) -> Any:
    """Along the first axis, the lowest value that has each share of the weight at or below it.

    The results are values that occur. `values` holds at least one row and no gap.

    >>> quantiles(np.array([3.0, 1.0, 2.0]), [0, 0.5, 1], np.array([4.0, 1.0, 1.0])).tolist()
    [1.0, 3.0, 3.0]
    """
    lowered = np.asarray(shares, dtype=np.float64) * (1 - ROUNDING)
    return np.quantile(values, lowered, axis=0, weights=weights, method="inverted_cdf")


def effective_rows(rows: int, weights: Weights) -> float:
    """The number of equally weighted rows that would give a mean as precise (Kish).

    It is rounded, so that 30 rows of equal weight never fall short of a minimum of 30.

    >>> effective_rows(30, np.full(30, 0.1))
    30.0
    """
    if weights is None or not rows:
        return float(rows)
    return round(float(weights.sum() ** 2 / np.square(weights).sum()), 9)
