"""What a model does with a raw column, and so how it must be given that column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.results import Kind

GAP_SPELLINGS = ("nan", "", "missing", "Missing", "<NA>", "NaN", "null", "NULL", "NA", "N/A", "n/a", "None")


@dataclass(frozen=True)
class Use:
    kind: Kind | None = None
    levels: tuple[Any, ...] | None = None
    refuses_unseen: bool = False
    omits_rare: bool = False
    gap: Any = np.nan  # what stood for a gap in training
    as_category: bool = False  # it must arrive as a pandas category
    as_text: bool = False  # it must arrive as text, whatever it holds
    needs_levels: bool = False  # the model splits on codes and has not kept what they stand for
    opaque: bool = False  # code that we cannot read gets it, and may tell 3 from 3.0
    whole: bool | None = None  # it was trained on integers, as far as is known
    has_text_levels: bool = False  # in an encoder that probably gets it from such code
    is_encoded: bool = False  # there probably is such an encoder, whatever its levels
    truths: tuple[str, str] = ("False", "True")  # as text


NUMERIC = Use("numeric")
OPAQUE = Use(opaque=True)


def categorical(found: Iterable[Any], *, refuses_unseen: bool = False, as_category: bool = False) -> Use:
    """The use of an encoder that found these values in training, gaps included."""
    values = list(found)
    levels = [value for value in values if not is_gap(value)]
    if any(isinstance(level, np.datetime64 | pd.Timestamp) for level in levels):
        return Use("date")
    gaps = [value for value in values if is_gap(value)]
    return Use(
        "categorical",
        tuple(level.item() if isinstance(level, np.generic) else level for level in levels),
        refuses_unseen,
        # scikit-learn tells None from NaN.
        gap=None if gaps and all(gap is None for gap in gaps) else np.nan,
        as_category=as_category,
    )


def is_gap(value: Any) -> bool:
    return pd.isna(value) is True


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def merged(uses: Sequence[Use]) -> Use:
    """One use that satisfies every step that reads the column."""
    kinds = {use.kind for use in uses}
    narrowest_first: tuple[Kind, ...] = ("date", "categorical", "text", "numeric")
    known = [use.levels for use in uses if use.levels is not None]
    return Use(
        kind=next((kind for kind in narrowest_first if kind in kinds), None),
        levels=tuple(dict.fromkeys(level for levels in known for level in levels)) if known else None,
        refuses_unseen=any(use.refuses_unseen for use in uses),
        omits_rare=any(use.omits_rare for use in uses),
        gap=next((use.gap for use in uses if not isinstance(use.gap, float)), np.nan),
        as_category=any(use.as_category for use in uses),
        as_text=any(use.as_text for use in uses),
        needs_levels=any(use.needs_levels for use in uses),
        opaque=any(use.opaque for use in uses),
        whole=next((use.whole for use in uses if use.whole is not None), None),
        has_text_levels=any(use.has_text_levels for use in uses),
        is_encoded=any(use.is_encoded for use in uses),
        truths=next((use.truths for use in uses if use.as_text), Use.truths),
    )
