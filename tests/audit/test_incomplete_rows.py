"""A check that rows without a score or an outcome could overturn is an error."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.audit.incomplete import incomplete_rows
from reportgen.audit.predictions import select
from reportgen.results import Outcome
from reportgen.stats import metrics
from reportgen.stats.scored import score
from tests.audit.cases import draw, run, table_of

ROWS = draw("binary", 2000)
AUC = {"metric": "roc_auc", "min": 0.7}


def lacking(rows, *, scores=(), outcomes=()):
    positions = np.arange(len(rows.y))
    return rows.but(
        unscored=np.isin(positions, scores), y=np.where(np.isin(positions, outcomes), np.nan, rows.y)
    )


def extremes(rows, metric):
    with np.errstate(all="ignore"):
        table = table_of(rows)
        selection = select(table, rows.model, Outcome(label="y"))
        return incomplete_rows(table, rows.model, selection, []).extremes(metric)


def check(rows, settings, **keys):
    return run(rows, checks=[settings], **keys).checks[0]


def _ks(y, p, d, w):
    fallout, recall, _ = sk.roc_curve(y, p, sample_weight=w)
    return (recall - fallout).max()


ORACLES = {
    "roc_auc": lambda y, p, d, w: sk.roc_auc_score(y, p, sample_weight=w),
    "average_precision": lambda y, p, d, w: sk.average_precision_score(y, p, sample_weight=w),
    "ks": _ks,
    "log_loss": lambda y, p, d, w: -np.average(np.log(np.where(y, p, 1 - p)), weights=w),
    "brier": lambda y, p, d, w: np.average((y - p) ** 2, weights=w),
    "accuracy": lambda y, p, d, w: np.average(y == d, weights=w),
    "precision": lambda y, p, d, w: np.average(y, weights=w * d),
    "recall": lambda y, p, d, w: np.average(d, weights=w * y),
    "false_positive_rate": lambda y, p, d, w: np.average(d, weights=w * (1 - y)),
    "bias": lambda y, p, d, w: np.average(p - y, weights=w),
    "selection_rate": lambda y, p, d, w: np.average(d, weights=w),
}


@pytest.mark.parametrize("metric", ORACLES)
def test_the_extremes_are_those_of_trying_every_completion(metric):
    rows = draw("binary", 60, seed=3, weighted=True)
    seen = rows.predictions[2:]
    ends, values = (seen.min() - 1e-12, seen.max() + 1e-12), []
    for labels, scores in product(product((0, 1), repeat=4), product(ends, repeat=2)):
        y, p = rows.y.copy(), np.append(scores, seen)
        y[1:5] = labels
        values.append(ORACLES[metric](y, p, p >= 0.5, rows.weights))
    found = extremes(lacking(rows, scores=[0, 1], outcomes=[1, 2, 3, 4]), metric)
    assert found == pytest.approx((min(values), max(values)), abs=1e-9)


@pytest.mark.parametrize("kind", ["binary", "rare", "margin", "multiclass", "regression", "skewed", "counts"])
@pytest.mark.parametrize("share", [0.01, 0.3])
def test_the_figure_on_the_whole_table_lies_between_the_extremes(kind, share):
    rows, rng = draw(kind, 600, weighted=True), np.random.default_rng(0)
    # The rows that span the range stay, since the extremes assume that range.
    free = np.setdiff1d(range(600), [rows.y.argmin(), rows.y.argmax()])
    scores, outcomes = (rng.choice(free, int(600 * share), replace=False) for _ in range(2))
    whole = score(table_of(rows), rows.model, slice(None))
    for name, figure in metrics.measure(whole, metrics.applicable(whole)).items():
        if figure.value is None:
            continue
        low, high = extremes(lacking(rows, scores=scores, outcomes=outcomes), name)
        assert low <= figure.value <= high, name
        assert np.isfinite([low, high]).all(), name


def test_few_labels_bar_a_pass():
    rows = lacking(ROWS, outcomes=range(300, 2000))
    found = run(
        rows, checks=[AUC, AUC | {"incomplete_rows": "ignore"}, {"metric": "selection_rate", "min": 0.1}]
    )
    assert [each.status for each in found.checks] == ["error", "passed", "passed"]
    assert "with the 1,700 rows without an outcome it could lie anywhere from" in found.checks[0].detail
    assert "leaving out 1,700 rows without an outcome" in found.checks[1].detail


@pytest.mark.parametrize("absent", ["scores", "outcomes"])
def test_a_few_incomplete_rows_decide_only_a_close_check(absent):
    rows = lacking(ROWS, **{absent: range(10)})
    area = check(rows, AUC).measured.value
    statuses = [check(rows, AUC | {"min": area + step}).status for step in (-0.02, -0.0005, 0.0005, 0.02)]
    assert statuses == ["passed", "error", "error", "failed"]


def test_a_change_is_an_error_if_the_incomplete_rows_could_hide_a_fall():
    settings, first = {"metric": "roc_auc", "scope": "change", "min": -0.05}, run(ROWS)
    later = draw("binary", 2000, seed=1)
    assert check(lacking(later, scores=range(3)), settings, previous=first).status == "passed"
    assert check(lacking(later, scores=range(300)), settings, previous=first).status == "error"


BY_GROUP = [{"metric": "disparity", "min": 0.8}, AUC | {"scope": "worst_group"}]
GROUPED = ROWS.but(groups=pd.DataFrame({"sex": pd.Categorical(["x"] * 400 + ["f", "m"] * 800)}))


@pytest.mark.parametrize("settings", BY_GROUP)
@pytest.mark.parametrize(("unscored", "status"), [(2, "passed"), (120, "error"), (400, "error")])
def test_a_group_with_rows_that_have_no_score(settings, unscored, status):
    settings = settings | {"small_groups": "ignore"}
    found = check(lacking(GROUPED, scores=range(unscored)), settings, groups="sex", favourable="no")
    assert found.status == status


def test_the_best_treated_group_may_be_the_worst_once_its_other_rows_count():
    decisions = np.where(np.arange(2000) < 400, np.arange(2000) % 10 < 3, np.arange(2000) // 2 % 10 < 4)
    rows = lacking(GROUPED.but(decisions=decisions.astype(int)), scores=range(100))
    # x is favoured in 210 of 300 rows, the others in 60%. On 400 rows that is 52.5% to 77.5%.
    for limit, status in ((0.77, "passed"), (0.78, "error"), (0.99, "error")):
        assert (
            check(rows, {"metric": "disparity", "min": limit}, groups="sex", favourable="no").status == status
        )


@pytest.mark.parametrize(
    ("outcomes", "scores", "expected"),
    [
        (1940, 0, [("missing_outcomes", "high")]),
        (100, 0, [("missing_outcomes", "medium")]),
        (99, 0, []),
        (0, 900, [("rows_set_aside", "high")]),
    ],
)
def test_many_incomplete_rows_are_a_finding(outcomes, scores, expected):
    rows = ROWS.inputs[["x1", "x2"]]
    model = LogisticRegression().fit(rows, ROWS.y)
    damaged = lacking(ROWS, scores=range(scores), outcomes=range(outcomes))
    found = reportgen.analyze(
        model, rows.assign(x1=rows.x1.mask(damaged.unscored)), damaged.y
    ).results.findings
    assert [(each.code, each.severity) for each in found if each.subject == ""] == expected


@pytest.mark.parametrize(
    "baseline", [lacking(ROWS, scores=range(200)), ROWS.take(slice(14)), draw("rare", 100)]
)
def test_a_thin_or_incomplete_baseline_bars_a_pass(baseline):
    found = check(
        draw("binary", 2000, seed=1), AUC | {"scope": "change", "min": -0.9}, previous=run(baseline)
    )
    assert (found.status, "but the baseline" in found.detail) == ("error", True)


def test_a_range_gives_no_amount_away():
    rows = lacking(draw("regression", 200), scores=[0])
    mean = rows.y[1:].mean()
    found = check(rows, {"metric": "mean_observed", "min": mean - 1e-9, "max": mean + 1e-9})
    assert "with the 1 row without a score it could lie on either side of the limit" in found.detail


def test_a_mean_over_classes_needs_rows_of_each():
    rows = draw("multiclass", 1000)
    rows = rows.take((rows.y != 2) | (np.cumsum(rows.y == 2) <= 2))
    recall = {"metric": "recall", "min": 0.1}
    found = run(rows, checks=[recall, recall | {"small_groups": "ignore"}, recall | {"metric": "accuracy"}])
    assert [each.status for each in found.checks] == ["error", "passed", "passed"]
    assert "too few rows of class c" in found.checks[0].detail
