"""Predictions beside outcomes, and the formulas that the records of `common.metrics` call."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.common.metrics import family_of
from reportgen.core.arrays import Floats, Mask
from reportgen.core.table import Table
from reportgen.results import Estimate, ModelInfo, Task
from reportgen.stats import recalibration, weighted
from reportgen.stats.deviance import actual_to_expected, deviance
from reportgen.stats.intervals import Sandwich, ends, estimate, proportion, rate, unknown
from reportgen.stats.weighted import (
    Clusters,
    Weights,
    effective_sizes,
    entity_totals,
    pick,
    shares,
    total,
    total_weight,
)

FEWEST_CASES = 10  # of the rows that a rate is taken over, or of the rarer class in a ranking
_EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows that have a target.

    `observed` and `decided` say whether it is the positive class (binary), or hold class positions
    (multiclass). Only multiclass has a second axis in `predicted`. A regression's `decided` is unused.
    """

    task: Task
    probabilities: bool
    counts: bool
    predicted: Floats
    observed: NDArray[Any]
    decided: NDArray[Any]
    weights: Weights
    exposure: Floats | None
    entities: Clusters = None
    stated_power: float | None = None  # by the model or the config
    decides: bool = True  # false for a score without a threshold, whose `decided` means nothing

    def __len__(self) -> int:
        return len(self.observed)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Scored":
        return replace(
            self,
            predicted=self.predicted[rows],
            observed=self.observed[rows],
            decided=self.decided[rows],
            weights=pick(self.weights, rows),
            exposure=pick(self.exposure, rows),
            entities=pick(self.entities, rows),
        )

    @property
    def has_scale(self) -> bool:
        """Whether a prediction can be set against the outcome, which a decision function's cannot."""
        return self.probabilities or self.task == "regression"

    @property
    def has_losses(self) -> bool:
        """Whether a single row can be judged right or wrong, and not only ranked."""
        return self.has_scale or self.decides

    @property
    def power(self) -> float:
        """Of the Tweedie deviance that judges a regression."""
        return float(self.counts) if self.stated_power is None else self.stated_power

    @property
    def family(self) -> str | None:
        return family_of(self.power) if self.task == "regression" else None

    def expected(self) -> Floats:
        return self.predicted if self.exposure is None else self.predicted * self.exposure

    def mean(self, values: NDArray[Any]) -> float:
        return float(weighted.mean(values, self.weights))

    def average(self, values: NDArray[Any], per: Floats | None = None) -> Sandwich:
        return Sandwich.mean(values, self.weights, per, self.entities)

    def share(self, hits: Mask, among: Mask | None = None) -> Estimate:
        return proportion(hits, self.weights, among, self.entities)

    def effective_rows(self, among: Mask | slice = slice(None)) -> float:
        rows = len(self.observed[among])
        return weighted.effective_rows(rows, pick(self.weights, among), pick(self.entities, among))

    def amount(self) -> float:
        """The total weight, times any exposure."""
        if self.exposure is None:
            return total_weight(len(self), self.weights)
        return total(self.exposure, self.weights)

    def mean_observed(self) -> float:
        """Per unit of any exposure."""
        return total(self.observed, self.weights) / self.amount()

    def mean_prediction(self) -> float:
        return total(self.expected(), self.weights) / self.amount()

    def outcome_spread(self) -> float:
        """What a bias is set against: the standard deviation, or where events are rare, their frequency."""
        level = self.mean_observed()
        if self.task == "binary":
            return min(level, 1 - level, 0.25) * 4 / 3
        if self.exposure is not None:
            return abs(level) * 4 / 3
        spread = math.sqrt(self.mean(np.square(self.observed - level)))
        return min(spread, abs(level) * 4 / 3) if self.observed.min() >= 0 and level > 0 else spread

    def class_shares(self, labels: NDArray[Any]) -> Floats:
        classes = 2 if self.task == "binary" else self.predicted.shape[1]
        return shares(labels, self.weights, classes)

    def positive_share(self, labels: NDArray[Any]) -> float:
        """The positive class's share of `labels`. Multiclass: the mean share of the classes that occur."""
        held = self.class_shares(labels)
        return float(held[1] if self.task == "binary" else held[self.class_shares(self.observed) > 0].mean())

    def against_rest(self, position: int) -> "Scored":
        return replace(
            self,
            task="binary",
            predicted=np.ascontiguousarray(self.predicted[:, position]),
            observed=self.observed == position,
            decided=self.decided == position,
        )

    def per_output(self) -> Iterator["Scored"]:
        """Each of the model's outputs as a problem with one score."""
        if self.task == "multiclass":
            yield from map(self.against_rest, range(self.predicted.shape[1]))
        else:
            yield self

    def without_skill(self) -> "Scored":
        """The same rows under a model that gives each the average outcome."""
        average = self.class_shares(self.observed) if self.task == "multiclass" else self.mean_observed()
        return replace(self, predicted=np.broadcast_to(average, self.predicted.shape))

    def class_sizes(self, labels: NDArray[Any], classes: int = 2) -> Floats:
        """The effective rows of each class."""
        return effective_sizes(labels, self.weights, self.entities, classes)

    def _chance_of_outcome(self) -> Floats:
        if self.task == "binary":
            return np.where(self.observed, self.predicted, 1 - self.predicted)
        return np.asarray(self.predicted[np.arange(len(self)), self.observed])

    def squared_errors(self) -> Floats:
        if self.task == "multiclass":
            squares = np.einsum("ij,ij->i", self.predicted, self.predicted)
            return np.asarray(np.maximum(squares - 2 * self._chance_of_outcome() + 1, 0.0))
        errors: Floats = self.expected() - self.observed
        return np.square(errors, out=errors)

    def poisson_deviance(self) -> Estimate:
        """Undefined where a count is negative, or was predicted to be impossible."""
        return self.average(self.deviances(1.0)).skewed()

    def deviances(self, power: float) -> Floats:
        return deviance(self.observed, self.expected(), power, self.exposure)

    def mean_deviance(self, power: float) -> Estimate:
        """Per unit of any exposure, so a total with an exposure equals a rate with that weight."""
        return self.average(self.deviances(power), self.exposure).skewed()

    def deviance_explained(self) -> Estimate:
        """The flat rate minimises its own deviance, so that it is estimated adds nothing to the error."""
        if np.allclose(self.observed, (flat := self.without_skill()).expected(), rtol=1e-9, atol=0):
            return unknown(len(self))
        value, low, high = ends(
            self.average(self.deviances(self.power), flat.deviances(self.power)).on_log_scale()
        )
        return estimate(1 - value, 1 - high, 1 - low, len(self))

    def actual_to_expected(self) -> Estimate:
        return actual_to_expected(
            self.observed, self.expected(), self.weights, self.entities, counts=self.counts
        )

    def mae(self) -> Estimate:
        return self.average(np.abs(self.expected() - self.observed)).skewed()

    def log_loss(self) -> Estimate:
        chance = np.clip(self._chance_of_outcome(), _EPSILON, 1 - _EPSILON)
        return self.average(-np.log(chance)).skewed()

    def brier(self) -> Estimate:
        highest = 1.0 if self.task == "binary" else 2.0
        return self.average(self.squared_errors()).skewed(highest)

    def rmse(self) -> Estimate:
        value, low, high = map(math.sqrt, ends(self.average(self.squared_errors()).skewed()))
        return estimate(value, low, high, len(self))

    def r2(self) -> Estimate:
        if self.observed.min() == self.observed.max():
            return unknown(len(self))
        spread = np.square(self.observed - self.mean(self.observed))
        value, low, high = ends(self.average(self.squared_errors(), spread).on_log_scale())
        return estimate(1 - value, 1 - high, 1 - low, len(self))

    def hit_rate(self, by: NDArray[np.int16]) -> Estimate:
        """The share of right decisions among each class of `by`, averaged over the classes that occur."""
        right = self.decided == self.observed
        if self.task == "binary":
            return self.share(right, by.astype(bool, copy=False))
        classes = self.predicted.shape[1]
        present = self.class_shares(self.observed) > 0
        totals = np.bincount(by, self.weights, classes)
        scale = np.divide(present, totals, out=np.zeros(classes), where=totals > 0)
        rates = np.bincount(by, right if self.weights is None else right * self.weights, classes) * scale
        influence = (right - rates[by]) * (scale / present.sum())[by]
        macro = Sandwich.of(float(rates[present].mean()), influence, self.weights, self.entities)
        # A class of a few rows, all right or all wrong, shows no variance. Add one of each.
        cases = self.class_sizes(by, classes)
        smoothed = (rates * cases + 1) / (cases + 2)
        counted = (scale > 0) & (self.entities is None or cases < 3 * FEWEST_CASES)
        least = math.sqrt((smoothed * (1 - smoothed) / (cases + 2))[counted].sum()) / present.sum()
        return replace(macro, error=max(macro.error, least)).bounded(self.effective_rows())

    def estimate_mean_prediction(self) -> Estimate:
        return mean_prediction(
            self.predicted, self.weights, self.exposure, self.entities, probabilities=self.probabilities
        )

    def estimate_mean_observed(self) -> Estimate:
        if self.task == "binary":
            return self.share(self.observed)
        if self.counts:
            return rate(self.observed, self.weights, self.exposure, self.entities)
        mean = self.average(self.observed, self.exposure)
        return mean.skewed() if self.power > 1 and self.observed.min() >= 0 else mean.symmetric()

    def calibration_slope(self) -> Sandwich:
        return self.fitted(*recalibration.slope(self.predicted, self.observed, self.weights))

    def calibration_intercept(self) -> Sandwich:
        return self.fitted(*recalibration.intercept(self.predicted, self.observed, self.weights))

    def fitted(self, value: float, influence: Floats) -> Sandwich:
        return Sandwich.of(value, influence, self.weights, self.entities)

    def claimed_variance(self) -> float:
        """The binomial or Poisson variance of the weighted total of events, if the predictions are right."""
        expected = np.maximum(self.expected(), 0.0)
        variances = expected * (1 - expected) if self.task == "binary" else expected
        if self.weights is not None:
            variances *= np.square(self.weights)
        if self.entities is not None and self.observed.min() == self.observed.max():
            # With no event, nothing shows how alike an entity's rows are. They may be copies.
            return float(np.square(entity_totals(self.entities, np.sqrt(variances))).sum())
        return float(variances.sum())

    def plain_error(self) -> Sandwich:
        """Predicted minus observed, with the standard error that the rows show."""
        return self.average(self.expected() - self.observed, self.exposure)

    def mean_error(self) -> Sandwich:
        """The same, but where events are rare their absence does not pass for precision."""
        mean = self.plain_error()
        if self.task == "regression" and not self.counts:
            return mean
        claimed = math.sqrt(self.claimed_variance()) / self.amount()
        if mean.error >= claimed:
            return mean
        return replace(mean, error=claimed, freedom=max(self.effective_rows(), 1.0))


def mean_prediction(
    predicted: Floats,
    weights: Weights,
    exposure: Floats | None,
    entities: Clusters = None,
    *,
    probabilities: bool,
) -> Estimate:
    """It takes arrays, since it needs no target."""
    mean = Sandwich.mean(predicted if exposure is None else predicted * exposure, weights, exposure, entities)
    return mean.symmetric(0.0, 1.0) if probabilities else mean.symmetric()


def labelled_rows(table: Table) -> Mask | slice:
    if table.target is None:
        return slice(0)
    absent = np.isnan(table.target)
    return ~absent if absent.any() else slice(None)


def score(table: Table, model: ModelInfo, rows: NDArray[Any] | slice) -> Scored | None:
    """The labelled rows of the table, if there are any."""
    observed: NDArray[Any] = np.zeros(0) if table.target is None else table.target[rows]
    if not len(observed):
        return None
    decided: NDArray[Any] = (
        np.zeros(len(observed), bool) if table.decisions is None else table.decisions[rows]
    )
    if model.task == "binary":
        positive = model.classes.index(str(model.outputs[0]))
        observed, decided = observed == positive, decided == positive
    elif model.task == "multiclass":
        observed = observed.astype(np.int16)
    predictions = table.predictions if model.task == "multiclass" else table.predictions[:, 0]
    return Scored(
        task=model.task,
        probabilities=model.scale == "probability" and model.task != "regression",
        counts=model.counts or (table.exposure is not None and model.power is None),
        stated_power=model.power,
        decides=table.decisions is not None,
        predicted=predictions[rows],
        observed=observed,
        decided=decided,
        weights=pick(table.weights, rows),
        exposure=pick(table.exposure, rows),
        entities=pick(table.entities, rows),
    )
