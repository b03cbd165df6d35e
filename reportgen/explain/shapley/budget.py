"""How much a model-agnostic method may do. It is counted in predictions, never in time, so reruns agree."""

import re
from dataclasses import dataclass

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.explain.shapley.estimator import Effort
from reportgen.explain.shapley.pairs import EXACT, KERNEL, PERMUTATION, SPLITTERS, Splitter
from reportgen.explain.shapley.values import Positions
from reportgen.results import ModelInfo

PREDICTIONS = 1_000_000
COSTLY_MODEL_PREDICTIONS = 250_000
# Models that consult their training rows, or hundreds of deep trees, for every prediction.
_COSTLY = re.compile(
    r"^(Nu|OneClass)?SV[CRM]$|Neighbors|KNN|Kernel|Nystroem|GaussianProcess|LabelProp|LabelSpread"
    r"|Forest|ExtraTrees|Bagging|AdaBoost|Stacking|Voting"
)
# Asking for a dearer method by name raises the budget.
_RAISES = {"exact": 10, "kernel": 4}
_REFERENCE_RAISE = 10
_CASE_SHARE = 16  # each sample case may use one part in this many, on top

FEWEST_ROWS = 100
FEWEST_EXACT_ROWS = 10
_SUMMARY_REPLICATES = 2
_CASE_REPLICATES = 8
_FEWEST_PARTNERS = 4
# Past these many rounds of the background, the error is far below that of sampling the background itself.
_MOST_SUMMARY_ROUNDS = 2
_MOST_CASE_ROUNDS = 64


@dataclass(frozen=True)
class Plan:
    rows: int
    summary: Effort
    cases: Effort


def budget(model: ModelInfo, config: Config) -> int:
    """Predictions for the rows of the summary."""
    is_costly = any(_COSTLY.search(name) for name in (model.estimator, *model.steps))
    raised = _REFERENCE_RAISE if config.engine == "reference" else _RAISES.get(config.shap.method, 1)
    return (COSTLY_MODEL_PREDICTIONS if is_costly else PREDICTIONS) * raised


def wanted_rows(config: Config, available: int) -> int:
    return min(config.shap.rows or DEFAULT_ROWS, available)


def affordable_rows(config: Config, wanted: int, predictions: int, cost: float, fewest: int) -> int:
    """Fewer rows than wanted only by default, and only if the least effort on each breaks the budget."""
    if config.shap.rows:
        return wanted
    return min(wanted, max(fewest, int(predictions / max(cost, 1))))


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
    least = cost(splitter) * _SUMMARY_REPLICATES * _FEWEST_PARTNERS
    rows = affordable_rows(config, wanted, predictions, least, FEWEST_ROWS)
    pairs = int(predictions / cost(splitter) / rows)
    summary = effort_for(splitter, pairs, background, _SUMMARY_REPLICATES, _MOST_SUMMARY_ROUNDS)
    if is_free and enumeration <= predictions / _CASE_SHARE:
        return Plan(rows, summary, Effort(EXACT))
    case_pairs = max(pairs, int(predictions / cost(splitter) / _CASE_SHARE))
    return Plan(
        rows, summary, effort_for(splitter, case_pairs, background, _CASE_REPLICATES, _MOST_CASE_ROUNDS)
    )


def effort_for(splitter: Splitter, pairs: int, background: int, replicates: int, most_rounds: int) -> Effort:
    """Whole rounds of the background if `pairs` pays for enough of them, else a sample of partners."""
    partners = max(pairs // replicates, _FEWEST_PARTNERS)
    if partners < background:
        return Effort(splitter, replicates, partners)
    # A small background is no reason to try few orders.
    most = max(most_rounds, most_rounds * 100 // background)
    return Effort(splitter, max(replicates, min(pairs // background, most)))


def shortfall(rows: int, wanted: int) -> list[str]:
    """The card's note, if the budget cut the rows."""
    if rows == wanted:
        return []
    return [
        f"The budget for SHAP values allows {rows:,} rows, not {wanted:,}. Set shap.rows to explain more."
    ]
