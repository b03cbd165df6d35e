"""ONNX files, MLflow addresses and coefficient tables, against each library's own answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from reportgen.cli.starter import write_starter
from tests.models.cases import quietly

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "a": rng.normal(size=800).round(2),
        "b": rng.normal(size=800).round(2),
        "c": rng.choice(list("xyz"), 800),
    }
)
Y = (X.a + (X.c == "x") + rng.logistic(size=800) > 0.5).astype(int)
NUMBERS = X[["a", "b"]]


def encoded(final):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["c"]), remainder="passthrough"), final)


def built(folder, model, target=Y, lines=(), trust=False):
    """Through `init`."""
    X.assign(y=target).to_csv(folder / "rows.csv", index=False)
    config = folder / "card.yaml"
    write_starter(
        str(model), str(folder / "rows.csv"), config, target="y", trust=trust, python=None, lines=list(lines)
    )
    return reportgen.build(config, folder / "out", pdf=False, trust_model=trust).results


def exported(model, sample, folder, **options):
    skl2onnx = quietly(pytest.importorskip, "skl2onnx")
    (folder / "m.onnx").write_bytes(quietly(skl2onnx.to_onnx, model, sample, **options).SerializeToString())
    return folder / "m.onnx"


@pytest.mark.parametrize("zipmap", [True, False])
def test_an_onnx_pipeline_with_named_inputs(tmp_path, zipmap):
    labels = Y.map({0: "good", 1: "bad"})
    model = encoded(RandomForestClassifier(10, max_depth=4, random_state=0)).fit(X, labels)
    file = exported(
        model,
        X.astype({"a": "float32", "b": "float32", "c": object})[:1],
        tmp_path,
        options={"zipmap": zipmap},
    )
    results = built(tmp_path, file, labels)
    own = metrics.brier_score_loss(labels == "good", model.predict_proba(X)[:, 1])
    assert results.performance.metrics["brier"].value == pytest.approx(own, rel=1e-5)
    assert results.model.classes == ["bad", "good"] and next(iter(results.importance_shares())) == "a"


def test_an_onnx_matrix_needs_its_columns_named(tmp_path):
    amounts = 2 * X.a - X.b + np.sin(np.arange(800))
    model = LinearRegression().fit(NUMBERS.to_numpy(), amounts)
    file = exported(model, NUMBERS.to_numpy("float32")[:1], tmp_path)
    with pytest.raises(reportgen.ReportgenError, match="must list its 2 inputs"):
        built(tmp_path, file, amounts)
    results = built(tmp_path, file, amounts, ["inputs: [a, b]"])
    assert results.performance.metrics["r2"].value == pytest.approx(model.score(NUMBERS.to_numpy(), amounts))


@pytest.mark.filterwarnings("ignore")
def test_a_registry_address_is_resolved_to_its_version(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/registry.db")
    monkeypatch.chdir(tmp_path)
    mlflow = pytest.importorskip("mlflow")
    models = [LogisticRegression(C=each).fit(NUMBERS, Y) for each in (1e-3, 1)]
    for model in models:
        with mlflow.start_run() as run:
            mlflow.sklearn.log_model(model, name="m", registered_model_name="loans", pip_requirements=[])
    mlflow.MlflowClient().set_registered_model_alias("loans", "champion", "1")
    hashes = []
    for number, (address, source, model) in enumerate(
        [
            ("models:/loans@champion", "models:/loans@champion, version 1", models[0]),
            ("models:/loans/latest", "models:/loans/latest, version 2", models[1]),
            (f"runs:/{run.info.run_id}/m", f"runs:/{run.info.run_id}/m", models[1]),
        ]
    ):
        (folder := tmp_path / str(number)).mkdir()
        results = built(folder, address, trust=True)
        own = metrics.brier_score_loss(Y, model.predict_proba(NUMBERS)[:, 1])
        assert (results.model.source, results.performance.metrics["brier"].value) == (
            source,
            pytest.approx(own),
        )
        hashes.append(results.model.sha256)
    assert hashes[0] != hashes[1] == hashes[2]
    with pytest.raises(reportgen.ReportgenError, match="MLflow cannot give"):
        built(tmp_path, "models:/loans@nobody", trust=True)


def terms_of(model, **keys):
    card = reportgen.analyze(model, X.assign(y=Y), "y", **keys)
    assert card.results.coefficients is None or "Coefficient" in card.html()
    return card.table("coefficients")


def test_statsmodels_terms_follow_the_reported_class():
    fitted = smf.glm("y ~ a + c", X.assign(y=Y), family=sm.families.Binomial()).fit()
    terms = terms_of(fitted, positive_class=0).set_index("name")
    assert terms.relativity.to_dict() == pytest.approx(np.exp(-fitted.params).to_dict())
    assert terms.error.to_dict() == pytest.approx(fitted.bse.to_dict())


def test_a_pipelines_terms_are_named_unless_inputs_are_redacted():
    model = encoded(LogisticRegression()).fit(X, Y)
    terms = terms_of(model)
    assert terms.name.tolist() == ["Intercept", "c_x", "c_y", "c_z", "a", "b"]
    assert terms.coefficient[1:].tolist() == pytest.approx(model[-1].coef_[0])
    assert terms_of(model, redact=["c"]).empty


def test_glum_terms():
    glum = quietly(pytest.importorskip, "glum")
    model = quietly(
        glum.GeneralizedLinearRegressor(family="binomial", formula="y ~ a + c", alpha=0.01).fit, X.assign(y=Y)
    )
    assert terms_of(model).coefficient.tolist() == pytest.approx([model.intercept_, *model.coef_])


def test_a_scorecards_bins_add_up_to_its_score_and_its_odds():
    optbinning = quietly(pytest.importorskip, "optbinning")
    scaling = {"scaling_method": "min_max", "scaling_method_params": {"min": 300, "max": 850}}
    model = optbinning.Scorecard(optbinning.BinningProcess(["a", "c"]), LogisticRegression(), **scaling)
    terms = terms_of(quietly(model.fit, X[["a", "c"]], Y))
    row = pd.DataFrame({"a": [-99.0], "c": ["x"]})
    own = terms[
        (terms.name == "Intercept") | terms.bin.str.startswith("(-inf", na=False) | (terms.bin == "x")
    ]
    assert own.points.sum() == pytest.approx(quietly(model.score, row)[0])
    assert own.coefficient.sum() == pytest.approx(quietly(model.decision_function, row)[0])
