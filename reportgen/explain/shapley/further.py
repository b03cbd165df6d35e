"""SHAP values for rows beyond the summary's, such as each period's, all with one base value."""

import numpy as np
import pandas as pd

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.shapley import methods
from reportgen.explain.shapley.additivity import SumCheck
from reportgen.explain.shapley.estimator import Effort, Estimator, Task
from reportgen.explain.shapley.splitters import PERMUTATION
from reportgen.explain.shapley.values import Method, Values

_TIMES_THE_SUMMARY = {"linear": 40, "interventional": 2}  # in rows; linear values cost next to nothing
_USUAL_TIMES, _FEWEST_ROWS = 4, 250
_MOST_CELLS = 4_000_000
_BACKGROUND = 50
_REPLICATES, _MOST_PARTNERS = 2, 4
_CHECKS = 500  # predictions, at most, beside those for each row


class Further:
    """By the summary's method if that reads the model's structure, and else by permutation."""

    def __init__(self, route: Route, table: Table, config: Config, method: Method) -> None:
        self._route, self._table, self._config, self._method = route, table, config, method
        inputs, budget = len(table.features), route.budget
        wanted = _TIMES_THE_SUMMARY.get(method, _USUAL_TIMES) * max(
            config.shap.rows or DEFAULT_ROWS, _FEWEST_ROWS
        )
        wanted = min(wanted, _MOST_CELLS // (inputs * table.predictions.shape[1]))
        left = budget.total - route.meter.spent  # others may pass their share of a very small budget
        if method in methods.STRUCTURED:
            self._partners, each = 0, 2
            allowed = (
                min(budget.shares["periods"], left) - _CHECKS if budget.basis == "set" else each * wanted
            )
        else:
            walk = 2 * inputs
            usual = budget.allowance("periods").usual
            allowed = (min(usual, left) if budget.basis == "set" else usual) - _CHECKS - _BACKGROUND * walk
            # More rows steady a mean better than more partners do.
            self._partners = int(np.clip(allowed // (max(wanted, 1) * _REPLICATES * walk), 1, _MOST_PARTNERS))
            each = _REPLICATES * self._partners * walk + walk // 8 + 3  # with the control and the checks
        self.is_cut = allowed // each < wanted  # by the budget
        self.most_rows = max(0, min(wanted, allowed // each))

    def values(self, rows: pd.DataFrame, predictions: Floats) -> Values:
        """Raises Unsupported unless they add up to the predictions."""
        route, table, config = self._route, self._table, self._config
        check = SumCheck(route, table)
        if not self._partners:
            return methods.of_rows(route, table, config, self._method, rows, predictions, check)
        rng = np.random.default_rng([config.seed, 6])
        task = Task(np.arange(len(rows)), Effort(PERMUTATION, _REPLICATES, self._partners), rng)
        values = Estimator(route, rows, Background.drawn(table, _BACKGROUND)).run([task], rng)[0]
        check.require(values, rows, predictions)
        return values
