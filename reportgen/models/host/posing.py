"""A host's scikit-learn trees in the guise of this process's, which is how treelite knows them."""

from importlib import import_module
from typing import Any

import numpy as np

from reportgen.models.host.stand_ins import StandIn


def as_local(obj: Any) -> Any:
    if isinstance(obj, list) or (isinstance(obj, np.ndarray) and obj.dtype == object):
        return list(map(as_local, obj))
    return _Posing(obj) if isinstance(obj, StandIn) else obj


class _Posing:
    def __init__(self, real: StandIn) -> None:
        self._real = real

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        name = type(self._real).__name__
        module = "sklearn.dummy" if name.startswith("Dummy") else "sklearn.ensemble"
        return getattr(import_module(module), name, _Posing)

    def __getattr__(self, name: str) -> Any:
        if name == "missing_go_to_left" and not hasattr(self._real, name):  # before 1.3 trees took no NaN
            return np.zeros(self._real.node_count, np.uint8)
        value = getattr(self._real, name)
        return as_local(value) if name in ("estimators_", "tree_", "init_") else value
