"""What the paths of a forest hold, whatever the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.forest import Forest
from reportgen.explain.trees.compiling import kernel
from reportgen.explain.trees.nodes import Ints, depth_of, left_share, tree_table


class PathSummary(NamedTuple):
    most_players: Ints  # for each tree, on any one path
    mean: Floats  # of the leaves by their training weight, summed over the trees
    meet: Mask  # (players, players): the second is split on below the first


def summarize_paths(forest: Forest, players: Ints, *, meetings: int = 0) -> PathSummary:
    """`players` has one entry for each column. Meetings are noted among the first `meetings` players."""
    found = PathSummary(
        np.zeros(len(forest.roots), np.int64),
        np.zeros(forest.n_outputs),
        np.zeros((meetings, meetings), bool),
    )
    levels = depth_of(forest) + 2
    _summarize(
        tree_table(forest),
        forest.left,
        forest.right,
        forest.column,
        forest.cover,
        forest.value,
        players,
        np.zeros((levels, 3), np.int64),
        np.zeros(levels),
        np.zeros(players.max(initial=0) + 1, np.int64),
        *found,
    )
    return found


@kernel
def _summarize(
    trees: Ints,
    left: NDArray[np.int32],
    right: NDArray[np.int32],
    column: NDArray[np.int32],
    cover: Floats,
    value: Floats,
    players: Ints,
    stack: Ints,
    shares: Floats,
    place: Ints,
    most_players: Ints,
    mean: Floats,
    meet: Mask,
) -> None:
    waiting, waiting_length, path = stack[:, 0], stack[:, 1], stack[:, 2]
    for tree in range(len(trees)):
        root, output = trees[tree, 0], trees[tree, 1]
        waiting[0], waiting_length[0], shares[0], top = root, 0, 1.0, 1
        while top:
            top -= 1
            node, length, share = waiting[top], waiting_length[top], shares[top]
            while left[node] >= 0:
                player = players[column[node]]
                # A place left over from another branch is past the path's end, or another player's.
                if place[player] >= length or path[place[player]] != player:
                    if player < len(meet):
                        for above in path[:length]:
                            if above < len(meet):
                                meet[above, player] = True
                    path[length], place[player] = player, length
                    length += 1
                ratio = left_share(cover, root + left[node], root + right[node])
                waiting[top], waiting_length[top] = root + right[node], length
                shares[top] = share * (1 - ratio)
                top += 1
                node, share = root + left[node], share * ratio
            if length > most_players[tree]:
                most_players[tree] = length
            for k in range(value.shape[1]):
                mean[output + k] += share * value[node, k]
