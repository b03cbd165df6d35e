"""The values at which an input is held."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import limits
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.redaction import fewest_rows
from reportgen.explain.rows import SORTED_ROWS, cycled, raw_values
from reportgen.results import Value
from reportgen.stats import cuts
from reportgen.stats.bins import Binning, Codes, as_numbers, is_date, is_ordered
from reportgen.stats.weighted import ROUNDING, Weights, pick, quantiles

_TAIL = 0.01  # the share of the weight beyond each end of an ordered grid
COARSE_POINTS = 10


@dataclass(frozen=True, eq=False)
class Grid:
    """Ascending values, or levels by weight. A missing value comes last."""

    input: int  # its position among the model's inputs
    values: pd.Series  # conformed
    ordered: bool
    levels_left_out: int = 0

    def __len__(self) -> int:
        return len(self.values)

    @property
    def numbers(self) -> Floats:
        """An ordered grid without its point for missing."""
        return as_numbers(self.values.dropna())

    def shown(self) -> list[Value]:
        return raw_values(self.values)

    def neighbours(self, column: pd.Series) -> NDArray[np.intp]:
        """(2, rows): the grid points on either side of each value. -1 for a level that is left out."""
        if not self.ordered:
            codes, levels = pd.factorize(column)
            positions = {level: position for position, level in enumerate(self.values.dropna())}
            below = above = np.array([*(positions.get(level, -1) for level in levels), -1])[codes]
        else:
            points, numbers = self.numbers, as_numbers(column)
            above = np.searchsorted(points, numbers).clip(max=len(points) - 1)
            is_between = (above > 0) & (numbers < np.append(points, np.nan)[above])
            below = above - is_between
        sides = np.stack([below, above])
        sides[:, column.isna().to_numpy()] = len(self) - 1 if self.values.hasnans else -1
        return sides


def grid_rows(grids: Sequence[Grid], like: pd.DataFrame) -> pd.DataFrame:
    """Copies of the first of these rows, in which row p holds point p of every grid."""
    values, length = {grid.input: grid.values for grid in grids}, max(map(len, grids))
    columns = enumerate(like.items())
    return pd.DataFrame({name: cycled(values.get(i, own.iloc[:1]), length) for i, (name, own) in columns})


def drawn_grid(table: Table, config: Config, name: str, most: int = limits.GRID_POINTS) -> Grid:
    """A grid that is fit to publish. It is empty if every value is too rare to show."""
    position, column = [feature.name for feature in table.features].index(name), table.column(name)
    points = min(config.pdp.points, most)
    smallest = fewest_rows(table, config, name, len(table))
    if not is_ordered(column):
        binning = Binning.fit(column, table.weights, most=points, smallest=smallest)
        shown = [code for code, bin in enumerate(binning.bins) if bin.kind == "level"]
        values = _examples(column, binning.codes(column), shown)
        return Grid(position, with_missing(values, column), False, len(binning.levels) - len(shown))
    is_redacted = config.is_redacted(name)
    # The ends lie a few rows in from the extremes. A handful of rows has no few rows to spare.
    inset = smallest if is_redacted else min(smallest, max(1, len(table) // 4))
    numbers = _ordered_points(*sorted_sample(column, table.weights), inset, points, config.pdp.grid)
    if is_redacted and not is_date(column):
        numbers = _nobodys(numbers, as_numbers(column), smallest)
    return Grid(position, with_missing(conformed(numbers, column), column), ordered=True)


def _nobodys(points: Floats, numbers: Floats, smallest: int) -> Floats:
    """Points that few rows hold are rounded, by less than half the way to the next."""
    if len(points) < 2:
        return points if (numbers == points[:, None]).sum() >= smallest else points[:0]
    places = np.floor(np.log10(np.gradient(points)))
    places = places if (points % 1).any() else places.clip(0)
    rounded = [round(float(point), -int(place)) for point, place in zip(points, places, strict=True)]
    is_shared = [np.count_nonzero(numbers == point) >= smallest for point in points]
    # Rounding stays within the data, where the model is known to work.
    inside = (np.nanmin(numbers) < rounded) & (rounded < np.nanmax(numbers))
    return np.unique(np.where(is_shared, points, rounded)[inside | is_shared])


def sorted_sample(column: pd.Series, weights: Weights) -> tuple[pd.Series, Weights]:
    """As many of an ordered column's values as are worth sorting, and no missing ones if it is longer."""
    if len(column) <= SORTED_ROWS:
        return column, weights
    kept = np.flatnonzero(column.notna().to_numpy())[:SORTED_ROWS]
    return column.iloc[kept], pick(weights, kept)


def coarse_grid(position: int, column: pd.Series, weights: Weights) -> tuple[Grid, Codes]:
    """A few points that stand for the whole column, and each row's point. It is never published."""
    binning = Binning.fit(column, weights, most=COARSE_POINTS, smallest=1)
    used, codes = np.unique(binning.codes(column), return_inverse=True)
    if is_ordered(column):
        numbers = as_numbers(column)
        members = (codes == code for code in range(len(used) - column.hasnans))
        medians = [quantiles(numbers[rows], 0.5, pick(weights, rows)) for rows in members]
        values = with_missing(conformed(np.array(medians, float), column), column)
    else:
        values = _examples(column, codes, list(range(len(used))))
    return Grid(position, values, binning.ordered), codes.astype(np.int16)


def _ordered_points(column: pd.Series, weights: Weights, inset: int, points: int, spacing: str) -> Floats:
    tally = cuts.Tally.of(as_numbers(column), weights)
    if tally.rows_below[-1] < inset:
        return np.zeros(0)
    lowest, highest = tally.inner_span(inset)
    start, stop = np.searchsorted(tally.values, [lowest, highest])
    values = tally.values[start : stop + 1]
    if len(values) <= points:
        return values
    mass = np.diff(tally.weight_below[start + 1 : stop + 1], prepend=0.0, append=tally.weight_below[-1])
    chosen = _percentiles(values, mass, points)
    if spacing == "percentile":
        return chosen
    return np.unique(in_units(np.linspace(chosen[0], chosen[-1], points), unit_of(values, column)))


def unit_of(values: Floats, column: pd.Series) -> float | None:
    """A day or 1, if all these values of the column are whole multiples of it."""
    units = (cuts.DAY, 1.0) if is_date(column) else (1.0,)
    return next((unit for unit in units if not (values % unit).any()), None)


def in_units(values: Floats, unit: float | None) -> Floats:
    return values if unit is None else np.round(values / unit) * unit


def _percentiles(values: Floats, mass: Floats, points: int) -> Floats:
    """Values at equal shares of the weight. One that would fill several points leaves them to the rest."""
    if len(values) <= points:
        return values
    shares = np.linspace(_TAIL, 1 - _TAIL, points) if points > 1 else np.array([0.5])
    below = np.cumsum(mass)
    positions = np.searchsorted(below, shares * below[-1] * (1 - ROUNDING))
    picked, times = np.unique(positions, return_counts=True)
    heavy = picked[times > 1]
    if not len(heavy):
        return np.asarray(values[picked])
    rest = _percentiles(np.delete(values, heavy), np.delete(mass, heavy), points - len(heavy))
    return np.union1d(values[heavy], rest)


def conformed(numbers: Floats, like: pd.Series) -> pd.Series:
    if not is_date(like):
        return pd.Series(numbers, dtype=like.dtype)
    moments = pd.Series(numbers.astype(np.int64).astype("datetime64[s]"))
    return moments.dt.tz_localize(like.dt.tz, ambiguous=False, nonexistent="shift_forward").astype(like.dtype)


def _examples(column: pd.Series, codes: NDArray[np.integer[Any]], wanted: list[int]) -> pd.Series:
    return column.iloc[[int(np.argmax(codes == code)) for code in wanted]].reset_index(drop=True)


def with_missing(values: pd.Series, column: pd.Series) -> pd.Series:
    return values.reindex(range(len(values) + 1)) if column.hasnans else values
