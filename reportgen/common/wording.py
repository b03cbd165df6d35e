"""How numbers, values and names are written, so that text, tables and charts agree."""

import math
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

Format = Callable[[float], str]
Measure = Callable[[str], float]  # the width of a text

MISSING = "missing"
APPROXIMATE = "Values that differ only by rounding or a slight move count as the same."
MINUS = "−"
ELLIPSIS = "…"
_LONGEST = 400  # characters: no label has room for more

UNPAIRED = {
    "shared": "The runs share rows, so whether a change is chance was not judged. To judge two models on the "
    "same rows, name one as the other’s `challenger`.",
    "unknown": "The runs may share rows, so whether a change is chance was not judged.",
}
SCALE_LABELS = {
    "probability": "probability",
    "log_odds": "log-odds",
    "log": "log of the prediction",
    "margin": "raw score",
    "response": "prediction",
}
_CHECK_OUTCOMES = {
    "failed": "failed",
    "error": "could not be evaluated",
    "amber": "in the amber band",
    "passed": "passed",
    "waived": "waived",
    "skipped": "skipped",
}


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Round to significant digits, but never round away whole units.

    >>> number(12345.6), number(0.012345), number(-2.5), number(0.5, signed=True), number(3e-9)
    ('12,346', '0.0123', '−2.5', '+0.5', '3e−09')
    """
    if value == 0:
        return "0"
    size = abs(value)
    if 1e-5 <= size < 1e15:
        text = f"{size:,.{max(0, digits - 1 - math.floor(math.log10(size)))}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    else:
        text = f"{size:.{digits}g}".replace("-", MINUS)
    return (MINUS if value < 0 else "+" if signed else "") + text


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage that never rounds to "none" or "all".

    >>> percent(0.213), percent(0.0002), percent(0.9999, 0), percent(0)
    ('21.3%', '<0.1%', '>99%', '0%')
    """
    step = 10.0 ** -(decimals + 2)
    if share in (0, 1):
        return f"{share:.0%}"
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}".replace("-", MINUS)


def data_source(source: str) -> str:
    """Completes "rows of ...", also where the data is no file."""
    return {"in memory": "a DataFrame", "SQL query": "a SQL query"}.get(source, source)


def class_noun(scale: str) -> str:
    """What a classifier predicts, before the name of a class."""
    return "probability of" if scale == "probability" else "score for"


def alike(values: Sequence[float], *, as_percent: bool = False, signed: bool = False) -> Format:
    """One format for values that are read together, with enough digits to tell them apart.

    >>> alike([0.5, 0.012])(0.5), alike([2001.2, 2001.5])(2001.2)
    ('0.500', '2,001.20')
    >>> alike([0.0012, 0.0031], as_percent=True)(0.0012)
    '0.12%'
    """
    factor, digits = (100, 2) if as_percent else (1, 3)
    size = factor * max(map(abs, values), default=0.0)
    spread = factor * (max(values, default=0.0) - min(values, default=0.0))
    if size and not as_percent and not 1e-5 <= size < 1e15:
        return lambda value: number(value, signed=signed)
    decimals = digits - 1 - math.floor(math.log10(size)) if size else 0
    if spread > 1e-9 * size:
        decimals = min(max(decimals, 1 - math.floor(math.log10(spread))), decimals + 3)
    if as_percent:
        return lambda value: percent(value, min(max(decimals, 1), 8))

    def written(value: float) -> str:
        text = f"{abs(value):,.{max(decimals, 0)}f}"
        if not text.strip("0.,"):
            return text
        return (MINUS if value < 0 else "+" if signed else "") + text

    return written


def amounts(values: Iterable[float], scale: str, *, signed: bool = False) -> Format:
    """One format for differences on `scale`. Those of a probability are in percentage points.

    >>> amounts([0.123, -0.0439], "probability", signed=True)(-0.0439), amounts([1.5], "log_odds")(0.25)
    ('−4.4', '0.25')
    """
    factor = 100 if scale == "probability" else 1
    written = alike([0, *(factor * abs(value) for value in values)], signed=signed)
    return lambda value: written(factor * value)


def levels(base_value: float, contributions: Iterable[float], scale: str) -> Format:
    """The format of a base value and its total: with the decimals of the contributions, so that they add up.

    >>> levels(0.297, [-0.123], "probability")(0.297), levels(150.62, [24.9], "response")(150.62)
    ('29.7%', '150.6')
    """
    largest = max(map(abs, contributions), default=0.0)
    size = largest if largest > 1e-6 * abs(base_value) and largest >= 1e-5 else base_value
    if scale != "probability":
        return amounts([size], scale)
    decimals = len(amounts([size], scale)(0).partition(".")[2])
    return lambda value: percent(value, max(decimals, 1))


def below(ratio: float, limit: float) -> str:
    """A ratio, with more digits where it is under the limit and three would reach it.

    >>> below(0.5, 0.8), below(0.79996, 0.8)
    ('0.500', '0.79996')
    """
    texts = (f"{ratio:.{decimals}f}" for decimals in range(3, 13))
    return next((text for text in texts if float(text) < limit), f"{ratio:.3f}")


def with_interval(value: float, low: float | None, high: float | None, write: Format) -> str:
    return write(value) + interval_in_brackets(low, high, write)


def interval_in_brackets(low: float | None, high: float | None, write: Format) -> str:
    return "" if low is None or high is None else f" (95% interval {write(low)} to {write(high)})"


def are_years(values: Iterable[object]) -> bool:
    """Whether a column's values read as years. Zero and below often stand for "never".

    >>> are_years([0, 1985, 2010, None]), are_years([1830, 17_500]), are_years([0])
    (True, False, False)
    """
    numbers = [each for each in values if isinstance(each, int | float) and each > 0]
    return bool(numbers) and min(numbers) > 1500 and max(numbers) < 2200


def value(raw: str | float | bool | None, unit: str | None = None, *, separators: bool = True) -> str:
    """A feature's raw value. A column of years or codes takes no `separators`, in any of its values.

    >>> value(None), value("missing"), value("NA", "kg"), value(2010.0, separators=False), value(1830, "kg")
    ('missing', '"missing"', 'NA', '2010', '1,830 kg')
    """
    if raw is None:
        return MISSING
    if raw == MISSING:
        return f'"{raw}"'  # a category of that name must not pass for a missing value
    if isinstance(raw, str | bool):
        return str(raw)
    text = number(raw, 5) if separators else number(raw, 5).replace(",", "")
    return f"{text} {unit}" if unit else text


def with_unit(label: str, unit: str | None) -> str:
    return f"{label} ({unit})" if unit else label


def group_levels(labels: Sequence[str], levels: Sequence[str]) -> list[str]:
    """Crossed with another column, a level that is a bare number needs its column's name.

    >>> group_levels(["sex", "age"], ["1", "below 30"]), group_levels(["sex"], ["1"])
    (['sex 1', 'below 30'], ['1'])
    """
    return [
        level if len(levels) == 1 or any(map(str.isalpha, level)) else f"{label} {level}"
        for label, level in zip(labels, levels, strict=True)
    ]


def count(n: int, noun: str = "row", plural: str | None = None) -> str:
    """
    >>> count(1), count(2500), count(2, "class", "classes")
    ('1 row', '2,500 rows', '2 classes')
    """
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def check_tally(statuses: Iterable[str]) -> str:
    """The outcome of a card's checks in one line, failures first.

    >>> check_tally(["passed", "passed"]), check_tally(["passed", "waived"])
    ('All 2 checks passed', '1 of 2 checks passed, 1 waived')
    """
    tally = Counter(statuses)
    total = tally.total()
    if not total:
        return "No checks were set"
    if tally["passed"] == total:
        return "The only check passed" if total == 1 else f"All {total:,} checks passed"
    (times, first), *others = [
        (tally[status], word) for status, word in _CHECK_OUTCOMES.items() if tally[status]
    ]
    opening = f"{times:,} of {count(total, 'check')} {first}"
    return ", ".join([opening, *(f"{n:,} {word}" for n, word in others)])


def width(text: str) -> float:
    """About how many lower-case letters take the same room, where no font is at hand.

    >>> width("age"), width("Age"), width("年齢")
    (3.0, 3.5, 4.2)
    """
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW@%":
        return 2.1
    return 1.5 if letter.isupper() or letter in "mw" else 1.0


def longest(cut: Callable[[int], str], most: int, room: float, measure: Measure = width) -> str:
    """`cut(kept)` for the most characters, up to `most`, with which it fits in `room`."""
    return cut(bisect_right(range(1, min(most, _LONGEST) + 1), room, key=lambda kept: measure(cut(kept))))


def shorten(text: str, room: float = 52, measure: Measure = width) -> str:
    """Cut a name short in its middle, since names often differ at either end.

    >>> shorten("average_balance_2024", 13)
    'average_…2024'
    """
    if len(text) <= _LONGEST and measure(text) <= room:
        return text

    def cut(kept: int) -> str:
        tail = kept // 3
        return text[: kept - tail].rstrip() + ELLIPSIS + text[len(text) - tail :].lstrip()

    return longest(cut, len(text) - 1, room, measure)
