"""Custom code does not say what types it takes, so they are found by trial on the first rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.models.conversion.converter import Converter, Score
from reportgen.models.conversion.dropped_columns import MOST_TRIED_SINGLY, not_plainly_read
from reportgen.models.conversion.dtypes import fits_narrow, narrow_dtype
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.preprocessing.schema import Form, Schema

_TRIAL_ROWS = 200
_UNSEEN_NUMBER = 987_654_321.0
_ROWS_TRIED_ALONE = 4


class TypeTrials:
    def __init__(self, schema: Schema, predict: Score, receive: Score) -> None:
        """`receive` shows what reaches the final estimator, as far as that can be seen."""
        self._schema, self._predict, self._receive = schema, predict, receive
        self.is_done = not schema.request and not any(column.spec.custom_code for column in schema.columns)
        self._has_seen_rows = False

    def run(self, plain: Converter, rows: pd.DataFrame) -> Converter:
        """The converter that suits the model.

        If none works, the caller meets the error of the plainest, and may come back with other rows.
        """
        if not self._has_seen_rows:
            plain, self._has_seen_rows = replace(plain, narrow=_narrow(plain, rows)), True
        trial = rows.iloc[:_TRIAL_ROWS]
        # A later encoder knows levels as text, so the raw column may have held "12" rather than 12.
        doubtful = frozenset(
            c.name for c in plain.inputs if c.name in plain.narrow and c.spec.has_text_levels
        )
        whole = [name for name in plain.narrow if rows[name].dtype == float][:MOST_TRIED_SINGLY]
        candidates = self._candidates(plain, doubtful, whole)
        found = next((each for each in candidates if each.attempt(self._predict, trial) is not None), None)
        if found is None:
            return plain
        if found.form == "categories":
            self._refuse_unknown_codes(found, trial)
        elif found.form == "frame" and not self._is_rowwise(found, trial):
            # `get_dummies` and the like find their levels in the batch, unless its type lists them.
            listed = replace(found, form="categories")
            found = listed if self._is_rowwise(listed, trial) else found
        if self._schema.request and self._minds_order(found, trial):
            return plain
        found = self._with_digits_as_known(found, trial, sorted({*doubtful, *whole}))
        self.is_done = True
        return found

    def _candidates(
        self, plain: Converter, doubtful: frozenset[str], whole: list[str]
    ) -> Iterator[Converter]:
        """The plainest first."""
        forms: list[Form] = [plain.form, "categories"]
        if self._schema.is_ordered:
            forms.append("array")
        zonings = [plain.zones, {}] if plain.zones else [{}]
        for form, text, zones in product(forms, dict.fromkeys([frozenset(), doubtful]), zonings):
            yield replace(plain, form=form, text=text, zones=zones)
        for name in whole:  # such as a postcode that the model cuts short
            yield replace(plain, text=frozenset([name]))

    def _is_rowwise(self, converter: Converter, rows: pd.DataFrame) -> bool:
        """A row alone gets what it gets among others."""

        def numbers(matrix: Matrix) -> Any:
            return np.asarray(self._predict(matrix), dtype=float).reshape(len(matrix), -1)

        together = converter.attempt(numbers, rows)
        return together is not None and all(
            (alone := converter.attempt(numbers, rows.iloc[[at]])) is not None
            and alone.shape[1] == together.shape[1]
            and np.allclose(alone, together[at], rtol=1e-5, equal_nan=True)
            for at in range(min(len(rows), _ROWS_TRIED_ALONE))
        )

    def _minds_order(self, converter: Converter, rows: pd.DataFrame) -> bool:
        turned = replace(converter, columns=converter.columns[1:] + converter.columns[:1])
        return not np.array_equal(converter.attempt(self._predict, rows), turned.attempt(self._predict, rows))

    def _refuse_unknown_codes(self, converter: Converter, rows: pd.DataFrame) -> None:
        returned = converter.attempt(self._predict, rows)
        for column in converter.inputs:
            values = rows[column.name]
            if column.spec.kind is None and isinstance(values.dtype, pd.CategoricalDtype):
                turned = rows.copy()
                turned[column.name] = values.cat.reorder_categories(np.roll(values.cat.categories, 1))
                if not np.array_equal(returned, converter.attempt(self._predict, turned)):
                    raise ModelError(
                        f"The model's own code reads the category codes of {column.name!r}, and does not say "
                        "what they stand for. List its levels in code order under `model.categories`."
                    )

    def _with_digits_as_known(self, converter: Converter, rows: pd.DataFrame, names: list[str]) -> Converter:
        """Code that compares with "12" finds no such value among numbers, and does not fail."""
        returned = converter.attempt(self._predict, rows)
        for name in not_plainly_read(converter, self._receive, rows, names):
            if not self._recognises(converter, rows, name, returned):
                other = replace(converter, text=converter.text ^ {name})
                if self._recognises(other, rows, name, instead := other.attempt(self._predict, rows)):
                    converter, returned = other, instead
        return converter

    def _recognises(self, converter: Converter, rows: pd.DataFrame, name: str, returned: Any) -> bool:
        """Whether the model tells the column's values, which gave `returned`, from one that it never saw."""
        unseen = rows.copy()
        unseen[name] = _UNSEEN_NUMBER
        return returned is not None and not np.array_equal(returned, converter.attempt(self._predict, unseen))


def _narrow(converter: Converter, rows: pd.DataFrame) -> dict[str, Any]:
    narrow = {}
    for column in converter.inputs:
        values, whole = rows[column.name], column.spec.whole
        dtype = narrow_dtype(values) if column.spec.custom_code else None
        if dtype is None or column.name in converter.float32:
            continue
        # Where the model does not say, go by how pandas would have read the column.
        if dtype is bool or (fits_narrow(values).all() if whole is None else whole):
            narrow[column.name] = column.spec.dtype if whole and column.spec.dtype else dtype
    return narrow
