"""Mean two-way dependence of every pair of inputs at once."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.common import progress
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.explain.rows import slices
from reportgen.explain.trees.leaves import PAIRS, Sums
from reportgen.explain.trees.nodes import ColumnInputs, Ints, checked_rows, row_shares
from reportgen.explain.trees.paths import summarize_paths
from reportgen.explain.trees.tasks import Task, in_order, kernel_calls, runs
from reportgen.explain.trees.walk import Grids, walk

_BLOCK = 1024  # rows
_BATCH_CELLS = 2**22
_PARTS = 8  # of the forest, summed apart; fixed, so that rounding does not depend on the threads


class PairMeans(NamedTuple):
    """Mean margins, with the outputs on the last axis."""

    inputs: tuple[int, int]  # the lower first
    together: Floats  # over both grids
    first: Floats  # along one grid alone
    second: Floats


def pair_means(
    forest: Forest,
    X: Floats,
    column_inputs: ColumnInputs,
    grids: Mapping[int, Floats],
    weights: Floats,
    jobs: int,
) -> Iterator[PairMeans]:
    """Each pair of inputs that share a path, in order. Any other pair is additive.

    Hundreds of inputs have more surfaces than memory should hold, so they are computed a batch at a time.
    """
    inputs, shares = sorted(grids), row_shares(checked_rows(forest, X), weights)
    varied = Grids.of(
        forest, column_inputs, {input_position: grids[input_position] for input_position in inputs}
    )
    sizes, curve_starts = varied.sizes, varied.starts
    meet = summarize_paths(forest, varied.players, meetings=len(inputs)).meet
    firsts, seconds = np.nonzero(np.triu(meet | meet.T))
    cells = (sizes[firsts] + 1) * (sizes[seconds] + 1)
    leads = np.diff(firsts, prepend=-1) > 0
    for batch in runs(cells * forest.n_outputs + leads * len(inputs), _BATCH_CELLS):
        points, surfaces = _differences(forest, X, shares, varied, firsts[batch], seconds[batch], jobs)
        mean = points[-1] + forest.intercept
        for a, b, surface in zip(firsts[batch], seconds[batch], surfaces, strict=True):
            first, second = (points[curve_starts[p] :][: sizes[p]].cumsum(axis=0) + mean for p in (a, b))
            steps = points[surface].reshape(sizes[a] + 1, sizes[b] + 1, -1)[:-1, :-1]
            together = steps.cumsum(axis=0).cumsum(axis=1) + (first - mean)[:, None] + second
            yield PairMeans((inputs[a], inputs[b]), together, first, second)


def _differences(
    forest: Forest, X: Floats, shares: Floats, varied: Grids, firsts: Ints, seconds: Ints, jobs: int
) -> tuple[Floats, Iterator[slice]]:
    """The curves, these pairs' surfaces and the mean, as (points, outputs); and where each surface lies."""
    n_players, curve_starts = len(varied.sizes), varied.starts
    cells = (varied.sizes[firsts] + 1) * (varied.sizes[seconds] + 1)
    ends = curve_starts[-1] + np.cumsum(cells)
    leading, leader = np.unique(firsts, return_inverse=True)
    leaders = np.full(n_players, -1, np.int64)
    leaders[leading] = np.arange(len(leading))
    pair_starts = np.full((len(leading), n_players), -1, np.int64)
    pair_starts[leader, seconds] = ends - cells
    wanted = np.isin(np.arange(n_players), np.union1d(firsts, seconds))
    grids = replace(varied, sizes=varied.sizes * wanted)
    shape = (forest.n_outputs, ends[-1] + 1, 1)

    def add_up(trees: slice) -> Task[Floats]:
        points, calls = np.zeros(shape), kernel_calls(forest, trees)
        for block in slices(len(X), _BLOCK):
            sums = Sums(PAIRS, points, curve_starts, shares[block], leaders, pair_starts)
            yield from walk(forest, calls, X[block], grids, sums)
        return points

    total, parts = np.zeros(shape), runs(forest.sizes, -(-int(forest.sizes.sum()) // _PARTS))
    with progress.step("Ranking interactions", len(parts)) as advance:
        for points in in_order(map(add_up, parts), jobs):
            total += points
            advance(1)
    return total[:, :, 0].T, map(slice, ends - cells, ends)
