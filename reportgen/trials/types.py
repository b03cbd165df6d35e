"""Custom code does not say what types it takes, so they are found by trial."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.models.adapted import AdaptedModel
from reportgen.models.converter import Converter, Score
from reportgen.models.dtypes import fits_narrow, narrow_dtype
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.preprocessing.schema import Form
from reportgen.trials.rows import with_values
from reportgen.trials.unread import MOST_TRIED_SINGLY, not_plainly_read, row_digests

_TRIAL_ROWS = 200
_UNSEEN_NUMBER = 987_654_321.0
_ROWS_TRIED_ALONE = 4


def needs_trial(model: AdaptedModel) -> bool:
    return bool(model.schema.request) or any(column.spec.custom_code for column in model.schema.columns)


def first_guess(model: AdaptedModel, stored_types: Mapping[int, Any], rows: pd.DataFrame) -> Converter:
    """The types that the source stores, or else those that pandas would have read."""
    converter = model.converter.with_stored_types(stored_types)
    return replace(converter, narrow=_narrow(converter, model.named(rows)))


def find_types(model: AdaptedModel, rows: pd.DataFrame) -> Converter | None:
    """The plainest converter that suits the model, or None if it takes these rows in no types."""
    if rows.empty:
        return None
    plain, predict = model.converter, model.after_steps(model.final.predict)
    trial = model.named(rows).iloc[:_TRIAL_ROWS]
    # A later encoder knows levels as text, so the raw column may have held "12" rather than 12.
    doubtful = frozenset(c.name for c in plain.inputs if c.name in plain.narrow and c.spec.has_text_levels)
    whole = [name for name in plain.narrow if trial[name].dtype == float][:MOST_TRIED_SINGLY]
    with model.running(rows):
        candidates = _candidates(plain, doubtful, whole, may_take_array=model.schema.is_ordered)
        found = next((each for each in candidates if each.attempt(predict, trial) is not None), None)
        if found is None:
            return None
        if found.form == "categories":
            _refuse_unknown_codes(found, predict, trial)
        elif found.form == "frame" and not _is_rowwise(found, predict, trial):
            # `get_dummies` and the like find their levels in the batch, unless its type lists them.
            listed = replace(found, form="categories")
            found = listed if _is_rowwise(listed, predict, trial) else found
        if model.schema.request and _minds_order(found, predict, trial):
            return None
        receive = model.after_steps(row_digests) if model.steps.transformers else predict
        names = not_plainly_read(found, receive, trial, sorted({*doubtful, *whole}))
        return _with_digits_as_known(found, predict, trial, names)


def _candidates(
    plain: Converter, doubtful: frozenset[str], whole: list[str], *, may_take_array: bool
) -> Iterator[Converter]:
    """The plainest first."""
    forms: list[Form] = [plain.form, "categories"]
    if may_take_array:
        forms.append("array")
    zonings = [plain.zones, {}] if plain.zones else [{}]
    for form, text, zones in product(forms, dict.fromkeys([frozenset(), doubtful]), zonings):
        yield replace(plain, form=form, text=text, zones=zones)
    for name in whole:  # such as a postcode that the model cuts short
        yield replace(plain, text=frozenset([name]))


def _is_rowwise(converter: Converter, predict: Score, rows: pd.DataFrame) -> bool:
    """A row alone gets what it gets among others."""

    def numbers(matrix: Matrix) -> Any:
        return np.asarray(predict(matrix), dtype=float).reshape(len(matrix), -1)

    together = converter.attempt(numbers, rows)
    return together is not None and all(
        (alone := converter.attempt(numbers, rows.iloc[[at]])) is not None
        and alone.shape[1] == together.shape[1]
        and np.allclose(alone, together[at], rtol=1e-5, equal_nan=True)
        for at in range(min(len(rows), _ROWS_TRIED_ALONE))
    )


def _minds_order(converter: Converter, predict: Score, rows: pd.DataFrame) -> bool:
    turned = replace(converter, columns=converter.columns[1:] + converter.columns[:1])
    return not np.array_equal(converter.attempt(predict, rows), turned.attempt(predict, rows))


def _refuse_unknown_codes(converter: Converter, predict: Score, rows: pd.DataFrame) -> None:
    returned = converter.attempt(predict, rows)
    for column in converter.inputs:
        values = rows[column.name]
        if column.spec.kind is None and isinstance(values.dtype, pd.CategoricalDtype):
            turned = values.cat.reorder_categories(np.roll(values.cat.categories, 1))
            if not np.array_equal(
                returned, converter.attempt(predict, with_values(rows, column.name, turned))
            ):
                raise ModelError(
                    f"The model's own code reads the category codes of {column.name!r}, and does not say "
                    "what they stand for. List its levels in code order under `model.categories`."
                )


def _with_digits_as_known(
    converter: Converter, predict: Score, rows: pd.DataFrame, names: list[str]
) -> Converter:
    """Code that compares with "12" finds no such value among numbers, and does not fail."""

    def recognises(converter: Converter, name: str, returned: Any) -> bool:
        """Whether the model tells the column's values, which gave `returned`, from one that it never saw."""
        unseen = with_values(rows, name, _UNSEEN_NUMBER)
        return returned is not None and not np.array_equal(returned, converter.attempt(predict, unseen))

    returned = converter.attempt(predict, rows)
    for name in names:
        if not recognises(converter, name, returned):
            other = replace(converter, text=converter.text ^ {name})
            if recognises(other, name, instead := other.attempt(predict, rows)):
                converter, returned = other, instead
    return converter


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
