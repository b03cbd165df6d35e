"""Finding which text columns a model reads as dates."""

import numpy as np
import pandas as pd

from reportgen.common.errors import DataError
from reportgen.data.values.dates import Dates, form_of
from reportgen.trials.asking import Asker, are_equal
from reportgen.trials.rows import TrialRows, with_values


def find_dates(asker: Asker, rows: TrialRows) -> tuple[tuple[str, ...], TrialRows]:
    """Their names, and the rows with dates in those columns."""
    names, found = rows.columns.may_be_dates, []
    needed = _needed_as_dates(asker, rows, names)
    # Those that the model needs come first, since no trial works without them.
    for name in sorted(names, key=lambda name: name not in needed):
        try:
            dates = np.asarray(rows.columns.as_dates(name).values)
        except DataError:
            if name in needed:
                raise
            continue  # the model takes the text, so it stays text
        if name not in needed:
            if form := form_of(dates, pd.Categorical(rows.columns.store.get(name))):
                asker.give_dates_as_text(rows.columns.names.index(name), form)
            elif not _predicts_the_same(asker, rows, name, dates):
                continue
        rows = rows.with_column(name, dates)
        found.append(name)
    return tuple(found), TrialRows.of(rows.columns) if found else rows


def _needed_as_dates(asker: Asker, rows: TrialRows, names: list[str]) -> list[str]:
    """Those of these columns that the model fails on until they are dates."""
    if not names or asker.accepts(rows.typical()):
        return []
    frame = rows.sample()
    day = pd.Series(pd.Timestamp("2020-01-15"), frame.index)
    # It may still want one of them as text.
    choices = [[], names, *([other for other in names if other != name] for name in names)]
    return next((dated for dated in choices if asker.accepts(frame.assign(**dict.fromkeys(dated, day)))), [])


def _predicts_the_same(asker: Asker, rows: TrialRows, name: str, dates: Dates) -> bool:
    positions = rows.some_usable()
    frame = rows.take(positions)
    from_text = asker.predict(frame)
    if from_text is None:
        return False
    return are_equal(from_text, asker.predict(with_values(frame, name, dates[positions])))
