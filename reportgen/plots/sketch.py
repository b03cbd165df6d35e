"""All that one figure needs, small enough to send to another process."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen import wording
from reportgen.plots import labels
from reportgen.results import Feature, Outcome, Scale, Task, Value

Span = tuple[float, float]
ROUNDING = 1e-12  # of the largest number; anything smaller is shown as none
COLORED_CLASSES = 8
SUBJECT_COLUMNS = 44  # leaves room in an axis's name for its scale


@dataclass(frozen=True)
class Words:
    """What a figure calls the outcome and the features."""

    outcome: Outcome
    task: Task
    scale: Scale
    features: Mapping[str, Feature]
    output: str | None = None  # the class, shortened, on a figure of one class of many

    @property
    def in_percent(self) -> bool:
        return self.scale == "probability"

    @property
    def subject(self) -> str:
        """The class or quantity that is predicted."""
        if self.task == "multiclass":
            if self.output is None:
                return "each class"
            return f"class {self.output}" if len(self.output) < 3 and self.output.isascii() else self.output
        subject = self.outcome.label.removeprefix("probability of ").removeprefix("score for ")
        return labels.shorten(subject, SUBJECT_COLUMNS, labels.columns)

    def label(self, name: str) -> str:
        return self.features[name].label if name in self.features else name

    def title(self, name: str) -> str:
        """A feature's label with its unit."""
        label = labels.shorten(self.label(name), 70, labels.columns)
        return _with_unit(label, self.features[name].unit if name in self.features else None)

    def value(self, name: str, raw: Value) -> str:
        unit = self.features[name].unit if name in self.features and type(raw) in (int, float) else None
        return f"{labels.level(raw)} {unit}" if unit else labels.level(raw)

    def is_date(self, name: str) -> bool:
        return name in self.features and self.features[name].kind == "date"

    def quantity(self, scale: Scale | None = None) -> str:
        """What a number on `scale` measures; by default, what a prediction does."""
        match scale or self.scale:
            case "response":
                return _with_unit(self.subject, self.outcome.unit)
            case "log":
                return f"log of {self.subject}"
            case "margin":
                return f"{wording.SCALE_LABELS['margin']} for {self.subject}"
            case other:
                return f"{wording.SCALE_LABELS[other]} of {self.subject}"

    def heading(self, scale: Scale | None = None) -> str:
        """The quantity as an axis's whole name. The author's own words keep their letter case."""
        quantity = self.quantity(scale)
        return quantity if (scale or self.scale) == "response" else quantity[0].upper() + quantity[1:]

    def amount(self, what: str, scale: Scale) -> str:
        """The name of an axis of differences. `what` ends in a preposition: "Contribution to"."""
        return f"{what} {self.quantity(scale)}" + " (percentage points)" * (scale == "probability")

    def prediction(self, value: float) -> str:
        if not self.in_percent:
            return wording.number(value)
        return wording.percent(value, 1 + (value < 0.01) + (value < 0.001))


def _with_unit(label: str, unit: str | None) -> str:
    return f"{label} ({unit})" if unit else label


@dataclass(frozen=True)
class Sketch:
    kind: str  # a module of `kinds`
    words: Words
    parts: Mapping[str, Any]  # the keyword arguments of that module's `paint`


def span_of(values: Iterable[float | None]) -> Span:
    known = [value for value in values if value is not None]
    return (min(known), max(known)) if known else (0.0, 0.0)
