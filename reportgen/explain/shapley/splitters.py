"""Three ways to split the difference between a row's margin and one partner's among the inputs.

Each gives (pairs, inputs, outputs), adds up to that difference, and gives an ignored input nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd
from numpy.random import Generator

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats, Mask
from reportgen.explain.route import Route
from reportgen.explain.rows import slices, value_codes
from reportgen.explain.scorer import Scorer
from reportgen.explain.shapley.values import Method, Positions

KERNEL_ORDERS = 4


class Game:
    """The model as a game between a row and a partner: each input takes the value of one or the other.

    Rows and partners are positions in `sources`.
    """

    def __init__(self, route: Route, sources: pd.DataFrame) -> None:
        self._scorer = Scorer(route, sources)
        self._codes = value_codes(sources)
        self.inputs = sources.shape[1]
        if route.column_inputs is not None:
            dropped = np.setdiff1d(np.arange(self.inputs), route.column_inputs)  # by the encoder
            self._codes[:, dropped] = 0
        self.batch_rows = self._scorer.batch_rows
        themselves = np.broadcast_to(np.arange(len(sources))[:, None], sources.shape)
        self.margins = np.concatenate(
            [self._scorer.margins(themselves[batch]) for batch in slices(len(sources), self.batch_rows)]
        )
        self.outputs = self.margins.shape[1]

    def differing(self, rows: Positions, partners: Positions) -> Mask:
        """(pairs, inputs). An input on which the two agree adds nothing, and costs no prediction."""
        return np.asarray(self._codes[rows] != self._codes[partners])

    def players(self, rows: Positions, partners: Positions) -> Positions:
        """How many inputs differ in each pair."""
        return np.concatenate(
            [self.differing(rows[b], partners[b]).sum(axis=1) for b in slices(len(rows), self.batch_rows)]
        )

    def blend(
        self, rows: Positions, partners: Positions, from_row: Callable[[slice], Mask], advance: Advance
    ) -> Floats:
        """Margins of one blend per pair. `from_row` gives (inputs, pairs) flags for a slice of the pairs."""
        margins = np.empty((len(rows), self.outputs))
        for batch in slices(len(rows), self.batch_rows):
            picks = (rows[batch] - partners[batch]).astype(np.int32) * from_row(batch)
            picks += partners[batch].astype(np.int32)
            margins[batch] = self._scorer.margins(picks.T, advance)
        return margins


@dataclass(frozen=True)
class Splitter:
    method: Method
    split: Callable[[Game, Positions, Positions, Generator, Advance], Floats]
    cost: Callable[[Positions], Floats]  # predictions for a pair that differs in so many inputs


def _enumerate(game: Game, rows: Positions, partners: Positions, _: Generator, advance: Advance) -> Floats:
    """Score every coalition of the inputs that differ."""
    differing = game.differing(rows, partners)
    players = differing.sum(axis=1)
    # Coalition c holds the input of rank r if bit r of c is set. Inputs that agree rank last.
    ranks = _ranks(~differing)
    by_input = np.ascontiguousarray(np.minimum(ranks, 30).T, dtype=np.int32)
    blends = _enumeration_cost(players).astype(np.intp)
    pair, coalition = _steps(blends)
    bits = coalition.astype(np.int32)

    def from_row(batch: slice) -> Mask:
        return np.asarray((bits[batch] >> by_input.take(pair[batch], axis=1)) & 1 == 1)

    scored = game.blend(rows[pair], partners[pair], from_row, advance)
    by_rank = np.zeros((len(rows), game.inputs, game.outputs))
    for size in np.unique(players[players > 0]).tolist():
        alike = players == size
        inner = scored[alike[pair]].reshape(alike.sum(), -1, game.outputs)
        ends = game.margins[partners[alike], None], game.margins[rows[alike], None]
        by_rank[alike, :size] = _shapley(np.concatenate([ends[0], inner, ends[1]], axis=1), size)
    return np.take_along_axis(by_rank, ranks[..., None], axis=1)


def _shapley(worth: Floats, players: int) -> Floats:
    """The definition, on the worth of all coalitions in binary order: (pairs, coalitions, outputs)."""
    pairs, _, outputs = worth.shape
    by_size = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    weights = by_size[np.bitwise_count(np.arange(2 ** (players - 1)))]
    values = np.empty((pairs, players, outputs))
    for player in range(players):
        sides = worth.reshape(pairs, -1, 2, 2**player, outputs)
        gains = (sides[:, :, 1] - sides[:, :, 0]).reshape(pairs, -1, outputs)
        values[:, player] = np.einsum("c,pco->po", weights, gains)
    return values


def _permute(game: Game, rows: Positions, partners: Positions, rng: Generator, advance: Advance) -> Floats:
    return _walk(game, rows, partners, rng, advance)[0]


def _walk(
    game: Game, rows: Positions, partners: Positions, rng: Generator, advance: Advance
) -> tuple[Floats, Positions]:
    """Each input's mean gain along one random order and its reverse, and its rank in that order."""
    differing = game.differing(rows, partners)
    players = differing.sum(axis=1)
    ranks = _ranks(rng.random(differing.shape) + ~differing)
    by_input = np.ascontiguousarray(ranks.T, dtype=np.int16)
    pair, step = _steps(np.maximum(players - 1, 0))
    # The first inputs of the order, then all the others: the last inputs of the reverse order.
    twice, steps = pair.repeat(2), step.repeat(2).astype(np.int16)
    reverse = np.tile([False, True], len(pair))

    def from_row(batch: slice) -> Mask:
        return np.asarray((by_input.take(twice[batch], axis=1) < steps[batch]) ^ reverse[batch])

    scored = game.blend(rows[twice], partners[twice], from_row, advance)
    difference = np.where(players[:, None] > 0, game.margins[rows] - game.margins[partners], 0.0)
    lead = np.repeat(difference[:, None], game.inputs + 1, axis=1)  # of the first inputs over the others
    lead[:, 0] = -difference
    lead[pair, step] = scored[::2] - scored[1::2]
    return np.take_along_axis(np.diff(lead, axis=1) / 2, ranks[..., None], axis=1), ranks


def _regress(game: Game, rows: Positions, partners: Positions, rng: Generator, advance: Advance) -> Floats:
    """Unbiased Kernel SHAP, on the paired coalitions along a few random orders.

    The regression's Gram matrix is known, so using it in place of the sample's leaves no bias and no
    system to solve. Each order regresses only what the other orders' gains leave unexplained.
    """
    gains, ranks = _walk(game, rows.repeat(KERNEL_ORDERS), partners.repeat(KERNEL_ORDERS), rng, advance)
    by_order = gains.reshape(len(rows), KERNEL_ORDERS, game.inputs, game.outputs)
    mean = by_order.mean(axis=1)
    surprise = (by_order - mean[:, None]).reshape(gains.shape) * KERNEL_ORDERS / (KERNEL_ORDERS - 1)

    # An input that moved the model in no pair at all would get nothing but noise, so it is left out.
    moves = np.abs(gains).max(axis=(0, 2)) > 1e-12 * np.abs(gains).max()
    playing = (game.differing(rows, partners) & moves).repeat(KERNEL_ORDERS, axis=0)
    order = np.argsort(np.where(playing, ranks, game.inputs), axis=1, kind="stable")
    residuals = np.take_along_axis(surprise, order[..., None], axis=1).cumsum(axis=1)  # by coalition size
    players, sizes = playing.sum(axis=1)[:, None, None], np.arange(1, game.inputs + 1)[:, None]
    weighted = residuals * (sizes < players) / np.maximum(sizes * (players - sizes), 1)
    held = weighted[:, ::-1].cumsum(axis=1)[:, ::-1]  # over the coalitions that hold each rank
    by_rank = (players * held - (sizes * weighted).sum(axis=1, keepdims=True)) * (sizes <= players)
    fitted = np.empty_like(by_rank)
    np.put_along_axis(fitted, order[..., None], by_rank, axis=1)
    return np.asarray(mean + fitted.reshape(by_order.shape).mean(axis=1))


def _ranks(keys: Floats | Mask) -> Positions:
    order = np.argsort(keys, axis=1, kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(keys.shape[1]), axis=1)
    return ranks


def _steps(counts: Positions) -> tuple[Positions, Positions]:
    """Each pair `counts` times over, with its steps numbered from 1.

    >>> [part.tolist() for part in _steps(np.array([2, 0, 1]))]
    [[0, 0, 2], [1, 2, 1]]
    """
    pair = np.repeat(np.arange(len(counts)), counts)
    return pair, np.arange(1, len(pair) + 1) - (np.cumsum(counts) - counts)[pair]


def _enumeration_cost(players: Positions) -> Floats:
    return np.asarray(np.maximum(2.0 ** np.minimum(players, 100) - 2, 0))


def _walk_cost(players: Positions) -> Floats:
    return np.asarray(2.0 * np.maximum(players - 1, 0))


EXACT = Splitter("exact", _enumerate, _enumeration_cost)
PERMUTATION = Splitter("permutation", _permute, _walk_cost)
KERNEL = Splitter("kernel", _regress, lambda players: KERNEL_ORDERS * _walk_cost(players))
SPLITTERS: dict[str, Splitter] = {splitter.method: splitter for splitter in (EXACT, PERMUTATION, KERNEL)}
