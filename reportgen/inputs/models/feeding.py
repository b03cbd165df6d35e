"""Turning conformed rows back into the frame or array that the model was trained on."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.models.adapter import Matrix
from reportgen.inputs.models.schema import Column, Form, Schema
from reportgen.inputs.models.spelling import as_trained, fits_narrow, narrow_dtype

Score = Callable[[Matrix], Any]

_TRIAL_ROWS = 200
_UNSEEN_NUMBER = 987_654_321.0


@dataclass(frozen=True)
class _Diet:
    """How the model is given its rows."""

    form: Form
    inputs: tuple[Column, ...]
    narrow: dict[int, Any]  # inputs that are int64 or bool wherever their value allows
    text: set[int]  # numeric inputs that are given as text


class Feeder:
    """Code that we cannot read does not say what it takes, so that is found by trial on the first rows.

    It is then kept, so a row's result never depends on the others in its batch.
    """

    def __init__(self, schema: Schema, predict: Score) -> None:
        self._schema = schema
        self._predict = predict
        inputs = tuple(column for column in schema.columns if column.is_input)
        self._diet = _Diet(schema.form, inputs, {}, set())
        self._has_seen_rows = False
        self._is_settled = not any(column.use.opaque for column in inputs)
        self._lock = threading.Lock()

    def apply(self, score: Score, rows: pd.DataFrame) -> Any:
        """`score` of the rows in their trained form. It returns one entry for each row."""
        with self._lock:
            if not self._is_settled:
                self._settle(rows)
        return self._apply(score, rows, self._diet)

    def _apply(self, score: Score, rows: pd.DataFrame, diet: _Diet) -> Any:
        narrow = np.array(list(diet.narrow), dtype=int)
        fits = np.array([fits_narrow(rows.iloc[:, position]) for position in diet.narrow]).T
        if fits.all():
            return score(self._matrix(rows, diet))
        # One gap would turn a whole column of 3 into 3.0, so such rows are scored apart.
        group, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(fits), index=False))
        order = group.argsort(kind="stable")
        scored = []
        for alike in np.split(order, np.bincount(group).cumsum()[:-1]):
            kept = {position: diet.narrow[position] for position in narrow[fits[alike[0]]].tolist()}
            scored.append(np.asarray(score(self._matrix(rows.iloc[alike], replace(diet, narrow=kept)))))
        return np.concatenate(scored)[order.argsort()]

    def _matrix(self, rows: pd.DataFrame, diet: _Diet) -> Matrix:
        trained = {}
        for position, (column, (_, values)) in enumerate(zip(diet.inputs, rows.items(), strict=True)):
            if position in diet.text:
                column = replace(column, use=replace(column.use, as_text=True))
            trained[column.name] = as_trained(
                column, values, narrow=diet.narrow.get(position), keep_categories=diet.form == "categories"
            )
        # The frame copies, so a step that works in place cannot alter the caller's rows.
        frame = pd.DataFrame(
            {column.name: trained.get(column.name, np.nan) for column in self._schema.columns},
            index=pd.RangeIndex(len(rows)),
        )
        if diet.form == "column":
            return frame.iloc[:, 0]
        if diet.form != "array" or any(column.use.as_category for column in diet.inputs):
            return frame
        return frame.to_numpy(copy=True)

    def _settle(self, rows: pd.DataFrame) -> None:
        if not self._has_seen_rows:
            self._diet, self._has_seen_rows = replace(self._diet, narrow=self._narrow(rows)), True
        plain, trial = self._diet, rows.iloc[:_TRIAL_ROWS]
        # A later encoder knows levels as text, so the raw column may have held "12" rather than 12.
        doubtful = {position for position in plain.narrow if plain.inputs[position].use.has_text_levels}
        forms: list[Form] = [plain.form, "categories"]
        if self._schema.is_ordered:
            forms.append("array")
        diets = (replace(plain, form=form, text=text) for form in forms for text in (set(), doubtful))
        diet = next((diet for diet in diets if self._tried(trial, diet) is not None), None)
        if diet is None:  # the caller meets the error of the plainest, and may come back with other rows
            return
        for position in sorted(doubtful):
            options = replace(diet, text=diet.text - {position}), replace(diet, text=diet.text | {position})
            diet = next((option for option in options if self._recognises(trial, position, option)), diet)
        self._diet, self._is_settled = diet, True

    def _narrow(self, rows: pd.DataFrame) -> dict[int, Any]:
        narrow = {}
        for position, (column, (_, values)) in enumerate(zip(self._diet.inputs, rows.items(), strict=True)):
            dtype = narrow_dtype(values) if column.use.opaque else None
            if dtype is None:
                continue
            # Where the model does not say, go by how pandas would have read the column.
            if dtype is bool or (fits_narrow(values).all() if column.use.whole is None else column.use.whole):
                narrow[position] = dtype
        return narrow

    def _recognises(self, rows: pd.DataFrame, position: int, diet: _Diet) -> bool:
        """Whether the model tells the column's values from one that it never saw."""
        unseen = rows.copy()
        unseen.isetitem(position, np.full(len(rows), _UNSEEN_NUMBER))
        returned = self._tried(rows, diet)
        return returned is not None and not np.array_equal(returned, self._tried(unseen, diet))

    def _tried(self, rows: pd.DataFrame, diet: _Diet) -> Any:
        try:
            return np.asarray(self._apply(self._predict, rows, diet))
        except Exception:
            return None
