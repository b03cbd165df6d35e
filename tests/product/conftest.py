import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from tests.product.project import AWKWARD, CONFIG


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with a small model, its data and a config, full of text that must stay text."""
    folder = tmp_path_factory.mktemp("trained") / "loans"
    folder.mkdir()
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"income": rng.normal(size=600).round(3), "=kind": rng.choice(AWKWARD, 600)})
    risk = 1 / (1 + np.exp(2 * rows.income - (rows["=kind"] == AWKWARD[0])))
    outcome = np.where(rng.random(600) < risk, "bad", "good")
    encoder = make_column_transformer((OneHotEncoder(), ["=kind"]), remainder="passthrough")
    joblib.dump(make_pipeline(encoder, LogisticRegression()).fit(rows, outcome), folder / "model.joblib")
    rows.assign(outcome=outcome).to_csv(folder / "data.csv", index=False)
    (folder / "card.yaml").write_text(CONFIG, encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def built(trained, tmp_path_factory):
    return reportgen.build(trained / "card.yaml", tmp_path_factory.mktemp("built"), trust_model=True)


@pytest.fixture
def project(trained, tmp_path, monkeypatch):
    """A copy of `trained` to change, as the working directory."""
    folder = shutil.copytree(trained, tmp_path / "loans")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def history(built, project):
    """The project's output folder, holding one run."""
    return shutil.copytree(built.folder.parent, project / "output" / "loans-card", symlinks=True)
