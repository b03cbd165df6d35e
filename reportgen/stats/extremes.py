"""The lowest and highest value that a metric could have, if the rows that lack a score or an outcome had one.

Such a row may hold any class, and any amount or prediction within the range that the other rows show.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.common.metrics import RankMetric, outcome_metrics
from reportgen.core.arrays import Floats, Mask
from reportgen.stats import metrics, recalibration
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import pick

_CUTS, _ROUNDS = 17, 3  # of the search for the cut that moves a ranking most
_PLACES, _REFITS = 257, 6  # of the search for the scores and outcomes that move a slope most


@dataclass(frozen=True, eq=False)
class PartlyKnown:
    scored: Scored  # every row; whatever it holds for a score or an outcome that is absent is ignored
    has_score: Mask
    has_outcome: Mask
    # The lowest and highest seen. Multiclass: for each class, the row that gave it the least and the most.
    predictions: tuple[Any, Any]
    outcomes: tuple[float, float]

    @classmethod
    def of(cls, scored: Scored, has_score: Mask, has_outcome: Mask) -> "PartlyKnown":
        seen = scored.predicted[has_score]
        outcomes = 0.0, 1.0
        if scored.task == "regression" and has_outcome.any():
            outcomes = scored.observed[has_outcome].min(), scored.observed[has_outcome].max()
        ends = seen[seen.argmin(axis=0)], seen[seen.argmax(axis=0)]
        return cls(replace(scored, entities=None), has_score, has_outcome, ends, outcomes)

    def __getitem__(self, rows: NDArray[Any]) -> "PartlyKnown":
        return replace(
            self, scored=self.scored[rows], has_score=self.has_score[rows], has_outcome=self.has_outcome[rows]
        )

    def extremes(self, name: str) -> tuple[float, float]:
        """Infinite if some choice leaves the metric undefined."""
        metric, is_multiclass = outcome_metrics()[name], self.scored.task == "multiclass"
        if is_multiclass and metric.rests_on != "all rows":
            # It is a mean over the classes. No one choice is the worst for each, so the limits are too wide.
            present = np.unique(self.scored.observed[self.has_score & self.has_outcome])
            each = [self._against_rest(position).extremes(name) for position in present]
            low, high = np.clip(each, *metric.bounds).mean(axis=0)
            return low, high
        if isinstance(metric, RankMetric) and self.scored.task == "regression":
            return self._gini_extreme(is_right=False), self._gini_extreme(is_right=True)
        if isinstance(metric, RankMetric):
            return self._ranking_extreme(metric, is_right=False), self._ranking_extreme(metric, is_right=True)
        if name == "calibration_slope":
            return self._slope_extreme(-1), self._slope_extreme(1)
        completions = self._class_completions() if is_multiclass else self._completions()
        values = np.array([metrics.measure(each, [name])[name].value for each in completions], float)
        return (-np.inf, np.inf) if np.isnan(values).any() else (values.min(), values.max())

    def _against_rest(self, position: int) -> "PartlyKnown":
        ends = self.predictions[0][position, position], self.predictions[1][position, position]
        return replace(self, scored=self.scored.against_rest(position), predictions=ends)

    def _filled(self, outcomes: Any, predictions: Any, decisions: Any) -> Scored:
        scored = self.scored
        return replace(
            scored,
            observed=np.where(self.has_outcome, scored.observed, outcomes).astype(scored.observed.dtype),
            predicted=np.where(self.has_score, scored.predicted.T, np.transpose(predictions)).T,
            decided=np.where(self.has_score, scored.decided, decisions).astype(scored.decided.dtype),
        )

    def _completions(self) -> Iterator[Scored]:
        """The model as right and as wrong as can be, and as far too high and too low."""
        scored, (least, most), (low, high) = self.scored, self.outcomes, self.predictions
        guesses = [scored.expected().clip(least, most)]
        if scored.task == "binary":
            guesses = [scored.predicted >= 0.5, scored.decided]
        for guess, assumed, is_right in product(guesses, self.outcomes, (True, False)):
            guessed = np.where(self.has_score, guess if is_right else _far_end(guess, least, most), assumed)
            outcomes = np.where(self.has_outcome, scored.observed, guessed)
            near = (outcomes if scored.exposure is None else outcomes / scored.exposure).clip(low, high)
            yield self._filled(
                outcomes, near if is_right else _far_end(near, low, high), outcomes == is_right
            )
        yield self._filled(least, high, True)
        yield self._filled(most, low, False)

    def _class_completions(self) -> Iterator[Scored]:
        scored, (lowest, highest) = self.scored, self.predictions
        for guess, rows, assumed, is_right in (
            (scored.predicted.argmin(axis=1), lowest, lowest.diagonal().argmin(), False),
            (scored.predicted.argmax(axis=1), highest, highest.diagonal().argmax(), True),
            (scored.decided, highest, 0, True),
        ):
            outcomes = np.where(self.has_outcome, scored.observed, np.where(self.has_score, guess, assumed))
            yield self._filled(outcomes, rows[outcomes], outcomes if is_right else -1)

    def _slope_extreme(self, sign: int) -> float:
        """Each row takes the outcome and the score that pull hardest on the line, which is fitted again."""
        scored, (low, high) = self.scored, self.predictions
        odds = recalibration.log_odds(np.append(np.where(self.has_score, scored.predicted, low), [low, high]))
        odds, places, events = odds[:-2], np.linspace(odds[-2], odds[-1], _PLACES), scored.observed.copy()
        complete = self.has_score & self.has_outcome
        line = recalibration.fit(
            odds[complete], events[complete], pick(scored.weights, complete), free_slope=True
        )
        slopes: list[float] = []
        while line and len(slopes) < _REFITS and line.slope not in slopes:
            slopes.append(line.slope)
            pulls = sign * (np.array([[0], [1]]) - line.chance(places)) * (places - line.centre)
            guessed = np.where(self.has_score, sign * (odds - line.centre) > 0, pulls.max(axis=1).argmax())
            events = np.where(self.has_outcome, events, guessed).astype(bool)
            odds = np.where(self.has_score, odds, places[pulls.argmax(axis=1)][events.astype(np.intp)])
            line = recalibration.fit(odds, events, scored.weights, free_slope=True)
        return sign * max(sign * each for each in [*slopes, line.slope]) if line else sign * np.inf

    def _gini_extreme(self, *, is_right: bool) -> float:
        """Of amounts. Every pair with an unscored row counts as right, or as wrong: a little too wide."""
        scored, (least, most), sign = self.scored, self.outcomes, 1 if is_right else -1
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights
        held = weights if scored.exposure is None else weights * scored.exposure
        found = np.unique(scored.predicted, return_inverse=True)[1]
        tied = np.bincount(found, held * self.has_score)
        below = (tied.cumsum() - tied / 2)[found] + is_right * held[~self.has_score].sum()
        places = np.where(self.has_score, 2 * below / held.sum() - 1, sign)
        # The coefficient is the mean of the places, weighted by the amounts (Dinkelbach's iteration).
        best = -float(sign)
        while True:
            guessed = np.where(sign * (places - best) >= 0, most, least)
            amounts = weights * np.where(self.has_outcome, scored.observed, guessed)
            if least < 0 or not amounts.any():
                return sign * np.inf
            value = float(np.average(places, weights=amounts))
            if sign * (value - best) <= 0:
                return best
            best = value

    def _ranking_extreme(self, metric: RankMetric, *, is_right: bool) -> float:
        """However many unlabelled rows are positive, it is best if they score highest, worst if lowest."""
        scored = self.scored
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights
        distinct, found = np.unique(-scored.predicted, return_inverse=True)
        size = len(distinct) + 2  # the first and last rank are for rows without a score
        hit, alarm = (0, size - 1) if is_right else (size - 1, 0)
        ranks = np.where(self.has_score, found + 1, np.where(scored.observed, hit, alarm))
        positives, negatives = (
            np.bincount(ranks[rows], weights[rows], size)
            for rows in (self.has_outcome & scored.observed, self.has_outcome & ~scored.observed)
        )
        unlabelled = np.flatnonzero(self.has_score & ~self.has_outcome)
        unlabelled = unlabelled[np.argsort(np.abs(ranks[unlabelled] - hit))]
        neither = weights[~self.has_score & ~self.has_outcome].sum()
        sign = -1 if is_right else 1

        def at(cut: int) -> float:
            hits, alarms = (
                np.bincount(ranks[rows], weights[rows], size) for rows in np.split(unlabelled, [cut])
            )
            hits, alarms = hits + positives, alarms + negatives
            # Rows with neither a score nor an outcome count most as one class, or if they even them out.
            even = np.clip((alarms.sum() + neither - hits.sum()) / 2, 0, neither)
            values = []
            for share in {0.0, even, neither}:
                more = np.bincount([hit], [share], size), np.bincount([alarm], [neither - share], size)
                values.append(sign * _ranked(metric, hits + more[0], alarms + more[1]))
            return min(values)

        return sign * _least(at, len(unlabelled))


def _far_end(values: NDArray[Any], low: float, high: float) -> Floats:
    return np.where(values > (low + high) / 2, low, high)


def _ranked(metric: RankMetric, positives: NDArray[Any], negatives: NDArray[Any]) -> float:
    """From the weight of each class at each rank, highest score first."""
    held = positives + negatives > 0
    hits, alarms = (np.append(0.0, weights[held].cumsum()) for weights in (positives, negatives))
    return metric.compute(Ranking(np.zeros(0, bool), np.zeros(0, np.int32), hits, alarms, (0, 0)))[0]


def _least(function: Callable[[int], float], last: int) -> float:
    """Its least value from 0 to `last`, on a grid that closes in."""
    values: dict[int, float] = {}
    start, stop = 0, last
    for _ in range(_ROUNDS):
        cuts = np.unique(np.linspace(start, stop, _CUTS).round().astype(int)).tolist()
        values |= {cut: function(cut) for cut in cuts if cut not in values}
        best = cuts.index(min(cuts, key=values.__getitem__))
        start, stop = cuts[max(best - 1, 0)], cuts[min(best + 1, len(cuts) - 1)]
    return min(values.values())
