"""Paired differences, against scikit-learn, DeLong's formula and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.stats import paired
from reportgen.stats.scored import Scored


def draw(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"a": rng.normal(size=rows), "b": rng.normal(size=rows), "g": rng.integers(1, 3, rows)}
    )
    return frame.assign(y=rng.binomial(1, expit(frame.a + frame.b**2 - 2)))


@pytest.fixture(scope="module")
def models():
    train = draw(3000, 0)
    booster = HistGradientBoostingClassifier(max_iter=40, max_depth=3).fit(train[["a", "b"]], train.y)
    return LogisticRegression().fit(train[["a"]], train.y), booster


def card_of(champion, challenger, rows, **settings):
    return reportgen.analyze(champion, rows, "y", challenger=challenger, interactions={"top": 0}, **settings)


def delong_error(y, first, second):
    def placements(score):
        wins = (np.sign(score[y][:, None] - score[~y]) + 1) / 2
        return wins.mean(axis=1), wins.mean(axis=0)

    parts = [b - a for a, b in zip(placements(first), placements(second), strict=True)]
    return np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))


def test_figures_match_the_oracles(models):
    rows = draw(1500, 1)
    card = card_of(*models, rows, groups=["g"], threshold=0.3, codes={"g": {1: "north", 2: "south"}})
    found, y = card.results.challenger, rows.y.to_numpy(bool)
    first, second = (model.predict_proba(rows[model.feature_names_in_])[:, 1] for model in models)
    for name, oracle in {
        "roc_auc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
        "recall": lambda y, score: metrics.recall_score(y, score >= 0.3),
    }.items():
        assert found.metrics[name].challenger == pytest.approx(oracle(y, second))
        assert found.metrics[name].difference.value == pytest.approx(oracle(y, second) - oracle(y, first))
    area = found.metrics["roc_auc"].difference
    assert area.high - area.value == pytest.approx(1.96 * delong_error(y, first, second), rel=0.02)
    north = rows.g == 1
    assert found.groups[0].groups[0].metrics["roc_auc"].challenger == pytest.approx(
        metrics.roc_auc_score(y[north], second[north])
    )
    added = (first < 0.3) & (second >= 0.3)
    swap = next(each for each in found.swaps if (each.champion_class, each.challenger_class) == ("0", "1"))
    assert (swap.rows, swap.observed.value) == (added.sum(), pytest.approx(y[added].mean()))
    assert next(each for each in found.drivers if each.feature == "b").champion is None
    page = card.html()
    assert "is better than this model in ROC AUC" in page and "a: both models" in page
    assert page.split("ROC AUC of both models, by g")[2].count("north") >= 1


def test_a_check_gates_on_the_difference(models):
    rows, gate = draw(1500, 2), [{"metric": "roc_auc", "scope": "challenger", "min": -0.01}]
    assert card_of(*models, rows, checks=gate).verdict == "passed"
    (check,) = card_of(*models[::-1], rows, checks=gate).results.checks
    assert check.status == "failed" and "minus this model’s is −0." in check.detail


def test_rows_that_only_one_model_scores_allow_no_pass(models):
    rows = draw(1500, 3)
    other = LogisticRegression().fit(rows[["a", "b"]], rows.y)
    gate = [{"metric": "roc_auc", "scope": "challenger", "min": -0.5}]
    card = card_of(models[0], other, rows.assign(b=rows.b.mask(rows.index < 100)), checks=gate)
    assert card.results.checks[0].status == "error"
    assert card.results.challenger.rows_champion_only == 100


def test_the_champions_figures_stay_as_they_were(models):
    rows = draw(600, 4)
    alone, beside = (card_of(models[0], other, rows).results for other in (None, models[1]))
    assert (alone.performance, alone.shap) == (beside.performance, beside.shap)


def test_a_limit_on_a_difference_needs_a_challenger(models):
    with pytest.raises(reportgen.ReportgenError, match="Name it in `challenger`"):
        card_of(models[0], None, draw(50, 0), checks=[{"metric": "gini", "scope": "challenger", "min": 0}])


def _pair(task, rows, rng):
    a, b = rng.normal(size=(2, rows))
    if task == "binary":
        y, scores = rng.random(rows) < expit(a + 0.5 * b - 1), (expit(a - 1), expit(0.9 * a + 0.4 * b - 1))
    else:
        y = rng.poisson(np.exp(0.5 * a + 0.3 * b - 1)).astype(float)
        scores = np.exp(0.5 * a - 1), np.exp(0.45 * a + 0.25 * b - 1)
    is_binary = task == "binary"
    return [Scored(task, is_binary, not is_binary, each, y, each > 0.4, None, None) for each in scores]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "names"),
    [
        (
            "binary",
            [
                "roc_auc",
                "gini",
                "average_precision",
                "brier",
                "log_loss",
                "accuracy",
                "recall",
                "precision",
                "calibration_slope",
                "calibration_intercept",
            ],
        ),
        ("regression", ["poisson_deviance", "deviance_explained", "gini", "rmse", "mae"]),
    ],
)
def test_paired_intervals_cover(task, names):
    rng = np.random.default_rng(0)
    truth = paired.differences(*_pair(task, 3_000_000, rng), names)
    runs = [paired.differences(*_pair(task, 1500, rng), names) for _ in range(2000)]
    for name in names:
        true = truth[name].difference.value
        covered = np.mean([run[name].difference.low <= true <= run[name].difference.high for run in runs])
        print(task, name, covered)  # noqa: T201
        assert 0.93 <= covered <= 0.97, name
