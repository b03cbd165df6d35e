"""Every row that was read, with its roles. It holds no prediction.

Conformed rows are a DataFrame with one column per model input, in the model's order:

    numeric            float64, NaN if missing; it may be infinite
    categorical, text  pandas Categorical whose categories have the types the model was trained on
    date               datetime64, NaT if missing

Rows stand in a seeded order that depends on their content alone. So the first n are a random
sample, and no number depends on the order in which rows arrived. Columns are fetched one at a
time, so memory grows with the rows and not with rows times columns.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.core.arrays import Floats, Mask
from reportgen.core.periods import PeriodCodes, Periods
from reportgen.results import DataInfo, Feature

Entities = NDArray[np.int32]  # from 0, and equal for rows that belong together


@dataclass(frozen=True, eq=False)
class Rows:
    """Conformed rows with their roles: all of a data set, or some."""

    info: DataInfo
    features: tuple[Feature, ...]  # the model's inputs, in its order
    groups: tuple[Feature, ...]  # the config's `groups`, in its order; they may be inputs too
    column: Callable[[str], pd.Series]  # an input or group over all rows; categories are sorted
    take: Callable[[NDArray[np.intp] | slice], pd.DataFrame]  # conformed rows there, indexed from 0

    target: Floats | None  # the value, or the position in the model's classes; NaN if absent or awaited
    weights: Floats | None  # all above zero
    exposure: Floats | None  # the expected target is prediction x exposure
    entities: Entities | None  # from `data.entity`
    identifiers: dict[str, Entities]  # without it: other columns that are named like ids, and repeat
    fingerprints: NDArray[np.uint64]  # of the inputs alone: equal rows match, across tables too

    # A row's name in the card: its 0-based data row, or its `data.id` if the config names one.
    name_of: Callable[[int], int | str]
    position_of: Callable[[str], int]  # the reverse, from the config's text; raises DataError

    # For each group column that the source stores as ordered categories: their text, in that order.
    orders: dict[str, list[str]] = field(default_factory=dict, kw_only=True)

    # Both or neither, from `data.date`.
    periods: Periods | None = field(default=None, kw_only=True)
    period_codes: PeriodCodes | None = field(default=None, kw_only=True)

    # The text of `grades.column`. A reference may lack it.
    grades: pd.Categorical | None = field(default=None, kw_only=True)

    @cached_property
    def awaited(self) -> Mask:
        """The rows whose outcomes are not in yet. They have no target, and lack nothing."""
        if self.periods is None or self.period_codes is None:
            return np.zeros(len(self), bool)
        return self.periods.awaits(self.period_codes)

    def __len__(self) -> int:
        return len(self.fingerprints)


@dataclass(frozen=True, eq=False)
class Dataset(Rows):
    """Only rows whose weight or exposure is zero are left out, since the author asked for that."""

    scorable: Mask  # false where a row holds a value that the model refuses

    def subset(self, rows: Mask) -> Rows:
        """These rows, with only the categories that they hold."""
        whole = Rows(**{each.name: getattr(self, each.name) for each in fields(Rows)})
        if rows.all():
            return whole
        positions = np.flatnonzero(rows)

        def column(name: str) -> pd.Series:
            values = self.column(name).take(positions).reset_index(drop=True)
            return values.cat.remove_unused_categories() if values.dtype == "category" else values

        categories = cache(lambda name: column(name).cat.categories)

        def take(wanted: NDArray[np.intp] | slice) -> pd.DataFrame:
            taken = self.take(positions[wanted])
            for name in taken.select_dtypes("category"):
                taken[name] = taken[name].cat.set_categories(categories(name))
            return taken

        def position_of(text: str) -> int:
            if not rows[position := self.position_of(text)]:
                raise DataError(
                    f"`samples.rows` names the row {text!r}, which the model cannot score. Name another."
                )
            return int(positions.searchsorted(position))

        arrays = ("target", "weights", "exposure", "entities", "fingerprints", "period_codes", "grades")
        return replace(
            whole,
            column=column,
            take=take,
            identifiers={name: codes[positions] for name, codes in self.identifiers.items()},
            name_of=lambda position: self.name_of(int(positions[position])),
            position_of=position_of,
            **{name: values[positions] for name in arrays if (values := getattr(self, name)) is not None},
        )
