"""Which input feeds each encoded column, found by changing inputs and watching the encoder."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.model import Floats, Unsupported
from reportgen.explain.rows import blocks, compose

MIXED = "an encoded column mixes several inputs"
UNTRACED = "the model uses an encoded column that could not be traced to an input"


def find_owners(
    encode: Callable[[pd.DataFrame], Floats], rows: pd.DataFrame, used: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The input behind each encoded column. `used` marks the columns that the estimator may read.

    Each row is crossed with the next, once per binary digit of the inputs' positions: inputs with
    that digit set come from the next row. A column fed by one input then equals one of the two rows
    throughout, and which one gives a digit of its owner. A column that equals neither mixes inputs.
    So 500 inputs take ten passes, not 500.
    """
    width, n_inputs = len(used), rows.shape[1]
    digits = (n_inputs - 1).bit_length()
    moves = np.zeros(width, bool)
    leaves_own, leaves_next = np.zeros((2, digits, width), bool)
    for block in blocks(len(rows), width):
        part = rows.iloc[block.start : block.stop + 1]
        if len(part) < 2:
            continue
        encoded = encode(part)
        own, following = encoded[:-1], encoded[1:]
        moves |= _differs(own, following)
        for digit in range(digits):
            picks = np.arange(len(own))[:, None] + (np.arange(n_inputs) >> digit & 1)
            crossed = encode(compose(part, picks))
            leaves_own[digit] |= _differs(crossed, own)
            leaves_next[digit] |= _differs(crossed, following)
    owners: NDArray[np.intp] = (leaves_own << np.arange(digits)[:, None]).sum(axis=0)
    if (leaves_own & leaves_next).any() or (owners >= n_inputs).any():
        raise Unsupported(MIXED)
    if moves.all() or n_inputs == 1:
        return owners
    is_intercept = encode(rows.iloc[:1])[0] == 1
    return _with_still_columns(owners, moves, used & ~is_intercept)


def _differs(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """By column. Rounding is let through: a matrix product's last digits depend on the batch's size."""
    unequal = first != second
    differs: NDArray[np.bool_] = unequal.any(axis=0)
    # One plain difference settles a column, so most need no second look.
    columns = np.flatnonzero(differs)
    cells = unequal[:, columns].argmax(axis=0), columns
    unsure = columns[_close(first[cells], second[cells])]
    differs[unsure] = ~_close(first[:, unsure], second[:, unsure]).all(axis=0)
    return differs


def _close(first: Floats, second: Floats) -> NDArray[np.bool_]:
    return np.isclose(first, second, rtol=1e-14, atol=0, equal_nan=True)


def _with_still_columns(
    owners: NDArray[np.intp], moves: NDArray[np.bool_], matters: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Give each column that never moved to the input whose columns lie on both sides of it.

    Any other might be a rare flag of several inputs, or owed SHAP credit, so it is not guessed at.
    """
    moving = pd.Series(owners).where(moves)
    before, after = moving.ffill(), moving.bfill()
    if (matters & (before != after).to_numpy()).any():
        raise Unsupported(UNTRACED)
    filled: NDArray[np.intp] = before.fillna(after).fillna(0).to_numpy(np.intp, copy=True)
    return filled
