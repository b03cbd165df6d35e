"""Finding by trial the inputs that a model's own code drops, whose values the card must not show."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.inputs.models.adapter import Matrix
from reportgen.inputs.models.feeding import MOST_TRIED_SINGLY, Feeder, Score
from reportgen.inputs.models.schema import Column

Chunks = Callable[[], Iterable[pd.DataFrame]]

_MOST_ORDINARY_LEVELS = 20
_FAR_NUMBERS = (np.nan, 0, 1, -1, 10**3, -(10**3), 10**12, -(10**12))
_ROWS_FOR_FAR_VALUES = 8


def find_unread(
    feeder: Feeder, receive: Score, trial: pd.DataFrame, chunks: Chunks, *, only_ids: bool
) -> list[Column]:
    """The inputs, each with a filler, that `receive` depends on in none of the rows."""

    def unread(suspects: list[Column], rows: pd.DataFrame) -> list[Column]:
        received = feeder.tried_with([], receive, rows) if suspects else None

        def is_same(filled: list[Column]) -> bool:
            return received is not None and np.array_equal(received, feeder.tried_with(filled, receive, rows))

        if is_same(suspects):
            return suspects
        singly = [column for column in suspects if is_same([column])]
        return singly if is_same(singly) else []

    few = trial[:_ROWS_FOR_FAR_VALUES]
    suspects = {
        column.name: column for column in islice(_suspects(feeder, trial, only_ids), MOST_TRIED_SINGLY)
    }
    found = [
        column
        for column in unread([suspects[name] for name in feeder.still(list(suspects), receive, trial)], trial)
        if all(unread([replace(column, filler=far)], few) for far in _far_from(column.filler, len(few)))
    ]
    for rows in chunks() if found else ():
        if not (found := unread(found, rows)):
            break
    return found


def row_digests(matrix: Matrix) -> Any:
    """Equal for equal rows, whatever they hold."""
    if sparse.issparse(matrix):
        return matrix @ np.random.default_rng(0).random(matrix.shape[1])
    return pd.util.hash_pandas_object(pd.DataFrame(matrix), index=False)


def _suspects(feeder: Feeder, rows: pd.DataFrame, only_ids: bool) -> Iterator[Column]:
    """Text first. A filler has its column's type, by which code may select columns."""
    for column in sorted(feeder.inputs, key=lambda column: rows[column.name].dtype == float):
        values = rows[column.name].dropna()
        # A column that does not vary cannot show whether it is read.
        if column.use.kind is None and not column.use.is_encoded and values.nunique() > 1:
            first = feeder.as_given(column, values[:1])[0]
            is_text = isinstance(first, str)
            if not only_ids or (is_text and values.nunique() > max(_MOST_ORDINARY_LEVELS, len(values) / 2)):
                yield replace(column, is_input=False, filler="-" if is_text else first)


def _far_from(filler: Any, rows: int) -> Iterable[Any]:
    """Values that would raise a flag such as `age < 25`, which no row of the data may do."""
    if isinstance(filler, str):
        return [pd.Series([filler] * rows).where(np.zeros(rows, dtype=bool))]
    if isinstance(filler, pd.Timestamp):
        return [filler + pd.DateOffset(years=years) for years in (-100, 100)]
    return () if isinstance(filler, bool | np.bool_) else _FAR_NUMBERS
