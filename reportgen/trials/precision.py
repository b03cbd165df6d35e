"""Finding whether a model was trained on float32, whatever type the data is stored in.

It matters to trees: their splits lie on training values, and a value that is rounded or scaled in
another precision lands a hair beside its split, often on the other side. The same fact tells the
precision, since only the right one reproduces the splits to the last bit.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.common import wording
from reportgen.common.errors import listing
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Unsupported
from reportgen.models.adapted import AdaptedModel
from reportgen.models.columns import Column
from reportgen.models.converter import Converter, Score
from reportgen.models.dtypes import fits_narrow, narrow_dtype, widen
from reportgen.models.inspection import is_a, nested
from reportgen.models.libraries import adapter_for
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.preprocessing.steps import Parts, members, take_apart

_NEGLIGIBLE = 1e-4  # of the largest prediction; smooth models move by about 1e-6
_SAME_NUMBER = 1e-12  # relative: far above float64's rounding, and far below float32's


def find_precision(model: AdaptedModel, rows: pd.DataFrame) -> tuple[Converter, list[str]]:
    """The converter in the trained precision, and what the card must say about that."""
    is_signed = any(column.spec.dtype is not None for column in model.converter.inputs)
    if rows.empty or is_signed or (model.final.reads_float32 and not model.steps.transformers):
        return model.converter, []
    with model.running(rows):
        return _compare_precisions(model, model.named(rows))


def _compare_precisions(model: AdaptedModel, rows: pd.DataFrame) -> tuple[Converter, list[str]]:
    converter, parts, final = model.converter, model.steps, model.final

    def predict(matrix: object) -> Floats:
        return np.asarray(model.after_steps(final.predict)(matrix), dtype=float)

    if (usual := converter.attempt(predict, rows)) is None:  # scoring will report why
        return converter, []
    options = [(converter, usual)] + [
        (each, found)
        for each in _other_precisions(converter, predict, rows, usual)
        if each.float32 != converter.float32 and (found := each.attempt(predict, rows)) is not None
    ]
    if not any(_moves(usual, found).any() for _, found in options):
        return converter, []

    steps = nested([*parts.transformers, final.estimator])
    edges = [
        edges for step in steps if is_a(step, "KBinsDiscretizer") for edges in getattr(step, "bin_edges_", ())
    ]
    hits = [
        np.concatenate([_splits_hit(each, parts, final, rows), *_edges_hit(each, edges, rows)])
        for each, _ in options
    ]
    best = max(hits, key=np.count_nonzero)
    (chosen, predictions), *rivals = (
        option for option, own in zip(options, hits, strict=True) if not _outweighs(best, own)
    )
    notes = []
    if chosen is not converter:
        found = "float32" if chosen.float32 else "float64"
        notes.append(f"The model's splits show that it was trained on {found} numbers, so it is given those.")
    moves = max((_moves(predictions, found) for _, found in rivals), key=np.max, default=np.zeros(1))
    if moves.any():
        given = f"{listing(sorted(chosen.float32), 5)} as float32" if chosen.float32 else "all as float64"
        notes.append(
            f"The model does not show which inputs were float32 in training, and is given {given}. "
            f"In another precision, the predictions of {np.count_nonzero(moves):,} of "
            f"{wording.count(len(rows))} tried differ, by up to {wording.number(moves.max(), 2)}. "
            "A Parquet file can state the types in which the model is served."
        )
    return chosen, notes


def _other_precisions(
    converter: Converter, predict: Score, rows: pd.DataFrame, usual: Floats
) -> Iterator[Converter]:
    """In float64 as a text file would give it, then what pandas reads as floats in float32, then all."""
    converter = replace(converter, float32=frozenset(), widened=converter.float32)
    yield converter
    numbers = {
        column.name
        for column in converter.inputs
        if _may_be_float32(column, rows[column.name]) and column.name not in converter.text
    }
    floats = {name for name in numbers if not fits_narrow(rows[name]).all()}
    if converter.narrow and not np.array_equal(usual, replace(converter, narrow={}).attempt(predict, rows)):
        numbers -= converter.narrow.keys()  # its code tells 3 from 3.0, which is no matter of precision
    for names in dict.fromkeys([frozenset(floats & numbers), frozenset(numbers)]):
        if names:
            yield replace(converter, float32=names, widened=converter.widened - names)


def _may_be_float32(column: Column, values: pd.Series) -> bool:
    if column.spec.levels:  # an encoder's, whose type an array shares with all its other columns
        return all(
            isinstance(level, float) and float(np.float32(level)) == level for level in column.spec.levels
        )
    return column.spec.kind in ("numeric", None) and narrow_dtype(values) is not None


def _moves(predictions: Floats, other: Floats) -> Floats:
    """How far each row's prediction differs, or 0 if that is negligible."""
    moves = np.abs(other - predictions).reshape(len(other), -1).max(axis=1)
    return np.where(moves > _NEGLIGIBLE * np.abs(predictions).max(), moves, 0)


def _outweighs(hits: Mask, other: Mask) -> bool:
    """The wrong precision hits many splits too, but seldom one that the right precision misses.

    Where neither is better, chance gives such a lead less than once in a hundred.
    """
    return bool((hits & ~other).sum() >= 4 * (other & ~hits).sum() + 8)


def _splits_hit(converter: Converter, parts: Parts, final: Adapter, rows: pd.DataFrame) -> Mask:
    """For each split of each estimator in the model, whether these rows reproduce it."""
    hits = [np.zeros(0, dtype=bool)]
    for member in members(final.estimator):
        inner = take_apart(member)
        whole = replace(inner, transformers=[*parts.transformers, *inner.transformers])
        hits.append(_splits_hit(converter, whole, adapter_for(inner.final, final.config), rows))
    try:
        thresholds = {} if members(final.estimator) else final.thresholds()
    except Unsupported:
        thresholds = {}
    encoded = converter.attempt(lambda matrix: final.encode(parts.transform(matrix, final.names)), rows)
    if encoded is not None:
        for column, own in thresholds.items():
            values = encoded[:, column]
            hits.append(_lie_on(own, final.possible_thresholds(np.unique(values[~np.isnan(values)]))))
    return np.concatenate(hits)


def _edges_hit(converter: Converter, edges: list[Floats], rows: pd.DataFrame) -> list[Mask]:
    """A scorecard's bins are splits too, and those cut at quantiles lie on its raw values."""
    if not edges:
        return []
    numbers = rows.select_dtypes("number")
    numbers = numbers.astype(dict.fromkeys(converter.float32 & set(numbers), np.float32))
    numbers = numbers.assign(**{name: widen(numbers[name]) for name in converter.widened & set(numbers)})
    values = np.unique(numbers.to_numpy(dtype=float))
    return [_lie_on(own[np.isfinite(own)].astype(float), values) for own in edges]


def _lie_on(thresholds: Floats, points: Floats) -> Mask:
    thresholds, points = np.unique(thresholds), np.sort(points)
    slack = _SAME_NUMBER * np.abs(thresholds)
    return points.searchsorted(thresholds - slack) < points.searchsorted(thresholds + slack, side="right")
