"""The levels of a category that give the lowest and the highest mean prediction, of all that may be named."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.common import progress
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.budget import Allowance
from reportgen.explain.dependence.engine import FEWEST_ROWS, own_engine, rows_for, rows_within
from reportgen.explain.dependence.grids import Grid, with_missing
from reportgen.explain.redaction import fewest_rows
from reportgen.explain.route import Route
from reportgen.explain.rows import blocks
from reportgen.stats import weighted
from reportgen.stats.bins import is_ordered
from reportgen.topics.features.result import Effect, Extreme, LevelRange

_MOST_LEVELS = 2000
_SCREENING_ROWS = 100
_FINALISTS = 10  # at either end


def level_ranges(
    route: Route, table: Table, config: Config, features: list[str], effects: list[Effect]
) -> list[LevelRange]:
    """For those of these features that have levels which no curve shows."""
    drawn = {effect.feature: len(effect.grid) for effect in effects}
    grids = [
        grid
        for position, feature in enumerate(table.features)
        if feature.name in features and feature.kind in ("categorical", "text")
        if (grid := _all_levels(table, config, position)) and len(grid) > drawn.get(feature.name, 1)
    ]
    if not grids:
        return []
    allowed = route.budget.allowance("levels")
    half = Allowance(allowed.usual // len(grids) // 2, allowed.most // len(grids) // 2)
    with progress.step("Comparing all levels"):
        return [_range(route, table, config, grid, half) for grid in grids]


def _all_levels(table: Table, config: Config, position: int) -> Grid | None:
    name = table.features[position].name
    if is_ordered(column := table.column(name)):
        return None
    rows = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    common = rows.index[rows >= fewest_rows(table, config, name, len(table))][:_MOST_LEVELS]
    values = with_missing(pd.Series(common, dtype=column.dtype), column)
    return Grid(position, values, False, int((rows > 0).sum()) - len(common))


def _range(route: Route, table: Table, config: Config, grid: Grid, half: Allowance) -> LevelRange:
    """Where rows must be scored, many levels are screened on a few, and those at the ends measured again."""
    is_screened = not route.has_closed_form and len(grid) > 2 * _FINALISTS
    if is_screened:
        kept = grid.values.iloc[: max(2 * _FINALISTS, half.most // FEWEST_ROWS)]
        left_out = grid.levels_left_out + grid.values.count() - kept.count()
        grid = replace(grid, values=kept, levels_left_out=int(left_out))
        rows = min(_SCREENING_ROWS, rows_within(half, len(grid)))
    else:
        rows = rows_for(route, table, config, len(grid), half)
    means = _means(route, Background.of(table, rows), grid)
    output = int(np.ptp(means, axis=0).argmax())
    first, slack = means[:, output], route.slack(means)
    final, finalists = first, np.arange(len(grid))
    if is_screened:
        order = np.argsort(first, kind="stable"), np.argsort(-first, kind="stable")
        finalists = np.union1d(order[0][:_FINALISTS], order[1][:_FINALISTS])
        rows = rows_for(route, table, config, len(finalists), half)
        again = replace(grid, values=grid.values.iloc[finalists])
        final = _means(route, Background.of(table, rows), again)[:, output]
    names = grid.shown()

    def extreme(mean: float) -> Extreme:
        tied = finalists[np.abs(final - mean) <= slack]
        also = np.setdiff1d(np.flatnonzero(np.abs(first - first[tied[0]]) <= slack), finalists)
        return Extreme(levels=[names[at] for at in tied[:2]], tied=len(tied) + len(also), mean=mean)

    return LevelRange(
        feature=table.features[grid.input].name,
        output=route.model.info.outputs[output],
        lowest=extreme(float(final.min())),
        highest=extreme(float(final.max())),
        levels=int(grid.values.count()),
        levels_left_out=grid.levels_left_out,
        rows=min(rows, len(table)),
    )


def _means(route: Route, background: Background, grid: Grid) -> Floats:
    """(levels, outputs)"""
    engine = own_engine(route, background)
    encoded = 0 if route.column_inputs is None else len(route.column_inputs)
    width = max(encoded, len(background) * len(route.model.info.outputs))
    parts = (replace(grid, values=grid.values.iloc[block]) for block in blocks(len(grid), width))
    curves = (next(engine.curves([part], lambda _: None)) for part in parts)
    return np.concatenate([weighted.mean(each, background.weights) for each in curves])
