"""Which adapter serves which final estimator. A new library is a name here and a module beside this one."""

from importlib import import_module
from typing import Any

from reportgen.config import Config
from reportgen.models.inspection import check_fitted, package_of
from reportgen.models.libraries import sklearn
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.function import FunctionAdapter

# Each module has `adapt(estimator, config)` and `load(content)`, and imports its library.
BOOSTERS = ("xgboost", "lightgbm", "catboost")
# Each has `adapt` alone.
_OTHERS = ("statsmodels", "glum", "optbinning")


def adapter_for(estimator: Any, config: Config) -> Adapter:
    if (package := package_of(estimator)) in (*BOOSTERS, *_OTHERS):
        check_fitted(estimator)
        adapter: Adapter = import_module(f"{__name__}.{package}").adapt(estimator, config)
        return adapter
    if callable(estimator) and not hasattr(estimator, "classes_") and not hasattr(estimator, "predict"):
        return FunctionAdapter(estimator, config)
    return sklearn.adapt(estimator, config)


def load_native(package: str, content: bytes) -> Any:
    return import_module(f"{__name__}.{package}").load(content)
