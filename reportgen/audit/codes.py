"""The config's `codes`, held against the model's classes and the data's levels."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

from reportgen.audit.partitions import Partition, any_of
from reportgen.common import wording
from reportgen.common.errors import ConfigError, suggest
from reportgen.common.names import as_number, find, find_label, fold
from reportgen.config import Config
from reportgen.core.class_names import find_class
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.prose.names import label_as_number
from reportgen.results import Level, ModelInfo
from reportgen.stats.bin_labels import OTHER, UNSEEN, level_labels

log = logging.getLogger("reportgen")

CLASSES = "outcome"  # stands for the target's column where there is none


def _class_key(config: Config, target: str | None) -> str | None:
    return find(target or CLASSES, config.codes)


def class_names(model: ModelInfo, config: Config, target: str | None) -> dict[str, str]:
    key = _class_key(config, target)
    if key is None or not model.classes:
        return {}
    given: dict[str, list[str]] = {}
    for code, name in config.codes[key].items():
        at = find_class("codes", code, None, model.stored_classes or model.classes, config.data)
        found = find_label(code, model.classes) if at is None else model.classes[at]
        if found is None:
            raise ConfigError(
                f"`codes` names {code!r} of {key!r}, which is not one of the model's classes. "
                f"{suggest(code, model.classes)}"
            )
        given.setdefault(found, []).append(name)
    if not config.data.target_labels:  # with them, several of the data's labels may be one class
        _refuse_two_names(key, given)
    return _distinct({code: " or ".join(dict.fromkeys(own)) for code, own in given.items()}, model.classes)


def level_names(table: Table, config: Config, groups: Sequence[Partition] = ()) -> dict[str, dict[str, str]]:
    """By column, and then by the label that the card would give the code."""
    known, found = _columns(table.dataset), {}
    for written, codes in config.codes.items():
        column = find(written, known)
        if column or written != _class_key(config, table.info.target):
            values = table.dataset.column(column) if column else None
            found[column or written] = _of_column(written, codes, _levels(values))
    for parts in groups:
        if own := found.get(parts.names[0]):
            own |= {
                label: any_of([own.get(each, each) for each in pool]) for label, pool in parts.pools.items()
            }
    return found


def check_codes(table: Table, config: Config, header: Callable[[], Iterable[str]]) -> None:
    """Data may well lack a code. But where no name would ever show, the author has mistyped something."""
    named, known = level_names(table, config), _columns(table.dataset)
    for column, names in named.items():
        if column in known:
            values = table.dataset.column(column)
            levels = _levels(values)
            if levels is None:
                is_used = values.dtype.kind != "M" and values.isin(list(map(label_as_number, names))).any()
            else:
                is_used = not names.keys().isdisjoint(level_labels(levels))
            if not is_used:
                log.warning(f"The data has none of the `codes` of {column!r}. Write each as `code: name`.")
        elif find(column, columns := list(header())) is None:
            log.warning(
                f"`codes` names {column!r}, which is no column of the data. {suggest(column, columns)}"
            )


def _columns(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys(feature.name for feature in (*dataset.features, *dataset.groups)))


def _levels(values: pd.Series | None) -> list[Level] | None:
    is_categorical = values is not None and isinstance(values.dtype, pd.CategoricalDtype)
    return values.cat.categories.tolist() if values is not None and is_categorical else None


def _of_column(column: str, codes: Mapping[str, str], levels: list[Level] | None) -> dict[str, str]:
    """In a column of numbers 1 is 1.0. In one of text, 01 and 1 are one code unless it holds both."""
    by_text = {str(level): level for level in levels or ()}
    is_text = any(isinstance(level, str) for level in levels or ())
    # A level that has its own line is not also the one that another line resembles.
    spare = [text for text in by_text if text not in codes]
    given: dict[str, list[str]] = {}
    for code, name in codes.items():
        text = code if code in by_text else find_label(code, spare if is_text else list(by_text))
        number = None if is_text else as_number(code)
        is_number = number is not None and abs(number) < float("inf")
        level = by_text[text] if text is not None else number if number is not None and is_number else code
        given.setdefault(level_labels([level])[0], []).append(name)
    _refuse_two_names(column, given)
    others = [OTHER, UNSEEN, wording.MISSING, *(text for text in by_text if as_number(text) is None)]
    return _distinct({label: own[0] for label, own in given.items()}, others)


def _refuse_two_names(column: str, given: Mapping[str, list[str]]) -> None:
    for code, own in given.items():
        if len(set(own)) > 1:
            raise ConfigError(
                f"`codes` gives {code} of {column!r} two names, {own[0]!r} and {own[-1]!r}. Remove one."
            )


def _distinct(names: Mapping[str, str], labels: Iterable[str]) -> dict[str, str]:
    """Names merge no rows, so one that could be taken for another level keeps its code beside it.

    >>> _distinct({"1": "own", "5": "unknown", "6": "unknown", "7": "other"}, ["other"])
    {'1': 'own', '5': 'unknown (5)', '6': 'unknown (6)', '7': 'other (7)'}
    """
    names = {code: " ".join(name.split()) for code, name in names.items()}
    times = Counter(map(fold, [*names.values(), *(label for label in labels if label not in names)]))
    return {
        code: name
        if name == code or (times[fold(name)] == 1 and label_as_number(name) is None)
        else f"{name} ({code})"
        for code, name in names.items()
    }
