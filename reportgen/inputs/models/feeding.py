"""Turning conformed rows back into what the model was trained on."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.inputs.models.adapter import Matrix
from reportgen.inputs.models.schema import Column, Schema, as_level
from reportgen.inputs.models.uses import is_number

Form = Literal["frame", "categories", "array"]
Score = Callable[[Matrix], Any]

_TEXT = pd.Series([""]).dtype  # what this pandas reads text as


@dataclass(frozen=True)
class _Habits:
    """What unreadable code is given. Settled on the first rows, so no later batch changes a row's result."""

    form: Form
    narrow: dict[int, Any]  # inputs that are int64 or bool wherever their value allows


class Feeder:
    def __init__(self, schema: Schema, predict: Score) -> None:
        self._schema = schema
        self._inputs = [column for column in schema.columns if column.is_input]
        self._predict = predict
        self._habits: _Habits | None = None
        self._lock = threading.Lock()
        if not any(column.use.opaque for column in self._inputs):
            self._habits = _Habits("array" if schema.takes_array else "frame", {})

    def apply(self, score: Score, rows: pd.DataFrame) -> Any:
        """`score` of the rows in their trained form. It returns one entry for each row."""
        return self._apply(score, rows, self._settled(rows))

    def _apply(self, score: Score, rows: pd.DataFrame, habits: _Habits) -> Any:
        narrow = list(habits.narrow)
        fits = np.array([_fits(rows.iloc[:, position]) for position in narrow]).T
        if fits.all():
            return score(self._matrix(rows, habits.form, habits.narrow))
        # One gap would turn a whole column of 3 into 3.0, so such rows are scored apart.
        patterns, group = np.unique(fits, axis=0, return_inverse=True)
        scored, order = [], []
        for index, pattern in enumerate(patterns):
            order.append(np.flatnonzero(group.ravel() == index))
            kept = {position: habits.narrow[position] for position in np.array(narrow)[pattern].tolist()}
            scored.append(np.asarray(score(self._matrix(rows.iloc[order[-1]], habits.form, kept))))
        return np.concatenate(scored)[np.concatenate(order).argsort()]

    def _settled(self, rows: pd.DataFrame) -> _Habits:
        with self._lock:
            self._habits = self._habits or self._settle(rows)
            return self._habits

    def _settle(self, rows: pd.DataFrame) -> _Habits:
        narrow = {}
        for position, column in enumerate(self._inputs):
            dtype = _narrow_dtype(rows.iloc[:, position]) if column.use.opaque else None
            # Where the model does not say, pandas would have read such a column as integers.
            whole = _fits(rows.iloc[:, position]).all() if column.use.whole is None else column.use.whole
            if dtype is not None and (whole or dtype is bool):
                narrow[position] = dtype
        forms: list[Form] = ["array"] if self._schema.takes_array else ["frame", "categories"]
        if self._schema.is_ordered:
            forms.append("frame" if self._schema.takes_array else "array")
        for form in forms:
            with suppress(Exception):  # if all fail, the caller meets the first form's error
                self._apply(self._predict, rows.iloc[:32], _Habits(form, narrow))
                return _Habits(form, narrow)
        return _Habits(forms[0], narrow)

    def _matrix(self, rows: pd.DataFrame, form: Form, narrow: dict[int, Any]) -> Matrix:
        trained = {
            column.name: _trained(column, values, form, narrow.get(position))
            for position, (column, (_, values)) in enumerate(zip(self._inputs, rows.items(), strict=True))
        }
        # The frame copies, so a step that works in place cannot alter the caller's rows.
        frame = pd.DataFrame(
            {column.name: trained.get(column.name, np.nan) for column in self._schema.columns},
            index=pd.RangeIndex(len(rows)),
        )
        needs_frame = any(column.use.as_category for column in self._inputs)
        if form != "array" or needs_frame:
            return frame
        return frame.to_numpy(copy=True)


def _narrow_dtype(values: pd.Series) -> Any:
    held = values.cat.categories if isinstance(values.dtype, pd.CategoricalDtype) else values
    kind = held.dtype.kind if held.dtype != object else pd.Index(list(held)).dtype.kind
    return bool if kind == "b" else np.int64 if kind in "iuf" else None


def _fits(values: pd.Series) -> NDArray[np.bool_]:
    if _narrow_dtype(values) is None:
        return np.zeros(len(values), dtype=bool)
    numbers = values.astype(float).to_numpy()
    return np.asarray((numbers == np.floor(numbers)) & (np.abs(numbers) < 2.0**63))


def _trained(column: Column, values: pd.Series, form: Form, narrow: Any) -> Any:
    use = column.use
    if narrow is not None and not (use.as_category or use.as_text or column.codes or form == "categories"):
        return values.to_numpy(dtype=narrow)
    if not isinstance(values.dtype, pd.CategoricalDtype):
        if use.kind not in ("categorical", "text"):
            return values.array if narrow is None else values.to_numpy(dtype=narrow)
        values = values.astype("category")
    levels, codes = values.cat.categories.tolist(), values.cat.codes.to_numpy()

    if use.levels is not None and (use.as_category or column.codes):
        known = pd.Index([as_level(level) for level in use.levels], dtype=object)
        codes = np.append(known.get_indexer(pd.Index(levels, dtype=object)), -1)[codes]
        if column.codes:
            return np.where(codes < 0, np.nan, codes)
        return pd.Categorical.from_codes(codes, pd.Index(use.levels))
    if form == "categories" and use.kind is None:
        return values.array
    if use.as_text:
        levels = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in levels]
    elif use.levels:
        levels = _in_trained_types(levels, use.levels)
    return _spelled_out(levels, codes, use.gap, _TEXT if use.opaque and use.gap is not None else object)


def _in_trained_types(levels: list[Any], trained: tuple[Any, ...]) -> list[Any]:
    originals = {as_level(level): level for level in trained}
    if all(isinstance(level, int | float) for level in trained):
        # Encoders of numbers fail on text, so unseen text becomes an unseen number.
        unseen = max(trained) + 1
        return [originals.get(level, unseen if isinstance(level, str) else level) for level in levels]
    return [originals.get(level, level) for level in levels]


def _spelled_out(levels: list[Any], codes: NDArray[Any], gap: Any, text_dtype: Any) -> Any:
    """A category's values, in the type that pandas would give such a column."""
    has_gaps = bool((codes < 0).any())
    if levels and gap is not None and all(map(is_number, levels)):
        return np.array([*levels, np.nan] if has_gaps else levels)[codes]
    if levels and not has_gaps and all(isinstance(level, bool) for level in levels):
        return np.array(levels)[codes]
    dtype = text_dtype if all(isinstance(level, str) for level in levels) else object
    return pd.Series(pd.array([*levels, gap], dtype=dtype).take(codes), dtype=dtype)
