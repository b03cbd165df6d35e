"""The rating scale."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from reportgen.common import names
from reportgen.common.errors import listing, suggest
from reportgen.config.base import Section, Text

MOST_GRADES = 50


def _without_percent(written: Any) -> Any:
    if isinstance(written, str) and written.rstrip().endswith("%"):
        with suppress(InvalidOperation):
            return float(Decimal(written.rstrip()[:-1]) / 100)
    return written


def _as_cuts(written: Any) -> Any:
    return [written] if isinstance(written, str | int | float) else written


Number = Annotated[float, BeforeValidator(_without_percent), WithJsonSchema({"type": ["number", "string"]})]
Cuts = Annotated[list[Number], BeforeValidator(_as_cuts), Field(min_length=1, max_length=MOST_GRADES - 1)]


class GradesConfig(Section):
    short_form = "column"

    column: Text | None = None
    """The column that holds each row's grade; it need not be a model input."""
    cuts: Cuts | None = None
    """In place of `column`: the scores at which grades meet. A score on a cut goes with the higher scores."""
    order: Annotated[list[Text], Field(min_length=2, max_length=MOST_GRADES)] | None = None
    """The grades from the best to the worst. With `cuts` it names them; by default they are 1, 2, 3."""
    rates: dict[Text, Number] | list[Number] | None = None
    """A master scale: each grade's rate, by name or in order. Default: the mean prediction of its rows."""

    @property
    def names(self) -> list[str] | None:
        """The grades in order, if the author lists them."""
        if self.order is None and isinstance(self.rates, dict):
            return sorted(self.rates, key=self.rates.__getitem__)
        return self.order

    @property
    def master_scale(self) -> list[float] | None:
        """`rates` in the order of the grades."""
        if not isinstance(self.rates, dict):
            return self.rates
        listed = list(self.rates)
        return [self.rates[names.find_label(name, listed) or name] for name in self.names or ()]

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (self.column is None) == (self.cuts is None):
            raise ValueError("give either `column`, which holds the grades, or `cuts` on the score")
        if self.cuts and sorted(set(self.cuts)) not in (self.cuts, self.cuts[::-1]):
            raise ValueError("`cuts` must rise or fall throughout, with none given twice. Sort them")
        for name, times in Counter(self.order or ()).items():
            if times > 1:
                raise ValueError(f"`order` lists {name!r} twice. Remove one")
        if self.rates is not None:
            self._check_rates(self.rates)
        return self

    def _check_rates(self, rates: dict[str, float] | list[float]) -> None:
        if not 2 <= len(rates) <= MOST_GRADES:
            raise ValueError(f"`rates` needs one rate for each grade, and from 2 to {MOST_GRADES} grades")
        for rate in rates.values() if isinstance(rates, dict) else rates:
            if not 0 <= rate <= 1:
                remedy = (
                    f"If you mean {rate:g}%, write each rate with its % sign" if rate > 1 else "Correct it"
                )
                raise ValueError(f"`rates` holds {rate:g}, but a rate lies from 0 to 1. {remedy}")
        if self.order is None:
            if isinstance(rates, list) and self.column:
                raise ValueError("a list of `rates` needs `order`, to say whose they are. Add it")
        elif isinstance(rates, list):
            if len(rates) != len(self.order):
                raise ValueError(
                    f"`order` has {len(self.order)} grades and `rates` {len(rates)}. Give one rate for each"
                )
        else:
            for name in rates:
                if names.find_label(name, self.order) is None:
                    raise ValueError(
                        f"`rates` names {name!r}, which `order` lacks. {suggest(name, self.order)}"
                    )
            if lacking := [name for name in self.order if names.find_label(name, list(rates)) is None]:
                raise ValueError(f"`rates` lacks {listing(lacking)}. Give a rate for each grade")
