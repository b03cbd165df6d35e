"""Run folders. A run appears whole or not at all, and is never overwritten."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from reportgen.digests import file_sha256
from reportgen.errors import OutputError
from reportgen.results import Results, RunSummary

MANIFEST = "SHA256SUMS"
LATEST = "latest"
PARTIAL = ".partial"
RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}")


def to_json(results: Results) -> bytes:
    return results.model_dump_json().encode()


def from_json(card_json: bytes, source: str) -> Results:
    try:
        return Results.model_validate_json(card_json)
    except ValidationError as error:
        problems = error.errors()
        if any(problem["loc"] == ("schema_version",) for problem in problems):
            version = json.loads(card_json)["schema_version"]
            raise OutputError(
                f"{source} has format version {version}. Upgrade reportgen to read it."
            ) from None
        if all(problem["type"] == "extra_forbidden" for problem in problems):
            raise OutputError(
                f"{source} has keys of a newer release. Upgrade reportgen to read it."
            ) from None
        where = ".".join(map(str, problems[0]["loc"])) or "JSON"
        raise OutputError(
            f"{source} is damaged ({where}: {problems[0]['msg']}). Restore it from a copy."
        ) from None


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


def newest_results(output: Path) -> Results | None:
    runs = runs_in(output)
    return _read_intact(runs[-1]) if runs else None


def baseline_of(output: Path, results: Results) -> Results | None:
    """The run that another was compared with, if it is still there."""
    run = results.change and output / results.change.before_run
    return _read_intact(run) if run and run in runs_in(output) else None


def _read_intact(run: Path) -> Results:
    """A damaged run stops the build: checks on change would otherwise be skipped unseen."""
    if read_manifest(run).get("card.json") != file_sha256(run / "card.json"):
        raise OutputError(
            f"The earlier run {run.name} has changed since it was written, so this one cannot be "
            f"compared with it. Restore it, or move it out of {run.parent.name}."
        )
    return read_run(run)[0]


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
    if (output / LATEST).exists() and not (output / LATEST).is_symlink():
        raise OutputError(f"{output.name}/{LATEST} should be a link to the newest run. Move it away.")


def add_run(
    output: Path, results: Results, files: Mapping[str, bytes], index_page: Callable[[list[RunSummary]], str]
) -> Path:
    """Add a run to its history, point `latest` at the newest, and renew the index page."""
    folder = output / results.provenance.run_id
    with _writing_into(output) as staging:
        # All that can fill the disk is written first; what follows only renames.
        _write_run(staging / "run", results, files)
        summaries = [*_summaries(runs_in(output)), RunSummary.of(results)]
        _write(staging / "index.html", index_page(sorted(summaries, key=lambda run: run.run_id)).encode())
        (staging / LATEST).symlink_to(max([folder, *runs_in(output)]).name, target_is_directory=True)
        _move_into_place(staging / "run", folder)
        (staging / LATEST).replace(output / LATEST)
        (staging / "index.html").replace(output / "index.html")
    return folder


def write_copy(folder: Path, results: Results, files: Mapping[str, bytes]) -> None:
    """Write a run outside any history."""
    with _writing_into(folder.absolute().parent) as staging:
        _write_run(staging / "run", results, files)
        _move_into_place(staging / "run", folder)


def write_page(file: Path, html: str) -> None:
    with _writing_into(file.absolute().parent) as staging:
        _write(staging / "page", html.encode())
        (staging / "page").replace(file)


def _summaries(runs: list[Path]) -> Iterator[RunSummary]:
    for run in runs:
        try:
            yield RunSummary.model_validate_json((run / "summary.json").read_bytes())
        except (OSError, ValidationError):
            continue  # an old run that someone pruned must not block a new one; `verify` reports it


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
        raise OutputError(
            f"Cannot write into {output.name}: {error.strerror}. Earlier runs are untouched. "
            "Free some space, or choose another --output."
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
