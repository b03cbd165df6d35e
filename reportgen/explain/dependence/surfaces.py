"""The pairs of inputs that interact most, and their two-way partial dependence."""

import math
from functools import cache
from itertools import islice, product

import numpy as np

from reportgen.common import progress
from reportgen.config import Config
from reportgen.core.model import margin_scale
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence.engine import engine_for, rows_for
from reportgen.explain.dependence.friedman import LISTED_PAIRS, Ranking, rank_pairs
from reportgen.explain.dependence.grids import Grid, drawn_grid
from reportgen.explain.route import Route
from reportgen.explain.rows import SORTED_ROWS
from reportgen.explain.scorer import finite
from reportgen.topics.interactions.result import Interaction, PairRanking

_SURFACE_POINTS = 25
_DRAWN_CLASSES = 10
_FEW_ROWS = 25


def interactions(
    route: Route, table: Table, config: Config, ranked: list[str]
) -> tuple[PairRanking | None, list[Interaction]]:
    """`ranked` holds all inputs, most important first."""
    asked, names = config.interactions, [feature.name for feature in table.features]
    if len(names) < 2 or not (asked.top if asked.pairs is None else asked.pairs):
        return None, []
    positions = {name: position for position, name in enumerate(names)}
    named = [(positions[first], positions[second]) for first, second in asked.pairs or []]
    by_importance = [positions[name] for name in ranked]
    ranking = rank_pairs(route, table, config, by_importance, named)
    # Each pair is shown with its more important input first.
    place = np.argsort(by_importance)
    strongest = [(i, j) if place[i] < place[j] else (j, i) for i, j in ranking.strongest()]

    # On a small budget, a surface gives up points before it is down to a handful of rows.
    cells = route.budget.allowance("surfaces").most // _FEW_ROWS // (len(named) or asked.top)
    is_free = route.has_closed_form or route.budget.grants(config.pdp.rows)
    points = _SURFACE_POINTS if is_free else min(_SURFACE_POINTS, max(3, math.isqrt(cells)))

    @cache
    def grid(position: int) -> Grid:
        return drawn_grid(table, config, names[position], points)

    if named:
        drawn = [pair for pair in dict.fromkeys(named) if all(len(grid(i)) for i in pair)]
    else:
        drawn = list(islice((pair for pair in strongest if all(len(grid(i)) > 1 for i in pair)), asked.top))
    summary = PairRanking(
        scale=margin_scale(route.model),
        rows=ranking.rows,
        pairs_ranked=ranking.pairs_ranked,
        pairs_possible=len(names) * (len(names) - 1) // 2,
        strongest=[ranking.strength(table, pair) for pair in strongest[: max(LISTED_PAIRS, asked.top)]],
    )
    return summary, _surfaces(route, table, config, [(grid(i), grid(j)) for i, j in drawn], ranking)


def _surfaces(
    route: Route, table: Table, config: Config, pairs: list[tuple[Grid, Grid]], ranking: Ranking
) -> list[Interaction]:
    if not pairs:
        return []
    cells = sum(len(first) * len(second) for first, second in pairs)
    rows = rows_for(route, table, config, cells, route.budget.allowance("surfaces"))
    background = Background.of(table, rows)
    engine, outputs = engine_for(route, background), route.model.info.outputs
    found = []
    with progress.step("Computing two-way dependence", cells * len(background)) as advance:
        for first, second in pairs:
            mean, supported = finite(engine.surface(first, second, advance)), _supported(table, first, second)
            # Of many classes, those that the pair moves most.
            moved_most = np.argsort(-np.ptp(mean, axis=(0, 1)), kind="stable")[:_DRAWN_CLASSES]
            for k in sorted(moved_most):
                of_output = ranking.strength(table, (first.input, second.input), k)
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
