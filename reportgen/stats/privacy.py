"""What may be shown of the data without showing one person. An entity is one person, else a row is."""

import numpy as np
import pandas as pd

from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.core.arrays import Floats
from reportgen.stats.bins import Binning, Codes, binned
from reportgen.stats.cuts import roundest
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import Clusters, entity_totals


def count_people(rows: int, entities: Clusters) -> int:
    return rows if entities is None else len(entity_totals(entities, None)[0])


def people(scored: Scored) -> int:
    return count_people(len(scored), scored.entities)


def inner_range(values: Floats, entities: Clusters) -> tuple[float, float] | None:
    """The lowest and highest values that have enough people at or beyond them. None if they are too few.

    >>> inner_range(np.arange(20.0), None), inner_range(np.arange(20.0), np.arange(20) // 2)
    ((4.0, 15.0), (8.0, 11.0))
    """
    lows = highs = values
    if entities is not None:
        own = pd.Series(values).groupby(entities, sort=False)
        lows, highs = own.min().to_numpy(), own.max().to_numpy()
    if len(lows) < 2 * SMALLEST_SHOWN:
        return None
    first, last = SMALLEST_SHOWN - 1, -SMALLEST_SHOWN
    return float(np.partition(lows, first)[first]), float(np.partition(highs, last)[last])


def blurred(value: float, ascending: Floats) -> float:
    """A value that several hold, or else the roundest number among its nearest neighbours.

    >>> blurred(31_407.0, np.array([28_113.0, 29_870, 31_407, 33_052, 36_991]))
    30000.0
    """
    first, beyond = np.searchsorted(ascending, value), np.searchsorted(ascending, value, side="right")
    low, high = ascending[np.clip([first - 2, beyond + 1], 0, len(ascending) - 1)].tolist()
    return value if beyond - first >= SMALLEST_SHOWN or low == high else roundest(low, high)


def binned_by_people(
    values: pd.Series | Floats, scored: Scored, most: int, smallest: int
) -> tuple[Binning, Codes]:
    """`smallest` counts entities, where there are any."""
    return binned(values, scored.weights, most=most, smallest=smallest * len(scored) // people(scored))
