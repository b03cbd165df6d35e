"""A first config for a model and its data."""

import json
import os
from pathlib import Path

import numpy as np

from reportgen import pipeline
from reportgen.config.loading import LoadedConfig, config_from
from reportgen.core.model import Model
from reportgen.errors import DataError, OutputError, listing, suggest
from reportgen.inputs.data import peek_columns, read_table
from reportgen.names import find

TEMPLATE = """\
# `reportgen schema` lists every key. Paths are relative to this file.
title: {title}
model:
  path: {model}
{positive_class}data:
  path: {data}
  {target}
  # reference: training.csv    # drift is measured against it

# What is predicted, and which outcome people want. Disparity ratios need the latter.
# outcome: {{label: default, favourable: {favourable}}}

# The inputs that get their own section. Default: the most important.
# features:
#   - {{name: {feature}, label: A readable name}}

# groups: [sex, age]           # columns to compare; they need not be model inputs

# A failed check makes `reportgen build` exit 1.
# checks:
#   - {{metric: {metric}, min: 0.7}}

# card:                        # your own statements, in Markdown
#   owner:
#   intended_use:
"""


def write_starter(
    model_file: Path, data_file: Path, config: Path, *, target: str | None, trust: bool
) -> bool:
    """Write the config, and return whether building it will need `--trust-model`."""
    if config.exists():
        raise OutputError(f"{config.name} already exists. Choose another name with --output.")
    loaded = config_from({"model": model_file, "data": {"path": data_file, "target": target}})
    model = pipeline.open_model(loaded, pipeline.InMemory(), trust=trust)
    columns = peek_columns(loaded.config.data)
    inputs = {find(column.name, columns) for column in model.inputs}
    spare = [column for column in columns if column not in inputs]
    if target is not None and find(target, columns) is None:
        raise DataError(f"{data_file.name} has no column {target!r}. {suggest(target, spare or columns)}")
    target = (
        spare[0]
        if target is None and len(spare) == 1 and _fits_as_target(spare[0], loaded, model)
        else target
    )
    info = model.info
    positive = f"  positive_class: {_quoted(info.outputs[0])}    # one of {listing(info.classes)}\n"
    no_target = "# target: the observed outcome" + (f"; one of {listing(spare)}" if spare else "")
    text = TEMPLATE.format(
        title=_quoted(model_file.stem),
        model=_quoted(_relative(model_file, config)),
        positive_class=positive if info.task == "binary" else "",
        data=_quoted(_relative(data_file, config)),
        target=f"target: {_quoted(target)}" if target else no_target,
        favourable=_quoted(info.classes[0]) if info.classes else "low",
        feature=_quoted(model.inputs[0].name),
        metric="r2" if info.task == "regression" else "roc_auc",
    )
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(text, encoding="utf-8")
    return info.trusted


def _fits_as_target(column: str, loaded: LoadedConfig, model: Model) -> bool:
    """Whether the one column left over could be the outcome, and is not, say, an id."""
    config = loaded.config.model_copy(
        update={"data": loaded.config.data.model_copy(update={"target": column})}
    )
    try:
        table = read_table(config, model)
    except DataError:
        return False
    if model.info.classes:
        return True
    assert table.target is not None
    errors = table.target - table.predictions[:, 0]
    return bool(np.nanmean(errors**2) < np.nanvar(table.target))  # the model beats a constant on it


def _relative(file: Path, config: Path) -> str:
    return Path(os.path.relpath(file.resolve(), config.resolve().parent)).as_posix()


def _quoted(text: object) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON strings are YAML
