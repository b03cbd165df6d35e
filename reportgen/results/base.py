"""Types that every part of the results shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Level = bool | int | float | str
Value = Level | None  # a feature's raw value: None is missing, and a date is ISO text
Kind = Literal["numeric", "categorical", "date", "text"]
Task = Literal["regression", "binary", "multiclass"]
Scale = Literal["probability", "log_odds", "log", "margin", "response"]


class Result(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
        protected_namespaces=(),
    )


class Estimate(Result):
    """A value with its 95% interval."""

    value: float | None
    """None when there is too little data."""
    low: float | None = None
    high: float | None = None
    rows: int


class Bin(Result):
    """A range of an ordered column, one level, the pooled rare levels, or the missing values."""

    kind: Literal["range", "level", "other", "missing", "unseen"]
    label: str
    level: Value = None
    low: float | str | None = None
    high: float | str | None = None
