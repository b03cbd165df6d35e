"""The calendar that `data.date` lays over the rows."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Mask
from reportgen.results import Every

PeriodCodes = NDArray[np.int16]  # for each row, a position in `Periods.labels`, or NO_DATE
NO_DATE = -1


@dataclass(frozen=True, eq=False)
class Periods:
    """Every period from the first date to the last, in calendar order. Empty ones are among them."""

    every: Every
    labels: list[str]  # 2026-03-31, 2026-W07, 2026-03, 2026-Q1 or 2026
    first: date
    last: date
    in_window: Mask  # the latest ones, which reach into `data.outcome_window`
    awaited: Mask  # outcomes are not in: those, and the latest that have no label. None is without a target

    def __len__(self) -> int:
        return len(self.labels)

    def awaits(self, codes: PeriodCodes) -> Mask:
        """The rows whose outcomes are not in yet."""
        return np.append(self.awaited, False)[codes]
