"""What a model does with a raw column, and so how it must be given that column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.results import Kind, Level

MISSING_SPELLINGS = (
    "nan",
    "",
    "missing",
    "Missing",
    "<NA>",
    "NaN",
    "null",
    "NULL",
    "NA",
    "N/A",
    "n/a",
    "None",
)


@dataclass(frozen=True)
class ColumnSpec:
    """What one step needs of a column, or all steps once `merged`."""

    kind: Kind | None = None
    levels: tuple[Any, ...] | None = None
    # In place of `levels`, from estimators that keep only hashes: which of some words each saw in training.
    lookups: tuple[Callable[[Sequence[str]], set[str]], ...] = ()
    refuses_unseen: bool = False
    omits_rare: bool = False
    missing_as: Any = np.nan  # what stood for a missing value in training
    as_category: bool = False  # it must arrive as a pandas category
    as_text: bool = False  # it must arrive as text, whatever it holds
    needs_levels: bool = False  # the model splits on codes and has not kept what they stand for
    custom_code: bool = False  # code that we cannot read gets it, and may tell 3 from 3.0
    whole: bool | None = None  # it was trained on integers, as far as is known
    dtype: Any = None  # as a signature states it
    has_text_levels: bool = False  # in an encoder that probably gets it from such code
    is_encoded: bool = False  # there probably is such an encoder, whatever its levels
    truths: tuple[str, str] = ("False", "True")  # as text

    @cached_property
    def known(self) -> pd.Index:
        """`levels` as the data holds them. Kept, since there may be more of them than rows in a call."""
        return pd.Index([as_level(level) for level in self.levels or ()], dtype=object)

    @cached_property
    def category(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.levels))

    @cached_property
    def has_only_text(self) -> bool:
        return bool(self.levels) and all(isinstance(level, str) for level in self.levels or ())

    def text_of(self, level: Any) -> str:
        if isinstance(level, bool):
            return self.truths[level]
        return str(int(level) if isinstance(level, float) and level.is_integer() else level)

    def unseen_among(self, levels: Sequence[Level]) -> list[Level]:
        words = [self.text_of(level) for level in levels]
        seen = {word for lookup in self.lookups for word in lookup(words)}
        return [level for level, word in zip(levels, words, strict=True) if word not in seen]


NUMERIC = ColumnSpec("numeric")
CUSTOM_CODE = ColumnSpec(custom_code=True)


@dataclass(frozen=True)
class Column:
    """A column of the frame that the model was trained on."""

    name: str
    spec: ColumnSpec
    is_input: bool = True  # false if the model drops it unread
    filler: Any = float("nan")  # what it is then given in place of the data
    codes: bool = False  # the model takes each level's position in `spec.levels`


def categorical(
    found: Iterable[Any], *, refuses_unseen: bool = False, as_category: bool = False
) -> ColumnSpec:
    """The spec of an encoder that found these values in training, missing values included."""
    values = list(found)
    levels = [value for value in values if not is_missing(value)]
    if any(isinstance(level, np.datetime64 | pd.Timestamp) for level in levels):
        return ColumnSpec("date")
    missing = [value for value in values if is_missing(value)]
    return ColumnSpec(
        "categorical",
        tuple(level.item() if isinstance(level, np.generic) else level for level in levels),
        refuses_unseen=refuses_unseen,
        # scikit-learn tells None from NaN.
        missing_as=None if missing and all(value is None for value in missing) else np.nan,
        as_category=as_category,
    )


def as_level(value: Any) -> Level:
    """Intervals, dates and the like are known to the data by their text."""
    return value if isinstance(value, bool | int | float | str) else str(value)


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True


def merged(specs: Sequence[ColumnSpec]) -> ColumnSpec:
    """One spec that satisfies every step that reads the column."""
    kinds = {spec.kind for spec in specs}
    narrowest_first: tuple[Kind, ...] = ("date", "categorical", "text", "numeric")
    known = [spec.levels for spec in specs if spec.levels is not None]
    hashed = [spec.lookups for spec in specs if spec.kind == "categorical"]
    return ColumnSpec(
        kind=next((kind for kind in narrowest_first if kind in kinds), None),
        levels=tuple(dict.fromkeys(level for levels in known for level in levels)) if known else None,
        # Where one estimator cannot be asked, it may have seen any level.
        lookups=tuple(lookup for lookups in hashed for lookup in lookups) if all(hashed) else (),
        refuses_unseen=any(spec.refuses_unseen for spec in specs),
        omits_rare=any(spec.omits_rare for spec in specs),
        missing_as=next(
            (spec.missing_as for spec in specs if not isinstance(spec.missing_as, float)), np.nan
        ),
        as_category=any(spec.as_category for spec in specs),
        as_text=any(spec.as_text for spec in specs),
        needs_levels=any(spec.needs_levels for spec in specs),
        custom_code=any(spec.custom_code for spec in specs),
        whole=next((spec.whole for spec in specs if spec.whole is not None), None),
        dtype=next((spec.dtype for spec in specs if spec.dtype is not None), None),
        has_text_levels=any(spec.has_text_levels for spec in specs),
        is_encoded=any(spec.is_encoded for spec in specs),
        truths=next((spec.truths for spec in specs if spec.as_text), ColumnSpec.truths),
    )
