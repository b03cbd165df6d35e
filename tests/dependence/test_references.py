"""Every route gives the curves and surfaces of scikit-learn's brute method and of PDPbox."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVR

from reportgen.explain.dependence import closed_forms, cross_checks, scoring
from tests.dependence.subjects import brute_force, loan_model, loans, needs_pdpbox, subject, uniform

MODELS = {
    "boosted binary": ("trees", 2, lambda: [GradientBoostingClassifier(n_estimators=10, random_state=0)]),
    "forest multiclass": ("trees", 3, lambda: [RandomForestClassifier(5, max_depth=5, random_state=0)]),
    "logistic": ("linear", 2, lambda: [LogisticRegression()]),
    "multinomial": ("linear", 3, lambda: [LogisticRegression()]),
    "svm": ("encoded", 0, lambda: [SVR()]),
    "components": ("model", 2, lambda: [PCA(3), LogisticRegression()]),
}
SMALL = {"pdp": {"points": 4}, "interactions": {"pairs": [["x", "count"]]}}
each_model = pytest.mark.parametrize("name", MODELS)


@cache
def case(name):
    route, classes, steps = MODELS[name]
    model = loan_model(*steps(), classes=classes)
    found = subject(model, loans()[0], **SMALL)
    assert found.route.result.name == route
    return model, found


def outputs_of(model):
    """Predictions as (rows, reported outputs)."""
    if not hasattr(model, "predict_proba"):
        return lambda rows: model.predict(rows)[:, None]
    return lambda rows: model.predict_proba(rows)[:, 1 if len(model.classes_) == 2 else 0 :]


def on_grids(frame, **grids):
    """Rows whose columns hold only the grids' values, which scikit-learn then takes as its grid."""
    return frame.assign(**{name: np.resize(grid, len(frame)) for name, grid in grids.items()})


@each_model
def test_curves_and_surfaces_equal_scikit_learn(name):
    model, found = case(name)
    frame = loans()[0]
    effects, surfaces = found.effects("x"), found.interactions()[1]
    expected = partial_dependence(
        model, on_grids(frame, x=effects[0].grid), ["x"], method="brute", kind="both"
    )
    np.testing.assert_allclose([effect.mean for effect in effects], expected["average"], atol=1e-10)
    for effect, curves in zip(effects, expected["individual"], strict=True):
        low, high = np.quantile(curves, [0.1, 0.9], axis=0, method="inverted_cdf")
        np.testing.assert_allclose([effect.low, effect.high], [low, high], atol=1e-10)
        assert all(np.abs(curves - shown).max(axis=1).min() < 1e-10 for shown in effect.curves)
    first, second = surfaces[0].grids
    expected = partial_dependence(
        model, on_grids(frame, x=first, count=second), ["x", "count"], method="brute"
    )
    np.testing.assert_allclose([surface.mean for surface in surfaces], expected["average"], atol=1e-10)


@each_model
def test_categories_and_gaps_equal_brute_force(name):
    model, found = case(name)
    for feature, last in (("job", loans()[0].job.value_counts().index[-1]), ("income", None)):
        effects = found.effects(feature)
        assert effects[0].grid[-1] == last
        held = [brute_force(outputs_of(model), loans()[0], **{feature: value}) for value in effects[0].grid]
        np.testing.assert_allclose([effect.mean for effect in effects], np.mean(held, axis=1).T, atol=1e-10)


@needs_pdpbox
@each_model
def test_curves_and_surfaces_equal_pdpbox(name):
    model, found = case(name)
    effects, surfaces = found.effects("x"), found.interactions()[1]
    names = {"x": "first", "count": "second"}
    frame = loans()[0].rename(columns=names)
    predict = getattr(model, "predict_proba", model.predict)
    shared = {
        "n_classes": MODELS[name][1],
        "pred_func": lambda _, rows: predict(rows.set_axis(loans()[0].columns, axis=1)),
    }
    with warnings.catch_warnings(action="ignore"):
        from pdpbox import pdp

        columns, pair = list(frame), list(names.values())
        curve = pdp.PDPIsolate(None, frame, columns, "first", "", cust_grid_points=effects[0].grid, **shared)
        grids = list(surfaces[0].grids)
        surface = pdp.PDPInteract(None, frame, columns, pair, pair, cust_grid_points=grids, **shared)
    np.testing.assert_allclose([e.mean for e in effects], [r.pdp for r in curve.results], atol=1e-10)
    np.testing.assert_allclose(
        [np.ravel(s.mean) for s in surfaces], [r.pdp for r in surface.results], atol=1e-10
    )


@needs_pdpbox
@pytest.mark.parametrize("name", [pytest.param("boosted binary", marks=pytest.mark.slow), "multinomial"])
def test_the_reference_engine_agrees_and_leaves_no_trace(name, capsys):
    model, frame = case(name)[0], loans()[0]
    before, filters = frame.copy(), list(warnings.filters)
    keys = {"pdp": {"points": 3}, "interactions": {"pairs": [["x", "count"], ["job", "income"]]}}
    weights = np.random.default_rng(0).integers(1, 4, len(frame))
    fast, reference = (
        subject(model, frame, weights=weights, engine=e, **keys) for e in ("fast", "reference")
    )
    found = [[*each.effects(), *each.interactions()[1]] for each in (fast, reference)]
    for ours, theirs in zip(*found, strict=True):
        np.testing.assert_allclose(ours.mean, theirs.mean, atol=1e-10)
    assert found[0][-1].strength.h == pytest.approx(found[1][-1].strength.h, abs=1e-10)
    pd.testing.assert_frame_equal(frame, before)
    assert (capsys.readouterr(), warnings.filters) == (("", ""), filters)


def test_native_gaps_and_a_log_link_equal_brute_force():
    frame = uniform("ab").mask(uniform("ab", seed=1) > 0.7)
    model = HistGradientBoostingRegressor(loss="poisson", max_iter=10)
    model.fit(frame, np.exp(frame.a.fillna(2) * frame.b.fillna(-1)))
    found = subject(model, frame, pdp={"points": 3})
    (surface,) = found.interactions()[1]
    assert (found.route.result.name, surface.grids[0][-1], surface.grids[1][-1]) == ("trees", None, None)
    expected = [
        [brute_force(model.predict, frame, a=a, b=b).mean() for b in surface.grids[1]]
        for a in surface.grids[0]
    ]
    np.testing.assert_allclose(surface.mean, expected, atol=1e-10)


@pytest.mark.parametrize(
    "name", ["boosted binary", "multinomial", pytest.param("svm", marks=pytest.mark.slow)]
)
def test_rows_cut_into_small_blocks_give_the_same_numbers(name, monkeypatch):
    found = case(name)[1]
    whole = [*found.effects("x", "job"), *found.interactions()[1]]
    monkeypatch.setattr("reportgen.explain.rows.BLOCK_CELLS", 300)
    for module in (closed_forms, scoring):
        monkeypatch.setattr(module, "BLOCK_CELLS", 100)
    for one, other in zip(whole, [*found.effects("x", "job"), *found.interactions()[1]], strict=True):
        np.testing.assert_allclose(one.mean, other.mean, atol=1e-12)


@needs_pdpbox
def test_the_cross_check_names_each_library_and_agrees():
    checks = case("boosted binary")[1].cross_check()
    assert [check.reference.split()[0] for check in checks] == ["PDPbox", "scikit-learn", "PDPbox"]
    assert all(check.largest_difference <= check.tolerance < 1e-8 < check.value_range for check in checks)


def test_the_cross_check_catches_a_wrong_engine_with_scikit_learn_alone(monkeypatch):
    honest = closed_forms.LinearEngine._terms
    monkeypatch.setattr(closed_forms.LinearEngine, "_terms", lambda *given: 1.001 * honest(*given))
    monkeypatch.setattr(cross_checks, "find_spec", lambda _: None)
    checks = subject(loan_model(Ridge()), loans()[0], **SMALL).cross_check()
    assert [check.reference.split()[0] for check in checks] == ["scikit-learn"] * 2
    assert all(check.largest_difference > check.tolerance for check in checks)


def test_the_cross_check_works_with_fewer_rows_than_grid_points():
    checks = subject(loan_model(Ridge()), loans()[0], pdp={"rows": 2, "points": 5}).cross_check()
    assert checks and all(check.rows == 2 and check.largest_difference <= check.tolerance for check in checks)
