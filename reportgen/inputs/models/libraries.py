"""Which adapter serves which estimator. A new library is a line here and a file."""

from importlib import import_module
from typing import Any

from reportgen.inputs.models.adapter import Adapter, Setting
from reportgen.inputs.models.for_function import FunctionAdapter
from reportgen.inputs.models.for_sklearn import adapt_estimator
from reportgen.inputs.models.lineage import package_of

# Each has `adapt(estimator, setting)` and `load(content)`, and imports its library.
_MODULES = {"xgboost": "for_xgboost", "lightgbm": "for_lightgbm", "catboost": "for_catboost"}


def is_booster(estimator: Any) -> bool:
    return package_of(estimator) in _MODULES


def adapter_for(estimator: Any, setting: Setting) -> Adapter:
    if is_booster(estimator):
        adapter: Adapter = _module(str(package_of(estimator))).adapt(estimator, setting)
        return adapter
    if callable(estimator) and not hasattr(estimator, "classes_") and not hasattr(estimator, "predict"):
        return FunctionAdapter(estimator, setting)
    return adapt_estimator(estimator, setting)


def load_native(package: str, content: bytes) -> Any:
    return _module(package).load(content)


def _module(package: str) -> Any:
    return import_module(f"{__package__}.{_MODULES[package]}")
