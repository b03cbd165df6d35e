"""What a leaf adds to curves, surfaces and pairs, given the rows that visit it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.explain.trees.compiling import inlined
from reportgen.explain.trees.nodes import Ints

CURVES, SURFACES, PAIRS = range(3)

# A visitor is three fields of one integer. From the lowest: its row, the mark of the player it last
# strayed on, and the mark of the one before. A mark is the player's position on the path, from 1.
Visitors = NDArray[np.uint64]
ONE, FIELD_BITS, TWO_FIELDS = np.uint64(1), np.uint64(21), np.uint64(42)
FIELD = (ONE << FIELD_BITS) - ONE
POSITION = FIELD >> ONE
FOLLOWER = POSITION + ONE  # set in the mark of a player that does not lead

# Runs of grid points: how many numbers follow, then each run's first point and the one past its last.
Bounds = NDArray[np.uint32]
_Index = int | np.int64


class Path(NamedTuple):
    players: NDArray[np.uint32]  # those that vary, in the order first split on, from position 1
    latest: NDArray[np.uint32]  # by player: its row of `bounds`
    bounds: Bounds
    tally: Floats  # scratch: the weight of visitors, by the positions they strayed on


class Sums(NamedTuple):
    """Differences along the grids. Each grid has one spare point, where its last run ends."""

    kind: int
    # (outputs, points, rows). With weights there is one row: the weighted sum.
    # Curves stand end to end, and the very last point holds the margin; a surface is row-major.
    points: Floats
    starts: Ints  # by player, of its curve; one entry more than there are grids
    weights: Floats  # by row, or empty
    leaders: Ints  # by player: its row of `pair_starts`, or -1 if no wanted pair begins with it
    pair_starts: Ints  # (leaders, players): where a pair's surface begins in `points`, or -1


@inlined
def _strayed_at(visitor: np.uint64) -> tuple[np.uint64, np.uint64]:
    return visitor >> TWO_FIELDS & POSITION, visitor >> FIELD_BITS & POSITION


@inlined
def _add_runs(points: Floats, start: _Index, runs: Bounds, row: _Index, amount: float) -> None:
    for run in range(1, runs[0], 2):
        points[np.uint64(start + runs[run]), row] += amount
        points[np.uint64(start + runs[run + 1]), row] -= amount


@inlined
def _add_boxes(
    points: Floats, start: _Index, stride: int, down: Bounds, across: Bounds, row: _Index, amount: float
) -> None:
    for run in range(1, down[0] + 1):
        _add_runs(points, start + down[run] * stride, across, row, amount if run & 1 else -amount)


@inlined
def add_to_curves(
    sums: Sums, path: Path, length: int, visitors: Visitors, values: Floats, output: int
) -> None:
    """Curves hold the change from the row's own margin."""
    for k in range(len(values)):
        points, value = sums.points[output + k], values[k]
        if value == 0:  # as for all classes but one in a pure leaf
            continue
        for visitor in visitors:
            row, position = np.int64(visitor & FIELD), np.int64(visitor >> FIELD_BITS)
            if position:
                player = path.players[position]
                _add_runs(points, sums.starts[player], path.bounds[path.latest[player]], row, value)
                continue
            points[-1, row] += value
            for player in path.players[1 : length + 1]:
                points[sums.starts[player], row] -= value
                _add_runs(points, sums.starts[player], path.bounds[path.latest[player]], row, value)


@inlined
def add_to_surfaces(sums: Sums, path: Path, visitors: Visitors, values: Floats, output: int) -> None:
    down, across = path.bounds[path.latest[0]], path.bounds[path.latest[1]]
    stride, weight = sums.starts[2] - sums.starts[1], 1.0
    if len(sums.weights):
        weight = 0.0
        for visitor in visitors:
            weight += sums.weights[visitor & FIELD]
        visitors = visitors[:1]
    for k in range(len(values)):
        if values[k] == 0:
            continue
        for visitor in visitors:
            row = 0 if len(sums.weights) else np.int64(visitor & FIELD)
            _add_boxes(sums.points[output + k], np.int64(0), stride, down, across, row, weight * values[k])


@inlined
def add_to_pairs(
    sums: Sums, path: Path, length: int, visitors: Visitors, values: Floats, output: int
) -> None:
    """Add to the mean curves, and for pairs on the path to what their mean surface has beyond the curves."""
    tally, row = path.tally, np.int64(0)
    for visitor in visitors:
        tally[_strayed_at(visitor)] += sums.weights[visitor & FIELD]
    own = tally[0, 0]
    for k in range(len(values)):
        points, value = sums.points[output + k], values[k]
        if value == 0:
            continue
        points[-1, row] += value * own
        for a in range(1, length + 1):
            player, alone = path.players[a], own + tally[0, a]
            if alone:
                points[sums.starts[player], row] -= value * own
                _add_runs(points, sums.starts[player], path.bounds[path.latest[player]], row, value * alone)
            for b in range(1, a):
                # A visitor may have strayed on the two in either order.
                both = alone + tally[0, b] + tally[a, b] + tally[b, a]
                if both == 0:
                    continue
                i, j = (a, b) if player < path.players[b] else (b, a)
                first, second = path.players[i], path.players[j]
                leader = sums.leaders[first]
                start = sums.pair_starts[leader, second] if leader >= 0 else -1
                if start < 0:
                    continue
                down, across = path.bounds[path.latest[first]], path.bounds[path.latest[second]]
                stride = sums.starts[second + 1] - sums.starts[second]
                _add_boxes(points, start, stride, down, across, row, value * both)
                # Take off what the two curves already hold.
                along_first, along_second = value * (own + tally[0, i]), value * (own + tally[0, j])
                if along_first or along_second:
                    _add_runs(points, start, across, row, -along_second)
                    for run in range(1, down[0] + 1):
                        points[start + down[run] * stride, row] -= along_first if run & 1 else -along_first
                    points[start, row] += value * own
    for visitor in visitors:
        tally[_strayed_at(visitor)] = 0
