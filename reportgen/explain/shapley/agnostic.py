"""The model-agnostic methods within their budget: our own estimator, or shap's under `engine: reference`."""

import numpy as np

from reportgen.common import progress, wording
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley import budget, by_shap
from reportgen.explain.shapley.estimator import Effort, Estimator, Task
from reportgen.explain.shapley.splitters import PERMUTATION, SPLITTERS
from reportgen.explain.shapley.values import Explained, Method, Positions, Values

_SHAP_CASE_REPLICATES = 16


def with_estimator(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    allowed, wanted = budget.Budget.of(route), budget.wanted_rows(config, len(table))
    if config.shap.method == "exact":
        background = allowed.background(config, table, wanted * 2.0 ** len(table.features), even=False)
    else:
        background = Background.drawn(table, allowed.sampled_background(config, table))
    estimator = Estimator(route, table.take(np.concatenate([np.arange(wanted), cases])), background)
    rows, effort, of_cases = budget.plan(config, allowed, estimator, wanted, len(cases))

    def stream(*key: int) -> np.random.Generator:
        return np.random.default_rng([config.seed, *key])

    tasks = [Task(np.arange(rows), effort, stream(1))]
    # A case has its own stream, so its values do not depend on which other cases are shown.
    tasks += [Task(np.array([wanted + i]), of_cases[i], stream(2, int(row))) for i, row in enumerate(cases)]
    summary, *each_case = estimator.run(tasks, stream(3))
    notes = allowed.notes(wording.count(estimator.predictions, "prediction"), rows, wanted)
    return Explained(summary, each_case, notes)


def roughly(route: Route, table: Table, config: Config) -> Values:
    """The table's first rows, each against a few of the others."""
    effort = Effort(PERMUTATION, replicates=2, partners=2)
    each = 5 * 2 * len(table.features)  # with the control's walk, and the row's own score
    affordable = max(budget.FEWEST_EXACT_ROWS, route.budget.allowance("reference").usual // each)
    background = Background.of(table, min(budget.wanted_rows(config, len(table)), affordable))
    rng = np.random.default_rng([config.seed, 5])
    task = Task(np.arange(len(background)), effort, rng)
    return Estimator(route, background.rows, background).run([task], rng)[0]


def with_shap(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    allowed, wanted = budget.Budget.of(route), budget.wanted_rows(config, len(table))
    inputs = len(table.features)
    named: Method = SPLITTERS.get(config.shap.method, PERMUTATION).method
    cost_of_row = wanted * budget.SUMMARY_REPLICATES * by_shap.coalitions(named, inputs)
    background = allowed.background(config, table, cost_of_row, even=True)
    fits = by_shap.coalitions("exact", inputs) * len(background) * wanted <= allowed.usual
    method: Method = "exact" if fits and config.shap.method not in SPLITTERS else named
    cost = by_shap.coalitions(method, inputs) * len(background)
    repeats = 1 if method == "exact" else budget.SUMMARY_REPLICATES
    case_repeats = 1 if method == "exact" else _SHAP_CASE_REPLICATES
    rows = allowed.rows(config, wanted, cost * repeats, budget.FEWEST_EXACT_ROWS)
    total = cost * (rows * repeats + len(cases) * case_repeats)
    rng = np.random.default_rng([config.seed, 1])
    with progress.step("Computing SHAP values", total) as advance:
        summary = by_shap.agnostic(route, first_rows(table, rows), background, method, repeats, rng, advance)
        shown = by_shap.agnostic(route, table.take(cases), background, method, case_repeats, rng, advance)
    return Explained(summary, shown.by_row(), allowed.notes(f"up to {total:,} predictions", rows, wanted))
