"""Margins, ICE curves and two-way surfaces."""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Link, respond
from reportgen.explain.rows import slices
from reportgen.explain.trees.leaves import CURVES, SURFACES, Sums
from reportgen.explain.trees.nodes import ColumnInputs, checked_rows, row_shares
from reportgen.explain.trees.tasks import Task, in_order, kernel_calls
from reportgen.explain.trees.walk import Grids, walk

_BLOCK = 500  # rows; a power of two would map the points of a row to the same few cache lines
_BLOCK_CELLS = 2**20  # a block has fewer rows where their sums would pass this


def margins(forest: Forest, X: Floats, jobs: int) -> Floats:
    """The forest's own predictions, as (rows, outputs)."""
    found = np.empty((len(X), forest.n_outputs))
    fixed = Grids.of(forest, np.zeros(forest.n_columns, np.intp), {})
    for block, points in _curves(forest, X, fixed, jobs):
        found[block] = points[:, -1]
    return found


def ice(
    forest: Forest, X: Floats, column_inputs: ColumnInputs, grids: Mapping[int, Floats], jobs: int
) -> dict[int, Floats]:
    """For each input, every row's margins along its grid, as (rows, points, outputs).

    A grid is (points, columns), in any order. Only the input's own columns are read.
    """
    varied = Grids.of(forest, column_inputs, grids)
    found = {
        input_position: np.empty((len(X), len(grid), forest.n_outputs))
        for input_position, grid in grids.items()
    }
    for block, points in _curves(forest, X, varied, jobs):
        for curves, start in zip(found.values(), varied.starts, strict=False):
            curves[block] = points[:, -1:] + points[:, start : start + curves.shape[1]].cumsum(axis=1)
    return found


def surface(
    forest: Forest,
    X: Floats,
    column_inputs: ColumnInputs,
    first: tuple[int, Floats],
    second: tuple[int, Floats],
    weights: Floats,
    link: Link,
    jobs: int,
) -> Floats:
    """The mean prediction over two inputs' grids, as (points, points, outputs)."""
    if first[0] == second[0]:
        raise ValueError("Expected two different inputs.")
    varied = Grids.of(forest, column_inputs, dict([first, second]))
    shares, calls = row_shares(checked_rows(forest, X), weights), kernel_calls(forest)
    shape = (forest.n_outputs, len(first[1]) + 1, len(second[1]) + 1)
    by_row = link != "identity"  # a link is applied to each row before the mean

    def add_up(block: slice) -> Task[Floats]:
        own = shares[block]
        steps = np.zeros((*shape, len(own) if by_row else 1))
        points = steps.reshape(forest.n_outputs, -1, steps.shape[-1])
        yield from walk(
            forest, calls, X[block], varied, _sums(SURFACES, points, varied, None if by_row else own)
        )
        cells = np.moveaxis(steps.cumsum(axis=1).cumsum(axis=2)[:, :-1, :-1], 0, -1)
        if not by_row:
            return np.asarray(cells[:, :, 0] + forest.intercept * own.sum())
        return np.asarray(np.einsum("abrk,r->abk", respond(link, cells + forest.intercept), own))

    blocks = _blocks(len(X), int(np.prod(shape)) if by_row else 1)
    return np.asarray(sum(in_order(map(add_up, blocks), jobs)))


def _curves(forest: Forest, X: Floats, varied: Grids, jobs: int) -> Iterator[tuple[slice, Floats]]:
    """Each block's differences as (rows, points, outputs), with its margins at the last point."""
    n_points, calls = int(varied.starts[-1]) + 1, kernel_calls(forest)

    def add_up(block: slice) -> Task[tuple[slice, Floats]]:
        points = np.zeros((forest.n_outputs, n_points, block.stop - block.start))
        points[:, -1] = forest.intercept[:, None]
        yield from walk(forest, calls, X[block], varied, _sums(CURVES, points, varied, None))
        return block, points.T

    return in_order(map(add_up, _blocks(len(checked_rows(forest, X)), n_points * forest.n_outputs)), jobs)


def _blocks(n_rows: int, cells_per_row: int) -> list[slice]:
    return slices(n_rows, max(1, min(_BLOCK, _BLOCK_CELLS // cells_per_row)))


def _sums(kind: int, points: Floats, varied: Grids, shares: Floats | None) -> Sums:
    all_lead, no_pairs = np.zeros(len(varied.sizes), np.int64), np.empty((0, 0), np.int64)
    return Sums(kind, points, varied.starts, np.empty(0) if shares is None else shares, all_lead, no_pairs)
