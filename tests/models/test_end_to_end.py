"""From a model's file and a table's file to a card."""

import joblib
import numpy as np
import pytest
import yaml

import reportgen
from reportgen import pipeline
from reportgen.config.loading import load_config
from reportgen.topics.change.history import History
from tests.models import generated
from tests.models.cases import agree, fit, numbers, own_predictions, target
from tests.models.test_boosters import BOOSTERS
from tests.models.test_sklearn import ESTIMATORS

SMALL = {"pdp": {"rows": 20, "points": 4}, "shap": {"rows": 10, "background": 5}, "jobs": 1}


def write(folder, model, table, suffix=".csv", **keys):
    joblib.dump(model, folder / "model.joblib")
    {".csv": table.to_csv, ".parquet": table.to_parquet}[suffix](folder / f"rows{suffix}", index=False)
    config = {
        "model": {"path": "model.joblib", **keys} if keys else "model.joblib",
        "data": {"path": f"rows{suffix}", "target": "y"},
        **SMALL,
    }
    (folder / "card.yaml").write_text(yaml.safe_dump(config))
    return folder / "card.yaml"


def prepare(path):
    loaded, given = load_config(path), pipeline.InMemory()
    return pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=True), given)


def write_generated(seed, folder):
    model, frame, observed = generated.case(seed)
    table = frame.assign(y=observed).iloc[:, ::-1]
    return write(folder, model, table, ".csv" if seed % 3 else ".parquet"), own_predictions(model, frame)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(s, marks=pytest.mark.slow) for s in range(8, 120))]
)
def test_a_generated_pipeline_predicts_as_on_its_training_frame(seed, tmp_path):
    path, expected = write_generated(seed, tmp_path)
    subject = prepare(path)
    rows = [subject.table.name_of(position) for position in range(len(subject.table))]
    assert sorted(rows) == list(range(generated.ROWS))
    agree(subject.table.predictions, expected[rows], single=subject.model.info.library == "XGBoost")
    assert not [note for note in subject.table.info.notes if note.kind == "unseen_category"]

    results, _ = pipeline.compute(subject, History())
    assert results.samples
    for sample in results.samples:
        output = results.model.outputs.index(sample.output)
        assert sample.prediction == pytest.approx(expected[sample.row, output], abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_generated_pipeline_builds_a_card(seed, tmp_path):
    path, expected = write_generated(seed, tmp_path)
    reportgen.build(path, output=tmp_path / "out", trust_model=True)
    sample = reportgen.load(tmp_path / "out" / "latest").results.samples[0]
    assert np.isclose(expected[sample.row], sample.prediction, atol=1e-5).any()


CASES = [(estimator, kind, route) for estimator, kind, route, _ in ESTIMATORS]
CASES += [(make(), kind, route) for make, kind, route, _ in BOOSTERS.values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "kind", "route"), CASES, ids=[type(case[0]).__name__ for case in CASES]
)
def test_a_model_passes_the_check_for_its_documented_route(estimator, kind, route, tmp_path):
    frame = numbers()
    model, rows = fit(estimator, frame, kind), frame.assign(y=target(frame, kind))
    keys = {"task": "regression"} if rows.y.nunique() == 2 and not hasattr(model, "classes_") else {}
    subject = prepare(write(tmp_path, model, rows, **keys))
    assert subject.route.result.name == ("encoded" if route == "own_shap" else route), subject.route.result
    method = pipeline.compute(subject, History())[0].shap[0].method
    assert method == {"trees": "tree", "own_shap": "tree", "linear": "linear", "encoded": "exact"}[route]
