"""The author's names for codes: "male" for 1. Results keep the codes, and only their words use the names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from reportgen.common.names import as_number, find
from reportgen.common.wording import MINUS
from reportgen.results import Bin, Result, Run, Value
from reportgen.stats.bin_labels import level_labels
from reportgen.topics import Results

# A topic gets names by calling its fields so. Raw values get theirs from the `Formatter`.
_CLASS_FIELDS = {"output", "outputs", "classes", "favourable", "decision", "observed"}  # and any "..._class"
_BY_CLASS_FIELDS = {"per_class", "class_shares", "decision_shares"}
_LABEL_FIELDS = {"level", "reference", "new_levels", "value"}  # of the nearest `feature` or `column`
_GROUP_FIELDS = {"levels", "reference"}  # one label for each of the nearest `columns`


def label_as_number(label: str) -> float | None:
    return as_number(label.replace(MINUS, "-").replace(",", ""))


@dataclass(frozen=True)
class Names:
    """What has no name keeps its code."""

    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    classes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.level_names, run.class_names)

    def only(self, columns: Iterable[str]) -> Self:
        return type(self)({column: own for column in columns if (own := self.within(column))})

    def within(self, column: str | None) -> Mapping[str, str]:
        return self.levels.get(find(column, self.levels) or "", {}) if column and self.levels else {}

    def find(self, column: str | None, raw: Value) -> str | None:
        """The name of a raw value, if it has one."""
        own = self.within(column)
        return own.get(level_labels([raw])[0]) if own and raw is not None else None

    def of_value(self, column: str | None, raw: Value) -> str:
        return self.find(column, raw) or str(raw)

    def of_label(self, column: str | None, label: str) -> str:
        """For the label of a group or a level."""
        own = self.within(column)
        is_number = own and label not in own and label_as_number(label) is not None
        return own.get(label.replace(",", "") if is_number else label, label)

    def of_class(self, code: str | None) -> str:
        return self.classes.get(str(code), str(code))

    def of_bin(self, column: str | None, held: Bin) -> Bin:
        name = self.find(column, held.level) if held.kind == "level" else None
        if held.kind == "range":  # that of a single whole number has it as its label
            name = self.of_label(column, held.label)
        return held.model_copy(update={"label": name}) if name else held

    def numbers(self, column: str) -> dict[float, str]:
        """The names of a numeric column's codes, ascending."""
        found = ((label_as_number(label), name) for label, name in self.within(column).items())
        return dict(sorted((number, name) for number, name in found if number is not None))


def selection_words(run: Results) -> str | None:
    """Completes "rows ...". The stored text has the code, since later runs are held against it."""
    if run.profile is None or run.profile.selection is None:
        return None
    if not run.class_names:
        return run.profile.selection
    chosen = run.model.outputs[0] if run.outcome.favourable is None else run.outcome.favourable
    return f"classed as {Names.of(run).of_class(chosen)}"


def in_words(results: Results) -> Results:
    """A copy for pages and charts, in which classes, groups and bins have their names. Never to be stored."""
    if not (results.level_names or results.class_names):
        return results
    named: Results = _named(results, Names.of(results), ())
    profile = named.profile and named.profile.model_copy(update={"selection": selection_words(results)})
    return named.model_copy(update={"profile": profile, "class_names": {}})


def _named(part: Any, names: Names, columns: Sequence[str]) -> Any:
    if isinstance(part, Bin):
        return names.of_bin(columns[0], part) if columns else part
    if isinstance(part, list | tuple):
        holds_results = part and isinstance(part[0], Result | list | tuple)
        return type(part)(_named(each, names, columns) for each in part) if holds_results else part
    if isinstance(part, dict):
        return {key: _named(each, names, columns) for key, each in part.items()}
    if not isinstance(part, Result):
        return part
    is_group = hasattr(part, "groups") or (hasattr(part, "levels") and hasattr(part, "metrics"))
    if isinstance(column := getattr(part, "feature", None) or getattr(part, "column", None), str):
        columns = [column]
    elif is_group:
        columns = getattr(part, "columns", columns)
    return part.model_copy(update={key: _field(key, held, names, columns, is_group) for key, held in part})


def _field(key: str, held: Any, names: Names, columns: Sequence[str], is_group: bool) -> Any:
    def each_text(name: Any) -> Any:
        if isinstance(held, list):
            return [name(each) if isinstance(each, str) else each for each in held]
        return name(held)

    is_text = isinstance(held, str) or (isinstance(held, list) and held and isinstance(held[0], str))
    if isinstance(held, dict) and key in _BY_CLASS_FIELDS:
        return {names.of_class(code): each for code, each in held.items()}
    if key == "top_levels":
        return {names.of_label(columns[0], label): share for label, share in held.items()}
    if not is_text:
        return _named(held, names, columns)
    if key in _CLASS_FIELDS or key.endswith("_class"):
        return each_text(names.of_class)
    if is_group and key in _GROUP_FIELDS and len(held) == len(columns):
        return list(map(names.of_label, columns, held))
    if columns and key in _LABEL_FIELDS:
        return each_text(lambda label: names.of_label(columns[0], label))
    return held
