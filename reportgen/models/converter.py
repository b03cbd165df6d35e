"""Builds the frame or array that the model was trained on, and scores it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.model import suppress_refusal
from reportgen.models.columns import Column
from reportgen.models.dtypes import as_trained, fits_narrow, widen
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.preprocessing.schema import Form

Score = Callable[[Matrix], Any]  # returns one entry for each row


@dataclass(frozen=True)
class Converter:
    """One way to give the model its rows. A row's result never depends on the others in its batch."""

    form: Form
    columns: tuple[Column, ...]
    narrow: Mapping[str, Any] = field(default_factory=dict)  # int64 or bool wherever their value allows
    text: frozenset[str] = frozenset()  # numbers that are given as text
    float32: frozenset[str] = frozenset()
    widened: frozenset[str] = frozenset()  # stored in float32, and given as the float64 of their digits
    zones: Mapping[str, Any] = field(default_factory=dict)  # of dates
    date_forms: Mapping[str, str] = field(
        default_factory=dict
    )  # of dates that are given as text, for strftime

    @property
    def inputs(self) -> list[Column]:
        return [column for column in self.columns if column.is_input]

    def with_columns(self, changed: Iterable[Column]) -> "Converter":
        by_name = {column.name: column for column in changed}
        return replace(self, columns=tuple(by_name.get(column.name, column) for column in self.columns))

    def with_stored_types(self, stored: Mapping[int, Any]) -> "Converter":
        """Give the inputs at these positions as the data holds them: in float32, or in a time zone.

        The type that a signature states goes before the data's.
        """
        inputs, float32 = self.inputs, set()
        stored = {**stored, **{at: c.spec.dtype for at, c in enumerate(inputs) if c.spec.dtype is not None}}
        has_float32 = any(dtype == np.float32 for dtype in stored.values())
        zones: dict[str, Any] = {}
        for position, dtype in stored.items():
            column = inputs[position]
            if isinstance(dtype, pd.DatetimeTZDtype):
                if column.spec.custom_code:
                    zones[column.name] = dtype.tz
            # NumPy widens flags and small integers no further than the float32 beside them.
            elif dtype == np.float32 or (
                has_float32 and np.can_cast(dtype, np.float32) and not column.spec.custom_code
            ):
                float32.add(column.name)
        return replace(self, float32=frozenset(float32), zones=zones)

    def apply(self, score: Score, rows: pd.DataFrame) -> Any:
        narrow = [name for name in self.narrow if name in rows]
        fits = np.array([fits_narrow(rows[name]) for name in narrow]).T
        if fits.all():
            return score(self._matrix(rows))
        # One missing value would turn a whole column of 3 into 3.0, so such rows are scored apart.
        group, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(fits), index=False))
        order = group.argsort(kind="stable")
        scored = []
        for alike in np.split(order, np.bincount(group).cumsum()[:-1]):
            kept = {name: self.narrow[name] for name in compress(narrow, fits[alike[0]])}
            scored.append(np.asarray(score(replace(self, narrow=kept)._matrix(rows.iloc[alike]))))
        return np.concatenate(scored)[order.argsort()]

    def attempt(self, score: Score, rows: pd.DataFrame) -> Any:
        """As `apply`, or None if the model refuses."""
        with suppress_refusal():
            return np.asarray(self.apply(score, rows))
        return None

    def first_value(self, column: Column, values: pd.Series) -> Any:
        """As the model would get it."""
        converter = self if fits_narrow(values[:1]).all() else replace(self, narrow={})
        return next(iter(converter._column(column, values[:1])))

    def _matrix(self, rows: pd.DataFrame) -> Matrix:
        # The frame copies, so a step that works in place cannot alter the caller's rows.
        frame = pd.DataFrame(
            {c.name: self._column(c, rows[c.name]) if c.is_input else c.filler for c in self.columns},
            index=pd.RangeIndex(len(rows)),
        )
        if self.form == "column":
            return frame.iloc[:, 0]
        if self.form != "array" or any(column.spec.as_category for column in self.columns):
            return frame
        return frame.to_numpy(copy=True)

    def _column(self, column: Column, values: pd.Series) -> Any:
        name = column.name
        if name in self.text:
            column = replace(column, spec=replace(column.spec, as_text=True))
        elif name in self.date_forms and values.dtype.kind == "M":
            codes, dates = pd.factorize(values)  # days repeat, and strftime is slow
            texts = pd.Categorical(dates.strftime(self.date_forms[name]))
            values = pd.Series(texts.take(codes, allow_fill=True))
        elif name in self.zones and values.dtype.kind == "M":
            in_winter = np.zeros(len(values), dtype=bool)  # of the hour that the clock shows twice
            values = values.dt.tz_localize(self.zones[name], ambiguous=in_winter, nonexistent="shift_forward")
        given = as_trained(
            column, values, narrow=self.narrow.get(name), keep_categories=self.form == "categories"
        )
        if name in self.widened and given.dtype.kind == "f":
            return widen(given)
        return np.asarray(given, np.float32) if name in self.float32 and given.dtype.kind in "fi" else given
