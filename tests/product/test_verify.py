from pathlib import Path

import pytest

import reportgen
from reportgen.runs.verification import verify
from tests.product.project import rewrite, run


def faults(path, config=None):
    return [observation.text for observation in verify(Path(path), config) if not observation.holds]


def test_each_changed_missing_or_added_file_is_reported(history):
    latest = history / "latest"
    assert faults(latest, Path("card.yaml")) == []
    rewrite("roc_auc", "rox_auc", latest / "tables/metrics.csv")
    (latest / "card.html").unlink()
    (latest / "extra.txt").touch()
    assert faults(latest) == ["card.html is missing", "extra.txt was added", "tables/metrics.csv has changed"]
    assert run("verify", latest).returncode == 1


def test_other_data_or_another_model_is_reported(history):
    rewrite("good", "bad", "data.csv")
    assert faults(history, Path("card.yaml")) == ["the data is not the one that was audited"]
    Path("model.joblib").write_bytes(b"never loaded")
    assert len(faults(history / "latest/card.pdf", Path("card.yaml"))) == 2


def test_an_edited_previous_run_is_never_compared_with(history):
    rewrite("Loans", "Other", history / "latest/card.json")
    with pytest.raises(reportgen.ReportgenError, match="has changed since it was written"):
        reportgen.build("card.yaml", trust_model=True)


def test_a_newer_format_asks_for_an_upgrade(history):
    rewrite('"schema_version":1', '"schema_version":99', history / "latest/card.json")
    with pytest.raises(reportgen.ReportgenError, match=r"version 99\. Upgrade"):
        reportgen.load(history)
