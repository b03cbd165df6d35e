"""What is predicted, and which way is favourable. That is the author's to declare, never ours to guess."""

from reportgen.common import names, wording
from reportgen.common.errors import ConfigError, suggest
from reportgen.config import Config
from reportgen.core.class_names import YES, find_class
from reportgen.results import ModelInfo, Outcome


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
        label = f"{wording.class_noun(model.scale)} {given or event}"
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
