"""The model-agnostic methods within their budget, and what the card says about that."""

import numpy as np

from reportgen import wording
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.shapley import budget
from reportgen.explain.shapley.estimator import Estimator, Task
from reportgen.explain.shapley.values import Explained, Positions, joined

_PILOT_ROWS = 100


def explain(route: Route, table: Table, config: Config, cases: Positions) -> Explained:
    allowed, wanted = budget.Budget.of(route, config), budget.wanted_rows(config, len(table))
    if config.shap.method == "exact":
        background = allowed.background(config, table, wanted * 2.0 ** len(table.features), even=False)
    else:
        background = Background.drawn(table, allowed.sampled_background(config, table))
    estimator = Estimator(route, table.take(np.concatenate([np.arange(wanted), cases])), background)
    players = estimator.players(np.arange(min(wanted, _PILOT_ROWS)))
    plan = budget.plan(config, wanted, allowed, players, len(background))

    def stream(*key: int) -> np.random.Generator:
        return np.random.default_rng([config.seed, *key])

    tasks = [Task(np.arange(plan.rows), plan.summary, stream(1))]
    # A case has its own stream, so its values do not depend on which other cases are shown.
    tasks += [Task(np.array([wanted + i]), plan.cases, stream(2, int(row))) for i, row in enumerate(cases)]
    summary, *each_case = estimator.run(tasks, stream(3))
    notes = allowed.notes(wording.count(estimator.predictions, "prediction"), plan.rows, wanted)
    return Explained(summary, joined(each_case) if each_case else summary[:0], notes)
