"""Where a model does not say what it takes or returns, the answer is one line to paste."""

import numpy as np
import pandas as pd
import pytest
import xgboost
import yaml
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import recall_score, roc_auc_score

import reportgen
from reportgen.common.errors import ConfigError, ModelError
from tests.models.cases import adapt, fit, numbers, target
from tests.models.test_end_to_end import SMALL

INPUTS = numbers()
FRAME = INPUTS.assign(y=target(INPUTS, "binary"))


def chance(rows):
    return 1 / (1 + np.exp(-rows["a"]))


def points(rows):
    return 600 - 20 * rows["a"].round()


def pasted(*arguments, **keys):
    with pytest.raises(ModelError) as question:
        reportgen.analyze(*arguments, **keys, **SMALL)
    return yaml.safe_load(str(question.value).rpartition("`model`")[2].partition(": ")[2])


def metrics(*arguments, **keys):
    found = reportgen.analyze(*arguments, **keys, **SMALL).results.performance.metrics
    return {name: estimate.value for name, estimate in found.items()}


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (False, True)])
def test_two_labels_under_an_unknown_model_ask(labels):
    frame = FRAME.assign(y=np.take(labels, FRAME.y))
    line = pasted(chance, frame, "y")
    assert metrics(chance, frame, "y", **line)["roc_auc"] == pytest.approx(roc_auc_score(FRAME.y, FRAME.a))


def test_a_regression_is_not_asked_once_that_is_known():
    assert "rmse" in metrics(chance, FRAME, "y", task="regression")
    assert "rmse" in metrics(fit(Ridge(), INPUTS, "binary"), FRAME, "y")
    with pytest.raises(ModelError, match=r"model\.task"):
        adapt(fit(LogisticRegression(), INPUTS, "binary"), INPUTS, task="regression")


@pytest.mark.parametrize("objective", ["reg:logistic", "own"])
def test_a_booster_that_may_classify_asks(objective):
    def logistic(margins, _):
        chances = 1 / (1 + np.exp(-margins))
        return chances - FRAME.y.to_numpy(), chances * (1 - chances)

    rows, own = xgboost.DMatrix(INPUTS, FRAME.y), objective == "own"
    settings = {"nthread": 1} | ({} if own else {"objective": objective})
    booster = xgboost.train(settings, rows, 3, obj=logistic if own else None)
    found = metrics(booster, FRAME, "y", **pasted(booster, FRAME, "y"))
    assert found["roc_auc"] == pytest.approx(roc_auc_score(FRAME.y, booster.predict(rows)))


@pytest.mark.parametrize("positive", [0, 1])
def test_points_are_judged_on_their_own_scale(positive):
    line = pasted(points, FRAME, "y")
    assert line == {"score": {"low": "1", "high": "0", "threshold": 600}}
    found = metrics(points, FRAME, "y", positive_class=str(positive), **line)
    assert found["roc_auc"] == pytest.approx(roc_auc_score(FRAME.y, -points(FRAME)))
    decided = np.where(points(FRAME) >= 600, 0, 1)  # many rows lie on the cut-off
    assert found["recall"] == pytest.approx(recall_score(FRAME.y, decided, pos_label=positive))


def test_points_are_never_taken_for_probabilities():
    with pytest.raises(ModelError, match=r'score: \{low: "1", high: "0"'):
        reportgen.analyze(points, FRAME, "y", classes=["1", "0"])
    with pytest.raises(ConfigError, match="holds the classes"):
        reportgen.analyze(points, FRAME, "y", threshold=1, score={"low": "1", "high": "0", "threshold": 600})


def test_two_level_column_names_keep_the_target_out_of_the_line():
    frame = INPUTS.set_axis(pd.MultiIndex.from_tuples([("pay", "mean"), ("pay", "max"), ("k", "")]), axis=1)
    fitted = LogisticRegression().fit(frame, FRAME.y)
    line = pasted(fitted, frame, FRAME.y)
    assert line == {"inputs": ["('pay', 'mean')", "('pay', 'max')", "k"]}
    assert "roc_auc" in metrics(fitted, frame, FRAME.y, **line)


def test_spare_columns_are_not_offered_as_inputs(tmp_path):
    frame = FRAME.assign(leak=FRAME.y * 9.0)
    with pytest.raises(ModelError, match="its 3 inputs") as question:
        reportgen.analyze(Ridge().fit(INPUTS.to_numpy(), FRAME.y), frame, "y")
    assert "leak" not in str(question.value)

    frame.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "our_sum.py").write_text("def score(rows):\n    return rows['k'] + rows.a\n")
    (tmp_path / "card.yaml").write_text("model: {callable: 'our_sum:score'}\ndata: rows.csv\n")
    with pytest.raises(ModelError, match=r'inputs: \["a", "k"\]$'):
        reportgen.build(tmp_path / "card.yaml", tmp_path / "out", trust_model=True, pdf=False)
