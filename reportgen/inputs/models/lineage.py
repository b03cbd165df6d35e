"""Recognising a library's classes without importing the library."""

from functools import cache
from typing import Any

_KNOWN_PACKAGES = frozenset({"sklearn", "imblearn", "category_encoders", "xgboost", "lightgbm", "catboost"})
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
    names = getattr(estimator, "feature_names_in_", None)
    is_text = names is not None and all(isinstance(name, str) for name in names)
    return [str(name) for name in names] if is_text and names is not None else None


def stored_width(estimator: Any) -> int | None:
    return int(getattr(estimator, "n_features_in_", None) or 0) or None
