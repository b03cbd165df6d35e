"""How one card names its inputs, values and outcome."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from reportgen.charts.drawing import FigureKey
from reportgen.common import wording
from reportgen.common.wording import Format, alike, shorten
from reportgen.results import Bin, Scale, Value
from reportgen.topics import Results


class Caption(NamedTuple):
    title: str
    sentence: str
    basis: str  # scale, class, method and rows


class _OfOutput(Protocol):
    @property
    def output(self) -> str | None: ...


_Item = TypeVar("_Item", bound=_OfOutput)


def of_key(key: FigureKey, items: Iterable[_Item]) -> _Item:
    """The item for the key's class. Only a multiclass card's keys name one."""
    return next(item for item in items if key.output in (None, item.output))


def quoted(level: str) -> str:
    return f"“{shorten(level, 50)}”"


class Voice:
    def __init__(self, results: Results) -> None:
        self.results = results
        self._features = {feature.name: feature for feature in results.features}
        self._codes_and_years = results.codes_and_years()

    def full_label(self, name: str) -> str:
        return self._features[name].label if name in self._features else name

    def label(self, name: str) -> str:
        return shorten(self.full_label(name))

    def unit(self, name: str) -> str | None:
        return self._features[name].unit if name in self._features else None

    def bare_value(self, name: str, raw: Value) -> str:
        return wording.value(raw, separators=name not in self._codes_and_years)

    def value(self, name: str, raw: Value) -> str:
        """A value as it reads in a table."""
        return wording.value(raw, self.unit(name), separators=name not in self._codes_and_years)

    def level(self, name: str, raw: Value) -> str:
        """A value as it reads in a sentence."""
        is_date = name in self._features and self._features[name].kind == "date"
        return quoted(raw) if isinstance(raw, str) and not is_date else self.value(name, raw)

    def bin(self, name: str, held: Bin) -> str:
        unit = f" {self.unit(name)}" if self.unit(name) else ""
        if held.kind == "range":
            if held.label.endswith(" or more"):
                return f"values of {held.label.removesuffix(' or more')}{unit} or more"
            opening = "values from" if " to " in held.label else "values"
            return f"{opening} {held.label.replace(' to <', ' to under ')}{unit}"
        if held.kind == "level":
            return (
                quoted(held.label) if isinstance(held.level, str | None) else f"the value {held.label}{unit}"
            )
        return {"missing": "missing values", "other": "the pooled rare values", "unseen": "new values"}[
            held.kind
        ]

    def small_title(self, title: str, key: FigureKey) -> str:
        """Names the feature and class on one line of a half-width figure."""
        names = [shorten(self.full_label(name), 22) for name in key.subject]
        if key.output is not None:
            names.append(f"class {quoted(shorten(key.output, 12))}")
        return f"{', '.join(names)}: {title}"

    def outcome(self, output: str | None = None) -> str:
        """Completes "predicted ..."."""
        model = self.results.model
        if model.task != "multiclass":
            return shorten(self.results.outcome.label, 80)
        noun = "probability of" if model.scale == "probability" else "score for"
        return f"{noun} {'each class' if output is None else quoted(output)}"

    def bare_predictions(self, values: Sequence[float]) -> Format:
        return alike(values, as_percent=self.results.model.scale == "probability")

    def predictions(self, values: Sequence[float]) -> Format:
        written, unit = self.bare_predictions(values), self.results.outcome.unit
        if not unit or self.results.model.scale != "response":
            return written
        return lambda value: f"{written(value)} {unit}"

    def gap(self, size: float) -> str:
        """A difference between two predictions."""
        if self.results.model.scale == "probability":
            points = wording.number(100 * size, 2)
            return f"{points} percentage point{'' if points == '1' else 's'}"
        return self.predictions([size])(size)

    def amounts(self, values: Iterable[float], scale: Scale, *, signed: bool = False) -> Format:
        """Contributions, and other differences on the scale of SHAP, with their unit."""
        written = wording.amounts(values, scale, signed=signed)
        unit = {"probability": "points", "response": self.results.outcome.unit}.get(scale)
        return lambda value: f"{written(value)} {unit}" if unit else written(value)

    def scale(self, scale: Scale) -> str:
        if scale == "response":
            return wording.with_unit(self.outcome(), self.results.outcome.unit)
        return wording.SCALE_LABELS[scale]

    def basis(self, method: str, rows: int, *, scale: Scale | None = None, output: str | None = None) -> str:
        """The line under a figure that says what its numbers are."""
        model = self.results.model
        shown = model.outputs[0] if model.task == "binary" else output
        parts = [method]
        if scale:
            parts.append(f"scale: {self.scale(scale)}")
        if model.task != "regression":
            parts.append("all classes" if shown is None else f"class {quoted(shown)}")
        return " · ".join([*parts, wording.count(rows)])

    @cached_property
    def negligible(self) -> float:
        """A move in the mean prediction too small to see beside the spread of the rows' predictions."""
        spreads = (
            max(*effect.high, *effect.mean) - min(*effect.low, *effect.mean)
            for effect in self.results.effects
        )
        return 0.02 * max(spreads, default=0.0)
