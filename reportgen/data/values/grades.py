"""Reads a column of rating grades."""

import pandas as pd

from reportgen.common import names
from reportgen.common.errors import DataError, listing
from reportgen.config.grades import MOST_GRADES, GradesConfig
from reportgen.data.values import levels
from reportgen.data.values.missing import PANDAS_MISSING
from reportgen.data.values.raw import RawColumn


def read_grades(column: RawColumn, config: GradesConfig | None) -> pd.Categorical:
    """Each row's grade, spelt as the author lists it. One that is not listed keeps its own text."""
    listed = (config and config.names) or []
    written = levels.of_text(column, PANDAS_MISSING - set(listed), trim=True)
    texts = written.categories.tolist()
    if len(texts) > 4 * MOST_GRADES or len({*map(_plain, texts)}) > MOST_GRADES:
        raise DataError(
            f"{column.title} holds {len(texts):,} different values, and a scale has at most {MOST_GRADES} "
            "grades. Correct `grades.column`, or make grades from the score with `grades.cuts`."
        )
    grades = [names.find_label(text, listed) or _plain(text) for text in texts]
    if listed and grades and set(grades).isdisjoint(listed):
        shown = "" if column.redacted else f" It holds {listing(grades, 6)}."
        raise DataError(
            f"{column.title} holds none of the grades {listing(listed, 6)}.{shown} Correct `grades`."
        )
    return levels.categorical(grades, written.codes)


def _plain(text: str) -> str:
    """A column of whole numbers with an empty cell is often exported as 1.0, 2.0."""
    whole = text.removesuffix(".0")
    return whole if whole.isdecimal() else text
