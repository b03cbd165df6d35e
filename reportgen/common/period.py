"""The order of the periods that runs are named by."""

import re
import unicodedata
from functools import cache

Period = tuple[tuple[int, str], ...]
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_PARTS_OF_YEAR = ("h", "q", "m", "w", "half", "quarter", "month", "week")
_YEARS = range(1900, 2200)


@cache
def period_key(period: str | None) -> Period:
    """The year first, then the rest as written, with digits and English months as numbers.

    >>> period_key("2026-9") < period_key("2026-10"), period_key("Q4 2026") < period_key("Q1 2027")
    (True, True)
    >>> period_key("2026-Q02") == period_key("q2 2026"), period_key("31 Mar 2026") == period_key("2026-03-31")
    (True, True)
    >>> period_key("01/02/2026")
    Traceback (most recent call last):
    ValueError: the day and month of '01/02/2026' could be either way round. Write it as 2026-03-31
    """
    text = unicodedata.normalize("NFKC", period or "").casefold()
    parts = re.findall(r"\d+|[^\W\d_]+", text) or text.split()
    numbers = [part for part in parts if part.isdecimal()]
    year = [part for part in numbers if int(part) in _YEARS][:1]
    month = [part for part in parts if part in _MONTH_NUMBERS][:1]
    if year and not month and numbers.index(year[0]) > 1:
        raise ValueError(f"the day and month of {period!r} could be either way round. Write it as 2026-03-31")
    starts_with_part_of_year = len(numbers) > 1 and parts[0] in _PARTS_OF_YEAR
    if not year and (month or starts_with_part_of_year):
        raise ValueError(
            f"{period!r} needs a year of four digits to be put in order, as in 2026-03 or 2026-Q1"
        )
    for leading in (*year, *month):
        parts.remove(leading)
    parts = [*year, *(str(_MONTH_NUMBERS[name]) for name in month), *parts]
    return tuple((int(part), "") if part.isdecimal() else (-1, part) for part in parts)


def are_alike(first: str, second: str) -> bool:
    """Whether two periods differ only in their numbers. Nothing else tells which comes first.

    >>> are_alike("Mar 2026", "2026-04"), are_alike("2026-03", "2026-Q2"), are_alike("März 2026", "Mai 2026")
    (True, False, False)
    """
    return [word for _, word in period_key(first)] == [word for _, word in period_key(second)]
