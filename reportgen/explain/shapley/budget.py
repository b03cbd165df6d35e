"""How much a model-agnostic method may do with its share of the run's budget."""

from dataclasses import dataclass

import numpy as np

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.table import Table
from reportgen.explain import cost
from reportgen.explain.background import Background, even_size
from reportgen.explain.budget import round_number
from reportgen.explain.route import Route
from reportgen.explain.shapley.estimator import Effort, Estimator
from reportgen.explain.shapley.splitters import EXACT, KERNEL, PERMUTATION, SPLITTERS, Splitter
from reportgen.explain.shapley.values import Positions

MOST_EXACT_INPUTS = 16
MOST_PREDICTIONS = 2_000_000
_WORK = 8_000_000_000
_EXACT_ALLOWANCE = 2.0  # times the budget, which exact values are worth
_CASE_SHARE = 12  # each sample case may use one part in this many, on top
_USUAL_CASES = 6  # any more divide the same predictions among them

FEWEST_ROWS = 30
_ROUGH_ROWS = 100
FEWEST_EXACT_ROWS = 10
_USUAL_BACKGROUND, _FEWEST_BACKGROUND = 100, 20
_PILOT_ROWS = 100
SUMMARY_REPLICATES = 2
_CASE_REPLICATES = 8
_FEWEST_PAIRS = 8  # with fewer, noise can double a weak input's importance, so rows are given up instead
# Past these many pairs, the error is far below that of sampling the background itself.
_MOST_SUMMARY_PAIRS = 200
_MOST_CASE_PAIRS = 6400


@dataclass(frozen=True)
class Budget:
    """Half of SHAP's share is for the summary, a quarter for the cases, and the rest for the background."""

    usual: int  # of the summary's half, what is spent on precision
    most: int  # and what is spent before any row is given up
    share: int
    is_set: bool  # by the author, so it outranks the config's rows

    @classmethod
    def of(cls, route: Route) -> "Budget":
        run, share = route.budget, route.budget.shares["shap"]
        if run.work is None:
            return cls(share // 2, share // 2, share, run.basis == "set")
        usual = min(min(MOST_PREDICTIONS, round_number(_WORK // run.work)) * run.raised, share // 2)
        return cls(usual, max(usual, min(round_number(cost.SLOW // run.work), share // 2)), share, False)

    def rows(self, config: Config, wanted: int, each: float, fewest: int) -> int:
        """Fewer rows than wanted only if `each` for every one is too much."""
        if (config.shap.rows and not self.is_set) or wanted * each <= self.most:
            return wanted
        return min(
            wanted, max(FEWEST_EXACT_ROWS if self.is_set else fewest, int(self.most / each) // 10 * 10)
        )

    def background(self, config: Config, table: Table, cost_of_row: float, *, even: bool) -> Background:
        """For a method that sets every row against all of it: the whole data, if that is not slow."""
        whole = even_size(table) if even else len(table)
        is_whole = len(table) <= DEFAULT_ROWS and whole * cost_of_row <= self.most
        usual = min(_USUAL_BACKGROUND, self.sampled_background(config, table))
        return Background.drawn(table, config.shap.background or (whole if is_whole else usual), even=even)

    def sampled_background(self, config: Config, table: Table) -> int:
        """Rows meet only a sample of it, so its size costs one walk from each, in a quarter of the budget."""
        walk = 2 * len(table.features)
        wanted = config.shap.background or min(DEFAULT_ROWS, len(table))
        if (config.shap.background and not self.is_set) or wanted * walk * _FEWEST_PAIRS <= self.most:
            return wanted
        return min(wanted, max(_FEWEST_BACKGROUND, self.usual // (4 * walk)))

    def notes(self, spent: str, rows: int, wanted: int) -> list[str]:
        """What the card says of it."""
        said = [f"SHAP values took {spent}."]
        if rows < wanted:
            allowed = f"The budget of predictions allows SHAP values for {rows:,} rows, not {wanted:,}."
            if rows < _ROUGH_ROWS:
                allowed += " Importance from so few rows is rough."
            said.append(f"{allowed} Raise `max_predictions` to explain more.")
        return said


def linear_background(table: Table, config: Config) -> Background:
    """A linear model needs only the background's mean, so it can afford more rows, with their weights."""
    return Background.of(table, config.shap.background or DEFAULT_ROWS)


def wanted_rows(config: Config, available: int) -> int:
    return min(config.shap.rows or DEFAULT_ROWS, available)


def plan(
    config: Config, budget: Budget, estimator: Estimator, wanted: int, cases: int
) -> tuple[int, Effort, list[Effort]]:
    """How many of the estimator's `wanted` rows to explain, with what effort, and each case's effort."""
    method, background = config.shap.method, estimator.n_background
    pilot = np.arange(min(wanted, _PILOT_ROWS))
    enumeration = estimator.cost(EXACT, pilot) * background
    exact_rows = budget.rows(config, wanted, enumeration, FEWEST_EXACT_ROWS)
    if method == "exact":
        return exact_rows, Effort(EXACT), [Effort(EXACT)] * cases

    def can_enumerate(rows: Positions, most: float) -> bool:
        """The cost doubles with each input that differs, so one unusual row can outweigh all the others."""
        return method not in SPLITTERS and estimator.cost(EXACT, rows) * background * len(rows) <= most

    splitter = KERNEL if method == "kernel" else PERMUTATION
    cost_of_pair = estimator.cost(splitter, pilot)
    rows = budget.rows(config, wanted, cost_of_pair * _FEWEST_PAIRS, FEWEST_ROWS)
    in_all = int(budget.usual / cost_of_pair)
    pairs = min(max(in_all // rows, _FEWEST_PAIRS), _MOST_SUMMARY_PAIRS)
    case_pairs = min(max(pairs, 4 * _CASE_REPLICATES, in_all // _CASE_SHARE), _MOST_CASE_PAIRS)
    of_case = budget.share / 4 / max(cases, _USUAL_CASES)
    case_pairs = max(_CASE_REPLICATES, min(case_pairs, int(of_case / cost_of_pair)))
    estimated_case = effort_for(splitter, case_pairs, background, _CASE_REPLICATES)

    most = min(_EXACT_ALLOWANCE * budget.usual, budget.share / 2)
    if enumeration * wanted <= most and can_enumerate(np.arange(wanted), most):
        rows, summary = exact_rows, Effort(EXACT)
    else:
        summary = effort_for(splitter, pairs, background, SUMMARY_REPLICATES)
        most = budget.usual / _CASE_SHARE
    most = min(most, of_case)
    each_case = (np.array([wanted + case]) for case in range(cases))
    efforts = [Effort(EXACT) if can_enumerate(row, most) else estimated_case for row in each_case]
    return rows, summary, efforts


def effort_for(splitter: Splitter, pairs: int, background: int, replicates: int) -> Effort:
    """Whole rounds of the background if `pairs` pays for enough of them, else a sample of partners."""
    if pairs < replicates * background:
        return Effort(splitter, replicates, pairs // replicates)
    return Effort(splitter, pairs // background)
