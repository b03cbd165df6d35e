"""The rows that stand in for absent inputs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.model import Floats
from reportgen.core.table import Table
from reportgen.explain.shapley.values import Positions

DEFAULT_BACKGROUND = 100
_REPEATS = 5  # of a row, on average


@dataclass(frozen=True, eq=False)
class Background:
    rows: pd.DataFrame
    weights: Floats  # they add up to 1

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of(cls, table: Table, most: int, *, even: bool = False) -> "Background":
        """A random sample of the table, drawn by weight; a table that fits is used whole.

        With `even`, for methods that take no weights, a heavy row is repeated instead.
        """
        weights = table.weights
        if weights is None or weights.min() == weights.max():
            positions = np.arange(min(most, len(table)))
        elif len(table) <= most and not even:
            return cls(table.take(np.arange(len(table))), weights / weights.sum())
        else:
            positions = spread(weights, (np.arange(most) + 0.5) / most)
        return cls(table.take(positions), np.full(len(positions), 1 / len(positions)))


def even_size(table: Table) -> int:
    """Rows that stand for the whole table without weights: exactly, if those are small whole numbers."""
    weights, most = table.weights, _REPEATS * len(table)
    if weights is None or weights.min() == weights.max():
        return len(table)
    return most if (weights % 1).any() else min(most, int(weights.sum()))


def spread(weights: Floats, shares: Floats) -> Positions:
    """The row at each share of the running total of the weights.

    >>> spread(np.array([1.0, 3.0]), np.array([0.2, 0.4, 1.0])).tolist()
    [0, 1, 1]
    """
    running = np.cumsum(weights)
    return np.asarray(np.searchsorted(running[:-1], shares * running[-1], side="right"))


def linear_background(table: Table, config: Config) -> Background:
    """A linear model needs only the background's mean, so it can afford more rows, with their weights."""
    most = config.shap.background or DEFAULT_ROWS
    positions = np.arange(min(most, len(table)))
    weights = np.ones(len(positions)) if table.weights is None else table.weights[positions]
    return Background(table.take(positions), weights / weights.sum())
