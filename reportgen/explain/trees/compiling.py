"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from reportgen.explain.trees.cache import cache_folder

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing. Without numba's runtime they count no references either, which threads
# that share arrays would contend for.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_FOLDER = cache_folder()


class _Cache(FunctionCache):  # type: ignore[misc]
    """A damaged file or a full disk costs a compilation, not the card."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which takes ten times as long as the loading.
        try:
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: _Function) -> _Function:
    """Compile on the first call, or load from the disk. Runs without the GIL, and checks no bounds."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if _FOLDER is not None:
        # numba reads the setting here and now, so other code keeps its own cache.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
        try:
            compiled._cache = _Cache(function)
        finally:
            numba.config.CACHE_DIR = theirs
    return cast(_Function, compiled)


def part(function: _Function) -> _Function:
    """Compile into the kernels that call it."""
    return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
