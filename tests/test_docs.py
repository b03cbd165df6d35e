"""The manual's examples: `yaml` blocks are loaded, and `console` and `python` blocks are run."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from reportgen import demo
from reportgen.config.loading import load_config
from tests.product.project import run
from tests.support import ROOT, program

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
    def anchors(page):
        headings = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    links = [
        (page.parent / file if file else page, anchor)
        for page in (*PAGES, ROOT / "CHANGELOG.md")
        for file, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    assert links and [file for file, _ in links if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links if anchor and anchor not in anchors(file)] == []


def follow(name, folder):
    """Save each file that a page names and run its commands, in order. Returns what each block printed."""
    text, printed = (ROOT / "docs" / name).read_text(encoding="utf-8"), []
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, file, body in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if file:
            (folder / file).write_text(body, encoding="utf-8")
        elif language == "console":
            done = subprocess.run(["bash", "-ec", body], cwd=folder, env=env, capture_output=True, text=True)
            assert done.returncode == 0, f"{body}{done.stdout}{done.stderr}"
            printed.append(done.stdout)
    return printed


def test_the_scheduled_audit_runs(tmp_path):
    (card,) = json.loads(follow("scheduled-audit.md", tmp_path)[-1])["cards"]
    assert (card["verdict"], card["unchanged"]) == ("passed", True)
    results = reportgen.load(tmp_path / "cards/latest").results
    assert [check.status for check in results.checks] == ["passed", "passed", "skipped", "passed"]


def test_the_review_runs_to_a_twice_signed_pdf(tmp_path):
    program("pandoc"), program("openssl")
    follow("review.md", tmp_path)
    assert [each.stale for each in reportgen.load(tmp_path / "reviewed").review.responses] == [None, None]
    verified = follow("filing.md", tmp_path)[-1]
    assert re.findall("as '(\\w+)'.*: trusted", verified) == ["Validator", "Approver"]


@pytest.mark.slow
def test_the_manual_runs_from_first_card_to_the_python_api(tmp_path, monkeypatch):
    demo.train("lending", tmp_path)
    monkeypatch.chdir(shutil.copytree(tmp_path / "artifacts/lending", tmp_path / "work"))
    first, *others, api = (
        ROOT / f"docs/{name}.md" for name in ("first-card", "runs", "verifying", "python-api")
    )
    for line in "".join(text for page in (first, *others) for text in blocks(page, "console")).splitlines():
        done = run(*shlex.split(line)[1:])
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    Path("card.yaml").write_text(blocks(first, "yaml")[0], encoding="utf-8")
    for code in blocks(api, "python"):
        exec(code, {})
    assert len(list(Path("cards").glob("2*/card.pdf"))) == 2
