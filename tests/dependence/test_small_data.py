"""On a small table the card's numbers are those of all its rows, whatever the table happens to lack."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingClassifier,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, OneHotEncoder
from sklearn.svm import SVC, SVR, NuSVC

from reportgen.explain import shapley
from reportgen.explain.dependence import grids
from reportgen.explain.dependence.engine import rows_for
from reportgen.explain.shapley.budget import Budget
from tests.dependence.subjects import brute_force, subject, uniform
from tests.shapley.support import shap


def customers(rows=300):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "income": np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(10, 1, rows)),
            "age": rng.integers(18, 90, rows),
            "job": rng.choice(["clerk", "nurse", "pilot"], rows).astype(object),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), unit="D"),
            "note": [" ".join(rng.choice(["aa", "good", "late", "zz"], 2)) for _ in range(rows)],
            "member": rng.random(rows) < 0.5,
            "x": rng.normal(size=rows),
        }
    )


def on_frame(function):
    return FunctionTransformer(lambda rows: function(rows.iloc[:, 0]).to_numpy(float)[:, None])


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


@pytest.mark.filterwarnings("ignore:The current default behavior")
@pytest.mark.parametrize(
    ("column", "encoder", "kept"),
    [
        ("job", one_hot(), "job == 'nurse'"),
        ("job", make_pipeline(FunctionTransformer(lambda rows: rows.map(str.upper)), one_hot()), None),
        ("income", SimpleImputer(add_indicator=True), "income > 0"),
        ("income", on_frame(lambda income: income > 50_000), "income < 20000"),
        ("age", KBinsDiscretizer(encode="onehot-dense"), "40 < age < 60"),
        ("age", on_frame(lambda age: age < 25), "age > 30"),
        ("age", "passthrough", "age == age.mode()[0]"),
        ("joined", make_pipeline(on_frame(lambda day: day.dt.month), one_hot()), "joined.dt.month == 6"),
        ("note", TfidfVectorizer(), "~note.str.contains('aa|zz')"),
        ("member", on_frame(lambda member: member), "member"),
    ],
)
def test_trees_stay_exact_when_the_data_lacks_a_level_a_flag_or_a_gap(column, encoder, kept):
    train = customers()[[column, "x"]]
    steps = make_column_transformer(
        (encoder, column if column == "note" else [column]), ("passthrough", ["x"]), sparse_threshold=0
    )
    encoded = steps.fit_transform(train).astype(float)
    target = (encoded / encoded.std(axis=0)) @ np.arange(1, encoded.shape[1] + 1)
    model = make_pipeline(steps, RandomForestRegressor(3, max_depth=7, random_state=0)).fit(train, target)
    frame = train.query(kept, engine="python") if kept else train
    found = subject(model, frame.reset_index(drop=True))
    assert (found.route.result.name, found.route.result.fallback) == ("trees", None)
    assert found.route.column_inputs.tolist() == [0] * (encoded.shape[1] - 1) + [1]
    assert shapley.attribute(found.route, found.table, found.config).summaries[0].method == "tree"


@pytest.mark.filterwarnings("ignore:.*probability.*:FutureWarning")
@pytest.mark.parametrize(
    ("model", "classes", "method"),
    [
        (SVR(), 0, "predict"),
        (SVC(), 2, "decision_function"),
        (NuSVC(), 3, "decision_function"),
        (SVC(probability=True, random_state=0), 3, "predict_proba"),
        (CalibratedClassifierCV(SVC(), cv=2), 2, "predict_proba"),
        (BaggingClassifier(SVC(probability=True), 2, random_state=0), 2, "predict_proba"),
    ],
)
@pytest.mark.parametrize("is_sparse", [False, True])
def test_support_vectors_scored_by_products_give_the_models_own_curves(model, classes, method, is_sparse):
    frame = uniform("abc", 60).assign(job=["clerk", "nurse", "pilot"] * 20)
    target = pd.qcut(frame.a * frame.b, classes, labels=False) if classes else frame.a * frame.b
    steps = make_column_transformer(
        (OneHotEncoder(), ["job"]), remainder="passthrough", sparse_threshold=float(is_sparse)
    )
    shipped = make_pipeline(steps, model).fit(frame, target)
    found = subject(shipped, frame, pdp={"points": 3})
    assert (found.route.result.name, found.route.result.fallback) == ("encoded", None)
    effect = found.effects("a")[-1]
    expected = [brute_force(getattr(shipped, method), frame, a=value).mean(axis=0) for value in effect.grid]
    np.testing.assert_allclose(effect.mean, np.reshape(expected, (3, -1))[:, -1], atol=1e-12)
    assert "kernel=<" not in repr(shipped)


def test_a_calibrated_default_forest_in_a_vote_keeps_every_row_of_a_small_table():
    frame = uniform([f"x{i}" for i in range(20)], 400)
    members = [
        CalibratedClassifierCV(RandomForestClassifier(), cv=3),
        KNeighborsClassifier(),
        LogisticRegression(),
    ]
    model = VotingClassifier([(str(i), member) for i, member in enumerate(members)], voting="soft")
    found = subject(model.fit(frame, frame.x0 * frame.x1 > 0), frame)
    assert found.route.budget.work > 15_000
    assert (
        rows_for(
            found.route, found.table, found.config, 3 * 21 * 21, found.route.budget.allowance("surfaces")
        )
        == 400
    )
    budget = Budget.of(found.route)
    assert (
        budget.rows(found.config, 400, 8 * 38, 30)
        == budget.sampled_background(found.config, found.table)
        == 400
    )


@pytest.mark.parametrize("method", ["auto", "exact", "permutation", "kernel", "interventional"])
def test_the_base_value_is_the_weighted_mean_of_all_rows(method):
    frame, weights = uniform("ab", 130), np.arange(130) % 3 + 1.0
    forest = RandomForestRegressor(3, max_depth=3, random_state=0).fit(frame, frame.a * frame.b)
    model = forest if method == "interventional" else lambda rows: rows.a * np.exp(rows.b)
    found = subject(model, frame, weights=weights, shap={"method": method})
    (summary,) = shapley.attribute(found.route, found.table, found.config).summaries
    expected = np.average(getattr(model, "predict", model)(frame), weights=weights)
    assert (summary.rows, summary.background_rows) == (130, weights.sum() if model is forest else 130)
    assert summary.base_value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_softmax_booster_of_two_classes_takes_the_tree_route(positive):
    xgboost = pytest.importorskip("xgboost")
    frame = uniform("abc", 80)
    rows = xgboost.DMatrix(frame, frame.a * frame.b > 0.1)
    booster = xgboost.train({"objective": "multi:softprob", "num_class": 2, "nthread": 1}, rows, 5)
    found = subject(booster, frame, model={"positive_class": str(positive)})
    assert found.route.result.name == "trees"
    attribution = shapley.attribute(found.route, found.table, found.config)
    by_class = shap.TreeExplainer(booster).shap_values(frame)
    expected = by_class[..., positive] - by_class[..., 1 - positive]
    values = attribution.values.contributions[np.argsort(attribution.rows.index), :, 0]
    np.testing.assert_allclose(values, expected, atol=1e-5)
    (check,) = shapley.cross_check(found.route, found.table, found.config, attribution)
    assert check.rows and check.largest_difference <= check.tolerance


def test_a_long_tail_does_not_crowd_the_histogram_into_one_bin():
    frame = uniform("ab", 500).assign(a=lambda rows: np.exp(8 * rows.a))
    shares = subject(lambda rows: rows.a + rows.b, frame).effect("a").distribution.shares
    assert max(shares) < 0.15 and sum(shares) == pytest.approx(1)


def test_a_table_too_long_to_sort_keeps_its_rare_values_and_gaps(monkeypatch):
    monkeypatch.setattr(grids, "SORTED_ROWS", 100)
    frame = uniform("ab", 2000)
    frame.loc[60:, "a"] = np.nan
    effect = subject(lambda rows: rows.a.fillna(0) + rows.b, frame).effect("a")
    assert len(effect.grid) == 21 and effect.grid[-1] is None
    assert effect.distribution.shares[-1] == pytest.approx(0.97)


def test_sample_cases_show_no_input_that_could_identify_a_row():
    frame = customers(60)[["job", "x"]].assign(email=[f"p{i}@example.org" for i in range(60)])
    steps = make_column_transformer((one_hot(), ["job", "email"]), remainder="passthrough")
    found = subject(make_pipeline(steps, LogisticRegression()).fit(frame, frame.x > 0), frame)
    attribution = shapley.attribute(found.route, found.table, found.config)
    assert all(
        set(case.values) == {"job", "x"} and "email" in case.contributions for case in attribution.samples
    )
    assert any("could identify a row" in note for note in attribution.notes)
