"""Recognising a model file by its content, and turning its bytes into an object."""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import joblib

from reportgen.errors import ModelError, listing
from reportgen.inputs.models.guard import describe, failing_as
from reportgen.inputs.models.libraries import load_native
from reportgen.inputs.models.trust import require_trust

# A pickle of any protocol, or one that joblib compressed with zlib, gzip, bz2, xz, lzma or lz4.
_PICKLE = re.compile(rb"\x80|c[\w.]+\n|x[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00|\x04\x22\x4d\x18")
_SAVED_VERSION = re.compile(rb"_sklearn_version.{1,12}?(\d+\.\d+(?:\.\d+)?)", re.DOTALL)
_LIBRARY_MODULES = ("sklearn", "_loss", "numpy", "scipy", "pandas", "xgboost", "lightgbm", "catboost")


@dataclass(frozen=True)
class Loaded:
    obj: Any
    format: str
    trusted: bool = False
    notes: tuple[str, ...] = ()


def load_content(name: str, content: bytes, *, trust: bool) -> Loaded:
    head = content[:4096]
    if head.startswith(b"PK") and b"schema.json" in content[-65536:]:
        return _skops(name, content, trust)
    if head.startswith(b"CBM1"):
        return _native(name, content, "catboost", "CatBoost binary")
    if re.match(rb"tree\r?\n", head):
        return _native(name, content, "lightgbm", "LightGBM text")
    if re.match(rb"\{[LlIiU].{1,8}learner", head, re.DOTALL):
        return _native(name, content, "xgboost", "XGBoost UBJSON")
    if head.lstrip().startswith(b"{") and b'"learner"' in head:
        return _native(name, content, "xgboost", "XGBoost JSON")
    if head.lstrip().startswith(b"{") and b'"features_info"' in content:
        return _native(name, content, "catboost", "CatBoost JSON")
    if _PICKLE.match(head):
        require_trust(trust, f"{name} is a pickle, which can run any code as it loads")
        return _restore(name, content, "pickle", partial(joblib.load, io.BytesIO(content)), trusted=True)
    raise ModelError(f"{name} {_what_it_is(head)}")


def _what_it_is(head: bytes) -> str:
    if not head:
        return "is empty. Save the model again."
    if head.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the model. Run `git lfs pull`."
    if b'"nodeid"' in head or head.startswith(b"booster[0]") or b'"tree_info"' in head:
        return "is a dump, which its library cannot load. Save the model with `save_model`."
    return (
        "is not a pickle, joblib, skops, XGBoost (.json, .ubj), LightGBM or CatBoost file. "
        "Save the model as one of those, or load it in a function and name that in `model.callable`."
    )


def require_package(package: str, name: str) -> None:
    if find_spec(package) is None:
        raise ModelError(f"{name} needs {package}, which is not installed. Run `pip install {package}`.")


def _native(name: str, content: bytes, package: str, format: str) -> Loaded:
    require_package(package, name)
    remedy = f"Save it again with `save_model`, or install the version of {package} that wrote it."
    with failing_as(f"{name} cannot be read as {format}", remedy), warnings.catch_warnings(action="ignore"):
        return Loaded(load_native(package, content), format)


def _skops(name: str, content: bytes, trust: bool) -> Loaded:
    require_package("skops", name)
    unreadable = failing_as(f"{name} cannot be read as a skops file", "Save the model again.")
    with unreadable, warnings.catch_warnings(action="ignore"):
        import skops.io

        untrusted = skops.io.get_untrusted_types(data=content)
    if untrusted:
        require_trust(trust, f"{name} holds types that skops does not vouch for ({listing(untrusted)})")
    load = partial(skops.io.loads, content, trusted=untrusted)
    return _restore(name, content, "skops", load, trusted=bool(untrusted))


def _restore(name: str, content: bytes, format: str, load: Callable[[], Any], *, trusted: bool) -> Loaded:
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
    return Loaded(obj, format, trusted, tuple(notes))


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
