"""What one prediction costs, judged from the model's size. Budgets rest on this, so reruns agree."""

from typing import Any

import numpy as np

from reportgen.explain.route import Route

_LEAST_WORK = 4000
_WORK_PER_INPUT = 10
_DEEPEST = 8  # estimators within estimators
# A model that cannot be looked into is judged by its name.
_COSTLY_NAMES = ("SV", "Neighbors", "Forest", "Trees", "Bagging", "Stacking", "Voting", "Calibrated")
_COSTLY_WORK = 40_000


def work_per_row(route: Route) -> int:
    """In multiply-adds of a plain loop, each of which takes about a nanosecond."""
    least = _LEAST_WORK + _WORK_PER_INPUT * len(route.model.inputs)
    if route.internals is not None:
        return least + _work(route.internals.estimator, _DEEPEST)
    names = " ".join([route.model.info.estimator, *route.model.info.steps])
    return least + _COSTLY_WORK * any(part in names for part in _COSTLY_NAMES)


def _work(estimator: Any, depth: int) -> int:
    """Counts what makes a scikit-learn model slow: the rows it stores, its trees and its layers."""
    if depth == 0:
        return 0
    if isinstance(estimator, list | tuple):
        return sum(_work(member, depth - 1) for member in estimator)
    if not any(hasattr(estimator, method) for method in ("fit", "predict_proba")):
        return 0
    fitted = getattr(estimator, "__dict__", {})
    if "support_vectors_" in fitted:
        vectors, width = fitted["support_vectors_"].shape
        return int(vectors * (width // 2 + 15))
    if "n_samples_fit_" in fitted:  # neighbours, whose distances come from matrix products
        return int(fitted["n_samples_fit_"] * (fitted["n_features_in_"] + 40) // 16)
    for stored in ("X_fit_", "X_train_"):  # kernel ridge and Gaussian processes
        if stored in fitted:
            return int(np.shape(fitted[stored])[0] * 40)
    if "tree_" in fitted:
        return int(4 * fitted["tree_"].max_depth + 10)
    if "coefs_" in fitted:
        return int(sum(layer.size for layer in fitted["coefs_"]) // 8)
    return sum(_work(member, depth - 1) for member in fitted.values())
