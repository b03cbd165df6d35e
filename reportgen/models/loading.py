"""From a config, or an object in memory, to a model that the analyses can use."""

from typing import Any

import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.config import Config, ModelConfig
from reportgen.models.adapted import AdaptedModel
from reportgen.models.converter import Converter
from reportgen.models.failures import failing_as, version_remedy
from reportgen.models.files.formats import Loaded
from reportgen.models.files.reading import load_callable, load_path
from reportgen.models.host.environment import environment_for
from reportgen.models.libraries import BOOSTERS, adapter_for
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.function import FunctionAdapter
from reportgen.models.outputs import read_outputs
from reportgen.models.preprocessing.schema import DataColumns, read_schema
from reportgen.models.preprocessing.steps import take_apart
from reportgen.models.threads import ThreadLimits

_IN_MEMORY = "Python object"


def load_model(config: Config, *, trust: bool, columns: DataColumns) -> AdaptedModel:
    """Load the config's model. `columns` gives the data's column names, and is called only if needed."""
    stated = config.model
    where = environment_for(stated, config.threads, trust=trust)
    if stated.path is not None:
        loaded = load_path(stated.path, stated.sha256, where, trust=trust)
    elif stated.callable is not None:
        _refuse_pin(stated)
        loaded = load_callable(stated.callable, stated.folder, where, trust=trust)
    else:
        raise ModelError("`model` needs a `path` or a `callable`.")
    try:
        return _adapt(loaded, config, columns, None)
    except ModelError as error:
        raise ModelError(f"{loaded.source}: {error}") from error


def adapt_model(
    obj: Any, config: Config, *, columns: DataColumns, sample: pd.DataFrame | None = None
) -> AdaptedModel:
    """Adapt an object in memory. A `sample` of the data shows whether a plain function is a classifier."""
    _refuse_pin(config.model)
    if config.model.python:
        raise ModelError(
            "`python` is for a model in a file, and this one is in memory. Use `build` with a config."
        )
    return _adapt(Loaded(obj, "in memory", _IN_MEMORY), config, columns, sample)


def _refuse_pin(stated: ModelConfig) -> None:
    if stated.sha256:
        raise ModelError("`model.sha256` pins a file, but this model is not loaded from one. Remove the key.")


def _adapt(loaded: Loaded, config: Config, columns: DataColumns, sample: pd.DataFrame | None) -> AdaptedModel:
    if isinstance(loaded.obj, type):
        raise ModelError(
            f"The model is the class {loaded.obj.__name__}. Give a fitted instance of it, or a function."
        )
    limits = ThreadLimits(config.threads, loaded.folder)
    remedy = version_remedy(loaded.version_mismatches) or "Check that every step is fitted."
    with failing_as("The model cannot be inspected", remedy), limits():
        parts = take_apart(loaded.obj)
        final = adapter_for(parts.final, config)
        _check_library_keys(final, config.model)
        _classify_as_stated(final, config.model)
        schema = read_schema(
            parts.transformers,
            final,
            columns,
            signature=loaded.signature,
            in_memory=loaded.format == _IN_MEMORY,
        )
        if isinstance(final, FunctionAdapter) and final.classes is None:
            names = [column.name for column in schema.columns]
            final.learn_classes(names, sample, may_take_array=schema.is_ordered)
        converter = Converter(schema.form, tuple(schema.columns)).with_stored_types({})
        outputs = read_outputs(final, parts.decider)
        model = AdaptedModel(loaded, parts, final, schema, outputs, limits, converter)
        _ = model.info, model.inputs  # so that a fault in reading these is worded as one of inspection
        return model


def _classify_as_stated(final: Adapter, stated: ModelConfig) -> None:
    is_open = final.classes is None and final.may_classify
    if stated.score:
        if not is_open or final.link != "identity":
            raise ModelError("`model.score` is set, but the model says what it returns. Remove the key.")
        final.classify([stated.score.low, stated.score.high], "margin")
        final.threshold = stated.score.threshold
    elif is_open and stated.classes:
        final.classify(stated.classes)
    if stated.task and final.classes is not None:
        raise ModelError("`model.task` is regression, but the model is a classifier. Remove the key.")


def _check_library_keys(final: Adapter, stated: ModelConfig) -> None:
    if stated.rounds and final.library.lower() not in BOOSTERS:
        raise ModelError(
            "`model.rounds` applies only to a final estimator of XGBoost, LightGBM or CatBoost. Remove it."
        )
    if final.library != "XGBoost" and (stated.missing is not None or stated.base_margin):
        key, remedy = (
            ("base_margin", "") if stated.base_margin else ("missing", "; `data.missing` marks gaps")
        )
        raise ModelError(
            f"`model.{key}` applies only where XGBoost is the final estimator. Remove it{remedy}."
        )
