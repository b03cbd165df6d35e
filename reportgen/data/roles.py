"""Finds the source's column for each of the model's inputs and each column that the config names."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.common import names
from reportgen.common.errors import ConfigError, DataError, listing, suggest
from reportgen.config import Config
from reportgen.core.model import DeclaredModel, Input
from reportgen.data.cells import PADDING
from reportgen.data.entities import MOST_IDENTIFIERS, is_named_like_an_id
from reportgen.data.sources.base import Opened


@dataclass(frozen=True)
class Roles:
    """Positions among the source's columns."""

    inputs: list[int]
    groups: list[int]
    target: int | None = None
    weight: int | None = None
    exposure: int | None = None
    id: int | None = None
    entity: int | None = None
    date: int | None = None
    grade: int | None = None
    identifiers: tuple[int, ...] = ()  # columns that may be entities, if the config names none

    @property
    def needed(self) -> list[int]:
        others = (self.target, self.weight, self.exposure, self.id, self.entity, self.date, self.grade)
        listed = (*self.inputs, *self.groups, *self.identifiers)
        return sorted({*listed, *(at for at in others if at is not None)})


def expected_names(config: Config, model: DeclaredModel) -> list[str]:
    data = config.data
    named = [*(i.name for i in model.inputs), *(group.name for group in config.groups)]
    named += filter(None, (data.target, data.weight, data.exposure, data.id, data.entity, data.date))
    return [*named, *filter(None, [config.grade_column])]


def expected_words(config: Config, model: DeclaredModel) -> list[str]:
    levels = [level for wanted in model.inputs for level in wanted.levels or () if isinstance(level, str)]
    return [*levels, *model.info.classes, *config.data.target_labels]


class Finder:
    """`names.find` over a header, in constant time for each name, minding names that stand twice."""

    def __init__(self, opened: Opened) -> None:
        self._opened, self._title = opened, opened.title
        self._alike = defaultdict(list)
        for at, name in enumerate(opened.names):
            self._alike[names.fold(name.strip(PADDING))].append(at)

    def find(self, name: str) -> int | None:
        alike = self._alike.get(names.fold(name.strip(PADDING)), [])
        header = self._opened.names
        exact = [at for at in alike if header[at] == name]
        found = exact or [at for at in alike if header[at].strip(PADDING) == name] or alike
        if len(found) > 1:
            raise DataError(
                f"{name!r} names {len(found)} columns of {self._title}: "
                f"numbers {' and '.join(str(at + 1) for at in found[:5])}. Rename or remove all but one."
            )
        return found[0] if found else None

    def require(self, name: str | None, key: str) -> int | None:
        if name is None:
            return None
        found = self.find(name)
        if found is None:
            remedy = suggest(name, [known.strip(PADDING) for known in self._opened.names])
            if not name.isascii():
                remedy += self._opened.advice
            raise DataError(f"`{key}` names {name!r}, which is not a column of {self._title}. {remedy}")
        return found

    def inputs(self, inputs: tuple[Input, ...]) -> list[int]:
        found = [self.find(wanted.name) for wanted in inputs]
        inputs_at: dict[int | None, list[str]] = defaultdict(list)
        for at, wanted in zip(found, inputs, strict=True):
            inputs_at[at].append(wanted.name)
        absent = inputs_at.pop(None, [])
        # Inputs that differ only in case cannot share one column.
        for at, sharing in inputs_at.items():
            if len(sharing) > 1:
                absent += [name for name in sharing if name != self._opened.names[at or 0]]
        if absent:
            spare = [name for at, name in enumerate(self._opened.names) if at not in inputs_at]
            likely = suggest(absent[0], spare)
            remedy = (
                f"{likely} If so, rename it."
                if likely.startswith("Did")
                else f"It has {listing(self._opened.names)}."
            )
            if len(absent) == len(inputs) or not "".join(absent).isascii():
                remedy += self._opened.advice
            noun = "columns" if len(absent) > 1 else "column"
            raise DataError(
                f"The model needs the {noun} {listing(absent)}, which {self._title} lacks. {remedy}"
            )
        return [at for at in found if at is not None]


def find_roles(opened: Opened, config: Config, model: DeclaredModel) -> Roles:
    finder, data = Finder(opened), config.data
    roles = Roles(
        inputs=finder.inputs(model.inputs),
        groups=[finder.require(group.name, "groups") or 0 for group in config.groups],
        target=finder.require(data.target, "data.target"),
        weight=finder.require(data.weight, "data.weight"),
        exposure=finder.require(data.exposure, "data.exposure"),
        id=finder.require(data.id, "data.id"),
        entity=finder.require(data.entity, "data.entity"),
        date=finder.require(data.date, "data.date"),
        grade=finder.require(config.grade_column, "grades.column"),
    )
    if roles.grade is not None and roles.grade == roles.target:
        raise ConfigError("`grades.column` names the target. Name the column that holds each row's grade.")
    if roles.target in roles.inputs:
        raise DataError(
            f"The target {data.target!r} is one of the model's inputs, so the model is handed the answer. "
            "Correct `data.target`, or train the model without that column."
        )
    for position in set(roles.groups):
        same = [group.name for group, at in zip(config.groups, roles.groups, strict=True) if at == position]
        if len(same) > 1:
            raise ConfigError(f"`groups` names one column twice, as {listing(same)}. Remove one.")
    return with_identifiers(roles, opened, among=range(len(opened.names)))


def with_identifiers(roles: Roles, opened: Opened, among: Iterable[int]) -> Roles:
    """Add the columns that have no role and are named like ids, unless the config names the entity."""
    if roles.entity is not None:
        return roles
    taken = set(roles.needed)
    spare = [at for at in among if at not in taken and is_named_like_an_id(opened.names[at])]
    return replace(roles, identifiers=(*roles.identifiers, *spare[:MOST_IDENTIFIERS]))


def find_reference_roles(opened: Opened, config: Config, model: DeclaredModel) -> Roles:
    finder, data = Finder(opened), config.data
    optional = data.weight, data.entity, config.grade_column
    weight, entity, grade = (None if name is None else finder.find(name) for name in optional)
    return Roles(finder.inputs(model.inputs), [], weight=weight, entity=entity, grade=grade)


def trained_name(wanted: Input, stored: str) -> str:
    """The input's name, with the spaces that its library turned into underscores.

    >>> trained_name(Input("a_b_c", mangled=True), "A b_C ")
    'a b_c'
    """
    stored = stored if len(stored) == len(wanted.name) else stored.strip(PADDING)
    if not wanted.mangled or len(stored) != len(wanted.name):
        return wanted.name
    return "".join(s if s.isspace() else own for own, s in zip(wanted.name, stored, strict=True))
