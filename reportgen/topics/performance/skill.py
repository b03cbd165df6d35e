"""Whether a model beats a guess that ignores its inputs, in the loss that fits its outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.common.metrics import METRICS, family_of
from reportgen.results import Estimate
from reportgen.stats import weighted
from reportgen.stats.deviance import deviance, in_range
from reportgen.stats.intervals import ends, estimate, unknown
from reportgen.stats.metrics import UNLUCKIEST, bias
from reportgen.stats.scored import Scored
from reportgen.stats.significance import ALPHA, p_beyond, p_nonzero

USEFUL_AUC, SLIGHT_AUC = 0.15, 0.1  # above a half
USEFUL, SLIGHT = 0.1, 0.02  # shares of a guess's loss
ROUNDING = 1e-9
SLIGHT_SPREAD = 0.15  # of skewed amounts and counts: predictions that vary by this share of their mean


@dataclass(frozen=True)
class Gain:
    """Over a guess, in one loss."""

    loss: str  # as it reads in a sentence
    gain: Estimate  # the share of a guess's loss that is removed, or the ROC AUC above a half
    useful: float
    slight: float
    decides: bool = True  # else it can show skill, but is too noisy for this outcome to rule it out

    def rules_out(self, amount: float) -> bool:
        return ends(self.gain)[0] < amount and p_beyond(self.gain, amount) <= ALPHA


def unskilled(scored: Scored, area: Estimate | None) -> list[Gain]:
    """The gain in every loss that was tried, or nothing as soon as one shows skill. `area` is the ROC AUC."""
    if scored.task == "regression":
        gains = _regression_gains(scored)
    else:
        value, low, high = (end - 0.5 for end in ends(area or unknown(0)))
        gains = iter([Gain("ROC AUC", estimate(value, low, high, len(scored)), USEFUL_AUC, SLIGHT_AUC)])
    tried = []
    for gain in gains:
        if ends(gain.gain)[1] > ROUNDING:
            return []
        tried.append(gain)
    return [gain for gain in tried if gain.gain.low is not None]


def _regression_gains(scored: Scored) -> Iterator[Gain]:
    """The outcome's own loss first. A model does not say whether it aims at the mean or at the median."""
    observed, expected, guess = scored.observed, scored.expected(), scored.without_skill().expected()
    level = scored.mean(observed)
    deviations = observed - level
    variance = scored.mean(np.square(deviations))
    is_skewed = observed.min() >= 0 and (scored.power > 0 or scored.mean(deviations**3) > variance**1.5)
    del deviations
    flat = scored.mean_prediction() * (np.ones(1) if scored.exposure is None else scored.exposure)
    is_near = level / UNLUCKIEST < scored.mean(expected) < level * UNLUCKIEST
    if is_skewed and is_near and p_nonzero(bias(scored)) > ALPHA:
        guess = flat  # the mean of a few large amounts is luck, and would give the guess an unfair start
    powers = [0.0]
    if is_skewed and level > 0 and expected.min() > 0:
        if scored.power and in_range(observed, scored.power).all():
            powers = [scored.power, 0.0]
        elif scored.stated_power != 0:
            powers = [2.0 if observed.min() > 0 else 1.5, 0.0]
    for power in powers:
        loss = partial(deviance, power=power, exposure=scored.exposure if power else None)
        guessed = loss(observed, guess)
        if not (whole := scored.mean(guessed)) > 0:
            return
        gain = scored.average((guessed - loss(observed, expected)) / whole).symmetric()
        # If the predictions were right, this much would be gained. Noise may hide it, and that is no fault.
        claimed = scored.mean(loss(expected, flat)) / whole
        size = level ** (2 - power) * (
            scored.mean(scored.exposure) ** (power - 1) if power and scored.exposure is not None else 1.0
        )
        least = min(SLIGHT, SLIGHT_SPREAD**2 * size / whole) if is_skewed else SLIGHT
        useful = min(USEFUL, max(claimed, least)) if is_skewed else USEFUL
        slight = min(USEFUL, max(claimed / 2, least))
        yield Gain(_name(power), gain, useful, slight, decides=power == powers[0])
    if scored.exposure is None:  # a median has no rate
        yield from _median_gain(scored, is_skewed=is_skewed)


def _name(power: float) -> str:
    return METRICS[f"{family_of(power)}_deviance"].noun if power else "squared error"


def _median_gain(scored: Scored, *, is_skewed: bool) -> Iterator[Gain]:
    observed, predicted, name = scored.observed, scored.predicted, "absolute error"
    if is_skewed and min(observed.min(), predicted.min()) > 0:
        observed, predicted, name = np.log(observed), np.log(predicted), "absolute error of the logarithm"
    guessed = np.abs(observed - weighted.quantiles(observed, 0.5, scored.weights))
    if (whole := scored.mean(guessed)) > 0:
        errors = np.abs(observed - predicted)
        # What right medians would gain: each row's distance from their middle, against another row's error.
        distances = np.abs(predicted - weighted.quantiles(predicted, 0.5, scored.weights))
        claimed = scored.mean(np.maximum(distances - np.roll(errors, 1), 0.0)) / whole
        useful = min(USEFUL / 2, max(claimed, SLIGHT / 2)) if is_skewed else USEFUL / 2
        slight = min(USEFUL, max(claimed, SLIGHT)) / 2
        gain = scored.average((guessed - errors) / whole).symmetric()
        yield Gain(name, gain, useful, slight)
