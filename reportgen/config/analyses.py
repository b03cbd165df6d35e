"""What to compute."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.common import limits
from reportgen.common.metrics import FAMILY_POWERS
from reportgen.config.base import OneOrMore, Section, Text

DEFAULT_ROWS = 1000
RowCount = Annotated[int, Field(ge=1, le=limits.EXPLAINED_ROWS)]


class OutcomeConfig(Section):
    short_form = "label"

    label: Text | None = None
    """What is predicted, as a noun: `default`, `house value`. For a binary model, the positive class."""
    unit: Text | None = None
    """The unit of a regression's predictions."""
    favourable: Text | None = None
    """The class that people want, or `high` or `low` for regression. Disparity ratios need it."""
    family: Literal["gaussian", "poisson", "gamma", "tweedie"] | None = None
    """The distribution whose deviance judges a regression, where the model does not say."""
    power: Annotated[float, Field(ge=1, le=10)] | None = None
    """The variance power of `family: tweedie`: between 1 and 2 for amounts that are often zero."""

    @model_validator(mode="after")
    def _power_goes_with_tweedie(self) -> Self:
        if self.power is not None and self.family != "tweedie":
            raise ValueError("`power` belongs to `family: tweedie`. Set that, or remove `power`")
        return self

    @property
    def stated_power(self) -> float | None:
        return FAMILY_POWERS.get(self.family or "", self.power)


class FeatureConfig(Section):
    short_form = "name"

    name: Text
    """A model input."""
    label: Text | None = None
    """Its name in the card."""
    unit: Text | None = None
    """Its unit."""
    monotone: Literal["increasing", "decreasing"] | None = None
    """The direction that every row's prediction should follow."""
    categorical: bool = False
    """Show a column of numeric codes as categories."""


class PdpConfig(Section):
    grid: Literal["percentile", "equal"] = "percentile"
    """Grid values at equal shares of the rows, or at equal distances."""
    points: Annotated[int, Field(ge=2, le=limits.GRID_POINTS)] = 20
    """The most grid values, or categories, on a curve."""
    rows: RowCount | None = None
    """Rows to average over. Default: 1,000, or fewer where `max_predictions` allows no more."""


class InteractionsConfig(Section):
    pairs: Annotated[list[tuple[Text, Text]], Field(max_length=limits.PAIRS)] | None = None
    """The pairs to draw. Default: the strongest."""
    top: Annotated[int, Field(ge=0, le=limits.PAIRS)] = 3
    """How many of the strongest pairs to draw."""


class ShapConfig(Section):
    method: Literal["auto", "tree", "interventional", "linear", "exact", "permutation", "kernel"] = "auto"
    """`auto` takes `tree` or `linear` where it can, else `exact` for few inputs, else an estimate."""
    rows: RowCount | None = None
    """Rows to explain. Default: 1,000, or fewer where `max_predictions` allows no more."""
    background: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """Rows that stand in for absent features, for every method but `tree`."""


class SamplesConfig(Section):
    rows: Annotated[list[Text], OneOrMore, Field(max_length=limits.SAMPLE_CASES)] | None = None
    """0-based data rows, or values of `data.id`. Default: typical, highest, lowest and most wrong."""
