"""The model as a game between a row and a partner: each input takes the value of one or the other."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.model import Floats
from reportgen.explain.batches import Scorer
from reportgen.explain.route import Route
from reportgen.explain.shapley.values import Positions
from reportgen.progress import Advance

Flags = NDArray[np.bool_]


def value_codes(rows: pd.DataFrame) -> NDArray[np.int32]:
    """Number each input's values in order of appearance, gaps included: (rows, inputs)."""
    codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in rows.items()]
    return np.column_stack(codes).astype(np.int32)


class Game:
    """Scores blends of two of `sources`. Rows and partners are positions in them."""

    def __init__(self, route: Route, sources: pd.DataFrame) -> None:
        self._scorer = Scorer(route, sources)
        self._codes = value_codes(sources)
        self.inputs = sources.shape[1]
        if route.owners is not None:
            self._codes[:, np.setdiff1d(np.arange(self.inputs), route.owners)] = 0  # the encoder drops these
        self.batch_rows = self._scorer.batch_rows
        themselves = np.broadcast_to(np.arange(len(sources))[:, None], sources.shape)
        self.margins = np.concatenate(
            [self._scorer.margins(themselves[batch]) for batch in self.batches(len(sources))]
        )
        self.outputs = self.margins.shape[1]

    def batches(self, total: int) -> list[slice]:
        return [slice(start, start + self.batch_rows) for start in range(0, total, self.batch_rows)]

    def differing(self, rows: Positions, partners: Positions) -> Flags:
        """(pairs, inputs). An input on which the two agree adds nothing, and costs no prediction."""
        return np.asarray(self._codes[rows] != self._codes[partners])

    def players(self, rows: Positions, partners: Positions) -> Positions:
        """How many inputs differ in each pair."""
        return np.concatenate(
            [self.differing(rows[b], partners[b]).sum(axis=1) for b in self.batches(len(rows))]
        )

    def blend(
        self, rows: Positions, partners: Positions, from_row: Callable[[slice], Flags], advance: Advance
    ) -> Floats:
        """Margins of one blend per pair. `from_row` gives (inputs, pairs) flags for a slice of the pairs."""
        margins = np.empty((len(rows), self.outputs))
        for batch in self.batches(len(rows)):
            picks = (rows[batch] - partners[batch]).astype(np.int32) * from_row(batch)
            picks += partners[batch].astype(np.int32)
            margins[batch] = self._scorer.margins(picks.T, advance)
        return margins
