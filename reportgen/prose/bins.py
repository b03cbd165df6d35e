"""Bins as they read in a sentence, and the bins of a probability in percent."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from reportgen.common import wording
from reportgen.prose.text import quoted
from reportgen.results import Bin
from reportgen.stats.bin_labels import numerals

# A range's label and phrase. A Bin does not say whether it holds its ends, so its form is the one that
# gives its label. Whole numbers and dates need none: their labels read well as they are.
_FORMS = {
    "below {high}": "values below {high}{unit}",
    "above {low}": "values above {low}{unit}",
    "{low}": "values {low}{unit}",
    "{low} or more": "values of {low}{unit} or more",
    "{low} to <{high}": "values from {low} to under {high}{unit}",
    ">{low} to <{high}": "values from >{low} to under {high}{unit}",
}
_OTHER_KINDS = {"missing": "missing values", "other": "the pooled rare values", "unseen": "new values"}


class BinName(NamedTuple):
    label: str  # for an axis
    phrase: str  # follows "for"


def bin_names(bins: Sequence[Bin], unit: str | None = None, *, in_percent: bool = False) -> list[BinName]:
    """
    >>> bin_names([Bin(kind="range", label="0.07 to <0.1835", low=0.07, high=0.1835)], in_percent=True)
    [BinName(label='7% to <18.35%', phrase='values from 7% to under 18.35%')]
    >>> bin_names([Bin(kind="range", label="55 or more", low=55)], "kg")[0].phrase
    'values of 55 kg or more'
    """
    ends = {end for held in bins for end in (held.low, held.high, held.level)}
    numbers = [end for end in ends if isinstance(end, int | float)]
    stored: dict[Any, str] = numerals(numbers, separators=not (in_percent or wording.are_years(numbers)))
    shown = stored
    if in_percent:
        shown = {end: f"{Decimal(text.replace(wording.MINUS, '-')):%}" for end, text in stored.items()}
    dates = {end: end.replace("T", " ") for end in ends if isinstance(end, str)}
    stored, shown, suffix = stored | dates, shown | dates, f" {unit}" if unit else ""

    def name(held: Bin) -> BinName:
        if held.kind == "level" and isinstance(held.level, str | None):
            return BinName(held.label, quoted(held.label))
        if held.kind == "level":
            label = shown[held.level] if in_percent else held.label
            return BinName(label, f"the value {label}{suffix}")
        if held.kind != "range":
            return BinName(held.label, _OTHER_KINDS[held.kind])
        for label, phrase in _FORMS.items():
            if label.format(low=stored.get(held.low), high=stored.get(held.high)) == held.label:
                parts = {"low": shown.get(held.low), "high": shown.get(held.high), "unit": suffix}
                return BinName(label.format(**parts), phrase.format(**parts))
        opening = "values" if None in (held.low, held.high) else "values from"
        return BinName(held.label, f"{opening} {held.label}{suffix}")

    return [name(held) for held in bins]
