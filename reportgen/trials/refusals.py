"""Finding the inputs in which a model refuses a missing or infinite value."""

import numpy as np

from reportgen.trials.asking import Asker
from reportgen.trials.rows import TRIAL_ROWS, TrialRows, with_values


def find_refused(asker: Asker, rows: TrialRows) -> tuple[tuple[str, float], ...]:
    """Each such input, with the value."""
    if not rows.examples or asker.accepts(rows.typical()):
        return ()
    positions = rows.some(rows.complete, 1) if rows.complete.any() else rows.some(rows.usable, TRIAL_ROWS)
    working = next(filter(asker.accepts, (rows.take(np.array([at])) for at in positions)), None)
    if working is None:  # the fault lies elsewhere, and scoring will report it in the model's words
        return ()
    return tuple(
        (name, value)
        for name, value, example in rows.examples
        if not asker.accepts(with_values(working, name, rows.columns.store.take([name], example)[name]))
    )
