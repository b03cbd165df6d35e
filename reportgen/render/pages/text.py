"""Fitting text and numbers to the page."""

import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime
from itertools import accumulate

from reportgen import wording
from reportgen.results import Estimate, Metric
from reportgen.wording import Format

# Not strftime's names, which follow the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW@%":
        return 2.1
    return 1.5 if letter.isupper() or letter in "mw" else 1.0


def width(text: str) -> float:
    """About how many lower-case letters take the same room."""
    return sum(map(_letter_width, text))


def _fitting(text: str, room: float) -> int:
    return sum(used <= room for used in accumulate(map(_letter_width, text[: int(room)])))


def clip(text: str, room: int) -> str:
    """Cut prose short at its end.

    >>> clip("one two three", 9), clip("one", 9)
    ('one t…', 'one')
    """
    text = " ".join(text.split())
    return text if width(text) <= room else text[: _fitting(text, room - 3)].rstrip() + "…"


def shorten(name: str, room: int = 52) -> str:
    """Cut a name short in its middle: long names often differ only at their ends.

    >>> shorten("balance_of_account_in_year_2", 18)
    'balance_of…ear_2'
    """
    if width(name) <= room:
        return name
    tail = _fitting(name[::-1], (room - 2) / 3)
    return f"{name[: _fitting(name, (room - 2) * 2 / 3)]}…{name[len(name) - tail :]}"


def capital(text: str) -> str:
    """A column's own name keeps its case.

    >>> capital("house value"), capital("house_value")
    ('House value', 'house_value')
    """
    return text if "_" in text.partition(" ")[0] else text[:1].upper() + text[1:]


def joined(items: Iterable[str]) -> str:
    """
    >>> joined("a"), joined("abc")
    ('a', 'a, b and c')
    """
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def day(when: date) -> str:
    """
    >>> day(date(2027, 1, 4))
    '4 Jan 2027'
    """
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when.day} {_MONTHS[when.month - 1]} {when.year}"


def moment(when: datetime) -> str:
    return f"{day(when)}, {when.astimezone(UTC):%H:%M} UTC"


def _metric_format(name: str, estimate: Estimate) -> Format:
    return wording.metric_format(
        name, [value for value in (estimate.value, estimate.low, estimate.high) if value is not None]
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
