"""The model-agnostic methods of `engine: reference`: shap's own, within the budget."""

import numpy as np

from reportgen import progress
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley import budget, library
from reportgen.explain.shapley.background import Background
from reportgen.explain.shapley.values import Explained, Method, Positions

_SUMMARY_REPLICATES = 2
_CASE_REPLICATES = 16


def explain(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    wanted, allowed = budget.wanted_rows(config, len(table)), budget.predictions_for(route, config)
    inputs = len(table.features)
    background = Background.of(table, budget.background_rows(config, allowed, inputs), even=True)
    method: Method
    if config.shap.method in ("exact", "permutation", "kernel"):
        method = config.shap.method
    else:
        fits = library.agnostic_cost("exact", inputs, len(background)) * wanted <= allowed
        method = "exact" if fits else "permutation"
    cost = int(library.agnostic_cost(method, inputs, len(background)))
    repeats, case_repeats = (1, 1) if method == "exact" else (_SUMMARY_REPLICATES, _CASE_REPLICATES)
    rows = budget.affordable_rows(config, wanted, allowed, cost * repeats, budget.FEWEST_EXACT_ROWS)
    total = cost * (rows * repeats + len(cases) * case_repeats)
    rng = np.random.default_rng([config.seed, 1])
    with progress.step("Computing SHAP values", total) as advance:
        summary = library.agnostic(route, first_rows(table, rows), background, method, repeats, rng, advance)
        shown = library.agnostic(route, table.take(cases), background, method, case_repeats, rng, advance)
    return Explained(summary, shown, budget.notes(f"up to {total:,} predictions", allowed, rows, wanted))
