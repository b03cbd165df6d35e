"""What a figure calls the outcome, the features and their values."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.charts import labels
from reportgen.common import wording
from reportgen.results import Feature, Outcome, Scale, Task, Value

SUBJECT_WIDTH = 44  # in letters; leaves room in an axis's name for its scale


@dataclass(frozen=True)
class Words:
    outcome: Outcome
    task: Task
    scale: Scale
    features: Mapping[str, Feature]
    codes_and_years: frozenset[str] = frozenset()  # the features whose numbers take no separators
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
        subject = self.outcome.label
        if self.task == "binary":
            subject = subject.removeprefix("probability of " if self.in_percent else "score for ")
        return labels.shorten(subject, SUBJECT_WIDTH)

    def label(self, name: str) -> str:
        return self.features[name].label if name in self.features else name

    def title(self, name: str) -> str:
        """A feature's label with its unit."""
        label = labels.shorten(self.label(name), 70)
        return wording.with_unit(label, self._unit(name))

    def level(self, name: str, raw: Value, unit: str | None = None) -> str:
        return wording.value(raw, unit, separators=name not in self.codes_and_years)

    def value(self, name: str, raw: Value) -> str:
        """A feature's value with its unit."""
        return self.level(name, raw, self._unit(name))

    def is_date(self, name: str) -> bool:
        return name in self.features and self.features[name].kind == "date"

    def quantity(self, scale: Scale | None = None) -> str:
        """What a number on `scale` measures; by default, what a prediction does."""
        match scale or self.scale:
            case "response":
                return wording.with_unit(self.subject, self.outcome.unit)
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

    def _unit(self, name: str) -> str | None:
        return self.features[name].unit if name in self.features else None
