"""Predictions beside outcomes, in the form that the metrics need."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen import limits
from reportgen.audit.stats.intervals import pick, total, total_weight
from reportgen.core.bins import NO_BIN, Binning, Codes, is_ordered
from reportgen.core.model import Floats
from reportgen.core.table import Table
from reportgen.core.weighted import Weights
from reportgen.results import ModelInfo, Task

EDGE_ROWS = 200_000  # enough to place the edges of bins; every row is then counted into them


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
        )

    @property
    def has_scale(self) -> bool:
        """Whether a prediction can be set against the outcome, which a decision function's cannot."""
        return self.probabilities or self.task == "regression"

    def expected(self) -> Floats:
        return self.predicted if self.exposure is None else self.predicted * self.exposure

    def mean(self, values: NDArray[Any]) -> float:
        return total(values, self.weights) / total_weight(len(self), self.weights)

    def amount(self) -> float:
        """The total weight, times any exposure."""
        if self.exposure is None:
            return total_weight(len(self), self.weights)
        return total(self.exposure, self.weights)

    def level(self) -> float:
        """The mean outcome, per unit of any exposure."""
        return total(self.observed, self.weights) / self.amount()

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

    def outputs(self, model: ModelInfo) -> Iterator[tuple[str | None, "Scored"]]:
        """Each reported output as a problem with one score."""
        for position, output in enumerate(model.outputs):
            yield output, self.against_rest(position) if self.task == "multiclass" else self

    def without_skill(self) -> "Scored":
        """The same rows under a model that gives each the average outcome."""
        average = self.class_shares(self.observed) if self.task == "multiclass" else self.level()
        return replace(self, predicted=np.broadcast_to(average, self.predicted.shape))


def labelled_rows(table: Table) -> NDArray[np.bool_] | slice:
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
    )


def shares(codes: NDArray[Any], weights: Weights, bins: int) -> Floats:
    totals = np.bincount(codes, weights, bins)
    return np.asarray(totals / totals.sum())


def members(codes: Codes) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each code that occurs, with the positions that hold it."""
    order = np.argsort(codes, kind="stable")
    start = 0
    for code, stop in enumerate(np.cumsum(np.bincount(codes))):
        if stop > start:
            yield code, order[start:stop]
        start = stop


def binned(
    values: pd.Series | Floats,
    weights: Weights,
    *,
    most: int,
    smallest: int = limits.SMALLEST_SHOWN,
    as_levels: bool = False,
) -> tuple[Binning, Codes]:
    """Bins and every row's code. A table's first rows are a random sample, so they can place the edges."""
    column = pd.Series(values, copy=False)
    if len(column) > EDGE_ROWS and is_ordered(column) and not as_levels:
        head = slice(EDGE_ROWS)
        fewest = max(smallest * EDGE_ROWS // len(column), limits.SMALLEST_SHOWN)
        binning = Binning.fit(column.iloc[head], pick(weights, head), most=most, smallest=fewest)
        binning = binning.including("missing") if column.hasnans else binning
        codes = binning.codes(column)
        if codes.min() != NO_BIN:
            return binning, codes
    binning = Binning.fit(column, weights, most=most, smallest=smallest, as_levels=as_levels)
    return binning, binning.codes(column)
