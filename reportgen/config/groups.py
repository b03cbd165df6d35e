"""The groups to compare."""

from contextlib import suppress
from datetime import date, datetime, time
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.base import Section, Text


def as_day(text: str) -> date | None:
    """
    >>> as_day("2025-07"), as_day("2025-07-31"), as_day("20250731")
    (datetime.date(2025, 7, 1), datetime.date(2025, 7, 31), None)
    """
    for form in ("%Y-%m-%d", "%Y-%m"):
        with suppress(ValueError):
            return datetime.strptime(text, form).date()
    return None


def _as_edge(written: Any) -> float | date:
    if isinstance(written, datetime) and written.time() == time():
        written = written.date()
    with suppress(ValueError):
        return as_day(str(written)) or float(str(written))
    raise ValueError(f"{str(written)!r} is neither a number nor a date. Write a date as 2025-07-31")


Edge = Annotated[float | date, BeforeValidator(_as_edge)]


class GroupConfig(Section):
    short_form = "name"

    name: Text
    """A column of the data; it need not be a model input."""
    bands: Annotated[list[Edge], Field(min_length=1, max_length=50)] | None = None
    """The numbers or dates at which the column's bands start. Default: quartiles."""
    reference: Text | None = None
    """The group that others are compared with. Default: the most favoured."""

    @property
    def has_date_bands(self) -> bool:
        return any(isinstance(edge, date) for edge in self.bands or ())

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if len({isinstance(edge, date) for edge in self.bands or ()}) > 1:
            raise ValueError("`bands` mixes numbers and dates. Write each date as 2025-07-31")
        return self
