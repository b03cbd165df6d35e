"""Choosing rows for a trial. They go by fingerprint, so their order in the source plays no part."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Mask
from reportgen.data.inputs import InputColumns, holding
from reportgen.data.ordering import Hashes
from reportgen.data.storage import Values

Positions: TypeAlias = NDArray[np.intp]

TRIAL_ROWS = 256
_CHUNK_ROWS = 8192
_NOT_FINITE = (np.nan, np.inf, -np.inf)  # which some models take and others refuse


@dataclass(frozen=True, eq=False)
class TrialRows:
    columns: InputColumns
    usable: Mask
    complete: Mask  # usable, and without a missing or infinite value
    examples: list[tuple[str, float, Positions]]  # one row for each such value of each column
    fingerprints: Hashes

    @classmethod
    def of(cls, columns: InputColumns, usable: Mask | None = None) -> "TrialRows":
        usable = columns.usable if usable is None else usable
        complete, examples = usable.copy(), []
        for name in columns.names:
            values = columns.store.get(name)
            for value in _NOT_FINITE:
                if (rows := holding(values, value) & usable).any():
                    examples.append((name, value, _first(columns.fingerprints, rows, 1)))
                    complete &= ~rows
        return cls(columns, usable, complete, examples, columns.fingerprints)

    def with_column(self, name: str, values: Values) -> "TrialRows":
        """The same choice of rows, since choosing again reads every column."""
        return replace(self, columns=self.columns.with_column(name, values))

    def without_values(self, refused: Iterable[tuple[str, float]]) -> "TrialRows":
        usable = self.usable.copy()
        for name, value in refused:
            usable &= ~holding(self.columns.store.get(name), value)
        return replace(self, usable=usable)

    def take(self, positions: Positions) -> pd.DataFrame:
        return self.columns.store.take(self.columns.names, positions)

    def chunks(self) -> Iterator[pd.DataFrame]:
        """All usable rows."""
        positions = np.flatnonzero(self.usable)
        return map(self.take, np.split(positions, range(_CHUNK_ROWS, len(positions), _CHUNK_ROWS)))

    def typical(self) -> pd.DataFrame:
        """Some complete rows, and then the examples."""
        examples = (example for _, _, example in self.examples)
        return self.take(np.concatenate([self.some(self.complete, TRIAL_ROWS), *examples]))

    def some_usable(self, among: Mask | None = None) -> Positions:
        """Complete rows if there are any, since a missing value may be all that the model minds."""
        among = self.usable if among is None else among
        complete = among & self.complete
        return self.some(complete if complete.any() else among, TRIAL_ROWS)

    def sample(self) -> pd.DataFrame:
        return self.take(self.some_usable())

    def some(self, among: Mask, most: int) -> Positions:
        return _first(self.fingerprints, among, most)


def _first(fingerprints: Hashes, among: Mask, most: int) -> Positions:
    found = np.flatnonzero(among)
    if len(found) > most:
        found = found[np.argpartition(fingerprints[found], most)[:most]]
    return found[np.argsort(fingerprints[found])]


def with_values(frame: pd.DataFrame, name: str, values: pd.Series | Values | float) -> pd.DataFrame:
    changed = frame.copy()
    changed[name] = values
    return changed
