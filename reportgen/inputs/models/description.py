"""What the card says a model is."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import listing
from reportgen.inputs.models.adapter import Adapter
from reportgen.inputs.models.labels import Outputs
from reportgen.inputs.models.lineage import package_of
from reportgen.inputs.models.schema import Schema
from reportgen.inputs.models.structure import Parts, members, take_apart
from reportgen.inputs.models.uses import Use, is_gap
from reportgen.names import find
from reportgen.results import ModelInfo
from reportgen.wording import count

# Settings of the run, and places where boosters keep whatever their author gave them.
_NOT_SHOWN = re.compile(
    r"n_jobs|nthread|thread_count|verbos|file|_dir$|path|machines|metadata|passw|secret|token$|key|url|user"
)


@dataclass(frozen=True)
class Origin:
    source: str
    format: str
    sha256: str | None = None
    trusted: bool = False
    notes: tuple[str, ...] = ()  # each tells of a gap between library versions
    signature: dict[str, Use] = field(default_factory=dict)


IN_MEMORY = Origin("in memory", "Python object")


def describe_model(
    origin: Origin, parts: Parts, final: Adapter, outputs: Outputs, schema: Schema
) -> ModelInfo:
    return ModelInfo(
        source=origin.source,
        format=origin.format,
        sha256=origin.sha256,
        trusted=origin.trusted,
        estimator=getattr(parts.final, "__name__", type(parts.final).__name__),
        steps=[type(step).__name__ for step in parts.around],
        library=final.library,
        parameters=_parameters(parts.final),
        task=outputs.task,
        classes=outputs.classes,
        outputs=outputs.names,
        scale=final.scale,
        threshold=outputs.threshold,
        counts=final.counts,
        version_gaps=list(origin.notes),
        unread=[column.name for column in schema.columns if not column.is_input],
        notes=[*origin.notes, *final.notes, *_column_notes(schema, final.setting.config.data.exposure)],
    )


def _column_notes(schema: Schema, exposure: str | None) -> Iterator[str]:
    inputs = {column.name: column.use for column in schema.columns if column.is_input}
    unread = [column for column in schema.columns if not column.is_input]
    if dropped := [column.name for column in unread if is_gap(column.filler)]:
        yield f"The model drops {listing(dropped)} unread."
    if ignored := [column.name for column in unread if not is_gap(column.filler)]:
        yield f"The model is handed {listing(ignored)}, but makes no use of that in any row."
    unlisted = [
        name
        for name, use in inputs.items()
        if not use.levels and (use.kind == "categorical" or use.is_encoded)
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
    defaults = {
        name: parameter.default
        for base in reversed(type(estimator).__mro__[:-1])
        for name, parameter in inspect.signature(vars(base).get("__init__", lambda: None)).parameters.items()
    }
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
