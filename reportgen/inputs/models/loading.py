"""From a config, or an object in memory, to a model that the analyses can use."""

import pkgutil
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from reportgen.config import Config, ModelConfig
from reportgen.core.model import Model
from reportgen.errors import ModelError
from reportgen.inputs.models.adapter import Adapter, Setting
from reportgen.inputs.models.description import IN_MEMORY, Origin
from reportgen.inputs.models.files import read_files, sha256_of
from reportgen.inputs.models.for_function import FunctionAdapter
from reportgen.inputs.models.formats import load_content
from reportgen.inputs.models.guard import Guard, failing_as
from reportgen.inputs.models.libraries import adapter_for
from reportgen.inputs.models.mlflow import load_directory
from reportgen.inputs.models.schema import Columns, Schema, read_schema
from reportgen.inputs.models.shipped import ShippedModel
from reportgen.inputs.models.structure import take_apart
from reportgen.inputs.models.trust import require_trust
from reportgen.inputs.models.uses import Use


def load_model(config: Config, *, trust: bool, columns: Columns) -> Model:
    """Load the config's model. `columns` gives the data's column names, and is called only if needed."""
    stated = config.model
    if stated.path is not None:
        obj, origin = _from_path(stated.path, stated.sha256, trust)
    elif stated.callable is not None:
        _refuse_pin(stated)
        require_trust(trust, f"`model.callable` imports {stated.callable}, which runs its code")
        obj, origin = (
            _imported(stated.callable, stated.folder),
            Origin(stated.callable, "callable", trusted=True),
        )
    else:
        raise ModelError("`model` needs a `path` or a `callable`.")
    try:
        return _adapt(obj, origin, config, columns, None)
    except ModelError as error:
        raise ModelError(f"{origin.source}: {error}") from error


def adapt_model(obj: Any, config: Config, *, columns: Columns, sample: pd.DataFrame | None = None) -> Model:
    """Adapt an object in memory. A `sample` of the data shows whether a plain function is a classifier."""
    _refuse_pin(config.model)
    return _adapt(obj, IN_MEMORY, config, columns, sample)


def model_sha256(stated: ModelConfig) -> str | None:
    """The hash that the card records, without loading anything. None unless the model is a path."""
    return None if stated.path is None else sha256_of(read_files(stated.path))


def _refuse_pin(stated: ModelConfig) -> None:
    if stated.sha256:
        raise ModelError("`model.sha256` pins a file, but this model is not loaded from one. Remove the key.")


def _from_path(path: Path, pinned: str | None, trust: bool) -> tuple[Any, Origin]:
    files = read_files(path)
    signature: dict[str, Use] = {}
    with ThreadPoolExecutor(1) as pool:  # without a pin, a large file is hashed while it loads
        sha256 = pool.submit(sha256_of, files)
        if pinned and pinned.lower() != sha256.result():
            raise ModelError(
                f"{path.name} has the SHA-256 {sha256.result()}, but `model.sha256` is {pinned.lower()}. "
                "Restore the file, or update the key if the change is intended."
            )
        if "" in files:
            loaded = load_content(path.name, files[""], trust=trust)
        else:
            loaded, signature = load_directory(path, files, trust=trust)
    return loaded.obj, Origin(
        path.name, loaded.format, sha256.result(), loaded.trusted, loaded.notes, signature
    )


def _imported(name: str, folder: Path) -> Any:
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    remedy = "Put its module beside the config file or on PYTHONPATH."
    with (
        failing_as(f"`model.callable` {name} cannot be imported", remedy),
        warnings.catch_warnings(action="ignore"),
    ):
        return pkgutil.resolve_name(name)


def _adapt(obj: Any, origin: Origin, config: Config, columns: Columns, sample: pd.DataFrame | None) -> Model:
    if isinstance(obj, type):
        raise ModelError(
            f"The model is the class {obj.__name__}. Give a fitted instance of it, or a function."
        )
    setting = Setting(config, jobs=config.jobs or joblib.cpu_count())
    guard = Guard(setting.jobs)
    remedy = " ".join(
        [*origin.notes, "Check that every step is fitted, by the library versions installed here."]
    )
    with failing_as("The model cannot be inspected", remedy), guard():
        parts = take_apart(obj)
        final = adapter_for(parts.final, setting)
        _check_xgboost_keys(final, config.model)
        schema = read_schema(
            parts.transformers,
            final,
            cache(columns),
            signature=origin.signature,
            in_memory=origin is IN_MEMORY,
        )
        if isinstance(final, FunctionAdapter) and final.classes is None:
            _try_out(final, schema, sample)
        return ShippedModel(origin, parts, final, schema, guard)


def _check_xgboost_keys(final: Adapter, stated: ModelConfig) -> None:
    if final.library != "XGBoost" and (stated.missing is not None or stated.base_margin):
        key, remedy = (
            ("base_margin", "") if stated.base_margin else ("missing", "; `data.missing` marks gaps")
        )
        raise ModelError(
            f"`model.{key}` applies only where XGBoost is the final estimator. Remove it{remedy}."
        )


def _try_out(function: FunctionAdapter, schema: Schema, sample: pd.DataFrame | None) -> None:
    """If it takes none of these rows it counts as a regressor, and says so when it returns probabilities."""
    names = [column.name for column in schema.columns]
    trials = [pd.DataFrame(value, index=range(2), columns=names) for value in (1.0, "1")]
    if sample is not None and set(names) <= set(sample.columns):
        trials.insert(0, sample[names].head(2).copy())
    for trial in [*trials, *([trials[0].to_numpy()] if schema.is_ordered else [])]:
        with suppress(Exception):
            function.learn_classes(trial)
            return
