"""What the card says a model is."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from reportgen.inputs.models.adapter import Adapter
from reportgen.inputs.models.labels import Outputs
from reportgen.inputs.models.lineage import package_of
from reportgen.inputs.models.structure import Parts, members, take_apart
from reportgen.inputs.models.uses import Use
from reportgen.results import ModelInfo

_ABOUT_THE_RUN = frozenset(
    {"n_jobs", "nthread", "thread_count", "verbose", "verbosity", "allow_writing_files"}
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
    origin: Origin, parts: Parts, final: Adapter, outputs: Outputs, notes: list[str]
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
        notes=[*origin.notes, *final.notes, *notes],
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
        if name not in _ABOUT_THE_RUN and value is not None and repr(value) != repr(defaults.get(name))
    }
    if inside := [type(take_apart(member).final).__name__ for member in members(estimator)]:
        for name in shown.keys() & {"estimator", "estimators", "regressor"}:
            shown[name] = ", ".join(dict.fromkeys(inside))
    return {name: text for name, text in sorted(shown.items()) if "/" not in text and "\\" not in text}


def _short(value: Any) -> str:
    if isinstance(value, str | int | float) or hasattr(value, "is_integer"):
        return str(value)[:80]
    if isinstance(value, list | tuple | dict):
        text = str(value)
        return text if len(text) <= 80 and " at 0x" not in text else f"{len(value):,} entries"
    return str(getattr(value, "__name__", type(value).__name__))
