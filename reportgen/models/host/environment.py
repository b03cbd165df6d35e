"""Where a model's libraries are: in this process, or in the interpreter of `model.python`."""

import os
import shutil
import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from reportgen.common.errors import ModelError
from reportgen.common.run_scope import at_end
from reportgen.common.trust import require_trust
from reportgen.config import ModelConfig
from reportgen.models.host import wire
from reportgen.models.host.process import Process
from reportgen.models.host.stand_ins import Reference, StandIn, class_like, error_like

T = TypeVar("T")


class Environment:
    """This process."""

    is_host = False

    def module(self, name: str) -> Any:
        return import_module(name)

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """A function of `portable`, of `own_code` or of the standard library."""
        return function(*arguments)


HERE = Environment()


class Host(Environment):
    """It starts when it is first asked, and ends with the run, or else with the last of its objects."""

    is_host = True

    def __init__(self, stated: ModelConfig, jobs: int) -> None:
        self._stated, self._jobs = stated, jobs
        self._stand_ins: weakref.WeakValueDictionary[int, StandIn] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()
        self.returned: deque[tuple[int, int]] = deque()

    @cached_property
    def process(self) -> Process:
        stated = self._stated
        process = Process(_interpreter(stated), code_folders(stated), self._jobs, stated.timeout)
        process.doing = "loading the model"
        at_end(weakref.finalize(self, process.close))
        return process

    def close(self) -> None:
        if "process" in vars(self):
            self.process.close()

    def module(self, name: str) -> Any:
        return self.ask("importlib", "import_module", name)

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        return cast(T, self.ask(function.__module__, function.__name__, *arguments))

    def ask(self, module: str, function: str, *arguments: Any) -> Any:
        returned = []
        with suppress(IndexError):
            while True:
                returned.append(self.returned.popleft())
        request = wire.dumps((returned, module, function, arguments), self._refer)
        causes, answer = wire.loads(self.process.ask(request), self._resolve)
        if causes:
            raise error_like(causes)
        return answer

    def _refer(self, obj: Any) -> int:
        if environment_of(obj) is not self:
            raise TypeError(f"a {type(obj).__name__} cannot be given to the interpreter of `model.python`")
        return int(obj._reference_.key)

    def _resolve(self, reference: tuple[int, Any]) -> StandIn:
        key, lineage = reference
        with self._lock:
            if (found := self._stand_ins.get(key)) is None:
                found = self._stand_ins[key] = class_like(lineage)(Reference(self, key))
            found._reference_.times += 1
        return found


def environment_for(stated: ModelConfig, jobs: int, *, trust: bool) -> Environment:
    if stated.python is None:
        return HERE
    require_trust(trust, "`model.python` names a program to run")
    return Host(stated, jobs)


def environment_of(obj: Any) -> Environment:
    return cast(Host, obj._reference_.owner) if isinstance(obj, StandIn) else HERE


def beside(obj: Any, module: str) -> Any:
    """A library, in the environment that holds `obj`."""
    return environment_of(obj).module(module)


def code_folders(stated: ModelConfig) -> list[Path]:
    """Where a host looks for the model's own modules, after its installed ones."""
    return list(
        dict.fromkeys([stated.folder, *([stated.path.parent] if isinstance(stated.path, Path) else [])])
    )


def _interpreter(stated: ModelConfig) -> Path:
    """No link is followed: a virtual environment's interpreter is a link to one that lacks its packages."""
    assert stated.python is not None
    path = stated.python
    if path.is_dir():
        inside = (path / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
        path = next(filter(os.path.lexists, inside), path)
    elif not os.path.lexists(path) and path.parent == stated.folder:
        path = Path(shutil.which(path.name) or path)
    if not path.is_file():
        found = "is a folder without bin/python" if path.is_dir() else "does not exist"
        raise ModelError(
            f"`model.python` names {path.name}, which {found}. Name the interpreter of the model's "
            "environment, such as .venv/bin/python. The path is relative to the config file."
        )
    return path.absolute()
