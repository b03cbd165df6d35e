"""The drivers and curves on which the two models disagree most."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.common import names, progress
from reportgen.common.errors import ConfigError, ModelError
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS, InteractionsConfig, ShapConfig
from reportgen.core.challenger import on_rows
from reportgen.core.model import Model, is_refusal
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence.engine import FEWEST_ROWS, own_engine
from reportgen.explain.dependence.grids import Grid, conformed, drawn_grid, with_missing
from reportgen.explain.route import Route, choose_route
from reportgen.explain.scorer import finite
from reportgen.explain.shapley import methods
from reportgen.explain.shapley.summary import importance
from reportgen.stats import weighted
from reportgen.stats.bins import is_date, is_ordered
from reportgen.topics import Results
from reportgen.topics.challenger.result import PairedCurve, PairedDriver

_CURVES = 8
_OUT_OF_BUDGET = "too little of the budget of predictions was left"


@dataclass(frozen=True, eq=False)
class Explainable:
    route: Route
    table: Table


def with_disagreement(
    results: Results, champion: Explainable, model: Model, table: Table, outputs: list[int], config: Config
) -> Results:
    """It runs last, on what is left of the budget. `outputs` puts the challenger's in the same order."""
    assert results.challenger
    before, route = champion.route.meter.spent, None
    left = config.max_predictions and config.max_predictions - before
    found: dict[str, object] = {}
    try:
        own = _settings(config, left)
        route = choose_route(model, table, own)
        if not left:  # a default budget is for a whole card, and this is a small part of one
            shares = {name: share // 2 for name, share in route.budget.shares.items()}
            route = replace(route, budget=replace(route.budget, shares=shares))
        challenger = Explainable(route, table)
        found["drivers"] = drivers = _drivers(results, challenger, own)
        if results.challenger.ranking_only or results.model.scale == "margin":
            found["not_explained"] = "the two models’ scores have no common scale"
        else:
            most = left - route.meter.spent if left else None
            found["curves"] = _curves(champion, challenger, drivers, outputs, config, most)
    except ConfigError:
        found["not_explained"] = _OUT_OF_BUDGET
    except ModelError as error:
        if not is_refusal(error):
            raise
        found["not_explained"] = "a model fails on rows that are put together from the values of others"
    found["predictions"] = champion.route.meter.spent - before + (route.meter.spent if route else 0)
    return results.model_copy(update={"challenger": results.challenger.model_copy(update=found)})


def _settings(config: Config, left: int | None) -> Config:
    """The challenger's kind decides its SHAP method, and it has no analyses but these two."""
    if left is not None and left <= 0:
        raise ConfigError(_OUT_OF_BUDGET)
    keys = {
        "shap": ShapConfig(rows=config.shap.rows, background=config.shap.background),
        "interactions": InteractionsConfig(top=0),
        "max_predictions": left,
        "features": None,
        "cross_check": False,
    }
    return config.of_challenger().model_copy(update=keys)


def _drivers(results: Results, challenger: Explainable, config: Config) -> list[PairedDriver]:
    table = challenger.table
    values = methods.explain(challenger.route, table, config, np.zeros(0, np.intp)).summary
    sizes = importance(values, weighted.pick(table.weights, slice(len(values)))).sum(axis=1)
    first = results.importance_shares()
    labels = {each.name: each.label for each in (*table.features, *results.features)}
    second = {
        names.find(each.name, first) or each.name: float(size / (sizes.sum() or 1.0))
        for each, size in zip(table.features, sizes, strict=True)
    }
    drivers = [
        PairedDriver(feature=name, label=labels[name], champion=first.get(name), challenger=second.get(name))
        for name in first | second
    ]
    return sorted(drivers, key=lambda driver: -abs(driver.difference))


def _curves(
    champion: Explainable,
    challenger: Explainable,
    drivers: list[PairedDriver],
    outputs: list[int],
    config: Config,
    most: int | None,
) -> list[PairedCurve]:
    """Along the inputs that both read, and that matter most to either."""
    both = champion.table.has_score & challenger.table.has_score
    first, second = (on_rows(each.table, each.table, both) for each in (champion, challenger))
    shared = [each for each in drivers if each.champion is not None and each.challenger is not None]
    shared.sort(key=lambda each: -max(each.champion or 0.0, each.challenger or 0.0))
    grids = {each.feature: _grids(first, second, each.feature, config) for each in shared[:_CURVES]}
    pairs = {name: pair for name, pair in grids.items() if pair}
    if not pairs:
        return []
    points = sum(len(grid) for grid, _ in pairs.values())
    rows = min(config.pdp.rows or DEFAULT_ROWS, len(first))
    scoring = [each.route for each in (champion, challenger) if not each.route.has_closed_form]
    if scoring:
        allowed = min(route.budget.allowance("curves").usual for route in scoring)
        affordable = min(allowed, allowed if most is None else most) // (points * len(scoring))
        if affordable < FEWEST_ROWS and most is not None:
            raise ConfigError(_OUT_OF_BUDGET)
        rows = min(rows, max(affordable, FEWEST_ROWS))
    backgrounds, means = [Background.of(table, rows) for table in (first, second)], []
    with progress.step("Comparing the two models' curves", 2 * points * rows) as advance:
        for side, (each, background) in enumerate(zip((champion, challenger), backgrounds, strict=True)):
            found = own_engine(each.route, background).curves(
                [pair[side] for pair in pairs.values()], advance
            )
            means.append([weighted.mean(finite(curves), background.weights) for curves in found])
    curves = []
    for (name, (grid, _)), own, other in zip(pairs.items(), *means, strict=True):
        other = other[:, outputs]
        nearest = grid.neighbours(backgrounds[0].rows.iloc[:, grid.input])[0]
        held = np.bincount(nearest + 1, backgrounds[0].weights, len(grid) + 1)[1:] + np.finfo(float).tiny
        apart = weighted.mean(np.abs(other - own - weighted.mean(other - own, held)), held)
        output = int(apart.argmax())
        curves.append(
            PairedCurve(
                feature=name,
                output=champion.route.model.info.outputs[output],
                ordered=grid.ordered,
                grid=grid.shown(),
                champion=own[:, output].tolist(),
                challenger=other[:, output].tolist(),
                rows=rows,
                disagreement=float(apart[output]) if apart[output] > challenger.route.slack(own) else 0.0,
            )
        )
    return sorted(curves, key=lambda curve: -curve.disagreement)


def _grids(first: Table, second: Table, name: str, config: Config) -> tuple[Grid, Grid] | None:
    """The same values of one column, each as that model reads them."""
    inputs = [feature.name for feature in second.features]
    own_name, grid = names.find(name, inputs) or name, drawn_grid(first, config, name)
    column, other = first.column(name), second.column(own_name)
    if (
        grid.ordered
        and is_ordered(other)
        and is_date(column) == is_date(other)
        and column.hasnans == other.hasnans
    ):
        values = with_missing(conformed(grid.numbers, other), other)
    else:  # a row that holds the value shows how the challenger spells it
        holding = [column.isna() if pd.isna(value) else column == value for value in grid.values]
        rows = [int(each.to_numpy().argmax()) for each in holding if each.any()]
        grid = replace(grid, values=column.iloc[rows].reset_index(drop=True))
        values = other.iloc[rows].reset_index(drop=True)
    is_ascending = is_ordered(other) and grid.ordered
    return (grid, Grid(inputs.index(own_name), values, is_ascending)) if len(grid) > 1 else None
