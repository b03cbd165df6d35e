"""Scores the rows again after a scenario's changes, a chunk at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import ModelError
from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Model, suppress_refusal
from reportgen.core.table import Table
from reportgen.data.scoring import chunk_rows
from reportgen.explain.rows import slices
from reportgen.topics.stress.changes import Edit, changed

_MOST_REFUSALS = 500  # calls that the model may refuse in one scenario, while the rows at fault are sought
_PARTS = 4


@dataclass(frozen=True, eq=False)
class Rescored:
    """The table's first rows. One that is unchanged or refused keeps its prediction."""

    predictions: Floats
    decisions: NDArray[np.int16] | None
    exposure: Floats | None
    differs: Mask
    refused: Mask


def rescore(
    model: Model, table: Table, edits: Sequence[Edit], rows: int, spare: int, advance: Advance
) -> Rescored | None:
    """None if the model refuses too many rows to find them all within `spare` further predictions."""
    predictions = table.predictions[:rows].copy()
    decisions = None if table.decisions is None else table.decisions[:rows].copy()
    exposure = None if table.exposure is None else table.exposure[:rows]
    differs, refused = np.zeros(rows, bool), np.zeros(rows, bool)
    for edit in edits:
        if edit.is_exposure and exposure is not None:
            exposure = edit.on_numbers(exposure)
            refused = ~(np.isfinite(exposure) & (exposure > 0))
    refusals = 0

    def scores(frame: pd.DataFrame, at: NDArray[np.intp]) -> bool:
        with suppress_refusal(ModelError):
            found = model.predict(frame)
            if decisions is not None:
                decisions[at] = model.decide(frame, found)
            predictions[at] = found
            return True
        return False

    for chunk in slices(rows, chunk_rows(model)):
        after, differs[chunk] = changed(table.take(chunk), edits)
        pending = [np.flatnonzero(differs[chunk] & ~refused[chunk])]
        while pending:
            part = pending.pop()
            frame = after if len(part) == len(after) else after.take(part).reset_index(drop=True)
            if not len(part) or scores(frame, chunk.start + part):
                continue
            refusals += 1
            if len(part) == 1:
                refused[chunk.start + part] = True
                continue
            spare -= len(part)
            if spare < 0 or refusals > _MOST_REFUSALS:
                return None
            # Rows are refused for their new values, so in that order the faulty ones lie together.
            values = after[edits[0].feature].take(part).reset_index(drop=True)
            by_value = part[values.sort_values(kind="stable").index]
            pending += np.array_split(by_value, _PARTS)
        advance(chunk.stop - chunk.start)
    return None if refused.all() else Rescored(predictions, decisions, exposure, differs, refused)
