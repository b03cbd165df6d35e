"""The files that a source's `path` stands for: one, a folder, a glob or a list, here or in a store."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from reportgen.common.digests import joint_sha256
from reportgen.common.errors import DataError
from reportgen.common.stores import local_copy
from reportgen.common.wording import count
from reportgen.config import Source
from reportgen.data.sources.base import key_of

MOST_FILES = 100_000
# Their folders also hold the files of earlier versions, and rows that were deleted.
_TABLE_FORMATS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Listing:
    name: str
    files: dict[str, Path]  # by their paths below the folder that they share, in that order
    is_one_file: bool = False

    def sha256(self, hashes: dict[str, str]) -> str:
        return hashes[self.name] if self.is_one_file else joint_sha256(hashes)


def partitions(name: str) -> dict[str, str | None]:
    """
    >>> partitions("year=2026/region=a%2Fb/x=1.parquet")
    {'year': '2026', 'region': 'a/b'}
    """
    folders = (part.partition("=") for part in name.split("/")[:-1])
    return {
        unquote(key): None if value == _NO_VALUE else unquote(value) for key, mark, value in folders if mark
    }


def list_files(source: Source) -> Listing:
    assert source.path is not None
    key = key_of(source)
    places = [
        local_copy(place, key, DataError) if isinstance(place, str) else place
        for place in (source.path if isinstance(source.path, list) else [source.path])
    ]
    if len(places) == 1 and not places[0].is_dir() and not _is_glob(places[0]):
        return Listing(places[0].name, {places[0].name: places[0]}, is_one_file=True)
    files: dict[str, Path] = {}
    seen: dict[Path, str] = {}
    roots = [Path(os.path.abspath(_root(place))) for place in places]  # noqa: PTH100 (links keep their names)
    are_copies = isinstance(source.path, list) and any(isinstance(place, str) for place in source.path)
    shared = Path(os.path.commonpath(roots))
    for number, (place, root) in enumerate(zip(places, roots, strict=True), 1):
        _refuse_table_formats(root, key)
        if not (found := list(_files_of(place))):
            raise DataError(f"`{key}` names {place.name}, in which there is no file. Check the path.")
        for file in found:
            whole = Path(os.path.abspath(file))  # noqa: PTH100
            name = (
                Path(str(number), whole.relative_to(root)) if are_copies else whole.relative_to(shared)
            ).as_posix()
            if (real := file.resolve()) in seen:
                raise DataError(
                    f"`{key}` takes in {seen[real]} twice, so its rows would count twice. Name it once."
                )
            seen[real], files[name] = name, file
    if len(files) > MOST_FILES:
        raise DataError(
            f"`{key}` stands for {len(files):,} files, and at most {MOST_FILES:,} are read. Merge them."
        )
    title = places[0].name if len(places) == 1 else f"{places[0].name} and others"
    return Listing(f"{title} ({count(len(files), 'file')})", dict(sorted(files.items())))


def _is_glob(place: Path) -> bool:
    return not place.exists() and any(map(glob.has_magic, place.relative_to(_existing(place)).parts))


def _existing(place: Path) -> Path:
    """The config's own folder may have brackets in its name."""
    return next((folder for folder in (place, *place.parents) if folder.exists()), Path())


def _root(place: Path) -> Path:
    if place.is_dir():
        return place
    start = _existing(place.parent)
    return start.joinpath(
        *takewhile(lambda part: not glob.has_magic(part), place.relative_to(start).parts[:-1])
    )


def _files_of(place: Path) -> Iterator[Path]:
    """Within a folder or a glob, names that start with a dot or an underscore are a writer's bookkeeping."""
    if _is_glob(place):
        root = _existing(place)
        pattern = str(place.relative_to(root))
        for match in glob.iglob(pattern, root_dir=root, recursive=True):  # noqa: PTH207 (it follows links)
            is_spanned = "**" in pattern and (root / match).is_dir()  # its files are matches of their own
            if not is_spanned and not any(map(_is_hidden, Path(match).parts)):
                yield from _files_of(root / match)
    elif place.is_dir():
        for child in place.iterdir():
            if not _is_hidden(child.name):
                yield from _files_of(child)
    else:
        yield place


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_", "~$")) and "=" not in name


def _refuse_table_formats(folder: Path, key: str) -> None:
    for each in (folder, folder.parent) if folder.name == "data" or "=" in folder.name else (folder,):
        for marker, name in _TABLE_FORMATS.items():
            if any(each.glob(marker)):
                raise DataError(
                    f"`{key}` names files of a {name} table, which may hold rows that were replaced or "
                    f"deleted. Export the table to Parquet, or read it with `{key}.query`."
                )
