"""Means and quantiles in which a weight of 2 equals a repeated row."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Weights = NDArray[np.float64] | None

# Running sums of weights carry rounding error, which must not decide a tie.
ROUNDING = 1e-12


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
    if weights is None:
        return quantiles_of_sorted(np.sort(values, axis=0), shares)
    return np.quantile(values, _lowered(shares), axis=0, weights=weights, method="inverted_cdf")


def quantiles_of_sorted(ascending: NDArray[Any], shares: ArrayLike) -> Any:
    return ascending[np.maximum(np.ceil(_lowered(shares) * len(ascending)).astype(np.intp) - 1, 0)]


def _lowered(shares: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(shares, dtype=np.float64) * (1 - ROUNDING)


def effective_size(weights: NDArray[np.float64]) -> float:
    """The number of equally weighted rows that would give a mean as precise (Kish).

    >>> effective_size(np.array([2.0, 2.0, 2.0]))
    3.0
    """
    return float(weights.sum() ** 2 / np.square(weights).sum())
