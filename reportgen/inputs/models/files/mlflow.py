"""MLflow model directories, read without MLflow where they hold a native flavour."""

import json
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from reportgen.errors import ModelError
from reportgen.inputs.models.columns import ColumnSpec
from reportgen.inputs.models.failures import failing_as
from reportgen.inputs.models.files.formats import Loaded, load_content, require_package
from reportgen.trust import require_trust

MANIFEST = "MLmodel"

# The pyfunc flavour of these returns labels, so the model's own file is loaded. Each names it by this key.
_FILE_KEYS = {"sklearn": "pickled_model", "xgboost": "data", "lightgbm": "data", "catboost": "data"}
_TYPES = {
    "double": ColumnSpec("numeric", whole=False),
    "float": ColumnSpec("numeric", whole=False),
    "long": ColumnSpec("numeric", whole=True),
    "integer": ColumnSpec("numeric", whole=True),
    "datetime": ColumnSpec("date"),
    "string": ColumnSpec("categorical"),
}


def load_directory(folder: Path, files: dict[str, bytes], *, trust: bool) -> Loaded:
    """`files` holds the directory's content, as it was hashed."""
    with failing_as(f"{folder.name}/{MANIFEST} cannot be read", "Save the model again with MLflow."):
        manifest = yaml.safe_load(files[MANIFEST])
        flavours = {name: dict(entry) for name, entry in manifest["flavors"].items()}
        signature = _signature(manifest.get("signature") or {})
    native = next((name for name in _FILE_KEYS if name in flavours), None)
    if native is None:
        return replace(_pyfunc(folder, trust), signature=signature)
    inner = _inside(flavours[native].get(_FILE_KEYS[native]))
    if inner not in files:
        raise ModelError(
            f"{folder.name}/{MANIFEST} names a model file that is not in its directory. Copy it whole."
        )
    code = _inside(flavours[native].get("code"))
    if trust and any(name.startswith(f"{code}/") for name in files) and str(folder / code) not in sys.path:
        sys.path.append(str(folder / code))
    # Its list of trusted types is the sender's word, so it is ignored.
    loaded = load_content(f"{folder.name}/{inner}", files[inner], trust=trust)
    return replace(loaded, source=folder.name, format=f"MLflow, {loaded.format}", signature=signature)


def _inside(written: Any) -> str:
    return PurePosixPath(str(written)).as_posix()


def _signature(signature: dict[str, Any]) -> dict[str, ColumnSpec]:
    columns = json.loads(signature.get("inputs") or "[]")
    if not all(isinstance(column.get("name"), str) and column["type"] != "tensor" for column in columns):
        return {}
    return {column["name"]: _TYPES.get(column["type"], ColumnSpec()) for column in columns}


def _pyfunc(folder: Path, trust: bool) -> Loaded:
    require_trust(trust, f"{folder.name} is an MLflow pyfunc model, which runs its own code")
    require_package("mlflow", folder.name)
    with failing_as(f"MLflow cannot load {folder.name}", "Install what its requirements.txt lists."):
        model = import_module("mlflow.pyfunc").load_model(str(folder))
        schema = model.metadata.get_input_schema()
        has_names = schema is not None and schema.has_input_names() and not schema.is_tensor_spec()
        types = dict(zip(schema.input_names(), schema.pandas_types(), strict=True)) if has_names else {}

    def predict(rows: Any) -> Any:
        # MLflow will not narrow 64 bits to the 32 of its own signature.
        narrowed = {name: kind for name, kind in types.items() if kind.kind == rows[name].dtype.kind != "O"}
        return model.predict(rows.astype(narrowed) if narrowed else rows)

    return Loaded(predict, folder.name, "MLflow, pyfunc", trusted=True)
