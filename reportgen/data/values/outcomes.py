"""Reads the target, the weights and the exposure."""

import json
import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from reportgen.common.errors import ConfigError, DataError, listing
from reportgen.core.arrays import Floats
from reportgen.data.cells import distinct, spell, trimmed
from reportgen.data.values.levels import Matcher
from reportgen.data.values.missing import MISSING_WORDS, declared_numbers
from reportgen.data.values.numbers import read_numbers
from reportgen.data.values.raw import Ambiguous, RawColumn


def read_target(column: RawColumn, classes: list[str], relabelled: dict[str, str]) -> Floats:
    """Each row's value, or its position among the classes; NaN where it has none."""
    if isinstance(column.source.missing, list):
        taken = _classes_taken(column, classes, relabelled) if classes else _numbers_taken(column)
        if taken:
            raise _which_columns(column, taken)
    if classes:
        return _read_labels(column, classes, relabelled)
    if relabelled:
        raise ConfigError(
            "`data.target_labels` is for classifiers, and this model is a regression. Remove it."
        )
    values = read_numbers(column)
    if np.isinf(values).any():
        raise column.unreadable(int(np.isinf(values).argmax()), "a finite number")
    return values


def _classes_taken(column: RawColumn, classes: list[str], relabelled: dict[str, str]) -> list[str]:
    """The spellings in `missing` that blank a label which stands for a class."""
    match = Matcher([*classes, *relabelled], ())
    taken = []
    for spelling in column.missing:
        labels = pc.unique(column.unblanked.filter(column.without([spelling]).cells.is_null())).drop_null()
        if any(_find(match, label) is not None for label in labels.to_pylist()):
            taken.append(spelling)
    return taken


def _numbers_taken(column: RawColumn) -> list[str]:
    """The spellings in `missing` that blank a number which could be an outcome."""
    numbers = {text: number for text in column.missing for number in declared_numbers([text])}
    if not numbers:
        return []
    kept = read_numbers(column)
    known = kept[~np.isnan(kept)]
    taken = []
    for spelling, number in numbers.items():
        # A row of nines is a code where it has another sign than all outcomes, or lies far beyond them.
        is_apart = (number < 0 <= known.min(initial=0)) or abs(number) > 2 * np.abs(known).max(initial=0)
        if not np.isfinite(number) or (is_apart and re.fullmatch(r"-?99+(\.9+)?", spell(number))):
            continue
        others = [text for text in column.missing if numbers.get(text) != number]
        if np.count_nonzero(~np.isnan(read_numbers(column.without(others)))) > len(known):
            taken.append(spelling)
    return taken


def _which_columns(target: RawColumn, taken: list[str]) -> DataError:
    meant = {}
    for column in map(target.table.column, target.table.described):
        already = column.unblanked.null_count
        if held := [text for text in column.missing if column.without([text]).cells.null_count > already]:
            meant[column.name] = held
    others = [text for text in target.missing if text not in taken]
    kept, blanked = (
        json.dumps(meant | ({target.name: own} if own else {}), ensure_ascii=False)
        for own in (others, target.missing)
    )
    return Ambiguous(
        f"`data.missing` lists {listing(taken)}, which is also a value of the outcome {target.name!r}. "
        "Name the columns that it is meant for, under `data`. To keep those outcomes:\n"
        f"  missing: {kept}\nIf those rows have no outcome:\n  missing: {blanked}"
    )


def read_amounts(column: RawColumn, noun: str) -> Floats:
    """Weights or exposure: a number from zero up in every row."""
    values = read_numbers(column)
    faulty = ~(np.isfinite(values) & (values >= 0))
    if faulty.any():
        raise column.fault(
            int(faulty.argmax()),
            f"but every row's {noun} must be a number from 0 up. Use 0 to leave a row out.",
        )
    return values


def _find(match: Matcher, value: Any) -> str | None:
    """Some files end each label with a full stop."""
    found = match(value)
    if found is None and isinstance(value, str) and trimmed(value).endswith("."):
        found = match(trimmed(value)[:-1])
    return None if found is None else str(found)


def _read_labels(column: RawColumn, classes: list[str], relabelled: dict[str, str]) -> Floats:
    to_class = Matcher(classes, ())
    to_key = Matcher(list(relabelled), ())
    for label, meant in relabelled.items():
        if to_class(meant) is None:
            raise ConfigError(
                f"`data.target_labels` maps {label!r} to {meant!r}, which is not one of the model's classes: "
                f"{listing(classes)}."
            )
    written, codes = distinct(column.cells)
    positions, unmatched = [], []
    for value in written:
        key = _find(to_key, value) if relabelled else None
        found = _find(to_class, value if key is None else relabelled[key])
        positions.append(np.nan if found is None else classes.index(found))
        if found is None and trimmed(spell(value)) not in MISSING_WORDS:
            unmatched.append(trimmed(spell(value)))
            if len(unmatched) > 1000:  # not a column of labels at all
                break
    if unmatched:
        labels = sorted({trimmed(spell(value)) for value in written[:10_000]} - MISSING_WORDS)
        if all(label.isdecimal() for label in labels):
            labels.sort(key=int)
        remedy = "Map labels to classes in `data.target_labels`, or list"
        if len(labels) == len(classes) and classes == [str(code) for code in range(len(classes))]:
            remedy = (  # a guess at the order could turn every result round
                "The model stores only class numbers. If they follow the sorted labels, paste under "
                f"`model`: classes: {json.dumps(labels, ensure_ascii=False)}. Otherwise map labels to "
                "classes in `data.target_labels`, or list"
            )
        encoding, advice = column.table.opened.encoding, ""
        if encoding and encoding.is_guess and not "".join(unmatched).isascii():
            advice = f" If the file is not in {encoding.name}, set `data.encoding`."
        raise DataError(
            f"{column.title} has the labels {listing(labels)}, but the model's classes are "
            f"{listing(classes)}: nothing matches {listing(sorted(unmatched), 4)}. {remedy} "
            f"those that mean no outcome in `data.missing`.{advice}"
        )
    return np.array([*positions, np.nan], dtype=float).take(codes)
