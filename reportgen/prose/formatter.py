"""How one card names its inputs, values and outcome, in text and in charts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from reportgen.common import wording
from reportgen.common.wording import Format, alike, shorten
from reportgen.prose.names import Names
from reportgen.prose.text import clean, quoted
from reportgen.results import Feature, Outcome, Scale, Task, Value
from reportgen.topics import Results

SUBJECT_WIDTH = 44  # in letters; leaves room in an axis's name for its scale


class Caption(NamedTuple):
    title: str = ""
    sentence: str = ""
    basis: str = ""  # scale, class, method and rows


@dataclass(frozen=True)
class Formatter:
    """It holds no results, so that it is quick to send to the process that draws."""

    outcome: Outcome
    task: Task
    scale: Scale
    features: Mapping[str, Feature]
    codes_and_years: frozenset[str] = frozenset()  # the features whose numbers take no separators
    output: str | None = None  # the class, shortened, on a chart of one class of many
    positive: str | None = field(default=None, repr=False)  # the class that a binary model predicts
    negligible: float = 0.0  # a move in the mean prediction too small to see beside the rows' spread
    names: Names = field(default_factory=Names)

    @classmethod
    def of(cls, results: Results) -> Self:
        model = results.model
        spreads = (max(*each.high, *each.mean) - min(*each.low, *each.mean) for each in results.effects)
        return cls(
            results.outcome,
            model.task,
            model.scale,
            {feature.name: feature for feature in results.features},
            results.codes_and_years(),
            positive=model.outputs[0] if model.task == "binary" else None,
            negligible=0.02 * max(spreads, default=0.0),
            names=Names.of(results),
        )

    def for_chart(self, names: Iterable[str], output: str | None) -> Self:
        """With only the features that a chart names, since its fonts are chosen to cover their letters."""
        features = {name: self.features[name] for name in names if name in self.features}
        codes_and_years = self.codes_and_years.intersection(features)
        return replace(
            self,
            features=features,
            codes_and_years=codes_and_years,
            output=output,
            names=self.names.only(features),
        )

    # Features and their values

    def full_label(self, name: str) -> str:
        return self.features[name].label if name in self.features else name

    def label(self, name: str) -> str:
        return shorten(self.full_label(name))

    def unit(self, name: str) -> str | None:
        return self.features[name].unit if name in self.features else None

    def title(self, name: str) -> str:
        """A feature's label with its unit, as an axis's name."""
        return wording.with_unit(shorten(clean(self.full_label(name)), 70), self.unit(name))

    def is_date(self, name: str) -> bool:
        return name in self.features and self.features[name].kind == "date"

    def bare_value(self, name: str, raw: Value) -> str:
        return self.names.find(name, raw) or wording.value(raw, separators=name not in self.codes_and_years)

    def value(self, name: str, raw: Value) -> str:
        """A value with its unit."""
        if named := self.names.find(name, raw):
            return named
        return wording.value(raw, self.unit(name), separators=name not in self.codes_and_years)

    def quoted_value(self, name: str, raw: Value) -> str:
        """A value as it reads in a sentence."""
        raw = self.names.find(name, raw) or raw
        return quoted(raw) if isinstance(raw, str) and not self.is_date(name) else self.value(name, raw)

    # What is predicted

    @property
    def in_percent(self) -> bool:
        return self.scale == "probability"

    def predicted(self, output: str | None = None) -> str:
        """Completes "predicted ..." in a sentence."""
        if self.task != "multiclass":
            return shorten(self.outcome.label, 80)
        return f"{wording.class_noun(self.scale)} {'each class' if output is None else quoted(output)}"

    def scale_name(self, scale: Scale) -> str:
        if scale == "response":
            return wording.with_unit(self.predicted(), self.outcome.unit)
        return wording.SCALE_LABELS[scale]

    @property
    def subject(self) -> str:
        """The class or quantity that a chart is about."""
        if self.task == "multiclass":
            if self.output is None:
                return "each class"
            return f"class {self.output}" if len(self.output) < 3 and self.output.isascii() else self.output
        subject = self.outcome.label
        if self.task == "binary":  # card.json has the event's name only as the end of this label
            subject = subject.removeprefix(f"{wording.class_noun(self.scale)} ")
        return shorten(clean(subject), SUBJECT_WIDTH)

    def quantity(self, scale: Scale | None = None) -> str:
        """What a number on `scale` measures in a chart; by default, what a prediction does."""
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
        return wording.with_unit(
            f"{what} {self.quantity(scale)}", "percentage points" if scale == "probability" else None
        )

    # Numbers

    def prediction(self, value: float) -> str:
        """One prediction on its own, without its unit."""
        if not self.in_percent:
            return wording.number(value)
        return wording.percent(value, 3 if value < 0.001 else 2 if value < 0.01 else 1)

    def bare_predictions(self, values: Sequence[float]) -> Format:
        """One format for predictions that are read together."""
        return alike(values, as_percent=self.in_percent)

    def predictions(self, values: Sequence[float]) -> Format:
        return _with_unit(
            self.bare_predictions(values), self.outcome.unit if self.scale == "response" else None
        )

    def difference(self, size: float) -> str:
        """Between two predictions."""
        if self.in_percent:
            points = wording.number(100 * size, 2)
            return f"{points} percentage point{'' if points == '1' else 's'}"
        return self.predictions([size])(size)

    def amounts(self, values: Iterable[float], scale: Scale, *, signed: bool = False) -> Format:
        """Contributions, and other differences on the scale of SHAP, with their unit."""
        unit = {"probability": "points", "response": self.outcome.unit}.get(scale)
        return _with_unit(wording.amounts(values, scale, signed=signed), unit)

    # Captions

    def named_class(self, output: str | None) -> str | None:
        """A title names the class only if the model has many."""
        return output if self.task == "multiclass" else None

    def class_title(self, title: str, output: str | None) -> str:
        named = self.named_class(output)
        return title if named is None else f"{title}, class {quoted(named)}"

    def small_title(self, title: str, name: str, output: str | None) -> str:
        """Names the feature and class on one line of a half-width chart."""
        subject = self.class_title(shorten(self.full_label(name), 22), output and shorten(output, 12))
        return f"{subject}: {title}"

    def basis(self, method: str, rows: int, *, scale: Scale | None = None, output: str | None = None) -> str:
        """The line under a chart that says what its numbers are."""
        shown = self.positive if self.task == "binary" else output
        parts = [method]
        if scale:
            parts.append(f"scale: {self.scale_name(scale)}")
        if self.task != "regression":
            parts.append("all classes" if shown is None else f"class {quoted(shown)}")
        return " · ".join([*parts, wording.count(rows)])


def _with_unit(written: Format, unit: str | None) -> Format:
    return (lambda value: f"{written(value)} {unit}") if unit else written
