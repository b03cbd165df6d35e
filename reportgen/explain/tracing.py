"""Which input feeds each encoded column, found by changing inputs and watching the encoder."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Model, Unsupported
from reportgen.core.table import Table
from reportgen.explain.altered_rows import ScoredRows, far_rows
from reportgen.explain.rows import blocks, compose, compose_encoded, stacked
from reportgen.explain.tolerance import DOUBLE

MIXED = "an encoded column mixes several inputs"
UNTRACED = "the model uses an encoded column that could not be traced to an input"
_COMPOSED_ROWS = 512

Encode = Callable[[pd.DataFrame], Floats]


def trace_columns(
    model: Model,
    table: Table,
    encode: Encode,
    row_sets: list[ScoredRows],
    needed: Mask,
    intercepts: Mask,
    seed: int,
) -> NDArray[np.intp]:
    """Raises Unsupported if a column mixes inputs, or if one that is `needed` cannot be traced.

    Those among `intercepts` need no input if nothing moves them. The first of `row_sets` is real.
    """
    real, *altered = (row_set.rows for row_set in row_sets)
    rows = stacked([real.iloc[:DEFAULT_ROWS], *altered])
    column_inputs, moves = trace(encode, rows, len(needed))
    if (needed & ~moves).any():
        rows = stacked([rows, far_rows(model, table, real, encode, seed)])
        column_inputs, moves = trace(encode, rows, len(needed))
    column_inputs = _with_constant_columns(column_inputs, moves, needed & ~intercepts)
    _check_composition(encode, rows, column_inputs, seed)
    return column_inputs


def trace(encode: Encode, rows: pd.DataFrame, width: int) -> tuple[NDArray[np.intp], Mask]:
    """The input behind each encoded column that these rows move, and which those are.

    Each row is crossed with the next, once per binary digit of the inputs' positions: inputs with
    that digit set come from the next row. A column fed by one input then equals one of the two rows
    throughout, and which one gives a digit of its position. A column that equals neither mixes inputs.
    So 500 inputs take ten passes, not 500.
    """
    n_inputs = rows.shape[1]
    digits = (n_inputs - 1).bit_length()
    moves = np.zeros(width, bool)
    leaves_own, leaves_next = np.zeros((2, digits, width), bool)
    from_next = np.arange(n_inputs) >> np.arange(digits)[:, None] & 1
    for block in blocks(len(rows), width * (digits + 1)):
        part = rows.iloc[block.start : block.stop + 1]
        if len(part) < 2:
            continue
        themselves = np.arange(len(part))[:, None].repeat(n_inputs, axis=1)
        encoded = encode(compose(part, np.vstack([themselves, *(themselves[:-1] + from_next[:, None])])))
        own, following = encoded[: len(part) - 1], encoded[1 : len(part)]
        moves |= _differs(own, following)
        for digit, crossed in enumerate(encoded[len(part) :].reshape(digits, len(own), width)):
            leaves_own[digit] |= _differs(crossed, own)
            leaves_next[digit] |= _differs(crossed, following)
    column_inputs: NDArray[np.intp] = (leaves_own << np.arange(digits)[:, None]).sum(axis=0)
    if (leaves_own & leaves_next).any() or (column_inputs >= n_inputs).any():
        raise Unsupported(MIXED)
    return column_inputs, moves | (n_inputs == 1)


def _differs(first: Floats, second: Floats) -> Mask:
    """By column. Rounding is let through: a matrix product's last digits depend on the batch's size."""
    unequal = first != second
    differs: Mask = unequal.any(axis=0)
    # One plain difference settles a column, so most need no second look.
    columns = np.flatnonzero(differs)
    cells = unequal[:, columns].argmax(axis=0), columns
    unsure = columns[_close(first[cells], second[cells])]
    differs[unsure] = ~_close(first[:, unsure], second[:, unsure]).all(axis=0)
    return differs


def _close(first: Floats, second: Floats) -> Mask:
    return np.isclose(first, second, rtol=1e-14, atol=0, equal_nan=True)


def _with_constant_columns(column_inputs: NDArray[np.intp], moves: Mask, matters: Mask) -> NDArray[np.intp]:
    """Give each column that never moved to the input whose columns lie on both sides of it.

    Any other might be a rare flag of several inputs, or owed SHAP credit, so it is not guessed at.
    """
    moving = pd.Series(column_inputs).where(moves)
    before, after = moving.ffill(), moving.bfill()
    if (matters & (before != after).to_numpy()).any():
        raise Unsupported(UNTRACED)
    filled: NDArray[np.intp] = before.fillna(after).fillna(0).to_numpy(np.intp, copy=True)
    return filled


def _check_composition(
    encode: Encode, rows: pd.DataFrame, column_inputs: NDArray[np.intp], seed: int
) -> None:
    """Composing encoded columns must equal encoding the composed rows."""
    rng = np.random.default_rng(seed)
    count = blocks(_COMPOSED_ROWS, len(column_inputs))[0].stop
    sources = rows.take(rng.permutation(len(rows))[:count])
    picks = rng.integers(len(sources), size=(count, rows.shape[1]))
    composed = compose_encoded(np.ascontiguousarray(encode(sources).T), column_inputs, picks)
    if not np.allclose(composed, encode(compose(sources, picks)), rtol=DOUBLE, atol=0, equal_nan=True):
        raise Unsupported(MIXED)
