"""Partial dependence of one feature at a time, with its ICE curves and, where it has a partner, ALE."""

from collections.abc import Iterator

import numpy as np

from reportgen.common import progress
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence import ice
from reportgen.explain.dependence.engine import engine_for, rows_for
from reportgen.explain.dependence.grids import Grid, drawn_grid, sorted_sample
from reportgen.explain.dependence.partners import Partners
from reportgen.explain.redaction import decimals_for, fewest_rows, tells_redacted
from reportgen.explain.route import Route
from reportgen.explain.scorer import finite
from reportgen.stats import weighted
from reportgen.stats.bins import Binning, as_numbers
from reportgen.topics.features.result import Distribution, Effect, MeanCurve, Partner

_SHOWN_CURVES = 40
_SHOWN_CURVES_OVER_CLASSES = 240
_FEWEST_SHOWN_CURVES = 8
_HISTOGRAM_BINS = 20
_CROWDED = 0.5
_MOST_FURTHER = 300  # curves, over all classes


def effects(route: Route, table: Table, config: Config, features: list[str]) -> list[Effect]:
    """One for each feature and output. A feature with no value common enough to show gets none."""
    grids = [grid for name in features if len(grid := drawn_grid(table, config, name))]
    if not grids:
        return []
    points = sum(map(len, grids))
    rows = rows_for(route, table, config, points, route.budget.allowance("curves"))
    background = Background.of(table, rows)
    partners = Partners(table)
    found: list[Effect] = []
    with progress.step("Computing partial dependence", points * len(background)) as advance:
        for grid, curves in zip(grids, engine_for(route, background).curves(grids, advance), strict=True):
            partner = partners.of(grid.input)
            found += _by_output(route, table, config, background, grid, finite(curves), partner)
    return found


def further_curves(route: Route, table: Table, config: Config, features: list[str]) -> list[MeanCurve]:
    """For the first of these features, if that costs no predictions."""
    outputs = route.model.info.outputs
    wanted = features[: _MOST_FURTHER // len(outputs)] if route.has_closed_form else []
    grids = [grid for name in wanted if len(grid := drawn_grid(table, config, name))]
    if not grids:
        return []
    background = Background.of(table, min(config.pdp.rows or DEFAULT_ROWS, len(table)))
    return [
        MeanCurve(
            feature=table.features[grid.input].name,
            output=output,
            grid=grid.shown(),
            mean=mean.tolist(),
            ordered=grid.ordered,
            rows=len(background),
            levels_left_out=grid.levels_left_out,
        )
        for grid, curves in zip(
            grids, engine_for(route, background).curves(grids, lambda _: None), strict=True
        )
        for output, mean in zip(outputs, weighted.mean(finite(curves), background.weights).T, strict=True)
    ]


def _by_output(
    route: Route,
    table: Table,
    config: Config,
    background: Background,
    grid: Grid,
    all_curves: Floats,
    partner: Partner | None,
) -> Iterator[Effect]:
    name, outputs, weights = table.features[grid.input].name, route.model.info.outputs, background.weights
    distribution = _distribution(table, config, grid)
    own = table.predictions[: len(background)]
    deviations = np.sqrt(weighted.mean((own - weighted.mean(own, weights)) ** 2, weights))
    # Each feature draws its own rows in its own order, so curves cannot be joined up into a person.
    count = min(_SHOWN_CURVES, max(_FEWEST_SHOWN_CURVES, _SHOWN_CURVES_OVER_CLASSES // len(outputs)))
    drawn = np.random.default_rng([config.seed, grid.input]).permutation(len(background))[:count]
    is_telling = tells_redacted(table, config, grid.input)
    drawn = drawn[:0] if is_telling else drawn
    points = grid.numbers if grid.ordered else np.zeros(0)
    for k, output in enumerate(outputs):
        curves = np.ascontiguousarray(all_curves[:, :, k])
        slack = route.slack(curves)
        low, high = weighted.quantiles(curves, [0.1, 0.9], None if table.weights is None else weights)
        if is_telling:
            low, high = (band.round(decimals_for(own)) for band in (low, high))
        along = curves[:, : len(points)]
        ale = None
        if partner and grid.ordered:
            values = as_numbers(background.rows.iloc[:, grid.input])
            ale = ice.accumulated_local_effects(along, points, values, weights)
        yield Effect(
            feature=name,
            output=output,
            grid=grid.shown(),
            mean=weighted.mean(curves, weights).tolist(),
            ordered=grid.ordered,
            rows=len(background),
            curves=sorted(curves[drawn].tolist()),
            low=low.tolist(),
            high=high.tolist(),
            disagreeing_share=ice.disagreeing_share(curves, weights, deviations[k], slack),
            rising=ice.reversals(ice.climbs(along), slack, rough=is_telling) if grid.ordered else None,
            falling=ice.reversals(ice.climbs(-along), slack, rough=is_telling) if grid.ordered else None,
            distribution=distribution,
            levels_left_out=grid.levels_left_out,
            partner=partner,
            ale=None if ale is None else [*ale.tolist(), *[None] * (len(grid) - len(points))],
        )


def _distribution(table: Table, config: Config, grid: Grid) -> Distribution:
    name = table.features[grid.input].name
    column, smallest = table.column(name), fewest_rows(table, config, name, len(table))
    if not grid.ordered:
        binning = Binning.fit(column, table.weights, most=config.pdp.points, smallest=smallest)
        return Distribution(bins=binning.bins, shares=binning.shares(column, table.weights))
    sample = sorted_sample(column, table.weights)
    binning = Binning.fit(*sample, most=_HISTOGRAM_BINS, spacing="equal", smallest=smallest)
    shares = zip(binning.bins, binning.shares(*sample), strict=True)
    if any(bin.kind == "range" and share > _CROWDED for bin, share in shares):  # a long tail
        binning = Binning.fit(*sample, most=_HISTOGRAM_BINS, smallest=smallest)
    binning = binning.including("missing") if column.hasnans else binning
    return Distribution(bins=binning.bins, shares=binning.shares(column, table.weights))
