"""Inputs that all but give the target away, or that predict it suspiciously well."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.audit.stats import metrics
from reportgen.audit.stats.scored import Scored
from reportgen.core.arrays import Floats
from reportgen.core.bins import Binning, Codes

ROWS = 20_000
FEWEST_ROWS = 100
IMPORTANCE = 0.05  # an input that the model hardly uses cannot flatter it
# A weaker input is not worth a mention.
SUSPECT = {"binary": 0.78, "multiclass": 0.95, "regression": 0.85}
NOT_SEARCHED = (
    f"Target leaks were not searched for: that takes {FEWEST_ROWS} rows with an outcome, and for a "
    f"classifier {metrics.FEWEST_CASES} in each of two classes."
)


@dataclass(frozen=True)
class Leak:
    feature: str
    strength: float  # ROC AUC, or for regression the R² of ranks
    rows: int


def can_search(scored: Scored) -> bool:
    return not metrics.too_thin(scored[:ROWS], ["roc_auc"], FEWEST_ROWS)


def find_leak(feature: str, column: pd.Series, scored: Scored) -> Leak | None:
    if not can_search(scored):
        return None
    column, scored = column.iloc[:ROWS], scored[:ROWS]
    outcomes = _outcomes(scored)
    # Fine bins follow a copy of the target closely, but their noise understates a smoother input.
    strength = max(
        _strength(Binning.fit(column, scored.weights, most=most).codes(column), outcomes, scored)
        for most in {min(bins, len(scored) // 10) for bins in (20, 100)}
    )
    return Leak(feature, strength, len(scored)) if strength >= SUSPECT[scored.task] else None


def _strength(codes: Codes, outcomes: list[Floats], scored: Scored) -> float:
    """Predict each half of the rows from the other half's mean outcome in each bin."""
    strengths = []
    for outcome in outcomes:
        guesses = np.empty(len(scored))
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights / scored.weights.mean()
        prior = scored.mean(outcome)
        for learn, guess in ((slice(0, None, 2), slice(1, None, 2)), (slice(1, None, 2), slice(0, None, 2))):
            sums, amounts = (
                np.bincount(codes[learn], part[learn], codes.max() + 1)
                for part in (weights * outcome, weights)
            )
            guesses[guess] = ((sums + 0.01 * prior) / (amounts + 0.01))[codes[guess]]
        name = "r2" if scored.task == "regression" else "roc_auc"
        alone = Scored(
            task="regression" if scored.task == "regression" else "binary",
            probabilities=False,
            counts=False,
            predicted=guesses,
            observed=outcome,
            decided=outcome,
            weights=scored.weights,
            exposure=None,
        )
        strengths.append(metrics.measure(alone, [name])[name].value or 0.0)
    return float(np.mean(strengths)) if strengths else 0.0


def _outcomes(scored: Scored) -> list[Floats]:
    if scored.task == "regression":  # ranks, so that a long tail neither hides a leak nor fakes one
        return [pd.Series(scored.observed).rank().to_numpy()]
    if scored.task == "binary":
        return [scored.observed]
    frequent = np.flatnonzero(np.bincount(scored.observed) >= metrics.FEWEST_CASES)
    return [scored.observed == position for position in frequent]
