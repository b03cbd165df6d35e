"""SHAP values as every method returns them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.explain.route import Route

Method = Literal["tree", "interventional", "linear", "exact", "permutation", "kernel"]
Treatment = Literal["one_each", "grouped", "summed"]
Positions = NDArray[np.intp]

IDLE = 1e-13  # of the largest margin


@dataclass(frozen=True, eq=False)
class Values:
    """Contributions to the model's margins."""

    method: Method
    contributions: Floats  # (rows, inputs, outputs)
    base: Floats  # (outputs,)
    errors: Floats | None = None  # standard errors of estimated contributions
    background_rows: int | None = None
    encoded_columns: Treatment = "one_each"
    single_precision: bool = False  # the method itself rounds to float32

    def __len__(self) -> int:
        return len(self.contributions)

    def __getitem__(self, rows: slice) -> "Values":
        errors = None if self.errors is None else self.errors[rows]
        return replace(self, contributions=self.contributions[rows], errors=errors)

    def by_row(self) -> list["Values"]:
        return [self[row : row + 1] for row in range(len(self))]

    @property
    def totals(self) -> Floats:
        return np.asarray(self.base + self.contributions.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Explained:
    summary: Values  # of the table's first rows
    cases: list[Values]  # one row each, since some may be exact and others not
    notes: list[str]


def joined(parts: list[Values]) -> Values:
    """The rows of several results on one background, end to end, without their errors."""
    return replace(
        parts[0], contributions=np.concatenate([part.contributions for part in parts]), errors=None
    )


def without_rounding(values: Values) -> Values:
    """An input whose values are all mere rounding gets zeros, or a constant model would rely on it."""
    is_idle = np.abs(values.contributions).max(axis=0) <= IDLE * np.abs(values.totals).max()
    return replace(values, contributions=np.where(is_idle, 0.0, values.contributions))


def from_replicates(replicates: Floats) -> tuple[Floats, Floats]:
    """The mean of independent estimates along the first axis, and its standard error."""
    return replicates.mean(axis=0), replicates.std(axis=0, ddof=1) / np.sqrt(len(replicates))


def column_treatment(route: Route, several: Treatment) -> Treatment:
    """`several` if some input is encoded as several columns."""
    inputs = route.column_inputs
    is_split = inputs is not None and len(np.unique(inputs)) < len(inputs)
    return several if is_split else "one_each"


def summed(by_column: Values, route: Route) -> Values:
    """Add the values of each input's encoded columns."""
    assert route.column_inputs is not None
    rows, _, outputs = by_column.contributions.shape
    by_input = np.zeros((rows, len(route.model.inputs), outputs))
    for column, input_position in enumerate(route.column_inputs):
        by_input[:, input_position] += by_column.contributions[:, column]
    return replace(by_column, contributions=by_input, encoded_columns=column_treatment(route, "summed"))
