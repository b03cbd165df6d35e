"""An object of the host, as one here. Its class has the real one's names and bases, and none of its code."""

import builtins
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

import numpy as np

from reportgen.models.host import server

# Other such names are how Python and NumPy ask what an object here can do.
_PASSED_ON = ("__name__", "__version__", "__sklearn_is_fitted__")
_ABSENT = object()
# Errors that are no refusal of some rows, and do not descend from a built-in one that says so.
_NO_ANSWER = {"TimeoutExpired": TimeoutError, "BrokenExecutor": BrokenExecutor}


class Owner(Protocol):
    returned: Any  # references that are no longer held

    def ask(self, module: str, function: str, *arguments: Any) -> Any: ...


@dataclass
class Reference:
    owner: Owner
    key: int
    times: int = 0  # that the host has given it
    attributes: dict[str, Any] = field(default_factory=dict)  # a fitted model does not change


class StandIn:
    __slots__ = ("__weakref__", "_reference_")
    _reference_: Reference

    def __init__(self, reference: Reference) -> None:
        object.__setattr__(self, "_reference_", reference)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in _PASSED_ON:
            raise AttributeError(name)
        return _attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _ask(self, "builtins", "setattr", name, value)
        self._reference_.attributes.clear()

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return _attribute(self, "__dict__")

    def __repr__(self) -> str:
        return str(_ask(self, "builtins", "repr"))

    def __str__(self) -> str:
        return str(_ask(self, "builtins", "str"))

    def __del__(self) -> None:
        reference = self._reference_
        reference.owner.returned.append((reference.key, reference.times))


def _ask(obj: StandIn, module: str, function: str, *arguments: Any) -> Any:
    return obj._reference_.owner.ask(module, function, obj, *arguments)


def _attribute(obj: StandIn, name: str) -> Any:
    known = obj._reference_.attributes
    if name not in known:
        try:
            known[name] = _ask(obj, "builtins", "getattr", name)
        except AttributeError:
            known[name] = _ABSENT
    if known[name] is _ABSENT:
        raise AttributeError(f"{type(obj).__name__!r} object has no attribute {name!r}")
    return known[name]


def _equals(obj: StandIn, other: Any) -> Any:
    is_comparable = isinstance(other, StandIn | str | int | float)
    return obj is other or (_ask(obj, "operator", "eq", other) if is_comparable else NotImplemented)


def _as_array(obj: StandIn, dtype: Any = None, copy: bool | None = None) -> Any:
    return np.asarray(_ask(obj, "numpy", "asarray"), dtype)


def _call(obj: StandIn, /, *arguments: Any, **named: Any) -> Any:
    return _ask(obj, server.__name__, "call", arguments, named)


def _passed_to(module: str, function: str) -> Callable[..., Any]:
    return lambda obj, *arguments: _ask(obj, module, function, *arguments)


def _items(obj: StandIn) -> Any:
    return iter(_ask(obj, "builtins", "list"))


_SPECIAL: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": _passed_to("operator", name) for name in ("getitem", "contains")},
    **{f"__{name}__": _passed_to("builtins", name) for name in ("len", "bool", "hash", "float")},
    "__call__": _call,
    "__iter__": _items,
    "__eq__": _equals,
    "__array__": _as_array,
}


def _member(name: str) -> Any:
    """A method such as `predict_proba` may be there for some instances only, so each is asked."""
    return _SPECIAL.get(name) or property(lambda obj: _attribute(obj, name))


@cache
def class_like(lineage: tuple[tuple[str, str, tuple[str, ...]], ...]) -> type[StandIn]:
    """From each of the real class's bases in turn: its module, its name, and the methods that it defines."""
    if not lineage:
        return StandIn
    module, name, methods = lineage[0]
    members = {"__module__": module, "__slots__": (), **{method: _member(method) for method in methods}}
    return type(name, (class_like(lineage[1:]),), members)


def error_like(causes: list[tuple[list[str], str, str | None]]) -> BaseException:
    """The host's error, with its name, its text, its built-in kind and its causes."""
    (names, text, module), *behind = causes
    known = (_NO_ANSWER.get(name) or getattr(builtins, name, None) for name in names)
    kinds = (kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception | SystemExit))
    base = next((kind for kind in kinds if not issubclass(kind, BaseExceptionGroup)), Exception)
    kind: Any = type(names[0], (base,), {"__str__": lambda _: text})
    error: BaseException = kind.__new__(kind)
    if isinstance(error, ImportError):
        error.name = module
    error.__cause__ = error_like(behind) if behind else None
    return error
