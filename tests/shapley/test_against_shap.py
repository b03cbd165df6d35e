"""Each method's values, held to shap and to the definition."""

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import SVR

from tests.shapley.support import (
    by_definition,
    encoded,
    explain,
    in_data_order,
    job,
    numbers,
    outcome,
    people,
    shap,
    tangled,
)

TREES = {
    "forest": lambda: RandomForestClassifier(5, random_state=0),
    "xgboost": lambda: xgboost.XGBClassifier(n_estimators=5, n_jobs=1),
    "lightgbm": lambda: lightgbm.LGBMClassifier(n_estimators=5, min_child_samples=3, verbose=-1, n_jobs=1),
    "catboost": lambda: catboost.CatBoostClassifier(5, verbose=0, allow_writing_files=False, thread_count=1),
}


def fitted(library, task, frame):
    return TREES[library]().fit(frame, np.unique(outcome(frame, task), return_inverse=True)[1])


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize("library", TREES)
def test_tree(library, task, engine):
    frame = numbers()
    model = fitted(library, task, frame)
    theirs = shap.TreeExplainer(model)(frame)
    values, base = np.atleast_3d(theirs.values), np.atleast_1d(theirs.base_values[0])
    found = explain(model, frame, engine=engine)
    kept = slice(-1, None) if task == "binary" else slice(None)
    np.testing.assert_allclose(in_data_order(found), values[..., kept], atol=1e-5)
    np.testing.assert_allclose([summary.base_value for summary in found.summaries], base[kept], atol=1e-5)
    scale = "probability" if library == "forest" else "log_odds" if task == "binary" else "margin"
    assert {(summary.method, summary.scale) for summary in found.summaries} == {("tree", scale)}


@pytest.mark.parametrize("method", ["tree", "interventional"])
@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("library", ["forest", "lightgbm"])
def test_the_other_class_has_the_opposite_values(library, engine, method):
    frame = numbers()
    model = fitted(library, "binary", frame)
    first, second = (
        explain(model, frame, positive_class=label, engine=engine, shap={"method": method})
        for label in (0, 1)
    )
    assert first.summaries[0].method == method
    np.testing.assert_allclose(in_data_order(first), -in_data_order(second), atol=1e-6)


def test_interventional_uses_the_whole_background_it_states():
    frame = numbers(150)
    model = RandomForestRegressor(3, max_depth=4, random_state=0).fit(frame, tangled(frame))
    found = explain(model, frame, shap={"method": "interventional", "background": 600, "rows": 10})
    assert (found.summaries[0].method, found.summaries[0].background_rows) == ("interventional", 150)
    expected = by_definition(model.predict, found.rows, frame)
    np.testing.assert_allclose(found.values.contributions[..., 0], expected, atol=1e-5)


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_linear(task, engine):
    frame = numbers()
    model = (LinearRegression() if task == "regression" else LogisticRegression()).fit(
        frame, outcome(frame, task)
    )
    found = explain(model, frame, engine=engine)
    assert found.summaries[0].method == "linear"
    theirs = shap.LinearExplainer(model, frame)(frame).values
    np.testing.assert_allclose(in_data_order(found), np.atleast_3d(theirs), atol=1e-12)


@pytest.mark.slow  # shap compiles its maskers
def test_exact_equals_shaps():
    frame = numbers(20)
    model = SVR().fit(frame.to_numpy(), tangled(frame))
    theirs = shap.ExactExplainer(model.predict, frame.to_numpy())(frame.to_numpy()).values
    np.testing.assert_allclose(
        in_data_order(explain(model, frame, inputs=list(frame)))[..., 0], theirs, atol=1e-12
    )


@pytest.mark.parametrize("method", ["exact", "permutation", "kernel"])
def test_agnostic_methods_equal_shaps_kernel_on_all_coalitions(method):
    frame = numbers(15, 5)

    def predict(array):
        return tangled(numbers(len(array), 5).mul(0).add(array))

    theirs = shap.KernelExplainer(predict, frame.to_numpy()).shap_values(
        frame.to_numpy(), l1_reg=False, silent=True
    )
    found = explain(tangled, frame, shap={"method": method})
    error = np.sqrt(np.mean((in_data_order(found)[..., 0] - theirs) ** 2))
    assert error <= 1.5 * (found.summaries[0].standard_error or 1e-9) < 0.05


@pytest.mark.parametrize(
    ("estimator", "method"), [(SVR(gamma=0.01), "exact"), (LinearRegression(), "linear")]
)
def test_a_pipeline_is_explained_in_raw_inputs(estimator, method):
    frame, y = people(40)
    model = encoded(estimator).fit(frame, y)
    found = explain(model, frame)
    assert (found.summaries[0].method, found.summaries[0].encoded_columns) == (method, "grouped")
    np.testing.assert_allclose(
        in_data_order(found)[..., 0], by_definition(model.predict, frame, frame), atol=1e-9
    )


def test_the_reference_engine_sums_encoded_columns_and_says_so():
    frame, y = people()
    model = encoded(RandomForestRegressor(5, random_state=0)).fit(frame, y)
    columns = shap.TreeExplainer(model[-1])(model[:-1].transform(frame)).values
    expected = np.column_stack([columns[:, 4:].sum(1), columns[:, 1], columns[:, 2:4].sum(1), columns[:, 0]])
    found = explain(model, frame, engine="reference")
    assert found.summaries[0].encoded_columns == "summed"
    np.testing.assert_allclose(in_data_order(found)[..., 0], expected, atol=1e-12)
    assert explain(model, frame).summaries[0].encoded_columns == "grouped"


@pytest.mark.parametrize(
    "method", ["kernel", *(pytest.param(name, marks=pytest.mark.slow) for name in ("auto", "permutation"))]
)
def test_the_reference_engine_on_text_and_gaps(method):
    frame, y = people(12)
    model = encoded(SVR(gamma=0.01)).fit(frame, y)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    found = explain(model, frame, engine="reference", shap={"method": method}, samples={"rows": [1]})
    error = np.sqrt(np.mean((in_data_order(found)[..., 0] - by_definition(model.predict, frame, frame)) ** 2))
    assert error <= 3 * (found.summaries[0].standard_error or 0) + 1e-9
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


@pytest.mark.parametrize(
    ("estimator", "method", "reference"),
    [
        (RandomForestRegressor(5, random_state=0), "tree", "shap TreeExplainer"),
        (
            RandomForestRegressor(3, max_depth=4, random_state=0),
            "interventional",
            "reportgen's permutation method",
        ),
        (LinearRegression(), "linear", "shap LinearExplainer"),
        pytest.param(SVR(gamma=0.01), "exact", "shap ExactExplainer", marks=pytest.mark.slow),
        pytest.param(SVR(gamma=0.01), "kernel", "shap ExactExplainer", marks=pytest.mark.slow),
    ],
)
def test_the_cross_check_agrees(estimator, method, reference):
    frame, y = people()
    check = job(encoded(estimator).fit(frame, y), frame, shap={"method": method}).cross_check()
    assert check.reference == reference
    assert check.rows > 0
    assert check.largest_difference <= check.tolerance < check.value_range / 10


@pytest.mark.slow
def test_the_cross_check_of_many_inputs_compares_estimates():
    check = job(tangled, numbers(100, 15)).cross_check()
    assert check.reference == "shap PermutationExplainer"
    assert 0 < check.largest_difference <= check.tolerance < check.value_range / 4


def test_the_cross_check_sees_values_that_add_up_but_are_swapped(monkeypatch):
    from reportgen.explain import trees

    right = trees.shap_values

    def swapped(*arguments):
        values, base = right(*arguments)
        return values[:, ::-1], base

    monkeypatch.setattr(trees, "shap_values", swapped)
    frame = numbers()
    check = job(fitted("forest", "binary", frame), frame).cross_check()
    assert check.largest_difference > 1000 * check.tolerance
