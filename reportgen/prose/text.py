"""Fitting text and numbers to the page."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from difflib import SequenceMatcher
from itertools import accumulate

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.common.wording import ELLIPSIS, Format, shorten, width
from reportgen.results import Check, Estimate
from reportgen.topics.performance.result import Metric

TOO_LITTLE = "There is too little data to judge."
# Not strftime's names, which follow the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def clean(text: str) -> str:
    r"""One line, with a stand-in for each control character.

    >>> clean("a\nb\tc\x00"), clean(" ")
    ('a b c�', '(blank)')
    """
    line = " ".join(unicodedata.normalize("NFC", text).split())
    if not line.isprintable():
        line = "".join(c if c.isprintable() else "" if unicodedata.category(c) == "Cf" else "�" for c in line)
    return line or "(blank)"


def quoted(level: str) -> str:
    return f"“{shorten(level, 50)}”"


def clip(text: str, room: int) -> str:
    """Cut prose short at its end.

    >>> clip("one two three", 9), clip("one", 9), clip("up to 0.947 in all", 12)
    ('one t…', 'one', 'up to…')
    """
    text = " ".join(text.split())
    if width(text) <= room:
        return text
    kept = bisect_right(list(accumulate(map(width, text[:room]))), room - 3)  # the ellipsis is wide
    start = text[:kept]
    if re.match(r"[.,]?\d", text[kept:]):  # the start of a number reads as another number
        start = re.sub(r"\d[\d.,]*$", "", start)
    return start.rstrip() + ELLIPSIS


def where_unlike(text: str, other: str) -> str:
    """The parts of a long text that differ from `other`, each with a few words around it."""
    words = text.split()
    if width(text) <= 80 or words == other.split():
        return text
    groups = SequenceMatcher(None, words, other.split()).get_grouped_opcodes(5)
    spans = [(group[0][1], group[-1][2]) for group in groups]
    opening = f"{ELLIPSIS} " if spans[0][0] > 0 else ""
    closing = f" {ELLIPSIS}" if spans[-1][1] < len(words) else ""
    return opening + f" {ELLIPSIS} ".join(" ".join(words[start:end]) for start, end in spans) + closing


def capital(text: str) -> str:
    """A column's own name keeps its case.

    >>> capital("house value"), capital("house_value")
    ('House value', 'house_value')
    """
    return text if "_" in text.partition(" ")[0] else text[:1].upper() + text[1:]


def joined(items: Iterable[str], most: int | None = None) -> str:
    """
    >>> joined("a"), joined("abc"), joined("abcd", most=2)
    ('a', 'a, b and c', 'a, b and 2 more')
    """
    names = list(items)
    if most is not None and len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def either(tied: Sequence[str]) -> str:
    """Values that share first or last place: naming only one would say that the others differ.

    >>> either("a"), either("ab"), either("abc")
    ('a', 'a or b', 'a or 2 others')
    """
    return " or ".join(tied) if len(tied) <= 2 else f"{tied[0]} or {len(tied) - 1:,} others"


def day(when: date) -> str:
    """
    >>> day(date(2027, 1, 4))
    '4 Jan 2027'
    """
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when.day} {_MONTHS[when.month - 1]} {when.year}"


def moment(when: datetime) -> str:
    return f"{day(when)}, {when.astimezone(UTC):%H:%M} UTC"


def with_waiver(check: Check) -> str:
    """What a check found, after the author's reason if that was waived."""
    if check.status != "waived":
        return check.detail
    until = f" until {check.waiver_expires}" if check.waiver_expires else ""
    return f"Waived{until}: {check.waiver_reason} {check.detail}"


def _metric_format(name: str, estimate: Estimate) -> Format:
    return METRICS[name].format_for(
        [value for value in (estimate.value, estimate.low, estimate.high) if value is not None]
    )


def point(estimate: Estimate | None, name: str) -> str:
    """A metric's value, with the digits of its interval."""
    if estimate is None or estimate.value is None:
        is_undefined = name == "precision" and estimate and not estimate.rows
        return "never predicted" if is_undefined else "insufficient data"
    return _metric_format(name, estimate)(estimate.value)


def no_skill(metric: Metric, name: str) -> str:
    return "" if metric.baseline is None else _metric_format(name, metric)(metric.baseline)


def interval(estimate: Estimate | None, name: str) -> str:
    """
    >>> interval(Estimate(value=0.8, low=0.75, high=0.85, rows=9), "roc_auc")
    '0.750 to 0.850'
    """
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    written = _metric_format(name, estimate)
    return f"{written(estimate.low)} to {written(estimate.high)}"


def with_interval(metric: str, value: Estimate) -> str:
    """
    >>> with_interval("recall", Estimate(value=0.5, low=0.4, high=0.6, rows=90))
    '50.0% (95% interval 40.0% to 60.0%)'
    """
    if value.value is None:
        return "unknown"
    return wording.with_interval(value.value, value.low, value.high, METRICS[metric].write)
