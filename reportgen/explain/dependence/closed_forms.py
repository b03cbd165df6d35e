"""Dependence without calling the model: one walk of its trees, or its linear form."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.core.model import respond
from reportgen.explain.background import Background
from reportgen.explain.dependence.grids import Grid, grid_rows
from reportgen.explain.route import Route
from reportgen.explain.rows import BLOCK_CELLS, blocks
from reportgen.stats import weighted

if TYPE_CHECKING:
    from reportgen.explain.trees.pairs import PairMeans


class _ClosedForm(ABC):
    """What both engines share: rows encoded a block at a time, and grids encoded once."""

    def __init__(self, route: Route, background: Background) -> None:
        assert route.column_inputs is not None
        self._route, self._background, self._column_inputs = route, background, route.column_inputs
        self._blocks = blocks(len(background), len(route.column_inputs) // 2)
        self._only_block = route.encode(background.rows) if len(self._blocks) == 1 else None

    def curves(self, grids: Sequence[Grid], advance: Advance) -> Iterator[Floats]:
        points = self._encode_grids(grids)
        cells = len(self._background) * max(map(len, grids)) * len(self._route.model.info.outputs)
        together = max(1, BLOCK_CELLS // cells)
        for start in range(0, len(grids), together):
            some = {grid.input: points[grid.input] for grid in grids[start : start + together]}
            parts = [self._ice(rows, some) for rows, _ in self._encoded_rows()]
            for position, at in some.items():
                advance(len(self._background) * len(at))
                yield respond(self._route.model.link, np.concatenate([part[position] for part in parts]))

    def surface(self, first: Grid, second: Grid, advance: Advance) -> Floats:
        points = self._encode_grids([first, second])
        total = np.zeros((len(first), len(second), len(self._route.model.info.outputs)))
        for rows, weights in self._encoded_rows():
            total += self._surface(rows, points, weights) * (weights.sum() / self._background.weights.sum())
            advance(len(rows) * len(first) * len(second))
        return total

    def _encoded_rows(self) -> Iterator[tuple[Floats, Floats]]:
        for block in self._blocks:
            known = self._only_block
            rows = self._route.encode(self._background.rows.iloc[block]) if known is None else known
            yield rows, self._background.weights[block]

    def _encode_grids(self, grids: Sequence[Grid]) -> dict[int, Floats]:
        encoded = np.ascontiguousarray(self._route.encode(grid_rows(grids, self._background.rows)))
        return {grid.input: encoded[: len(grid)] for grid in grids}

    @abstractmethod
    def _ice(self, rows: Floats, points: dict[int, Floats]) -> dict[int, Floats]:
        """By input, the margins as (rows, points, outputs)."""

    @abstractmethod
    def _surface(self, rows: Floats, points: dict[int, Floats], weights: Floats) -> Floats:
        """These rows' mean prediction over the two inputs' points."""


class LinearEngine(_ClosedForm):
    """Changing an input swaps its terms in the sum, and nothing else."""

    def _ice(self, rows: Floats, points: dict[int, Floats]) -> dict[int, Floats]:
        margins = self._margins(rows)
        return {i: (margins - self._terms(rows, i))[:, None] + self._terms(at, i) for i, at in points.items()}

    def _surface(self, rows: Floats, points: dict[int, Floats], weights: Floats) -> Floats:
        (i, first), (j, second) = points.items()
        rest = self._margins(rows) - self._terms(rows, i) - self._terms(rows, j)
        along_second = rest[:, None] + self._terms(second, j)
        link = self._route.model.link
        return np.stack(
            [weighted.mean(respond(link, along_second + t), weights) for t in self._terms(first, i)]
        )

    def _margins(self, rows: Floats) -> Floats:
        assert self._route.linear is not None
        margins: Floats = np.einsum("rc,ck->rk", rows, self._route.linear.coefficients)
        return margins + self._route.linear.intercept

    def _terms(self, rows: Floats, position: int) -> Floats:
        assert self._route.linear is not None
        own = self._column_inputs == position
        terms: Floats = np.einsum("rc,ck->rk", rows[:, own], self._route.linear.coefficients[own])
        return terms


class TreeEngine(_ClosedForm):
    """The kernels are imported here, and no sooner, because they bring numba."""

    def __init__(self, route: Route, background: Background) -> None:
        from reportgen.explain import trees

        super().__init__(route, background)
        assert route.forest is not None
        self._forest, self._kernels = route.forest, trees

    def pair_margins(self, grids: Sequence[Grid]) -> Iterator["PairMeans"]:
        """The mean margin of every pair that shares a path in some tree; the others are additive."""
        rows = np.concatenate([rows for rows, _ in self._encoded_rows()])
        points, weights = self._encode_grids(grids), self._background.weights
        return self._kernels.pair_means(
            self._forest, rows, self._column_inputs, points, weights, self._route.jobs
        )

    def _ice(self, rows: Floats, points: dict[int, Floats]) -> dict[int, Floats]:
        return self._kernels.ice(self._forest, rows, self._column_inputs, points, self._route.jobs)

    def _surface(self, rows: Floats, points: dict[int, Floats], weights: Floats) -> Floats:
        first, second = points.items()
        link, jobs = self._route.model.link, self._route.jobs
        return self._kernels.surface(
            self._forest, rows, self._column_inputs, first, second, weights, link, jobs
        )
