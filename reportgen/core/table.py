"""All rows of a data set, conformed to the model and scored.

Conformed rows are a DataFrame with one column per model input, in the model's order:

    numeric            float64, NaN for a gap
    categorical, text  pandas Categorical whose categories have the types the model was trained on
    date               datetime64, NaT for a gap

Rows stand in a seeded order that depends on their content alone. So the first n are a random
sample, and no number depends on the order in which rows arrived. Columns are fetched one at a
time, so memory grows with the rows and not with rows times columns.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.results import DataInfo, Feature


@dataclass(frozen=True, eq=False)
class Table:
    info: DataInfo
    features: tuple[Feature, ...]  # the model's inputs, in its order
    groups: tuple[Feature, ...]  # the config's `groups`, in its order; they may be inputs too
    column: Callable[[str], pd.Series]  # an input or group over all rows; categories are sorted
    take: Callable[[NDArray[np.intp]], pd.DataFrame]  # conformed rows at these positions, indexed from 0
    predictions: Floats  # (rows, outputs), per unit of any exposure
    decisions: NDArray[np.int16] | None  # positions in the model's classes
    target: Floats | None  # the value, or the position in the model's classes; NaN where absent
    weights: Floats | None  # all above zero
    exposure: Floats | None  # the expected target is prediction x exposure
    fingerprints: NDArray[np.uint64]  # of the inputs alone: equal rows match, across tables too
    # A row's name in the card: its 0-based data row, or its `data.id` if the config names one.
    name_of: Callable[[int], int | str]
    position_of: Callable[[str], int]  # the reverse, from the config's text; raises DataError

    def __len__(self) -> int:
        return len(self.predictions)
