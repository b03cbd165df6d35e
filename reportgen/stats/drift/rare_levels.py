"""Change among levels that are each too rare for a bin."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.core.arrays import Mask
from reportgen.stats.drift.sides import Cells

CLEAR_RATIO = 1.25


def p_levels_differ(before: Cells, after: Cells, among: Mask) -> float:
    """The chance that rows of the same level would keep so much to the same side, over these levels.

    Each level adds a chi-square term less its mean, so levels of one row add nothing.
    """
    difference, squares, scale, fourths = np.zeros((4, len(among)))
    for cells, sign in ((before, -1), (after, 1)):
        relative = cells.weights / cells.weights.mean()
        first, second, fourth = (np.bincount(cells.codes, relative**n, len(among)) for n in (1, 2, 4))
        difference += sign * first / len(relative)
        squares += second / len(relative) ** 2
        scale += second
        fourths += fourth
    held = among & (scale > 0)
    excess = ((difference**2 - squares)[held] / scale[held]).sum() * len(before.codes) * len(after.codes)
    freedom = float((1 - fourths[held] / scale[held] ** 2).sum())
    return float(special.chdtrc(freedom, max(freedom + excess, 0.0))) if freedom > 1e-6 else 1.0


def directions(before: Cells, after: Cells, levels: int) -> list[NDArray[np.intp]]:
    """For each row of each side: 0 if its level is now rarer, 1 if commoner, 2 if no other holds it, or 3.

    A row has no say in its own direction. Otherwise every level would seem to move by luck alone.
    """
    own = [cells.weights / cells.weights.sum() for cells in (before, after)]
    old, new = (np.bincount(c.codes, part, levels) for c, part in zip((before, after), own, strict=True))
    prior = 1 / (len(before.codes) + len(after.codes))

    def direction(was: NDArray[Any], now: NDArray[Any]) -> NDArray[np.intp]:
        change = np.log((now + prior) / (was + prior))
        cases = [change < -math.log(CLEAR_RATIO), change > math.log(CLEAR_RATIO), was + now == 0]
        return np.select(cases, [0, 1, 2], 3)

    return [
        direction(old[before.codes] - own[0], new[before.codes])[before.of_row],
        direction(old[after.codes], new[after.codes] - own[1])[after.of_row],
    ]
