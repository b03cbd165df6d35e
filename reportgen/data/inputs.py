"""A model's input columns as first conformed, and the other ways in which they can be read."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, assert_never

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.core.arrays import Mask
from reportgen.core.model import Input
from reportgen.data.cells import is_text, spell
from reportgen.data.ordering import Hashes, row_hashes
from reportgen.data.storage import ColumnStore, Values
from reportgen.data.values import levels
from reportgen.data.values.conform import Conformed, conform_input, has_leading_zeros
from reportgen.data.values.dates import starts_with_a_date
from reportgen.data.values.missing import PANDAS_MISSING
from reportgen.data.values.numbers import numbers_if_all
from reportgen.data.values.raw import RawColumn


@dataclass(frozen=True)
class Spelling:
    """A way to read a column as categories. The cell 01 is "01", 1, "1" or "1.0", in this order."""

    form: Literal["text", "numbers", "digits", "decimal point"]
    trim: bool = False  # of text
    missing: frozenset[str] = PANDAS_MISSING  # of text


@dataclass(frozen=True)
class Reading:
    """How input columns must be read, beyond what the model declares."""

    dates: tuple[str, ...] = ()
    spellings: Mapping[str, Spelling] = field(default_factory=dict)
    refused: tuple[tuple[str, float], ...] = ()  # NaN or an infinity that the model fails on in that column
    unread: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class InputColumns:
    """In the model's order, with the rows in the source's."""

    names: list[str]
    store: ColumnStore
    usable: Mask  # the rows that are not set aside so far
    raw: Callable[[str], RawColumn]
    stored_types: dict[int, Any]  # by position, where conforming has lost them
    ambiguous: set[str]  # text that the model's author may have read in another way
    may_be_dates: list[str]

    @cached_property
    def fingerprints(self) -> Hashes:
        return row_hashes(map(self.store.get, self.names), np.zeros(len(self.usable), np.uint64))

    def with_column(self, name: str, values: Values) -> "InputColumns":
        ambiguous = self.ambiguous - {name}
        return replace(self, store=self.store.with_column(name, values), ambiguous=ambiguous)

    def without(self, names: Collection[str]) -> "InputColumns":
        return replace(self, names=[name for name in self.names if name not in names]) if names else self

    def as_dates(self, name: str) -> Conformed:
        return conform_input(self.raw(name), Input(name, "date"), as_categories=False)

    def spelt(self, name: str, spelling: Spelling) -> pd.Categorical:
        match spelling.form:
            case "text":
                return levels.of_text(self.raw(name), spelling.missing, trim=spelling.trim)
            case "numbers":
                column = self.raw(name)
                numbers = numbers_if_all(column)
                assert numbers is not None
                return levels.of_numbers(column, numbers)
            case "digits" | "decimal point":
                codes, values = pd.factorize(self.store.get(name))
                texts = [spell(value) for value in values.tolist()]
                if spelling.form == "decimal point":
                    texts = [f"{text}.0" if is_whole_number(text) else text for text in texts]
                return levels.categorical(texts, codes)
        assert_never(spelling.form)


def is_ambiguous(column: RawColumn, wanted: Input, read: Conformed) -> bool:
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


def is_whole_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


def holding(values: Values, value: float) -> Mask:
    """The rows with this infinity, or for NaN with any missing value."""
    if np.isnan(value):
        return np.asarray(pd.isna(values))
    return np.zeros(len(values), bool) if values.dtype.kind == "M" else np.asarray(values == value)
