"""Turning conformed rows back into the frame or array that the model was trained on."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ModelError
from reportgen.inputs.models.adapter import Matrix
from reportgen.inputs.models.schema import Column, Form, Schema
from reportgen.inputs.models.spelling import as_trained, fits_narrow, narrow_dtype

Score = Callable[[Matrix], Any]

_TRIAL_ROWS = 200
_UNSEEN_NUMBER = 987_654_321.0
_ROWS_TRIED_ALONE = 4
_ROWS_PER_COLUMN = 16
MOST_TRIED_SINGLY = 100  # columns, since each costs a call of the model


@dataclass(frozen=True)
class _Diet:
    """How the model is given its rows."""

    form: Form
    columns: tuple[Column, ...]
    narrow: dict[str, Any] = field(default_factory=dict)  # int64 or bool wherever their value allows
    text: frozenset[str] = frozenset()  # numbers that are given as text
    single: frozenset[str] = frozenset()  # numbers that are given as float32
    zones: dict[str, Any] = field(default_factory=dict)  # of dates


class Feeder:
    """Code that we cannot read does not say what it takes, so that is found by trial on the first rows.

    It is then kept, so a row's result never depends on the others in its batch.
    """

    def __init__(self, schema: Schema, predict: Score, receive: Score) -> None:
        """`receive` shows what reaches the final estimator, as far as that can be seen."""
        self.schema = schema
        self._predict, self._receive = predict, receive
        self._diet = _Diet(schema.form, tuple(schema.columns))
        self._has_seen_rows = False
        self.is_settled = not schema.request and not any(column.use.opaque for column in self.inputs)
        self._lock = threading.Lock()

    @property
    def inputs(self) -> list[Column]:
        return [column for column in self.schema.columns if column.is_input]

    @property
    def given_as_text(self) -> frozenset[str]:
        return self._diet.text

    def expect(self, stored: Mapping[int, Any]) -> None:
        """Give the inputs at these positions as the data holds them: in float32, or in a time zone."""
        inputs, single = self.inputs, set()
        zones: dict[str, Any] = {}
        for position, dtype in stored.items():
            column = inputs[position]
            if isinstance(dtype, pd.DatetimeTZDtype):
                zones |= {column.name: dtype.tz} if column.use.opaque else {}
            # NumPy widens small integers no further than the float32 beside them.
            elif dtype == np.float32 or (np.float32 in stored.values() and not column.use.opaque):
                single.add(column.name)
        self._diet = replace(self._diet, single=frozenset(single), zones=zones)

    def apply(self, score: Score, rows: pd.DataFrame) -> Any:
        """`score` of the rows in their trained form. It returns one entry for each row."""
        rows = self._named(rows)
        with self._lock:
            if not self.is_settled:
                self._settle(rows)
        if self.schema.request and not self.is_settled:
            raise ModelError(self.schema.request)
        return self._apply(score, rows, self._diet)

    def as_given(self, column: Column, values: pd.Series) -> list[Any]:
        diet = self._diet if fits_narrow(values).all() else replace(self._diet, narrow={})
        return list(_given(column, values, diet))

    def tried_with(self, filled: list[Column], score: Score, rows: pd.DataFrame) -> Any:
        """`score` with these columns' fillers in place of their values, or None if it fails."""
        return self._tried(rows, self._filled(filled), score)

    def still(
        self, names: list[str], score: Score, rows: pd.DataFrame, diet: _Diet | None = None
    ) -> list[str]:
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
        before, after = (self._tried(frame, diet or self._diet, score) for frame in (usual, changed))
        if (
            before is None
            or after is None
            or before.shape != after.shape
            or before.shape[:1] != (len(usual),)
        ):
            return names
        moves = set(compress(tried, (before != after).reshape(len(tried), -1).any(axis=1)))
        return [name for name in names if name not in moves]

    def shed(self, unread: list[Column]) -> None:
        if len(unread) < len(self.inputs):
            self._diet = self._filled(unread)
            self.schema = replace(self.schema, columns=list(self._diet.columns))

    def _filled(self, filled: list[Column]) -> _Diet:
        by_name = {column.name: column for column in filled}
        return replace(self._diet, columns=tuple(by_name.get(c.name, c) for c in self._diet.columns))

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = [column.name for column in self.inputs]
        return rows if list(rows.columns) == names else rows.set_axis(names, axis=1)

    def _apply(self, score: Score, rows: pd.DataFrame, diet: _Diet) -> Any:
        narrow = [name for name in diet.narrow if name in rows]
        fits = np.array([fits_narrow(rows[name]) for name in narrow]).T
        if fits.all():
            return score(self._matrix(rows, diet))
        # One gap would turn a whole column of 3 into 3.0, so such rows are scored apart.
        group, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(fits), index=False))
        order = group.argsort(kind="stable")
        scored = []
        for alike in np.split(order, np.bincount(group).cumsum()[:-1]):
            kept = {name: diet.narrow[name] for name in compress(narrow, fits[alike[0]])}
            scored.append(np.asarray(score(self._matrix(rows.iloc[alike], replace(diet, narrow=kept)))))
        return np.concatenate(scored)[order.argsort()]

    def _matrix(self, rows: pd.DataFrame, diet: _Diet) -> Matrix:
        # The frame copies, so a step that works in place cannot alter the caller's rows.
        frame = pd.DataFrame(
            {c.name: _given(c, rows[c.name], diet) if c.is_input else c.filler for c in diet.columns},
            index=pd.RangeIndex(len(rows)),
        )
        if diet.form == "column":
            return frame.iloc[:, 0]
        if diet.form != "array" or any(column.use.as_category for column in diet.columns):
            return frame
        return frame.to_numpy(copy=True)

    def _settle(self, rows: pd.DataFrame) -> None:
        if not self._has_seen_rows:
            self._diet, self._has_seen_rows = replace(self._diet, narrow=self._narrow(rows)), True
        plain, trial = self._diet, rows.iloc[:_TRIAL_ROWS]
        # A later encoder knows levels as text, so the raw column may have held "12" rather than 12.
        doubtful = frozenset(c.name for c in self.inputs if c.name in plain.narrow and c.use.has_text_levels)
        whole = [name for name in plain.narrow if rows[name].dtype == float][:MOST_TRIED_SINGLY]
        diets = self._diets(doubtful, whole)
        diet = next((diet for diet in diets if self._tried(trial, diet) is not None), None)
        if diet is None:  # the caller meets the error of the plainest, and may come back with other rows
            return
        if diet.form == "categories":
            self._refuse_unknown_codes(trial, diet)
        elif diet.form == "frame" and not self._is_rowwise(trial, diet):
            # `get_dummies` and the like find their levels in the batch, unless its type lists them.
            listed = replace(diet, form="categories")
            diet = listed if self._is_rowwise(trial, listed) else diet
        if self.schema.request:
            turned = replace(diet, columns=diet.columns[1:] + diet.columns[:1])
            if not np.array_equal(self._tried(trial, diet), self._tried(trial, turned)):
                return
        # Code that compares with "12" finds no such value among numbers, and does not fail.
        returned = self._tried(trial, diet)
        for name in self.still(sorted({*doubtful, *whole}), self._receive, trial, diet):
            if not self._recognises(trial, name, diet, returned):
                other = replace(diet, text=diet.text ^ {name})
                if self._recognises(trial, name, other, instead := self._tried(trial, other)):
                    diet, returned = other, instead
        self._diet, self.is_settled = diet, True

    def _is_rowwise(self, rows: pd.DataFrame, diet: _Diet) -> bool:
        """A row alone gets what it gets among others."""

        def numbers(matrix: Matrix) -> Any:
            return np.asarray(self._predict(matrix), dtype=float).reshape(len(matrix), -1)

        together = self._tried(rows, diet, numbers)
        return together is not None and all(
            (alone := self._tried(rows.iloc[[at]], diet, numbers)) is not None
            and alone.shape[1] == together.shape[1]
            and np.allclose(alone, together[at], rtol=1e-5, equal_nan=True)
            for at in range(min(len(rows), _ROWS_TRIED_ALONE))
        )

    def _refuse_unknown_codes(self, rows: pd.DataFrame, diet: _Diet) -> None:
        returned = self._tried(rows, diet)
        for column in self.inputs:
            values = rows[column.name]
            if column.use.kind is None and isinstance(values.dtype, pd.CategoricalDtype):
                turned = rows.copy()
                turned[column.name] = values.cat.reorder_categories(np.roll(values.cat.categories, 1))
                if not np.array_equal(returned, self._tried(turned, diet)):
                    raise ModelError(
                        f"The model's own code reads the category codes of {column.name!r}, and does not say "
                        "what they stand for. List its levels in code order under `model.categories`."
                    )

    def _diets(self, doubtful: frozenset[str], whole: list[str]) -> Iterator[_Diet]:
        """The plainest first."""
        plain = self._diet
        forms: list[Form] = [plain.form, "categories"]
        if self.schema.is_ordered:
            forms.append("array")
        zonings = [plain.zones, {}] if plain.zones else [{}]
        for form, text, zones in product(forms, dict.fromkeys([frozenset(), doubtful]), zonings):
            yield replace(plain, form=form, text=text, zones=zones)
        for name in whole:  # such as a postcode that the model cuts short
            yield replace(plain, text=frozenset([name]))

    def _narrow(self, rows: pd.DataFrame) -> dict[str, Any]:
        narrow = {}
        for column in self.inputs:
            values = rows[column.name]
            dtype = narrow_dtype(values) if column.use.opaque else None
            if dtype is None or column.name in self._diet.single:
                continue
            # Where the model does not say, go by how pandas would have read the column.
            if dtype is bool or (fits_narrow(values).all() if column.use.whole is None else column.use.whole):
                narrow[column.name] = dtype
        return narrow

    def _recognises(self, rows: pd.DataFrame, name: str, diet: _Diet, returned: Any) -> bool:
        """Whether the model tells the column's values, which gave `returned`, from one that it never saw."""
        unseen = rows.copy()
        unseen[name] = _UNSEEN_NUMBER
        return returned is not None and not np.array_equal(returned, self._tried(unseen, diet))

    def _tried(self, rows: pd.DataFrame, diet: _Diet, score: Score | None = None) -> Any:
        try:
            return np.asarray(self._apply(score or self._predict, rows, diet))
        except Exception:
            return None


def _given(column: Column, values: pd.Series, diet: _Diet) -> Any:
    name = column.name
    if name in diet.text:
        column = replace(column, use=replace(column.use, as_text=True))
    elif name in diet.single and values.dtype == float:
        values = values.astype(np.float32)
    elif name in diet.zones and values.dtype.kind == "M":
        in_winter = np.zeros(len(values), dtype=bool)  # of the hour that the clock shows twice
        values = values.dt.tz_localize(diet.zones[name], ambiguous=in_winter, nonexistent="shift_forward")
    return as_trained(column, values, narrow=diet.narrow.get(name), keep_categories=diet.form == "categories")
