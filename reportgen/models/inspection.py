"""What can be read off any estimator or transformer, without importing its library."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from reportgen.common.errors import ModelError
from reportgen.models import portable
from reportgen.models.host.environment import environment_of

_KNOWN_PACKAGES = frozenset(
    {"sklearn", "imblearn", "category_encoders", "xgboost", "lightgbm", "catboost"}
    | {"statsmodels", "glum", "optbinning"}
)
_BEHAVIOUR = frozenset({"predict", "predict_proba", "decision_function", "transform"})


def package_of(obj: Any) -> str | None:
    """The known package whose behaviour `obj` has, if any."""
    line = _lineage(obj.__class__)
    return line[0][0] if line else None


def is_a(obj: Any, *class_names: str) -> bool:
    """Whether `obj` behaves as one of these classes of a known package."""
    return any(name in class_names for _, name in _lineage(obj.__class__))


@cache
def _lineage(cls: type) -> tuple[tuple[str, str], ...]:
    """Empty for a class that overrides a library's behaviour: nothing known of the library then holds."""
    line = []
    for base in cls.__mro__:
        package = base.__module__.partition(".")[0]
        if package in _KNOWN_PACKAGES:
            line.append((package, base.__name__))
        elif _BEHAVIOUR & vars(base).keys():
            return ()
    return tuple(line)


def stored_names(estimator: Any) -> list[str] | None:
    names = getattr(
        estimator, "variable_names" if is_a(estimator, "BinningProcess") else "feature_names_in_", None
    )
    if names is None or not all(isinstance(name, str) for name in names):
        return None
    return [str(name) for name in names]


def names_with_spaces(wrapper: Any) -> list[str] | None:
    """An ensemble copies its first member's names, and LightGBM has turned their spaces into underscores."""
    own = stored_names(wrapper)
    if not own or "_" not in "".join(own):
        return own
    others = (names for part in nested([wrapper]) if (names := stored_names(part)) and names != own)
    return next((names for names in others if [name.replace(" ", "_") for name in names] == own), own)


def stored_width(estimator: Any) -> int | None:
    return int(getattr(estimator, "n_features_in_", None) or 0) or None


def check_fitted(estimator: Any) -> None:
    match package_of(estimator):
        case "sklearn" | "imblearn":
            is_fitted = environment_of(estimator).run(portable.is_fitted, estimator)
        case "catboost":
            is_fitted = estimator.is_fitted()
        case _:  # others need not mark themselves as fitted
            is_fitted = not is_a(estimator, "XGBModel", "LGBMModel") or estimator.__sklearn_is_fitted__()
    if not is_fitted:
        raise ModelError(f"The {type(estimator).__name__} is not fitted. Call `fit` before saving the model.")


def nested(objects: Iterable[Any], methods: Iterable[str] = ("predict",)) -> list[Any]:
    """Every estimator and transformer among these or inside them, each once.

    An object of no known package counts if it has one of the `methods`.
    """
    found: dict[int, Any] = {}
    waiting = list(objects)
    while waiting:
        each = waiting.pop()
        if id(each) in found:
            continue
        if isinstance(each, list | tuple) or (isinstance(each, np.ndarray) and each.dtype == object):
            found[id(each)] = None
            waiting.extend(each.flat if isinstance(each, np.ndarray) else each)
        elif not isinstance(each, type) and (
            package_of(each) or any(hasattr(type(each), name) for name in methods)
        ):
            found[id(each)] = each
            waiting.extend(getattr(each, "__dict__", {}).values())
    return [each for each in found.values() if each is not None]


def changed(estimator: Any, /, *without: str, **attributes: Any) -> Any:
    """A shallow copy: the user's object is never altered."""
    return environment_of(estimator).run(portable.changed, estimator, attributes, without)
