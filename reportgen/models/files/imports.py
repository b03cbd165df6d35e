"""Importing a model's own code from its folder, apart from any other module of the same name."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from reportgen.models.files.own_code import is_own, search
from reportgen.models.shared_context import SharedContext

_import_system = SharedContext()


class CodeFolder:
    """Its modules are importable only in `importing_from`, and leave no trace in `sys.modules` or `sys.path`.

    A model may import as it predicts, so every call of it needs this, not just the loading.
    """

    def __init__(self, folder: Path, *, is_saved: bool) -> None:
        """Code saved with a model comes first. A config's folder hides no installed library."""
        self._folder = str(folder.resolve())
        self._path = [self._folder, *sys.path] if is_saved else [*sys.path, self._folder]
        self._names = {
            name
            for name in _module_names(folder) - sys.stdlib_module_names - {"reportgen", "__main__"}
            if is_saved or (other := search(name)) is None or not other.has_location or is_own(other)
        }
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def swapped_in(self) -> Iterator[None]:
        outer_path, sys.path = sys.path, self._path
        names = self._names | self._modules.keys()
        hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if _within(name, names)}
        before = set(sys.modules)
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._modules = {
                name: sys.modules.pop(name)
                for name in set(sys.modules) - before
                if _within(name, names) or self._holds(getattr(sys.modules[name], "__spec__", None))
            }
            sys.modules.update(hidden)
            self._path, sys.path = sys.path, outer_path

    def _holds(self, spec: ModuleSpec | None) -> bool:
        """As it does a module from a subfolder that the model's code put on the path."""
        return spec is not None and is_own(spec) and Path(str(spec.origin)).is_relative_to(self._folder)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        if not _within(name, self._names):
            return None
        spec = PathFinder.find_spec(name, [self._folder, *sys.path] if path is None else path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FromSource(name, spec.loader.path)
        return spec


def importing_from(folder: CodeFolder | None) -> AbstractContextManager[None]:
    """Threads that run one model share its folder. Another model waits for its turn."""
    return nullcontext() if folder is None else _import_system.held(folder.swapped_in, folder)


class _FromSource(SourceFileLoader):
    """Cached bytecode is in no hash, so it is neither read nor written."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _within(module: str, names: set[str]) -> bool:
    return module in names or module.partition(".")[0] in names


def _module_names(folder: Path) -> set[str]:
    files = (
        file for pattern in ("*.py", "*.so", "*.pyd", "*/*.py", "*/*/*.py") for file in folder.glob(pattern)
    )
    return {file.relative_to(folder).parts[0].partition(".")[0] for file in files} - {""}
