"""Scenarios, and the decisions that noise flips."""

from typing import Literal

from reportgen.results import Estimate, Result, Value


class InputChange(Result):
    feature: str
    operation: Literal["times", "plus", "set"]
    value: Value
    """The factor, the amount or the new value."""
    outside: float = 0.0
    """The share of rows that it takes outside the range of the data, or to a value that no row holds."""
    is_unknown_to_model: bool = False
    """It sets a category that the model never saw."""


class MeanShift(Result):
    """One output's mean prediction, per unit of any exposure. Only a sample's figures have intervals."""

    output: str | None
    before: float
    after: Estimate
    shift: Estimate


class Totals(Result):
    """Sums over all rows: of exposure, and of prediction times exposure."""

    exposure_before: float
    exposure_after: float
    before: float
    after: Estimate


class Decisions(Result):
    """The share of rows given each class, in the order of the model's classes."""

    before: list[float]
    after: list[float]
    changed: Estimate


class GradeMoves(Result):
    """The share of rows in each grade, from the best to the worst, and the shares that move."""

    grades: list[str]
    before: list[float]
    after: list[float]
    worse: Estimate
    better: Estimate


class Scenario(Result):
    name: str
    mean_prediction: float | None = None
    """On the changed rows. None for a multiclass model, whose classes are in `means`, or if not measured."""
    changes: list[InputChange]
    rows: int = 0
    """Those behind its figures, before and after alike."""
    is_sample: bool = False
    rows_refused: int = 0
    """Those that the model cannot score once they are changed. They are left out."""
    not_measured: Literal["refused", "too_few_people"] | None = None
    changes_nothing: bool = False
    """No row's inputs are other than they were."""
    means: list[MeanShift] = []
    totals: Totals | None = None
    decisions: Decisions | None = None
    grades: GradeMoves | None = None


class Noise(Result):
    """How many decisions flip when the numeric inputs are slightly off."""

    flip_rate: Estimate | None = None
    not_measured: Literal["no_amounts", "refused"] | None = None
    size: float
    """The standard deviation of the noise, as a share of each input's interquartile range."""
    inputs: list[str] = []
    """Those that got noise."""


class Fields(Result):
    scenarios: list[Scenario] = []
    flat_outside_range: bool = False
    """With scenarios: the model is made of trees, which give one value beyond their last split."""
    noise: Noise | None = None
