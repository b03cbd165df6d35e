"""Path-dependent Shapley values, exact by quadrature.

Let each player be known with chance t. A Shapley value is the integral over t of the derivative of
the expected margin by that player's own chance (Owen, 1972). At a split, a row then goes to the
first child with chance

    ratio + known * turn

where `ratio` is that child's share of the cover, and `turn` is 1 - ratio if the row belongs there,
-ratio if it belongs to the other, and 0 if it left the path at an earlier split on this player.
`known` = t / (t + (1 - t) * share) is the chance that the player is known, given that the row kept
to its earlier splits, which hold `share` of the cover. One pass down multiplies the chances, and one
pass up averages the leaves and takes the derivative. Both only form weighted means, so depth costs
no precision. The integrand is a polynomial of degree below the number of players on a path, so
Gauss-Legendre with half as many points is exact.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.explain.rows import slices
from reportgen.explain.trees.compiling import kernel
from reportgen.explain.trees.nodes import (
    ColumnInputs,
    Ints,
    Nodes,
    by_column,
    checked_column_inputs,
    checked_rows,
    depth_of,
    left_share,
    nodes_of,
    split_at,
    tree_table,
    vector_goes_left,
)
from reportgen.explain.trees.paths import summarize_paths
from reportgen.explain.trees.simd import WIDTH, aligned_zeros, load, store, where
from reportgen.explain.trees.tasks import Task, in_order, kernel_calls

_BLOCK = 128  # rows: enough to spread the cost of a node, few enough to stay in the first-level cache
_DEEP = 20_000  # levels times points, past which a full block would need over 40 MB of scratch

# One record for each split on the current path.
_LEVEL = np.dtype(
    [
        ("first", np.uint32),  # the children, with any leaf last
        ("second", np.uint32),
        ("player", np.uint32),
        ("earlier", np.uint32),  # the edge of this player's last split above
        ("slot", np.uint32),  # in `sums`
        ("visited", np.uint32),
        ("ratio", np.float64),
    ]
)


class _Scratch(NamedTuple):
    """Edges 2 * level + 1 and + 2 lead to a level's children. Edge 0 stands for no split yet."""

    levels: Any
    latest: NDArray[np.uint32]  # each player's last edge
    shares: Floats  # by edge: the cover left by its player's splits
    keeps: NDArray[np.uint16]  # by edge and group of 16 rows: the rows that follow all of those
    known: Floats  # by level and point
    slopes: Floats  # the derivative of `known`, times the point's weight
    # By slot, group, point and row: the chance of reaching a node, and later its expected value.
    sums: Floats


def shap_values(
    forest: Forest,
    X: Floats,
    column_inputs: ColumnInputs,
    n_inputs: int,
    jobs: int,
    advance: Advance = lambda _: None,
) -> tuple[Floats, Floats]:
    """Values as (rows, inputs, outputs), and the base values. An input's columns are one player."""
    players, X = checked_column_inputs(forest, column_inputs, n_inputs), checked_rows(forest, X)
    passes = forest.n_outputs if forest.value.shape[1] > 1 else 1
    values, base = np.empty((len(X), n_inputs, forest.n_outputs)), np.empty(forest.n_outputs)
    for k in range(passes):
        own, outputs = (forest.for_output(k), slice(k, k + 1)) if passes > 1 else (forest, slice(None))
        base[outputs], blocks = _explained(_pruned(own), X, players, n_inputs, jobs)
        for block, found in blocks:
            values[block, :, outputs] = found
            advance((len(found) + k) // passes)  # over the passes, these add up to the rows
    return values, base


def _pruned(forest: Forest) -> Forest:
    """Make a leaf of each branch whose leaves are all equal. For one class of many, most are."""
    left, value = forest.left.copy(), forest.value.copy()
    _merge_leaves(forest.roots, forest.sizes, left, forest.right, value)
    return replace(forest, left=left, value=value)


@kernel
def _merge_leaves(
    roots: NDArray[np.int32],
    sizes: NDArray[np.int32],
    left: NDArray[np.int32],
    right: NDArray[np.int32],
    value: Floats,
) -> None:
    for tree in range(len(roots)):
        root = roots[tree]
        for node in range(root + sizes[tree] - 1, root - 1, -1):  # children mostly follow their parents
            first, second = root + left[node], root + right[node]
            if (
                left[node] >= 0
                and left[first] < 0
                and left[second] < 0
                and value[first, 0] == value[second, 0]
            ):
                left[node], value[node, 0] = -1, value[first, 0]


def _explained(
    forest: Forest, X: Floats, players: Ints, n_inputs: int, jobs: int
) -> tuple[Floats, Iterator[tuple[slice, Floats]]]:
    """The base values, and each block's values, of a forest with one value in each leaf."""
    paths = summarize_paths(forest, players)
    sizes, rule_of_tree = np.unique((paths.most_players + 1) // 2, return_inverse=True)
    depth, most_points = depth_of(forest), int(sizes.max(initial=0))
    rules = np.zeros((len(sizes), 2, most_points))
    for rule, size in zip(rules, sizes, strict=True):
        if size:
            points, weights = np.polynomial.legendre.leggauss(size)
            rule[:, :size] = (points + 1) / 2, weights / 2
    trees = np.column_stack([tree_table(forest), rule_of_tree, sizes[rule_of_tree]])
    nodes, calls = nodes_of(forest), kernel_calls(forest, passes=1 + most_points // 4)

    def explain(block: slice) -> Task[tuple[slice, Floats]]:
        rows = X[block]
        groups = -(-len(rows) // WIDTH)
        columns = by_column(rows, groups * WIDTH)
        scratch = _scratch(depth, n_inputs, groups, most_points)
        found = aligned_zeros(forest.n_outputs, n_inputs, groups * WIDTH)
        for call in calls:
            yield
            _explain(trees[call], nodes, forest.cover, forest.value, players, rules, columns, scratch, found)
        return block, found.T[: len(rows)]

    size = _BLOCK if depth * most_points <= _DEEP else WIDTH
    return forest.intercept + paths.mean, in_order(map(explain, slices(len(X), size)), jobs)


def _scratch(depth: int, n_players: int, groups: int, points: int) -> _Scratch:
    edges = 2 * depth + 1
    return _Scratch(
        levels=np.zeros(depth, _LEVEL),
        latest=np.zeros(n_players, np.uint32),
        shares=np.ones(edges),
        keeps=np.full((edges, groups), 2**WIDTH - 1, np.uint16),
        known=np.zeros((depth, points)),
        slopes=np.zeros((depth, points)),
        sums=aligned_zeros(edges * groups * points * WIDTH),
    )


@kernel
def _explain(
    trees: Ints,
    nodes: Nodes,
    cover: Floats,
    value: Floats,
    players: Ints,
    rules: Floats,
    columns: Floats,
    scratch: _Scratch,
    found: Floats,
) -> None:
    """Add the trees' Shapley values to `found`, which is (outputs, players, rows)."""
    levels, latest, shares, keeps, known, slopes, sums = scratch
    left, n_rows, groups = nodes.left, columns.shape[1], keeps.shape[1]
    for tree in range(len(trees)):
        root, output, rule, points = trees[tree, 0], trees[tree, 1], trees[tree, 2], trees[tree, 3]
        span = n_rows * points  # of a slot
        for at in range(0, span, WIDTH):
            store(sums, at, 1.0)
        depth, node, slot = -1, root if points else -1, 0
        while node >= 0 or depth >= 0:
            if node >= 0:  # enter a split
                depth += 1
                level, edge = levels[depth], 2 * depth + 1
                first, second = root + left[node], root + nodes.right[node]
                flip = -1 if left[first] < 0 else 0
                if flip:
                    first, second = second, first
                player, ratio = players[nodes.column[node]], left_share(cover, first, second)
                earlier = latest[player]
                level.first, level.second, level.player, level.earlier = first, second, player, earlier
                level.slot, level.visited, level.ratio = slot, 0, ratio
                share = shares[earlier]
                shares[edge], shares[edge + 1] = share * ratio, share * (1 - ratio)
                for q in range(points):
                    t = rules[rule, 0, q]
                    inverse = 1 / (t + (1 - t) * share)
                    known[depth, q] = t * inverse
                    slopes[depth, q] = rules[rule, 1, q] * share * inverse * inverse
                split, x = split_at(nodes, node), columns[nodes.column[node]]
                for g in range(groups):
                    to_first, kept = vector_goes_left(split, load(x, g * WIDTH)) ^ flip, keeps[earlier, g]
                    keeps[edge, g], keeps[edge + 1, g] = kept & to_first, kept & ~to_first

            level, edge = levels[depth], 2 * depth + 1
            ratio, side, at = level.ratio, level.visited, level.slot * span
            node = level.second if side else level.first
            if side < 2 and left[node] >= 0:  # down to a child that splits
                level.visited += 1
                latest[level.player], slot = edge + side, level.slot + 1 + side
                own, other, below = keeps[edge + side], keeps[edge + 1 - side], (1 + side) * span
                ratio = 1 - ratio if side else ratio
                for g in range(groups):
                    turn = where(own[g], 1 - ratio, where(other[g], -ratio, 0.0))
                    for q in range(points):
                        store(sums, at + below, load(sums, at) * (ratio + known[depth, q] * turn))
                        at += WIDTH
                continue

            # Up. `side` now counts the children that are not leaves.
            first_leaf, second_leaf = value[level.first, 0], value[level.second, 0]
            to = (output * found.shape[1] + level.player) * n_rows
            for g in range(groups):
                turn = where(keeps[edge, g], 1 - ratio, where(keeps[edge + 1, g], -ratio, 0.0))
                slope = where(0, 0.0, 0.0)
                if side == 0:
                    difference = first_leaf - second_leaf
                    middle, swing = second_leaf + ratio * difference, turn * difference
                    for q in range(points):
                        slope = slope + load(sums, at) * slopes[depth, q]
                        store(sums, at, middle + known[depth, q] * swing)
                        at += WIDTH
                    slope = slope * difference
                else:
                    for q in range(points):
                        last = load(sums, at + 2 * span) if side == 2 else where(0, 0.0, second_leaf)
                        differences = load(sums, at + span) - last
                        slope = slope + load(sums, at) * differences * slopes[depth, q]
                        store(sums, at, last + (ratio + known[depth, q] * turn) * differences)
                        at += WIDTH
                store(found, to, load(found, to) + slope * turn)
                to += WIDTH
            latest[level.player] = level.earlier
            depth, node = depth - 1, -1
