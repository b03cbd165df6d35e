"""What may be shown of the data without showing one person. An entity is one person, else a row is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.stats.binning import members
from reportgen.audit.stats.scored import Scored
from reportgen.core.arrays import Floats
from reportgen.core.bins import Codes
from reportgen.core.cuts import roundest
from reportgen.core.weighted import Clusters, entity_totals, pick
from reportgen.limits import SMALLEST_SHOWN


def count_people(rows: int, entities: Clusters) -> int:
    return rows if entities is None else len(entity_totals(entities, None)[0])


def people(scored: Scored) -> int:
    return count_people(len(scored), scored.entities)


def shown_parts(codes: Codes, scored: Scored) -> Iterator[tuple[int, Scored]]:
    """Each bin that holds enough people. So do the others together, since the total gives their mean."""
    bins = dict(members(codes))
    hidden = [code for code, rows in bins.items() if _are_few(rows, scored.entities)]
    if hidden and _are_few(np.concatenate([bins[code] for code in hidden]), scored.entities):
        hidden += sorted(bins.keys() - hidden, key=lambda code: (len(bins[code]), code))[:1]
    return ((code, scored[rows]) for code, rows in bins.items() if code not in hidden)


def _are_few(rows: NDArray[np.intp], entities: Clusters) -> bool:
    return count_people(len(rows), pick(entities, rows)) < SMALLEST_SHOWN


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
