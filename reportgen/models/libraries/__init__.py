"""Which adapter serves which final estimator. A library's module is imported only for its models."""

from collections.abc import Callable
from typing import Any

from reportgen.config import Config
from reportgen.models.inspection import check_fitted, package_of
from reportgen.models.libraries import sklearn
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.function import FunctionAdapter

BOOSTERS = ("xgboost", "lightgbm", "catboost")


def adapter_for(estimator: Any, config: Config) -> Adapter:
    adapt: Callable[[Any, Config], Adapter]
    match package_of(estimator):
        case "xgboost":
            from reportgen.models.libraries.xgboost import adapt
        case "lightgbm":
            from reportgen.models.libraries.lightgbm import adapt
        case "catboost":
            from reportgen.models.libraries.catboost import adapt
        case "statsmodels":
            from reportgen.models.libraries.statsmodels import adapt
        case "glum":
            from reportgen.models.libraries.glum import adapt
        case "optbinning":
            from reportgen.models.libraries.optbinning import adapt
        case _:
            if (
                callable(estimator)
                and not hasattr(estimator, "classes_")
                and not hasattr(estimator, "predict")
            ):
                return FunctionAdapter(estimator, config)
            return sklearn.adapt(estimator, config)
    check_fitted(estimator)
    return adapt(estimator, config)


def load_native(package: str, content: bytes) -> Any:
    match package:
        case "xgboost":
            from reportgen.models.libraries.xgboost import load
        case "lightgbm":
            from reportgen.models.libraries.lightgbm import load
        case "catboost":
            from reportgen.models.libraries.catboost import load
        case _:
            raise ValueError(f"{package} has no native files")
    return load(content)
