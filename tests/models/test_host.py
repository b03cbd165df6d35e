"""`model.python`: the model runs in another interpreter. The slow tests make a really old one."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from sklearn import metrics

import reportgen
from reportgen import pipeline
from reportgen.common.run_scope import run_scope
from reportgen.config.loading import load_config
from reportgen.topics.change.history import History
from tests.product.project import run

OLD = ["numpy==1.26.4", "pandas==1.5.3", "scikit-learn==1.3.2", "xgboost==1.7.6", "lightgbm==3.3.5"]
ROUTES = {
    **dict.fromkeys(("forest", "boosting", "histogram", "xgboost", "lightgbm"), "trees"),
    **{"linear": "linear", "neural": "encoded", "bagged": "encoded"},
}


def trained_by(python, folder):
    subprocess.run(
        [python, "-W", "ignore", Path(__file__).with_name("host_models.py")], cwd=folder, check=True
    )
    return folder


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    return trained_by(sys.executable, tmp_path_factory.mktemp("host"))


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder, uv = tmp_path_factory.mktemp("old"), Path(sys.executable).with_name("uv")
    subprocess.run(
        [uv, "venv", "-q", "--python", os.environ.get("PYTHON39", "3.9"), folder / "env"], check=True
    )
    subprocess.run([uv, "pip", "install", "-q", "--python", folder / "env", *OLD], check=True)
    return trained_by(folder / "env/bin/python", folder)


@run_scope()
def results_of(folder, *, trust=True, **model):
    config = {"model": model, "data": {"path": "rows.csv", "target": "y"}, "max_predictions": 200_000}
    (folder / "card.yaml").write_text(yaml.safe_dump(config))
    loaded, given = load_config(folder / "card.yaml"), pipeline.InMemory()
    subject = pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=trust), given)
    return pipeline.compute(subject, History(None))[0]


def hosts():
    return [
        each
        for each in psutil.Process().children(recursive=True)
        if "-c" in each.cmdline() and "-B" in each.cmdline()
    ]


def assert_own_figures(results, folder, name):
    y, own = pd.read_csv(folder / "rows.csv").y, pd.read_csv(folder / "predictions.csv")[name]
    assert results.performance.metrics["brier"].value == pytest.approx(
        metrics.brier_score_loss(y, own), rel=1e-6
    )
    assert (results.route.name, results.route.fallback) == (ROUTES.get(name, "encoded"), None)


@pytest.mark.parametrize("name", ["forest", "linear", "xgboost", "catboost"])
def test_a_host_gives_the_card_of_this_process(here, name):
    hosted, local = (results_of(here, path=f"{name}.joblib", python=each) for each in (sys.executable, None))
    assert_own_figures(hosted, here, name)
    for part in ("performance", "shap", "effects", "coefficients"):
        assert getattr(hosted, part) == getattr(local, part)
    assert hosted.model.parameters == local.model.parameters and not hosts()


@pytest.mark.slow
def test_old_models_keep_their_fast_paths_and_their_environment(old):
    before = sorted(old.glob("env/**/*"))
    for name in ROUTES:
        results = results_of(old, path=f"{name}.joblib", python="env")
        assert_own_figures(results, old, name)
        assert results.model.environment["scikit-learn"] == "1.3.2" and not results.model.version_gaps
    assert sorted(old.glob("env/**/*")) == before
    for name in ("boosting", "forest"):  # one does not load, and the other cannot be inspected
        with pytest.raises(reportgen.ReportgenError, match=r"`model\.python`"):
            results_of(old, path=f"{name}.joblib")
    line = [
        "init",
        "forest.joblib",
        "rows.csv",
        "--python",
        "env/bin/python",
        "--trust-model",
        "-o",
        "own.yaml",
    ]
    assert run(*line, cwd=old).returncode == 0
    assert run("build", "own.yaml", "--trust-model", "--no-pdf", cwd=old).returncode == 0


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("os._exit(3)", "ended with status 3 while running"),
        ("time.sleep(600)", "gave no answer in 3 seconds"),
    ],
)
def test_a_host_that_dies_or_hangs_gives_one_message(here, body, said):
    (here / "faulty.py").write_text(f"import os, time\ndef predict(rows):\n    {body}\n")
    keys = {"callable": "faulty:predict", "inputs": ["a"], "classes": [0, 1], "timeout": 3}
    with pytest.raises(reportgen.ReportgenError, match=said):
        results_of(here, python=sys.executable, **keys)
    assert not hosts()


def test_a_function_runs_there_and_its_code_is_hashed(here):
    (here / "scoring.py").write_text("def predict(rows):\n    print('noise')\n    return (rows.a > 0) / 2\n")
    results = results_of(
        here, python=sys.executable, callable="scoring:predict", inputs=["a"], classes=[0, 1]
    )
    assert list(results.model.code) == ["scoring"] and results.performance.metrics["roc_auc"].value > 0.6


def test_it_needs_trust_and_a_python(here):
    with pytest.raises(reportgen.ReportgenError, match="--trust-model"):
        results_of(here, path="forest.joblib", python=sys.executable, trust=False)
    with pytest.raises(reportgen.ReportgenError, match="does not exist"):
        results_of(here, path="forest.joblib", python="nowhere/python")
