import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import reportgen


@pytest.fixture(scope="module")
def model(trained):
    return joblib.load(trained / "model.joblib")


@pytest.fixture(scope="module")
def rows(trained):
    return pd.read_csv(trained / "data.csv")


def test_curves_and_surfaces_equal_brute_force(built, model, rows):
    def mean(**held):
        return model.predict_proba(rows.drop(columns="outcome").assign(**held))[:, 0].mean()

    curve = built.curve("income")
    np.testing.assert_allclose(curve["mean"], [mean(income=value) for value in curve.index])
    surface = built.surface("=kind", "income")
    kind, income = surface.index[1], surface.columns[3]
    assert surface.loc[kind, income] == pytest.approx(mean(income=income, **{"=kind": kind}))


def test_objects_in_memory_give_the_numbers_of_their_files(built, model, rows):
    card = reportgen.analyze(model, rows.drop(columns="outcome"), rows.outcome, positive_class="bad")
    pd.testing.assert_frame_equal(card.table("metrics"), built.table("metrics"))
    pd.testing.assert_frame_equal(card.curve("income"), built.curve("income"))
    assert card.explanation().values.shape == (600, 2)


def test_a_stored_run_opens_whole(built):
    stored = reportgen.load(built.folder)
    assert stored.results == built.results
    with pytest.raises(reportgen.ReportgenError, match="Build the card again"):
        stored.explanation()


def test_card_json_has_the_documented_keys(built):
    card = json.loads(built.card_json)
    assert card["performance"]["metrics"]["roc_auc"]["value"] > 0.6
    expected = {
        "effects": {"feature", "output", "grid", "mean"},
        "interactions": {"features", "output", "grids", "mean"},
        "shap": {"output", "scale", "method", "base_value", "importance"},
        "samples": {"row", "output", "prediction", "base_value", "contributions"},
        "checks": {"name", "status"},
    }
    assert {part: keys - card[part][0].keys() for part, keys in expected.items()} == {
        part: set() for part in expected
    }


def test_arrays_functions_and_notebooks(tmp_path):
    inputs = np.random.default_rng(0).normal(size=(50, 2))
    observed = inputs @ [2, -1]
    fitted = reportgen.analyze(LinearRegression().fit(inputs, observed), inputs, observed)
    plain = reportgen.analyze(lambda rows: 2 * rows.x0 - rows.x1, inputs, observed)
    np.testing.assert_allclose(fitted.curve("x0")["mean"], plain.curve("x0")["mean"], atol=1e-12)
    assert plain._repr_html_().startswith("<iframe")
    assert reportgen.load(plain.write(tmp_path, pdf=False)).results == plain.results
    with pytest.raises(reportgen.ReportgenError, match="never overwritten"):
        plain.write(tmp_path, pdf=False)


def test_a_target_in_another_order_is_refused(model, rows):
    with pytest.raises(reportgen.ReportgenError, match="another order"):
        reportgen.analyze(model, rows.drop(columns="outcome"), rows.outcome[::-1])
