"""The Tweedie deviances, and actual over expected, on arrays."""

import math

import numpy as np
from scipy import special

from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich, rate, unknown
from reportgen.stats.weighted import Clusters, Weights, total


def in_range(observed: Floats, power: float) -> Mask:
    """Which outcomes the family allows."""
    return observed > 0 if power >= 2 else observed >= (0 if power else -math.inf)


def deviance(observed: Floats, expected: Floats, power: float, exposure: Floats | None = None) -> Floats:
    """Each row's deviance, which is not finite outside the family's range. scikit-learn has only the mean.

    With an exposure the amounts are totals, and this is the deviance of their rates times the exposure.

    >>> deviance(np.array([0.0, 4.0, -1.0]), np.array([4.0, 4.0, 4.0]), 1.5).tolist()
    [8.0, 0.0, nan]
    """
    if power == 1:
        return np.asarray(2 * special.kl_div(observed, expected))
    if power == 0:
        losses = np.square(observed - expected)
    else:
        with np.errstate(all="ignore"):
            ratio = np.where(in_range(observed, power) & (expected > 0), observed / expected, np.nan)
            # Box-Cox keeps its digits as the power nears 2, where it becomes the logarithm.
            unit = (ratio - 1 - special.boxcox(ratio, 2 - power)) / (power - 1)
            losses = 2 * np.maximum(unit, 0.0) * expected ** (2 - power)
    return np.asarray(losses if exposure is None else losses * exposure ** (power - 1))


def are_whole(values: Floats) -> bool:
    """Allowing for rates that were rounded when they were written."""
    nearest = np.rint(values)
    return bool((np.abs(values - nearest) <= 1e-3 * nearest).all())


def actual_to_expected(
    observed: Floats, expected: Floats, weights: Weights, entities: Clusters, *, counts: bool
) -> Estimate:
    if not total(expected, weights) > 0:
        return unknown(len(observed))
    if counts and weights is not None and not are_whole(observed):  # rates, weighted by their exposure
        observed, expected, weights = observed * weights, expected * weights, None
    if counts and are_whole(observed):
        return rate(observed, weights, expected, entities)
    ratio = Sandwich.mean(observed, weights, expected, entities)
    return ratio.skewed() if observed.min() >= 0 else ratio.symmetric()
