"""Where an ordered column's grid values or bins go on its axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.charts.scales import numbers
from reportgen.common import wording
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Bin, Value


@dataclass(frozen=True, eq=False)
class Positions:
    values: Floats  # NaN for those that have no place on the axis, such as missing
    apart: list[str]  # the names of those, which are set apart at its right

    @classmethod
    def of_grid(cls, grid: Sequence[Value]) -> Self:
        return cls(numbers(grid), [wording.MISSING for value in grid if value is None])

    @classmethod
    def of_bins(cls, bins: Sequence[Bin], centres: Sequence[Value]) -> Self:
        values = numbers([_centre(bin, centre) for bin, centre in zip(bins, centres, strict=True)])
        return cls(values, [bin.label for bin, value in zip(bins, values, strict=True) if np.isnan(value)])

    @property
    def on_axis(self) -> Mask:
        return ~np.isnan(self.values)

    @property
    def alone(self) -> NDArray[np.intp]:
        """Those that no line passes through: the ones set apart, and an only value."""
        return np.flatnonzero(~self.on_axis | (self.on_axis.sum() < 2))


def _centre(bin: Bin, centre: Value) -> Value:
    if bin.kind not in ("range", "level"):
        return None
    return bin.level if centre is None else centre
