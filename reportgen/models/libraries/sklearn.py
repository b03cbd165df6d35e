"""Which adapter serves a scikit-learn estimator, or any other with its interface."""

from typing import Any

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.models.inspection import check_fitted, is_a, package_of
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.sklearn_estimators import EstimatorAdapter, LinearAdapter, OutlierAdapter
from reportgen.models.libraries.sklearn_trees import BoostingAdapter, ForestAdapter, HistogramAdapter


def adapt(estimator: Any, config: Config) -> Adapter:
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
        return OutlierAdapter(estimator, config)
    if is_a(estimator, "BaseForest", "BaseDecisionTree") and package_of(estimator) == "sklearn":
        return ForestAdapter(estimator, config)
    if is_a(estimator, "BaseGradientBoosting"):
        return BoostingAdapter(estimator, config)
    if is_a(estimator, "BaseHistGradientBoosting"):
        return HistogramAdapter(estimator, config)
    if (
        package_of(estimator) == "sklearn"
        and hasattr(estimator, "coef_")
        and hasattr(estimator, "intercept_")
    ):
        return LinearAdapter(estimator, config)
    return EstimatorAdapter(estimator, config)
