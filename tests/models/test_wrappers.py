"""Trees inside a wrapper: the same figures as the wrapper's own predictions, by a quicker route."""

import threading
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble as en
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV as Calibrated
from sklearn.compose import TransformedTargetRegressor as Transformed
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

import reportgen
from reportgen import pipeline
from reportgen.config import Config
from reportgen.explain import trees
from reportgen.explain.trees import alike
from reportgen.models import adapt_model
from reportgen.models.libraries import adapter_for
from tests.shapley.support import shap

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(300, 3)).round(2), columns=list("abc"))
TOWNS = ROWS.assign(town=RNG.choice(list("xyz"), 300))
AMOUNT = np.exp(ROWS.a + ROWS.b * ROWS.c + (TOWNS.town == "x") + RNG.normal(size=300) / 2)
TWO, THREE = (pd.qcut(AMOUNT, count, labels=False) for count in (2, 3))
FEW = {"n_estimators": 5, "random_state": 0}
FOREST, REGRESSOR = en.RandomForestClassifier(**FEW), en.RandomForestRegressor(**FEW)
BOOSTED, LIGHT = en.HistGradientBoostingClassifier(max_iter=5), LGBMRegressor(verbose=-1, **FEW)


def named(*members):
    return [(str(number), member) for number, member in enumerate(members)]


def encoded(final):
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"), final)


CASES = {
    "calibrated folds": (Calibrated(FOREST, cv=2), ROWS, TWO, "encoded", "probability"),
    "isotonic classes": (Calibrated(BOOSTED, cv=2, method="isotonic"), ROWS, THREE, "encoded", "probability"),
    "calibrated pipeline": (Calibrated(encoded(FOREST), cv=2), TOWNS, TWO, "encoded", "probability"),
    "one sigmoid": (Calibrated(BOOSTED, cv=2, ensemble=False), ROWS, TWO, "trees", "log_odds"),
    "log target": (
        Transformed(encoded(REGRESSOR), func=np.log, inverse_func=np.exp),
        TOWNS,
        AMOUNT,
        "trees",
        "log",
    ),
    "log1p target": (
        Transformed(LIGHT, func=np.log1p, inverse_func=np.expm1),
        ROWS,
        AMOUNT,
        "encoded",
        "response",
    ),
    "scaled target": (Transformed(LIGHT, transformer=StandardScaler()), ROWS, AMOUNT, "trees", "response"),
    "vote of amounts": (
        en.VotingRegressor(named(REGRESSOR, LIGHT), weights=[1, 3]),
        ROWS,
        AMOUNT,
        "trees",
        "response",
    ),
    "vote of forests": (
        en.VotingClassifier(named(FOREST, en.ExtraTreesClassifier(**FEW)), voting="soft"),
        ROWS,
        THREE,
        "trees",
        "probability",
    ),
    "nested vote": (
        en.VotingClassifier(
            named(Calibrated(XGBClassifier(**FEW), cv=2), LGBMClassifier(verbose=-1, **FEW)), voting="soft"
        ),
        ROWS,
        TWO,
        "encoded",
        "probability",
    ),
    "mixed stack": (
        en.StackingClassifier(
            named(FOREST, BOOSTED, LogisticRegression(), make_pipeline(StandardScaler(), SVC())), cv=2
        ),
        ROWS,
        TWO,
        "encoded",
        "probability",
    ),
    "stack of amounts": (
        en.StackingRegressor(named(encoded(REGRESSOR), encoded(LIGHT)), cv=2),
        TOWNS,
        AMOUNT,
        "trees",
        "response",
    ),
}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")  # LightGBM 4.6 makes names up
@pytest.mark.parametrize(("model", "rows", "target", "route", "scale"), CASES.values(), ids=CASES)
def test_curves_equal_brute_force(model, rows, target, route, scale, monkeypatch):
    model.fit(rows, target)
    calls = []
    monkeypatch.setattr(
        trees, "margins_of_alike", lambda *given: calls.append(1) or alike.margins_of_alike(*given)
    )
    first = {"positive_class": 0} if target is TWO else {}
    card = reportgen.analyze(model, rows, target, shap={"rows": 20}, interactions={"top": 0}, **first)
    found = card.results
    assert (found.route.name, found.route.fallback, found.shap[0].scale) == (route, None, scale)
    assert (found.shap[0].method == "tree", bool(calls)) == (route == "trees", route == "encoded")
    curve = card.curve("a", None if target is AMOUNT else 0)["mean"]
    predict = model.predict if target is AMOUNT else lambda some: model.predict_proba(some)[:, 0]
    assert curve.tolist() == pytest.approx(
        [predict(rows.assign(a=at)).mean() for at in curve.index], abs=1e-6
    )


def test_shap_values_of_a_vote_are_its_members_weighted():
    model = en.VotingRegressor(named(REGRESSOR, LIGHT), weights=[1, 3]).fit(ROWS, AMOUNT)
    found = reportgen.analyze(model, ROWS, AMOUNT, cross_check=True).explanation()
    rows = pd.DataFrame(found.data, columns=ROWS.columns)
    first, second = (shap.TreeExplainer(member).shap_values(rows) for member in model.estimators_)
    assert found.values == pytest.approx((first + 3 * second) / 4, abs=1e-9)


def test_a_wrapper_that_only_looks_additive_is_not_taken_for_one_forest():
    capped = Transformed(
        REGRESSOR, func=lambda y: y, inverse_func=lambda y: np.minimum(y, 9), check_inverse=False
    )
    card = reportgen.analyze(capped.fit(ROWS, AMOUNT), ROWS, AMOUNT)
    curve = card.curve("a")["mean"]
    assert card.results.route.name != "trees"
    assert curve.tolist() == pytest.approx([capped.predict(ROWS.assign(a=at)).mean() for at in curve.index])


@pytest.mark.parametrize("count", [1, 63, 64, 65, 300])
def test_the_kernel_takes_gaps_categories_and_any_number_of_rows(count):
    rows = TOWNS.astype({"town": "category"}).assign(a=ROWS.a.where(ROWS.b < 1))
    model = LGBMRegressor(verbose=-1, min_data_per_group=5, cat_smooth=1).fit(rows, AMOUNT)
    final = adapter_for(model, Config.model_validate({"model": "file", "data": "file"}))
    found = alike.margins_of_alike(final.forest, final.encode(rows[:count]))
    assert len(final.forest.codes) and found[:, 0] == pytest.approx(model.predict(rows[:count]), abs=1e-12)


class Doubling(TransformerMixin, BaseEstimator):
    threads: ClassVar[set] = set()

    def fit(self, rows, target=None):
        return self

    def transform(self, rows):
        self.threads.add(threading.get_ident())
        return 2 * rows


def test_only_scikit_learns_own_code_is_scored_in_threads():
    rows = pd.concat([ROWS] * 60, ignore_index=True) + RNG.normal(size=(18_000, 3))
    for step, threads in ((StandardScaler(), 2), (Doubling(), None)):
        model = make_pipeline(make_column_transformer((step, list("abc"))), REGRESSOR).fit(ROWS, AMOUNT)
        config = Config.model_validate({"model": "file", "data": "file", "jobs": 2})
        adapted, dataset = pipeline.read_data(
            config, adapt_model(model, config, columns=lambda: list("abc")), rows
        )
        assert adapted.scoring_threads == threads
        found = pipeline.score(dataset, adapted).predictions[:, 0]
        assert np.array_equal(found, model.predict(dataset.take(slice(None))))
    assert Doubling.threads == {threading.get_ident()}
