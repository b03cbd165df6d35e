"""Runs as released versions wrote them. Never edit these folders: add one for each new format."""

import json
import shutil
from pathlib import Path

import pytest

import reportgen
from reportgen.runs import store
from reportgen.runs.verification import verify
from reportgen.topics import Results

STORED = sorted((Path(__file__).parent / "stored").glob("v*/*"))


def is_within(stored, loaded):
    """Later releases may add keys, but lose none."""
    if isinstance(stored, dict):
        return all(key in loaded and is_within(value, loaded[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(loaded) and all(map(is_within, stored, loaded))
    return stored == loaded


def test_the_current_format_has_a_stored_run():
    assert f"v{Results.model_fields['schema_version'].default}" in {run.parent.name for run in STORED}


@pytest.mark.parametrize("run", STORED, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_stored_run_opens_whole_and_renders(run, tmp_path):
    card = reportgen.load(run)
    assert is_within(json.loads(card.card_json), card.results.model_dump(mode="json"))
    redrawn = card.redraw(tmp_path / "redrawn")
    assert all(observation.holds for observation in verify(redrawn, None))
    assert card.results.provenance.run_id in (redrawn / "card.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("run", STORED, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_stored_run_keeps_its_line_in_the_index(run, built, tmp_path):
    run_id = reportgen.load(run).results.provenance.run_id
    shutil.copytree(run, tmp_path / run_id)
    listed = []
    store.add_run(tmp_path, built.results, {}, lambda runs, *_: listed.extend(runs) or "")
    (summary,) = (summary for summary in listed if summary.run_id == run_id)
    assert is_within(json.loads((run / "summary.json").read_bytes()), summary.model_dump(mode="json"))
