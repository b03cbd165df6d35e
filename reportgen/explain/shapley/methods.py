"""Choosing a method, checking its values against the model, and falling back if they fail."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from reportgen.common import progress
from reportgen.common.errors import ConfigError, ModelError
from reportgen.config import Config
from reportgen.config.analyses import ShapConfig
from reportgen.core.arrays import Floats
from reportgen.core.model import Internals, Unsupported, suppress_refusal
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.shapley import agnostic, budget, by_shap, structured
from reportgen.explain.shapley.additivity import SumCheck
from reportgen.explain.shapley.values import Explained, Positions, Values, joined, summed, without_rounding
from reportgen.explain.tracing import MIXED

Explainer = Callable[[pd.DataFrame, progress.Advance], Values]

_BLOCK_ROWS = 5000
_ROUGH_ROWS = 200
_SHAP_BLOCK_ROWS = 250  # shap is slow enough to want more reports of progress
_PREDICTIONS_PER_WALK = 10  # what shap's walk of the trees with one row and one partner costs
STRUCTURED = {"tree": "Tree SHAP", "interventional": "Interventional Tree SHAP", "linear": "Linear SHAP"}


def check_method(route: Route, config: Config) -> None:
    """Refuse a method that cannot apply to this kind of model."""
    method, model = config.shap.method, route.model
    remedy = "Remove `shap.method`, or set it to `permutation`."
    if method == "exact" and len(model.inputs) > budget.MOST_EXACT_INPUTS:
        raise ConfigError(
            f"`shap.method: exact` scores every subset of the inputs, so it takes at most "
            f"{budget.MOST_EXACT_INPUTS}, and this model has {len(model.inputs):,}. {remedy}"
        )
    if method not in STRUCTURED:
        return
    try:
        claimed = route.internals or model.internals()
    except Unsupported:
        return  # its kind is unknown, so the method falls back on a note
    if _family(claimed) != ("linear" if method == "linear" else "tree"):
        needed = "a linear model" if method == "linear" else "a tree, random forest or gradient boosting"
        shipped = " with ".join(dict.fromkeys([*model.info.steps[:1], model.info.estimator]))
        raise ConfigError(f"`shap.method: {method}` needs {needed}, and this is {shipped}. {remedy}")
    if route.result.fallback == MIXED:
        raise ConfigError(
            f"`shap.method: {method}` cannot give a value for each input, because the model's "
            f"preprocessing mixes several inputs into one column. {remedy}"
        )


def explain(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    """Values for the table's first rows and for the cases, which add up to the model's predictions."""
    method = _family(route.internals) if config.shap.method == "auto" else config.shap.method
    check, notes = SumCheck(route, table), []
    if method in STRUCTURED:
        try:
            return _from_structure(route, table, config, method, cases, check)
        except Unsupported as reason:
            # The route has already said why it left a model's structure alone.
            if config.shap.method != "auto" or not isinstance(reason, _NotOnRoute):
                notes = [
                    f"{STRUCTURED[method]} was not used: {reason}. A model-agnostic method took its place."
                ]
    found = _from_predictions(route, table, config, cases, check)
    return Explained(found.summary, found.cases, notes + found.notes)


def roughly(route: Route, table: Table, config: Config) -> Values | None:
    """Values for a few of another table's first rows, enough to rank the inputs. None if they fail."""
    light = config.model_copy(update={"shap": ShapConfig(rows=_ROUGH_ROWS, background=_ROUGH_ROWS)})
    with suppress_refusal(ModelError):
        if method := _family(route.internals):
            with suppress(Unsupported):
                no_cases = np.zeros(0, np.intp)
                return _from_structure(route, table, light, method, no_cases, SumCheck(route, table)).summary
        return agnostic.roughly(route, table, light)
    return None


class _NotOnRoute(Unsupported):
    """The route does not offer what the method needs."""


def _family(internals: Internals | None) -> str | None:
    if internals is None:
        return None
    if internals.forest or internals.own_shap:
        return "tree"
    return "linear" if internals.linear else None


def _explainer(route: Route, table: Table, config: Config, method: str, check: SumCheck) -> Explainer:
    if route.internals is not None and route.column_inputs is not None:
        if method == "interventional":
            walks = _PREDICTIONS_PER_WALK * budget.wanted_rows(config, len(table))
            even = budget.Budget.of(route).background(config, table, walks, even=True)
            return _at_once(lambda rows: summed(by_shap.trees_by_column(route, rows, check, even), route))
        if method == "linear" and route.linear is not None:
            background = budget.linear_background(table, config)
            if route.is_reference:
                return _at_once(lambda rows: summed(by_shap.linear_by_column(route, rows, background), route))
            return _at_once(lambda rows: structured.linear(route, rows, background))
        if method == "tree" and (own_shap := route.internals.own_shap):  # shap would ask the library too
            return _at_once(lambda rows: summed(Values("tree", *own_shap(rows)), route))
        if method == "tree" and route.is_reference:
            return _at_once(lambda rows: summed(by_shap.trees_by_column(route, rows, check), route))
        if method == "tree" and route.forest is not None:
            return partial(structured.tree, route)
    raise _NotOnRoute("the model's structure could not be read, or did not give the model's own predictions")


def _at_once(compute: Callable[[pd.DataFrame], Values]) -> Explainer:
    def explainer(rows: pd.DataFrame, advance: progress.Advance) -> Values:
        values = compute(rows)
        advance(len(rows))
        return values

    return explainer


def _from_structure(
    route: Route, table: Table, config: Config, method: str, cases: Positions, check: SumCheck
) -> Explained:
    wanted = budget.wanted_rows(config, len(table))
    positions = np.concatenate([np.arange(wanted), cases])
    values = of_rows(route, table, config, method, table.take(positions), table.predictions[positions], check)
    return Explained(values[:wanted], values[wanted:].by_row(), [])


def of_rows(
    route: Route,
    table: Table,
    config: Config,
    method: str,
    rows: pd.DataFrame,
    predictions: Floats,
    check: SumCheck,
) -> Values:
    """Checked values from the model's structure. Any background comes from `table`."""
    explainer = _explainer(route, table, config, method, check)
    is_slow = method == "interventional" or route.is_reference
    block_rows = _SHAP_BLOCK_ROWS if is_slow else _BLOCK_ROWS
    parts = []
    with progress.step("Computing SHAP values", len(rows)) as advance:
        for block in np.array_split(np.arange(len(rows)), -(-len(rows) // block_rows)):
            some = rows.iloc[block].reset_index(drop=True)
            parts.append(explainer(some, advance))
            check.require(parts[-1], some, predictions[block])
    return without_rounding(joined(parts))


def _from_predictions(
    route: Route, table: Table, config: Config, cases: Positions, check: SumCheck
) -> Explained:
    """The last resort, so a failure here ends the run."""
    engine = agnostic.with_shap if route.is_reference else agnostic.with_estimator
    try:
        found = engine(route, table, config, cases)
    except Unsupported as reason:
        raise ModelError(
            f"`engine: reference` cannot explain this model: {reason}. Remove `engine`."
        ) from reason
    positions = np.concatenate([np.arange(len(found.summary)), cases])
    values = joined([found.summary, *found.cases])
    try:
        check.require(values, table.take(positions), table.predictions[positions])
    except Unsupported as reason:
        raise ModelError(
            f"SHAP cannot explain this model: {reason}. The model must give a row the same prediction on "
            "every call, whatever rows come with it. Switch off any randomness, such as dropout."
        ) from reason
    return found
