"""The rows that dependence is averaged over, and that stand in for absent inputs in SHAP."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.rows import first_rows

_REPEATS = 5  # of a row, on average


@dataclass(frozen=True, eq=False)
class Background:
    rows: pd.DataFrame
    weights: Floats

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of(cls, table: Table, most: int) -> "Background":
        """A random sample, in which rows keep their weights."""
        rows = first_rows(table, most)
        return cls(rows, np.ones(len(rows)) if table.weights is None else table.weights[: len(rows)])

    @classmethod
    def drawn(cls, table: Table, most: int, *, even: bool = False) -> "Background":
        """A sample drawn by weight; a table that fits is used whole.

        With `even`, for methods that take no weights, a heavy row of such a table is repeated.
        """
        weights = table.weights
        if weights is None or weights.min() == weights.max() or (len(table) <= most and not even):
            return cls.of(table, most)
        return cls(table.take(systematic_sample(weights, most)), np.ones(most))


def even_size(table: Table) -> int:
    """Rows that stand for the whole table without weights: exactly, if those are small whole numbers."""
    weights, most = table.weights, _REPEATS * len(table)
    if weights is None or weights.min() == weights.max():
        return len(table)
    return most if (weights % 1).any() else min(most, int(weights.sum()))


def at_shares(weights: Floats, shares: Floats) -> NDArray[np.intp]:
    """The row at each share of the running total of the weights.

    >>> at_shares(np.array([1.0, 3.0]), np.array([0.2, 0.4, 1.0])).tolist()
    [0, 1, 1]
    """
    running = np.cumsum(weights)
    return np.asarray(np.searchsorted(running[:-1], shares * running[-1], side="right"))


def systematic_sample(weights: Floats, count: int) -> NDArray[np.intp]:
    """The rows at equal steps through the running total of the weights."""
    return at_shares(weights, (np.arange(count) + 0.5) / count)
