"""Reads a column as categories, in the spellings and types that the model was trained on."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.common import names
from reportgen.core.arrays import Floats
from reportgen.core.model import is_number
from reportgen.data.cells import distinct, is_text, spell, trimmed
from reportgen.data.values.missing import MISSING_WORDS
from reportgen.data.values.numbers import TRUTHS, read_numbers
from reportgen.data.values.raw import RawColumn
from reportgen.results import Level, Value

_ANSWERS = {"yes": True, "no": False, "y": True, "n": False}


@dataclass(frozen=True, eq=False)
class Levels:
    values: pd.Categorical
    respelled: int = 0  # cells that matched a level in another spelling
    missing_words: dict[str, int] = field(default_factory=dict)  # text read as missing, and how often


def _amount(text: str) -> Decimal | None:
    """The number or truth that the text spells, as a number."""
    word = text.casefold()
    if word in TRUTHS and len(word) > 1:
        return Decimal(TRUTHS[word])
    plain = re.fullmatch(r"[-+]?\d+(\.\d*|,\d{1,2})?([eE][-+]\d\d)?", text)
    return Decimal(text.replace(",", ".")) if plain else None


class Matcher:
    """Finds the level that a cell stands for: as written, or else the only one that it resembles.

    >>> match = Matcher(["020", "Self-emp"], present=[])
    >>> match(20), match(" self-emp"), match("21")
    ('020', 'Self-emp', None)
    """

    def __init__(self, levels: Sequence[Level], present: Collection[object]) -> None:
        self._exact = {
            spell(level): level for level in sorted(levels, key=lambda level: isinstance(level, str))
        }
        self._own = {(type(level), level) for level in levels}
        # A file that holds the code "1.1" as such would not write it "1.10" as well.
        as_written = {value for value in present if isinstance(value, str)}
        numerals = [level for level in levels if level not in as_written or spell(level) in ("0", "1")]
        self._loose: list[tuple[Callable[[str], Hashable], dict[Hashable, Level | None]]] = [
            (key, _unique(among, key))
            for key, among in ((str, levels), (names.fold, levels), (_amount, numerals))
        ]
        by_truth = {spell(level).casefold(): level for level in levels}
        if by_truth.keys() <= {"true", "false"}:
            words = (TRUTHS | _ANSWERS).items()
            self._loose.append((str.casefold, {w: by_truth.get(str(truth).casefold()) for w, truth in words}))

    def __call__(self, value: Any) -> Value:
        if (type(value), value) in self._own:
            return value  # type: ignore[no-any-return]
        text = spell(value)
        if text in self._exact:
            return self._exact[text]
        text = trimmed(text)
        return next(
            (level for key, known in self._loose if (level := known.get(key(text))) is not None), None
        )


def _unique(levels: Iterable[Level], key: Callable[[str], Hashable]) -> dict[Hashable, Level | None]:
    found: dict[Hashable, Level | None] = {}
    for level in levels:
        if (likeness := key(trimmed(spell(level)))) is not None:
            found[likeness] = None if likeness in found else level
    return found


def categorical(levels: Sequence[Value], codes: NDArray[Any]) -> pd.Categorical:
    """Rows that hold `levels[code]`, or a missing value for -1, with sorted categories."""
    ordered = sorted({level for level in levels if level is not None}, key=lambda v: (isinstance(v, str), v))
    place: dict[Value, int] = {level: at for at, level in enumerate(ordered)}
    recoded = np.array([*(place.get(level, -1) for level in levels), -1], dtype=np.int32)
    return pd.Categorical.from_codes(recoded[codes], categories=pd.Index(ordered), validate=False)


def of_numbers(column: RawColumn, numbers: Floats, known: Sequence[Level] = ()) -> pd.Categorical:
    """Numbers as categories: in the model's own types where it has the level, else whole where all are."""
    codes, found = pd.factorize(numbers + 0.0)  # minus zero is zero
    values: list[Any] = found.tolist()
    if found.size and 2**53 <= np.abs(found).max() < np.inf:  # long codes, which floats would merge
        written, codes = distinct(column.cells)
        first = np.unique(codes, return_index=True)[1][-len(written) :]
        exact = [trimmed(str(value)) for value in written]
        values = [
            int(t) if re.fullmatch(r"-?\d+", t) else float(n)
            for t, n in zip(exact, numbers[first], strict=True)
        ]
    whole = all(value != value or value % 1 == 0 for value in values)
    as_int = all(isinstance(level, int) for level in known) if known else whole and not _has_floats(column)
    own = {level: level for level in known}
    with np.errstate(over="ignore"):
        # A level stored in single precision is written 0.1 and known as 0.10000000149.
        single = [float(np.float32(value)) if value % 1 else value for value in values]
    return categorical(
        [
            None if v != v else own.get(v, own.get(near, int(v) if as_int and v % 1 == 0 else v))
            for v, near in zip(values, single, strict=True)
        ],
        codes,
    )


def _has_floats(column: RawColumn) -> bool:
    """pandas would have given the model's author floats, though the numbers are whole."""
    if is_text(column.cells):
        return any("." in text and text not in MISSING_WORDS for text in distinct(column.cells)[0])
    return column.typed and pa.types.is_floating(column.cells.type)


def of_known(column: RawColumn, known: Sequence[Level]) -> Levels:
    """Match the cells to the model's levels. Those that match none stay, as unseen categories."""
    if all(map(is_number, known)):
        return Levels(of_numbers(column, read_numbers(column), known))
    written, codes = distinct(column.cells)
    cells = np.bincount(codes + 1, minlength=len(written) + 1)[1:].tolist()
    match = Matcher(known, written)
    only_truths = all(isinstance(level, bool) for level in known)
    levels: list[Value] = []
    respelled = 0
    missing_words: Counter[str] = Counter()
    for at, value in enumerate(written):
        level = match(value)
        if level is None:
            text = spell(value) if column.typed else trimmed(spell(value))
            if not column.typed and text in MISSING_WORDS:
                missing_words[text] += cells[at]
            elif only_truths:
                level = Matcher([False, True], ())(value)
                if level is None:
                    raise column.unreadable(int((codes == at).argmax()), "true or false")
            else:
                level = text
        elif isinstance(level, str) and level != value:
            respelled += cells[at]
        levels.append(level)
    missing_words.pop("", None)
    if "" in known and column.table.opened.format == "Excel":  # a worksheet stores no empty text
        levels, codes = [*levels, ""], np.where(codes < 0, len(levels), codes)
    return Levels(categorical(levels, codes), respelled, missing_words)


def of_text(column: RawColumn, missing: Collection[str], *, trim: bool) -> pd.Categorical:
    """Every cell as its text."""
    written, codes = distinct(column.cells)
    texts = [trimmed(spell(value)) if trim else spell(value) for value in written]
    return categorical([None if text in missing else text for text in texts], codes)


def of_truths(column: RawColumn) -> pd.Categorical | None:
    """The column as booleans, if pandas would have read it so."""
    if not is_text(column.cells) and not pa.types.is_boolean(column.cells.type):
        return None
    written, codes = distinct(column.cells)
    words = []
    for value in written:
        word = trimmed(spell(value))
        if word not in MISSING_WORDS and word.casefold() not in ("true", "false"):
            return None
        words.append(TRUTHS.get(word.casefold()))
    return categorical(words, codes)
