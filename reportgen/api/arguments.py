"""The arguments of `analyze`, sorted into objects in memory and config keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ConfigError, DataError
from reportgen.config import DataConfig, ModelConfig
from reportgen.pipeline import InMemory


def sort_out(
    model: Any, data: Any, target: Any, reference: Any, settings: dict[str, Any], challenger: Any = None
) -> tuple[InMemory, dict[str, Any]]:
    if model is not None and settings.get("column"):
        raise ConfigError("`column` takes the place of a model. Pass None as the model.")
    if (model is None and not settings.get("column")) or any(
        isinstance(given, str | Path) for given in (model, data, reference, challenger)
    ):
        raise ConfigError(
            "`analyze` takes DataFrames, and a fitted model or a `column`. For files, use `build`."
        )
    keys = dict(settings)
    out_of_sample = keys.pop("out_of_sample", False)
    # `id` and `missing` exist at two levels; here they mean the data's.
    data_keys = {key: keys.pop(key) for key in DataConfig.model_fields if key in keys}
    model_keys = {key: keys.pop(key) for key in ModelConfig.model_fields if key in keys}
    frame = _as_frame(data, model_keys.get("inputs"))
    for role in ("target", "weight", "exposure", "date"):
        values = target if role == "target" else data_keys.get(role)
        data_keys[role], frame = _as_column(frame, values, role)
    if reference is not None:
        data_keys["reference"] = {"out_of_sample": out_of_sample}
        reference = _as_frame(reference, model_keys.get("inputs"))
    if isinstance(challenger, Mapping):
        keys["challenger"] = {key: value for key, value in challenger.items() if key != "model"}
        challenger = challenger.get("model")
    elif challenger is not None:
        keys["challenger"] = {}
    if challenger is not None and "inputs" in model_keys and not isinstance(data, pd.DataFrame):
        keys["challenger"].setdefault("inputs", model_keys["inputs"])  # they name the array's columns
    return InMemory(model, frame, reference, challenger), keys | {"model": model_keys, "data": data_keys}


def _as_frame(data: Any, names: list[str] | None) -> pd.DataFrame:
    if hasattr(data, "to_pandas"):  # polars, Arrow
        data = data.to_pandas()
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    if isinstance(frame.columns, pd.MultiIndex):  # as `agg` leaves them, with "" below a plain column
        labels = [label[0] if set(label[1:]) == {""} else label for label in frame.columns]
        return frame.set_axis(list(map(str, labels)), axis="columns")
    if list(frame.columns) != list(range(frame.shape[1])):
        return frame
    if names is not None and len(names) != frame.shape[1]:
        raise DataError(f"`inputs` has {len(names)} names, but the array has {frame.shape[1]} columns.")
    return frame.set_axis(names or [f"x{n}" for n in range(frame.shape[1])], axis="columns")


def _as_column(frame: pd.DataFrame, values: Any, role: str) -> tuple[Any, pd.DataFrame]:
    """The name of the column that plays a role, and a frame that has it."""
    if np.ndim(values) == 0:
        return values, frame
    if np.shape(values) != (len(frame),):
        raise DataError(
            f"`{role}` has shape {np.shape(values)}. Pass one value for each of the {len(frame):,} rows."
        )
    column = pd.Series(values)
    # Values go by position, as in scikit-learn. The same labels in another order could mean either.
    is_reordered = not column.index.equals(frame.index) and column.index.isin(frame.index).all()
    if isinstance(values, pd.Series) and is_reordered:
        raise DataError(
            f"`{role}` has the data's index in another order. Align them, or pass `{role}.to_numpy()`."
        )
    name = column.name if isinstance(column.name, str) else role
    while name in frame:
        name += " (given)"
    return name, frame.assign(**{name: column.array})
