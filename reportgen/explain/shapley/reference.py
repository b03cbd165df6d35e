"""The model-agnostic methods of `engine: reference`: shap's own, within the budget."""

import numpy as np

from reportgen import progress
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley import budget, library
from reportgen.explain.shapley.pairs import PERMUTATION, SPLITTERS
from reportgen.explain.shapley.values import Explained, Method, Positions

_SUMMARY_REPLICATES = 2
_CASE_REPLICATES = 16


def explain(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    wanted, allowed = budget.wanted_rows(config, len(table)), budget.Budget.of(route, config)
    inputs = len(table.features)
    named: Method = SPLITTERS.get(config.shap.method, PERMUTATION).method
    cost_of_row = wanted * _SUMMARY_REPLICATES * library.agnostic_cost(named, inputs, 1)
    background = allowed.background(config, table, cost_of_row, even=True)
    fits = library.agnostic_cost("exact", inputs, len(background)) * wanted <= allowed.usual
    method: Method = "exact" if fits and config.shap.method not in SPLITTERS else named
    cost = int(library.agnostic_cost(method, inputs, len(background)))
    repeats, case_repeats = (1, 1) if method == "exact" else (_SUMMARY_REPLICATES, _CASE_REPLICATES)
    rows = allowed.rows(config, wanted, cost * repeats, budget.FEWEST_EXACT_ROWS)
    total = cost * (rows * repeats + len(cases) * case_repeats)
    rng = np.random.default_rng([config.seed, 1])
    with progress.step("Computing SHAP values", total) as advance:
        summary = library.agnostic(route, first_rows(table, rows), background, method, repeats, rng, advance)
        shown = library.agnostic(route, table.take(cases), background, method, case_repeats, rng, advance)
    return Explained(summary, shown, allowed.notes(f"up to {total:,} predictions", rows, wanted))
