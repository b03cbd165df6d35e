"""One column of the data or of the reference, as drift compares them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.stats.bins import as_numbers, is_date
from reportgen.stats.weighted import Clusters, Weights

SAMPLE_ROWS = 50_000  # enough to choose which values to look at; every row is then counted


@dataclass(frozen=True, eq=False)
class Cells:
    """The rows of one entity that share a code. Without entities each row is a cell."""

    codes: NDArray[np.intp]
    weights: Floats
    of_row: NDArray[np.intp] | slice


@dataclass(frozen=True, eq=False)
class Side:
    column: pd.Series
    weights: Weights
    entities: Clusters

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def numbers(self) -> Floats:
        return as_numbers(self.column)

    @cached_property
    def sample(self) -> Floats:
        """The finite values of the first rows, which are a random sample. An entity gives each value once."""
        numbers = self.numbers[:SAMPLE_ROWS]
        if self.entities is not None:
            pairs = pd.DataFrame({"entity": self.entities[:SAMPLE_ROWS], "value": numbers})
            numbers = numbers[~pairs.duplicated().to_numpy()]
        return numbers[np.isfinite(numbers)]

    def holding(self, numbers: Floats) -> "Side":
        """The same rows with other values."""
        if not is_date(self.column):
            return replace(self, column=pd.Series(numbers, copy=False))
        return replace(self, column=pd.Series(numbers.astype("datetime64[s]")))

    def holders(self, rows: Mask | None = None) -> int:
        """The entities among these rows, or among all. Without entities, the rows."""
        if self.entities is None:
            return len(self) if rows is None else int(np.count_nonzero(rows))
        return int(np.count_nonzero(np.bincount(self.entities if rows is None else self.entities[rows])))

    def cells(self, codes: NDArray[Any]) -> Cells:
        """`codes` has one for each row, from 0."""
        if self.entities is None:
            weights = np.ones(len(codes)) if self.weights is None else self.weights
            return Cells(codes.astype(np.intp), weights, slice(None))
        base = int(codes.max(initial=0)) + 1
        of_row, keys = pd.factorize(self.entities.astype(np.int64) * base + codes)
        return Cells(keys % base, np.bincount(of_row, self.weights).astype(np.float64), of_row)

    def holders_by_code(self, codes: NDArray[Any], length: int) -> NDArray[np.intp]:
        return np.bincount(codes if self.entities is None else self.cells(codes).codes, minlength=length)
