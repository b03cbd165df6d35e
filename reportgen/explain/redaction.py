"""What every explanation does so that a redacted input cannot be worked out from it."""

import math

import numpy as np

from reportgen.common import limits
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.table import Table

_STEPS = 30  # at least so many rounding steps to a standard deviation, and fewer than ten times as many


def redacted_inputs(table: Table, config: Config) -> list[int]:
    return [position for position, feature in enumerate(table.features) if config.is_redacted(feature.name)]


def tells_redacted(table: Table, config: Config, position: int) -> bool:
    """A row's curve along this input stands as high as its other inputs put it, and so tells their values."""
    return bool(set(redacted_inputs(table, config)) - {position})


def fewest_rows(table: Table, config: Config, name: str, among: int) -> int:
    """How many of `among` rows must stand behind a value that is shown. One person may have several."""
    if table.entities is None or not config.is_redacted(name):
        return limits.SMALLEST_SHOWN
    largest = np.sort(np.bincount(table.entities[:among]))[1 - limits.SMALLEST_SHOWN :]
    return max(limits.SMALLEST_SHOWN, int(largest.sum()) + 1)


def decimals_for(values: Floats) -> int:
    """Enough decimals to compare numbers like these, and too few to tell which inputs gave one.

    >>> decimals_for(np.array([-1.0, 1.0])), decimals_for(np.array([0.0, 80_000.0]))
    (2, -3)
    """
    spread = float(values.std(axis=0).max())
    return -math.floor(math.log10(spread / _STEPS)) if spread > 1e-15 else 15


def upper_bound(size: float) -> float:
    """A largest value, which is one row's, rounded up to one digit.

    >>> upper_bound(0.0342), upper_bound(987_654), upper_bound(0)
    (0.04, 1000000.0, 0.0)
    """
    if not size:
        return 0.0
    power = math.floor(math.log10(size))
    return float(f"{math.ceil(size / 10.0**power)}e{power}")
