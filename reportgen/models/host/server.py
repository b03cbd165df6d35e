"""What the host runs: it calls the functions that it is asked to. Python 3.8 and NumPy, nothing more."""

from __future__ import annotations

import os
import queue
import sys
import threading
import traceback
import warnings
from contextlib import nullcontext
from functools import lru_cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from reportgen.models.host.wire import READY, dumps, loads, receive, send

# A stand-in's class has whichever of these the real one has.
METHODS = (
    *("predict", "predict_proba", "decision_function", "transform"),
    *("__call__", "__getitem__", "__len__", "__iter__", "__contains__", "__bool__"),
    *("__eq__", "__hash__", "__float__", "__array__"),
)
_INSTALLED = ("site-packages", "dist-packages")


class _Lent:
    """The objects that the other side refers to. Each is kept until all its references are given back."""

    def __init__(self) -> None:
        self._objects: dict[int, list[Any]] = {}
        self._lock = threading.Lock()

    def refer(self, obj: Any) -> tuple[Any, ...]:
        with self._lock:
            self._objects.setdefault(id(obj), [obj, 0])[1] += 1
        return id(obj), _lineage(cast(Any, type(obj)))

    def resolve(self, key: int) -> Any:
        return self._objects[key][0]

    def take_back(self, key: int, references: int) -> None:
        with self._lock:
            self._objects[key][1] -= references
            if not self._objects[key][1]:
                del self._objects[key]


@lru_cache(maxsize=None)
def _lineage(kind: type) -> tuple[Any, ...]:
    return tuple(
        (str(base.__module__), base.__name__, tuple(name for name in METHODS if name in vars(base)))
        for base in kind.__mro__[:-1]
    )


def causes(error: BaseException | None) -> list[tuple[Any, ...]]:
    """An error and those behind it: the names of its classes, its text, and the module that it lacks."""
    seen: list[BaseException] = []
    while error is not None and not any(error is other for other in seen):
        seen.append(error)
        error = error.__cause__ or error.__context__
    return [
        (
            [base.__name__ for base in type(each).__mro__],
            str(each),
            each.name if isinstance(each, ImportError) else None,
        )
        for each in seen
    ]


def call(function: Any, arguments: Any, keywords: Any) -> Any:
    return function(*arguments, **keywords)


def serve(requests: IO[bytes], answers: IO[bytes], folders: list[str]) -> None:
    """`folders` may hold the model's own modules."""
    sys.path += folders
    _keep_own_code_in_source()
    warnings.simplefilter("ignore")
    lent, sending, idle = _Lent(), threading.Lock(), threading.Lock()
    waiting: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()

    def answered(request: bytes) -> bytes:
        try:
            returned, module, name, arguments = loads(request, lent.resolve)
            for key, references in returned:
                lent.take_back(key, references)
            joblib = sys.modules.get("joblib")
            with np.errstate(all="ignore"), joblib.parallel_backend(
                "sequential"
            ) if joblib else nullcontext():
                return dumps((None, getattr(import_module(module), name)(*arguments)), lent.refer)
        except BaseException as error:
            if os.environ.get("REPORTGEN_DEBUG") and not isinstance(error, AttributeError):
                traceback.print_exc()
            return dumps((causes(error), None), lent.refer)

    def reply(number: int, answer: bytes) -> None:
        with sending:
            send(answers, number, answer)

    def listen() -> None:
        """A request goes to the main thread, which some libraries insist on, unless that is busy."""
        try:
            while True:
                number, request = receive(requests)
                if idle.acquire(blocking=False):
                    waiting.put((number, request))
                else:
                    threading.Thread(
                        target=lambda n, r: reply(n, answered(r)), args=(number, request)
                    ).start()
        finally:  # the pipe closed, so reportgen is gone
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    answers.write(b"\n" + READY)
    answers.flush()
    while True:
        number, request = waiting.get()
        answer = answered(request)
        idle.release()
        reply(number, answer)


def _keep_own_code_in_source() -> None:
    """Cached bytecode is in no hash, so of the user's own modules it is neither read nor written."""
    cached, standard = SourceFileLoader.get_code, str(Path(os.__file__).parent) + os.sep

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if loader.path.startswith(standard) or any(part in loader.path for part in _INSTALLED):
            return cached(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
