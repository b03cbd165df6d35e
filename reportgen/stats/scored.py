"""Predictions beside outcomes, in the form that the metrics need."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.table import Table
from reportgen.results import Estimate, ModelInfo, Task
from reportgen.stats import weighted
from reportgen.stats.intervals import Sandwich, proportion
from reportgen.stats.weighted import Clusters, Weights, pick, shares, total, total_weight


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

    def class_shares(self, labels: NDArray[Any]) -> Floats:
        classes = 2 if self.task == "binary" else self.predicted.shape[1]
        return shares(labels, self.weights, classes)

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
        counts=model.counts or table.exposure is not None,
        predicted=predictions[rows],
        observed=observed,
        decided=decided,
        weights=pick(table.weights, rows),
        exposure=pick(table.exposure, rows),
        entities=pick(table.entities, rows),
    )
