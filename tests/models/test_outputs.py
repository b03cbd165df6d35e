"""Classes, thresholds, and plain functions."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.svm import LinearSVC

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.models import adapt_model
from tests.models.cases import adapt, check, conform, fit, mixed, numbers, target

FRAME = numbers()


@pytest.mark.parametrize(
    ("labels", "written", "shown"),
    [
        ((False, True), "false", "False"),
        ((False, True), "0", "False"),
        ((0.0, 1.0), "0", "0.0"),
        (("Bad", "Good"), "bad", "Bad"),
    ],
)
def test_the_positive_class_is_found_as_people_type_it(labels, written, shown):
    fitted = LogisticRegression().fit(FRAME, np.array(labels)[target(FRAME, "binary")])
    model = check(fitted, FRAME, expected=fitted.predict_proba(FRAME)[:, :1], positive_class=written)
    assert model.info.outputs == [shown]


def test_numbered_classes_can_be_named():
    info = adapt(fit(LogisticRegression(), FRAME, "binary"), FRAME, classes=["paid", "late"]).info
    assert (info.classes, info.outputs) == (["paid", "late"], ["late"])


@pytest.mark.parametrize("positive", [0, 1])
def test_a_stated_threshold_decides_from_that_prediction_up(positive):
    model = adapt(fit(LogisticRegression(), FRAME, "binary"), FRAME, threshold=0.2, positive_class=positive)
    decided = model.decide(conform(model, FRAME[:3]), np.array([[0.19], [0.2], [0.4]]))
    assert decided.tolist() == [1 - positive, positive, positive]


@pytest.mark.parametrize(
    ("wrapper", "threshold"),
    [
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.2), 0.2),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label="churn"), 0.8),
        (FixedThresholdClassifier(LogisticRegression()), 0.5),
        (FixedThresholdClassifier(LinearSVC(), threshold=0.7, pos_label="churn"), -0.7),
        (
            FixedThresholdClassifier(LogisticRegression(), threshold=1, response_method="decision_function"),
            None,
        ),
    ],
)
def test_a_wrappers_threshold_is_stated_for_the_reported_class(wrapper, threshold):
    assert check(fit(wrapper, FRAME, "words"), FRAME).info.threshold == threshold


def test_a_threshold_around_a_fitted_model_needs_no_fit_of_its_own():
    wrapper = FixedThresholdClassifier(fit(LogisticRegression(), FRAME, "words"), threshold=0.2)
    assert check(wrapper, FRAME).info.threshold == 0.2
    with pytest.raises(ModelError, match="LogisticRegression is not fitted"):
        adapt(FixedThresholdClassifier(LogisticRegression()), FRAME)


def test_a_tuned_threshold_is_stated():
    fitted = fit(TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=7), FRAME, "words")
    assert check(fitted, FRAME).info.threshold == fitted.best_threshold_


def test_a_known_rule_decides_without_predicting_again(monkeypatch):
    fitted = fit(LogisticRegression(), FRAME, "binary")
    model, expected = adapt(fitted, FRAME), fitted.predict(FRAME)
    rows = conform(model, FRAME)
    predictions = model.predict(rows)
    monkeypatch.setattr(fitted, "predict", None)
    assert np.array_equal(model.decide(rows, predictions), expected)


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("words", {"positive_class": "left"}, "'churn', 'stay'"),
        ("words", {"threshold": 30}, "from 0 to 1"),
        ("words", {"classes": ["stay", "churn"]}, "differs from the classes"),
        ("binary", {"classes": ["1", "0"]}, "differs from the classes"),
        ("binary", {"data": {"exposure": "years"}}, "this is a classifier"),
        ("three", {"classes": ["a", "b"]}, "each of the model's 3 classes"),
        ("three", {"threshold": 0.3}, "has 3 classes"),
        ("number", {"positive_class": "1"}, "is a regressor"),
        ("number", {"classes": ["a", "b"]}, "is a regressor"),
        ("number", {"missing": -1}, "only where XGBoost"),
        ("number", {"sha256": "0" * 64}, "not loaded from one"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(kind, keys, message):
    with pytest.raises(ModelError, match=message):
        adapt(fit(Ridge() if kind == "number" else LogisticRegression(), FRAME, kind), FRAME, **keys)


def test_a_function_is_a_regressor_of_the_columns_without_a_role():
    model = adapt(
        lambda rows: expit(rows.sum(axis=1)), FRAME.assign(y=9, w=9), data={"target": "y", "weight": "w"}
    )
    assert (model.info.task, model.internals()) == ("regression", None)
    check(None, FRAME, model=model, expected=expit(FRAME.sum(axis=1).to_numpy())[:, None])


def test_a_function_with_classes_gives_the_second_ones_probability():
    first = 1 - expit(FRAME[["a"]].to_numpy())
    model = check(
        lambda rows: expit(rows.a), FRAME, expected=first, classes=["no", "yes"], positive_class="no"
    )
    rows = conform(model, FRAME)
    assert np.array_equal(model.decide(rows, model.predict(rows)), FRAME.a > 0)


def test_a_function_that_returns_probabilities_is_a_classifier():
    model = check(lambda rows: softmax(rows, axis=1), FRAME, expected=softmax(FRAME, axis=1))
    assert model.info.classes == ["0", "1", "2"]


def test_a_fussy_function_is_tried_on_real_rows_or_asks_for_its_classes():
    frame = mixed()

    def lookup(rows):
        return np.array([{"red": [0.1, 0.9], "green": [1, 0], "blue": [0.5, 0.5]}[c] for c in rows.colour])

    model = adapt_model(lookup, Config(model={}, data={}), columns=lambda: list(frame), sample=frame)
    check(None, frame, model=model, expected=lookup(frame)[:, 1:])
    with pytest.raises(ModelError, match=r"probabilities of 2 classes.*model\.classes"):
        check(lookup, frame)


@pytest.mark.parametrize(
    ("function", "keys", "message"),
    [
        (lambda rows: np.log(rows.a), {}, r"NaN or infinity for \d+ of 300 rows"),
        (lambda rows: rows.missing_column, {}, r"failed to predict \(AttributeError"),
        (lambda rows: [1.0], {}, "one prediction for each row"),
        (lambda rows: ["cat"] * len(rows), {}, "does not return numbers"),
        (lambda rows: rows * 5, {}, "several targets"),
        (lambda rows: rows.a, {"classes": ["no", "yes"]}, "outside 0 to 1"),
        (lambda rows: expit(rows.a), {"classes": ["a", "b", "c"]}, "3 classes but returns 1"),
    ],
)
def test_a_faulty_function_gives_one_message(function, keys, message):
    model = adapt(function, FRAME, **keys)
    with pytest.raises(ModelError, match=message):
        model.predict(conform(model, FRAME))
