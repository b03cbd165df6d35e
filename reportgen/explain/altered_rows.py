"""Altered rows that try a fast route on what the data alone might never show it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.arrays import Floats
from reportgen.core.model import Input, Model, suppress_refusal
from reportgen.core.table import Table
from reportgen.explain.rows import compose, cycled, first_rows, spread, stacked

_GRID = "rows with grid values"
_ROWS = 256
_MOST_LEVELS = 6000
_ALTERED_SHARE = 0.25
_NUMERIC_VALUES = 64
_POOLED_ROWS = 5000
# Powers of ten and the numbers just below, which are the usual codes for a missing value.
_FAR = np.concatenate([10.0 ** np.arange(13), 10.0 ** np.arange(1, 8) - 1, 3 * 10.0 ** np.arange(7)])


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """Rows, and what the model itself predicts for them."""

    name: str  # completes "differed on ..."
    rows: pd.DataFrame
    predictions: Floats


def altered_rows(model: Model, table: Table, real: pd.DataFrame, seed: int) -> list[ScoredRows]:
    """Shuffled columns, grid values, zeros and missing values, as far as the model takes them."""
    rng = np.random.default_rng(seed)
    shuffled = compose(real, rng.integers(len(real), size=(_ROWS, real.shape[1])))
    altered = rng.random(shuffled.shape) < _ALTERED_SHARE
    numeric = np.array([feature.kind == "numeric" for feature in table.features])
    plain = {"rows with shuffled columns": shuffled, _GRID: _grid_rows(model, table, rng, beyond_data=True)}
    if numeric.any():
        plain["rows with zeros"] = _overwritten(shuffled, altered & numeric, 0.0)
    row_sets = _taken(model, plain)  # one call costs far less than three, and most models refuse none
    if not row_sets:
        row_sets = [row_set for name, rows in plain.items() for row_set in _taken(model, {name: rows})]
    if all(row_set.name != _GRID for row_set in row_sets):
        row_sets += _taken(model, {_GRID: _grid_rows(model, table, rng, beyond_data=False)})
    for columns in _columns_to_blank(table, numeric):
        if taken := _taken(model, {"rows with gaps": _overwritten(shuffled, altered & columns, None)}):
            return row_sets + taken
    return row_sets


def far_rows(
    model: Model, table: Table, real: pd.DataFrame, encode: Callable[[pd.DataFrame], Floats], seed: int
) -> pd.DataFrame:
    """Rows of values that the data never holds, to move the flags, bins and words that it leaves still."""
    rng = np.random.default_rng([seed, 1])
    plain = compose(real, rng.integers(len(real), size=(_ROWS, real.shape[1])))
    words = sorted({word for part in model.parts() for word in getattr(part, "vocabulary_", ())}, key=str)
    offers = {
        name: _far_values(column, feature.kind, words)
        for feature, (name, column) in zip(table.features, plain.items(), strict=True)
    }

    def taken(values: dict[Any, pd.Series]) -> dict[Any, pd.Series]:
        """Leaves out the inputs whose values the encoder refuses, found by halving."""
        with suppress_refusal():
            encode(plain.assign(**{name: cycled(own, _ROWS) for name, own in values.items()}))
            return values
        items, half = list(values.items()), len(values) // 2
        return taken(dict(items[:half])) | taken(dict(items[half:])) if half else {}

    frames = [plain]
    for turn in range(max(map(len, offers.values()))):
        values = taken({name: offered[turn] for name, offered in offers.items() if turn < len(offered)})
        frames.append(plain.assign(**{name: cycled(own, _ROWS) for name, own in values.items()}))
    rows = stacked(frames)
    return compose(rows, rng.permuted(np.arange(len(rows))[:, None].repeat(rows.shape[1], axis=1), axis=0))


def _far_values(column: pd.Series, kind: str, words: list[Any]) -> list[pd.Series]:
    """Some sets of values. An encoder may refuse one and take another."""
    missing = column.iloc[:0].reindex([0])
    if kind == "date":
        known = column.dropna()
        # Steps of this length pass through every hour, weekday, day of the month and month.
        steps = pd.to_timedelta((np.arange(_ROWS) - _ROWS // 2) * 1777, unit="h")
        return [missing, pd.Series(known.iloc[0] + steps).astype(column.dtype)] if len(known) else [missing]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return [missing, pd.Series(_FAR), pd.Series(-_FAR), pd.Series(np.arange(_ROWS, dtype=float))]
    first = next(iter(column.cat.categories.tolist()), "")
    unseen = [True, False] if isinstance(first, bool) else ["", "?"] if isinstance(first, str) else [-1, 0, 1]
    texts = [" ".join(map(str, words[start::_ROWS])) for start in range(_ROWS)]
    offers = [unseen, texts] if words and kind == "text" else [unseen]
    return [missing, *(pd.Series(pd.Categorical(values)) for values in offers)]


def _taken(model: Model, named: dict[str, pd.DataFrame]) -> list[ScoredRows]:
    """None, if the model refuses any of the rows."""
    with suppress_refusal():
        predictions = model.predict(stacked(list(named.values())))
        ends = np.cumsum([len(rows) for rows in named.values()])[:-1]
        return list(map(ScoredRows, named, named.values(), np.split(predictions, ends)))
    return []


def _columns_to_blank(table: Table, numeric: np.ndarray) -> Iterator[np.ndarray]:
    yield np.ones_like(numeric)
    has_missing = first_rows(table, _POOLED_ROWS).isna().any().to_numpy()
    forms = dict.fromkeys(map(tuple, (has_missing | numeric, has_missing | ~numeric, has_missing)))
    yield from (np.array(form) for form in forms if any(form) and not all(form))


def _overwritten(rows: pd.DataFrame, cells: np.ndarray, value: float | None) -> pd.DataFrame:
    columns = {}
    for where, (name, column) in zip(cells.T, rows.items(), strict=True):
        columns[name] = column.array.copy()
        if where.any():
            columns[name][where] = value
    return pd.DataFrame(columns, copy=False)


def _grid_rows(model: Model, table: Table, rng: np.random.Generator, beyond_data: bool) -> pd.DataFrame:
    rows = first_rows(table, _POOLED_ROWS)
    pools = {
        feature.name: _pool(column, known, beyond_data)
        for feature, (_, column), known in zip(table.features, rows.items(), model.inputs, strict=True)
    }
    length = max(_ROWS, *map(len, pools.values()))
    shuffled = {name: cycled(pool, length).take(rng.permutation(length)) for name, pool in pools.items()}
    return pd.DataFrame(shuffled, copy=False)


def _pool(column: pd.Series, known: Input, beyond_data: bool) -> pd.Series:
    """Values from all over a column; `beyond_data` adds trained levels and numbers that no row holds."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    held = pd.Series(column.cat.categories, dtype=column.dtype) if is_categorical else column
    values = held.drop_duplicates().dropna().sort_values()
    if values.empty:
        return column.iloc[:1]
    if is_categorical:
        if beyond_data and known.levels:
            levels = dict.fromkeys([*values, *(level for level in known.levels if pd.notna(level))])
            values = pd.Series(pd.Categorical(list(levels)))
        return spread(values, _ROWS if known.kind == "text" else _MOST_LEVELS)
    values = spread(values, _NUMERIC_VALUES)
    if beyond_data and column.dtype.kind == "f" and not known.levels:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        between = np.linspace(low, high if high > low else 2 * abs(low) + 1, _NUMERIC_VALUES)
        between = between.round() if (finite % 1 == 0).all() else between
        values = pd.Series(np.concatenate([values, between]))
    return values
