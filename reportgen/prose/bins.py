"""Bins as they read in a sentence, and the bins of a probability in percent."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from reportgen.common import wording
from reportgen.prose.names import label_as_number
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
    "{high} or less": "values of {high}{unit} or less",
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
    texts: dict[Any, str] = numerals([end for end in ends if isinstance(end, int | float)], separators=True)
    texts |= {end: end.replace("T", " ") for end in ends if isinstance(end, str)}  # dates
    return [_name(held, texts, f" {unit}" if unit else "", in_percent) for held in bins]


def _name(held: Bin, texts: dict[Any, str], unit: str, in_percent: bool) -> BinName:
    if held.kind == "level" and (isinstance(held.level, str | None) or _has_name(held)):
        return BinName(held.label, quoted(held.label))
    if held.kind == "level":
        label = _percent(texts[held.level]) if in_percent else held.label
        return BinName(label, f"the value {label}{unit}")
    if held.kind != "range":
        return BinName(held.label, _OTHER_KINDS[held.kind])
    low, high = texts.get(held.low, ""), texts.get(held.high, "")
    # Years have no thousands separators, and in runs of 0.2.0 neither has any number of four digits.
    low, high = (text if text in held.label else text.replace(",", "") for text in (low, high))
    for label, phrase in _FORMS.items():
        if label.format(low=low, high=high) == held.label:
            if in_percent:
                low, high = _percent(low), _percent(high)
            return BinName(label.format(low=low, high=high), phrase.format(low=low, high=high, unit=unit))
    return BinName(held.label, f"{'values from' if low and high else 'values'} {held.label}{unit}")


def _has_name(held: Bin) -> bool:
    return not isinstance(held.level, bool) and label_as_number(held.label) is None


def _percent(number: str) -> str:
    """With every digit kept."""
    return number and f"{Decimal(number.replace(',', '').replace(wording.MINUS, '-')):%}"
