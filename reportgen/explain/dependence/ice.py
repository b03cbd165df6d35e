"""What the rows' own (ICE) curves say that their mean hides. Curves are (rows, points)."""

from itertools import pairwise

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.explain.redaction import upper_bound
from reportgen.stats import weighted
from reportgen.topics.features.result import Reversals

# A row's curve counts if it has the (correlation with the common shape, swing in standard deviations
# of the predictions) of either pair. A forest's jitter is small or shapeless, so it has neither.
_LARGE = (0.5, 0.5)
_CLEAN = (0.85, 0.2)
_POINTS_FOR_A_SHAPE = 6  # on fewer, jitter looks clean by chance
_CANCELLED = 0.1  # the mean curve keeps less than this share of the curves' squared size
_DOMINANT = 0.7  # a main shape holds at least this share of it
_NEAREST_ROWS = 5


def climbs(curves: Floats) -> Floats:
    """How far each row's curve climbs above an earlier point of its own.

    >>> climbs(np.array([[3.0, 1.0, 1.5, 2.0], [3.0, 2.0, 2.0, 1.0]])).tolist()
    [1.0, 0.0]
    """
    return np.asarray((curves - np.minimum.accumulate(curves, axis=1)).max(axis=1, initial=0.0))


def reversals(sizes: Floats, slack: float, *, rough: bool) -> Reversals:
    """The climbs that are more than rounding. With `rough` the largest, which is one row's, is rounded up."""
    sizes = sizes[sizes > slack]
    largest = float(sizes.max(initial=0.0))
    return Reversals(rows=len(sizes), largest=upper_bound(largest) if rough else largest)


def disagreeing_share(curves: Floats, weights: Floats, deviation: float, slack: float) -> float:
    """The weight of rows whose curve clearly opposes the mean curve.

    Where the curves cancel, the mean has no shape to oppose. The smaller side of their main shape counts.
    """
    centred = curves - curves.mean(axis=1, keepdims=True)
    if np.abs(centred).max() <= slack:
        return 0.0
    lengths = np.linalg.norm(centred, axis=1)
    shape = weighted.mean(centred, weights)
    cancels = shape @ shape < _CANCELLED * weighted.mean(lengths**2, weights)
    if cancels:
        sizes, directions = np.linalg.eigh(np.einsum("r,rp,rq->pq", weights, centred, centred))
        if sizes[-1] < _DOMINANT * sizes.sum():
            return 0.0
        shape = directions[:, -1]
    shape = shape / np.linalg.norm(shape)
    along = np.einsum("rp,p->r", centred, shape)
    is_clear = np.zeros(len(curves), bool)
    for correlation, swing in [_LARGE, _CLEAN] if len(shape) >= _POINTS_FOR_A_SHAPE else [_LARGE]:
        is_material = np.abs(along) * np.ptp(shape) > max(swing * deviation, slack)
        is_clear |= is_material & (np.abs(along) > correlation * lengths)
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
