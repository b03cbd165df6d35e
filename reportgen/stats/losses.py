"""Each row's loss, beside the loss that is usual for a prediction like its own.

Errors are larger where the odds are even or the values are large, however good the model. Only a loss
beyond the usual one shows a weakness.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.core.arrays import Floats, Mask
from reportgen.stats.bins import binned
from reportgen.stats.intervals import Sandwich
from reportgen.stats.scored import Scored
from reportgen.stats.significance import p_above
from reportgen.stats.weighted import Clusters, Weights, effective_rows, pick, total, total_weight

WORSE = 1.25  # a weakness has at least this many times the loss of other rows


@dataclass(frozen=True, eq=False)
class Losses:
    actual: Floats  # they average to `loss_metric`; for accuracy, they are the mistakes
    usual: Floats
    weights: Weights
    entities: Clusters = None

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Losses":
        return Losses(
            self.actual[rows], self.usual[rows], pick(self.weights, rows), pick(self.entities, rows)
        )

    def ratio(self) -> Sandwich:
        return Sandwich.mean(self.actual, self.weights, self.usual, self.entities)


def loss_metric(scored: Scored) -> str:
    """The metric by which a group or a segment is judged to be weak."""
    if scored.task == "regression":
        return "mae"
    return "brier" if scored.task == "binary" and scored.probabilities else "accuracy"


def row_losses(scored: Scored) -> Losses:
    if scored.task == "regression":
        return _absolute_errors(scored)
    if loss_metric(scored) == "brier":
        chance = recalibrated(_log_odds(scored.predicted), scored.observed, scored.weights)
        usual = chance * (1 - 2 * scored.predicted) + np.square(scored.predicted)
        return Losses(scored.squared_errors(), usual, scored.weights, scored.entities)
    wrong = scored.decided != scored.observed
    if scored.task == "multiclass":
        usual = recalibrated(_confidence(scored), wrong, scored.weights)
    else:
        chance = recalibrated(scored.predicted, scored.observed, scored.weights)
        usual = np.where(scored.decided, 1 - chance, chance)
    return Losses(wrong.astype(np.float64), usual, scored.weights, scored.entities)


@dataclass(frozen=True)
class Excess:
    """A set of rows' loss against that of the rest."""

    ratio: Sandwich  # of loss to usual loss
    loss: float  # these three are totals
    usual: float
    weight: float
    units: float  # effective rows

    @classmethod
    def of(cls, rows: Losses) -> "Excess":
        loss, usual = total(rows.actual, rows.weights), total(rows.usual, rows.weights)
        units = effective_rows(len(rows.actual), rows.weights, rows.entities)
        return cls(rows.ratio(), loss, usual, total_weight(len(rows.actual), rows.weights), max(units, 2.0))

    @classmethod
    def pooled(cls, parts: list["Excess"]) -> "Excess":
        loss, usual, weight, units = np.sum(
            [(part.loss, part.usual, part.weight, part.units) for part in parts], axis=0
        ).tolist()
        return cls(Sandwich.pooled([(part.ratio, part.usual) for part in parts]), loss, usual, weight, units)

    def p_worse(self, rest: "Excess") -> float:
        excess = self.ratio.value - max(rest.ratio.value, 1.0)
        return p_above(
            excess, math.hypot(self.ratio.error, rest.ratio.error), min(self.units, rest.units) - 1
        )

    def is_much_worse(self, rest: "Excess") -> bool:
        """Both as the card shows it, and after allowing for difficulty."""
        is_higher = self.loss / self.weight >= WORSE * rest.loss / rest.weight
        return is_higher and self.ratio.value >= WORSE * rest.ratio.value


def _log_odds(chances: Floats) -> Floats:
    clipped = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.asarray(special.logit(clipped, out=clipped))


def _confidence(scored: Scored) -> Floats:
    chosen = scored.predicted[np.arange(len(scored)), scored.decided]
    if scored.probabilities:
        return _log_odds(chosen)
    lead = np.full(len(scored), np.inf)
    for position, rival in enumerate(scored.predicted.T):
        np.minimum(lead, chosen - rival, out=lead, where=scored.decided != position)
    return lead


def _bin_means(codes: NDArray[Any], weights: Weights, values: NDArray[Any]) -> Floats:
    amounts = np.bincount(codes, weights)
    sums = np.bincount(codes, values if weights is None else values * weights)
    return np.divide(sums, amounts, out=np.zeros(len(sums)), where=amounts > 0)


def recalibrated(scores: Floats, events: Mask, weights: Weights) -> Floats:
    """The chance of each event by a logistic curve of the score (Platt).

    With two parameters it absorbs miscalibration that all rows share, and cannot absorb one segment's.
    It is fitted here because importing scikit-learn's would add half a second to some models' cards.
    """
    _, codes = binned(scores, weights, most=40)
    centres, rates = _bin_means(codes, weights, scores), _bin_means(codes, weights, events)
    rows = np.bincount(codes, weights) * (1.0 if weights is None else 1 / weights.mean())
    middle = float(np.average(centres, weights=rows))
    spread = math.sqrt(np.average((centres - middle) ** 2, weights=rows)) or 1.0
    design = np.column_stack([np.ones(len(centres)), (centres - middle) / spread])
    ridge, fitted = 0.01, np.zeros(2)  # the ridge keeps a perfect separation finite
    for _ in range(50):
        chance = special.expit(design @ fitted)
        slope = design.T @ (rows * (rates - chance)) - ridge * fitted
        step = np.linalg.solve((design.T * rows * chance * (1 - chance)) @ design + ridge * np.eye(2), slope)
        fitted += step / max(1.0, np.abs(step).max())
    return np.asarray(special.expit(fitted[0] + fitted[1] / spread * (scores - middle)))


def _absolute_errors(scored: Scored) -> Losses:
    """The usual loss is the scatter of errors among like predictions, less any bias that they share."""
    expected = scored.expected()
    errors = scored.observed - expected
    _, codes = binned(expected, scored.weights, most=20, smallest=50)
    scatter = errors - _bin_means(codes, scored.weights, errors)[codes]
    filled = np.bincount(codes) > 0
    x = _bin_means(codes, scored.weights, expected)[filled]
    y = _bin_means(codes, scored.weights, np.abs(scatter, out=scatter))[filled]
    del scatter
    if len(x) > 1:  # scatter that grows towards an end keeps growing beyond the last bin's centre
        span = np.array([expected.min(), expected.max()])
        slopes = (y[[0, -1]] - y[[1, -2]]) / (x[[0, -1]] - x[[1, -2]])
        first, last = np.fmax(y[[0, -1]] + slopes * (span - x[[0, -1]]), y[[0, -1]])
        x, y = np.r_[span[0], x, span[1]], np.r_[first, y, last]
    losses = np.abs(errors, out=errors)
    # Rounding error is no loss, and a bin that happens to hold no error still has some.
    losses[losses <= 1e-6 * np.abs(expected).mean()] = 0.0
    usual = np.interp(expected, x, np.maximum(y, 0.01 * scored.mean(losses)))
    return Losses(losses, usual, scored.weights, scored.entities)
