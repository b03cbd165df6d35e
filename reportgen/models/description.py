"""What the card says a model is."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.common.errors import listing
from reportgen.common.names import find
from reportgen.common.wording import count
from reportgen.models import portable
from reportgen.models.columns import Column, is_missing
from reportgen.models.families import power_of
from reportgen.models.files.formats import Loaded
from reportgen.models.host.environment import environment_of
from reportgen.models.inspection import package_of
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.outputs import Outputs
from reportgen.models.preprocessing.steps import Parts, members, take_apart
from reportgen.results import ModelInfo

# Settings of the run, and places where boosters keep whatever their author gave them.
_NOT_SHOWN = re.compile(
    r"n_jobs|nthread|thread_count|verbos|file|_dir$|path|machines|metadata|passw|secret|token$|key|url|user"
)


def describe_model(
    loaded: Loaded,
    parts: Parts,
    final: Adapter,
    outputs: Outputs,
    columns: Sequence[Column],
    notes: Sequence[str],
) -> ModelInfo:
    power = power_of(parts.final) if outputs.task == "regression" else None
    return ModelInfo(
        source=loaded.source,
        format=loaded.format,
        sha256=loaded.sha256,
        code=loaded.code,
        trusted=loaded.trusted,
        estimator=final.name or getattr(parts.final, "__name__", type(parts.final).__name__),
        steps=[type(step).__name__ for step in parts.around],
        library=final.library,
        parameters=_parameters(parts.final),
        task=outputs.task,
        classes=outputs.classes,
        stored_classes=[] if outputs.stored_classes == outputs.classes else outputs.stored_classes,
        outputs=outputs.names,
        scale=final.scale,
        threshold=outputs.threshold,
        is_negated=bool(final.config.model.score) and outputs.positive == 0,
        environment=loaded.environment,
        counts=power == 1,
        power=power,
        version_gaps=list(loaded.version_mismatches),
        unread=[column.name for column in columns if not column.is_input],
        notes=[
            *loaded.version_mismatches,
            *final.notes,
            *_class_notes(outputs),
            *_column_notes(columns, final.config.data.exposure),
            *notes,
        ],
    )


def _class_notes(outputs: Outputs) -> Iterator[str]:
    if outputs.stored_classes != outputs.classes:
        yield (
            f"This card names classes as the data does. The model's own {listing(outputs.stored_classes)} "
            f"are {listing(outputs.classes)} here, in that order."
        )


def _column_notes(columns: Sequence[Column], exposure: str | None) -> Iterator[str]:
    inputs = {column.name: column.spec for column in columns if column.is_input}
    unread = [column for column in columns if not column.is_input]
    if dropped := [column.name for column in unread if is_missing(column.filler)]:
        yield f"The model drops {listing(dropped)} unread."
    if ignored := [column.name for column in unread if not is_missing(column.filler)]:
        yield f"The model is handed {listing(ignored)}, but makes no use of that in any row."
    unlisted = [
        name
        for name, spec in inputs.items()
        if not spec.levels and not spec.lookups and (spec.kind == "categorical" or spec.is_encoded)
    ]
    if unlisted:
        yield (
            f"The model does not list the categories of {listing(unlisted)}, "
            "so any that are unseen in training were not counted."
        )
    if exposure and find(exposure, inputs):
        yield (
            f"The exposure {exposure!r} is also an input. Predictions are still taken as rates "
            "and multiplied by it."
        )


def _parameters(estimator: Any) -> dict[str, str]:
    """Only a known library's: any other object's settings may hold a secret."""
    if package_of(estimator) is None or not hasattr(estimator, "get_params"):
        return {}
    defaults = environment_of(estimator).run(portable.default_settings, estimator)
    try:
        settings = estimator.get_params(deep=False)
    except AttributeError:  # pickled before its library gained a setting
        settings = {name: getattr(estimator, name, None) for name in defaults}
    shown = {
        name: _short(value)
        for name, value in settings.items()
        if not _NOT_SHOWN.search(name.lower())
        and value is not None
        and repr(value) != repr(defaults.get(name))
    }
    if inside := [type(take_apart(member).final).__name__ for member in members(estimator)]:
        for name in shown.keys() & {"estimator", "estimators", "regressor"}:
            shown[name] = ", ".join(dict.fromkeys(inside))
    return {name: text for name, text in sorted(shown.items()) if "/" not in text and "\\" not in text}


def _short(value: Any) -> str:
    if isinstance(value, str | int | float) or hasattr(value, "is_integer"):
        return str(value)[:80]
    if isinstance(value, list | tuple | dict):
        is_plain = len(str(value)) <= 80 and not re.search(r"[<@=]", str(value))  # no object's own text
        return str(value) if is_plain else count(len(value), "item")
    return str(getattr(value, "__name__", type(value).__name__))
