"""Restoring a saved Python object, and saying which version or module it lacks."""

import re
import warnings
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from reportgen.common.errors import ModelError
from reportgen.models.failures import describe

_SAVED_VERSION = re.compile(rb"_sklearn_version.{1,12}?(\d+\.\d+(?:\.\d+)?)", re.DOTALL)
_LIBRARY_MODULES = ("sklearn", "_loss", "numpy", "scipy", "pandas", "xgboost", "lightgbm", "catboost")


def restore(name: str, content: bytes, load: Callable[[], Any]) -> tuple[Any, tuple[str, ...]]:
    """The object, and a note on each mismatch between the library that saved it and the installed one."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            obj = load()
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise ModelError(_why_not(name, error, _saved_version(caught or [], content))) from error
    notes = []
    if saved := _saved_version(caught or [], b""):
        notes.append(
            f"The model was saved by scikit-learn {saved} and is run by {version('scikit-learn')}, "
            "so it may not predict as it did."
        )
    if any("older version of XGBoost" in str(warning.message) for warning in caught or []):
        notes.append("The model was pickled by an older version of XGBoost, so it may not predict as it did.")
    return obj, tuple(notes)


def _saved_version(caught: list[warnings.WarningMessage], content: bytes) -> str | None:
    """The scikit-learn that saved the model, if it is not the installed one."""
    for warning in caught:
        if saved := getattr(warning.message, "original_sklearn_version", None):
            return str(saved)
    found = _SAVED_VERSION.search(content)
    return found[1].decode() if found and found[1].decode() != version("scikit-learn") else None


def _why_not(name: str, error: BaseException, saved_by: str | None) -> str:
    module, symbol = _missing(error)
    package = (module or "").partition(".")[0]
    if package == "__main__":
        return (
            f"{name} needs {symbol!r}, which was defined in the training script itself. Move it to a module, "
            "import it from there, save the model again, and put the module's folder on PYTHONPATH."
        )
    if module and package != "_loss" and (package not in _LIBRARY_MODULES or find_spec(package) is None):
        needed = f"{symbol!r} from the module {module!r}" if symbol else f"the module {module!r}"
        return (
            f"{name} needs {needed}, which cannot be imported. Install the version that the model was "
            "trained with, or put your own module's folder on PYTHONPATH."
        )
    if saved_by:
        return (
            f"{name} was saved by scikit-learn {saved_by} and cannot be loaded by {version('scikit-learn')} "
            f"({describe(error)}). Run `pip install scikit-learn=={saved_by}`, or train the model again."
        )
    if module:
        library = "scikit-learn" if package in ("sklearn", "_loss") else package
        return (
            f"{name} was saved by another version of {library} "
            f"({describe(error)}). Install the version that saved it, or train the model again."
        )
    return (
        f"{name} cannot be loaded ({describe(error)}). If the file is whole, install the library versions "
        "that saved it; otherwise save it again."
    )


def _missing(error: BaseException) -> tuple[str | None, str | None]:
    """The module and name that a pickle asked for in vain."""
    if isinstance(error, ModuleNotFoundError):
        return error.name, None
    if found := re.search(r"Can't get attribute '(.+?)' on <module '(.+?)'", str(error)):
        return found[2], found[1]
    if found := re.search(r"module '(.+?)' has no attribute '(.+?)'", str(error)):
        return found[1], found[2]
    return None, None
