"""A class has one name in a card, also where `data.target_labels` gives it two."""

from collections.abc import Mapping, Sequence

from reportgen.common.errors import ConfigError
from reportgen.common.names import as_number, find_label, fold
from reportgen.config.sources import DataConfig

YES = ("1", "1.0", "true", "yes", "y")
NO = ("0", "0.0", "false", "no", "n")


def card_names(stored: Sequence[str], relabelled: Mapping[str, str]) -> list[str]:
    """The data's labels, where the model's own names say nothing or mean another class in the data.

    >>> card_names(["0", "1"], {"0": "1", "1": "0"}), card_names(["0", "1"], {"A": "0", "B": "0", "C": "1"})
    (['1', '0'], ['A or B', 'C'])
    >>> card_names(["bad", "good"], {"1": "good", "2": "bad"})
    ['bad', 'good']
    """
    positions = _positions(stored, relabelled)
    labels = [[label for label, at in positions.items() if at == own] for own in range(len(stored))]
    clashes = any(position_among(label, stored) not in (None, at) for label, at in positions.items())
    are_codes = all(as_number(name) is not None or fold(name) in YES + NO for name in stored)
    if not clashes and not (are_codes and all(labels)):
        return list(stored)
    if not all(labels):  # so the data uses some of the model's own names too
        taken = {position_among(label, stored) for label in positions}
        labels = [own if at in taken else [stored[at], *own] for at, own in enumerate(labels)]
    return [" or ".join(own) or f"the model's {name}" for own, name in zip(labels, stored, strict=True)]


def find_class(
    key: str, written: str, own: int | None, stored: Sequence[str], data: DataConfig
) -> int | None:
    """The position of the class that the config's `key` names. `own` is the one that the model calls so.

    "default = 1" always means the data's label.
    """
    positions = _positions(stored, data.target_labels)
    shown = card_names(stored, data.target_labels)
    positions = {name: at for at, name in enumerate(shown) if shown != list(stored)} | positions
    target = data.target or "target"
    column, equals, label = written.rpartition("=")
    if equals and fold(column) == fold(target):
        written, own = label.strip(), None
        positions = {name: at for at, name in enumerate(shown)} | positions
    found = find_label(written, list(positions))
    if found is None:
        return own
    if own not in (None, positions[found]):
        lines = [
            f'`{key.partition(".")[2]}: "{target} = {shown[at]}"` for the model\'s class {stored[at]!r}'
            for at in (positions[found], own)
        ]
        raise ConfigError(
            f"`{key}` is {written!r}, which is one class to the model and, by `data.target_labels`, another "
            f"in the data. Write {lines[0]}, or {lines[1]}."
        )
    return positions[found]


def data_labels(stored: Sequence[str], relabelled: Mapping[str, str]) -> list[str]:
    """What the data calls each class."""
    labels = {at: label for label, at in _positions(stored, relabelled).items()}
    return [labels.get(at, name) for at, name in enumerate(stored)]


def _positions(stored: Sequence[str], relabelled: Mapping[str, str]) -> dict[str, int]:
    """The class of each label. Reading the target refuses a label that has none."""
    return {
        label: at for label, meant in relabelled.items() if (at := position_among(meant, stored)) is not None
    }


def position_among(name: str, stored: Sequence[str]) -> int | None:
    if (found := find_label(name, stored)) is None and sorted(stored) == ["False", "True"]:
        found = "True" if fold(name) in YES else "False" if fold(name) in NO else None
    return None if found is None else stored.index(found)
