"""Keeps the rows that `where` asks for. A value matches as a category does: 1 is 1.0, and Test is test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.common.errors import DataError, listing, suggest
from reportgen.common.names import find
from reportgen.config import Source
from reportgen.core.arrays import Mask
from reportgen.data.cells import PADDING, STORED_NUMBER, distinct, spell
from reportgen.data.sources.base import Cells, Opened, Preview, key_of, reading_note
from reportgen.data.values.levels import Matcher

_MOST_SUGGESTED = 30  # a column with more values may hold people's


def may_hold(folder: Mapping[str, str | None], source: Source) -> bool:
    """Whether a file in a folder with these values can hold a wanted row."""
    return all(
        folder[key] is not None and Matcher(values, ())(folder[key]) is not None
        for name, values in source.where.items()
        if (key := find(name, folder)) is not None
    )


def filtered(opened: Opened) -> Opened:
    source, key = opened.source, f"{key_of(opened.source)}.where"
    if not source.where:
        return opened
    header = [name.strip(PADDING) for name in opened.names]
    for name in source.where:
        if find(name, header) is None:
            raise DataError(
                f"`{key}` names {name!r}, which is not a column of {opened.title}. {suggest(name, header)}"
            )
    places = {name: header.index(find(name, header) or name) for name in source.where}

    def read(needed: list[int], _: Preview) -> Cells:
        cells = opened.read(sorted({*needed, *places.values()}), lambda _: None)
        kept = np.ones(cells.rows, bool)
        for name, values in source.where.items() if cells.rows else ():
            kept &= _matching(cells.column(places[name]), values, f"`{key}`: {name!r} of {opened.title}")
        terms = " and ".join(f"{name} is {' or '.join(values)}" for name, values in source.where.items())
        if not kept.any():
            raise DataError(f"{opened.title} has no row where {terms}. Correct `{key}`.")
        numbers = np.flatnonzero(kept) if cells.row_numbers is None else cells.row_numbers[kept]
        return replace(
            cells,
            column=lambda at: cells.column(at).filter(kept),
            rows=len(numbers),
            row_numbers=numbers,
            notes=[reading_note(f"Only the rows where {terms} were read."), *cells.notes],
            quick_ends=None,
        )

    return replace(opened, read=read)


def _matching(column: pa.ChunkedArray, wanted: list[str], title: str) -> Mask:
    """A value that no row has is more often mistyped than meant."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    held, codes = distinct(column)
    held = [each.removeprefix(STORED_NUMBER) if isinstance(each, str) else each for each in held]
    found = np.zeros(len(held) + 1, bool)
    for value in wanted:
        match = Matcher([value], held)
        is_truth = [isinstance(each, bool) and Matcher([each], ())(value) is not None for each in held]
        hits = np.array([match(each) is not None for each in held], bool) | np.array(is_truth, bool)
        if not hits.any():
            known = f" It holds {listing(sorted(map(spell, held)))}." if len(held) <= _MOST_SUGGESTED else ""
            raise DataError(f"{title} is never {value!r}.{known} Correct or remove that value.")
        found[:-1] |= hits
    return np.asarray(found[codes])
