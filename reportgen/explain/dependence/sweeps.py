"""Declared directions, held against many rows' curves on a far finer grid than the one that is drawn."""

import math

import numpy as np

from reportgen.common import progress
from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.model import suppress_refusal
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence import ice
from reportgen.explain.dependence.engine import FEWEST_ROWS, own_engine
from reportgen.explain.dependence.grids import Grid, conformed, in_units, unit_of
from reportgen.explain.dependence.splits import split_values
from reportgen.explain.redaction import tells_redacted
from reportgen.explain.route import Route
from reportgen.explain.rows import blocks, first_rows, spread
from reportgen.explain.scorer import finite
from reportgen.stats.bins import as_numbers
from reportgen.topics.features.result import Effect, Reversals, Sweep

_MOST_POINTS = 1000
_MOST_ROWS = 50_000
_MOST_CELLS = 20_000_000  # of curves that cost no predictions
_MOST_PREDICTIONS = 2_000_000
_LAST_DIGITS = 1e-12


def with_sweeps(route: Route, table: Table, config: Config, effects: list[Effect]) -> list[Effect]:
    """The effects, with a sweep for those whose direction is declared."""
    ordered = {effect.feature for effect in effects if effect.ordered}
    declared = [feature for feature in config.features or [] if feature.monotone and feature.name in ordered]
    if not declared:
        return effects
    allowed = min(route.budget.allowance("directions").usual // len(declared), _MOST_PREDICTIONS)
    names, outputs = [feature.name for feature in table.features], route.model.info.outputs
    found: dict[tuple[str, str | None], Sweep] = {}
    with progress.step("Testing the declared directions", len(declared)) as advance:
        for feature in declared:
            sign = -1.0 if feature.monotone == "increasing" else 1.0
            sweeps = _sweep(route, table, config, names.index(feature.name), sign, allowed)
            found |= {(feature.name, out): each for out, each in zip(outputs, sweeps, strict=False)}
            advance(1)
    return [each.model_copy(update={"sweep": found.get((each.feature, each.output))}) for each in effects]


def _sweep(
    route: Route, table: Table, config: Config, position: int, sign: float, allowed: int
) -> list[Sweep]:
    """One for each output, or none if the input has a single value and no split."""
    column = table.column(table.features[position].name)
    held = np.unique(as_numbers(column.dropna()))
    if not len(held):
        return []
    unit = unit_of(held[np.isfinite(held)], column)
    most = _MOST_POINTS if route.has_closed_form else min(_MOST_POINTS, math.isqrt(allowed))

    def tested(values: Floats, every_split: bool) -> list[Sweep]:
        grid = Grid(position, conformed(values, column), ordered=True)
        outputs = len(route.model.info.outputs)
        affordable = allowed // len(grid)
        if route.has_closed_form:  # a linear form moves every row the same way
            affordable = max(DEFAULT_ROWS, _MOST_CELLS // (len(grid) * outputs) if route.forest else 0)
        rows = min(len(table), _MOST_ROWS, max(FEWEST_ROWS, affordable))
        is_telling = tells_redacted(table, config, position)
        return [
            Sweep(points=len(grid), every_split=every_split, rows=rows, against=against)
            for against in _reversals(route, table, grid, rows, sign, is_telling)
        ]

    splits = split_values(route, first_rows(table, 1), position, spread(held, 10 * _MOST_POINTS), unit)
    if splits and (route.has_closed_form or len(splits[0]) * FEWEST_ROWS <= allowed):
        return tested(*splits)
    if len(held) < 2:
        return []
    with suppress_refusal(ModelError):  # it may take no values between those of the data
        return tested(_fine(held, unit, most), False)
    return tested(spread(held, most // 2), False)


def _fine(held: Floats, unit: float | None, most: int) -> Floats:
    """From end to end: half at equal steps through the values, and half at equal distances."""
    numbers = held[np.isfinite(held)]
    spaced = np.linspace(numbers[0], numbers[-1], most + 1)[1::2] if len(numbers) else numbers
    return np.union1d(spread(held, most // 2), in_units(spaced, unit))


def _reversals(
    route: Route, table: Table, grid: Grid, rows: int, sign: float, rough: bool
) -> list[Reversals]:
    outputs = len(route.model.info.outputs)
    climbs = []
    # Rounding is judged on real predictions: a wild one at the far end of the grid must excuse nothing.
    slack = route.slack(table.predictions[:DEFAULT_ROWS])
    for block in blocks(rows, max(len(grid) * outputs, len(table.features))):
        background = Background(table.take(block), np.ones(block.stop - block.start))
        curves = sign * finite(next(own_engine(route, background).curves([grid], lambda _: None)))
        sizes = ice.climbs(curves)
        climbs.append(sizes * (sizes > _LAST_DIGITS * np.abs(curves).max(axis=1)))
    return [ice.reversals(own, slack, rough=rough) for own in np.concatenate(climbs).T]
