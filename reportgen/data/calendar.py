"""From each row's date to its period, and which periods still wait for their outcomes."""

from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.common.errors import DataError
from reportgen.config import DataConfig
from reportgen.core.arrays import Floats
from reportgen.core.periods import NO_DATE, PeriodCodes, Periods
from reportgen.results import Every

Days = NDArray[np.datetime64]  # in whole days; NaT where a row has no date

MOST_PERIODS = 1000
_FINEST_FIRST: tuple[Every, ...] = ("day", "week", "month", "quarter", "year")
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAY, _MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_MOST_BY_DEFAULT: dict[Every, int] = {"day": 31, "week": 17, "month": 48, "quarter": 40}
_USUAL_ROWS = 100  # that the median period should hold
_FEWEST_BY_DEFAULT = 4  # thin periods say more than no trend at all


def lay_out(
    days: Days, target: Floats | None, config: DataConfig, step: Every = "day"
) -> tuple[Periods, PeriodCodes]:
    """At least one row has a date. `step` is what the dates tell apart."""
    steps = _FINEST_FIRST[_FINEST_FIRST.index(step) :]
    if config.every and config.every not in steps:
        raise DataError(
            f"`data.every` is {config.every}, but column {config.date!r} gives only the {step}. "
            f"Set it to {step}, or remove it."
        )
    dated = ~np.isnat(days)
    first, last = days[dated].min(), days[dated].max()
    offsets = (days[dated] - first).astype(np.intp)
    calendar, held = np.arange(first, last + _DAY, _DAY), np.bincount(offsets)
    every = config.every or _usual_step(calendar, held, steps)
    numbers = _numbers(calendar, every)
    numbers -= numbers[0]
    if (total := int(numbers[-1]) + 1) > MOST_PERIODS:
        raise DataError(
            f"Column {config.date!r} runs from {first.item().year} to {last.item().year}, which is "
            f"{total:,} {every}s. At most {MOST_PERIODS:,} periods can be shown. Set a longer `data.every`, "
            "or if a date stands for a missing one, list it in `data.missing`."
        )
    codes = np.full(len(days), NO_DATE, np.int16)
    codes[dated] = numbers[offsets]
    starts = calendar[np.searchsorted(numbers, np.arange(total))]

    in_window = np.zeros(total, bool)
    if config.window:
        later = calendar > _counted_back(last, *config.window)
        in_window[numbers[later & (held > 0)].min() :] = True
        in_window |= later[(starts - first).astype(np.intp)]
    awaited = np.zeros(total, bool)
    if target is not None:
        due = codes[~np.isnan(target) & ~np.append(in_window, False)[codes]]
        awaited[due.max(initial=NO_DATE) + 1 :] = True
    labels = [_label(start, every) for start in starts.tolist()]
    return Periods(every, labels, first.item(), last.item(), in_window, awaited), codes


def _numbers(days: Days, every: Every) -> NDArray[np.int64]:
    """Of the days' periods, counted from 1970."""
    if every in _MONTHS:
        return days.astype("datetime64[M]").astype(np.int64) // _MONTHS[every]
    return days.astype(np.int64) if every == "day" else (days.astype(np.int64) + 3) // 7  # from Monday


def _usual_step(calendar: Days, held: NDArray[np.intp], steps: tuple[Every, ...]) -> Every:
    """The finest that gives neither too many periods nor thin ones, and is no finer than the dates."""
    rows = {}
    for every in steps:
        numbers = _numbers(calendar, every)
        rows[every] = np.bincount(numbers - numbers[0], held)
    for every, longer in pairwise(steps):
        own = rows[every]
        is_too_fine = np.count_nonzero(own) <= np.count_nonzero(rows[longer]) and not own.all()
        if is_too_fine or len(own) > _MOST_BY_DEFAULT[every]:
            continue
        if np.median(own[own > 0]) >= _USUAL_ROWS or len(rows[longer]) < _FEWEST_BY_DEFAULT:
            return every
    return "year"


def _counted_back(last: np.datetime64, amount: int, unit: Every) -> np.datetime64:
    """
    >>> str(_counted_back(np.datetime64("2026-06-30"), 2, "quarter"))
    '2025-12-31'
    """
    if unit not in _MONTHS:
        return last - np.timedelta64(amount * (7 if unit == "week" else 1), "D")
    month = last.astype("datetime64[M]")
    earlier = month - amount * _MONTHS[unit] * _MONTH
    end = (earlier + _MONTH).astype("datetime64[D]") - _DAY
    is_month_end = (last + _DAY).astype("datetime64[M]") != month
    return end if is_month_end else min(end, earlier + (last - month))  # type: ignore[no-any-return]


def _label(day: date, every: Every) -> str:
    year, week, _ = day.isocalendar()
    return {
        "day": day.isoformat(),
        "week": f"{year}-W{week:02}",
        "month": f"{day.year}-{day.month:02}",
        "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
        "year": str(day.year),
    }[every]


def without_awaited(target: Floats, periods: Periods, codes: PeriodCodes) -> Floats:
    """An early label is no final outcome: bad loans show sooner than good ones."""
    return np.where(periods.awaits(codes), np.nan, target)


def describe(periods: Periods, codes: PeriodCodes, config: DataConfig) -> dict[str, Any]:
    """The fields of `DataInfo` on dates. `codes` are those of the rows that have a score."""
    return {
        "date": config.date,
        "outcome_window": config.outcome_window if periods.awaited.any() else None,
        "rows_undated": int((codes == NO_DATE).sum()),
        "rows_awaited": int(periods.awaits(codes).sum()),
        "awaited_from": periods.labels[periods.awaited.argmax()] if periods.awaited.any() else None,
    }
