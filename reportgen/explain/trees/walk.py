"""Send a block of rows down each tree together, letting each stray from its path on a few inputs.

A row reaches a leaf, with some inputs set to grid values, only if the leaf's path disagrees with
the row on no other input. So each node holds a list of visitors: rows, each with the inputs on
which it has strayed so far, at most two. Beside them go the runs of each input's grid points that
still agree with the path. Work grows with the visits and not with the size of the grids.

Leaves add to differences along the grids, which the caller sums.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.explain.trees.compiling import inlined, kernel
from reportgen.explain.trees.leaves import (
    CURVES,
    FIELD,
    FIELD_BITS,
    FOLLOWER,
    ONE,
    SURFACES,
    TWO_FIELDS,
    Bounds,
    Path,
    Sums,
    Visitors,
    add_to_curves,
    add_to_pairs,
    add_to_surfaces,
)
from reportgen.explain.trees.nodes import (
    ColumnInputs,
    Ints,
    Nodes,
    Split,
    by_column,
    checked_column_inputs,
    checked_rows,
    depth_of,
    goes_left,
    nodes_of,
    split_at,
    tree_table,
)
from reportgen.explain.trees.tasks import Task


@dataclass(frozen=True, eq=False)
class Grids:
    """The inputs that may vary. They are players 0, 1, ...; all other inputs are one last player."""

    players: Ints  # by column
    sizes: Ints  # by player; the last is 0
    values: Floats  # (columns, points)

    @classmethod
    def of(cls, forest: Forest, column_inputs: ColumnInputs, grids: Mapping[int, Floats]) -> "Grids":
        inputs = checked_column_inputs(forest, column_inputs)
        sizes = np.array([*map(len, grids.values()), 0], np.int64)
        players = np.full(len(inputs), len(grids), np.int64)
        values = np.zeros((sizes.max(), len(inputs)))
        for player, (input_position, grid) in enumerate(grids.items()):
            own = np.flatnonzero(inputs == input_position)
            players[own] = player
            values[: len(grid), own] = checked_rows(forest, grid)[:, own]
        return cls(players, sizes, by_column(values, len(values)))

    @property
    def starts(self) -> Ints:
        """Where each player's curve begins if all stand end to end, each with one spare point."""
        return np.cumsum(self.sizes + 1) - (self.sizes + 1)


# Unsigned numbers spare the kernels a check for negative indices.
# A slot holds one side of a split: 2 * level for the left and one more for the right. The root is in 1.
_SLOT = np.dtype(
    [
        ("node", np.uint32),
        ("count", np.uint32),  # of visitors
        ("parent", np.uint32),
        ("player", np.uint32),  # split on to come here
        ("earlier", np.uint32),  # the row of `bounds` that it had before
    ]
)


class _Scratch(NamedTuple):
    slots: Any
    visitors: Visitors  # by slot
    marks: NDArray[np.uint64]  # by player: what a visitor that strays on it carries


_Counts = tuple[np.uint64, np.uint64]


def walk(forest: Forest, calls: Iterable[slice], rows: Floats, grids: Grids, sums: Sums) -> Task[None]:
    """Add what these trees give for these rows to `sums`."""
    depth, n_players, n_points = depth_of(forest), len(grids.sizes), grids.values.shape[1]
    n_slots = 2 * depth + 2
    longest = min(depth, n_players) + 1
    scratch = _Scratch(
        slots=np.zeros(n_slots, _SLOT),
        visitors=np.empty((n_slots, len(rows) + 1), np.uint64),
        marks=np.zeros(n_players, np.uint64),
    )
    scratch.visitors[1, :-1] = np.arange(len(rows))
    scratch.slots["count"][1] = len(rows)
    bounds = np.zeros((n_slots + n_players, n_points + 3), np.uint32)
    bounds[n_slots:, 0] = 2 * (grids.sizes > 0)
    bounds[n_slots:, 2] = grids.sizes
    path = Path(
        players=np.zeros(longest, np.uint32),
        latest=np.arange(n_slots, len(bounds), dtype=np.uint32),
        bounds=bounds,
        tally=np.zeros((longest, longest)),
    )
    trees, nodes, columns = tree_table(forest), nodes_of(forest), by_column(rows, len(rows))
    for call in calls:
        yield
        _walk(trees[call], nodes, forest.value, columns, grids.players, grids.values, scratch, path, sums)


# These three write to both sides and then count, since a branch on the side could not be predicted.
@inlined
def _divide(split: Split, x: Floats, visitors: Visitors, left: Visitors, right: Visitors) -> _Counts:
    n_left = n_right = np.uint64(0)
    for visitor in visitors:
        is_left = goes_left(split, x[visitor & FIELD])
        left[n_left] = right[n_right] = visitor
        n_left += np.uint64(is_left)
        n_right += np.uint64(not is_left)
    return n_left, n_right


@inlined
def _divide_straying(
    split: Split,
    x: Floats,
    visitors: Visitors,
    left: Visitors,
    right: Visitors,
    mark: np.uint64,
    limit: np.uint64,
    has_grid: tuple[bool, bool],
) -> _Counts:
    """Visitors below `limit` may stray once more. Those that carry `mark` go wherever its grid goes."""
    n_left = n_right = np.uint64(0)
    for visitor in visitors:
        row = visitor & FIELD
        is_left = goes_left(split, x[row])
        bound = ((visitor >> FIELD_BITS) & FIELD != mark) & (visitor >> TWO_FIELDS != mark)
        strayed = ((visitor ^ row | mark) << FIELD_BITS) | row if bound else visitor
        may_stray = (visitor < limit) | (not bound)
        left[n_left] = visitor if is_left else strayed
        right[n_right] = strayed if is_left else visitor
        n_left += np.uint64((bound & is_left) | (may_stray & has_grid[0]))
        n_right += np.uint64((bound & (not is_left)) | (may_stray & has_grid[1]))
    return n_left, n_right


@inlined
def _divide_grid(split: Split, grid: Floats, runs: Bounds, left: Bounds, right: Bounds) -> None:
    """Divide runs of grid points between the sides of a split."""
    n_left = n_right = ONE
    for run in range(1, runs[0], 2):
        was_left = was_right = False
        for point in range(runs[run], runs[run + 1]):
            is_left = goes_left(split, grid[point])
            left[n_left] = right[n_right] = point
            n_left += np.uint64(is_left != was_left)
            n_right += np.uint64(is_left == was_right)
            was_left, was_right = is_left, not is_left
        left[n_left] = right[n_right] = runs[run + 1]
        n_left += np.uint64(was_left)
        n_right += np.uint64(was_right)
    left[0], right[0] = n_left - ONE, n_right - ONE


@kernel
def _walk(
    trees: Ints,
    nodes: Nodes,
    value: Floats,
    columns: Floats,
    players: Ints,
    grid: Floats,
    scratch: _Scratch,
    path: Path,
    sums: Sums,
) -> None:
    slots, visitors, marks = scratch
    latest, bounds = path.latest, path.bounds
    for tree in range(len(trees)):
        root, output = trees[tree, 0], trees[tree, 1]
        slots[1].node = root
        slot, length = 1, tree - tree  # for a literal 0, the leaves' functions would be compiled twice
        while True:
            node, here = slots[slot].node, visitors[slot, : slots[slot].count]
            if len(here) and nodes.left[node] >= 0:
                column, child = nodes.column[node], (slot | 1) + 1
                split, player, x = split_at(nodes, node), players[column], columns[column]
                earlier, left, right = latest[player], visitors[child], visitors[child + 1]
                if bounds[earlier, 0] == 0:  # the player is fixed, or none of its grid comes this way
                    n_left, n_right = _divide(split, x, here, left, right)
                    if n_left == 0 or n_right == 0:
                        slots[slot].node = root + (nodes.left[node] if n_left else nodes.right[node])
                        continue
                    bounds[child, 0] = bounds[child + 1, 0] = 0
                else:
                    _divide_grid(split, grid[column], bounds[earlier], bounds[child], bounds[child + 1])
                    leads = sums.leaders[player] >= 0
                    if earlier >= len(slots):  # the player's first split on this path
                        length += 1
                        path.players[length] = player
                        marks[player] = np.uint64(length) | (np.uint64(0) if leads else FOLLOWER)
                    # A curve varies one player. A pair varies two, of which one must lead.
                    limit = (ONE if sums.kind == CURVES else FIELD if leads else FOLLOWER) << FIELD_BITS
                    has_grid = bounds[child, 0] > 0, bounds[child + 1, 0] > 0
                    n_left, n_right = _divide_straying(
                        split, x, here, left, right, marks[player], limit, has_grid
                    )
                fork = slots[child]
                fork.parent, fork.player, fork.earlier = slot, player, earlier
                fork.node, slots[child + 1].node = root + nodes.left[node], root + nodes.right[node]
                fork.count, slots[child + 1].count = n_left, n_right
                slot = latest[player] = child
                continue

            if len(here) == 0:
                pass
            elif sums.kind == CURVES:
                add_to_curves(sums, path, length, here, value[node], output)
            elif sums.kind == SURFACES:
                add_to_surfaces(sums, path, here, value[node], output)
            else:
                add_to_pairs(sums, path, length, here, value[node], output)
            while slot & 1 and slot > 1:
                fork = slots[slot - 1]
                latest[fork.player], slot = fork.earlier, fork.parent
                length -= fork.earlier >= len(slots) and bounds[fork.earlier, 0] > 0
            if slot == 1:
                break
            latest[slots[slot].player] = slot + 1
            slot += 1
