"""Stress scenarios: changes to the inputs of every row."""

import math
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_serializer, model_validator

from reportgen.common.errors import suggest
from reportgen.common.names import find, fold
from reportgen.config.base import Section, Text

MOST_SCENARIOS = 200
Operation = Literal["times", "plus", "set"]


class Change(Section):
    times: float | None = None
    """Multiplies a number: 0.9 is a fall of 10%. A missing value stays missing."""
    plus: float | None = None
    """Is added to a number, in its own unit. A missing value stays missing."""
    set: Text | None = None
    """The value for every row: a number, a category, a date, or `null` for missing."""

    @model_validator(mode="before")
    @classmethod
    def _one_operation(cls, written: Any) -> Any:
        if not isinstance(written, dict | cls):
            raise ValueError("say how it changes, as in `{times: 0.9}`, `{plus: 2}` or `{set: 0}`")
        return written

    @field_validator("times", "plus", mode="before")
    @classmethod
    def _is_a_number(cls, written: Any) -> Any:
        if written is None or isinstance(written, bool):
            raise ValueError("give a number")
        return written

    @field_validator("set", mode="before")
    @classmethod
    def _nan_is_missing(cls, written: Any) -> Any:
        return None if isinstance(written, float) and math.isnan(written) else written

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("give exactly one of `times`, `plus` and `set`")
        return self

    @model_serializer
    def _as_written(self) -> dict[str, float | str | None]:
        """`set: null` is a change, and must not pass for a default."""
        return {self.operation: getattr(self, self.operation)}

    @property
    def operation(self) -> Operation:
        return "times" if self.times is not None else "plus" if self.plus is not None else "set"


class ScenarioConfig(Section):
    keeps_null = True

    name: Text
    """Its name in the card."""
    change: Annotated[dict[Text, Change], Field(min_length=1)]
    """For each input that changes, one of `times`, `plus` and `set`."""

    @field_validator("name")
    @classmethod
    def _is_not_blank(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("give the scenario a name")
        return name


def _named_apart(scenarios: list[ScenarioConfig]) -> list[ScenarioConfig]:
    times = Counter(fold(each.name) for each in scenarios)
    for each in scenarios:
        if times[fold(each.name)] > 1:
            raise ValueError(f"two scenarios are named {each.name!r}. Rename one")
    return scenarios


Scenarios = Annotated[list[ScenarioConfig], Field(max_length=MOST_SCENARIOS), AfterValidator(_named_apart)]


def check_scenario_exists(name: str | None, scenarios: list[ScenarioConfig]) -> None:
    """For a check that limits the shift of this scenario, or else of all."""
    names = [each.name for each in scenarios]
    if not names:
        raise ValueError("a check limits `scenario_shift`, but there are no `scenarios`. Add one")
    if name and find(name, names) is None:
        raise ValueError(f"a check names the scenario {name!r}, which is not listed. {suggest(name, names)}")
