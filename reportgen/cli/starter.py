"""A first config for a model and its data."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from reportgen import pipeline
from reportgen.cli.reports import NO_TARGET, shown
from reportgen.common.errors import DataError, ModelError, OutputError, listing, suggest
from reportgen.common.names import find
from reportgen.common.run_scope import run_scope
from reportgen.common.stores import is_address
from reportgen.config.loading import LoadedConfig, config_from
from reportgen.config.model import is_in_registry
from reportgen.config.written import parse
from reportgen.core.table import Table
from reportgen.data import peek_columns
from reportgen.data.date_columns import date_columns
from reportgen.data.entities import is_named_like_an_id, may_be_an_amount
from reportgen.stats.scored import labelled_rows, score

TEMPLATE = """\
# `reportgen schema` lists every key. Paths are relative to this file.
title: {title}
model:
{model}{positive_class}data:
  path: {data}
  {target}
{entity}{date}{exposure}  # reference: training.csv    # drift is measured against it

# What is predicted, and which outcome people want. Disparity ratios need the latter.
# outcome: {{label: what is predicted, favourable: {favourable}}}    # one of {outcomes}

# The inputs that get their own section. Default: the most important.
# features:
#   - {{name: {feature}, label: A readable name}}

# groups: [sex, age]           # columns to compare; they need not be model inputs

# A failed check makes `reportgen build` exit 1.
# checks:
#   - {check}

# card:                        # your own statements, in Markdown
#   owner:
#   intended_use:
"""


EXPOSURE = "  # exposure: years            # if the model predicts a rate: the column of time at risk\n"


@run_scope()
def write_starter(
    named: str,
    place: str,
    config: Path,
    *,
    target: str | None,
    trust: bool,
    python: Path | None = None,
    lines: Sequence[str] = (),
) -> str:
    """Write the config, and return what to tell the user. `lines` are further keys of `model`, as YAML."""
    if config.exists():
        raise OutputError(f"{config.name} already exists. Choose another name with --output.")
    source = {"path": place, "target": target}
    columns = peek_columns(config_from({"model": {}, "data": source}).config.data)
    is_column = not Path(named).exists() and find(named, columns) is not None
    given = {"column" if is_column else "path": named} | ({"python": str(python)} if python else {})
    keys = parse("\n".join(lines).encode(), Path("--set")) if lines else {}
    loaded = config_from({"model": given | keys, "data": source})
    model = pipeline.open_model(loaded, pipeline.InMemory(), trust=trust)
    inputs = {find(column.name, columns) for column in model.inputs}
    spare = [column for column in columns if column not in inputs]
    if target is not None and find(target, columns) is None:
        raise DataError(f"{Path(place).name} has no column {target!r}. {suggest(target, spare or columns)}")
    if target is None and len(spare) == 1 and not is_column and _fits_as_target(spare[0], loaded, model):
        target = spare[0]
    if is_column and target is not None:  # only the target shows what the column stands for
        loaded = config_from({"model": given | keys, "data": source | {"target": target}})
        model = pipeline.open_model(loaded, pipeline.InMemory(), trust=trust)
        lines = [*lines, *_direction_line(loaded, model, keys)]
    info = model.info
    stated = [
        f"{key}: {_quoted(text if key == 'column' else _relative(text, config))}"
        for key, text in given.items()
    ]
    positive = f"  positive_class: {_quoted(info.outputs[0])}    # one of {listing(info.classes)}\n"
    no_target = "# target: the observed outcome" + (f"; one of {listing(spare, most=60)}" if spare else "")
    outcomes = info.classes or ["low", "high"]
    text = TEMPLATE.format(
        title=_quoted(named if is_column else Path(named).stem),
        model="".join(f"  {line}\n" for line in (*stated, *lines)),
        positive_class=positive if info.task == "binary" and "positive_class" not in keys else "",
        data=_quoted(_relative(place, config)),
        target=f"target: {_quoted(target)}" if target else no_target,
        entity=_entity_line(spare, loaded, model),
        date=_date_line([name for name in spare if name != target], loaded),
        exposure=EXPOSURE if info.counts else "",
        favourable=_quoted(outcomes[0]),
        outcomes=listing(outcomes),
        feature=_quoted(model.inputs[0].name),
        check="{metric: bias, min: -0.01, max: 0.01}"
        if info.counts
        else f"{{metric: {'roc_auc' if info.classes else 'r2'}, min: 0.7}}",
    )
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(text, encoding="utf-8")
    trust_flag = " --trust-model" if info.trusted else ""
    written = f"Wrote {shown(config)}. Next: reportgen build {shown(config)}{trust_flag}"
    return f"{NO_TARGET}\n{written}" if target is None else written


def _table_with(loaded: LoadedConfig, model: pipeline.Predictor, **keys: str | None) -> Table | None:
    """The data under these keys of `data`, if it can be read so."""
    config = loaded.config.model_copy(update={"data": loaded.config.data.model_copy(update=keys)})
    try:
        model, dataset = pipeline.read_data(config, model)
        return pipeline.score(dataset, model)
    except (DataError, ModelError):  # `build` will say what is wrong
        return None


def _entity_line(spare: list[str], loaded: LoadedConfig, model: pipeline.Predictor) -> str:
    """Names an identifier that repeats.

    It is only suggested if it has empty cells, which would be refused, or may be an amount, as "loan" may.
    """
    table = _table_with(loaded, model, target=None) if any(map(is_named_like_an_id, spare)) else None
    if table is None or not table.identifiers:
        return ""
    name = max(
        table.identifiers,
        key=lambda name: (not may_be_an_amount(name), len(np.unique(table.identifiers[name]))),
    )
    is_sure = not may_be_an_amount(name) and _table_with(loaded, model, target=None, entity=name)
    mark = "" if is_sure else "# "
    return f"  {mark}entity: {_quoted(name)}    # it repeats, so its rows are not taken as independent\n"


def _date_line(spare: list[str], loaded: LoadedConfig) -> str:
    """Only suggested: a date may as well be of birth, or of the outcome."""
    found = date_columns(loaded.config.data, spare)
    if not found:
        return ""
    others = f"; or {listing(found[1:])}" if found[1:] else ""
    return f"  # date: {_quoted(found[0])}    # when each row was scored, to audit period by period{others}\n"


def _fits_as_target(column: str, loaded: LoadedConfig, model: pipeline.Predictor) -> bool:
    """Whether the one column left over could be the outcome, and is not, say, an id."""
    table = _table_with(loaded, model, target=column)
    if table is None:
        return False
    if model.info.classes:
        return True
    assert table.target is not None
    errors = table.target - table.predictions[:, 0]
    return bool(np.nanmean(errors**2) < np.nanvar(table.target))  # the model beats a constant on it


def _direction_line(loaded: LoadedConfig, model: pipeline.Predictor, keys: Mapping[str, object]) -> list[str]:
    """Points usually run against the risk."""
    if (
        model.info.scale != "margin"
        or keys.keys() & {"reverse", "score"}
        or not (table := _table_with(loaded, model))
    ):
        return []
    scored = score(table, model.info, labelled_rows(table))
    if (
        scored
        and scored.observed.any()
        and scored.predicted[scored.observed].mean() < scored.predicted.mean()
    ):
        return ["reverse: true    # in these rows, a low score goes with the positive class"]
    return []


def _relative(place: str, config: Path) -> str:
    """A link keeps its own name: an environment's interpreter is one."""
    if is_address(place) or is_in_registry(place):
        return place
    file = Path(place).expanduser()
    return Path(os.path.relpath(file.parent.resolve() / file.name, config.resolve().parent)).as_posix()


def _quoted(text: object) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON strings are YAML
