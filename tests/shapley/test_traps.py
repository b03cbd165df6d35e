"""Models on which SHAP is known to go wrong, and methods that cannot apply."""

import subprocess
import sys

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

from reportgen.common.errors import ConfigError
from reportgen.explain.shapley import by_shap
from tests.shapley.support import by_definition, explain, job, numbers, outcome, tangled
from tests.support import ROOT

LIGHT = {"n_estimators": 8, "min_child_samples": 3, "verbose": -1, "n_jobs": 1}
CAT = {"iterations": 8, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def totals(found):
    return np.array([case.base_value + sum(case.contributions.values()) for case in found.samples])


def own(predict, frame, found):
    return predict(frame.iloc[[case.row for case in found.samples]])


def with_categories():
    frame = numbers(80)
    frame["x3"] = pd.Categorical(np.array(list("abcde"))[np.arange(80) % 5])
    return frame, frame.x0 + 7.0 * frame.x3.isin(["b", "d"])


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(
    ("model", "scale", "link"),
    [
        (xgboost.XGBRegressor(n_estimators=8, objective="count:poisson", n_jobs=1), "log", np.exp),
        (catboost.CatBoostRegressor(loss_function="Poisson", **CAT), "log", np.exp),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=8), "log", np.exp),
        (lightgbm.LGBMRegressor(reg_sqrt=True, **LIGHT), "margin", lambda root: root * np.abs(root)),
    ],
)
def test_the_link_turns_sums_into_predictions(model, scale, link, engine):
    frame = numbers()
    found = explain(model.fit(frame, np.abs(tangled(frame)).round()), frame, engine=engine)
    assert (found.summaries[0].method, found.summaries[0].scale) == ("tree", scale)
    np.testing.assert_allclose(link(totals(found)), own(model.predict, frame, found), rtol=1e-5)


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMClassifier(sigmoid=2, **LIGHT),
        ensemble.GradientBoostingClassifier(loss="exponential", n_estimators=8),
    ],
)
def test_log_odds_are_whole_log_odds(model, engine):
    frame = numbers()
    found = explain(model.fit(frame, outcome(frame, "binary")), frame, engine=engine)
    assert (found.summaries[0].method, found.summaries[0].scale) == ("tree", "log_odds")
    np.testing.assert_allclose(expit(totals(found)), own(model.predict_proba, frame, found)[:, 1], rtol=1e-9)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (xgboost.XGBRegressor(n_estimators=8, booster="dart", rate_drop=0.5, n_jobs=1), "plain"),
        (xgboost.XGBRegressor(n_estimators=8, missing=0, n_jobs=1), "rounded"),
        (lightgbm.LGBMRegressor(zero_as_missing=True, **LIGHT), "rounded"),
        (lightgbm.LGBMRegressor(linear_tree=True, **LIGHT), "plain"),
        (ensemble.RandomForestRegressor(5, random_state=0), "tenths"),
        (ensemble.HistGradientBoostingRegressor(max_iter=8, min_samples_leaf=3), "categories"),
        (xgboost.XGBRegressor(n_estimators=8, enable_categorical=True, n_jobs=1), "categories"),
        (lightgbm.LGBMRegressor(min_data_per_group=2, cat_smooth=1, **LIGHT), "categories"),
        (catboost.CatBoostRegressor(cat_features=["x3"], **CAT), "categories"),
    ],
)
def test_interventional_values_are_right_or_replaced_on_a_note(model, data):
    if data == "categories" and isinstance(model, xgboost.XGBModel):
        pytest.importorskip("xgboost", "3.1", reason="older models do not store their categories")
    frame = numbers(80).round({"rounded": 0, "tenths": 1}.get(data, 12))
    frame, y = with_categories() if data == "categories" else (frame, tangled(frame))
    found = explain(model.fit(frame, y), frame, shap={"method": "interventional", "rows": 20})
    was_replaced = found.summaries[0].method != "interventional"
    assert was_replaced == any("Interventional Tree SHAP was not used" in note for note in found.notes)
    expected = by_definition(model.predict, frame.iloc[found.rows.index], frame)
    np.testing.assert_allclose(found.values.contributions[..., 0], expected, atol=1e-4)


@pytest.mark.parametrize(
    "keys",
    [pytest.param({"engine": "reference"}, marks=pytest.mark.slow), {"shap": {"method": "interventional"}}],
)
def test_multiclass_gradient_boosting_is_explained_though_shap_refuses(keys):
    frame = numbers(30)
    model = ensemble.GradientBoostingClassifier(n_estimators=3).fit(frame, outcome(frame, "multiclass"))
    found = explain(model, frame, **keys | {"shap": keys.get("shap", {}) | {"rows": 2}})
    margins = model.decision_function(frame.iloc[[case.row for case in found.samples[::3]]])
    np.testing.assert_allclose(totals(found), margins.ravel(), atol=1e-5)


def test_the_cross_check_says_when_shap_is_wrong_about_a_model():
    frame, y = with_categories()
    ready = job(ensemble.HistGradientBoostingRegressor(max_iter=8, min_samples_leaf=3).fit(frame, y), frame)
    assert ready.attribute().summaries[0].method == "tree"
    check = ready.cross_check()
    assert check.rows == 0
    assert "shap cannot replicate" in check.note


def test_interventional_values_hold_for_a_forest_on_rounded_values():
    frame = numbers(300).round(1)
    model = ensemble.RandomForestRegressor(5, random_state=0).fit(frame[:200], tangled(frame[:200]))
    found = explain(model, frame[200:], shap={"method": "interventional", "rows": 20})
    assert found.summaries[0].method == "interventional"
    expected = by_definition(model.predict, found.rows, frame[200:])
    np.testing.assert_allclose(found.values.contributions[..., 0], expected, atol=1e-5)


def test_trees_too_large_for_shap_never_reach_it(monkeypatch):
    monkeypatch.setattr(by_shap, "_MOST_NODES", 10)
    frame = numbers(30)
    model = ensemble.RandomForestRegressor(2).fit(frame, tangled(frame))
    assert "over 10 nodes" in explain(model, frame, shap={"method": "interventional"}).notes[0]


def test_catboost_with_categories_uses_its_own_values():
    frame, y = with_categories()
    model = catboost.CatBoostRegressor(cat_features=["x3"], **CAT).fit(frame, y)
    found = explain(model, frame)
    pool = catboost.Pool(frame.iloc[found.rows.index], cat_features=["x3"])
    assert found.summaries[0].method == "tree"
    expected = model.get_feature_importance(pool, type="ShapValues")[:, :-1]
    np.testing.assert_allclose(found.values.contributions[..., 0], expected, atol=1e-12)


def test_very_deep_trees_add_up():
    frame = pd.DataFrame(np.eye(140)).add_prefix("x")
    model = ensemble.ExtraTreesRegressor(2, random_state=0).fit(
        frame, np.random.default_rng(0).normal(size=140)
    )
    assert model.estimators_[0].get_depth() > 130
    found = explain(model, frame, shap={"rows": 20})
    assert found.summaries[0].method == "tree"
    np.testing.assert_allclose(totals(found), own(model.predict, frame, found), atol=1e-9)


def test_a_column_that_the_imputer_drops_keeps_its_place():
    frame = numbers().assign(x1=np.nan)
    with pytest.warns(UserWarning, match="Skipping"):
        model = make_pipeline(SimpleImputer(), LinearRegression()).fit(frame, 3 * frame.x2)
    importance = explain(model, frame).summaries[0].importance
    assert next(iter(importance)) == "x2"
    assert importance["x1"] == 0


@pytest.mark.parametrize("spoil", [lambda values: values * 1.001, lambda values: values * np.nan])
def test_values_that_do_not_add_up_never_reach_the_card(monkeypatch, spoil):
    from reportgen.explain import trees

    right = trees.shap_values
    monkeypatch.setattr(trees, "shap_values", lambda *given: (spoil(right(*given)[0]), right(*given)[1]))
    frame = numbers(30)
    found = explain(ensemble.RandomForestRegressor(3).fit(frame, tangled(frame)), frame)
    assert found.summaries[0].method == "exact"
    assert found.notes[0].startswith("Tree SHAP was not used: its values")


def test_a_large_offset_neither_fails_nor_blinds_the_check():
    frame = numbers().assign(x0=lambda rows: rows.x0 * 1e3 + 1.7e9)
    model = LinearRegression().fit(frame, frame.x0 + frame.x1)
    assert explain(model, frame, shap={"rows": 1}).summaries[0].method == "linear"


@pytest.mark.parametrize(
    ("model", "method", "says"),
    [
        (SVR(), "tree", "gradient boosting, and this is SVR"),
        (LinearRegression(), "interventional", "gradient boosting"),
        (ensemble.RandomForestRegressor(2), "linear", "needs a linear model"),
        (make_pipeline(PCA(2), ensemble.RandomForestRegressor(2)), "tree", "mixes several inputs"),
        (CalibratedClassifierCV(ensemble.RandomForestClassifier(2), cv=2), "tree", "CalibratedClassifierCV"),
        (SVR(), "exact", "at most 16, and this model has 17"),
    ],
)
def test_a_method_that_cannot_apply_is_refused_with_the_remedy(model, method, says):
    frame = numbers(30, 17)
    ready = job(model.fit(frame, frame.x0 > 0), frame, shap={"method": method})
    with pytest.raises(ConfigError, match=f"{says}.*Remove `shap.method`"):
        ready.check_request()


@pytest.mark.slow
def test_linear_and_agnostic_values_need_neither_shap_nor_numba():
    script = """
import sys, numpy, pandas, reportgen
from sklearn.linear_model import Ridge
from sklearn.svm import SVR
frame = pandas.DataFrame(numpy.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
for model in Ridge(), SVR():
    reportgen.analyze(model.fit(frame, frame.a), frame)
print(sorted({"shap", "numba"} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"
