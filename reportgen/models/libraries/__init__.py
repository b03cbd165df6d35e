"""Which adapter serves which final estimator. A library's module is imported only for its models."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.models.host.environment import environment_of
from reportgen.models.inspection import check_fitted, is_a, package_of
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.function import FunctionAdapter
from reportgen.models.libraries.onnx import OnnxAdapter, OnnxGraph
from reportgen.models.libraries.sklearn_estimators import EstimatorAdapter, LinearAdapter, OutlierAdapter
from reportgen.models.libraries.sklearn_trees import BoostingAdapter, ForestAdapter, HistogramAdapter
from reportgen.models.libraries.sklearn_wrappers import WRAPPERS, Member, WrapperAdapter, can_run_apart
from reportgen.models.preprocessing.steps import members, take_apart

BOOSTERS = ("xgboost", "lightgbm", "catboost")


def adapter_for(estimator: Any, config: Config) -> Adapter:
    adapt: Callable[[Any, Config], Adapter]
    if isinstance(estimator, OnnxGraph):
        return OnnxAdapter(estimator, config)
    match package_of(estimator):
        case "xgboost":
            from reportgen.models.libraries.xgboost import XGBoostAdapter as adapt
        case "lightgbm":
            from reportgen.models.libraries.lightgbm import LightGBMAdapter as adapt
        case "catboost":
            from reportgen.models.libraries.catboost import CatBoostAdapter as adapt
        case "statsmodels":
            from reportgen.models.libraries.statsmodels import StatsmodelsAdapter as adapt
        case "glum":
            from reportgen.models.libraries.glum import GlumAdapter as adapt
        case "optbinning" if is_a(estimator, "Scorecard"):
            from reportgen.models.libraries.optbinning import ScorecardAdapter as adapt
        case _:
            return _by_interface(estimator, config)
    check_fitted(estimator)
    return adapt(estimator, config)


def _by_interface(estimator: Any, config: Config) -> Adapter:
    """For a function, a scikit-learn estimator, or any other with its methods."""
    if callable(estimator) and not hasattr(estimator, "classes_") and not hasattr(estimator, "predict"):
        return FunctionAdapter(estimator, config)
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
    is_sklearn = package_of(estimator) == "sklearn"
    if is_sklearn and is_a(estimator, "BaseForest", "BaseDecisionTree"):
        return ForestAdapter(estimator, config)
    if is_a(estimator, "BaseGradientBoosting"):
        return BoostingAdapter(estimator, config)
    if is_a(estimator, "BaseHistGradientBoosting"):
        return HistogramAdapter(estimator, config)
    if is_sklearn and hasattr(estimator, "coef_") and hasattr(estimator, "intercept_"):
        return LinearAdapter(estimator, config)
    if is_a(estimator, *WRAPPERS) and not environment_of(estimator).is_host:  # our kernels cannot cross
        with suppress(ModelError):  # a member need not be fit for a card of its own
            apart = map(take_apart, members(estimator))
            inside = [Member(steps, adapter_for(steps.final, config)) for steps in apart]
            if can_run_apart(estimator, inside):
                return WrapperAdapter(estimator, config, inside)
    return EstimatorAdapter(estimator, config)


def load_native(package: str, content: bytes, library: Any) -> Any:
    match package:
        case "xgboost":
            from reportgen.models.libraries.xgboost import load
        case "lightgbm":
            from reportgen.models.libraries.lightgbm import load
        case "catboost":
            from reportgen.models.libraries.catboost import load
        case _:
            raise ValueError(f"{package} has no native files")
    return load(content, library)
