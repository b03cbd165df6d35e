"""What predictions cost, judged without the clock. Budgets rest on this, so reruns agree.

Work is counted in multiply-adds of a plain loop, each of which takes about a nanosecond.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.model import Model

SLOW = 30_000_000_000  # no analysis gives up rows until it would cost more than this

_LEAST_WORK = 4000
_WORK_PER_INPUT = 20  # to put a row together
_BOOSTED_TREE = 40
_ROW_LOOP, _PYTHON_CALL = 30_000, 400
_TRIAL_ROWS, _DISTINCT_ROWS = 64, 8


def work_per_row(model: Model, rows: pd.DataFrame, *, is_encoded: bool) -> int:
    """`is_encoded` says that synthetic rows skip the model's encoder."""
    work = _LEAST_WORK + _WORK_PER_INPUT * len(model.inputs)
    work += sum(_work(part, is_encoded) for part in model.parts())
    calls = 0 if is_encoded else _calls_per_row(model, rows)
    return work + (calls and _ROW_LOOP + _PYTHON_CALL * calls)


def _calls_per_row(model: Model, rows: pd.DataFrame) -> int:
    """How many calls Python makes for each further row, which shows a loop in code that has no size."""
    calls = 0

    def count(_frame: Any, event: str, _argument: Any) -> None:
        nonlocal calls
        calls += event in ("call", "c_call")

    repeated = np.arange(_TRIAL_ROWS) % min(len(rows), _DISTINCT_ROWS)
    # Each call gets a new frame, since pandas 2 reads a frame's columns faster the second time.
    first, few, many = (rows.take(np.tile(repeated, times)).reset_index(drop=True) for times in (1, 1, 5))
    theirs: Any = sys.getprofile()
    model.predict(first)  # whatever it does only once
    sys.setprofile(count)
    try:
        model.predict(few)
        calls = -calls
        model.predict(many)
    finally:
        sys.setprofile(theirs if callable(theirs) else None)
    # A power of two, so that a few stray calls change nothing.
    each = calls / (len(many) - len(few))
    return 2 ** round(float(np.log2(each))) if each > 0.75 else 0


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
    if "tree_" in fitted:
        return int(4 * fitted["tree_"].max_depth + 10)
    if "coefs_" in fitted:
        return int(sum(layer.size for layer in fitted["coefs_"]) // 10)
    return _BOOSTED_TREE * _boosted_trees(part)


def _boosted_trees(part: Any) -> int:
    match type(part).__module__.partition(".")[0], type(part).__name__:
        case "sklearn", "TreePredictor":
            return 1
        case "lightgbm", "Booster":
            return int(part.num_trees())
        case "xgboost", "Booster":
            return int(part.num_boosted_rounds())
        case "catboost", _:  # its symmetric trees are far quicker
            return int(getattr(part, "tree_count_", None) or 0) // 8
    return 0
