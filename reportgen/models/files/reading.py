"""Reading and hashing what the config names as its model: a file, an MLflow directory or a callable."""

import hashlib
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from reportgen.common.digests import file_sha256, joint_sha256
from reportgen.common.errors import ModelError
from reportgen.common.run_scope import once
from reportgen.common.stores import local_copy
from reportgen.common.trust import require_trust
from reportgen.config import ModelConfig
from reportgen.config.model import is_in_registry
from reportgen.models import portable
from reportgen.models.failures import failing_as
from reportgen.models.files.formats import Loaded, load_content
from reportgen.models.files.imports import CodeFolder, importing_from
from reportgen.models.files.mlflow import MANIFEST, load_directory, saved_code
from reportgen.models.files.own_code import forget_edited, hash_modules, hash_own_code
from reportgen.models.files.registry import fetch
from reportgen.models.host.environment import Environment, Host, code_folders, environment_of

T = TypeVar("T")


_HOSTS_LIBRARIES = ["numpy", "scipy", "pandas", "sklearn", "xgboost", "lightgbm", "catboost", "statsmodels"]


def _located(place: Path | str) -> tuple[Path, str | None]:
    """Its path on this machine, and its name in the card if that is not the file's."""
    if isinstance(place, Path):
        return place, None
    if is_in_registry(place):
        return once(place, lambda: fetch(place))
    return local_copy(place, "model.path", ModelError), None


def load_path(place: Path | str, pinned: str | None, where: Environment, *, trust: bool) -> Loaded:
    """Each file is read once, so that the bytes hashed are the bytes loaded."""
    path, address = _located(place)
    files = _each_file(path, Path.read_bytes)
    sha256 = _joint_hash({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})
    if pinned and pinned.lower() != sha256:
        raise ModelError(
            f"{address or path.name} has the SHA-256 {sha256}, but `model.sha256` is {pinned.lower()}. "
            "Restore the file, or update the key if the change is intended."
        )
    if "" in files:
        loaded = _with_code(lambda: load_content(path.name, files[""], where, trust=trust), where, None)
    else:
        folder = _saved_folder(path, files[MANIFEST]) if trust and not where.is_host else None
        if where.is_host and (code := saved_code(path, files[MANIFEST])):
            where.run(portable.import_first_from, str(code.absolute()))
        loaded = _with_code(lambda: load_directory(path, files, where, trust=trust), where, folder)
    return replace(loaded, sha256=sha256, source=address or loaded.source)


def load_callable(name: str, folder: Path, where: Environment, *, trust: bool) -> Loaded:
    require_trust(trust, f"`model.callable` imports {name}, which runs its code")
    remedy = "Put its module beside the config file" + ("." if where.is_host else " or on PYTHONPATH.")
    with (
        failing_as(f"`model.callable` {name} cannot be imported", remedy),
        warnings.catch_warnings(action="ignore"),
    ):
        return _with_code(
            lambda: Loaded(where.run(portable.resolve_name, name), name, "callable", trusted=True),
            where,
            None if where.is_host else CodeFolder(folder, is_saved=False),
            named=[name.partition(":")[0]],
        )


def _with_code(
    load: Callable[[], Loaded], where: Environment, folder: CodeFolder | None, named: Iterable[str] = ()
) -> Loaded:
    forget_edited()
    with importing_from(folder):
        loaded = load()
        own = loaded.obj if environment_of(loaded.obj) is where else None  # not our wrapper of a pyfunc
        code = where.run(hash_own_code, own, list(named)) if loaded.trusted else {}
    # MLflow imports a model's script, which its directory's hash covers, under a random name.
    code = {name: sha256 for name, sha256 in code.items() if not name.startswith("code_model_")}
    if isinstance(where, Host):
        versions = where.run(portable.versions, _HOSTS_LIBRARIES, False)
        versions = {name.replace("sklearn", "scikit-learn"): each for name, each in versions.items()}
        loaded, where.process.doing = replace(loaded, trusted=True, environment=versions), "running the model"
    return replace(loaded, code=code, folder=folder)


def _saved_folder(path: Path, manifest: bytes) -> CodeFolder | None:
    code = saved_code(path, manifest)
    return None if code is None else CodeFolder(code, is_saved=True)


def current_code(stated: ModelConfig, modules: Iterable[str] | None) -> dict[str, str | None]:
    """The hashes that these modules of the model have now, without running any. None if one is not found."""
    if not (modules := list(modules or ())):
        return {}
    folders = [
        CodeFolder(each, is_saved=False) for each in code_folders(stated) if stated.callable or stated.python
    ]
    if stated.path is not None and (manifest := _located(stated.path)[0] / MANIFEST).is_file():
        folders = [*filter(None, [_saved_folder(manifest.parent, manifest.read_bytes())]), *folders]
    found: dict[str, str | None] = {}
    for folder in (*folders, None):
        with importing_from(folder):
            found = {name: found.get(name) or sha256 for name, sha256 in hash_modules(modules).items()}
    return found


def model_sha256(stated: ModelConfig) -> str | None:
    """The hash that the card records, without loading anything. None unless the model is a path."""
    return None if stated.path is None else _joint_hash(_each_file(_located(stated.path)[0], file_sha256))


def _each_file(path: Path, read: Callable[[Path], T]) -> dict[str, T]:
    """A directory's files by their path inside it, or a lone file under the empty name."""
    try:
        if not path.is_dir():
            if path.exists() and not path.is_file():
                raise ModelError(f"`model.path` names {path.name}, which is not a regular file.")
            return {"": read(path)}
        if not (path / MANIFEST).is_file():
            raise ModelError(
                f"`model.path` names the folder {path.name}, which has no {MANIFEST} file. "
                "Name the model's file, or an MLflow model directory."
            )
        return {file.relative_to(path).as_posix(): read(file) for file in _files_in(path)}
    except FileNotFoundError:
        raise ModelError(
            f"The model file {path.name} does not exist. `model.path` is relative to the config file."
        ) from None
    except OSError as error:
        raise ModelError(f"The model {path.name} cannot be read: {error.strerror}.") from None


def _files_in(folder: Path) -> list[Path]:
    entries = [entry for entry in folder.rglob("*") if "__pycache__" not in entry.relative_to(folder).parts]
    for entry in entries:
        if not entry.resolve().is_relative_to(folder.resolve()):
            raise ModelError(
                f"{folder.name}/{entry.name} links outside the model's directory. Copy the file in."
            )
    return [entry for entry in entries if entry.is_file()]


def _joint_hash(hashes: dict[str, str]) -> str:
    return hashes[""] if "" in hashes else joint_sha256(hashes)
