"""What a waiver covers.

Whatever it leaves unsaid is taken from the first failure that it meets, and carried on from run to run.
So it never spreads to another column or period, or to a value far worse than the one that was accepted.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from reportgen.audit.readings import Reading
from reportgen.config.checks import Waiver
from reportgen.results import Check, WaiverTerms
from reportgen.topics.checks.limits import Limits

_HALF_INTERVALS = 2  # a second sample with the same true value lies further off about 3 times in 1,000
_WITHOUT_INTERVAL = 0.1  # of the value


def terms_of(waiver: Waiver, limits: Limits, breaches: list[Reading], last: Check | None) -> WaiverTerms:
    """`last` is this check in the run before."""
    terms = WaiverTerms(reason=waiver.reason, expires=waiver.expires)
    first: list[Reading] = []
    if last and last.waiver_terms:
        if (last.waiver_terms.reason, last.waiver_terms.expires) == (waiver.reason, waiver.expires):
            terms = last.waiver_terms
    elif (
        last
        and last.measured
        and (last.waiver_reason, last.waiver_expires) == (waiver.reason, waiver.expires)
    ):
        first = [Reading(last.measured)]  # a run of 0.2.0, which stored no terms

    broken = list(dict.fromkeys(breach.subject for breach in breaches))
    covers = waiver.covers or terms.covers or (broken if len(broken) == 1 else [])
    covered = [breach for breach in breaches if breach.subject in covers]
    low, high = terms.min, terms.max
    if waiver.min is not None or waiver.max is not None:
        low, high = waiver.min, waiver.max
    elif low is None and high is None:
        low, high = _around(first or covered, limits)
    groups = [] if waiver.covers else terms.groups or [breach.group for breach in covered if breach.group]
    periods = terms.periods or list(dict.fromkeys(breach.period for breach in covered if breach.period))
    start = next((breach.start for breach in covered), None) if terms.start is None else terms.start
    return terms.model_copy(
        update={
            "covers": covers,
            "groups": groups,
            "periods": periods,
            "min": low,
            "max": high,
            "start": start,
        }
    )


def is_covered(reading: Reading, terms: WaiverTerms) -> bool:
    return (
        reading.subject in terms.covers
        and (not terms.groups or reading.group in terms.groups)
        and (not terms.periods or reading.period in terms.periods)
    )


def widened(limits: Limits, terms: WaiverTerms, start: float | None) -> Limits:
    """The limits for what is covered. A waived run becomes a baseline, so its fall counts against them."""
    moved = 0.0 if start is None or terms.start is None else start - terms.start
    low, high = limits.low, limits.high
    if low is not None and terms.min is not None:
        low = min(low, _rounded(terms.min - moved, ROUND_CEILING) if moved < 0 else terms.min)
    if high is not None and terms.max is not None:
        high = max(high, _rounded(terms.max - moved, ROUND_FLOOR) if moved > 0 else terms.max)
    return Limits(limits.check, low, high)


def _around(breaches: list[Reading], limits: Limits) -> tuple[float | None, float | None]:
    """New limits, on the sides that are broken, with room for sampling error."""
    lows, highs = [], []
    least, most = (-math.inf, math.inf) if limits.check.is_difference else limits.check.record.bounds
    for estimate in filter(None, (breach.shown for breach in breaches)):
        assert estimate.value is not None
        error = _WITHOUT_INTERVAL * abs(estimate.value)
        if estimate.low is not None and estimate.high is not None:
            error = _HALF_INTERVALS * (estimate.high - estimate.low) / 2
        if limits.low is not None and estimate.value < limits.low:
            lows.append(_rounded(max(estimate.value - error, least), ROUND_FLOOR))
        else:
            highs.append(_rounded(min(estimate.value + error, most), ROUND_CEILING))
    return min(lows, default=None), max(highs, default=None)


def _rounded(value: float, direction: str) -> float:
    return float(Context(prec=3, rounding=direction).create_decimal_from_float(value))
