"""Asks the model what it does not declare: how its categories are spelt, and whether it takes gaps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.model import Floats, Input, Model
from reportgen.errors import ModelError
from reportgen.inputs.data import levels
from reportgen.inputs.data.cells import Mask, is_text
from reportgen.inputs.data.conform import Conformed, has_leading_zeros
from reportgen.inputs.data.numbers import numbers_if_all
from reportgen.inputs.data.ordering import Hashes, row_hashes
from reportgen.inputs.data.raw import PANDAS_GAPS, RawColumn
from reportgen.inputs.data.spool import ColumnStore

_ROWS = 256
_NONSENSE = "no such category \u2205"


def is_in_doubt(column: RawColumn, wanted: Input, read: Conformed) -> bool:
    """The model lists no levels, and its author may have read this text in another way."""
    if wanted.levels or wanted.kind not in (None, "categorical") or column.origin.opened.typed:
        return False
    return is_text(column.cells) and (read.kind == "categorical" or has_leading_zeros(column))


@dataclass(eq=False)
class Prober:
    """Tries rows on the model. It picks them by fingerprint, so their order in the source plays no part."""

    model: Model
    store: ColumnStore
    names: list[str]
    kept: Mask

    def __post_init__(self) -> None:
        self._survey()

    def _survey(self) -> None:
        self.fingerprints: Hashes = row_hashes(
            map(self.store.get, self.names), np.zeros(len(self.kept), np.uint64)
        )
        self._complete = self.kept.copy()
        self._gap_examples = {}
        for name in self.names:
            gaps = self._gaps(name) & self.kept
            if gaps.any():
                self._gap_examples[name] = self._some(gaps, 1)
                self._complete &= ~gaps

    def settle_spellings(self, in_doubt: dict[str, Callable[[], RawColumn]]) -> list[str]:
        """Store another reading of a column if the model knows that one, and takes ours for nonsense."""
        changed = []
        for name, fetch in in_doubt.items():
            better = self._better_reading(name, fetch())
            if better is not None:
                self.store.put(name, better)
                changed.append(name)
        if changed:
            self._survey()
        return changed

    def refused_gaps(self) -> Iterator[tuple[str, Mask]]:
        """The inputs in which the model fails on a gap, each with the rows that have one."""
        if not self._gap_examples or self._try(self._typical_rows()) is not None:
            return
        candidates = self._some(self._complete, 1) if self._complete.any() else self._some(self.kept, _ROWS)
        rows = (self.store.take(self.names, np.array([at])) for at in candidates)
        working = next((row for row in rows if self._try(row) is not None), None)
        if working is None:  # the fault lies elsewhere, and scoring will report it in the model's words
            return
        for name in self._gap_examples:
            if self._try(_with(working, name, working[name].where(np.array([False])))) is None:
                yield name, self._gaps(name)

    def _better_reading(self, name: str, column: RawColumn) -> pd.Categorical | None:
        for other, differs in _other_readings(column, pd.Categorical(self.store.get(name))):
            self._try(self._typical_rows())  # a model settles its types on the first rows that it sees
            # A gap in another column may be all that the model minds.
            positions = self._some(
                differs & self._complete if (differs & self._complete).any() else differs, _ROWS
            )
            rows = self.store.take(self.names, positions)
            usual = self._try(rows)
            nonsense = self._try(_with(rows, name, pd.Categorical([_NONSENSE] * len(rows))))
            if usual is not None and (nonsense is None or not np.array_equal(usual, nonsense)):
                continue
            tried = self._try(_with(rows, name, other[positions]))
            if tried is not None and (nonsense is None or not np.array_equal(tried, nonsense)):
                return other
        return None

    def _typical_rows(self) -> pd.DataFrame:
        positions = [self._some(self._complete, _ROWS), *self._gap_examples.values()]
        return self.store.take(self.names, np.concatenate(positions))

    def _gaps(self, name: str) -> Mask:
        return np.asarray(pd.isna(self.store.get(name)))

    def _some(self, rows: Mask, most: int) -> NDArray[np.intp]:
        found = np.flatnonzero(rows)
        if len(found) > most:
            found = found[np.argpartition(self.fingerprints[found], most)[:most]]
        return found[np.argsort(self.fingerprints[found])]

    def _try(self, rows: pd.DataFrame) -> Floats | None:
        try:
            predictions = self.model.predict(rows)
        except ModelError:
            return None
        return predictions if np.isfinite(predictions).all() else None


def _with(rows: pd.DataFrame, name: str, values: pd.Series | pd.Categorical) -> pd.DataFrame:
    changed = rows.copy()
    changed[name] = values
    return changed


def _other_readings(column: RawColumn, usual: pd.Categorical) -> Iterator[tuple[pd.Categorical, Mask]]:
    """Readings that differ from the usual one, each with the rows where it does and has no gap."""
    place = {(isinstance(level, str), level): at for at, level in enumerate(usual.categories.tolist())}
    readings = [
        levels.of_text(column, gaps, trim=trim)
        for gaps, trim in ((PANDAS_GAPS, True), (("",), False), (("",), True))
    ]
    if (numbers := numbers_if_all(column)) is not None:
        readings.append(levels.of_numbers(column, numbers))
    for other in readings:
        recoded = np.array([*(place.get((isinstance(v, str), v), -2) for v in other.categories.tolist()), -1])
        differs = (recoded[other.codes] != usual.codes) & (other.codes >= 0)
        if differs.any():
            yield other, differs
