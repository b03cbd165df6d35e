"""Dependence of any model, by scoring the rows with one or two inputs replaced."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.core.model import respond
from reportgen.explain.background import Background
from reportgen.explain.dependence.grids import Grid, grid_rows
from reportgen.explain.route import Route
from reportgen.explain.rows import BLOCK_CELLS, slices, stacked
from reportgen.explain.scorer import Scorer
from reportgen.stats import weighted

Cells = Mapping[int, NDArray[np.intp]]  # for each replaced input, its grid point in every cell


class ScoringEngine:
    def __init__(self, route: Route, background: Background) -> None:
        self._route, self._background = route, background

    def curves(self, grids: Sequence[Grid], advance: Advance) -> Iterator[Floats]:
        scorer = self.scorer(grids)
        for grid in grids:
            parts = self._margins(scorer, {grid.input: np.arange(len(grid))}, advance)
            yield respond(self._route.model.link, np.concatenate(list(parts), axis=1))

    def surface(self, first: Grid, second: Grid, advance: Advance) -> Floats:
        along_first, along_second = np.indices((len(first), len(second))).reshape(2, -1)
        cells = {first.input: along_first, second.input: along_second}
        means = [
            weighted.mean(respond(self._route.model.link, part), self._background.weights)
            for part in self._margins(self.scorer([first, second]), cells, advance)
        ]
        return np.concatenate(means).reshape(len(first), len(second), -1)

    def scorer(self, grids: Sequence[Grid]) -> Scorer:
        """Its sources are the rows, then the grids' points."""
        return Scorer(self._route, stacked([self._background.rows, grid_rows(grids, self._background.rows)]))

    def mean_margins(self, scorer: Scorer, cells: Cells, advance: Advance) -> Floats:
        """(cells, outputs)"""
        parts = self._margins(scorer, cells, advance)
        return np.concatenate([weighted.mean(part, self._background.weights) for part in parts])

    def _margins(self, scorer: Scorer, cells: Cells, advance: Advance) -> Iterator[Floats]:
        """(rows, cells, outputs) for a few cells at a time."""
        n_rows, n_inputs = self._background.rows.shape
        most = min(scorer.batch_rows, BLOCK_CELLS // len(self._route.model.info.outputs))
        for some in slices(len(next(iter(cells.values()))), max(1, most // n_rows)):
            count, parts = some.stop - some.start, []
            for rows in slices(n_rows, most):
                picks = np.empty((n_inputs, rows.stop - rows.start, count), np.intp)
                picks[:] = np.arange(rows.start, rows.stop)[:, None]
                for position, points in cells.items():
                    picks[position] = n_rows + points[some]
                parts.append(scorer.margins(picks.reshape(n_inputs, -1).T, advance))
            yield np.concatenate(parts).reshape(n_rows, count, -1)
