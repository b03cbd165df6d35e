"""P-values, and the correction for many tests."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from reportgen.audit.stats.intervals import Sandwich, Z, ends
from reportgen.results import Estimate

# The chance of a false alarm that each kind of finding may spend, so that together they stay under 5%.
ALPHA = 0.005
DOUBT_ALPHA = 0.05  # two-sided: a large effect that is significant only at this level is a doubt


def p_above(excess: float, error: float) -> float:
    """The one-sided chance of so large an excess where there is none."""
    if not error > 0:
        return 0.0 if error == 0 and excess > 0 else 1.0
    return float(special.ndtr(-excess / error)) if math.isfinite(excess) else 1.0


def p_beyond(figure: Estimate, mark: float) -> float:
    """The one-sided chance of lying so far from `mark`, judged by the side of the interval that faces it."""
    value, low, high = ends(figure)
    return p_above(abs(value - mark), (value - low if value > mark else high - value) / Z)


def p_nonzero(figure: Sandwich) -> float:
    """The two-sided t-test."""
    if figure.error > 0:
        return 2 * float(special.stdtr(figure.freedom, -abs(figure.value) / figure.error))
    return p_above(abs(figure.value), figure.error)


def p_higher_share(first: tuple[float, float], second: tuple[float, float]) -> float:
    """The pooled test, with continuity correction, of two pairs of share and trials."""
    (a, n), (b, m) = first, second
    pooled, scale = (a * n + b * m) / (n + m), 1 / n + 1 / m
    return p_above(a - b - scale / 2, math.sqrt(max(pooled * (1 - pooled), 0.0) * scale))


def holm(p_values: Sequence[float], *, tests: int = 0, alpha: float = ALPHA) -> list[bool]:
    """Which are significant after Holm's correction. `tests` counts those that were implied too.

    >>> holm([0.004, 0.001, 0.5]), holm([0.004, 0.001])
    ([False, True, False], [True, True])
    """
    significant = [False] * len(p_values)
    for rank, position in enumerate(np.argsort(p_values, kind="stable")):
        if not p_values[position] * (max(tests, len(p_values)) - rank) <= alpha:
            break
        significant[position] = True
    return significant
