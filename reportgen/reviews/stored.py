"""The review that a run folder holds."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from reportgen.common.errors import OutputError
from reportgen.config.loading import LoadedConfig
from reportgen.reviews.result import Review
from reportgen.runs import store

STORED, SOURCE = "review.json", "review.yaml"


def parsed(files: Mapping[str, bytes]) -> Review | None:
    try:
        return Review.model_validate_json(files[STORED]) if files else None
    except ValidationError:
        raise OutputError(
            f"{STORED} is damaged, or of a newer release. Restore it, or upgrade reportgen."
        ) from None


def stored_files(run: Path) -> dict[str, bytes]:
    """An edited review must not be drawn or carried on as its author's."""
    recorded = store.read_manifest(run)
    files = {name: (run / name).read_bytes() for name in (STORED, SOURCE) if (run / name).is_file()}
    for name in (STORED, SOURCE) if recorded else ():
        if recorded.get(name) != (hashlib.sha256(files[name]).hexdigest() if name in files else None):
            raise OutputError(f"{name} of run {run.name} has changed since it was written. Restore it.")
    return files


def last_reviewed(loaded: LoadedConfig, output: Path) -> Path | None:
    """The run whose responses carry on: a named baseline with a review, or else the card's last run."""
    if loaded.config.baseline and ((named := store.find_run(loaded.config.baseline)) / STORED).is_file():
        return named
    return store.last_run_of(output, loaded.id)
