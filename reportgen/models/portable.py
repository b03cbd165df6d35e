"""What must be done to a model's object itself, and so runs wherever that is: see `Environment.run`.

This module also runs in a host, so it keeps to Python 3.8 and imports nothing of ours.
"""

from __future__ import annotations

import copy
import inspect
import io
import pickle
import platform
import sys
import warnings
from contextlib import suppress
from functools import reduce
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def is_installed(package: str) -> bool:
    return find_spec(package) is not None


def versions(packages: list[str], may_import: bool) -> dict[str, str]:
    """Python's, and of these packages those that are in use."""
    for package in packages if may_import else ():
        with suppress(ImportError):
            import_module(package)
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in packages}
    return {"python": platform.python_version(), **{name: str(each) for name, each in found.items() if each}}


def unpickle(content: bytes, trusted_types: list[str] | None) -> tuple[Any, list[str], BaseException | None]:
    """The object, the warnings that loading gave, and any error. With `trusted_types` it is a skops file."""
    obj = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            if trusted_types is not None:
                obj = import_module("skops.io").loads(content, trusted=trusted_types)
            elif is_installed("joblib"):
                obj = import_module("joblib").load(io.BytesIO(content))
            else:
                obj = pickle.loads(content)
        except (Exception, SystemExit) as raised:
            error = raised
    return obj, [str(warning.message) for warning in caught], error


def throw(error: BaseException) -> None:
    raise error


def resolve_name(name: str) -> Any:
    module, _, inside = name.partition(":")
    return reduce(getattr, inside.split("."), import_module(module))


def import_first_from(folder: str) -> None:
    sys.path.insert(0, folder)


def changed(obj: Any, attributes: dict[str, Any], without: tuple[str, ...]) -> Any:
    twin = copy.copy(obj)
    vars(twin).update(attributes)
    for name in without:
        vars(twin).pop(name, None)
    return twin


def default_settings(obj: Any) -> dict[str, Any]:
    return {
        name: parameter.default
        for base in reversed(type(obj).__mro__[:-1])
        for name, parameter in inspect.signature(vars(base).get("__init__", lambda: None)).parameters.items()
    }


def is_fitted(estimator: Any) -> bool:
    """As scikit-learn judges."""
    try:
        import_module("sklearn.utils.validation").check_is_fitted(estimator)
    except import_module("sklearn.exceptions").NotFittedError:
        return False
    return True
