"""Run folders. A run appears whole or not at all, and is never overwritten."""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from reportgen.common.digests import file_sha256
from reportgen.common.errors import OutputError
from reportgen.runs.listings import RunSummary, latest_run
from reportgen.topics import Results
from reportgen.topics.change.result import Lineage, RunRecord

MANIFEST = "SHA256SUMS"
LATEST = "latest"
PARTIAL = ".partial"
RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}")
IndexPage = Callable[[list[RunSummary], Mapping[str, Collection[str]], bool], str]
_OVERVIEW = b"<title>Portfolio overview</title>"
_FULL = (errno.ENOSPC, errno.EDQUOT)


def to_json(results: Results) -> bytes:
    return results.model_dump_json().encode()


def from_json(card_json: bytes, source: str) -> Results:
    try:
        return Results.model_validate_json(card_json)
    except ValidationError as error:
        problems = error.errors()
    if any(problem["loc"] == ("schema_version",) for problem in problems):
        version = json.loads(card_json)["schema_version"]
        raise OutputError(f"{source} has format version {version}. Upgrade reportgen to read it.")
    if all(problem["type"] == "extra_forbidden" for problem in problems):
        raise OutputError(f"{source} has keys of a newer release. Upgrade reportgen to read it.")
    where = ".".join(map(str, problems[0]["loc"])) or "JSON"
    raise OutputError(f"{source} is damaged ({where}: {problems[0]['msg']}). Restore it from a copy.")


def find_run(path: Path) -> Path:
    """The run folder that a path stands for: itself, a file in it, or the output folder above it."""
    for folder in (path.parent,) if path.is_file() else (path, path / LATEST):
        if (folder / "card.json").is_file():
            return folder.resolve()
    raise OutputError(f"{path.name} holds no card.json. Name a run folder, such as output/<id>/latest.")


def read_run(folder: Path) -> tuple[Results, bytes]:
    card_json = (folder / "card.json").read_bytes()
    return from_json(card_json, f"{folder.name}/card.json"), card_json


def runs_in(output: Path) -> list[Path]:
    """Oldest first."""
    folders = output.iterdir() if output.is_dir() else ()
    return sorted(
        folder for folder in folders if RUN_ID.fullmatch(folder.name) and (folder / "card.json").is_file()
    )


def last_run_of(output: Path, card_id: str) -> Path | None:
    """The one that was made last."""
    return next(
        (run for run in reversed(runs_in(output)) if (each := _summary(run)) and each.id == card_id), None
    )


def history_in(output: Path, card_id: str) -> list[tuple[RunRecord, Lineage]]:
    """What the folder's runs of one card say of themselves and of earlier runs."""
    history: list[tuple[RunRecord, Lineage]] = []
    is_covered = False  # by a later run, which carries all that matters of this one
    for run in reversed(runs_in(output)):
        summary = _summary(run)
        summary = summary if summary and _is_intact(run, "summary.json") else None
        if summary and summary.id != card_id:
            continue
        if summary and summary.record:
            is_covered = True
        elif is_covered and not _is_intact(run, "card.json"):
            continue
        else:
            summary = RunSummary.of(read_intact(run))
        if summary.id == card_id and summary.record and summary.lineage:
            history.append((summary.record, summary.lineage))
    return history


def open_run(output: Path, run_id: str) -> Results | None:
    """A run of the folder, if it is still there."""
    run = output / run_id
    return read_intact(run) if RUN_ID.fullmatch(run_id) and (run / "card.json").is_file() else None


def read_intact(run: Path) -> Results:
    """A damaged run stops the build: checks on change would otherwise be skipped unseen."""
    if not _is_intact(run, "card.json"):
        raise OutputError(
            f"The earlier run {run.name} has changed since it was written, so this one cannot be "
            f"compared with it. Restore it, or move it out of {run.parent.name}."
        )
    return read_run(run)[0]


def _is_intact(run: Path, name: str) -> bool:
    return read_manifest(run).get(name) == file_sha256(run / name)


def read_manifest(folder: Path) -> dict[str, str]:
    """Each file's recorded hash; empty if the record is gone."""
    manifest = folder / MANIFEST
    text = manifest.read_text(encoding="utf-8", errors="replace") if manifest.is_file() else ""
    return {name: digest for digest, name in re.findall(r"^(\S+)  (.+)$", text, re.MULTILINE)}


def check_writable(output: Path) -> None:
    nearest = next(folder for folder in (output, *output.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise OutputError(
            f"Cannot write into {nearest.name}: it is not a writable folder. Choose another --output."
        )
    latest = output / LATEST
    if not latest.exists() or latest.is_symlink():
        return
    if not latest.is_dir() or files_in(latest).keys() - {MANIFEST, *read_manifest(latest)}:
        raise OutputError(f"{output.name}/{LATEST} is kept for the latest run. Move what is there away.")


def files_in(folder: Path) -> dict[str, Path]:
    """By their names in the manifest."""
    return {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}


def add_run(output: Path, results: Results, files: Mapping[str, bytes], index_page: IndexPage) -> Path:
    """Add a run to its history, point `latest` at the card's run for its last period, and renew the index."""
    folder = output / results.provenance.run_id
    with _writing_into(output) as staging:
        # All that can fill the disk is written first; what follows only renames.
        _write_run(staging / "run", results, files)
        runs = {run: summary for run in runs_in(output) if (summary := _summary(run))}
        runs[folder] = RunSummary.of(results)
        _write(staging / "index.html", _index(output, runs, index_page, {folder: staging / "run"}))
        last = latest_run(list(runs.values()))
        target = next(run for run, summary in runs.items() if summary is last)
        _link_or_copy(staging / LATEST, target.name, staging / "run" if target == folder else target)
        _move_into_place(staging / "run", folder)
        _swap(staging / LATEST, output / LATEST, staging / "former")
        (staging / "index.html").replace(output / "index.html")
    return folder


def names_in(run: Path) -> set[str]:
    """A folder's name ends in a slash."""
    return {each.name + "/" * each.is_dir() for each in run.iterdir()}


def _index(
    output: Path, runs: Mapping[Path, RunSummary], page: IndexPage, staged: Mapping[Path, Path]
) -> bytes:
    above = output.absolute().parent / "index.html"
    has_overview = os.access(above, os.R_OK) and above.is_file() and _OVERVIEW in above.read_bytes()
    files = {summary.run_id: names_in(staged.get(run, run)) for run, summary in runs.items()}
    return page(list(runs.values()), files, has_overview).encode()


def renew_index(output: Path, index_page: IndexPage) -> None:
    with _writing_into(output) as staging:
        runs = {run: summary for run in runs_in(output) if (summary := _summary(run))}
        _write(staging / "index.html", _index(output, runs, index_page, {}))
        (staging / "index.html").replace(output / "index.html")


def _link_or_copy(link: Path, name: str, content: Path) -> None:
    try:
        link.symlink_to(name, target_is_directory=True)
    except (OSError, NotImplementedError) as error:  # as on SMB, exFAT or a mounted bucket
        if getattr(error, "errno", None) in _FULL:
            raise
        for inner, file in files_in(content).items():
            _write(link / inner, file.read_bytes())


def _swap(new: Path, place: Path, aside: Path) -> None:
    """Only a link can take the place of a link in one step."""
    if os.path.lexists(place) and not (new.is_symlink() and place.is_symlink()):
        place.replace(aside)
    new.replace(place)


def write_copy(folder: Path, results: Results, files: Mapping[str, bytes]) -> None:
    """Write a run outside any history."""
    with _writing_into(folder.absolute().parent) as staging:
        _write_run(staging / "run", results, files)
        _move_into_place(staging / "run", folder)


def write_new(file: Path, content: bytes) -> None:
    """A file of the user's, which replaces nothing and lies in no run folder."""
    if any(
        (folder / MANIFEST).is_file() and (folder / "card.json").is_file()
        for folder in file.resolve().parents
    ):
        raise OutputError(
            f"A run folder is a record, so {file.name} is not written into it. Choose another --output."
        )
    if os.path.lexists(file):
        raise OutputError(f"{file.name} already exists. Choose another name with --output.")
    try:
        _write(file, content)
    except OSError as error:
        raise OutputError(f"Cannot write {file.name}: {error.strerror}. Choose another --output.") from None


def write_page(file: Path, html: str) -> None:
    with _writing_into(file.absolute().parent) as staging:
        _write(staging / "page", html.encode())
        (staging / "page").replace(file)


def _summary(run: Path) -> RunSummary | None:
    try:
        return RunSummary.model_validate_json((run / "summary.json").read_bytes())
    except (OSError, ValidationError):
        return None  # an old run that someone pruned must not block a new one; `verify` reports it


@contextmanager
def _writing_into(output: Path) -> Iterator[Path]:
    """Lock the folder and yield an empty staging folder in it."""
    from filelock import FileLock

    staging = output / f".reportgen{PARTIAL}"
    try:
        output.mkdir(parents=True, exist_ok=True)
        with FileLock(output / ".reportgen.lock"):
            shutil.rmtree(staging, ignore_errors=True)  # left by a writer that was killed
            staging.mkdir()
            try:
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        remedy = "Free some space, or choose" if error.errno in _FULL else "Choose"
        raise OutputError(
            f"Cannot write into {output.name}: {error.strerror}. Earlier runs are untouched. "
            f"{remedy} another --output."
        ) from None


def _write_run(folder: Path, results: Results, files: Mapping[str, bytes]) -> None:
    files = {**files, "summary.json": RunSummary.of(results).model_dump_json().encode()}
    for name, content in files.items():
        _write(folder / name, content)
    lines = [f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)]
    _write(folder / MANIFEST, "".join(lines).encode())


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())  # or a power cut could leave the rename without the content


def _move_into_place(staged: Path, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(
            f"{folder.name} already exists, and runs are never overwritten. Choose another folder."
        )
    staged.replace(folder)
