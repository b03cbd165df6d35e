"""Inputs that all but give the target away, or that predict it suspiciously well."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from reportgen.core.arrays import Floats
from reportgen.stats import metrics
from reportgen.stats.bins import Binning, Codes, as_numbers, is_ordered
from reportgen.stats.events import Events, dispersion
from reportgen.stats.losses import recalibrated
from reportgen.stats.scored import FEWEST_CASES, Scored
from reportgen.stats.significance import ALPHA

ROWS = 20_000
FEWEST_ROWS = 100
IMPORTANCE = 0.05  # an input that the model hardly uses cannot flatter it
# A weaker input is not worth a mention.
SUSPECT = {"binary": 0.78, "multiclass": 0.985, "regression": 0.96}
PURE = 5  # times fewer exceptions than expected
NOT_SEARCHED = (
    f"Target leaks were not searched for: that takes {FEWEST_ROWS} rows with an outcome, and for a "
    f"classifier {FEWEST_CASES} in each of two classes."
)


@dataclass(frozen=True)
class Leak:
    feature: str
    strength: float  # ROC AUC, or for regression the R² of ranks
    rows: int
    settles: float = 0.0  # the share of rows whose class it fixes, far more surely than its strength explains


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
    if strength < SUSPECT[scored.task]:
        return None
    return Leak(feature, strength, len(scored), _settled(column, scored) if scored.task == "binary" else 0.0)


def _guesses(codes: Codes, outcome: Floats, scored: Scored) -> Floats:
    """Predict each half of the rows from the other half's mean outcome in each bin."""
    guesses = np.empty(len(scored))
    weights = np.ones(len(scored)) if scored.weights is None else scored.weights / scored.weights.mean()
    prior = scored.mean(outcome)
    # An input that is fixed for a customer would remember the outcome of their other rows.
    units = np.arange(len(scored)) if scored.entities is None else pd.factorize(scored.entities)[0]
    for learn in (units % 2 == 0, units % 2 == 1):
        sums, amounts = (
            np.bincount(codes[learn], part[learn], codes.max() + 1) for part in (weights * outcome, weights)
        )
        guesses[~learn] = ((sums + 0.01 * prior) / (amounts + 0.01))[codes[~learn]]
    return guesses


def _strength(codes: Codes, outcomes: list[Floats], scored: Scored) -> float:
    name = "r2" if scored.task == "regression" else "roc_auc"
    strengths = []
    for outcome in outcomes:
        alone = Scored(
            task="regression" if scored.task == "regression" else "binary",
            probabilities=False,
            counts=False,
            predicted=_guesses(codes, outcome, scored),
            observed=outcome,
            decided=outcome,
            weights=scored.weights,
            exposure=None,
        )
        strengths.append(metrics.measure(alone, [name])[name].value or 0.0)
    return float(np.mean(strengths)) if strengths else 0.0


def _settled(column: pd.Series, scored: Scored) -> float:
    """The largest share at one end of an input that has far fewer exceptions than a smooth effect leaves.

    A cause shifts the odds. What is recorded afterwards can rule an outcome out: a call of no length sold
    nothing.
    """
    if is_ordered(column):
        values = as_numbers(column)
        finite = np.isfinite(values)
        values, scored, whole = values[finite], scored[finite], float(finite.mean())
    else:
        codes = Binning.fit(column, scored.weights, most=20).codes(column)
        values, whole = _guesses(codes, scored.observed, scored), 1.0
    if not can_search(scored):
        return 0.0
    ranks = (pd.Series(values).rank().to_numpy() - 0.5) / len(values)
    # The log-odds may follow the value itself, or its rank as they would follow a skewed value's logarithm.
    curves = [special.ndtri(ranks), *([values] if is_ordered(column) else [])]
    fits = [
        replace(scored, predicted=recalibrated(curve, scored.observed, scored.weights), probabilities=True)
        for curve in curves
    ]
    scale = dispersion(fits[0])
    for share in (0.5, 0.3, 0.2, 0.1, 0.05):
        for end in (ranks <= share, ranks >= 1 - share):
            if end.any() and all(_is_pure(Events.of(fit[end], scale)) for fit in fits):
                return whole * float(end.mean())
    return 0.0


def _is_pure(events: Events) -> bool:
    predicted, observed = (
        1 - rate if events.is_near_one else rate for rate in (events.predicted, events.observed)
    )
    return observed * PURE <= predicted and events.p_off() <= ALPHA


def _outcomes(scored: Scored) -> list[Floats]:
    if scored.task == "regression":  # ranks, so that a long tail neither hides a leak nor fakes one
        return [pd.Series(scored.observed).rank().to_numpy()]
    if scored.task == "binary":
        return [scored.observed]
    frequent = np.flatnonzero(np.bincount(scored.observed) >= FEWEST_CASES)
    return [scored.observed == position for position in frequent]
