"""The Gini coefficient, of classes and of amounts."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import somersd
from sklearn.metrics import roc_auc_score

from reportgen.stats import metrics
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import score
from tests.audit.cases import draw, draw_customers, run, table_of
from tests.audit.test_incomplete_rows import extremes, lacking


def scored_of(rows):
    return score(table_of(rows), rows.model, slice(None))


def doubled(rows):
    """Each row once as a positive that weighs its loss, and once as a negative that weighs its exposure."""
    ones = np.ones(len(rows.y))
    weights, exposure = (ones if each is None else each for each in (rows.weights, rows.exposure))
    held = np.r_[rows.y * weights, exposure * weights]
    return 2 * roc_auc_score(np.r_[ones, 0 * ones], np.tile(rows.predictions, 2), sample_weight=held) - 1


def test_of_two_classes_it_is_somers_d():
    rows = draw("binary", 500)
    rows = rows.but(predictions=rows.predictions.round(1))
    found = run(rows).performance.metrics
    gini, area = found["gini"], found["roc_auc"]
    assert gini.value == pytest.approx(somersd(rows.y, rows.predictions).statistic)
    assert (gini.low, gini.high, gini.baseline) == pytest.approx((2 * area.low - 1, 2 * area.high - 1, 0))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["counts", "skewed", "mostly zero"])
def test_of_amounts_it_is_the_area_of_doubled_rows(kind, weighted):
    rows = draw(kind, 600, weighted=weighted)
    rows = rows.but(predictions=np.exp(np.log(rows.predictions).round(1)))
    assert run(rows).performance.metrics["gini"].value == pytest.approx(doubled(rows))


def test_an_influence_is_the_derivative_by_a_weight():
    rows = draw("counts", 200, weighted=True)
    value, influence = Ranking.of(scored_of(rows)).gini()
    for row in range(8):
        nudged = rows.but(weights=rows.weights + 1e-6 * (np.arange(200) == row))
        assert (doubled(nudged) - value) / 1e-6 == pytest.approx(influence[row], rel=1e-3, abs=1e-8)


def test_copies_of_a_row_widen_the_interval():
    rows = draw_customers("counts", 300)
    together, apart = (
        metrics.measure(scored_of(each), ["gini"])["gini"] for each in (rows, rows.but(entities=None))
    )
    assert together.high - together.low > 1.4 * (apart.high - apart.low)


def test_negative_outcomes_have_none_and_pass_no_check():
    rows = draw("regression", 300)
    rows = rows.but(y=rows.y - 10)
    assert "gini" not in run(rows).performance.metrics
    (check,) = run(rows, checks=[{"metric": "gini", "min": -0.5}]).checks
    assert check.status == "error" and "negative" in check.detail


def test_a_few_claims_pass_no_check():
    rows = draw("counts", 300)
    rows = rows.but(y=1.0 * (rows.predictions >= np.sort(rows.predictions)[-3]))
    assert run(rows, checks=[{"metric": "gini", "min": 0.1}]).checks[0].status == "error"


@pytest.mark.parametrize("kind", ["binary", "counts"])
def test_checks_take_it_in_every_scope(kind):
    rows = draw(kind, 3000)
    rows = rows.but(dates=np.array(["2024-01-05", "2024-02-05", "2024-03-05"] * 1000, "datetime64[D]"))
    scopes = ["overall", "worst_group", "latest_period", "worst_period"]
    checks = [{"metric": "gini", "scope": scope, "min": least} for scope in scopes for least in (0.1, 0.9)]
    checks.append({"metric": "gini", "scope": "change", "min": -0.05})
    results = run(rows.but(every="month"), groups="sex", checks=checks, previous=run(rows))
    assert [check.status for check in results.checks] == ["passed", "failed"] * 4 + ["passed"]


@pytest.mark.parametrize("unscored", [[], [2]])
def test_no_completion_of_amounts_lies_beyond_the_extremes(unscored):
    rows = draw("counts", 40, weighted=True)
    low, high = extremes(lacking(rows, scores=unscored, outcomes=range(3, 6)), "gini")
    values = []
    for *outcomes, place in product(*[(0, rows.y[np.r_[:2, 6:40]].max())] * 3, (0, 99)):
        y, predictions = rows.y.copy(), rows.predictions.copy()
        y[3:6], predictions[unscored] = outcomes, place
        values.append(doubled(rows.but(y=y, predictions=predictions)))
    assert low - 1e-9 <= min(values) < low + 0.1 and high - 0.1 < max(values) <= high + 1e-9
