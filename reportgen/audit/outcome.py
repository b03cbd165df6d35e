"""What is predicted, and which way is favourable. That is the author's to declare, never ours to guess."""

from dataclasses import dataclass

import numpy as np

from reportgen.common import names, wording
from reportgen.common.errors import ConfigError, suggest
from reportgen.config import Config
from reportgen.core.arrays import Mask
from reportgen.core.class_names import YES, find_class
from reportgen.core.table import Table
from reportgen.results import ModelInfo, Outcome
from reportgen.stats import weighted
from reportgen.topics.samples.result import Sample

ADVERSE_REASONS = 4


def describe_outcome(model: ModelInfo, config: Config, target: str | None) -> Outcome:
    """Word the outcome, and check `outcome.favourable` against the model."""
    given = config.outcome.label
    column = target and config.labels.get(names.find(target, config.labels) or target, target)
    if model.task == "binary":
        positive = str(model.outputs[0])
        if column:
            event = column if positive.casefold() in YES else f"{column} = {positive}"
        else:
            event = f"class {positive}"
        label = f"{'probability of' if model.scale == 'probability' else 'score for'} {given or event}"
    elif model.task == "multiclass":
        label = given or column or "class"
    else:
        label = given or (column or "value") + (" per unit of exposure" if config.data.exposure else "")
    return Outcome(label=label, unit=config.outcome.unit, favourable=_favourable(model, config))


def _favourable(model: ModelInfo, config: Config) -> str | None:
    written = config.outcome.favourable
    if written is None:
        return None
    options = ["high", "low"] if model.task == "regression" else model.classes
    stored = model.stored_classes or options
    own = names.find_label(written, stored)
    found = find_class(
        "outcome.favourable", written, None if own is None else stored.index(own), stored, config.data
    )
    if found is None:
        what = "a direction" if model.task == "regression" else "one of the model's classes"
        raise ConfigError(
            f"`outcome.favourable` is {written!r}, which is not {what}. {suggest(written, options)}"
        )
    return options[found]


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that a selection rate counts."""

    rows: Mask
    text: str  # completes "rows ..."
    label: str | None  # the class


def select(table: Table, model: ModelInfo, outcome: Outcome) -> Selection | None:
    """Rows given the favourable outcome; if none is declared, a binary model's positive class."""
    if model.task != "regression":
        label = outcome.favourable
        if label is None and model.task == "binary":
            label = model.outputs[0]
        if label is None:
            return None
        return Selection(
            np.asarray(table.decisions == model.classes.index(label)), f"classed as {label}", label
        )
    if outcome.favourable is None:
        return None
    predictions = table.predictions[:, 0]
    median = weighted.quantiles(predictions, 0.5, table.weights)
    is_high = outcome.favourable == "high"
    rows, side = (predictions > median, "above") if is_high else (predictions < median, "below")
    if not rows.any():  # most rows share the best prediction
        rows, side = predictions == median, "at"
    return Selection(rows, f"predicted {side} the median", None)


def with_adverse(sample: Sample, model: ModelInfo, outcome: Outcome) -> Sample:
    """Name the features that push this prediction hardest from the favourable outcome."""
    if outcome.favourable is None or (model.task == "multiclass" and sample.output != outcome.favourable):
        return sample
    wanted = "high" if model.task == "regression" else sample.output
    away = -1.0 if outcome.favourable == wanted else 1.0
    pushes = {name: away * value for name, value in sample.contributions.items()}
    noise = 1e-9 * sum(map(abs, pushes.values()))
    written = wording.amounts(pushes.values(), sample.scale)  # a push that the card shows as 0 is no reason
    adverse = [name for name, push in pushes.items() if push > noise and written(push) != written(0)]
    adverse.sort(key=lambda name: -pushes[name])
    return sample.model_copy(update={"adverse": adverse[:ADVERSE_REASONS]})
