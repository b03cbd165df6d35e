"""What is predicted, and which way is favourable. That is the author's to declare, never ours to guess."""

from reportgen.audit.codes import class_names
from reportgen.common import names, wording
from reportgen.common.errors import ConfigError, suggest
from reportgen.common.metrics import family_of
from reportgen.config import Config
from reportgen.core.class_names import YES, find_class
from reportgen.results import ModelInfo, Outcome


def describe_outcome(model: ModelInfo, config: Config, target: str | None) -> Outcome:
    """Word the outcome, and check `outcome` against the model."""
    with_family(model, config)
    given = config.outcome.label
    column = target and config.labels.get(names.find(target, config.labels) or target, target)
    named = class_names(model, config, target)
    if model.task == "binary":
        positive = str(model.outputs[0])
        if positive in named and named[positive].casefold() not in YES:
            event = named[positive]
        elif column:
            event = column if named.get(positive, positive).casefold() in YES else f"{column} = {positive}"
        else:
            event = f"class {positive}"
        label = f"{wording.class_noun(model.scale)} {given or event}"
    elif model.task == "multiclass":
        label = given or column or "class"
    else:
        label = given or (column or "value") + (" per unit of exposure" if config.data.exposure else "")
    return Outcome(label=label, unit=config.outcome.unit, favourable=_favourable(model, config))


def with_family(model: ModelInfo, config: Config) -> ModelInfo:
    """With the family of `outcome`, if the model names none of its own."""
    family, stated = config.outcome.family, config.outcome.stated_power
    if model.task != "regression":
        if family:
            raise ConfigError(
                f"`outcome.family` is for regression, and the model is {model.task}. Remove it."
            )
        return model
    if model.power is not None:
        if family and (family_of(model.power) != family if stated is None else stated != model.power):
            raise ConfigError(
                f"`outcome.family` is {_written(stated)}, but the model was fitted as "
                f"{_written(model.power)}. Remove it, and the model's own is used."
            )
        return model
    if stated is None and (family or any(check.metric == "tweedie_deviance" for check in config.checks)):
        raise ConfigError(
            "The Tweedie deviance needs a power, and the model does not say which. "
            "Give it under `outcome`, such as: {family: tweedie, power: 1.5}"
        )
    return model if stated is None else model.model_copy(update={"power": stated, "counts": stated == 1})


def _written(power: float | None) -> str:
    if power is None:
        return "tweedie"
    return f"tweedie with power {power:g}" if family_of(power) == "tweedie" else family_of(power)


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
