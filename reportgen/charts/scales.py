"""Value axes: a range that does not mislead, and ticks that are written in full."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, Self

import numpy as np

from reportgen.charts.spec import Span
from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.prose.formatter import Formatter
from reportgen.results import Scale, Value

Form = Literal["number", "whole", "percent", "points", "date"]
_SUFFIXES = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"))
_FAR = 8  # times the usual contribution
# Dates such as 9999-12-31 stand for "never", and ticks near them would leave the calendar.
_EARLIEST, _LATEST = datetime(1000, 1, 1), datetime(9000, 1, 1)


def form_of_amounts(scale: Scale) -> Form:
    return "points" if scale == "probability" else "number"


def numbers(values: Sequence[Value]) -> Floats:
    """Ordered values as numbers: a date in days, and a missing value as NaN."""
    return np.array(
        [_days(datetime.fromisoformat(v)) if isinstance(v, str) else v for v in values], dtype=float
    )


def _days(moment: datetime) -> float:
    from matplotlib.dates import date2num

    return float(date2num(moment))  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class ValueAxis:
    low: float
    high: float
    title: str
    form: Form = "number"
    bend: float | None = None  # the scale is even up to about this size, and logarithmic beyond
    separators: bool = True  # of thousands
    names: tuple[tuple[float, str], ...] = ()  # of codes, ascending
    has_numbers: bool = True  # some of its values have no name

    @classmethod
    def around(cls, span: Span, title: str, form: Form = "number", *, margin: float = 0.05) -> Self:
        low, high = span
        pad = margin * (high - low) if high > low else 1 if form in ("whole", "date") else abs(low) / 10 or 1
        return cls(low - pad, high + pad, title, form)

    @classmethod
    def from_zero(cls, high: float, title: str, form: Form = "number") -> Self:
        return cls(0, high * 1.03 or (0.1 if form == "percent" else 1), title, form)

    @classmethod
    def of_predictions(cls, span: Span, words: Formatter, title: str = "", *, margin: float = 0.05) -> Self:
        """Never so narrow that rounding noise fills it, nor reaching far past 0% or 100%."""
        low, high = span
        title = title or f"Predicted {words.quantity()}"
        narrowest = max(abs(low), abs(high)) * (0.05 if words.in_percent else 0.002)
        pad = max(margin * (high - low), (narrowest - (high - low)) / 2)
        if high + pad == 0 == low - pad:
            pad = 0.05
        if not words.in_percent:
            return cls(low - pad, high + pad, title)
        edge = margin * (high - low + 2 * pad) / 2
        starts_near_zero = margin > 0 and low < (high - low) / 4
        return cls(
            0 if starts_near_zero and low > edge else max(low - pad, -edge),
            min(high + pad, 1 + edge),
            title,
            "percent",
        )

    @classmethod
    def of_rare_shares(cls, span: Span, title: str, smallest: float) -> Self:
        """Logarithmic from about `smallest` up, yet with a place for a share of 0."""
        axis = cls._compressed(span, title, "percent", smallest, 0.04)
        return replace(axis, low=max(axis.low, -smallest / 8))

    @classmethod
    def of_contributions(
        cls, span: Span, usual: float, words: Formatter, scale: Scale, *, margin: float
    ) -> Self:
        """Compressed if a few rows lie so far past the `usual` size that they would flatten the rest."""
        title = words.amount("Contribution to", scale)
        if 0 < _FAR * usual < max(map(abs, span)):
            return cls._compressed(span, title, form_of_amounts(scale), usual / 2, margin)
        return cls.around(span, title, form_of_amounts(scale), margin=margin)

    @classmethod
    def _compressed(cls, span: Span, title: str, form: Form, bend: float, margin: float) -> Self:
        low, high = np.arcsinh(np.divide(span, bend))
        ends = bend * np.sinh([low - margin * (high - low), high + margin * (high - low)])
        return cls(ends[0], ends[1], f"{title}, on a compressed scale", form, bend)

    @classmethod
    def of_feature(cls, values: Floats, name: str, words: Formatter) -> Self:
        known = values[~np.isnan(values)]
        form: Form = "date" if words.is_date(name) else "whole" if (known % 1 == 0).all() else "number"
        span = (known.min(), known.max()) if known.size else (0, 0)
        margin = 0.025 if known.size > 6 else 0.09
        names = {at: text for at, text in words.names.numbers(name).items() if span[0] <= at <= span[1]}
        has_numbers = not names or not names.keys() >= set(known.tolist())
        if names:  # each needs room on either side
            margin = max(margin, 0.5 / max(len(np.unique(known)) - 1, 1))
        if form != "date" and (bend := _bend_for(known)):
            axis = cls._compressed(span, words.title(name), form, bend, margin)
        else:
            axis = cls.around(span, words.title(name), form, margin=margin)
        separators = name not in words.codes_and_years
        return replace(axis, separators=separators, names=tuple(names.items()), has_numbers=has_numbers)

    def ticks(self, most: int) -> tuple[list[float], list[str]]:
        """About `most` round values, written in full: no offset, and no factor set apart."""
        if self.form == "date":
            return self._date_ticks(most)
        if self.form == "points":
            in_points = ValueAxis(100 * self.low, 100 * self.high, "", bend=self.bend and 100 * self.bend)
            values, written = in_points.ticks(most)
            return [value / 100 for value in values], written
        if self.form == "percent" and self.bend:
            values, written = replace(self, form="points", high=min(self.high, 1.0)).ticks(most)
            return values, [f"{text}%" for text in written]
        values, written = self._compressed_ticks(most, self.bend) if self.bend else self._even_ticks(most)
        return values, written if self.separators else [text.replace(",", "") for text in written]

    def _even_ticks(self, most: int) -> tuple[list[float], list[str]]:
        from matplotlib.ticker import MaxNLocator

        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.form == "whole")
        found = np.asarray(locator.tick_values(self.low, self.high))
        step, slack = found[1] - found[0], 1e-9 * (self.high - self.low)
        values = [float(value) for value in found if self.low - slack <= value <= self.high + slack]
        if self.form == "percent":
            values = [value for value in values if -slack <= value <= 1 + slack]
            return values, [_written(100 * value, 100 * step, 100) + "%" for value in values]
        return values, [_written(value, step, max(abs(self.low), abs(self.high))) for value in values]

    def _compressed_ticks(self, most: int, bend: float) -> tuple[list[float], list[str]]:
        """matplotlib's AsinhLocator skips decades unevenly, or gives values such as 80 and 500."""
        largest = max(abs(self.low), abs(self.high))
        powers = 10.0 ** np.arange(math.floor(math.log10(bend)), math.log10(largest) + 1)
        choices = [np.outer(powers, steps).ravel() for steps in ([1, 2, 5], [1, 3], [1])]
        for sizes in [*choices, *(powers[::stride] for stride in range(2, len(powers) + 1))]:
            kept = sizes[sizes >= max(0.6 * bend, self.form == "whole")]
            values = [float(v) for v in (*-kept[::-1], 0, *kept) if self.low <= v <= self.high]
            if len(values) <= most + 1:
                break
        smallest = min((abs(value) for value in values if value), default=0)
        return values, [_written(value, abs(value) or 1, smallest) for value in values]

    def _date_ticks(self, most: int) -> tuple[list[float], list[str]]:
        from matplotlib.dates import AutoDateFormatter, AutoDateLocator, num2date

        ends = np.clip([self.low, self.high], _days(_EARLIEST), _days(_LATEST))
        first, last = num2date(ends, UTC)  # type: ignore[no-untyped-call]
        if first == last:
            return [], []
        locator = AutoDateLocator(UTC, minticks=2, maxticks=12)  # type: ignore[no-untyped-call]
        found = locator.tick_values(first, last)  # type: ignore[no-untyped-call]
        days = [float(day) for day in found if ends[0] <= day <= ends[1]] or [ends.mean()]
        days = days[:: math.ceil(len(days) / (most + 1))]
        return days, AutoDateFormatter(locator, UTC).format_ticks(days)  # type: ignore[no-untyped-call]


def _bend_for(values: Floats) -> float | None:
    """Where to start compressing an axis on which a long tail would crowd most values into a corner."""
    if len(values) < 6 or not np.ptp(values):
        return None
    bend = float(np.quantile(np.abs(values[values != 0]), 0.25))

    def crowding(along: Floats) -> float:
        """The least share of the axis that holds four fifths of the values."""
        ascending, held = np.sort(along), math.ceil(0.8 * len(along)) - 1
        return float((ascending[held:] - ascending[:-held]).min() / np.ptp(along))

    even = crowding(values)
    return bend if even < 0.2 and crowding(np.arcsinh(values / bend)) > 2 * even else None


def _written(value: float, step: float, size: float) -> str:
    """With the decimals of `step`. All ticks of an axis take one suffix, or none, by the `size` they share.

    >>> _written(0.3, 0.05, 1), _written(-25e3, 5e3, 3e4), _written(2.5e7, 5e6, 3e7)
    ('0.30', '−25,000', '25m')
    """
    if abs(value) < step / 2:
        return "0"
    if step < 1e-6 or max(size, abs(value)) >= 1e15:
        digits = max(1, math.floor(math.log10(abs(value))) - math.floor(math.log10(step * 1.001)) + 1)
        return f"{value:.{digits}g}".replace("-", wording.MINUS)
    unit, suffix = next((pair for pair in _SUFFIXES if size >= pair[0] and step >= pair[0] / 2), (1, ""))
    decimals = max(0, -math.floor(math.log10(step / unit * 1.001)))
    text = f"{value / unit:,.{decimals}f}{suffix}"
    return text.replace("-", wording.MINUS)
