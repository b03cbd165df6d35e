"""Which of the user's own modules a model runs, and their hashes. A pickle holds only their names.

This module also runs in a host, so it keeps to Python 3.8 and imports nothing of ours.
"""

from __future__ import annotations

import ast
import dis
import gc
import hashlib
import importlib
import logging
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = frozenset({str, bytes, int, float, bool, type(None)})
_IMPORTERS = ("import_module", "__import__")

# As each module stood when a model was last loaded with it.
_loaded: dict[str, str] = {}


def hash_own_code(obj: Any, named: Iterable[str] = ()) -> dict[str, str]:
    """By name, the user's modules that `obj` comes from or that are `named`, and all that those import."""
    hashes: dict[str, str] = {}
    tried: set[str] = set()
    visited: dict[int, Any] = {}
    waiting = [*named, *_modules_behind(obj, visited)]
    while waiting:
        name = waiting.pop()
        if not name or name in tried:
            continue
        tried.add(name)
        waiting.append(name.rpartition(".")[0])
        if (spec := _locate(name)) is None or (source := _source(spec)) is None:
            continue
        hashes[name] = hashlib.sha256(source).hexdigest()
        waiting += _imports_in(source, spec)
        # It may have loaded another model as it was imported.
        held = getattr(sys.modules.get(name), "__dict__", {})
        waiting += _modules_behind([value for key, value in held.items() if key[:2] != "__"], visited)
    _loaded.update({name: sha256 for name, sha256 in hashes.items() if name in sys.modules})
    return dict(sorted(hashes.items()))


def hash_modules(names: Iterable[str]) -> dict[str, str | None]:
    """As their files stand, without running any. None for one that is not found."""
    sources = {name: _source(spec) if (spec := _locate(name)) else None for name in names}
    return {
        name: None if text is None else hashlib.sha256(text).hexdigest() for name, text in sources.items()
    }


def forget_edited() -> None:
    """Python would go on running the old code of an edited module, under the hash of the new."""
    held = {name: sha256 for name, sha256 in _loaded.items() if name in sys.modules}
    if hash_modules(held) != held:
        for name in held:
            del sys.modules[name]
    _loaded.clear()
    _loaded.update({name: sha256 for name, sha256 in held.items() if name in sys.modules})
    importlib.invalidate_caches()


def is_own(spec: ModuleSpec) -> bool:
    """Neither installed nor part of Python."""
    if not spec.has_location or spec.name.partition(".")[0] in ("reportgen", "__main__"):
        return False
    file = Path(str(spec.origin))
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return not is_installed and Path(sysconfig.get_path("stdlib")) not in file.parents


def search(name: str) -> ModuleSpec | None:
    """Where a top-level module would be imported from, were it not imported yet."""
    specs = (finder.find_spec(name, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    return next(filter(None, specs), None)


def _locate(name: str) -> ModuleSpec | None:
    """`importlib.util.find_spec` would run the packages above the module."""
    if name in sys.modules:
        return None if name == "__main__" else getattr(sys.modules[name], "__spec__", None)
    package, _, last = name.rpartition(".")
    if not package:
        return search(name)
    above = _locate(package)
    # By its last part, since a namespace package looks for the one above it in `sys.modules`.
    spec = above and PathFinder.find_spec(last, list(above.submodule_search_locations or ()))
    if spec:
        spec.name = name
    return spec


def _source(spec: ModuleSpec) -> bytes | None:
    with suppress(OSError):
        if is_own(spec):
            read = getattr(spec.loader, "get_data", lambda file: Path(file).read_bytes())  # as from a zip
            return bytes(read(spec.origin))
    return None


def _imports_in(source: bytes, spec: ModuleSpec) -> Iterator[str]:
    """Those inside functions too, which have not run yet."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # compiled code
        return
    for node in ast.walk(tree):
        with suppress(ImportError):  # a relative import that leads nowhere
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = resolve_name("." * node.level + (node.module or ""), spec.parent)
                yield from (f"{package}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Call) and node.args and isinstance(first := node.args[0], ast.Constant):
                called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
                if called in _IMPORTERS and isinstance(first.value, str):
                    yield resolve_name(first.value, spec.parent)


def _modules_behind(root: Any, visited: dict[int, Any]) -> set[str]:
    """Where the classes and functions come from that an object holds, at any depth."""
    names: set[Any] = set()
    waiting = [root]
    while waiting:
        each = waiting.pop()
        kind = type(each)
        if kind in _PLAIN or id(each) in visited or issubclass(kind, (FrameType, logging.Logger)):
            continue
        visited[id(each)] = each
        if issubclass(kind, ModuleType):
            names.add(each.__name__)
        elif kind is CodeType:
            names.update(step.argval for step in dis.get_instructions(each) if step.opname == "IMPORT_NAME")
            waiting += each.co_consts
        elif kind is FunctionType:
            waiting += [each.__closure__, each.__defaults__, each.__kwdefaults__, vars(each)]
            if _is_imported(each):
                names.add(each.__module__)
            else:
                waiting += [each.__code__, *map(each.__globals__.get, each.__code__.co_names)]
        elif issubclass(kind, type):
            waiting += each.__bases__
            if _is_imported(each):
                names.add(each.__module__)
            else:
                waiting += vars(each).values()
        elif issubclass(kind, np.ndarray):
            waiting += each.ravel().tolist() if each.dtype == object else ()
        else:
            waiting += [kind, *gc.get_referents(each)]
    return {name for name in names if isinstance(name, str)}


def _is_imported(defined: Any) -> bool:
    """False for what cloudpickle stored whole, whose code is in the model's file."""
    module = sys.modules.get(defined.__module__)
    if module is None or defined.__module__ == "__main__":
        return False
    return isinstance(defined, type) or defined.__globals__ is getattr(module, "__dict__", None)
