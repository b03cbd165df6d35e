"""Sums, means and quantiles in which a weight of 2 equals a repeated row."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Weights = NDArray[np.float64] | None
Clusters = NDArray[np.int32] | None  # each row's entity; None where rows are independent
_Item = TypeVar("_Item", bound=np.generic)

# Running sums of weights carry rounding error, which must not decide a tie.
ROUNDING = 1e-12


def pick(values: NDArray[_Item] | None, rows: NDArray[Any] | slice) -> NDArray[_Item] | None:
    return None if values is None else values[rows]


def product(first: Weights, second: Weights) -> Weights:
    """None stands for ones."""
    return second if first is None else first if second is None else first * second


def entity_totals(entities: NDArray[np.int32], *amounts: NDArray[Any] | None) -> list[NDArray[np.float64]]:
    """Each of `amounts` summed over every entity that occurs. None counts the rows.

    >>> [each.tolist() for each in entity_totals(np.array([7, 2, 7]), None, np.array([1.0, 2.0, 4.0]))]
    [[1.0, 2.0], [2.0, 5.0]]
    """
    if len(entities) * 20 < entities.max(initial=0):  # a small part of a large table
        entities = np.unique(entities, return_inverse=True)[1].astype(np.int32)
    present = np.bincount(entities) > 0
    return [np.bincount(entities, each)[present].astype(np.float64, copy=False) for each in amounts]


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

    The results are values that occur. `values` holds at least one row and no missing value.

    >>> quantiles(np.array([3.0, 1.0, 2.0]), [0, 0.5, 1], np.array([4.0, 1.0, 1.0])).tolist()
    [1.0, 3.0, 3.0]
    """
    lowered = np.asarray(shares, dtype=np.float64) * (1 - ROUNDING)
    return np.quantile(values, lowered, axis=0, weights=weights, method="inverted_cdf")


def effective_sizes(
    codes: NDArray[Any], weights: Weights, entities: Clusters, length: int = 0
) -> NDArray[np.float64]:
    """`effective_rows` of each code's rows."""
    if entities is not None:
        span = int(entities.max(initial=0)) + 1
        pairs, found = pd.factorize(codes.astype(np.int64) * span + entities)
        codes, weights = found // span, np.bincount(pairs, weights).astype(np.float64)
    sums = np.bincount(codes, weights, length).astype(np.float64)
    if weights is None:
        return sums
    squares = np.bincount(codes, np.square(weights), length)
    return np.divide(sums**2, squares, out=np.zeros(len(sums)), where=sums > 0).round(9)


def effective_rows(rows: int, weights: Weights, entities: Clusters = None) -> float:
    """The number of equally weighted rows that would give a mean as precise (Kish).

    An entity counts as one row with the weight of all its rows, since they may be copies of each other.
    It is rounded, so that 30 rows of equal weight never fall short of a minimum of 30.

    >>> effective_rows(30, np.full(30, 0.1))
    30.0
    >>> effective_rows(6, None, np.array([0, 0, 0, 1, 1, 1]))
    2.0
    """
    if entities is not None:
        (weights,) = entity_totals(entities, weights)
    if weights is None or not rows:
        return float(rows)
    return round(float(weights.sum() ** 2 / np.square(weights).sum()), 9)
