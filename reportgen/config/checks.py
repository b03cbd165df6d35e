"""The author's limits."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen import limits
from reportgen.config.base import Section, Text
from reportgen.errors import suggest
from reportgen.wording import METRIC_LABELS

PER_FEATURE = ("psi", "monotone", "importance_share")
NOT_PERFORMANCE = (*PER_FEATURE, "score_psi", "disparity")


class Waiver(Section):
    reason: Annotated[str, Field(pattern=r"\S")]
    """Why the failure is accepted."""
    expires: date
    """The last day on which it holds, in UTC."""


class Thresholds(Section):
    disparity: Annotated[float, Field(gt=0, le=1)] = 0.8
    """A disparity ratio below this is a finding."""
    drift: Annotated[float, Field(gt=0)] = 0.1
    """The PSI from which drift is moderate."""
    large_drift: Annotated[float, Field(gt=0)] = 0.25
    """The PSI from which drift is large."""
    group_rows: Annotated[int, Field(ge=limits.SMALLEST_SHOWN)] = 30
    """The fewest rows on which a group or a check is judged."""

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.drift > self.large_drift:
            raise ValueError(f"`drift` is above `large_drift` ({self.large_drift}). Raise `large_drift`")
        return self


class CheckConfig(Section):
    metric: Annotated[str, Field(json_schema_extra={"enum": list(METRIC_LABELS)})]
    """What is limited."""
    min: float | None = None
    """The lowest value that passes."""
    max: float | None = None
    """The highest value that passes. For `monotone`, the share of rows, by default 0."""
    scope: Literal["overall", "worst_group", "change"] = "overall"
    """`change` limits this run's value minus the previous run's."""
    group: Text | None = None
    """For `disparity` and `worst_group`: one of `groups`. Default: each of them."""
    small_groups: Literal["error", "ignore"] = "error"
    """`ignore` lets a check on groups pass although some have too few rows to judge."""
    feature: Text | None = None
    """For `psi`, `monotone` and `importance_share`: one input. Default: the worst."""
    name: Text | None = None
    """Its name in the card."""
    waiver: Waiver | None = None
    """Accepts a failure for a time."""

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, metric: str) -> str:
        if metric not in METRIC_LABELS:
            raise ValueError(f"there is no metric {metric!r}. {suggest(metric, METRIC_LABELS)}")
        return metric

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.min is None and self.max is None and self.metric != "monotone":
            raise ValueError("give `min` or `max`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass. Swap them")
        if self.feature and self.metric not in PER_FEATURE:
            raise ValueError(f"`feature` does not apply to {self.metric}. Remove it")
        if self.scope != "overall" and self.metric in NOT_PERFORMANCE:
            raise ValueError(f"`scope` does not apply to {self.metric}. Remove it")
        if self.group and self.metric != "disparity" and self.scope != "worst_group":
            raise ValueError("`group` needs `scope: worst_group`")
        return self
