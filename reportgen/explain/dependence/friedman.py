"""Friedman's H for pairs of inputs, on the margin (Friedman and Popescu, 2008)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from reportgen.common import progress
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.budget import Allowance
from reportgen.explain.dependence.closed_forms import TreeEngine
from reportgen.explain.dependence.engine import FEWEST_ROWS, ROUND_ROWS, rows_for, rows_within
from reportgen.explain.dependence.grids import COARSE_POINTS, Grid, coarse_grid
from reportgen.explain.dependence.scoring import Cells, ScoringEngine
from reportgen.explain.route import Route
from reportgen.stats.bins import Codes
from reportgen.topics.interactions.result import PairStrength

Pair = tuple[int, int]  # positions of two inputs

LISTED_PAIRS = 10
_SPAN = COARSE_POINTS + 2  # with the pooled levels and the point for missing
_MOST_ROWS = 10_000
_MOST_PREDICTIONS = 500_000
_MOST_SCORED_PAIRS = 500


@dataclass(frozen=True, eq=False)
class Variances:
    """Over the rows, for each output."""

    interaction: Floats  # of what the two do only together
    joint: Floats  # of all that the two do


@dataclass(frozen=True, eq=False)
class Ranking:
    rows: int
    pairs_ranked: int
    # By pair, the lower position first. One that was ranked and is absent is additive, or too weak to show.
    variances: dict[Pair, Variances]

    def strongest(self) -> list[Pair]:
        """The pairs that interact at all, in falling order."""
        sizes = {pair: float(found.interaction.sum()) for pair, found in self.variances.items()}
        return sorted((pair for pair in sizes if sizes[pair] > 0), key=lambda pair: (-sizes[pair], pair))

    def strength(self, table: Table, pair: Pair, output: int | None = None) -> PairStrength:
        """Of one output, or else pooled over all."""
        features = table.features[pair[0]].name, table.features[pair[1]].name
        found = self.variances.get(_ascending(pair))
        if found is None:
            return PairStrength(features=features, h=0.0, h_squared=0.0)
        outputs = slice(None) if output is None else [output]
        interaction, joint = float(found.interaction[outputs].mean()), float(found.joint[outputs].mean())
        # The ratio can pass 1 where two inputs are correlated and their one-way effects cancel.
        share = interaction / max(joint, interaction) if interaction else 0.0
        return PairStrength(features=features, h=interaction**0.5, h_squared=share)


def rank_pairs(
    route: Route, table: Table, config: Config, by_importance: list[int], named: list[Pair]
) -> Ranking:
    """All pairs where that is free; else the named ones, then those of the most important inputs."""
    sample = Background.of(table, min(config.pdp.rows or DEFAULT_ROWS, _MOST_ROWS))
    n_inputs = len(table.features)
    every_pair = n_inputs * (n_inputs - 1) // 2
    if route.result.name == "linear":
        return Ranking(len(sample), every_pair, {})
    cells = _Cells(route, table, sample)
    if route.forest is None:
        return _by_scoring(route, table, config, cells, by_importance, list(map(_ascending, named)))
    means = TreeEngine(route, sample).pair_margins([cells.grid(position) for position in range(n_inputs)])
    variances = {}
    for (i, j), together, first, second in means:
        occupied, shares = cells.occupied((i, j))
        at = occupied[i], occupied[j]
        variances[i, j] = cells.variances(together[at], first[at[0]] + second[at[1]], shares)
    return Ranking(len(sample), every_pair, variances)


class _Cells:
    """The rows sorted into a coarse grid of each input, so that a pair's cells carry their weight."""

    def __init__(self, route: Route, table: Table, sample: Background) -> None:
        self._route, self._table, self.sample = route, table, sample
        self._coarse = cache(self._coarsen)
        margins = route.margins(sample.rows.iloc[:ROUND_ROWS], table.predictions[:ROUND_ROWS])
        self._slack = route.slack(margins)
        self._shares = sample.weights / sample.weights.sum()

    def grid(self, position: int) -> Grid:
        return self._coarse(position)[0]

    def occupied(self, pair: Pair) -> tuple[Cells, Floats]:
        """The cells that hold rows, and their shares of the weight."""
        first, second = pair
        shares = np.bincount(self._coarse(first)[1] * _SPAN + self._coarse(second)[1], self._shares)
        (cells,) = shares.nonzero()
        return {first: cells // _SPAN, second: cells % _SPAN}, np.asarray(shares[cells], float)

    def variances(self, together: Floats, added: Floats, shares: Floats) -> Variances:
        """From the two-way and the summed one-way mean margins, each (cells, outputs)."""
        parts = np.array([together - added, together])
        if self._route.model.link == "softmax":  # what every class gains alike changes no prediction
            parts -= parts.mean(axis=-1, keepdims=True)
        parts -= (shares @ parts)[:, None]
        interaction, joint = shares @ parts**2
        is_real = (interaction > self._slack**2) & (interaction > self._route.tolerance**2 * joint)
        return Variances(interaction * is_real, joint)

    def scored(self, pairs: list[Pair], rows: int, label: str) -> dict[Pair, Variances]:
        """From the model's margins, on so many rows."""
        chosen = {pair: self.occupied(pair) for pair in pairs}
        grids = [self.grid(i) for i in sorted({i for pair in pairs for i in pair})]
        engine = ScoringEngine(self._route, Background.of(self._table, rows))
        scorer = engine.scorer(grids)
        points = sum(len(shares) for _, shares in chosen.values()) + sum(map(len, grids))
        with progress.step(label, points * rows) as advance:
            means = partial(engine.mean_margins, scorer, advance=advance)
            alone = {grid.input: means({grid.input: np.arange(len(grid))}) for grid in grids}
            return {
                (i, j): self.variances(means(at), alone[i][at[i]] + alone[j][at[j]], shares)
                for (i, j), (at, shares) in chosen.items()
            }

    def _coarsen(self, position: int) -> tuple[Grid, Codes]:
        weights = None if self._table.weights is None else self.sample.weights
        return coarse_grid(position, self.sample.rows.iloc[:, position], weights)


def _ascending(pair: Pair) -> Pair:
    return min(pair), max(pair)


def _candidates(by_importance: list[int], named: list[Pair]) -> Iterator[tuple[Pair, bool]]:
    """Each pair once, with whether it must be ranked whatever it costs."""
    yield from ((pair, True) for pair in dict.fromkeys(named))
    for count, latest in enumerate(by_importance):
        for earlier in by_importance[:count]:
            pair = _ascending((earlier, latest))
            if pair not in named:
                yield pair, count < 3


def _by_scoring(
    route: Route, table: Table, config: Config, cells: _Cells, by_importance: list[int], named: list[Pair]
) -> Ranking:
    """Screen many pairs on a few rows, then measure those that the card will show on all."""
    allowed = route.budget.allowance("ranking")
    budget = min(_MOST_PREDICTIONS, allowed.usual // 2)
    fewest = max(FEWEST_ROWS, min(ROUND_ROWS, budget // (LISTED_PAIRS * COARSE_POINTS**2)))
    sizes: dict[Pair, int] = {}

    def points(pairs: list[Pair]) -> int:
        inputs = {i for pair in pairs for i in pair}
        return sum(sizes[pair] for pair in pairs) + sum(len(cells.grid(i)) for i in inputs)

    for pair, required in _candidates(by_importance, named):
        size = len(cells.occupied(pair)[1])
        is_full = (sum(sizes.values()) + size) * fewest > budget or len(sizes) >= _MOST_SCORED_PAIRS
        if is_full and not required:
            break
        sizes[pair] = size
    listed, shown = max(LISTED_PAIRS, config.interactions.top), list(sizes)
    if len(sizes) > listed:
        rows = min(rows_within(Allowance(budget, budget), sum(sizes.values())), len(cells.sample))
        screened = cells.scored(shown, rows, "Screening interactions")
        strength = {pair: float(found.interaction.sum()) for pair, found in screened.items()}
        if rows == len(cells.sample) or not any(strength.values()):
            return Ranking(rows, len(sizes), screened)
        left = route.budget.shares["ranking"] - rows * points(shown)
        allowed = Allowance(min(left, allowed.usual), min(left, allowed.most))
        shown = list(dict.fromkeys([*named, *sorted(shown, key=lambda pair: -strength[pair])[:listed]]))
    rows = min(rows_for(route, table, config, points(shown), allowed), len(cells.sample))
    return Ranking(rows, len(sizes), cells.scored(shown, rows, "Ranking interactions"))
