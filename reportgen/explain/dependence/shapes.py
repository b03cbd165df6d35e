"""What the rows' own curves say that their mean hides. Curves are (rows, points)."""

from itertools import pairwise

import numpy as np

from reportgen.core import weighted
from reportgen.core.model import Floats
from reportgen.results import Reversals

_OPPOSED = 0.5  # a curve runs against the mean when their correlation is below minus this
_MATERIAL = 0.5  # of the predictions' standard deviation; a forest's jitter stays below it
_NEAREST_ROWS = 5


def rises(curves: Floats, slack: float) -> Reversals:
    """Rows whose curve climbs above an earlier point of its own by more than rounding.

    >>> rises(np.array([[3.0, 1.0, 1.5, 2.0], [3.0, 2.0, 2.0, 1.0]]), 1e-9)
    Reversals(rows=1, largest=1.0)
    """
    climbs = (curves - np.minimum.accumulate(curves, axis=1)).max(axis=1, initial=0.0)
    climbs = climbs[climbs > slack]
    return Reversals(rows=len(climbs), largest=float(climbs.max(initial=0.0)))


def disagreeing_share(curves: Floats, weights: Floats, deviation: float, slack: float) -> float:
    """The weight of rows whose curve opposes the mean curve by a material share of `deviation`."""
    centred = curves - curves.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1)
    shape = weighted.mean(centred, weights)
    cancels = np.ptp(shape) <= slack
    if cancels:
        shape = centred[lengths.argmax()]
    if np.ptp(shape) <= slack:
        return 0.0
    shape = shape / np.linalg.norm(shape)
    along = np.einsum("rp,p->r", centred, shape)
    least = max(_MATERIAL * deviation, slack)
    is_clear = (np.abs(along) > _OPPOSED * lengths) & (np.abs(along) * np.ptp(shape) > least)
    against, towards = (float(weighted.mean(is_clear & side, weights)) for side in (along < 0, along > 0))
    return min(against, towards) if cancels else against


def accumulated_local_effects(
    curves: Floats, points: Floats, values: Floats, weights: Floats
) -> Floats | None:
    """ALE (Apley and Zhu, 2020): each step is the mean step of the rows whose own value lies in it.

    The result is shifted so that, over the rows, it averages what the partial dependence does.
    """
    known = np.isfinite(values)
    if len(points) < 2 or not known.any():
        return None
    level = weighted.mean(curves, weights)
    curves, values, weights = curves[known], values[known], weights[known]
    steps = [0.0]
    for j, (low, high) in enumerate(pairwise(points)):
        inside = (values >= low if j == 0 else values > low) & (values <= high)
        if not inside.any():
            distances = np.maximum(low - values, values - high)
            inside = distances <= np.sort(distances)[:_NEAREST_ROWS][-1]
        steps.append(weighted.mean(curves[inside, j + 1] - curves[inside, j], weights[inside]))
    accumulated: Floats = np.cumsum(steps)
    return accumulated + float(weighted.mean(np.interp(values, points, level - accumulated), weights))
