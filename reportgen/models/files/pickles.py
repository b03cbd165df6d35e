"""Restoring a saved Python object, and saying which version or module it lacks."""

import re
from typing import Any

from reportgen.common.errors import ModelError
from reportgen.models import portable
from reportgen.models.failures import OWN_ENVIRONMENT, describe
from reportgen.models.host.environment import Environment

_SAVED_VERSION = re.compile(rb"_sklearn_version.{1,12}?(\d+\.\d+(?:\.\d+)?)", re.DOTALL)
_LIBRARY_MODULES = ("sklearn", "_loss", "numpy", "scipy", "pandas", "xgboost", "lightgbm", "catboost")


def restore(
    name: str, content: bytes, where: Environment, trusted_types: list[str] | None = None
) -> tuple[Any, tuple[str, ...]]:
    """The object, and a note on each mismatch between the library that saved it and the installed one."""
    obj, warned, error = where.run(portable.unpickle, content, trusted_types)
    versions = re.search(r"from version (\S+) when using version (\S+?)\.? ", " ".join(warned))
    if error is not None:
        try:
            where.run(portable.throw, error)
        except MemoryError:
            raise
        except (Exception, SystemExit) as cause:
            stored = _SAVED_VERSION.search(content)
            saved = versions[1] if versions else stored[1].decode() if stored else None
            raise ModelError(_why_not(name, cause, saved, where)) from cause
    notes = []
    if versions:
        notes.append(
            f"The model was saved by scikit-learn {versions[1]} and is run by {versions[2]}, "
            "so it may not predict as it did."
        )
    if any("older version of XGBoost" in text for text in warned):
        notes.append("The model was pickled by an older version of XGBoost, so it may not predict as it did.")
    return obj, tuple(notes)


def _why_not(name: str, error: BaseException, saved_by: str | None, where: Environment) -> str:
    module, symbol = _missing(error)
    package = (module or "").partition(".")[0]
    if package == "__main__":
        return (
            f"{name} needs {symbol!r}, which was defined in the training script itself. Move it to a module, "
            "import it from there, save the model again, and put the module's folder on PYTHONPATH."
        )
    if (
        module
        and package != "_loss"
        and (package not in _LIBRARY_MODULES or not where.run(portable.is_installed, package))
    ):
        needed = f"{symbol!r} from the module {module!r}" if symbol else f"the module {module!r}"
        place = (
            "your own module beside the config" if where.is_host else "your own module's folder on PYTHONPATH"
        )
        return f"{name} needs {needed}, which cannot be imported. {OWN_ENVIRONMENT} Or put {place}."
    installed = where.run(portable.versions, ["sklearn"], True).get("sklearn")
    if saved_by and saved_by != installed:
        return (
            f"{name} was saved by scikit-learn {saved_by} and cannot be loaded by {installed} "
            f"({describe(error)}). {OWN_ENVIRONMENT}"
        )
    if module:
        library = "scikit-learn" if package in ("sklearn", "_loss") else package
        return f"{name} was saved by another version of {library} ({describe(error)}). {OWN_ENVIRONMENT}"
    return f"{name} cannot be loaded ({describe(error)}). If it is whole: {OWN_ENVIRONMENT}"


def _missing(error: BaseException) -> tuple[str | None, str | None]:
    """The module and name that a pickle asked for in vain."""
    if isinstance(error, ModuleNotFoundError):
        return error.name, None
    if found := re.search(r"Can't get attribute '(.+?)' on <module '(.+?)'", str(error)):
        return found[2], found[1]
    if found := re.search(r"module '(.+?)' has no attribute '(.+?)'", str(error)):
        return found[1], found[2]
    return None, None
