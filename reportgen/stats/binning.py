"""Sorting all rows of a table into bins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import limits
from reportgen.core.arrays import Floats
from reportgen.stats.bins import NO_BIN, Binning, Codes, is_ordered
from reportgen.stats.weighted import Weights, pick

EDGE_ROWS = 200_000  # enough to place the edges of bins; every row is then counted into them


def binned(
    values: pd.Series | Floats,
    weights: Weights,
    *,
    most: int,
    smallest: int = limits.SMALLEST_SHOWN,
    fractions: bool = False,
) -> tuple[Binning, Codes]:
    """Bins and every row's code. A table's first rows are a random sample, so they can place the edges."""
    column = pd.Series(values, copy=False)
    if len(column) > EDGE_ROWS and is_ordered(column):
        head = slice(EDGE_ROWS)
        fewest = max(smallest * EDGE_ROWS // len(column), limits.SMALLEST_SHOWN)
        binning = Binning.fit(
            column.iloc[head], pick(weights, head), most=most, smallest=fewest, fractions=fractions
        )
        binning = binning.including("missing") if column.hasnans else binning
        codes = binning.codes(column)
        if codes.min() != NO_BIN:
            return binning, codes
    binning = Binning.fit(column, weights, most=most, smallest=smallest, fractions=fractions)
    return binning, binning.codes(column)


def members(codes: Codes) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each code that occurs, with the positions of its rows."""
    by_code = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    return ((code, rows) for code, rows in enumerate(by_code) if len(rows))


def count_distinct(ascending: NDArray[np.generic]) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + bool(len(ascending))
