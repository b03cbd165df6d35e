"""Pieces of sentences that checks and findings share."""

from collections.abc import Sequence

from reportgen.common import limits, wording
from reportgen.common.metrics import METRICS
from reportgen.prose.text import joined
from reportgen.results import Estimate

NO_COMMON_VALUE = f"no value is held by {limits.SMALLEST_SHOWN} rows or more"
TOO_WEAK = "the evidence is too weak for a finding"


def with_interval(metric: str, value: Estimate) -> str:
    """
    >>> with_interval("recall", Estimate(value=0.5, low=0.4, high=0.6, rows=90))
    '50.0% (95% interval 40.0% to 60.0%)'
    """
    if value.value is None:
        return "unknown"
    return wording.with_interval(value.value, value.low, value.high, METRICS[metric].write)


def series(items: Sequence[str], most: int = 4) -> str:
    return joined(items, most)
