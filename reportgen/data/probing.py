"""Asks the model what it does not declare: which text is dates, how levels are spelt, what it refuses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.common.errors import ModelError
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Input, Model
from reportgen.data.cells import distinct, is_text, spell, trimmed
from reportgen.data.ordering import Hashes, row_hashes
from reportgen.data.storage import ColumnStore, Values
from reportgen.data.values import levels
from reportgen.data.values.conform import Conformed, has_leading_zeros
from reportgen.data.values.dates import Dates, form_of, starts_with_a_date
from reportgen.data.values.missing import MISSING_WORDS, PANDAS_MISSING
from reportgen.data.values.numbers import numbers_if_all
from reportgen.data.values.raw import RawColumn

_ROWS = 256
_PRECISION_ROWS = 1000
_CHUNK_ROWS = 8192
_NONSENSE = ("no such category", "zq~7", "Qxj_unheard-of")
_ODD_VALUES = (np.nan, np.inf, -np.inf)  # which some models take and others refuse
_GAP_MARKS = ("?", "\\N")  # which pandas takes for gaps only when told to


@runtime_checkable
class Adaptable(Protocol):
    """A model that learns from the data how it must be fed."""

    def expect(self, stored: Mapping[int, Any]) -> None:
        """Take the inputs at these positions in these types, which conformed rows do not keep."""

    def expect_date_text(self, position: int, form: str) -> None:
        """From now on this input arrives as dates, and is wanted as text in this strftime form."""

    def takes_as_text(self, position: int) -> bool:
        """It turned out to want this input's numbers as text."""

    def shed_unread(self, trial: pd.DataFrame, chunks: Callable[[], Iterable[pd.DataFrame]]) -> None:
        """Take out of `inputs` those that make no difference in any of these rows."""

    def settle_precision(self, rows: pd.DataFrame) -> None:
        """Find out whether it wants float32, from rows whose source does not state their types."""


def is_in_doubt(column: RawColumn, wanted: Input, read: Conformed) -> bool:
    """The model lists no levels, and its author may have read this text in another way."""
    if wanted.levels or wanted.kind not in (None, "categorical") or column.typed:
        return False
    return is_text(column.cells) and (read.kind == "categorical" or has_leading_zeros(column))


def may_be_dates(column: RawColumn, wanted: Input, read: Conformed) -> bool:
    """Text that the model says nothing about, and that the source does not store as categories."""
    is_open = wanted.kind is None and not wanted.levels and not pa.types.is_dictionary(column.stored_type)
    return (
        is_open and read.kind == "categorical" and is_text(column.cells) and starts_with_a_date(column.cells)
    )


@dataclass(eq=False)
class Prober:
    """Tries rows on the model. It picks them by fingerprint, so their order in the source plays no part."""

    model: Model
    store: ColumnStore
    names: list[str]
    kept: Mask

    def __post_init__(self) -> None:
        self.survey()

    def survey(self) -> None:
        """Look at the stored columns, as is due whenever one has changed."""
        self.fingerprints: Hashes = row_hashes(
            map(self.store.get, self.names), np.zeros(len(self.kept), np.uint64)
        )
        self._complete = self.kept.copy()
        self._odd_examples: list[tuple[str, float, NDArray[np.intp]]] = []
        for name in self.names:
            values = self.store.get(name)
            for odd in _ODD_VALUES:
                if (rows := _holding(values, odd) & self.kept).any():
                    self._odd_examples.append((name, odd, self._some(rows, 1)))
                    self._complete &= ~rows

    def needs_dates(self, names: list[str]) -> list[str]:
        """Those of these text columns that the model fails on until they are dates."""
        if not names or self._try(self._typical_rows()) is not None:
            return []
        rows = self.store.take(self.names, self._usable(self.kept))
        day = pd.Series(pd.Timestamp("2020-01-15"), rows.index)

        def works_with(dated: list[str]) -> bool:
            return self._try(rows.assign(**dict.fromkeys(dated, day))) is not None

        # It may still want one of them as text.
        choices = [[], names, *([other for other in names if other != name] for name in names)]
        return next(filter(works_with, choices), [])

    def adopts_dates(self, name: str, dates: Dates) -> bool:
        """Whether the model, which takes this column as text, predicts the same from these dates."""
        if isinstance(self.model, Adaptable) and (
            form := form_of(dates, pd.Categorical(self.store.get(name)))
        ):
            self.model.expect_date_text(self.names.index(name), form)
            return True
        positions = self._usable(self.kept)
        rows = self.store.take(self.names, positions)
        from_text = self._try(rows)
        return from_text is not None and _alike(from_text, self._try(_with(rows, name, dates[positions])))

    def settle_spellings(self, in_doubt: dict[str, Callable[[], RawColumn]]) -> list[str]:
        """Store another reading of a column if the model knows that one, and takes ours for nonsense."""
        changed = []
        if any(wanted.kind is None for wanted in self.model.inputs):
            self._try(self._typical_rows())  # a model settles its types on the first rows that it sees
        for position, (name, wanted) in enumerate(zip(self.names, self.model.inputs, strict=True)):
            if isinstance(self.model, Adaptable) and self.model.takes_as_text(position):
                better = self._as_text(name, in_doubt.get(name))
            else:
                better = self._better_reading(name, in_doubt[name]()) if name in in_doubt else None
                if better is None and wanted.kind == "categorical" and not wanted.levels:
                    better = self._as_float_text(name, wanted)
            if better is not None:
                self.store.put(name, better)
                changed.append(name)
        if changed:
            self.survey()
        return changed

    def refused(self) -> Iterator[tuple[str, float, Mask]]:
        """Each input in which the model fails on a gap or an infinity, with that value and its rows."""
        if not self._odd_examples or self._try(self._typical_rows()) is not None:
            return
        candidates = self._some(self._complete, 1) if self._complete.any() else self._some(self.kept, _ROWS)
        rows = (self.store.take(self.names, np.array([at])) for at in candidates)
        working = next((row for row in rows if self._try(row) is not None), None)
        if working is None:  # the fault lies elsewhere, and scoring will report it in the model's words
            return
        for name, odd, example in self._odd_examples:
            if self._try(_with(working, name, self.store.take([name], example)[name])) is None:
                yield name, odd, _holding(self.store.get(name), odd)

    def shed_unread(self) -> list[int]:
        """The positions of the inputs that remain once those that the model's own code drops are gone."""
        before = self.model.inputs
        if isinstance(self.model, Adaptable) and any(wanted.kind is None for wanted in before):
            usable = np.flatnonzero(self.kept)
            parts = np.split(usable, range(_CHUNK_ROWS, len(usable), _CHUNK_ROWS))
            trial = self.store.take(self.names, self._usable(self.kept))
            if self._try(trial) is not None:
                self.model.shed_unread(trial, lambda: (self.store.take(self.names, part) for part in parts))
        left = {wanted.name for wanted in self.model.inputs}
        positions = [at for at, wanted in enumerate(before) if wanted.name in left]
        if len(positions) < len(before):
            self.names = [self.names[at] for at in positions]
            self.survey()
        return positions

    def settle_precision(self) -> None:
        if isinstance(self.model, Adaptable) and self.kept.any():
            self.model.settle_precision(self.store.take(self.names, self._some(self.kept, _PRECISION_ROWS)))

    def _as_text(self, name: str, fetch: Callable[[], RawColumn] | None) -> pd.Categorical | None:
        if fetch is not None:
            return levels.of_text(fetch(), PANDAS_MISSING, trim=True)  # with its leading zeros
        codes, numbers = pd.factorize(self.store.get(name))
        return levels.categorical([spell(number) for number in numbers.tolist()], codes)

    def _as_float_text(self, name: str, wanted: Input) -> pd.Categorical | None:
        """Codes as "1.0", if the model knows them so. `astype(str)` writes that for a column with gaps."""
        usual = pd.Categorical(self.store.get(name))
        texts = [spell(level) for level in usual.categories.tolist()]
        whole = np.array([text.removeprefix("-").isdecimal() for text in texts] + [False])
        codes = usual.categories[whole[:-1]].tolist()
        if not codes or (wanted.unseen_among and wanted.unseen_among(codes) != codes):  # quicker than a trial
            return None
        other = levels.categorical(
            [text + ".0" * int(whole[at]) for at, text in enumerate(texts)], usual.codes
        )
        is_known = self._is_better(name, other, whole[usual.codes]) and self._ignores_nonsense(name)
        return other if is_known else None

    def _ignores_nonsense(self, name: str) -> bool:
        """A model that hashes or reads any text does not, so it seems to know every spelling."""
        rows = self.store.take(self.names, self._usable(self.kept))
        first, *others = (self._try_value(rows, name, word) for word in _NONSENSE)
        return all(_alike(first, other) for other in others)

    def _better_reading(self, name: str, column: RawColumn) -> pd.Categorical | None:
        usual = pd.Categorical(self.store.get(name))
        others = _other_readings(column, usual)
        written = distinct(column.cells)[0]
        if not others and MISSING_WORDS.isdisjoint(map(trimmed, filter(None, written))) and "" not in written:
            return None
        if not self._ignores_nonsense(name):
            return None
        best = next((other for other, differs in others if self._is_better(name, other, differs)), usual)
        if not all(isinstance(level, str) for level in best.categories):
            return None if best is usual else best

        trim = all(level == trimmed(level) for level in best.categories)
        words = {trimmed(text) if trim else text for text in written if text is not None}
        rows = self.store.take(self.names, self._usable(self.kept))
        nonsense = self._try_value(rows, name, _NONSENSE[0])
        gap, gaps = self._try_value(rows, name, None), set(PANDAS_MISSING)
        for word in sorted(word for word in words if word in PANDAS_MISSING or word.strip() in _GAP_MARKS):
            tried = self._try_value(rows, name, word)
            if tried is not None and not _alike(tried, nonsense) and not _alike(tried, gap):
                gaps.discard(word)
            elif gap is not None and not _alike(gap, nonsense):
                gaps.add(word)
        if "" in words & gaps and PANDAS_MISSING - gaps:
            # The author kept some of pandas' gap words, and blanks account for the gaps that the
            # model knows. So the other words are levels too, though it may not tell them from nonsense.
            gaps = {""}
        if gaps != PANDAS_MISSING:
            return levels.of_text(column, gaps, trim=trim)
        return None if best is usual else best

    def _is_better(self, name: str, other: pd.Categorical, differs: Mask) -> bool:
        """The model knows some values only as `other` spells them, and none only as they stand."""
        positions = self._usable(differs)
        rows = self.store.take(self.names, positions)
        nonsense = self._try_value(rows, name, _NONSENSE[0])

        def known(predictions: Floats | None) -> Mask:
            if predictions is None or nonsense is None:
                return np.full(len(rows), predictions is not None)
            return np.asarray((predictions != nonsense).any(axis=1))

        before, after = known(self._try(rows)), known(self._try(_with(rows, name, other[positions])))
        return bool((after & ~before).any() and not (before & ~after).any())

    def _usable(self, rows: Mask) -> NDArray[np.intp]:
        """Complete rows if there are any, since a gap elsewhere may be all that the model minds."""
        return self._some(rows & self._complete if (rows & self._complete).any() else rows, _ROWS)

    def _try_value(self, rows: pd.DataFrame, name: str, text: str | None) -> Floats | None:
        codes = np.full(len(rows), -1 if text is None else 0)
        return self._try(_with(rows, name, pd.Categorical.from_codes(codes, [text or ""])))

    def _typical_rows(self) -> pd.DataFrame:
        positions = [self._some(self._complete, _ROWS), *(example for _, _, example in self._odd_examples)]
        return self.store.take(self.names, np.concatenate(positions))

    def _some(self, rows: Mask, most: int) -> NDArray[np.intp]:
        found = np.flatnonzero(rows)
        if len(found) > most:
            found = found[np.argpartition(self.fingerprints[found], most)[:most]]
        return found[np.argsort(self.fingerprints[found])]

    def _try(self, rows: pd.DataFrame) -> Floats | None:
        try:
            predictions = self.model.predict(rows)
            # An infinite input can give a probability of 1 from an infinite margin, which nothing explains.
            if np.isinf(rows.select_dtypes("float").to_numpy()).any():
                self.model.margins(rows)
        except ModelError:
            return None
        return predictions if np.isfinite(predictions).all() else None


def _holding(values: Values, odd: float) -> Mask:
    if np.isnan(odd):
        return np.asarray(pd.isna(values))
    return np.zeros(len(values), bool) if values.dtype.kind == "M" else np.asarray(values == odd)


def _with(rows: pd.DataFrame, name: str, values: pd.Series | Values) -> pd.DataFrame:
    changed = rows.copy()
    changed[name] = values
    return changed


def _alike(first: Floats | None, second: Floats | None) -> bool:
    return first is second if first is None or second is None else np.array_equal(first, second)


def _other_readings(column: RawColumn, usual: pd.Categorical) -> list[tuple[pd.Categorical, Mask]]:
    """As trimmed text, as written and as numbers, each with the rows where that differs from the usual."""
    place = {(isinstance(level, str), level): at for at, level in enumerate(usual.categories.tolist())}
    readings = [levels.of_text(column, PANDAS_MISSING, trim=trim) for trim in (True, False)]
    if (numbers := numbers_if_all(column)) is not None:
        readings.append(levels.of_numbers(column, numbers))
    differing = []
    for other in readings:
        recoded = np.array([*(place.get((isinstance(v, str), v), -2) for v in other.categories.tolist()), -1])
        differs = (recoded[other.codes] != usual.codes) & (other.codes >= 0)
        if differs.any():
            differing.append((other, differs))
    return differing
