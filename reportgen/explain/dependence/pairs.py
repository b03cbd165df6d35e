"""The pairs of inputs that interact most, and their two-way partial dependence."""

from collections.abc import Callable
from functools import cache
from itertools import islice, product

import numpy as np

from reportgen import progress
from reportgen.config import Config
from reportgen.core.model import margin_scale
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence.budget import rows_for
from reportgen.explain.dependence.engine import engine_for
from reportgen.explain.dependence.friedman import LISTED_PAIRS, Pair, Ranking, rank_pairs
from reportgen.explain.dependence.grids import Grid, drawn_grid, position_of
from reportgen.explain.route import Route
from reportgen.explain.rows import SORTED_ROWS
from reportgen.explain.scorer import finite
from reportgen.results import Interaction, PairRanking, PairStrength

SURFACE_POINTS = 25
_DRAWN_CLASSES = 10


def interactions(
    route: Route, table: Table, config: Config, ranked: list[str]
) -> tuple[PairRanking | None, list[Interaction]]:
    """`ranked` holds all inputs, most important first."""
    asked, names = config.interactions, [feature.name for feature in table.features]
    if len(names) < 2 or not (asked.top if asked.pairs is None else asked.pairs):
        return None, []
    named = [(position_of(table, first), position_of(table, second)) for first, second in asked.pairs or []]
    positions = {name: position for position, name in enumerate(names)}
    by_importance = [positions[name] for name in dict.fromkeys([*ranked, *names])]
    ranking = rank_pairs(route, table, config, by_importance, [_ascending(pair) for pair in named])
    strongest = _strongest(ranking, by_importance)

    @cache
    def grid(position: int) -> Grid:
        return drawn_grid(table, config, names[position], SURFACE_POINTS)

    def strength(pair: Pair, output: int | None = None) -> PairStrength:
        return _strength(ranking, pair, (names[pair[0]], names[pair[1]]), output)

    if named:
        drawn = [pair for pair in dict.fromkeys(named) if all(len(grid(i)) for i in pair)]
    else:
        drawn = list(islice((pair for pair in strongest if all(len(grid(i)) > 1 for i in pair)), asked.top))
    summary = PairRanking(
        scale=margin_scale(route.model),
        rows=ranking.rows,
        pairs_ranked=ranking.pairs_ranked,
        pairs_possible=len(names) * (len(names) - 1) // 2,
        strongest=[strength(pair) for pair in strongest[: max(LISTED_PAIRS, asked.top)]],
    )
    return summary, _surfaces(route, table, config, [(grid(i), grid(j)) for i, j in drawn], strength)


def _surfaces(
    route: Route,
    table: Table,
    config: Config,
    pairs: list[tuple[Grid, Grid]],
    strength: Callable[[Pair, int], PairStrength],
) -> list[Interaction]:
    if not pairs:
        return []
    cells = sum(len(first) * len(second) for first, second in pairs)
    background = Background.of(table, rows_for(route, table, config, cells))
    engine, outputs = engine_for(route, background), route.model.info.outputs
    found = []
    with progress.step("Computing two-way dependence", cells * len(background)) as advance:
        for first, second in pairs:
            mean, supported = finite(engine.surface(first, second, advance)), _supported(table, first, second)
            # Of many classes, those that the pair moves most.
            moved_most = np.argsort(-np.ptp(mean, axis=(0, 1)), kind="stable")[:_DRAWN_CLASSES]
            for k in sorted(moved_most):
                of_output = strength((first.input, second.input), k)
                surface = Interaction(
                    features=of_output.features,
                    output=outputs[k],
                    grids=(first.shown(), second.shown()),
                    mean=mean[:, :, k].tolist(),
                    supported=supported,
                    ordered=(first.ordered, second.ordered),
                    rows=len(background),
                    strength=of_output,
                )
                found.append(surface)
    return found


def _strongest(ranking: Ranking, by_importance: list[int]) -> list[Pair]:
    """Pairs that interact at all, each with its more important input first."""
    rank = {position: place for place, position in enumerate(by_importance)}
    sizes = {pair: float(found.interaction.sum()) for pair, found in ranking.variances.items()}
    pairs = sorted((pair for pair in sizes if sizes[pair] > 0), key=lambda pair: (-sizes[pair], pair))
    return [(i, j) if rank[i] < rank[j] else (j, i) for i, j in pairs]


def _strength(ranking: Ranking, pair: Pair, features: tuple[str, str], output: int | None) -> PairStrength:
    """Of one output, or else pooled over all."""
    found = ranking.variances.get(_ascending(pair))
    if found is None:
        return PairStrength(features=features, h=0.0, h_squared=0.0)
    outputs = slice(None) if output is None else [output]
    interaction, joint = float(found.interaction[outputs].mean()), float(found.joint[outputs].mean())
    # The ratio can pass 1 where two inputs are correlated and their one-way effects cancel.
    share = interaction / max(joint, interaction) if interaction else 0.0
    return PairStrength(features=features, h=interaction**0.5, h_squared=share)


def _supported(table: Table, first: Grid, second: Grid) -> list[list[bool]]:
    """Cells with a row less than one grid step away along both axes."""
    columns = (table.column(table.features[grid.input].name).iloc[:SORTED_ROWS] for grid in (first, second))
    sides = map(Grid.neighbours, (first, second), columns)
    # The spare row and column take the levels that are left out.
    held = np.zeros((len(first) + 1, len(second) + 1), bool)
    for i, j in product(*sides):
        held[i, j] = True
    supported: list[list[bool]] = held[:-1, :-1].tolist()
    return supported


def _ascending(pair: Pair) -> Pair:
    return min(pair), max(pair)
