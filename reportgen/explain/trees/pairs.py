"""Mean two-way dependence of every pair of inputs at once."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from reportgen import progress
from reportgen.core.forest import Forest
from reportgen.core.model import Floats
from reportgen.explain.trees.blocks import Task, in_order, row_blocks, runs, tree_blocks
from reportgen.explain.trees.leaves import PAIRS, Sums
from reportgen.explain.trees.nodes import Ints, Owners, checked_rows, row_shares
from reportgen.explain.trees.survey import survey
from reportgen.explain.trees.walk import Grids, walk

Pair = tuple[int, int]

_BLOCK = 1024  # rows
_BATCH_CELLS = 2**22
_PARTS = 8  # of the forest, summed apart; fixed, so that rounding does not depend on the threads


def pair_means(
    forest: Forest, X: Floats, owners: Owners, grids: Mapping[int, Floats], weights: Floats | None, jobs: int
) -> "PairMeans":
    """The mean margin as (points of i, points of j, outputs), for inputs i < j that share a path.

    Any other pair is additive. Hundreds of inputs have more surfaces than memory should hold, so
    they are computed a batch at a time as they are read: read them in the mapping's order.
    """
    return PairMeans(forest, checked_rows(forest, X), owners, dict(sorted(grids.items())), weights, jobs)


class PairMeans(Mapping[Pair, Floats]):
    def __init__(
        self,
        forest: Forest,
        X: Floats,
        owners: Owners,
        grids: dict[int, Floats],
        weights: Floats | None,
        jobs: int,
    ) -> None:
        self._forest, self._rows, self._shares, self._jobs = forest, X, row_shares(X, weights), jobs
        self._inputs = list(grids)
        self._player_of = {owner: player for player, owner in enumerate(grids)}
        self._grids = Grids.of(forest, owners, grids)
        self._curve_starts = self._grids.starts
        meet = survey(forest, self._grids.players, meetings=len(grids)).meet
        self._firsts, self._seconds = np.nonzero(np.triu(meet | meet.T))
        self._keys = self._firsts * len(grids) + self._seconds
        self._cells = (self._grids.sizes[self._firsts] + 1) * (self._grids.sizes[self._seconds] + 1)
        leads = np.diff(self._firsts, prepend=-1) > 0
        self._batches = runs(self._cells * forest.n_outputs + leads * len(grids), _BATCH_CELLS)
        self._held: tuple[slice, Ints, Floats] = (slice(0, 0), np.empty(0, np.int64), np.empty(0))

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Pair]:
        return ((self._inputs[a], self._inputs[b]) for a, b in zip(self._firsts, self._seconds, strict=True))

    def __contains__(self, pair: object) -> bool:
        return isinstance(pair, tuple) and self._find(*pair) is not None

    def __getitem__(self, pair: Pair) -> Floats:
        return self.with_curves(pair)[0]

    def with_curves(self, pair: Pair) -> tuple[Floats, Floats, Floats]:
        """The pair's mean margin, and that along each of its two grids alone."""
        index = self._find(*pair)
        if index is None:
            raise KeyError(pair)
        if not self._held[0].start <= index < self._held[0].stop:
            self._held = self._compute(next(batch for batch in self._batches if index < batch.stop))
        batch, starts, points = self._held
        (a, b), start = (self._player_of[owner] for owner in pair), starts[index - batch.start]
        down, across = self._grids.sizes[a], self._grids.sizes[b]
        steps = points[start : start + self._cells[index]].reshape(down + 1, across + 1, -1)[:-1, :-1]
        mean = points[-1] + self._forest.intercept
        first = points[self._curve_starts[a] :][:down].cumsum(axis=0) + mean
        second = points[self._curve_starts[b] :][:across].cumsum(axis=0) + mean
        return steps.cumsum(axis=0).cumsum(axis=1) + (first - mean)[:, None] + second, first, second

    def _find(self, first: int, second: int) -> int | None:
        if first not in self._player_of or second not in self._player_of:
            return None
        key = self._player_of[first] * len(self._inputs) + self._player_of[second]
        index = int(self._keys.searchsorted(key))
        return index if index < len(self) and self._keys[index] == key else None

    def _compute(self, batch: slice) -> tuple[slice, Ints, Floats]:
        """The batch, where its surfaces start, and all differences as (points, outputs)."""
        forest, cells = self._forest, self._cells[batch]
        firsts, seconds = self._firsts[batch], self._seconds[batch]
        n_players = len(self._grids.sizes)
        starts = self._curve_starts[-1] + np.cumsum(cells) - cells
        leading, leader = np.unique(firsts, return_inverse=True)
        leaders = np.full(n_players, -1, np.int64)
        leaders[leading] = np.arange(len(leading))
        pair_starts = np.full((len(leading), n_players), -1, np.int64)
        pair_starts[leader, seconds] = starts
        wanted = np.isin(np.arange(n_players), np.union1d(firsts, seconds))
        grids = replace(self._grids, sizes=self._grids.sizes * wanted)
        shape = (forest.n_outputs, starts[-1] + cells[-1] + 1, 1)

        def add_up(trees: slice) -> Task[Floats]:
            points, calls = np.zeros(shape), tree_blocks(forest, trees)
            for block in row_blocks(len(self._rows), _BLOCK):
                sums = Sums(PAIRS, points, self._curve_starts, self._shares[block], leaders, pair_starts)
                yield from walk(forest, calls, self._rows[block], grids, sums)
            return points

        total, parts = np.zeros(shape), runs(forest.sizes, -(-int(forest.sizes.sum()) // _PARTS))
        with progress.step("Ranking interactions", len(parts)) as advance:
            for points in in_order(map(add_up, parts), self._jobs):
                total += points
                advance(1)
        return batch, starts, total[:, :, 0].T
