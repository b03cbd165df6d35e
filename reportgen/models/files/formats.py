"""Recognising a model file by its content, and turning its bytes into an object."""

import re
import warnings
from dataclasses import dataclass, field
from typing import Any

from reportgen.common.errors import ModelError, listing
from reportgen.common.extras import require_extra
from reportgen.common.trust import require_trust
from reportgen.models import portable
from reportgen.models.failures import failing_as
from reportgen.models.files.imports import CodeFolder
from reportgen.models.files.pickles import restore
from reportgen.models.host.environment import Environment
from reportgen.models.libraries import load_native, onnx
from reportgen.models.signature import Signature

# A pickle of any protocol, or one that joblib compressed with zlib, gzip, bz2, xz, lzma or lz4.
_PICKLE = re.compile(rb"\x80|c[\w.]+\n|x[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00|\x04\x22\x4d\x18")
_ONNX = re.compile(rb"\x08[\x01-\x1f][\x12\x3a]")  # its version, then its producer or its graph


@dataclass(frozen=True)
class Loaded:
    """A model object, and what the card says of where it came from."""

    obj: Any
    source: str
    format: str
    trusted: bool = False
    version_mismatches: tuple[str, ...] = ()
    sha256: str | None = None
    code: dict[str, str] | None = None  # the hashes of the user's own modules
    folder: CodeFolder | None = None  # where it imports from
    signature: Signature = field(default_factory=Signature)
    environment: dict[str, str] = field(default_factory=dict)  # a host's versions


def load_content(name: str, content: bytes, where: Environment, *, trust: bool) -> Loaded:
    head = content[:4096]
    if head.startswith(b"PK") and b"schema.json" in content[-65536:]:
        return _skops(name, content, where, trust)
    if head.startswith(b"CBM1"):
        return _native(name, content, where, "catboost", "CatBoost binary")
    if re.match(rb"tree\r?\n", head):
        return _native(name, content, where, "lightgbm", "LightGBM text")
    if re.match(rb"\{[LlIiU].{1,8}learner", head, re.DOTALL):
        return _native(name, content, where, "xgboost", "XGBoost UBJSON")
    if head.lstrip().startswith(b"{") and b'"learner"' in head:
        return _native(name, content, where, "xgboost", "XGBoost JSON")
    if head.lstrip().startswith(b"{") and b'"features_info"' in content:
        return _native(name, content, where, "catboost", "CatBoost JSON")
    if _PICKLE.match(head):
        require_trust(trust, f"{name} is a pickle, which can run any code as it loads")
        obj, mismatches = restore(name, content, where)
        return Loaded(obj, name, "pickle", trusted=True, version_mismatches=mismatches)
    if _ONNX.match(head) or name.lower().endswith(".onnx"):
        if where.is_host:
            raise ModelError(f"{name} is an ONNX file, which needs no environment. Remove `model.python`.")
        require_extra("onnx", ("onnx", "onnxruntime"), name, ModelError)
        with failing_as(f"{name} cannot be read as ONNX", "Export it again, or upgrade onnxruntime."):
            return Loaded(onnx.load(content), name, "ONNX")
    raise ModelError(f"{name} {_what_it_is(head)}")


def _what_it_is(head: bytes) -> str:
    if not head:
        return "is empty. Save the model again."
    if head.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the model. Run `git lfs pull`."
    if b'"nodeid"' in head or head.startswith(b"booster[0]") or b'"tree_info"' in head:
        return "is a dump, which its library cannot load. Save the model with `save_model`."
    return (
        "is not a pickle, joblib, skops, XGBoost (.json, .ubj), LightGBM, CatBoost or ONNX file. "
        "Save the model as one of those, or load it in a function and name that in `model.callable`."
    )


def require_package(package: str, name: str, where: Environment) -> None:
    if where.run(portable.is_installed, package):
        return
    if where.is_host:
        raise ModelError(
            f"{name} needs {package}, which `model.python` lacks. Name the model's own environment."
        )
    raise ModelError(f"{name} needs {package}, which is not installed. Run `pip install {package}`.")


def _native(name: str, content: bytes, where: Environment, package: str, format: str) -> Loaded:
    require_package(package, name, where)
    remedy = "Save it again with `save_model`, or name the environment that wrote it in `model.python`."
    with failing_as(f"{name} cannot be read as {format}", remedy), warnings.catch_warnings(action="ignore"):
        return Loaded(load_native(package, content, where.module(package)), name, format)


def _skops(name: str, content: bytes, where: Environment, trust: bool) -> Loaded:
    require_package("skops", name, where)
    unreadable = failing_as(f"{name} cannot be read as a skops file", "Save the model again.")
    with unreadable, warnings.catch_warnings(action="ignore"):
        untrusted = where.module("skops.io").get_untrusted_types(data=content)
    if untrusted:
        require_trust(trust, f"{name} holds types that skops does not vouch for ({listing(untrusted)})")
    obj, mismatches = restore(name, content, where, untrusted)
    return Loaded(obj, name, "skops", trusted=bool(untrusted), version_mismatches=mismatches)
