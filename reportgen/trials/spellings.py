"""Finding how a model that lists no categories spells them.

It knows a spelling if it predicts otherwise from that than from a word that it cannot have seen.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Input
from reportgen.data.cells import distinct, spell, trimmed
from reportgen.data.inputs import Spelling, is_whole_number
from reportgen.data.values.missing import MISSING_WORDS, PANDAS_MISSING
from reportgen.data.values.numbers import numbers_if_all
from reportgen.trials.asking import Asker, are_equal
from reportgen.trials.rows import TrialRows, with_values

_UNSEEN_WORDS = ("no such category", "zq~7", "Qxj_unheard-of")
_MISSING_MARKS = ("?", "\\N")  # which pandas takes for missing only when told to


def find_spellings(asker: Asker, rows: TrialRows) -> tuple[dict[str, Spelling], TrialRows]:
    """For the columns that must be spelt otherwise than they were read, and the rows spelt so."""
    found = {}
    for position, (name, wanted) in enumerate(zip(rows.columns.names, asker.model.inputs, strict=True)):
        trial, is_ambiguous = _ColumnTrial(asker, rows, name), name in rows.columns.ambiguous
        if asker.takes_as_text(position):
            # Text keeps its leading zeros.
            spelling: Spelling | None = Spelling("text", trim=True) if is_ambiguous else Spelling("digits")
        else:
            spelling = trial.known_spelling() if is_ambiguous else None
            if spelling is None and wanted.kind == "categorical" and not wanted.levels:
                spelling = trial.with_decimal_point(wanted)
        if spelling is not None:
            found[name] = spelling
            rows = rows.with_column(name, rows.columns.spelt(name, spelling))
    return found, TrialRows.of(rows.columns) if found else rows


@dataclass(frozen=True, eq=False)
class _ColumnTrial:
    asker: Asker
    rows: TrialRows
    name: str

    def with_decimal_point(self, wanted: Input) -> Spelling | None:
        """Codes as "1.0", which `astype(str)` writes in a column with missing values."""
        usual = pd.Categorical(self.rows.columns.store.get(self.name))
        whole = np.array([is_whole_number(spell(level)) for level in usual.categories.tolist()] + [False])
        codes = usual.categories[whole[:-1]].tolist()
        if not codes or (wanted.unseen_among and wanted.unseen_among(codes) != codes):  # quicker than a trial
            return None
        spelling = Spelling("decimal point")
        other = self.rows.columns.spelt(self.name, spelling)
        return spelling if self._is_better(other, whole[usual.codes]) and self._ignores_unseen() else None

    def known_spelling(self) -> Spelling | None:
        """Another reading of the text, if the model knows that one and not the usual one."""
        usual = pd.Categorical(self.rows.columns.store.get(self.name))
        others = self._other_readings(usual)
        written = [text for text in distinct(self.rows.columns.raw(self.name).cells)[0] if text is not None]
        if (not others and MISSING_WORDS.isdisjoint(map(trimmed, written))) or not self._ignores_unseen():
            return None
        better = ((spelling, other) for spelling, other, differs in others if self._is_better(other, differs))
        spelling, best = next(better, (None, usual))
        if not all(isinstance(level, str) for level in best.categories):
            return spelling
        trim = all(level == trimmed(level) for level in best.categories)
        missing = self._missing_words({trimmed(text) if trim else text for text in written})
        return spelling if missing == PANDAS_MISSING else Spelling("text", trim=trim, missing=missing)

    def _other_readings(self, usual: pd.Categorical) -> list[tuple[Spelling, pd.Categorical, Mask]]:
        """As trimmed text, as written and as numbers, each with the rows where it differs from the usual."""
        place = {(isinstance(level, str), level): at for at, level in enumerate(usual.categories.tolist())}
        spellings = [Spelling("text", trim=True), Spelling("text")]
        if numbers_if_all(self.rows.columns.raw(self.name)) is not None:
            spellings.append(Spelling("numbers"))
        readings = []
        for spelling in spellings:
            other = self.rows.columns.spelt(self.name, spelling)
            recoded = [place.get((isinstance(level, str), level), -2) for level in other.categories.tolist()]
            differs = (np.array([*recoded, -1])[other.codes] != usual.codes) & (other.codes >= 0)
            if differs.any():
                readings.append((spelling, other, differs))
        return readings

    def _missing_words(self, words: set[str]) -> frozenset[str]:
        """pandas' words, without those that the model knows, and with marks that it takes for missing."""
        frame = self.rows.sample()
        from_unseen, from_missing = self._predict(frame, _UNSEEN_WORDS[0]), self._predict(frame, None)
        missing = set(PANDAS_MISSING)
        for word in sorted(
            word for word in words if word in PANDAS_MISSING or word.strip() in _MISSING_MARKS
        ):
            tried = self._predict(frame, word)
            if tried is not None and not are_equal(tried, from_unseen) and not are_equal(tried, from_missing):
                missing.discard(word)
            elif from_missing is not None and not are_equal(from_missing, from_unseen):
                missing.add(word)
        if "" in words & missing and PANDAS_MISSING - missing:
            # The author kept some of pandas' words, and blanks account for the missing values that the
            # model knows. So the other words are levels too, though it may not tell them from unseen ones.
            return frozenset({""})
        return frozenset(missing)

    def _ignores_unseen(self) -> bool:
        """A model that hashes or reads any text does not, so it seems to know every spelling."""
        frame = self.rows.sample()
        first, *others = (self._predict(frame, word) for word in _UNSEEN_WORDS)
        return all(are_equal(first, other) for other in others)

    def _is_better(self, other: pd.Categorical, differs: Mask) -> bool:
        """The model knows some values only as `other` spells them, and none only as they stand."""
        positions = self.rows.some_usable(differs)
        frame = self.rows.take(positions)
        from_unseen = self._predict(frame, _UNSEEN_WORDS[0])

        def known(frame: pd.DataFrame) -> Mask:
            predictions = self.asker.predict(frame)
            if predictions is None or from_unseen is None:
                return np.full(len(frame), predictions is not None)
            return np.asarray((predictions != from_unseen).any(axis=1))

        before, after = known(frame), known(with_values(frame, self.name, other[positions]))
        return bool((after & ~before).any() and not (before & ~after).any())

    def _predict(self, frame: pd.DataFrame, text: str | None) -> Floats | None:
        """With this text, or a missing value, in every row."""
        values = pd.Categorical.from_codes(np.full(len(frame), -1 if text is None else 0), [text or ""])
        return self.asker.predict(with_values(frame, self.name, values))
