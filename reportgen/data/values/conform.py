"""The one step that turns stored cells into conformed values. The model says what each column is."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.common.errors import DataError, listing
from reportgen.core.model import Input
from reportgen.data.cells import is_text, spell, trimmed
from reportgen.data.storage import Values
from reportgen.data.values import levels
from reportgen.data.values.dates import looks_like_dates, read_dates, zone_of
from reportgen.data.values.missing import PANDAS_MISSING
from reportgen.data.values.numbers import numbers_if_all, read_numbers
from reportgen.data.values.raw import RawColumn
from reportgen.results import Kind


@dataclass(frozen=True, eq=False)
class Conformed:
    values: Values
    kind: Kind
    respelled: int = 0
    missing_words: dict[str, int] = field(default_factory=dict)
    zone: str | None = None


def conform_input(column: RawColumn, wanted: Input, *, as_categories: bool) -> Conformed:
    """`as_categories` shows a numeric column's values as codes; the model gets the same numbers."""
    if wanted.kind == "numeric":
        return _numbers(column, read_numbers(column), as_categories)
    if wanted.kind == "date":
        return _dates(column)
    _check_encoding(column, wanted)
    if wanted.levels:
        found = levels.of_known(column, wanted.levels)
        _check_any_level_matches(column, found.values, wanted)
        return Conformed(found.values, wanted.kind or "categorical", found.respelled, found.missing_words)
    if wanted.kind == "text":
        return Conformed(_as_pandas_text(column), "text")
    if wanted.kind == "categorical" and is_text(column.cells) and has_leading_zeros(column):
        return Conformed(_as_pandas_text(column), "categorical")
    return _as_stored(column, as_categories or wanted.kind == "categorical")


def conform_group(column: RawColumn, *, as_dates: bool = False) -> Conformed:
    """No model reads this column, so it is read as a person would: padding is nothing, 020 is a code."""
    cells = column.cells
    if as_dates:
        return _dates(column)
    if not is_text(cells):
        return _as_stored(column, as_categories=False)
    if column.typed:
        return Conformed(levels.of_text(column, ("",), trim=True), "categorical")
    if not has_leading_zeros(column) and (numbers := numbers_if_all(column)) is not None:
        return Conformed(numbers, "numeric")
    if looks_like_dates(cells):
        return _dates(column)
    if (truths := levels.of_truths(column)) is not None:
        return Conformed(truths, "categorical")
    text = levels.of_text(column, ("",), trim=True)
    # "None" is as likely a religion, and "NA" among other codes of two capitals a region.
    words = set(text.categories)
    is_code = all(re.fullmatch("[A-Z]{2}", word) for word in words)
    missing = sorted(words & PANDAS_MISSING - {"None"} - ({"NA"} if is_code else set()))
    counts = {word: int((text == word).sum()) for word in missing}
    return Conformed(text.remove_categories(missing), "categorical", missing_words=counts)


def conform_like(column: RawColumn, wanted: Input, kind: Kind, categories: pd.Index | None) -> Conformed:
    """Read a second table's column as the first one's was, where the model left that open."""
    if kind != "categorical" or wanted.levels or wanted.kind == "numeric" or categories is None:
        settled = wanted if wanted.kind else Input(wanted.name, kind, wanted.levels)
        return conform_input(column, settled, as_categories=kind == "categorical")
    if categories.empty:
        return _as_stored(column, as_categories=True)
    if pd.api.types.is_bool_dtype(categories):
        return Conformed(levels.of_known(column, [False, True]).values, kind)
    if pd.api.types.is_numeric_dtype(categories):
        return Conformed(levels.of_numbers(column, read_numbers(column), categories.tolist()), kind)
    _check_encoding(column, wanted)
    known = set(categories)
    padded = any(isinstance(level, str) and level != trimmed(level) for level in known)
    missing = set() if column.typed else PANDAS_MISSING - known
    return Conformed(levels.of_text(column, missing, trim=not padded and not column.typed), kind)


def unkept_type(column: RawColumn, *, is_date: bool) -> Any:
    """The column's type if conforming loses it, though a model's arithmetic may depend on it."""
    if is_date:
        return pd.DatetimeTZDtype(tz=zone) if (zone := zone_of(column)) else None
    small = pa.float32(), pa.bool_(), pa.int8(), pa.int16(), pa.uint8(), pa.uint16()
    return column.stored_type.to_pandas_dtype() if column.stored_type in small else None


def own_order(stored: pa.ChunkedArray) -> list[str]:
    """The levels of an ordered categorical as text, in its order. Other columns have none."""
    if not (pa.types.is_dictionary(stored.type) and stored.type.ordered):
        return []
    return [trimmed(spell(level)) for level in stored.combine_chunks().dictionary.to_pylist()]


def has_leading_zeros(column: RawColumn) -> bool:
    return bool(pc.any(pc.match_substring_regex(column.cells, r"^\s*0\d")).as_py())


def _as_pandas_text(column: RawColumn) -> pd.Categorical:
    return levels.of_text(column, () if column.typed else PANDAS_MISSING, trim=False)


def _as_stored(column: RawColumn, as_categories: bool) -> Conformed:
    """In the source's own type or, for text, in the one that pandas.read_csv gives."""
    cells = column.cells
    as_categories |= pa.types.is_dictionary(column.stored_type)
    if pa.types.is_timestamp(cells.type):
        return Conformed(_as_pandas_text(column), "categorical") if as_categories else _dates(column)
    if is_text(cells) and column.typed:
        return Conformed(_as_pandas_text(column), "categorical")
    if not is_text(cells) and not pa.types.is_boolean(cells.type):
        return _numbers(column, read_numbers(column), as_categories)
    if is_text(cells) and (numbers := numbers_if_all(column)) is not None:
        return _numbers(column, numbers, as_categories)
    truths = levels.of_truths(column)
    return Conformed(_as_pandas_text(column) if truths is None else truths, "categorical")


def _numbers(column: RawColumn, numbers: np.ndarray, as_categories: bool) -> Conformed:
    if as_categories:
        return Conformed(levels.of_numbers(column, numbers), "categorical")
    return Conformed(numbers, "numeric")


def _dates(column: RawColumn) -> Conformed:
    return Conformed(read_dates(column), "date", zone=zone_of(column))


def _check_any_level_matches(column: RawColumn, values: pd.Categorical, wanted: Input) -> None:
    found, known = values.categories.tolist(), wanted.levels or ()
    if not found or not set(found).isdisjoint(known):
        return
    shown = "" if column.redacted else f" It holds {listing(found, 6)}; the model knows {listing(known, 6)}."
    raise DataError(
        f"{column.title} holds none of the model's categories.{shown} Export the values used in training."
    )


def _check_encoding(column: RawColumn, wanted: Input) -> None:
    """A wrong code page turns known categories into unknown ones, which many models score all the same."""
    encoding = column.table.opened.encoding
    if encoding is None or not encoding.is_guess:
        return
    known = wanted.levels or ()
    match = levels.Matcher(known, ())
    texts = pc.unique(column.cells.filter(pc.invert(pc.string_is_ascii(column.cells)))).to_pylist()
    # The no-break space is a space in every code page.
    accented = [text for text in texts if not text.replace("\xa0", "").isascii()]
    unknown = [text for text in accented if match(text) is None]
    none_appears = unknown == accented and not all(spell(level).isascii() for level in known)
    if unknown and (encoding.is_doubtful or none_appears):
        raise column.fault(
            pc.index(column.cells, unknown[0]).as_py(),
            f"which may be misread: the file's encoding was taken to be {encoding.name}, and the model lists "
            f"no such category. Set `{column.key}.encoding` to {encoding.name} if that is right, or else to "
            "the file's own (Western Windows uses cp1252), or save the file as UTF-8.",
        )
