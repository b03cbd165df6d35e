"""The kernels against shap and the libraries' own predictions, on trained models."""

import lightgbm
import numpy as np
import pytest
import treelite
import xgboost
from sklearn import ensemble
from sklearn.inspection import partial_dependence

from reportgen.core.model import Unsupported
from reportgen.explain import trees
from reportgen.models.libraries.treelite import flatten
from tests.trees.oracles import Leaf, Split, assert_close, build

XGB = {"n_estimators": 6, "max_depth": 4, "n_jobs": 1}
LGB = {"n_estimators": 6, "num_leaves": 12, "min_child_samples": 3, "n_jobs": 1, "verbose": -1}
BAGGED = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}

# The model, its number of classes (0 for regression), and whether it takes NaN.
MODELS = {
    "forest": (ensemble.RandomForestRegressor(5, random_state=0), 0, True),
    "forest, classes": (ensemble.RandomForestClassifier(5, random_state=0), 3, True),
    "extra trees": (ensemble.ExtraTreesClassifier(5, random_state=0), 2, False),
    "boosting": (ensemble.GradientBoostingRegressor(n_estimators=6, random_state=0), 0, False),
    "histogram": (ensemble.HistGradientBoostingClassifier(max_iter=4), 3, True),
    "lightgbm": (lightgbm.LGBMRegressor(**LGB), 0, True),
    "lightgbm, classes": (lightgbm.LGBMClassifier(**LGB), 3, True),
    "xgboost": (xgboost.XGBClassifier(**XGB), 2, True),
    "xgboost, classes": (xgboost.XGBClassifier(**XGB), 3, True),
    "xgboost, stumps": (xgboost.XGBRegressor(**XGB | {"max_depth": 1}), 0, True),
}


def table(classes, gaps):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 8, (300, 5)).astype(float)
    y = X[:, 0] * X[:, 1] + 20 * (X[:, 2] % 3 == 0) + X[:, 3] + rng.normal(size=300)
    X[rng.random(X.shape) < 0.1 * gaps] = np.nan
    return X, (y.argsort().argsort() * classes // len(y) if classes else y)


def forest_of(model):
    if isinstance(model, xgboost.XGBModel):
        return flatten(treelite.frontend.from_xgboost(model.get_booster()))
    if isinstance(model, lightgbm.LGBMModel):
        return flatten(treelite.frontend.from_lightgbm(model.booster_))
    return flatten(treelite.sklearn.import_model(model))


def own_margins(model, X):
    if isinstance(model, xgboost.XGBModel):
        margins = model.predict(X, output_margin=True)
    elif isinstance(model, lightgbm.LGBMModel):
        margins = model.booster_.predict(X, raw_score=True, num_threads=1)
    else:
        methods = ("decision_function", "predict_proba", "predict")
        margins = next(getattr(model, name) for name in methods if hasattr(model, name))(X)
    return margins.reshape(len(X), -1)


def tolerance(model):
    return 1e-5 if isinstance(model, xgboost.XGBModel) else 1e-9


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:shap")  # from its colour maps, on import
@pytest.mark.parametrize("name", MODELS)
def test_values_equal_shaps_also_on_thresholds(name):
    import shap

    model, classes, gaps = MODELS[name]
    X, y = table(classes, gaps)
    forest = forest_of(model.fit(X, y))
    # scikit-learn and LightGBM cut halfway between values, and XGBoost on them.
    rows = np.vstack([X[:30], X[30:60] + 0.5])
    if name == "lightgbm":
        splits = np.flatnonzero(forest.left >= 0)[:60]
        rows[np.arange(len(splits)), forest.column[splits]] = forest.threshold[splits]
    margins = own_margins(model, rows)
    assert_close(trees.margins(forest, rows, 1), margins, tolerance(model))
    values, base = trees.shap_values(forest, rows, np.arange(5), 5, 1)
    wanted = shap.TreeExplainer(model).shap_values(rows)
    assert_close(values, wanted.reshape(values.shape), tolerance(model))
    assert_close(base + values.sum(axis=1), margins, tolerance(model))


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:treelite")  # it casts the NaN category
@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "histogram"])
def test_native_categories_with_unseen_negative_and_missing_codes(library):
    X, y = table(0, gaps=True)
    rows, odd = X[:60].copy(), [np.nan, -1, -7, 8, 40, 1e6, 2.5]
    if library == "lightgbm":
        model = lightgbm.LGBMRegressor(**LGB, min_data_per_group=3).fit(X, y, categorical_feature=[2])
    elif library == "xgboost":
        model = xgboost.XGBRegressor(**XGB, enable_categorical=True, feature_types=list("qqcqq")).fit(X, y)
    else:  # its own encoder makes any unknown code missing before the trees see it
        model = ensemble.HistGradientBoostingRegressor(max_iter=4, categorical_features=[2]).fit(X, y)
        odd = [np.nan]
    rows[:28, 2] = np.resize(odd, 28)
    forest = forest_of(model)
    assert set(forest.column[forest.code_set >= 0]) == {2}
    assert_close(trees.margins(forest, rows, 1), own_margins(model, rows), tolerance(model))
    values, base = trees.shap_values(forest, rows, np.arange(5), 5, 1)
    assert_close(base + values.sum(axis=1), own_margins(model, rows), tolerance(model))
    if library == "lightgbm":
        assert_close(values[..., 0], model.booster_.predict(rows, pred_contrib=True)[:, :-1], 1e-9)
    elif library == "xgboost":
        matrix = xgboost.DMatrix(rows, feature_types=list("qqcqq"), enable_categorical=True)
        assert_close(values[..., 0], model.get_booster().predict(matrix, pred_contribs=True)[:, :-1], 1e-5)


def test_a_bagged_lightgbm_is_averaged_within_each_class():
    X, y = table(3, gaps=True)
    model = lightgbm.LGBMClassifier(**LGB, **BAGGED).fit(X, y)
    odds = np.exp(trees.margins(forest_of(model), X, 1))
    assert_close(odds / odds.sum(axis=1, keepdims=True), model.booster_.predict(X), 1e-9)


def test_curves_and_surfaces_equal_scikit_learns():
    X, y = table(2, gaps=False)
    model = ensemble.GradientBoostingClassifier(n_estimators=8, random_state=0).fit(X, y)
    forest, weights = forest_of(model), np.arange(1.0, 301)
    grid = np.tile(np.arange(8.0)[:, None], 5)
    both = partial_dependence(model, X, [0, 1], method="brute", sample_weight=weights)
    response = trees.surface(forest, X, np.arange(5), (0, grid), (1, grid), weights, "logit", 1)
    assert_close(response[..., 0], both["average"][0], 1e-9)
    curves = trees.ice(forest, X, np.arange(5), {2: grid}, 1)[2][..., 0]
    wanted = partial_dependence(model, X, [2], method="brute", kind="individual")["individual"][0]
    assert_close(1 / (1 + np.exp(-curves)), wanted, 1e-9)


def test_sums_hold_over_100_levels_deep():
    rng = np.random.default_rng(0)
    X = (rng.random((600, 400)) < 0.01).astype(float)
    model = ensemble.ExtraTreesRegressor(2, random_state=0).fit(X, rng.normal(size=600))
    forest, rows, column_inputs = forest_of(model), X[:40], np.arange(400)
    assert forest.depths.min() > 100
    values, base = trees.shap_values(forest, rows, column_inputs, 400, 1)
    assert_close(base + values.sum(axis=1), own_margins(model, rows), 1e-11)
    column = int(forest.column[0])
    curves = trees.ice(forest, rows, column_inputs, dict.fromkeys(range(400), np.ones((1, 400))), 1)
    assert_close(curves[column][:, 0], own_margins(model, np.where(column_inputs == column, 1, rows)))


@pytest.mark.parametrize(
    ("tree", "reason"),
    [
        (Split(0, ("==", 1.0), Leaf(0.0), Leaf(1.0)), "equality"),
        (Split(0, ("<", 1.0), Leaf(0.0, 0), Leaf(1.0, 0)), "training data"),
        (Split(0, ("<", 1.0), Leaf(0.0, -1), Leaf(1.0, 3)), "training data"),
    ],
)
def test_trees_that_cannot_be_explained_are_refused(tree, reason):
    with pytest.raises(Unsupported, match=reason):
        flatten(build([tree], 1))
