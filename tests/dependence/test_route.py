"""The route is the fastest that gives the model's own predictions, and a path that lies is caught."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PolynomialFeatures

from reportgen.common.errors import ConfigError, ModelError
from reportgen.core.model import Unsupported
from reportgen.explain import route as route_module
from reportgen.explain.tracing import trace
from tests.dependence.subjects import brute_force, loan_model, loans, needs_pdpbox, subject, uniform
from tests.support import ROOT


class Altered:
    """A model with some of its claims swapped."""

    def __init__(self, model, **swapped):
        self._model = model
        vars(self).update(swapped)

    def __getattr__(self, name):
        return getattr(self._model, name)


def with_internals(**changes):
    def alter(model):
        honest = model.internals()
        lying = replace(honest, **{name: change(getattr(honest, name)) for name, change in changes.items()})
        return Altered(model, internals=lambda: lying)

    return alter


def assert_true_curve(found, predict, frame, feature):
    effect = found.effect(feature)
    expected = [brute_force(predict, frame, **{feature: value}).mean() for value in effect.grid]
    np.testing.assert_allclose(effect.mean, expected, atol=1e-9)


def small_forest():
    return RandomForestRegressor(5, max_depth=5, random_state=0)


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ([small_forest()], "trees"),
        ([Ridge()], "linear"),
        ([KNeighborsRegressor()], "encoded"),
        ([PCA(3), Ridge()], "model"),
        ([PolynomialFeatures(), small_forest()], "model"),
    ],
)
def test_each_model_takes_the_fastest_route_that_fits(steps, name):
    found = subject(loan_model(*steps), loans()[0])
    route = found.route
    assert route.result.name == name
    assert route.internals is not None
    if name == "model":
        assert (route.column_inputs, route.forest, route.linear) == (None, None, None)
        assert "mixes" in route.result.fallback
    else:
        column_inputs = [found.names[i] for i in route.column_inputs]
        assert column_inputs == ["job", "job", "job", "income", "x", "count", "income"]
        assert route.result.fallback is None
        assert route.result.checked_rows > len(found.table)
        assert route.result.largest_difference < 1e-12


def test_a_forest_with_one_wrong_leaf_is_caught():
    def bend(load):
        forest = load()
        value = forest.value.copy()
        value[np.where(forest.left < 0, forest.cover, 0).argmax()] += 1e-6
        return lambda: replace(forest, value=value)

    model, frame = loan_model(small_forest()), loans()[0]
    found = subject(model, frame, alter=with_internals(forest=bend))
    assert (found.route.result.name, found.route.forest) == ("encoded", None)
    assert "the imported trees differed" in found.route.result.fallback
    assert_true_curve(found, model.predict, frame, "x")


def test_a_forest_that_is_wrong_only_on_gaps_is_caught_in_data_without_gaps():
    def flip(load):
        forest = load()
        return lambda: replace(forest, missing_left=~forest.missing_left)

    frame = uniform("ab")
    found = subject(small_forest().fit(frame, frame.a * frame.b), frame, alter=with_internals(forest=flip))
    assert found.route.forest is None
    assert found.route.result.fallback.endswith("rows with gaps")


def test_an_estimator_that_is_wrong_only_on_zeros_is_caught():
    frame = uniform("ab")
    lie = with_internals(margins=lambda honest: lambda X: honest(X) + (X[:, :1] == 0))
    route = subject(KNeighborsRegressor().fit(frame, frame.a), frame, alter=lie).route
    assert (route.result.name, route.internals) == ("model", None)
    assert route.result.fallback.endswith("rows with zeros")


def test_a_linear_form_that_is_wrong_only_off_the_data_is_caught():
    frame = uniform("a").assign(b=lambda rows: rows.a)
    shifted = lambda form: replace(form, coefficients=form.coefficients + np.array([[1], [-1]]))  # noqa: E731
    model = Ridge().fit(frame, frame.a)
    found = subject(model, frame, alter=with_internals(linear=shifted))
    assert found.route.linear is None
    assert found.route.result.fallback.endswith("shuffled columns")
    assert_true_curve(found, model.predict, frame, "a")


def test_a_refused_import_is_stated():
    def refuse():
        raise Unsupported("its leaves hold linear models")

    route = subject(
        loan_model(small_forest()), loans()[0], alter=with_internals(forest=lambda _: refuse)
    ).route
    assert (route.result.name, route.result.fallback) == ("encoded", "its leaves hold linear models")


def test_kernels_that_cannot_be_compiled_cost_the_fast_route_and_not_the_card(monkeypatch):
    def unknown_option(*_):
        raise KeyError("Unrecognized options")

    monkeypatch.setattr("reportgen.explain.trees.margins", unknown_option)
    model, frame = loan_model(small_forest()), loans()[0]
    found = subject(model, frame)
    assert (found.route.result.name, found.route.forest) == ("model", None)
    assert_true_curve(found, model.predict, frame, "x")


def test_margins_that_do_not_give_the_predictions_are_not_used():
    model, frame = loan_model(LogisticRegression(), classes=2), loans()[0]
    lie = lambda model: Altered(model, margins=lambda rows: 2 * model.margins(rows), internals=lambda: None)  # noqa: E731
    found = subject(model, frame, alter=lie)
    assert found.route.model.link == "identity"
    assert_true_curve(found, lambda rows: model.predict_proba(rows)[:, 1], frame, "x")


def test_a_model_that_answers_at_random_is_refused_but_one_with_unsteady_last_digits_is_not():
    rng = np.random.default_rng(0)
    with pytest.raises(ModelError, match="different predictions"):
        subject(lambda rows: rng.random(len(rows)), uniform("ab"))
    assert subject(lambda rows: rows.a + 1e-7 * rng.random(len(rows)), uniform("ab")).route.tolerance == 1e-5


@pytest.mark.parametrize("offset", [0.0, 1e9])
@pytest.mark.parametrize("slope", [0.0, 1.0])
@pytest.mark.parametrize(
    ("estimator", "name"), [(LinearRegression(), "linear"), (GradientBoostingRegressor(), "trees")]
)
def test_large_offsets_and_constant_models_raise_no_alarm(estimator, name, slope, offset):
    frame = uniform("ab", 60)
    found = subject(estimator.fit(frame, offset + slope * frame.a), frame)
    assert (found.route.result.name, found.route.result.fallback) == (name, None)


def test_terms_that_cancel_raise_no_alarm():
    frame = uniform("ab") + 1.7e9
    assert subject(Ridge().fit(frame, frame.a - frame.b), frame).route.result.name == "linear"


@pytest.mark.parametrize(("offset", "name"), [(0.0, "trees"), (100.0, "trees"), (1e5, "encoded")])
def test_single_precision_is_excused_until_its_rounding_would_show(offset, name):
    xgboost = pytest.importorskip("xgboost")
    frame = uniform("ab")
    model = xgboost.XGBRegressor(n_estimators=200, max_depth=3, n_jobs=1).fit(
        frame, offset + frame.a * frame.b
    )
    route = subject(model, frame).route
    assert (route.result.name, route.tolerance) == (name, 1e-5)


def test_a_trained_level_that_the_data_lacks_keeps_its_input():
    frame = loans()[0]
    found = subject(loan_model(Ridge()), frame[frame.job != "pilot"].dropna())
    column_inputs = [found.names[i] for i in found.route.column_inputs]
    assert column_inputs == ["job", "job", "job", "income", "x", "count", "income"]


@pytest.mark.parametrize(("high", "reason"), [(np.inf, "mixes"), (5.9, "could not be traced")])
def test_a_flag_of_two_inputs_that_no_row_raises_is_not_taken_for_a_constant(high, reason):
    def flag(rows):
        return 1.0 * (rows.a.between(5.1, high) & rows.b.between(5.1, high))

    train = uniform("ab", 3000) * 10
    model = make_pipeline(FunctionTransformer(lambda rows: rows.assign(flag=flag(rows))), Ridge())
    route = subject(model.fit(train, flag(train)), uniform("ab")).route
    assert (route.column_inputs, route.result.name) == (None, "model")
    assert reason in route.result.fallback


@pytest.mark.parametrize("raised", [0.0, 1.0])
def test_a_still_flag_is_not_credited_to_the_input_beside_it(raised):
    def encode(rows):
        return np.column_stack([rows.a, np.where(rows.b > 5, 1 - raised, raised), rows.a**2])

    train = uniform("ab") * 10
    model = make_pipeline(FunctionTransformer(encode), small_forest()).fit(train, train.a + 9 * (train.b > 5))
    assert subject(model, uniform("ab")).route.column_inputs.tolist() == [0, 1, 0]


def test_an_encoder_that_looks_at_other_rows_is_refused():
    frame = uniform("ab")
    model = make_pipeline(FunctionTransformer(lambda rows: rows - rows.mean()), Ridge()).fit(frame, frame.a)
    with pytest.raises(ModelError, match="other rows"):
        subject(model, frame)


@pytest.mark.parametrize("seed", range(10))
def test_columns_are_traced_for_any_layout_and_one_mixed_column_is_noticed(seed):
    rng = np.random.default_rng(seed)
    inputs = int(rng.choice([2, 3, 8, 9, 500]))
    rows = uniform([str(i) for i in range(inputs)], 40, seed)
    column_inputs = rng.integers(inputs, size=2 * inputs)
    calls = []

    def encode(frame):
        calls.append(len(frame))
        return np.sin(frame.to_numpy()[:, column_inputs])

    np.testing.assert_array_equal(trace(encode, rows, len(column_inputs))[0], column_inputs)
    assert len(calls) <= 10

    def mixed(frame):
        return np.column_stack([encode(frame), frame.to_numpy()[:, pair].max(axis=1)])

    pair = rng.choice(inputs, 2, replace=False)
    with pytest.raises(Unsupported, match="mixes"):
        trace(mixed, rows, len(column_inputs) + 1)


@pytest.mark.slow
def test_every_level_of_a_huge_category_is_traced():
    rng = np.random.default_rng(0)
    frame = uniform("ab", 20_000).assign(shop=[f"s{n % 5000}" for n in range(20_000)])
    encoder = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    found = subject(make_pipeline(encoder, Ridge()).fit(frame, rng.random(len(frame))), frame)
    assert found.route.column_inputs.tolist() == [2] * 5000 + [0, 1]


@needs_pdpbox
def test_the_reference_engine_keeps_checked_parts_for_shap():
    route = subject(loan_model(Ridge()), loans()[0], engine="reference").route
    assert route.is_reference
    assert route.linear is not None and route.column_inputs is not None and route.internals is not None
    assert "PDPbox" in route.result.notes[0]


def test_the_reference_engine_names_its_missing_extra(monkeypatch):
    monkeypatch.setattr(route_module, "find_spec", lambda _: None)
    with pytest.raises(ConfigError, match=r"reportgen\[reference\]"):
        subject(loan_model(Ridge()), loans()[0], engine="reference")


@pytest.mark.slow
def test_a_run_without_trees_imports_no_numba():
    script = """
import sys
from sklearn.linear_model import Ridge
from tests.dependence.subjects import loan_model, loans, subject
found = subject(loan_model(Ridge()), loans()[0])
assert found.effects() and found.interactions()
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)
