"""Which adapter serves a scikit-learn estimator, or any other with its interface."""

from typing import Any

from reportgen.errors import ModelError
from reportgen.inputs.models.adapter import (
    Adapter,
    Setting,
    refuse_unfitted,
)
from reportgen.inputs.models.lineage import is_a, package_of
from reportgen.inputs.models.sklearn_estimators import EstimatorAdapter, LinearAdapter, OutlierAdapter
from reportgen.inputs.models.sklearn_trees import BoostingAdapter, ForestAdapter, HistogramAdapter


def adapt_estimator(estimator: Any, setting: Setting) -> Adapter:
    if not any(hasattr(estimator, method) for method in ("predict", "predict_proba", "decision_function")):
        if is_a(estimator, "MetaEstimatorMixin", "NeighborsBase"):  # these gain `predict` by fitting
            check_fitted(estimator)
        raise ModelError(
            f"The model is a {type(estimator).__name__}, which does not predict. "
            "Save the fitted predictor itself, with any preprocessing, as one Pipeline."
        )
    check_fitted(estimator)
    if is_a(estimator, "ClusterMixin", "DensityMixin"):
        raise ModelError(
            f"The model is a {type(estimator).__name__}, which clusters rows. Give a classifier or regressor."
        )
    if is_a(estimator, "OutlierMixin"):
        return OutlierAdapter(estimator, setting)
    if is_a(estimator, "BaseForest", "BaseDecisionTree") and package_of(estimator) == "sklearn":
        return ForestAdapter(estimator, setting)
    if is_a(estimator, "BaseGradientBoosting"):
        return BoostingAdapter(estimator, setting)
    if is_a(estimator, "BaseHistGradientBoosting"):
        return HistogramAdapter(estimator, setting)
    if (
        package_of(estimator) == "sklearn"
        and hasattr(estimator, "coef_")
        and hasattr(estimator, "intercept_")
    ):
        return LinearAdapter(estimator, setting)
    return EstimatorAdapter(estimator, setting)


def check_fitted(estimator: Any) -> None:
    if package_of(estimator) not in ("sklearn", "imblearn"):
        return  # others need not mark themselves as fitted
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(estimator)
    except NotFittedError:
        refuse_unfitted(estimator)
