"""Finding by trial the inputs that a model's own code drops, whose values the card must not show."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.common.limits import could_identify
from reportgen.models.adapted import AdaptedModel
from reportgen.models.columns import Column
from reportgen.models.converter import Converter, Score
from reportgen.models.libraries.matrices import Matrix
from reportgen.trials.rows import TrialRows

MOST_TRIED_SINGLY = 100  # columns, since each costs a call of the model
_ROWS_PER_COLUMN = 16
_FAR_NUMBERS = (np.nan, 0, 1, -1, 10**3, -(10**3), 10**12, -(10**12))
_ROWS_FOR_FAR_VALUES = 8


def without_unread(model: AdaptedModel, rows: TrialRows) -> Converter:
    converter, trial = model.converter, model.named(rows.sample())
    with model.running(trial):
        if model.steps.transformers:
            receive = model.after_steps(row_digests)
            converter = _with_fillers(
                converter, receive, trial, map(model.named, rows.chunks()), only_ids=False
            )
        # What reaches the estimator stays an input though it has no effect, unless it names people.
        predict = model.after_steps(model.final.predict)
        return _with_fillers(converter, predict, trial, map(model.named, rows.chunks()), only_ids=True)


def _with_fillers(
    converter: Converter, receive: Score, trial: pd.DataFrame, chunks: Iterable[pd.DataFrame], only_ids: bool
) -> Converter:
    """With a filler in place of each input that `receive` depends on in none of the rows."""

    def unread(suspects: list[Column], rows: pd.DataFrame) -> list[Column]:
        received = converter.attempt(receive, rows) if suspects else None

        def is_same(filled: list[Column]) -> bool:
            return received is not None and np.array_equal(
                received, converter.with_columns(filled).attempt(receive, rows)
            )

        if is_same(suspects):
            return suspects
        singly = [column for column in suspects if is_same([column])]
        return singly if is_same(singly) else []

    few = trial[:_ROWS_FOR_FAR_VALUES]
    suspects = {
        column.name: column for column in islice(_suspects(converter, trial, only_ids), MOST_TRIED_SINGLY)
    }
    names = not_plainly_read(converter, receive, trial, list(suspects))
    found = [
        column
        for column in unread([suspects[name] for name in names], trial)
        if all(unread([replace(column, filler=far)], few) for far in _far_from(column.filler, len(few)))
    ]
    for rows in chunks if found else ():
        if not (found := unread(found, rows)):
            break
    return converter.with_columns(found) if len(found) < len(converter.inputs) else converter


def not_plainly_read(converter: Converter, score: Score, rows: pd.DataFrame, names: list[str]) -> list[str]:
    """Without those columns that plainly move `score`. Two calls try them all, each in a few rows."""
    few, tried = min(len(rows), _ROWS_PER_COLUMN), names[:MOST_TRIED_SINGLY]
    if not tried:
        return names
    usual = rows.iloc[np.tile(np.arange(few), len(tried))].reset_index(drop=True)
    changed = usual.copy()
    for block, name in enumerate(tried):
        order = np.arange(len(usual))
        order[block * few : (block + 1) * few] = np.roll(np.arange(few), 1)
        changed[name] = usual[name].array.take(order)
    before, after = converter.attempt(score, usual), converter.attempt(score, changed)
    if np.shape(before) != np.shape(after) or np.shape(before)[:1] != (len(usual),):
        return names
    moves = set(compress(tried, (before != after).reshape(len(tried), -1).any(axis=1)))
    return [name for name in names if name not in moves]


def row_digests(matrix: Matrix) -> Any:
    """Equal for equal rows, whatever they hold."""
    if sparse.issparse(matrix):
        return matrix @ np.random.default_rng(0).random(matrix.shape[1])
    return pd.util.hash_pandas_object(pd.DataFrame(matrix), index=False)


def _suspects(converter: Converter, rows: pd.DataFrame, only_ids: bool) -> Iterator[Column]:
    """Text first. A filler has its column's type, by which code may select columns."""
    for column in sorted(converter.inputs, key=lambda column: rows[column.name].dtype == float):
        values = rows[column.name].dropna()
        # A column that does not vary cannot show whether it is read.
        if column.spec.kind is None and not column.spec.is_encoded and values.nunique() > 1:
            first = converter.first_value(column, values)
            is_text = isinstance(first, str)
            if not only_ids or (is_text and could_identify(values.nunique(), len(values))):
                yield replace(column, is_input=False, filler="-" if is_text else first)


def _far_from(filler: Any, rows: int) -> Iterable[Any]:
    """Values that would raise a flag such as `age < 25`, which no row of the data may do."""
    if isinstance(filler, str):
        return [pd.Series([filler] * rows).where(np.zeros(rows, dtype=bool))]
    if isinstance(filler, pd.Timestamp):
        return [filler + pd.DateOffset(years=years) for years in (-100, 100)]
    return () if isinstance(filler, bool | np.bool_) else _FAR_NUMBERS
