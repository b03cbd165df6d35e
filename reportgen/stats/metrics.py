"""Every metric, with its interval and its no-skill baseline. The whole table and each group use these."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.core.arrays import Floats
from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich, ends, estimate, rate, unknown
from reportgen.stats.ranking import RANKED, rank
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import Clusters, Weights, entity_totals
from reportgen.topics.performance.result import Metric

FEWEST_CASES = 10  # of the rows that a rate is taken over, or of the rarer class in a ranking
UNLUCKIEST = 3.0  # how many times too low chance may make the mean of that many amounts
_EPSILON = float(np.finfo(np.float64).eps)


def applicable(scored: Scored, asked: Collection[str] = ()) -> list[str]:
    """The metrics of this kind of model, in the card's order."""
    means = ["mean_prediction", "mean_observed", "bias"]
    if scored.task == "regression":
        deviance = ["poisson_deviance"] if scored.counts or "poisson_deviance" in asked else []
        return [*deviance, "rmse", "mae", "r2", *means]
    losses = ["log_loss", "brier"] if scored.probabilities else []
    decisions = ["accuracy", "precision", "recall"]
    if scored.task == "multiclass":
        return ["roc_auc", "average_precision", *losses, *decisions]
    errors = ["false_positive_rate", "false_negative_rate"]
    return [*RANKED, *losses, *decisions, *errors, *(means if scored.probabilities else ["mean_observed"])]


def measure(
    scored: Scored, names: Collection[str], ranked: dict[str, Estimate] | None = None
) -> dict[str, Estimate]:
    """Pass the `ranked` figures if they are at hand: they take the most time."""
    if ranked is None:
        ranked = rank(scored, names).overall if any(name in RANKED for name in names) else {}
    return {name: ranked[name] if name in RANKED else _METRICS[name](scored) for name in names}


def with_baselines(scored: Scored, figures: dict[str, Estimate]) -> dict[str, Metric]:
    return {
        name: Metric(**dict(figure), baseline=None if figure.value is None else _baseline(scored, name))
        for name, figure in figures.items()
    }


def too_thin(scored: Scored, names: Collection[str], fewest_rows: int) -> set[str]:
    """The metrics that rest on too few effective rows to judge by."""
    if scored.effective_rows() < fewest_rows:
        return set(names)
    if scored.task == "regression":
        return set()
    observed = _cases(scored, scored.observed)
    behind = dict.fromkeys(RANKED, np.sort(observed)[-2])
    if scored.task == "binary":
        behind |= {
            "precision": _cases(scored, scored.decided)[1],
            "recall": observed[1],
            "false_negative_rate": observed[1],
            "false_positive_rate": observed[0],
        }
    return {name for name in names if behind.get(name, math.inf) < min(FEWEST_CASES, fewest_rows)}


def _cases(scored: Scored, labels: NDArray[Any], classes: int = 2) -> Floats:
    """The effective rows of each class."""
    if scored.entities is not None:
        positions = range(max(classes, int(labels.max()) + 1))
        return np.array([scored.effective_rows(labels == position) for position in positions])
    weights = scored.weights
    sums = np.bincount(labels, weights, classes).astype(np.float64)
    squares = sums if weights is None else np.bincount(labels, np.square(weights), classes)
    return np.divide(sums**2, squares, out=np.zeros(len(sums)), where=sums > 0).round(9)


def _chance_of_outcome(scored: Scored) -> Floats:
    if scored.task == "binary":
        return np.where(scored.observed, scored.predicted, 1 - scored.predicted)
    return np.asarray(scored.predicted[np.arange(len(scored)), scored.observed])


def squared_errors(scored: Scored) -> Floats:
    if scored.task == "multiclass":
        squares = np.einsum("ij,ij->i", scored.predicted, scored.predicted)
        return np.asarray(np.maximum(squares - 2 * _chance_of_outcome(scored) + 1, 0.0))
    errors: Floats = scored.expected() - scored.observed
    return np.square(errors, out=errors)


def deviances(scored: Scored) -> Floats:
    """Infinite where a count is negative, or was predicted to be impossible."""
    return np.asarray(2 * special.kl_div(scored.observed, scored.expected()))


def _log_loss(scored: Scored) -> Estimate:
    chance = np.clip(_chance_of_outcome(scored), _EPSILON, 1 - _EPSILON)
    return scored.average(-np.log(chance)).skewed()


def _brier(scored: Scored) -> Estimate:
    highest = 1.0 if scored.task == "binary" else 2.0
    return scored.average(squared_errors(scored)).skewed(highest)


def _rmse(scored: Scored) -> Estimate:
    value, low, high = map(math.sqrt, ends(scored.average(squared_errors(scored)).skewed()))
    return estimate(value, low, high, len(scored))


def _r2(scored: Scored) -> Estimate:
    if scored.observed.min() == scored.observed.max():
        return unknown(len(scored))
    spread = np.square(scored.observed - scored.mean(scored.observed))
    value, low, high = ends(scored.average(squared_errors(scored), spread).on_log_scale())
    return estimate(1 - value, 1 - high, 1 - low, len(scored))


def _hit_rate(scored: Scored, by: NDArray[np.int16]) -> Estimate:
    """The share of right decisions among each class of `by`, averaged over the classes that occur."""
    right = scored.decided == scored.observed
    if scored.task == "binary":
        return scored.share(right, by.astype(bool, copy=False))
    classes = scored.predicted.shape[1]
    present = scored.class_shares(scored.observed) > 0
    totals = np.bincount(by, scored.weights, classes)
    scale = np.divide(present, totals, out=np.zeros(classes), where=totals > 0)
    rates = np.bincount(by, right if scored.weights is None else right * scored.weights, classes) * scale
    influence = (right - rates[by]) * (scale / present.sum())[by]
    macro = Sandwich.of(float(rates[present].mean()), influence, scored.weights, scored.entities)
    # A class of a few rows, all right or all wrong, shows no variance. Add one of each.
    cases = _cases(scored, by, classes)
    smoothed = (rates * cases + 1) / (cases + 2)
    counted = (scale > 0) & (scored.entities is None or cases < 3 * FEWEST_CASES)
    least = math.sqrt((smoothed * (1 - smoothed) / (cases + 2))[counted].sum()) / present.sum()
    return replace(macro, error=max(macro.error, least)).bounded(scored.effective_rows())


def mean_prediction(
    predicted: Floats,
    weights: Weights,
    exposure: Floats | None,
    entities: Clusters = None,
    *,
    probabilities: bool,
) -> Estimate:
    """It takes arrays, since it needs no target."""
    mean = Sandwich.mean(predicted if exposure is None else predicted * exposure, weights, exposure, entities)
    return mean.symmetric(0.0, 1.0) if probabilities else mean.symmetric()


def mean_observed(scored: Scored) -> Estimate:
    if scored.task == "binary":
        return scored.share(scored.observed)
    if scored.counts:
        return rate(scored.observed, scored.weights, scored.exposure, scored.entities)
    return scored.average(scored.observed).symmetric()


def claimed_variance(scored: Scored) -> float:
    """The binomial or Poisson variance of the weighted total of events, if the predictions are right."""
    expected = np.maximum(scored.expected(), 0.0)
    variances = expected * (1 - expected) if scored.task == "binary" else expected
    if scored.weights is not None:
        variances *= np.square(scored.weights)
    if scored.entities is not None and scored.observed.min() == scored.observed.max():
        # With no event, nothing shows how alike an entity's rows are. They may be copies.
        return float(np.square(entity_totals(scored.entities, np.sqrt(variances))).sum())
    return float(variances.sum())


def _mean_error(scored: Scored) -> Sandwich:
    """Predicted minus observed. Where events are rare, their absence must not pass for precision."""
    gap = scored.average(scored.expected() - scored.observed, scored.exposure)
    if scored.task == "regression" and not scored.counts:
        return gap
    claimed = math.sqrt(claimed_variance(scored)) / scored.amount()
    if gap.error >= claimed:
        return gap
    return replace(gap, error=claimed, freedom=max(scored.effective_rows(), 1.0))


def bias(scored: Scored) -> Sandwich:
    """The mean error, with the standard error that it would have if the predictions were right.

    Rows that happen to lack the large amounts or the clustered events show too low a mean and too little
    scatter at once. So their scatter is scaled up to the predicted level.
    """
    gap = _mean_error(scored)
    predicted, observed = scored.mean_prediction(), scored.mean_observed()
    if scored.task == "binary":
        if scored.entities is None:
            return gap
        predicted, observed = predicted * (1 - predicted), observed * (1 - observed)
    if scored.observed.min() < 0 or predicted <= observed:
        return gap
    is_amount = scored.task == "regression" and not scored.counts
    if observed > 0:
        seen = scored.average(scored.expected() - scored.observed, scored.exposure).error
        factor = (predicted / observed) ** (1 if is_amount else 0.5)
        if scored.effective_rows(scored.observed > 0) >= FEWEST_CASES:
            factor = min(factor, UNLUCKIEST)
        return replace(gap, error=max(gap.error, seen * factor))
    # None has an amount. That is no surprise until there are enough rows for one in a hundred to.
    return replace(gap, error=predicted * math.sqrt(100 / scored.effective_rows())) if is_amount else gap


_METRICS: dict[str, Callable[[Scored], Estimate]] = {
    "log_loss": _log_loss,
    "brier": _brier,
    "accuracy": lambda s: s.share(s.decided == s.observed),
    "precision": lambda s: _hit_rate(s, s.decided),
    "recall": lambda s: _hit_rate(s, s.observed),
    "false_positive_rate": lambda s: s.share(s.decided, ~s.observed),
    "false_negative_rate": lambda s: s.share(~s.decided, s.observed),
    "mean_prediction": lambda s: mean_prediction(
        s.predicted, s.weights, s.exposure, s.entities, probabilities=s.probabilities
    ),
    "mean_observed": mean_observed,
    "bias": lambda s: _mean_error(s).symmetric(),
    "rmse": _rmse,
    "mae": lambda s: s.average(np.abs(s.expected() - s.observed)).skewed(),
    "r2": _r2,
    "poisson_deviance": lambda s: s.average(deviances(s)).skewed(),
}


def _baseline(scored: Scored, name: str) -> float | None:
    """A no-skill model gives every row the average outcome, and decides at random as often as this one."""
    fixed = {"roc_auc": 0.5, "ks": 0.0, "bias": 0.0, "mean_prediction": None, "mean_observed": None}
    if name in fixed:
        return fixed[name]
    if name == "r2" and scored.exposure is None:
        return 0.0
    if name in ("log_loss", "brier") or scored.task == "regression":
        return _METRICS[name](scored.without_skill()).value
    observed = scored.class_shares(scored.observed)
    if name == "accuracy":
        return float(observed.max())  # always the commonest class, the best that no skill can do
    chance = observed if name in ("average_precision", "precision") else scored.class_shares(scored.decided)
    share = float(chance[1] if scored.task == "binary" else chance[observed > 0].mean())
    return 1 - share if name == "false_negative_rate" else share
