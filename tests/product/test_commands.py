import json
import os
import sys
from pathlib import Path

import joblib
import jsonschema
import pytest
import yaml
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.product.project import BUILD, rewrite, run


def test_a_failed_check_exits_1_with_a_card_under_a_bare_environment(project):
    rewrite("min: 0.6", "min: 0.999")
    rewrite("Loans", "Größe")
    bare = {
        "PATH": os.environ["PATH"],
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
        "HOME": "/dev/null",
    }
    done = run("build", "card.yaml", "--json", env=bare | {"REPORTGEN_TRUST_MODEL": "1"})
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["exit_code"], summary["cards"][0]["verdict"]) == (1, 1, "failed")
    assert done.stdout.count("\n") == 1
    latest = Path("output/loans-card/latest")
    assert latest.resolve() == Path(summary["cards"][0]["folder"]).resolve()
    assert {"card.html", "card.pdf", "card.json", "tables"} <= {file.name for file in latest.iterdir()}
    assert "Größe" in (latest / "card.html").read_text(encoding="utf-8")
    assert all(line[:2].isdigit() for line in done.stderr.splitlines()), done.stderr
    stored = b"".join(file.read_bytes() for file in latest.rglob("*") if file.is_file())
    assert str(project).encode() not in stored + done.stdout.encode() + done.stderr.encode()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("features:", "featurs:", ["card.yaml, line 4", "'features'"]),
        ("[income, =kind]\n", "[incme]\n", ["card.yaml, line 4", "'incme'", "'income'"]),
        ("data.csv", "absent.csv", ["absent.csv"]),
        ("data.csv", "empty.csv", ["empty.csv"]),
        ("target: outcome", "target: outcom", ["data.csv", "'outcom'", "'outcome'"]),
        ("model.joblib", "unfitted.joblib", ["unfitted.joblib", "fit"]),
        ("rows: [0]", "rows: [600]", ["600"]),
        ("checks:", "theme: {rc: {axes.facecolour: red}}\nchecks:", ["card.yaml", "axes.facecolour"]),
    ],
)
def test_bad_input_exits_2_with_one_message_and_no_run(project, old, new, words):
    Path("empty.csv").write_text("income,=kind,outcome\n")
    joblib.dump(LogisticRegression(), "unfitted.joblib")
    rewrite(old, new)
    done = run(*BUILD)
    (message,) = [line for line in done.stderr.splitlines() if not line[:2].isdigit()]
    assert done.returncode == 2
    assert [word for word in words if word not in message] == []
    assert not Path("output").exists()


def test_the_demo_builds_a_card_that_passes_its_checks(tmp_path):
    assert run("demo", "--no-pdf", cwd=tmp_path).returncode == 0
    assert reportgen.load(tmp_path / "output/lending").verdict == "passed"


def test_a_config_alone_never_runs_code(project, monkeypatch):
    monkeypatch.delenv("REPORTGEN_TRUST_MODEL", raising=False)
    with pytest.raises(reportgen.ReportgenError, match="--trust-model"):
        reportgen.build("card.yaml")


def test_init_writes_a_config_that_validates_and_never_overwrites(project):
    assert run("init", "model.joblib", "data.csv", "-o", "new/card.yaml", "--trust-model").returncode == 0
    written = yaml.safe_load(Path("new/card.yaml").read_text(encoding="utf-8"))
    assert written["data"] == {"path": "../data.csv", "target": "outcome"}
    assert "600 rows" in run("validate", "new/card.yaml", "--trust-model").stdout
    again = run("init", "model.joblib", "data.csv", "-o", "new/card.yaml", "--trust-model")
    assert (again.returncode, "already exists" in again.stderr) == (2, True)


def test_the_schemas_accept_what_is_valid_and_refuse_what_is_not(built, trained):
    config_schema = json.loads(run("schema").stdout)
    config = yaml.safe_load((trained / "card.yaml").read_text(encoding="utf-8"))
    jsonschema.validate(config | {"model": "model.joblib"}, config_schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"featurs": []}, config_schema)
    jsonschema.validate(json.loads(built.card_json), json.loads(run("schema", "card").stdout))


def test_render_redraws_without_model_or_data_and_leaves_the_run_alone(history):
    for name in ("model.joblib", "data.csv"):
        Path(name).unlink()
    Path("theme.yaml").write_text("colors: {accent: '#123456'}")
    assert (
        run("render", history / "latest", "--theme", "theme.yaml", "-o", "again", "--no-pdf").returncode == 0
    )
    assert "#123456" in Path("again/card.html").read_text(encoding="utf-8")
    assert Path("again/card.json").read_bytes() == (history / "latest/card.json").read_bytes()
    assert run("render", history / "latest", "-o", history / "latest").returncode == 2
    assert [run("verify", folder).returncode for folder in ("again", history)] == [0, 0]


def test_a_second_run_is_compared_with_the_first(history):
    first = reportgen.load(history)
    rewrite("positive_class: bad", "positive_class: bad, threshold: 0.2")
    second = reportgen.build("card.yaml", trust_model=True, pdf=False)
    assert second.results.change.before_run == first.folder.name
    assert (history / "latest").resolve() == second.folder.resolve()
    index = (history / "index.html").read_text(encoding="utf-8")
    assert all(f"{card.folder.name}/card.html" in index for card in (first, second))
    done = run("compare", first.folder, second.folder, "-o", "both.html")
    assert (done.returncode, "Differs in:" in done.stdout) == (0, True)
    assert "model.threshold" in Path("both.html").read_text(encoding="utf-8")


def test_help_and_config_errors_import_nothing_heavy(project):
    rewrite("features:", "featurs:")
    for arguments, status in ((["--help"], 0), (BUILD, 2)):
        done = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rsplit("|")[-1].strip() for line in done.stderr.splitlines()}
        assert (done.returncode, "typer" in imported) == (status, True)
        assert not imported & {"numpy", "pandas", "matplotlib", "sklearn"}


@pytest.mark.skipif(sys.platform != "linux", reason="breaks the library by its Linux name")
def test_without_pango_the_remedy_is_named_and_works(project):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import cffi\nload = cffi.FFI.dlopen\n"
        "cffi.FFI.dlopen = lambda self, name, *a: load(self, name.replace('pango', 'absent'), *a)\n"
    )
    env = os.environ | {"PYTHONPATH": str(project / "site")}
    done = run("build", "card.yaml", "--trust-model", env=env)
    assert (done.returncode, "Pango" in done.stderr, "--no-pdf" in done.stderr) == (2, True, True)
    assert "SHAP" not in done.stderr and not Path("output").exists()
    assert run(*BUILD, env=env).returncode == 0
