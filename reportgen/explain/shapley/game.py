"""The model as a game between a row and a partner: each input takes the value of one or the other."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats, Mask
from reportgen.explain.route import Route
from reportgen.explain.rows import slices, value_codes
from reportgen.explain.scorer import Scorer
from reportgen.explain.shapley.values import Positions


class Game:
    """Scores blends of two of `sources`. Rows and partners are positions in them."""

    def __init__(self, route: Route, sources: pd.DataFrame) -> None:
        self._scorer = Scorer(route, sources)
        self._codes = value_codes(sources)
        self.inputs = sources.shape[1]
        if route.column_inputs is not None:
            dropped = np.setdiff1d(np.arange(self.inputs), route.column_inputs)  # by the encoder
            self._codes[:, dropped] = 0
        self.batch_rows = self._scorer.batch_rows
        themselves = np.broadcast_to(np.arange(len(sources))[:, None], sources.shape)
        self.margins = np.concatenate(
            [self._scorer.margins(themselves[batch]) for batch in slices(len(sources), self.batch_rows)]
        )
        self.outputs = self.margins.shape[1]

    def differing(self, rows: Positions, partners: Positions) -> Mask:
        """(pairs, inputs). An input on which the two agree adds nothing, and costs no prediction."""
        return np.asarray(self._codes[rows] != self._codes[partners])

    def players(self, rows: Positions, partners: Positions) -> Positions:
        """How many inputs differ in each pair."""
        return np.concatenate(
            [self.differing(rows[b], partners[b]).sum(axis=1) for b in slices(len(rows), self.batch_rows)]
        )

    def blend(
        self, rows: Positions, partners: Positions, from_row: Callable[[slice], Mask], advance: Advance
    ) -> Floats:
        """Margins of one blend per pair. `from_row` gives (inputs, pairs) flags for a slice of the pairs."""
        margins = np.empty((len(rows), self.outputs))
        for batch in slices(len(rows), self.batch_rows):
            picks = (rows[batch] - partners[batch]).astype(np.int32) * from_row(batch)
            picks += partners[batch].astype(np.int32)
            margins[batch] = self._scorer.margins(picks.T, advance)
        return margins
