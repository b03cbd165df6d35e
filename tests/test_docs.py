"""The manual's examples: `yaml` blocks are loaded, and `console` and `python` blocks are run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from reportgen import demo
from reportgen.config.loading import load_config
from tests.product.project import run
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "text", [pytest.param(text, id=page.name) for page in PAGES for text in blocks(page, "yaml")]
)
def test_each_config_loads(text, tmp_path):
    absent = [f"{key}: file\n" for key in ("model", "data") if not re.search(f"^{key}:", text, re.MULTILINE)]
    (tmp_path / "card.yaml").write_text("".join(absent) + text, encoding="utf-8")
    assert load_config(tmp_path / "card.yaml").config.model_fields_set >= {"model", "data"}


def test_the_config_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/config_reference.py"))["reference"]()
    assert (ROOT / "docs/config.md").read_text(encoding="utf-8") == reference, "run `make docs`"


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_the_manual_runs_from_first_card_to_filing(tmp_path, monkeypatch):
    demo.train("lending", tmp_path)
    monkeypatch.chdir(shutil.copytree(tmp_path / "artifacts/lending", tmp_path / "work"))
    first, filing, api = (ROOT / "docs" / name for name in ("first-card.md", "filing.md", "python-api.md"))
    for line in "".join(blocks(first, "console") + blocks(filing, "console")).splitlines():
        done = run(*shlex.split(line)[1:])
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    Path("card.yaml").write_text(blocks(first, "yaml")[0], encoding="utf-8")
    for code in blocks(api, "python"):
        exec(code, {})
    assert len(list(Path("cards").glob("2*/card.pdf"))) == 2
