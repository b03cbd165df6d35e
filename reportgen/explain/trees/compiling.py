"""How kernels are compiled, and where they are kept."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from reportgen.common.caches import private_folder
from reportgen.core import forest

_Function = TypeVar("_Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
# Kernels allocate nothing, so `_nrt` leaves out numba's counting of references, with which Tree SHAP takes
# half as long again. All functions must agree on it. It is private: should numba drop it, compiling fails
# within the route's check, and the model is scored by its own code.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def cache_folder() -> Path | None:
    # numba notices a change to a kernel's own file, but not to the files of what it uses.
    sources = b"".join(path.read_bytes() for path in (*sorted(_PACKAGE.glob("*.py")), Path(forest.__file__)))
    chosen = [Path(folder)] if (folder := os.environ.get("NUMBA_CACHE_DIR")) else []
    name = f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}"
    return private_folder(name, [*chosen, _PACKAGE / "__pycache__"])


_FOLDER = cache_folder()


def kernel(function: _Function) -> _Function:
    """Compile on the first call, or load from the disk. Runs without the GIL, and checks no bounds."""
    compiled = uncached = numba.njit(**_OPTIONS)(function)
    if _FOLDER is not None:
        # numba reads the setting here and now, so other code keeps its own cache.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
        try:
            compiled = numba.njit(cache=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = theirs

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except Exception:
            # A kernel raises nothing once it runs. A damaged file or a full disk costs a compilation.
            compiled = uncached
            _empty_cache()
            return uncached(*arguments)

    return cast(_Function, call)


def inlined(function: _Function) -> _Function:
    """Compile into the kernels that call it. Python cannot, which spares much of the compiling."""
    return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def has_empty_cache() -> bool:
    return _FOLDER is not None and not any(_FOLDER.rglob("*.nbi"))


def _empty_cache() -> None:
    with suppress(OSError):
        for file in _FOLDER.rglob("*.nb[ic]") if _FOLDER else ():
            file.unlink(missing_ok=True)
