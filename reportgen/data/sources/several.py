"""Several files as one table, with the columns that their folders' names stand for."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from reportgen.common import progress
from reportgen.common.errors import DataError, listing
from reportgen.common.names import fold
from reportgen.common.wording import count
from reportgen.config import Source
from reportgen.data.cells import CHUNK_ROWS, PADDING
from reportgen.data.sources.base import Cells, Opened, Preview, reading_note
from reportgen.data.sources.listing import Listing, partitions
from reportgen.data.sources.where import may_hold
from reportgen.data.storage import ArrowStore
from reportgen.results import DataNote

Opener = Callable[[Path], AbstractContextManager[Opened]]
_MOST_NOTES = 5


def open_several(files: Listing, source: Source, open_one: Opener) -> Opened:
    """One file is open at a time."""
    folders = {name: partitions(name) for name in files.files}
    chosen = [name for name in folders if may_hold(folders[name], source)] or list(folders)
    with open_one(files.files[chosen[0]]) as first:
        keys = [key for key in folders[chosen[0]] if fold(key) not in map(fold, first.names)]
    names = [*first.names, *keys]
    is_whole = {
        key: all(re.fullmatch(r"0|-?[1-9]\d{0,17}", each.get(key) or "0") for each in folders.values())
        for key in keys
    }

    def folder_column(name: str, key: str, rows: int) -> pa.Array:
        text = folders[name][key]
        is_number = is_whole[key] and first.typed
        value = int(text) if is_number and text else text or None
        return pa.repeat(pa.scalar(value, pa.int64() if is_number else pa.string()), rows)

    def read(needed: list[int], _: Preview) -> Cells:
        store, starts, notes, rows = _Gatherer(), [], Counter[str](), 0
        with progress.step("Reading the files", len(chosen)) as advance:
            for name in chosen:
                with open_one(files.files[name]) as opened:
                    places = _places(opened, name, first, chosen[0], keys, folders[name])
                    cells = opened.read(
                        sorted(places[at] for at in needed if at < len(places)), lambda _: None
                    )
                    for at in needed if cells.rows else ():
                        if at < len(places):
                            store.add(at, cells.column(places[at]).chunks)
                        else:
                            store.add(at, [folder_column(name, names[at], cells.rows)])
                notes.update(f"{name}: {note.text}" for note in (*opened.notes, *cells.notes))
                starts.append((rows, name))
                rows += cells.rows
                advance(1)
        return Cells(store.finished().column, rows, notes=_summed(notes), files=starts)

    return replace(first, name=files.name, names=names, read=read, notes=[])


def _places(
    opened: Opened, name: str, first: Opened, first_name: str, keys: list[str], folder: dict[str, str | None]
) -> list[int]:
    """Where each of the first file's columns stands in this one."""
    if (opened.typed, opened.suggests_point) != (first.typed, first.suggests_point):
        raise DataError(f"{name} and {first_name} differ in format or separator. Save them alike.")
    if absent := [key for key in keys if key not in folder]:
        raise DataError(f"{first_name} lies in a folder for {listing(absent)}, and {name} does not. Move it.")
    if opened.names == first.names:
        return list(range(len(first.names)))
    own, wanted = ({fold(each.strip(PADDING)): each for each in one.names} for one in (opened, first))
    if own.keys() != wanted.keys() or len(own) < max(len(opened.names), len(first.names)):
        lacks, adds = (
            [one[key] for key in one if key not in other] for one, other in ((wanted, own), (own, wanted))
        )
        how = " and ".join(
            f"{verb} {listing(each)}" for verb, each in (("lacks", lacks), ("adds", adds)) if each
        )
        raise DataError(
            f"{name} does not have the columns of {first_name}: it {how or 'names one twice'}. Give every "
            "file the same columns, or name only those that belong together."
        )
    return [list(own).index(key) for key in wanted]


def _summed(notes: Counter[str]) -> list[DataNote]:
    texts = list(notes)
    if len(texts) > _MOST_NOTES:
        texts[_MOST_NOTES:] = [
            f"There are {count(len(texts) - _MOST_NOTES, 'more note')} on reading the files."
        ]
    return list(map(reading_note, texts))


class _Gatherer:
    """Joins small files' columns into long chunks."""

    def __init__(self) -> None:
        self._store = ArrowStore()
        self._waiting: dict[int, list[pa.Array]] = {}
        self._rows: Counter[int] = Counter()

    def add(self, position: int, chunks: list[pa.Array]) -> None:
        for chunk in chunks:
            if pa.types.is_dictionary(chunk.type):
                chunk = chunk.cast(chunk.type.value_type)
            self._waiting.setdefault(position, []).append(chunk)
            self._rows[position] += len(chunk)
            if self._rows[position] >= CHUNK_ROWS // 4:
                self._flush(position)

    def _flush(self, position: int) -> None:
        chunks = self._waiting.pop(position)
        is_alike = len({chunk.type for chunk in chunks}) == 1
        for chunk in [pa.concat_arrays(chunks)] if is_alike else chunks:
            self._store.append(position, chunk)
        del self._rows[position]

    def finished(self) -> ArrowStore:
        for position in list(self._waiting):
            self._flush(position)
        return self._store
