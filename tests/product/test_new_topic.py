"""The walk-through of docs/architecture.md, on a copy of the package."""

import json
import os
import re
import shutil

import joblib
import pandas as pd
import pytest

from tests.product.project import BUILD, run
from tests.support import ROOT


def test_the_documented_topic_reaches_the_card(project, tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(ROOT / "reportgen", copy / "reportgen")
    shutil.copytree(ROOT / "templates", copy / "reportgen/templates")
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    for language, name, text in re.findall(r"^```(\w+) (\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        file = copy / "reportgen" / name.removeprefix("reportgen/")
        file.parent.mkdir(exist_ok=True)
        if language == "diff":
            additions, text = (
                re.findall(r"^ (.*\n)\+(.*\n)", text, re.MULTILINE),
                file.read_text(encoding="utf-8"),
            )
            for before, added in additions:
                text = text.replace(f"\n{before}", f"\n{before}{added}")
        file.write_text(text, encoding="utf-8")

    done = run(*BUILD, "--output", "out", env=os.environ | {"PYTHONPATH": str(copy)})
    assert done.returncode == 0, done.stderr
    chances = joblib.load("model.joblib").predict_proba(pd.read_csv("data.csv")[["income", "=kind"]])[:, 0]
    share = (abs(chances - 0.5) < 0.05).mean()
    folder = project / "out/latest"
    results = json.loads((folder / "card.json").read_bytes())
    assert results["close_calls"]["value"] == pytest.approx(share)
    assert "close_calls" in [finding["code"] for finding in results["findings"]]
    assert f"<p>{share:.1%} of rows lie within" in (folder / "card.html").read_text(encoding="utf-8")
    assert pd.read_csv(folder / "tables/close_calls.csv").value.tolist() == [pytest.approx(share)]
