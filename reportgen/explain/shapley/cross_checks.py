"""A validator's replication: a few rows' SHAP values, computed again by other code."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import pandas as pd

from reportgen.common import progress
from reportgen.config import Config
from reportgen.core.model import Model, Unsupported
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley import budget, by_shap, structured
from reportgen.explain.shapley.additivity import SumCheck
from reportgen.explain.shapley.attribution import Attribution
from reportgen.explain.shapley.estimator import Effort, Estimator, Task
from reportgen.explain.shapley.splitters import EXACT, PERMUTATION, SPLITTERS, Splitter
from reportgen.explain.shapley.values import Values, summed
from reportgen.topics.method.result import CrossCheck

_ANALYSIS = "SHAP values"
_STRUCTURED_ROWS = 20
_AGNOSTIC_ROWS = 4
_AGNOSTIC_BACKGROUND = 20
_PREDICTIONS = 50_000  # for each side
_REPLICATES = 24
_STANDARD_ERRORS = 5
_BY_COLUMN = "Each encoded column was its own player on both sides, since shap cannot group them."
_SHARED = "shap asks the model's library for them too, so this check is not independent."


def cross_check(route: Route, table: Table, config: Config, attribution: Attribution) -> list[CrossCheck]:
    """Check the method behind `attribution`. A check of no rows says why it could not be made."""
    if route.is_reference:
        return [_not_run("They were computed by shap itself")]
    values = attribution.values
    try:
        with progress.step("Cross-checking SHAP values"):
            if values.method in SPLITTERS:
                return [_agnostic(route, table, config, values)]
            if values.method == "interventional":
                return [_interventional(route, table, config)]
            return [_structured(route, table, config, values[:_STRUCTURED_ROWS])]
    except Unsupported as reason:
        return [_not_run(f"shap cannot replicate them for this model: {reason}")]


def _structured(route: Route, table: Table, config: Config, ours: Values) -> CrossCheck:
    rows, check = first_rows(table, len(ours)), SumCheck(route, table)
    if ours.method == "linear":
        theirs = summed(by_shap.linear_by_column(route, rows, budget.linear_background(table, config)), route)
        return _compare(ours, theirs, check, "shap LinearExplainer")
    theirs = by_shap.trees_by_column(route, rows, check)
    if ours.encoded_columns == "grouped":
        ours = structured.tree_by_column(route, route.encode(rows))
        return _compare(ours, theirs, check, "shap TreeExplainer", _BY_COLUMN)
    note = None if route.forest else _SHARED
    return _compare(ours, summed(theirs, route), check, "shap TreeExplainer", note)


def _agnostic(route: Route, table: Table, config: Config, shown: Values) -> CrossCheck:
    inputs = len(table.features)
    is_small = 2**inputs * _AGNOSTIC_ROWS * 5 <= _allowed(route)
    rows, background = _small_job(route, table, config, 2**inputs if is_small else 2 * inputs * _REPLICATES)
    rng = np.random.default_rng([config.seed, 4])
    ours = _estimate(route, rows, background, SPLITTERS[shown.method], rng)
    # shap enumerates all inputs that differ from any background row, where we take one row at a time.
    if is_small or (shown.method == "exact" and inputs <= budget.MOST_EXACT_INPUTS):
        theirs = by_shap.agnostic(route, rows, background, "exact", 1, rng)
    else:
        theirs = by_shap.agnostic(route, rows, background, "permutation", _REPLICATES, rng)
    note = f"Both sides used {len(background)} background rows."
    return _compare(ours, theirs, SumCheck(route, table), f"shap {theirs.method.title()}Explainer", note)


def _interventional(route: Route, table: Table, config: Config) -> CrossCheck:
    """The card's values are shap's, so the other side is our own estimate from predictions alone."""
    assert route.column_inputs is not None and route.internals is not None
    rows, background = _small_job(route, table, config, 2 * len(route.column_inputs) * _REPLICATES)
    check = SumCheck(route, table)
    theirs = by_shap.trees_by_column(route, rows, check, background)
    # As much of a model as scoring needs, with the encoded columns as its inputs.
    margins = route.internals.margins
    estimator = SimpleNamespace(info=route.model.info, margins=lambda rows: margins(rows.to_numpy()))
    on_columns = replace(route, model=cast(Model, estimator), internals=None, column_inputs=None)
    encoded = Background(pd.DataFrame(route.encode(background.rows)), background.weights)
    rng = np.random.default_rng([config.seed, 4])
    ours = _estimate(on_columns, pd.DataFrame(route.encode(rows)), encoded, PERMUTATION, rng)
    note = f"Both sides used {len(background)} background rows. {_BY_COLUMN}"
    return _compare(ours, theirs, check, "reportgen's permutation method", note)


def _allowed(route: Route) -> int:
    return min(_PREDICTIONS, budget.Budget.of(route).usual // 4, route.budget.shares["cross_check"] // 5)


def _small_job(
    route: Route, table: Table, config: Config, cost_of_pair: int
) -> tuple[pd.DataFrame, Background]:
    pairs = max(2, _allowed(route) // cost_of_pair)
    rows = max(1, min(_AGNOSTIC_ROWS, pairs // 4))
    size = min(_AGNOSTIC_BACKGROUND, config.shap.background or _AGNOSTIC_BACKGROUND, pairs // rows)
    # The table's last rows, since its first are the background.
    positions = np.arange(max(0, len(table) - rows), len(table))
    return table.take(positions), Background.drawn(table, size, even=True)


def _estimate(
    route: Route, rows: pd.DataFrame, background: Background, splitter: Splitter, rng: np.random.Generator
) -> Values:
    effort = Effort(EXACT) if splitter is EXACT else Effort(splitter, _REPLICATES, len(background))
    return Estimator(route, rows, background).run([Task(np.arange(len(rows)), effort, rng)], rng)[0]


def _compare(
    ours: Values, theirs: Values, check: SumCheck, reference: str, note: str | None = None
) -> CrossCheck:
    variance: Any = sum(np.square(side.errors) for side in (ours, theirs) if side.errors is not None)
    noise = _STANDARD_ERRORS * float(np.sqrt(np.max(variance)))
    if noise:
        note = f"{note} The tolerance is {_STANDARD_ERRORS} times the largest standard error of a difference."
    difference = np.abs(ours.contributions - theirs.contributions).max()
    return CrossCheck(
        analysis=_ANALYSIS,
        reference=reference,
        rows=len(ours),
        largest_difference=float(max(difference, np.abs(ours.base - theirs.base).max())),
        value_range=float(np.ptp(theirs.contributions)),
        tolerance=check.allowance(theirs, theirs.totals) + noise,
        note=note,
    )


def _not_run(reason: str) -> CrossCheck:
    return CrossCheck(
        analysis=_ANALYSIS,
        reference="shap",
        rows=0,
        largest_difference=0,
        value_range=0,
        tolerance=0,
        note=f"{reason}.",
    )
