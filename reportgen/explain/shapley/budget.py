"""How much a model-agnostic method may do. It is counted in predictions, never in time, so reruns agree."""

from dataclasses import dataclass

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.explain.cost import work_per_row
from reportgen.explain.route import Route
from reportgen.explain.shapley.background import DEFAULT_BACKGROUND
from reportgen.explain.shapley.estimator import Effort
from reportgen.explain.shapley.pairs import EXACT, KERNEL, PERMUTATION, SPLITTERS, Splitter
from reportgen.explain.shapley.values import Positions

MOST_PREDICTIONS = 2_000_000
_WORK = 15_000_000_000
_WORK_PER_INPUT = 20  # to put a row together
# Asking for a dearer method or engine by name raises the budget.
_RAISES = {"exact": 10, "kernel": 4, "reference": 4}
_CASE_SHARE = 12  # each sample case may use one part in this many, on top

FEWEST_ROWS = 30
FEWEST_EXACT_ROWS = 10
_FEWEST_BACKGROUND = 20
_SUMMARY_REPLICATES = 2
_CASE_REPLICATES = 8
_FEWEST_PAIRS = 8  # with fewer, noise can double a weak input's importance, so rows are given up instead
# Past these many pairs, the error is far below that of sampling the background itself.
_MOST_SUMMARY_PAIRS = 200
_MOST_CASE_PAIRS = 6400


@dataclass(frozen=True)
class Plan:
    rows: int
    summary: Effort
    cases: Effort


def predictions_for(route: Route, config: Config) -> int:
    """The budget for the summary's rows. It follows from the model's size."""
    affordable = _WORK // (work_per_row(route) + _WORK_PER_INPUT * len(route.model.inputs))
    raised = max(_RAISES.get(config.shap.method, 1), _RAISES.get(config.engine, 1))
    return min(MOST_PREDICTIONS, int(float(f"{affordable:.2g}"))) * raised


def background_rows(config: Config, predictions: int, inputs: int) -> int:
    """By default, fewer only if one pass over the background would take a quarter of the budget."""
    affordable = predictions // (4 * 2 * inputs)
    return config.shap.background or min(DEFAULT_BACKGROUND, max(_FEWEST_BACKGROUND, affordable))


def wanted_rows(config: Config, available: int) -> int:
    return min(config.shap.rows or DEFAULT_ROWS, available)


def affordable_rows(config: Config, wanted: int, predictions: int, cost: float, fewest: int) -> int:
    """Fewer rows than wanted only by default, and only if `cost` for each breaks the budget."""
    if config.shap.rows:
        return wanted
    return min(wanted, max(fewest, int(predictions / cost) // 10 * 10))


def plan(config: Config, wanted: int, predictions: int, players: Positions, background: int) -> Plan:
    """Spend `predictions`, given in how many inputs some typical pairs of row and partner differ."""

    def cost(splitter: Splitter) -> float:
        return max(float(splitter.cost(players).mean()), 1.0)

    method = config.shap.method
    enumeration = cost(EXACT) * background
    is_free = method not in SPLITTERS
    if method == "exact" or (is_free and enumeration * wanted <= predictions):
        rows = affordable_rows(config, wanted, predictions, enumeration, FEWEST_EXACT_ROWS)
        return Plan(rows, Effort(EXACT), Effort(EXACT))

    splitter = KERNEL if method == "kernel" else PERMUTATION
    rows = affordable_rows(config, wanted, predictions, cost(splitter) * _FEWEST_PAIRS, FEWEST_ROWS)
    in_all = int(predictions / cost(splitter))
    pairs = min(max(in_all // rows, _FEWEST_PAIRS), _MOST_SUMMARY_PAIRS)
    summary = effort_for(splitter, pairs, background, _SUMMARY_REPLICATES)
    if is_free and enumeration <= predictions / _CASE_SHARE:
        return Plan(rows, summary, Effort(EXACT))
    case_pairs = min(max(pairs, 2 * _CASE_REPLICATES, in_all // _CASE_SHARE), _MOST_CASE_PAIRS)
    return Plan(rows, summary, effort_for(splitter, case_pairs, background, _CASE_REPLICATES))


def effort_for(splitter: Splitter, pairs: int, background: int, replicates: int) -> Effort:
    """Whole rounds of the background if `pairs` pays for enough of them, else a sample of partners."""
    if pairs < replicates * background:
        return Effort(splitter, replicates, pairs // replicates)
    return Effort(splitter, pairs // background)


def notes(spent: str, predictions: int, rows: int, wanted: int) -> list[str]:
    """What the card says of the budget."""
    said = [
        f"SHAP values took {spent}. The summary's share was planned from a fixed budget of "
        f"{predictions:,}, which follows from the model's size and not from the clock."
    ]
    if rows < wanted:
        said.append(f"That budget allows {rows:,} rows, not {wanted:,}. Set shap.rows to explain more.")
    return said
