"""The order in which a reader expects a column's levels."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from reportgen.common.names import as_number

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# Each word as the day or month that it stands for, in a form that `_FORMS` read.
_WORDS = {
    **{name[:cut]: f"d{n}" for n, name in enumerate(_WEEKDAYS, 1) for cut in (3, None)},
    **{name[:cut]: f"m{n}" for n, name in enumerate(_MONTHS, 1) for cut in (3, 4, None)},
    **{f"{part}{n}": f"m{n}" for part in "qh" for n in range(1, 5)},
}
_FORMS = (
    *("%Y %m", "%m %Y", "%Y %m %d", "%d %m %Y", "%m %d %Y"),
    *("m%m", "%Y m%m", "m%m %Y", "m%m %y", "%d m%m %Y", "m%m %d %Y", "%d m%m %y"),
)
_OPENING = r"(?:(<=?|≤|under|below|less than|up to)|>=?|≥|over|above|more than)?\s*[(\[]?"


def natural_order(levels: Sequence[str]) -> list[int]:
    """The positions of levels, first to last."""
    by_name = sorted(range(len(levels)), key=lambda at: (natural_key(levels[at]), levels[at]))
    return calendar_order(levels) or by_name


def calendar_order(levels: Sequence[str]) -> list[int] | None:
    """The positions of levels from the earliest on, if most are dates, months, quarters or weekdays.

    >>> calendar_order(["Q1 2026", "Q4 2025", "unknown"]), calendar_order(["Apr", "Feb"])
    ([1, 0, 2], [1, 0])
    >>> calendar_order(["north", "south"])
    """
    words = [re.findall(r"[qh][1-4]\b|[^\W\d]+|\d+", level.casefold()) for level in levels]
    texts = [" ".join(_WORDS.get(word, word) for word in each) for each in words]
    weekdays = {
        at: datetime(1, 1, int(text[1])) for at, text in enumerate(texts) if re.fullmatch("d[1-7]", text)
    }
    dates = max([weekdays, *(_parsed(texts, form) for form in _FORMS)], key=len)
    if len(dates) <= max(len(levels) / 2, 1):
        return None
    return sorted(range(len(levels)), key=lambda at: dates.get(at, datetime.max))


def _parsed(texts: list[str], form: str) -> dict[int, datetime]:
    dates = {}
    for at, text in enumerate(texts):
        with suppress(ValueError):
            dates[at] = datetime.strptime(text, form)
    return dates


def natural_key(level: str) -> list[tuple[int, float, str]]:
    """Digits count as numbers, and a band stands where its first number does.

    >>> sorted(["65+", "5-17", "<5", "n/a", "18-64"], key=natural_key)
    ['<5', '5-17', '18-64', '65+', 'n/a']
    >>> sorted(["band 10", "Band 9", "(-1.5, 0]", "(-2, -1.5]"], key=natural_key)
    ['(-2, -1.5]', '(-1.5, 0]', 'Band 9', 'band 10']
    """
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", level.casefold().replace("−", "-"))
    key = []
    if band := re.match(_OPENING + r"[$€£]?(-?(?:\d+(?:\.\d+)?(?:e[-+]\d+)?|inf\b))(k\b)?", text):
        key.append((0, float(band[2]) * (1000 if band[3] else 1), "" if band[1] else "from"))
        text = text[band.end() :]
    for at, part in enumerate(re.split(r"(\d+)", text)):
        key.append((0, as_number(part) or 0.0, "") if at % 2 else (1, 0.0, part))
    return key
