"""The calibration slope and intercept (Cox, 1958): logistic regressions of outcomes on predicted log-odds."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.core.arrays import Floats, Mask
from reportgen.stats.weighted import Weights, pick, product, total

_SAMPLE_ROWS = 50_000  # a fit to these leaves two passes over all rows
_STEPS, _HALVINGS = 100, 60
_CLOSE = 1e-4  # in log-odds. Newton's next step would be about its square


def log_odds(probabilities: Floats) -> Floats:
    """Exactly 0 or 1 counts as twice the odds of the surest other prediction, and at least 200 to 1.

    To drop such rows would hide the model's worst misses.

    >>> np.exp(log_odds(np.array([0.0, 0.5, 1.0]))).round(3).tolist()
    [0.005, 1.0, 200.0]
    """
    odds = np.asarray(special.logit(probabilities.clip(0, 1), dtype=np.float64))
    is_finite = np.isfinite(odds)
    if is_finite.all():
        return odds
    if not is_finite.any():  # labels are no probabilities
        return np.full(len(odds), np.nan)
    furthest = np.abs(odds[is_finite]).max(initial=math.log(100)) + math.log(2)
    return np.asarray(odds.clip(-furthest, furthest))


@dataclass(frozen=True, eq=False)
class Line:
    """Observed log-odds are `intercept` + `slope` × predicted log-odds."""

    intercept: float
    slope: float
    centre: float  # the predicted log-odds at which the two estimates are uncorrelated
    information: float  # on the slope if that is fitted, else on the intercept
    errors: Floats  # each row's outcome minus its fitted chance

    def chance(self, odds: Floats) -> Floats:
        return np.asarray(special.expit(self.intercept + self.slope * odds))


def slope(probabilities: Floats, events: Mask, weights: Weights) -> tuple[float, Floats]:
    """The value, and each row's influence. NaN if the scores part the classes, as then no fit is best."""
    odds = log_odds(probabilities)
    if (line := fit(odds, events, weights, free_slope=True)) is None:
        return math.nan, np.zeros(len(odds))
    return line.slope, line.errors * (odds - line.centre) / line.information


def intercept(probabilities: Floats, events: Mask, weights: Weights) -> tuple[float, Floats]:
    """With the slope held at 1, so that it is 0 just when the mean prediction is right."""
    if (line := fit(log_odds(probabilities), events, weights, free_slope=False)) is None:
        return math.nan, np.zeros(len(events))
    return line.intercept, line.errors / line.information


def fit(odds: Floats, events: Mask, weights: Weights, *, free_slope: bool) -> Line | None:
    """By Newton's method. A step is halved while it overshoots, so that any start will do."""
    if events.all() or not events.any() or np.isnan(odds[0]) or (free_slope and _are_parted(odds, events)):
        return None
    a, b = 0.0, float(not free_slope)
    head = slice(_SAMPLE_ROWS)
    if len(odds) > 2 * _SAMPLE_ROWS and (
        start := fit(odds[head], events[head], pick(weights, head), free_slope=free_slope)
    ):
        a, b = start.intercept, start.slope
    ends = np.array([odds.min(), odds.max()])
    chance = special.expit(a + b * odds)
    for _ in range(_STEPS):
        errors, variances = events - chance, product(chance * (1 - chance), weights)
        assert variances is not None
        information = max(float(variances.sum()), 1e-300)
        centre, rise, turn = total(odds, variances) / information, total(errors, weights) / information, 0.0
        if free_slope:
            centred = odds - centre
            information = max(total(centred * centred, variances), 1e-300)
            turn = total(errors * centred, weights) / information
        rise -= turn * centre
        largest = float(np.abs(rise + turn * ends).max())
        if largest < _CLOSE:
            return Line(a + rise, b + turn, centre, information, errors)
        size = 1.0 if free_slope else min(1.0, max(10, abs(a)) / largest)
        for _ in range(_HALVINGS):
            chance = special.expit(a + size * rise + (b + size * turn) * odds)
            if size * largest < 0.5 or total((events - chance) * (rise + turn * odds), weights) >= 0:
                break
            size /= 2
        a, b = a + size * rise, b + size * turn
    return None


def _are_parted(odds: Floats, events: Mask) -> bool:
    of_events, of_others = odds[events], odds[~events]
    return bool(of_others.max() <= of_events.min() or of_events.max() <= of_others.min())
