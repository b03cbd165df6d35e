"""Taking a shipped object apart into its transformers and its final estimator."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.models.inspection import check_fitted, is_a, stored_names

_ENSEMBLES = ("VotingClassifier", "VotingRegressor", "StackingClassifier", "StackingRegressor")


@dataclass
class Parts:
    final: Any
    transformers: list[Any] = field(default_factory=list)
    around: list[Any] = field(default_factory=list)  # all but the final estimator, outermost first
    decider: Any = None  # a wrapper that moves the decision threshold

    def transform(self, matrix: Any, final_names: list[str] | None) -> Any:
        """What reaches the final estimator."""
        for step in self.transformers:
            matrix = step.transform(_in_trained_order(matrix, stored_names(step)))
        return _in_trained_order(matrix, final_names)


def take_apart(shipped: Any) -> Parts:
    """Remove only wrappers that pass scores on unchanged. Calibration and the like stay whole."""
    parts = Parts(shipped)
    while True:
        outer, before = parts.final, []
        if is_a(outer, "Pipeline"):
            before = [step for _, step in outer.steps[:-1] if not is_passthrough(step)]
            parts.final = outer.steps[-1][1]
        elif is_a(outer, "FrozenEstimator"):
            parts.final = outer.estimator
        elif is_a(outer, "BaseSearchCV"):
            check_fitted(outer)
            if not hasattr(outer, "best_estimator_"):
                raise ModelError(f"The {type(outer).__name__} kept no model. Fit it with `refit=True`.")
            parts.final = outer.best_estimator_
        elif is_a(outer, "BaseThresholdClassifier"):
            if not is_a(outer, "FixedThresholdClassifier"):  # that one needs only a fitted estimator
                check_fitted(outer)
            parts.decider = parts.decider or outer
            parts.final = getattr(outer, "estimator_", outer.estimator)
        elif is_a(outer, "RFE"):
            check_fitted(outer)
            parts.transformers.append(outer)
            parts.final = outer.estimator_
        else:
            return parts
        parts.around += [outer, *before]
        parts.transformers += [step for step in before if not is_sampler(step)]


def members(wrapper: Any) -> list[Any]:
    """The fitted estimators to which a wrapper hands its input unchanged."""
    if is_a(wrapper, "CalibratedClassifierCV"):
        return [calibrated.estimator for calibrated in wrapper.calibrated_classifiers_]
    if is_a(wrapper, "TransformedTargetRegressor"):
        return [wrapper.regressor_]
    if is_a(wrapper, *_ENSEMBLES, "OneVsRestClassifier", "OneVsOneClassifier"):
        return [member for member in wrapper.estimators_ if not isinstance(member, str)]
    return []


def is_passthrough(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def is_sampler(step: Any) -> bool:
    """A sampler acts only in training."""
    return hasattr(step, "fit_resample")


def _in_trained_order(matrix: Any, names: list[str] | None) -> Any:
    """Custom code may pass on columns in the order that it got them, and boosters go by position."""
    if not names or not isinstance(matrix, pd.DataFrame):
        return matrix
    columns = matrix.columns.tolist()
    held = {str(column).replace(" ", "_"): column for column in columns} | {c: c for c in columns}
    wanted = [held.get(name) for name in names]
    return matrix if None in wanted or wanted == columns else matrix[wanted]
