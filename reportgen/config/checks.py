"""The author's limits."""

import math
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from reportgen.common import limits
from reportgen.common.errors import suggest
from reportgen.common.metrics import METRICS, Metric
from reportgen.config.base import OneOrMore, Section, Text

_ALSO_BY_PERIOD = ("psi", "score_psi", "disparity")

_ROUNDING = 1e-12  # 0.7 - 0.75 must not break a limit of -0.05


def room_within(value: float, low: float | None, high: float | None) -> float:
    """The distance to the nearer limit; negative beyond it."""
    sides = [(sign, limit) for sign, limit in ((1, low), (-1, high)) if limit is not None]
    return min((sign * (value - limit) + _ROUNDING * abs(limit) for sign, limit in sides), default=math.inf)


def _as_levels(written: Any) -> Any:
    return [written] if isinstance(written, str | int | float) else written


Levels = Annotated[
    list[float],
    Field(min_length=1, max_length=2),
    BeforeValidator(_as_levels, json_schema_input_type=float | list[float]),
]


class Waiver(Section):
    reason: Annotated[str, Field(pattern=r"\S")]
    """Why the failure is accepted."""
    expires: date
    """The last day on which it holds, in UTC."""
    covers: Annotated[list[Text], OneOrMore] = []
    """The group columns or inputs whose breach it accepts. Default: the one that first broke the limit."""
    min: float | None = None
    """The lowest value that it accepts. Default: the first failing value, less its sampling error."""
    max: float | None = None
    """The highest value that it accepts. Default: the first failing value, plus its sampling error."""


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
    metric: Annotated[str, Field(json_schema_extra={"enum": list(METRICS)})]
    """What is limited."""
    min: float | None = None
    """The lowest value that passes."""
    max: float | None = None
    """The highest value that passes. For `monotone`, the share of rows, by default 0."""
    warn: Levels | None = None
    """From here to the limit the check passes, but shows amber. With both limits: `[low, high]`."""
    scope: Literal["overall", "worst_group", "change", "challenger", "latest_period", "worst_period"] = (
        "overall"
    )
    """`change` limits this run's value minus the baseline's; `challenger`, its value minus the model's."""
    group: Text | None = None
    """For `disparity` and `worst_group`: one of `groups`. Default: each of them."""
    small_groups: Literal["error", "ignore"] = "error"
    """`ignore` lets a check pass although some groups, periods or classes have too few rows to judge."""
    incomplete_rows: Literal["error", "ignore"] = "error"
    """`ignore` lets the check be decided although rows without a score, outcome or date could overturn it."""
    feature: Text | None = None
    """For `psi`, `monotone` and `importance_share`: one input. Default: the worst."""
    scenario: Text | None = None
    """For `scenario_shift`: the name of one of `scenarios`. Default: the worst."""
    name: Text | None = None
    """Its name in the card."""
    waiver: Waiver | None = None
    """Accepts a failure for a time."""

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, metric: str) -> str:
        if metric not in METRICS:
            raise ValueError(f"there is no metric {metric!r}. {suggest(metric, METRICS)}")
        return metric

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.min is None and self.highest is None:
            raise ValueError("give `min` or `max`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass. Swap them")
        if self.feature and self.record.describes != "input":
            raise ValueError(f"`feature` does not apply to {self.metric}. Remove it")
        if self.scenario and self.metric != "scenario_shift":
            raise ValueError(f"`scenario` does not apply to {self.metric}. Remove it")
        if self.scope != "overall" and self.record.describes != "rows":
            if self.metric not in _ALSO_BY_PERIOD:
                raise ValueError(f"`scope` does not apply to {self.metric}. Remove it")
            if not self.is_by_period:
                raise ValueError(
                    f"`scope` does not apply to {self.metric}, unless it is `latest_period` or "
                    "`worst_period`. Remove it"
                )
        if self.group and not self.is_by_group:
            raise ValueError("`group` needs `scope: worst_group`")
        if self.waiver:
            self._check_waiver(self.waiver)
        if problem := self.out_of_range(*self.record.bounds):
            raise ValueError(problem)
        if self.warn:
            self._check_warn(self.warn)
        return self

    def _check_warn(self, warn: list[float]) -> None:
        low, high = self.min, self.highest
        if low is not None and high is not None:
            if len(warn) == 1:
                raise ValueError(
                    "this check has two limits, so `warn` needs two levels. Write `warn: [low, high]`, and "
                    "repeat the limit on a side that needs no amber band"
                )
            if not low <= warn[0] <= warn[1] <= high or warn == [low, high]:
                raise ValueError(
                    f"`warn` must lie inside the limits of {low:g} and {high:g}, the lower level first. "
                    "Correct it"
                )
        elif len(warn) == 2:
            raise ValueError("this check has one limit, so `warn` takes one number. Remove the other")
        elif low is not None and warn[0] <= low:
            raise ValueError(f"`warn` must be above `min` ({low:g}), as amber comes before failing. Raise it")
        elif high is not None and warn[0] >= high:
            raise ValueError(
                f"`warn` must be below `max` ({high:g}), as amber comes before failing. Lower it"
            )

    def _check_waiver(self, waiver: Waiver) -> None:
        if waiver.covers and not self.is_by_group and self.record.describes != "input":
            raise ValueError(
                "`waiver.covers` names group columns or inputs, and this check has none. Remove it"
            )
        if waiver.min is not None and (self.min is None or waiver.min > self.min):
            raise ValueError(
                "`waiver.min` accepts nothing unless it is below the check's own `min`. Lower it"
            )
        if waiver.max is not None and (self.highest is None or waiver.max < self.highest):
            raise ValueError(
                "`waiver.max` accepts nothing unless it is above the check's own `max`. Raise it"
            )

    @property
    def record(self) -> Metric:
        return METRICS[self.metric]

    @property
    def highest(self) -> float | None:
        """`max`, or else the metric's default."""
        return self.record.default_max if self.max is None else self.max

    @property
    def is_by_group(self) -> bool:
        return self.record.describes == "group" or self.scope == "worst_group"

    @property
    def is_difference(self) -> bool:
        return self.scope in ("change", "challenger")

    @property
    def is_by_period(self) -> bool:
        return self.scope in ("latest_period", "worst_period")

    def out_of_range(self, low: float, high: float) -> str | None:
        """What is wrong, if a limit lies outside these values that the metric can take."""
        what = self.metric
        if self.is_difference:
            what, low, high = (
                f"a {'change' if self.scope == 'change' else 'difference'} in {what}",
                low - high,
                high - low,
            )
        given = {"min": self.min, "max": self.max}
        if self.waiver:
            given |= {"waiver.min": self.waiver.min, "waiver.max": self.waiver.max}
        for key, limit in [*given.items(), *(("warn", level) for level in self.warn or ())]:
            if limit is not None and not low <= limit <= high:
                side = f"below {low:g}" if limit < low else f"above {high:g}"
                is_percent = math.isfinite(high - low) and low <= limit / 100 <= high
                remedy = f"If you mean {limit:g}%, write {limit / 100:g}" if is_percent else "Correct it"
                return f"`{key}` is {limit:g}, but {what} is never {side}. {remedy}"
        return None
