"""scikit-learn's estimators and wrappers."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble as en
from sklearn import linear_model as lm
from sklearn import svm, tree
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reportgen.common.errors import ModelError
from reportgen.core.model import Unsupported
from tests.models.cases import adapt, check, conform, fit, inputs_of, mixed, numbers, own_predictions, target

FEW = {"n_estimators": 6, "random_state": 0}
STOPS = {"n_estimators": 300, "n_iter_no_change": 2, "learning_rate": 0.9, "random_state": 0}
VOTERS = [
    ("a", lm.LogisticRegression()),
    ("b", tree.DecisionTreeClassifier(max_depth=2)),
    ("c", GaussianNB()),
]
ESTIMATORS = [
    (tree.DecisionTreeRegressor(), "number", "trees", "identity"),
    (tree.DecisionTreeClassifier(max_depth=3), "three", "trees", "identity"),
    (en.RandomForestRegressor(**FEW), "number", "trees", "identity"),
    (en.RandomForestClassifier(**FEW), "words", "trees", "identity"),
    (en.ExtraTreesClassifier(**FEW, max_depth=4), "three", "trees", "identity"),
    (en.GradientBoostingRegressor(**STOPS), "number", "trees", "identity"),
    (en.GradientBoostingClassifier(**STOPS), "binary", "trees", "logit"),
    (en.GradientBoostingClassifier(**FEW, loss="exponential"), "binary", "trees", "logit"),
    (en.GradientBoostingClassifier(**FEW, init="zero"), "binary", "trees", "logit"),
    (en.GradientBoostingClassifier(**FEW), "three", "trees", "softmax"),
    (en.HistGradientBoostingRegressor(max_iter=4, loss="poisson"), "count", "trees", "log"),
    (en.HistGradientBoostingRegressor(max_iter=4, loss="gamma"), "positive", "trees", "log"),
    (en.HistGradientBoostingClassifier(max_iter=4), "words", "trees", "logit"),
    (en.HistGradientBoostingClassifier(max_iter=3), "three", "trees", "softmax"),
    (lm.LinearRegression(), "number", "linear", "identity"),
    (lm.Lasso(alpha=100), "number", "linear", "identity"),
    (lm.LogisticRegression(), "words", "linear", "logit"),
    (lm.LogisticRegression(), "three", "linear", "softmax"),
    (lm.PoissonRegressor(), "count", "linear", "log"),
    (lm.GammaRegressor(), "positive", "linear", "log"),
    (lm.TweedieRegressor(power=0), "number", "linear", "identity"),
    (lm.RidgeClassifier(), "three", "linear", "identity"),
    (lm.SGDClassifier(loss="log_loss", random_state=0), "binary", "linear", "logit"),
    (lm.SGDClassifier(loss="log_loss", random_state=0), "three", "encoded", "identity"),
    (lm.SGDClassifier(loss="modified_huber", random_state=0), "binary", "encoded", "identity"),
    (svm.LinearSVC(), "words", "linear", "identity"),
    (LinearDiscriminantAnalysis(), "three", "linear", "softmax"),
    (svm.SVC(), "words", "encoded", "identity"),
    (svm.SVC(kernel="linear"), "three", "encoded", "identity"),
    (make_pipeline(StandardScaler(), MLPClassifier((4,), max_iter=5)), "three", "encoded", "identity"),
    (KNeighborsClassifier(4), "words", "encoded", "identity"),
    (en.AdaBoostClassifier(**FEW), "binary", "encoded", "identity"),
    (en.BaggingRegressor(**FEW), "number", "encoded", "identity"),
    (en.VotingClassifier(VOTERS, voting="soft"), "words", "encoded", "identity"),
    (en.StackingClassifier(VOTERS, cv=2), "three", "encoded", "identity"),
    (OneVsRestClassifier(lm.LogisticRegression()), "three", "encoded", "identity"),
    (OneVsOneClassifier(svm.LinearSVC()), "three", "encoded", "identity"),
    (CalibratedClassifierCV(en.RandomForestClassifier(**FEW), cv=2), "words", "encoded", "identity"),
    (TransformedTargetRegressor(lm.Ridge(), func=np.log, inverse_func=np.exp), "positive", "encoded", None),
    (GridSearchCV(tree.DecisionTreeClassifier(), {"max_depth": [1, 3]}, cv=2), "words", "trees", None),
    (RFE(lm.LogisticRegression(), n_features_to_select=2), "words", "linear", "logit"),
    (FixedThresholdClassifier(lm.LogisticRegression(), threshold=0.2), "words", "linear", "logit"),
    (TunedThresholdClassifierCV(lm.LogisticRegression(), cv=2, thresholds=5), "binary", "linear", "logit"),
]


@pytest.mark.parametrize(
    ("estimator", "kind", "route", "link"),
    ESTIMATORS,
    ids=[f"{type(e[0]).__name__}-{e[1]}" for e in ESTIMATORS],
)
def test_an_estimator_is_explained_as_shipped(estimator, kind, route, link):
    frame = numbers()
    fitted = fit(clone(estimator), frame, kind)
    model = check(fitted, frame, route=route, link=link)
    if model.info.task == "binary":
        other = own_predictions(fitted, frame)
        first = 1 - other if model.info.scale == "probability" else -other
        flipped = check(fitted, frame, route=route, expected=first, positive_class=model.info.classes[0])
        assert flipped.info.outputs == model.info.classes[:1]


def test_a_forest_follows_its_own_way_for_gaps():
    frame = numbers(gaps=True)
    check(fit(en.RandomForestRegressor(**FEW), frame), frame, route="trees")


def test_histogram_boosting_keeps_double_precision():
    frame = numbers().assign(b=lambda rows: 1.7e9 + 20 * rows.b)
    check(fit(en.HistGradientBoostingRegressor(max_iter=4), frame), frame, route="trees")


def test_histogram_boosting_on_text_categories_takes_the_tree_route():
    frame = mixed("category")
    frame.loc[::9, "colour"] = np.nan
    fitted = fit(en.HistGradientBoostingRegressor(max_iter=6, categorical_features=["colour", "k"]), frame)
    model = check(fitted, frame, route="trees")
    assert inputs_of(model)["colour"].levels == ("blue", "green", "red")
    assert inputs_of(model)["k"].levels == (0, 1, 2, 3)
    check(fitted, frame.assign(colour=frame.colour.astype(object).replace("red", "pink")), route="trees")


def test_boosting_from_another_estimator_says_why_it_has_no_forest():
    frame = numbers()
    model = check(fit(en.GradientBoostingRegressor(**FEW, init=lm.Ridge()), frame), frame, route="encoded")
    with pytest.raises(Unsupported, match="another estimator"):
        model.internals().forest()


@pytest.mark.skipif(
    "categorical_features" not in en.RandomForestRegressor().get_params(), reason="needs scikit-learn 1.10"
)
def test_a_forest_with_native_categories_falls_back():
    frame = mixed("category")
    model = check(fit(en.RandomForestRegressor(**FEW, categorical_features=["colour"]), frame), frame)
    assert set(inputs_of(model)["colour"].levels) == {"red", "green", "blue"}
    with pytest.raises(Unsupported, match="categories"):
        model.internals().forest()


def test_an_isolation_forest_states_its_sign():
    frame = numbers()
    fitted = en.IsolationForest(**FEW).fit(frame)
    model = check(fitted, frame, expected=-fitted.score_samples(frame)[:, None])
    assert "higher is more unusual" in model.info.notes[0]


def test_pairwise_scores_are_not_mistaken_for_classes():
    frame = numbers()
    by_class = fit(svm.SVC(), frame, "three").decision_function(frame)
    check(fit(svm.SVC(decision_function_shape="ovo"), frame, "three"), frame, expected=by_class)


def test_hard_voting_reports_its_label_and_says_so():
    frame = numbers()
    fitted = fit(en.VotingClassifier(VOTERS), frame, "words")
    model = check(fitted, frame, expected=(fitted.predict(frame) == "stay")[:, None] * 1.0)
    assert "only labels" in model.info.notes[0]


def test_a_frozen_model_is_unwrapped():
    frame = numbers()
    check(FrozenEstimator(fit(lm.LogisticRegression(), frame, "words")), frame, route="linear")


class Capped(lm.PoissonRegressor):
    def predict(self, X):
        return super().predict(X).clip(max=1.2)


def test_a_subclass_that_changes_its_predictions_gets_no_shortcut():
    frame = numbers()
    model = check(fit(Capped(), frame, "count"), frame, link="identity")
    assert model.internals() is None


def test_a_threaded_forest_repeats_to_the_bit_and_is_left_alone():
    frame = numbers()
    fitted = fit(en.RandomForestRegressor(20, n_jobs=-1, random_state=0), frame)
    many = pd.concat([frame] * 15, ignore_index=True)
    runs = [(model := adapt(fitted, frame, jobs=jobs)).predict(conform(model, many)) for jobs in (1, 2, 2)]
    assert fitted.n_jobs == -1
    in_order = fitted.set_params(n_jobs=1).predict(many)
    assert all(np.array_equal(run[:, 0], in_order) for run in runs)


def test_the_card_names_the_parts_and_the_changed_settings():
    frame = numbers()
    pipeline = make_pipeline(StandardScaler(), lm.PoissonRegressor(alpha=0.5))
    info = adapt(fit(GridSearchCV(pipeline, {}, cv=2), frame, "count"), frame).info
    assert (info.estimator, info.library, info.counts) == ("PoissonRegressor", "scikit-learn", True)
    assert info.steps == ["GridSearchCV", "Pipeline", "StandardScaler"]
    assert info.parameters == {"alpha": "0.5"}


class Unlabelled(BaseEstimator):
    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


TWO_TARGETS = np.column_stack([target(numbers(), "binary"), target(numbers(), "binary")[::-1]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda X: lm.Ridge(), "Ridge is not fitted"),
        (lambda X: make_pipeline(StandardScaler(), en.RandomForestClassifier()), "Classifier is not fitted"),
        (lambda X: GridSearchCV(lm.Ridge(), {}), "not fitted"),
        (lambda X: en.StackingRegressor([("a", lm.Ridge())]), "not fitted"),
        (lambda X: fit(GridSearchCV(lm.Ridge(), {}, refit=False, cv=2), X), "refit=True"),
        (lambda X: StandardScaler().fit(X), "StandardScaler, which does not predict"),
        (lambda X: {"model": 1}, "dict, which does not predict"),
        (lambda X: lm.Ridge, "is the class Ridge"),
        (lambda X: KMeans(2, n_init=1).fit(X), "clusters rows"),
        (lambda X: Unlabelled(), "model.classes"),
        (lambda X: lm.Ridge().fit(X, TWO_TARGETS), "several targets"),
        (lambda X: tree.DecisionTreeClassifier().fit(X, TWO_TARGETS), "several targets"),
        (lambda X: OneVsRestClassifier(GaussianNB()).fit(X, TWO_TARGETS), "several targets"),
        (lambda X: MultiOutputRegressor(lm.Ridge()).fit(X, TWO_TARGETS), "several targets"),
        (lambda X: GaussianNB().fit(X, np.arange(len(X)) % 101), "101 classes"),
        (lambda X: GaussianNB().fit(X, np.ones(len(X))), "only the class"),
    ],
)
def test_what_cannot_be_explained_is_refused_with_the_reason(make, message):
    with pytest.raises(ModelError, match=message):
        adapt(make(numbers()), numbers())


def test_a_failure_on_gaps_names_their_column():
    model = adapt(fit(lm.Ridge(), numbers()), numbers())
    with pytest.raises(ModelError, match="gaps in 'b'") as refusal:
        model.predict(conform(model, numbers(gaps=True)))
    assert "\n" not in str(refusal.value)
