"""Conformed rows: taking a sample, putting new ones together from old ones, and reading their values."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.results import Level, Value
from reportgen.stats.bin_labels import date_text
from reportgen.stats.bins import as_numbers, is_date

_Values = TypeVar("_Values", pd.Series, Floats)

BLOCK_CELLS = 4_000_000
SORTED_ROWS = 200_000  # a random sample that places a percentile to within a thousandth of the rows


def first_rows(table: Table, most: int) -> pd.DataFrame:
    """A random sample, since a table's rows stand in seeded order."""
    return table.take(np.arange(min(most, len(table))))


def compose(sources: pd.DataFrame, picks: NDArray[np.integer[Any]]) -> pd.DataFrame:
    """Rows that take input i from source row `picks[row, i]`."""
    columns = {name: column.array.take(picks[:, i]) for i, (name, column) in enumerate(sources.items())}
    return pd.DataFrame(columns, copy=False)


def compose_encoded(
    by_column: Floats, column_inputs: NDArray[np.intp], picks: NDArray[np.integer[Any]]
) -> Floats:
    """The same rows, encoded, from the encoded sources laid out as (encoded columns, sources)."""
    by_input = np.ascontiguousarray(picks.T, dtype=np.intp)
    composed = np.empty((len(column_inputs), len(picks)))
    for values, input_position, out in zip(by_column, column_inputs, composed, strict=True):
        values.take(by_input[input_position], out=out, mode="clip")  # the default mode buffers its output
    return composed.T


def cycled(values: pd.Series, length: int) -> Any:
    """An array that runs through the values, over and over."""
    return values.array.take(np.arange(length) % len(values))


def spread(values: _Values, most: int) -> _Values:
    """Values at equal steps from the first to the last."""
    positions = np.linspace(0, len(values) - 1, min(max(most, 2), len(values)))
    return values.take(positions.round().astype(int))


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate rows. Unlike `pd.concat`, this keeps a column categorical when its levels differ."""
    kinds = zip(frames[0].columns, *(frame.dtypes for frame in frames), strict=True)
    unlike = [name for name, first, *others in kinds if any(other != first for other in others)]
    rows = pd.concat([frame.drop(columns=unlike) for frame in frames], ignore_index=True)
    if not unlike:
        return rows
    levels = {
        name: pd.Categorical([value for each in frames for value in each[name].tolist()]) for name in unlike
    }
    return pd.concat([rows, pd.DataFrame(levels)], axis=1)[frames[0].columns]


def value_codes(rows: pd.DataFrame) -> NDArray[np.int32]:
    """Number each input's values in order of appearance, missing values included: (rows, inputs)."""
    codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in rows.items()]
    return np.column_stack(codes).astype(np.int32)


def raw_values(column: pd.Series) -> list[Value]:
    """A column as the results hold it."""
    if is_date(column):
        return [None if math.isnan(seconds) else date_text(seconds) for seconds in as_numbers(column)]
    return [None if pd.isna(value) else _storable(value) for value in column.astype(object)]


def _storable(value: Any) -> Level:
    plain = value.item() if isinstance(value, np.generic) else value
    is_number = isinstance(plain, bool | int) or (isinstance(plain, float) and math.isfinite(plain))
    return cast(Level, plain) if is_number else str(plain)


def blocks(length: int, width: int) -> list[slice]:
    """Cut rows of this width into blocks that are cheap to hold."""
    return slices(length, max(2, BLOCK_CELLS // max(1, width)))


def slices(length: int, size: int) -> list[slice]:
    """
    >>> [(part.start, part.stop) for part in slices(5, 2)]
    [(0, 2), (2, 4), (4, 5)]
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
