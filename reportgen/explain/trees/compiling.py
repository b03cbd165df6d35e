"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from reportgen.explain.trees.cache import cache_folder

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing. Without numba's runtime they count no references either, which threads
# that share arrays would contend for.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_FOLDER = cache_folder()


def kernel(function: _Function) -> _Function:
    """Compile on the first call, or load from the disk. Runs without the GIL, and checks no bounds."""
    # numba reads the setting here and now, so other code keeps its own cache.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
    try:
        return cast(_Function, numba.njit(nogil=True, cache=_FOLDER is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def part(function: _Function) -> _Function:
    """Compile into the kernels that call it."""
    return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
