"""MLflow model directories, read without MLflow where they hold a native flavour."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from reportgen.common.errors import ModelError
from reportgen.common.trust import require_trust
from reportgen.models.failures import failing_as
from reportgen.models.files.formats import Loaded, load_content, require_package
from reportgen.models.host.environment import Environment
from reportgen.models.signature import Signature, read_signature

MANIFEST = "MLmodel"

# The pyfunc flavour of these returns labels, so the model's own file is loaded. Each names it by this key.
_FILE_KEYS = {
    "sklearn": "pickled_model",
    **dict.fromkeys(("xgboost", "lightgbm", "catboost", "statsmodels"), "data"),
}


def load_directory(folder: Path, files: dict[str, bytes], where: Environment, *, trust: bool) -> Loaded:
    """`files` holds the directory's content, as it was hashed."""
    name, flavour, signature = _read_manifest(folder, files[MANIFEST])
    if name not in _FILE_KEYS:
        return _pyfunc(folder, signature, where, trust)
    inner = _inside(flavour.get(_FILE_KEYS[name]))
    if inner not in files:
        raise ModelError(
            f"{folder.name}/{MANIFEST} names a model file that is not in its directory. Copy it whole."
        )
    # Its list of trusted types is the sender's word, so it is ignored.
    loaded = load_content(f"{folder.name}/{inner}", files[inner], where, trust=trust)
    return replace(loaded, source=folder.name, format=f"MLflow, {loaded.format}", signature=signature)


def saved_code(folder: Path, manifest: bytes) -> Path | None:
    """The folder of code that was saved with the model, if there is one."""
    written = _read_manifest(folder, manifest)[1].get("code")
    if not written:
        return None
    code = folder / _inside(written)
    if not code.is_dir() or not code.resolve().is_relative_to(folder.resolve()):
        raise ModelError(f"{folder.name}/{MANIFEST} names code that is not in its directory. Copy it whole.")
    return code


def _read_manifest(folder: Path, content: bytes) -> tuple[str, dict[str, Any], Signature]:
    """The flavour to load, its settings, and the signature."""
    with failing_as(f"{folder.name}/{MANIFEST} cannot be read", "Save the model again with MLflow."):
        manifest = yaml.safe_load(content)
        flavours = manifest["flavors"]
        name = next((name for name in _FILE_KEYS if name in flavours), "python_function")
        signature = read_signature((manifest.get("signature") or {}).get("inputs"))
        return name, dict(flavours.get(name, {})), signature


def _inside(written: Any) -> str:
    return PurePosixPath(str(written)).as_posix()


def _pyfunc(folder: Path, signature: Signature, where: Environment, trust: bool) -> Loaded:
    require_trust(trust, f"{folder.name} is an MLflow pyfunc model, which runs its own code")
    require_package("mlflow", folder.name, where)
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    with failing_as(f"MLflow cannot load {folder.name}", "Install what its requirements.txt lists."):
        model = where.module("mlflow.pyfunc").load_model(str(folder.resolve()))

    def predict(rows: Any) -> Any:
        return model.predict(signature.enforced(rows))

    return Loaded(predict, folder.name, "MLflow, pyfunc", trusted=True, signature=signature)
