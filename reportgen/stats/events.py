"""Events against their prediction, judged by ratio: a threefold miss matters however rare the event."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.stats.scored import Scored
from reportgen.stats.significance import DOUBT_ALPHA

FAR_OFF = 1.5  # a ratio matters if its whole interval is beyond this, or its inverse


def has_events(scored: Scored) -> bool:
    """Whether one output is a chance, or a rate of events. A model need not say that it predicts counts."""
    if scored.task != "regression":
        return scored.probabilities
    observed = scored.observed
    if observed.min() < 0 or not scored.mean_prediction() > 0:
        return False
    return scored.counts or (scored.mean(observed) <= 1 and np.array_equal(observed, np.floor(observed)))


@dataclass(frozen=True)
class Events:
    """Totals over some rows. Those of separate rows add up."""

    is_chance: bool
    rows: int
    units: float  # effective rows
    amount: float  # the weight, times any exposure
    expected: float
    happened: float
    claimed: float  # the variance of `happened` if the predictions are right
    seen: float  # its sandwich variance

    @classmethod
    def of(cls, scored: Scored, dispersion: float = 1.0) -> "Events":
        amount = scored.amount()
        return cls(
            is_chance=scored.task == "binary",
            rows=len(scored),
            units=scored.effective_rows(),
            amount=amount,
            expected=max(scored.mean_prediction(), 0.0) * amount,
            happened=scored.mean_observed() * amount,
            claimed=scored.claimed_variance() * dispersion,
            seen=(scored.plain_error().error * amount) ** 2,
        )

    def __add__(self, other: "Events") -> "Events":
        sums = {name: own + vars(other)[name] for name, own in vars(self).items() if name != "is_chance"}
        return replace(self, **sums)

    @property
    def predicted(self) -> float:
        return self.expected / self.amount

    @property
    def observed(self) -> float:
        return self.happened / self.amount

    @property
    def is_near_one(self) -> bool:
        """Then it is the absence of the event that is rare."""
        return self.is_chance and self.predicted + self.observed > 1

    def _spread(self, rate: float) -> float:
        return max(rate * (1 - rate) if self.is_chance else rate, 0.0)

    def p_off(self, factor: float = 1.0) -> float:
        """The two-sided binomial or Poisson test that the rarer outcome is within `factor` of its prediction.

        The trials are those that would give the variance, so weights, entities and overdispersion count.
        """
        predicted, observed = self.predicted, self.observed
        spreads = self._spread(predicted), self._spread(observed)
        if not (self.units >= 2 and math.isfinite(self.seen)):
            return 1.0
        sizes = [
            spread * self.amount**2 / variance
            for spread, variance in ((spreads[0], self.claimed), (max(spreads), self.seen))
            if spread > 0 and variance > 0
        ]
        trials = min(sizes, default=self.units)
        if self.is_near_one:
            predicted, observed = max(1 - predicted, 0.0), max(1 - observed, 0.0)
        events = observed * trials
        if observed > predicted * factor:
            tail = self._at_least(events, trials, predicted * factor)
        elif observed < predicted / factor:
            tail = 1 - self._at_least(events + 1, trials, predicted / factor)
        else:
            return 1.0
        return min(2 * tail, 1.0)

    def _at_least(self, events: float, trials: float, rate: float) -> float:
        rate = max(rate, 0.1 / trials)  # so that one event cannot refute a prediction of none
        if self.is_chance:
            return float(special.betainc(events, max(trials - events + 1, 1e-9), min(rate, 1.0)))
        return float(special.gammainc(events, trials * rate))

    @property
    def is_far_off(self) -> bool:
        return self.p_off(FAR_OFF) <= DOUBT_ALPHA


def dispersion(scored: Scored) -> float:
    """How many times the binomial or Poisson variance these rows show. A part with few events cannot tell."""
    if scored.task == "binary" and scored.entities is None:
        return 1.0
    whole = Events.of(scored)
    if scored.task == "binary":
        independent = Events.of(replace(scored, entities=None)).seen
    else:
        independent = whole.claimed * max(whole.happened / whole.expected, 1.0)
    return max(1.0, whole.seen / independent) if independent > 0 else 1.0
