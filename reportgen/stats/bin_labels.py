"""How bins are put into words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.common import wording
from reportgen.results import Bin, Level

ANY = "any value"
OTHER = "other"
UNSEEN = "unseen"
# The parts of `other` where its levels have moved, each with the words that follow "values".
OTHER_PARTS = {
    "other, now rarer": "that have become rarer",
    "other, now commoner": "that have become commoner",
    "other, one of a kind": "that are one of a kind",
}
_NUMERAL = re.compile(rf"{wording.MINUS}?\d[\d,.]*(?:e[+{wording.MINUS}]\d+)?")
# The forms of `span_words`, and what they become for minus the values.
_TURNED = {
    ANY: ANY,
    "below {}": "above {}",
    "above {}": "below {}",
    "{} or more": "{} or less",
    "{} to {}": "{} to {}",
    "{} to <{}": ">{} to {}",
    ">{} to <{}": ">{} to <{}",
}


@dataclass(frozen=True)
class Span:
    """From `low` up to, but without, `high`. None is an open end."""

    low: float | None
    high: float | None
    is_single: bool  # it holds `low` and nothing else
    is_above: bool  # it holds what lies above `low`, which has a bin of its own


def span_words(spans: Sequence[Span], grain: float | None, *, dates: bool) -> list[tuple[str, str, str]]:
    """Each span's label, and phrases for where it starts and ends. Values are multiples of any `grain`."""
    marks = [span.low for span in spans if span.low is not None]
    marks += [mark - grain for mark in marks] if grain else []
    if dates:
        texts = {mark: date_text(mark).replace("T", " ") for mark in marks}
    else:
        texts = numerals(marks, separators=not wording.are_years(marks))
    below, above, onwards = ("before", "after", "or later") if dates else ("below", "above", "or more")
    at_least, at_most = ("on or after", "on or before") if dates else ("at least", "at most")
    words: list[tuple[str, str, str]] = []
    for span in spans:
        low, high = ("" if end is None else texts[end] for end in (span.low, span.high))
        start = f"{above if span.is_above else at_least} {low}" if words else ""
        end = high and (f"{at_most} {low}" if span.is_single else f"{below} {high}")
        if span.is_single:
            label = low
        elif span.low is None:
            label = end or ANY
        elif span.high is None:
            label = start if span.is_above else f"{low} {onwards}"
        elif grain:
            label = low if span.high - grain == span.low else f"{low} to {texts[span.high - grain]}"
        else:
            label = f"{'>' if span.is_above else ''}{low} to <{high}"
        words.append((label, start, end))
    return words


def single_bin(number: float, *, dates: bool) -> Bin:
    """The bin of one value of an ordered column."""
    ((label, _, _),) = span_words([Span(number, None, is_single=True, is_above=False)], None, dates=dates)
    return Bin(kind="level", label=label, level=date_text(number) if dates else number)


def turned_round(held: Bin) -> Bin:
    """A bin of minus a score, in the score's own terms.

    >>> turned_round(Bin(kind="range", label="−620.5 to <−600", low=-620.5, high=-600)).label
    '>600 to 620.5'
    """
    if held.kind not in ("range", "level"):
        return held
    low, high, level = (
        None if end is None else 0.0 - float(end) for end in (held.high, held.low, held.level)
    )
    ends = [
        text.removeprefix(wording.MINUS)
        if text.startswith(wording.MINUS) or text == "0"
        else wording.MINUS + text
        for text in _NUMERAL.findall(held.label)
    ]
    form = _NUMERAL.sub("{}", held.label)
    if form == "{}":
        return Bin(kind="level", label=ends[0], level=high if level is None else level)
    return Bin(kind="range", label=_TURNED[form].format(*reversed(ends)), low=low, high=high)


def level_labels(levels: Sequence[Level]) -> list[str]:
    """Labels that differ from each other and from those of the special bins.

    >>> level_labels(["rent", "other", "", 2.0])
    ['rent', '"other"', '""', '2']
    """
    texts = numerals([level for level in levels if not isinstance(level, str | bool)], separators=False)
    labels: list[str] = []
    taken = {OTHER, UNSEEN, *OTHER_PARTS, wording.MISSING, ""}
    for level in levels:
        label = str(level) if isinstance(level, str | bool) else texts[level]
        while label in taken:
            label = f'"{label}"'
        taken.add(label)
        labels.append(label)
    return labels


def date_text(seconds: float) -> str:
    """
    >>> date_text(0), date_text(90)
    ('1970-01-01', '1970-01-01T00:01:30')
    """
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")


def numerals(numbers: Sequence[float], *, separators: bool) -> dict[float, str]:
    """The usual way to write each number, with more digits where it would be untrue or not distinct."""

    def written(number: float, digits: int) -> str:
        if float(f"{number:.5g}") == float(f"{number:.{digits}g}"):
            return wording.value(float(f"{number:.5g}"), separators=separators)
        text = wording.number(number, digits)
        return text if separators else text.replace(",", "")

    for digits in range(7, 18):  # 7 hides the noise of numbers that were once float32
        texts = {number: written(number, max(digits, len(f"{abs(number):.0f}"))) for number in numbers}
        if len(set(texts.values())) == len(texts):
            break
    return texts
