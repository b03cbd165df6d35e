"""Explanations of infinite inputs, of dates held as text, and of a reference table."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import reportgen
from reportgen.common.errors import ModelError


def ratios(rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.integers(0, 4, rows).astype(float), "ratio": rng.normal(size=rows)})
    frame.loc[:39, "ratio"] = np.inf
    frame.loc[40:44, "ratio"] = -np.inf
    return frame, clipped(frame).prod(axis=1) + clipped(frame).ratio


def clipped(frame):
    return frame.clip(-5, 5)


@pytest.mark.parametrize(
    ("model", "route"),
    [
        (LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1), "trees"),
        (HistGradientBoostingRegressor(max_iter=10), "trees"),
        (CatBoostRegressor(iterations=10, verbose=0, thread_count=1, allow_writing_files=False), "encoded"),
        (make_pipeline(FunctionTransformer(clipped), LinearRegression()), "linear"),
    ],
)
def test_rows_with_infinite_inputs_are_explained(model, route):
    frame, y = ratios()
    card = reportgen.analyze(model.fit(frame, y), frame, y, samples={"rows": [0, 40]}, jobs=1)
    results = card.results
    assert (results.route.name, results.shap[0].rows) == (route, 200)
    for effect in results.effects:
        expected = [model.predict(frame.assign(**{effect.feature: at})).mean() for at in effect.grid]
        np.testing.assert_allclose(effect.mean, expected, atol=1e-5)
    assert [case.values["ratio"] for case in results.samples] == ["inf", "-inf"]
    totals = [case.base_value + sum(case.contributions.values()) for case in results.samples]
    np.testing.assert_allclose(totals, model.predict(frame.loc[[0, 40]]), atol=1e-5)


def test_infinite_rows_are_left_out_of_explanations_alone_if_they_cannot_be_combined():
    frame, y = ratios()
    frame.loc[:44, "a"] = 1.0
    card = reportgen.analyze(lambda rows: np.tanh(rows.a * rows.ratio), frame, y)
    assert (card.results.data.rows, card.results.shap[0].rows) == (200, 155)
    assert "leave out the 45 rows with an infinite input" in card.html()


def test_a_failure_on_rows_that_are_made_up_says_that_they_are():
    frame = pd.DataFrame({"a": np.arange(50.0), "b": np.arange(50.0)})
    with pytest.raises(ModelError, match="These rows are synthetic"):
        reportgen.analyze(lambda rows: rows.a.where(rows.a == rows.b), frame)


def years_since(frame):
    return (pd.Timestamp("2016-01-01") - pd.to_datetime(frame.joined)).dt.days.to_frame() / 365


def test_dates_held_as_text_get_an_ordered_curve():
    days = pd.date_range("2010-01-01", periods=300, freq="5D")
    frame = pd.DataFrame({"joined": days.strftime("%Y-%m-%d")})
    model = make_pipeline(FunctionTransformer(years_since), LinearRegression()).fit(frame, np.arange(300.0))
    (effect,) = reportgen.analyze(model, frame).results.effects
    assert effect.ordered and len(effect.grid) == 20 and effect.grid == sorted(effect.grid)
    np.testing.assert_allclose(effect.mean, model.predict(pd.DataFrame({"joined": effect.grid})))


@pytest.mark.parametrize("as_function", [False, True])
def test_an_input_that_is_stuck_keeps_its_importance_on_the_reference(as_function):
    before = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    slopes = np.array([6.0, 3.0, 1.0])
    model = (lambda rows: rows @ slopes) if as_function else LinearRegression().fit(before, before @ slopes)
    results = reportgen.analyze(model, before.assign(a=0.0), reference=before).results
    sizes = (before - before.mean()).abs().mean() * slopes
    assert results.importance_shares()["a"] == 0
    assert results.reference_importance_shares() == pytest.approx((sizes / sizes.sum()).to_dict())
