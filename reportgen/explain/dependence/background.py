"""The rows that dependence is averaged over."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.core.model import Floats
from reportgen.core.table import Table
from reportgen.explain.dependence.grids import Grid
from reportgen.explain.rows import cycled, first_rows


@dataclass(frozen=True, eq=False)
class Background:
    rows: pd.DataFrame
    weights: Floats

    @classmethod
    def of(cls, table: Table, most: int) -> "Background":
        rows = first_rows(table, most)
        return cls(rows, np.ones(len(rows)) if table.weights is None else table.weights[: len(rows)])

    def __len__(self) -> int:
        return len(self.rows)

    def holding(self, grids: Sequence[Grid]) -> pd.DataFrame:
        """Copies of the first row in which row p holds point p of every grid."""
        values = {grid.input: grid.values for grid in grids}
        length = max(map(len, grids))
        columns = enumerate(self.rows.items())
        return pd.DataFrame({name: cycled(values.get(i, own.iloc[:1]), length) for i, (name, own) in columns})
