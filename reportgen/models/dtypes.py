"""One conformed column in the type and spelling that the model was trained on."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import is_number
from reportgen.models.columns import Column, as_level

_TEXT = pd.Series([""]).dtype  # what this pandas reads text as


def narrow_dtype(values: pd.Series) -> Any:
    """The type that pandas gives such values when all are whole and none is missing, if there is one."""
    held = values.cat.categories if isinstance(values.dtype, pd.CategoricalDtype) else values
    kind = held.dtype.kind if held.dtype != object else pd.Index(list(held)).dtype.kind
    return bool if kind == "b" else np.int64 if kind in "iuf" else None


def fits_narrow(values: pd.Series) -> Mask:
    if narrow_dtype(values) is None:
        return np.zeros(len(values), dtype=bool)
    numbers = values.astype(float).to_numpy()
    return np.asarray((numbers == np.floor(numbers)) & (np.abs(numbers) < 2.0**63))


def widen(values: Any) -> Floats:
    """Each float32 as the number that its digits spell.

    >>> widen([np.float32(0.1)]).tolist()
    [0.1]
    """
    return np.asarray(pa.array(np.asarray(values, np.float32)).cast(pa.string()).cast(pa.float64()))


def as_trained(column: Column, values: pd.Series, *, narrow: Any, keep_categories: bool) -> Any:
    spec, is_category = column.spec, isinstance(values.dtype, pd.CategoricalDtype)
    if is_category and keep_categories and spec.kind is None:
        return values.array
    if narrow is not None and not (spec.as_category or spec.as_text or column.codes):
        return values.to_numpy(dtype=narrow)
    if not is_category:
        if spec.kind not in ("categorical", "text") and not spec.as_text:
            return values.array
        values = values.astype("category")
    categories, codes = values.cat.categories, values.cat.codes.to_numpy()
    if (
        len(categories) > len(values)
        and spec.levels
        and (spec.has_only_text or categories.dtype.kind in "if")
    ):
        # A level that no row holds changes no type here, and a call must not cost more than its rows.
        used, codes = np.unique(np.append(codes, [-1, 0]), return_inverse=True)
        categories, codes = categories[used[1:]], codes[:-2] - 1
    levels = categories.tolist()

    if spec.levels is not None and (spec.as_category or column.codes):
        codes = np.append(spec.known.get_indexer(pd.Index(levels, dtype=object)), -1)[codes]
        if column.codes and not keep_categories:
            return np.where(codes < 0, np.nan, codes)
        return pd.Categorical.from_codes(codes, dtype=spec.category)
    if spec.as_text:
        levels = [spec.text_of(level) for level in levels]
    elif spec.levels:
        levels = levels if spec.has_only_text else _in_trained_types(levels, spec.levels)
    elif spec.custom_code:  # it is not narrow, so a batch without missing values must not make it so
        levels = [float(level) if is_number(level) else level for level in levels]
    return _spelled_out(
        levels, codes, spec.missing_as, _TEXT if spec.custom_code and spec.missing_as is not None else object
    )


def _in_trained_types(levels: list[Any], trained: tuple[Any, ...]) -> list[Any]:
    originals = {as_level(level): level for level in trained}
    if all(isinstance(level, int | float) for level in trained):
        # Encoders of numbers fail on text, so unseen text becomes an unseen number.
        unseen = max(trained) + 1
        return [originals.get(level, unseen if isinstance(level, str) else level) for level in levels]
    return [originals.get(level, level) for level in levels]


def _spelled_out(levels: list[Any], codes: NDArray[Any], missing_as: Any, text_dtype: Any) -> Any:
    """A category's values, in the type that pandas would give such a column."""
    has_missing = bool((codes < 0).any())
    if levels and missing_as is not None and all(map(is_number, levels)):
        return np.array([*levels, np.nan] if has_missing else levels)[codes]
    if levels and not has_missing and all(isinstance(level, bool) for level in levels):
        return np.array(levels)[codes]
    dtype = text_dtype if all(isinstance(level, str) for level in levels) else object
    return pd.Series(pd.array([*levels, missing_as], dtype=dtype).take(codes), dtype=dtype)
