"""How far two computations of the same numbers may differ by rounding alone."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.model import Link, respond

# Tolerances, as shares of the range of the values compared.
DOUBLE = 1e-9
SINGLE = 1e-5
# Rounding grows with the size of the numbers, however small their range: some units in the last place.
_ROUNDING = {DOUBLE: 256 * 2.0**-52, SINGLE: 32 * 2.0**-23}
_VISIBLE = 1e-3  # of the range


def slack(values: Floats, tolerance: float) -> float:
    """The largest difference among numbers like these that rounding could explain.

    >>> slack(np.array([0.0, 10.0]), DOUBLE) < 2e-8 < slack(np.array([1e9, 1e9]), DOUBLE) < 1e-4
    True
    """
    low, high = float(values.min()), float(values.max())
    return tolerance * (high - low) + rounding(max(-low, high), high - low, tolerance)


def rounding(size: float, spread: float, tolerance: float) -> float:
    """Rounding that would show on a curve is excused only in the very last digits."""
    usual = _ROUNDING[tolerance] * size
    return min(usual, max(_VISIBLE * spread, usual / 16))


def tolerance_of(predictions: Floats) -> float:
    """For a model that does not say how it sums, judge by the digits that it returns."""
    with np.errstate(over="ignore"):
        return SINGLE if np.array_equal(predictions.astype(np.float32), predictions) else DOUBLE


def largest_difference(found: Floats, expected: Floats) -> float:
    """Infinite if the shapes differ or a value is NaN."""
    if found.shape != expected.shape:
        return np.inf
    return float(np.nan_to_num(np.abs(found - expected).max(), nan=np.inf, posinf=np.inf))


def carried(link: Link, margins: Floats, error: float) -> float:
    """How far this much rounding in the margins moves the predictions."""
    if not np.isfinite(error):
        return 0.0
    if link == "softmax":
        return error / 2
    return largest_difference(respond(link, margins + error), respond(link, margins))
