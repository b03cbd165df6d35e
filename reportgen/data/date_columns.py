"""Which of a source's columns could be `data.date`."""

import re

import numpy as np
import pandas as pd

from reportgen.common.errors import DataError
from reportgen.config import Source
from reportgen.data.sources.opening import open_source
from reportgen.data.values.raw import Ambiguous, RawTable
from reportgen.data.values.row_dates import read_row_dates

_TIME_WORDS = re.compile(r"(?i)date|year|yr|fy|month|period|vintage|cohort|yyyy")


def date_columns(source: Source, among: list[str]) -> list[str]:
    try:
        with open_source(source, None, among, []) as opened:
            positions = [at for at, name in enumerate(opened.names) if name in among]
            if not positions:
                return []
            cells = opened.read(positions, lambda _: None)
            raw = RawTable(opened, cells, set(), [], [[]] * len(opened.names), [])
            return [opened.names[at] for at in positions if _holds_dates(raw, at)]
    except DataError:  # `build` will say what is wrong
        return []


def _holds_dates(raw: RawTable, position: int) -> bool:
    try:
        column = raw.column(position)
        first = pd.Series(column.cells[:100].drop_null().to_pylist(), dtype=object).astype(str)
        # Amounts can look like years, so bare numbers need a telling name.
        if first.str.fullmatch(r"\d{0,7}(\.\d*)?").all() and not _TIME_WORDS.search(column.name):
            return False
        dates = read_row_dates(column, np.ones(raw.cells.rows, bool))
    except DataError as error:
        return isinstance(error, Ambiguous)
    return bool(np.isnat(dates.days).mean() < 0.5)
