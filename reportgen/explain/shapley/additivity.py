"""The check that base value plus contributions gives the model's own prediction."""

import numpy as np
import pandas as pd

from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.core.model import Unsupported, respond
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley.values import IDLE, Values
from reportgen.explain.tolerance import SINGLE, slack

_SCALE_ROWS = 100


class SumCheck:
    def __init__(self, route: Route, table: Table) -> None:
        self._route = route
        # Rounding is judged on the model's usual range, which one or two rows would not show.
        self._usual = route.margins(first_rows(table, _SCALE_ROWS), table.predictions[:_SCALE_ROWS])

    def allowance(self, values: Values, margins: Floats) -> float:
        """How far rounding alone may carry these values' sums from the margins."""
        tolerance = SINGLE if values.single_precision else self._route.tolerance
        sizes = np.concatenate([self._usual.ravel(), margins.ravel(), values.base])
        # Large terms that cancel inside the model leave rounding that the route has measured.
        measured = 4 * (self._route.result.largest_difference or 0.0)
        # A mean over many rows is rounded even where the model is constant, and so has no range.
        return slack(sizes, tolerance) + measured + IDLE * float(np.abs(sizes).max())

    def require(self, values: Values, rows: pd.DataFrame, predictions: Floats) -> None:
        """Raise Unsupported unless every row adds up."""
        link, totals = self._route.model.link, values.totals
        # A probability near 0 or 1 would hide a wrong margin, so margins are compared too.
        margins = self._route.margins(rows, predictions)
        allowed = self.allowance(values, margins)
        _require_close(totals, margins, allowed)
        # Only these two links are steeper than 1.
        steepness = {"log": predictions, "signed_square": 2 * np.abs(margins)}.get(link, 1.0)
        _require_close(
            respond(link, totals), predictions, allowed * steepness + self._route.slack(predictions)
        )


def _require_close(found: Floats, expected: Floats, allowed: Floats | float) -> None:
    if not np.isfinite(found).all():
        raise Unsupported("its values were not finite")
    difference = np.abs(found - expected)
    if not (difference <= allowed).all():
        largest = wording.number(difference.max(), 2)
        raise Unsupported(f"its values missed the model's own output by up to {largest}")
