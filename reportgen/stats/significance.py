"""P-values, and the correction for many tests."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich, Z, ends
from reportgen.stats.weighted import Clusters, Weights, effective_rows, shares

# The chance of a false alarm that each kind of finding may spend, so that together they stay under 5%.
ALPHA = 0.005
DOUBT_ALPHA = 0.05  # two-sided: a large effect that is significant only at this level is a doubt


def p_above(excess: float, error: float, freedom: float = math.inf) -> float:
    """The one-sided chance of so large an excess where there is none."""
    if not error > 0:
        return 0.0 if error == 0 and excess > 0 else 1.0
    return float(special.stdtr(freedom, -excess / error)) if math.isfinite(excess) else 1.0


def p_beyond(measured: Estimate, mark: float) -> float:
    """The one-sided chance of lying so far from `mark`, judged by the side of the interval that faces it."""
    value, low, high = ends(measured)
    return p_above(abs(value - mark), (value - low if value > mark else high - value) / Z)


def p_nonzero(measured: Sandwich) -> float:
    """The two-sided t-test."""
    return min(2 * p_above(abs(measured.value), measured.error, measured.freedom), 1.0)


def p_higher_share(first: tuple[float, float], second: tuple[float, float]) -> float:
    """The pooled test, with continuity correction, of two pairs of share and trials."""
    (a, n), (b, m) = first, second
    pooled, scale = (a * n + b * m) / (n + m), 1 / n + 1 / m
    return p_above(a - b - scale / 2, math.sqrt(max(pooled * (1 - pooled), 0.0) * scale))


def trials_of_shares(codes: NDArray[Any], weights: Weights, entities: Clusters) -> float:
    """The independent rows that the shares of these codes are worth in a chi-square test (Rao and Scott).

    That is the entities where each keeps to one code, and the rows where its codes are unrelated.
    """
    most = effective_rows(len(codes), weights)
    if entities is None or not len(codes):
        return most
    fewest = min(effective_rows(len(codes), weights, entities), most)
    held = shares(codes, weights, 0)
    used = np.flatnonzero(held)
    if len(used) < 2 or fewest < 2:
        return fewest
    from scipy import sparse

    parts = np.full(len(codes), 1 / len(codes)) if weights is None else weights / weights.sum()
    cells = sparse.csr_array((parts, (entities, codes)))[:, used] / np.sqrt(held[used])
    sizes, roots = np.bincount(entities, parts), np.sqrt(held[used])
    mixed = np.outer(cells.T @ sizes, roots)
    covariance = (cells.T @ cells).toarray() - mixed - mixed.T + (sizes @ sizes) * np.outer(roots, roots)
    first, second = np.trace(covariance) * fewest / (fewest - 1), np.square(covariance).sum()
    if not first > 1e-9 / most:
        return most
    # The statistic is a scaled chi-square with fewer degrees of freedom. The two are matched in the far tail.
    freedom = min(np.trace(covariance) ** 2 / second, len(used) - 1)
    tails = special.chdtri([len(used) - 1, freedom], ALPHA / 5)
    return float(np.clip(tails[0] / tails[1] * freedom / first, fewest, most))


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
