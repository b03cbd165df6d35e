"""What predictions cost, judged from the model's size. The default budget rests on this.

Work is counted in multiply-adds of a plain loop, each of which takes about a nanosecond.
"""

from typing import Any

import numpy as np

from reportgen.core.model import Model

SLOW = 30_000_000_000  # no analysis gives up rows until it would cost more than this

_LEAST_WORK = 4000
_WORK_PER_INPUT = 20  # to put a row together
_BOOSTED_TREE = 40
_TEXT = 50_000  # to split a row's text into words
_LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "statsmodels", "glum", "optbinning")


def work_per_row(model: Model, *, is_encoded: bool) -> int | None:
    """None if no known library makes the predictions: a plain function may do anything.

    `is_encoded` says that synthetic rows skip the model's encoder.
    """
    parts = model.parts()
    if not any(_package(part) in _LIBRARIES and hasattr(type(part), "predict") for part in parts):
        return None
    return _LEAST_WORK + _WORK_PER_INPUT * len(model.inputs) + sum(_work(part, is_encoded) for part in parts)


def _package(part: Any) -> str:
    return type(part).__module__.partition(".")[0]


def _work(part: Any, is_encoded: bool) -> int:
    """Counts what makes a model slow: the rows it stores, its trees and its layers."""
    fitted = getattr(part, "__dict__", {})
    if "support_vectors_" in fitted:
        vectors, width = fitted["support_vectors_"].shape
        by_products = is_encoded and fitted.get("kernel") == "rbf"
        return int(vectors * (width // 20 + 10 if by_products else width // 2 + 25))
    if "n_samples_fit_" in fitted:  # neighbours, whose distances come from matrix products
        return int(fitted["n_samples_fit_"] * (fitted["n_features_in_"] + 40) // 16)
    for stored in ("X_fit_", "X_train_"):  # kernel ridge and Gaussian processes
        if stored in fitted:
            return int(np.shape(fitted[stored])[0] * 40)
    if "token_pattern" in fitted and not is_encoded:
        return _TEXT
    if "tree_" in fitted:
        return int(4 * fitted["tree_"].max_depth + 10)
    if "coefs_" in fitted:
        return int(sum(layer.size for layer in fitted["coefs_"]) // 10)
    return _BOOSTED_TREE * _boosted_trees(part)


def _boosted_trees(part: Any) -> int:
    match _package(part), type(part).__name__:
        case "sklearn", "TreePredictor":
            return 1
        case "lightgbm", "Booster":
            return int(part.num_trees())
        case "xgboost", "Booster":
            return int(part.num_boosted_rounds())
        case "catboost", _:  # its symmetric trees are far quicker
            return int(getattr(part, "tree_count_", None) or 0) // 8
    return 0
