import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics as sk

from reportgen.stats import bins, intervals, ranking, scored
from tests.audit.cases import TASKS, codes, draw, model_info, run

both = pytest.mark.parametrize("weighted", [False, True])


def values(metrics):
    return {name: metric.value for name, metric in metrics.items()}


def assert_has(metrics, expected):
    assert {name: metrics[name].value for name in expected} == pytest.approx(expected, rel=1e-10, abs=1e-12)


@both
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("digits", [1, 12])
def test_binary_metrics_equal_scikit_learns(weighted, positive, digits):
    rows = draw("binary", 600, weighted=weighted)
    p = (rows.predictions if positive else 1 - rows.predictions).round(digits)
    rows = rows.but(
        model=model_info("binary", outputs=[["no", "yes"][positive]], threshold=0.3), predictions=p
    )
    found = run(rows)
    y, d, w = rows.y == positive, p >= 0.3, {"sample_weight": rows.weights}
    fpr, tpr, _ = sk.roc_curve(y, p, drop_intermediate=False, **w)
    expected = {
        "roc_auc": sk.roc_auc_score(y, p, **w),
        "average_precision": sk.average_precision_score(y, p, **w),
        "ks": np.abs(tpr - fpr).max(),
        "log_loss": sk.log_loss(y, p, **w),
        "brier": sk.brier_score_loss(y, p, **w),
        "accuracy": sk.accuracy_score(y, d, **w),
        "precision": sk.precision_score(y, d, **w),
        "recall": sk.recall_score(y, d, **w),
        "false_negative_rate": 1 - sk.recall_score(y, d, **w),
        "false_positive_rate": 1 - sk.recall_score(~y, ~d, **w),
        "selection_rate": np.average(d, weights=rows.weights),
        "bias": np.average(p - y, weights=rows.weights),
    }
    performance = found.performance
    assert_has(performance.metrics, expected)
    assert performance.confusion == pytest.approx(sk.confusion_matrix(rows.y, rows.decided(), **w))
    assert found.profile.class_shares["yes"] == pytest.approx(np.average(rows.y, weights=rows.weights))
    prior = np.full(len(y), np.average(y, weights=rows.weights))
    assert performance.metrics["log_loss"].baseline == pytest.approx(sk.log_loss(y, prior, **w))
    assert performance.metrics["average_precision"].baseline == pytest.approx(prior[0])
    precision, recall, _ = sk.precision_recall_curve(y, p, **w)
    for curve, full in (
        (performance.roc[0], (fpr, tpr)),
        (performance.precision_recall[0], (recall, precision)),
    ):
        distances = np.hypot(np.subtract.outer(curve.x, full[0]), np.subtract.outer(curve.y, full[1]))
        assert distances.min(axis=1).max() < 2e-6
    assert np.trapezoid(performance.roc[0].y, performance.roc[0].x) == pytest.approx(
        expected["roc_auc"], abs=0.004
    )


@both
@pytest.mark.parametrize("absent", [False, True])
def test_multiclass_metrics_equal_scikit_learns(weighted, absent):
    rows = draw("multiclass", 600, weighted=weighted)
    rows = rows.take(rows.y != 1) if absent else rows
    found = run(rows)
    y, p, d, w = rows.y, rows.predictions, rows.decided(), {"sample_weight": rows.weights}
    present = [0, 2] if absent else [0, 1, 2]
    areas = [sk.roc_auc_score(y == k, p[:, k], **w) for k in present]
    expected = {
        "roc_auc": np.mean(areas),
        "average_precision": np.mean([sk.average_precision_score(y == k, p[:, k], **w) for k in present]),
        "log_loss": sk.log_loss(y, p, labels=[0, 1, 2], **w),
        "brier": sum(np.average((p[:, k] - (y == k)) ** 2, weights=rows.weights) for k in range(3)),
        "accuracy": sk.accuracy_score(y, d, **w),
        "precision": sk.precision_score(y, d, labels=present, average="macro", **w),
        "recall": sk.recall_score(y, d, labels=present, average="macro", **w),
    }
    assert_has(found.performance.metrics, expected)
    assert found.performance.per_class["c"]["roc_auc"].value == pytest.approx(areas[-1])
    assert found.performance.confusion == pytest.approx(sk.confusion_matrix(y, d, labels=[0, 1, 2], **w))
    assert (found.performance.per_class["b"]["recall"].value is None) == absent
    assert any("not tested for b" in sentence for sentence in found.not_tested) == absent


@both
@pytest.mark.parametrize("kind", ["skewed", "counts"])
def test_regression_metrics_equal_scikit_learns(kind, weighted):
    rows = draw(kind, 600, weighted=weighted)
    found = run(rows, checks=[{"metric": "poisson_deviance", "max": 1e9}]).performance
    exposure = np.ones(600) if rows.exposure is None else rows.exposure
    y, mean, w = rows.y, rows.predictions * exposure, {"sample_weight": rows.weights}
    per_unit = np.average(y, weights=rows.weights) / np.average(exposure, weights=rows.weights)
    oracles = {
        "rmse": sk.root_mean_squared_error,
        "mae": sk.mean_absolute_error,
        "r2": sk.r2_score,
        "poisson_deviance": sk.mean_poisson_deviance,
    }
    for name, oracle in oracles.items():
        assert found.metrics[name].value == pytest.approx(oracle(y, mean, **w))
        assert found.metrics[name].baseline == pytest.approx(oracle(y, per_unit * exposure, **w), abs=1e-12)
    assert found.metrics["mean_observed"].value == pytest.approx(per_unit)
    assert found.headline[0] == ("poisson_deviance" if kind == "counts" else "rmse")


@pytest.mark.parametrize("kind", TASKS)
def test_a_weight_of_two_equals_a_repeated_row(kind):
    rows, reference = draw(kind, 800), draw(kind, 800, 1)
    weights = np.random.default_rng(2).integers(1, 3, 800)
    keys = {"groups": ["sex"], "favourable": rows.model.classes[0] if rows.model.classes else "low"}
    weighed = run(rows.but(weights=weights * 1.0), reference, **keys)
    repeated = run(rows.take(np.arange(800).repeat(weights)), reference, **keys)
    assert values(weighed.performance.metrics) == pytest.approx(values(repeated.performance.metrics))
    assert weighed.groups[0].groups[0].disparity.value == pytest.approx(
        repeated.groups[0].groups[0].disparity.value
    )
    assert weighed.drift.inputs[0].psi.value == pytest.approx(repeated.drift.inputs[0].psi.value)
    assert [each.percentiles for each in weighed.profile.columns] == [
        each.percentiles for each in repeated.profile.columns
    ]


def test_the_scale_of_weights_does_not_narrow_intervals():
    rows = draw("binary", 500)
    plain, heavy = (run(each).performance.metrics for each in (rows, rows.but(weights=np.full(500, 1000.0))))
    assert [(m.low, m.high) for m in heavy.values()] == [
        pytest.approx((m.low, m.high)) for m in plain.values()
    ]


def test_intervals_match_their_textbook_forms():
    rows = draw("binary", 3000)
    found, y, p = run(rows).performance.metrics, rows.y == 1, rows.predictions
    wilson = stats.binomtest(int((rows.decided() == y).sum()), 3000).proportion_ci(method="wilson")
    assert (found["accuracy"].low, found["accuracy"].high) == pytest.approx(tuple(wilson))
    wins = np.greater.outer(p[y], p[~y])
    delong = np.sqrt(wins.mean(axis=1).var(ddof=1) / y.sum() + wins.mean(axis=0).var(ddof=1) / (~y).sum())
    assert found["roc_auc"].high - found["roc_auc"].low == pytest.approx(2 * intervals.Z * delong, rel=0.01)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_influence_is_the_derivative_by_a_rows_weight(name):
    rng = np.random.default_rng(0)
    y, p, w = rng.random(40) < 0.4, rng.random(40).round(1), rng.random(40) + 0.5
    _, influence = getattr(ranking.Ranking.of(scored.Scored("binary", True, False, p, y, y, w, None)), name)()
    oracle = getattr(sk, f"{name}_score")
    slopes = [
        (oracle(y, p, sample_weight=w + 1e-7 * step) - oracle(y, p, sample_weight=w)) / 1e-7
        for step in np.eye(40)
    ]
    assert influence == pytest.approx(slopes, abs=1e-6)


def test_the_upper_end_of_a_mean_loss_solves_halls_equation():
    rows = draw("skewed", 300)
    losses = np.square(rows.y - rows.predictions)
    skew, error = stats.skew(losses) / np.sqrt(300), stats.sem(losses)
    t = stats.t.ppf(0.025, 2 * 300 / (stats.kurtosis(losses, fisher=False) - 1))
    pivot = optimize.brentq(lambda x: x + skew * x**2 / 3 + skew**2 * x**3 / 27 + skew / 6 - t, -50, 0)
    assert run(rows).performance.metrics["rmse"].high == pytest.approx(np.sqrt(losses.mean() - pivot * error))


def test_one_confident_miss_gives_no_impossible_interval():
    rows = draw("binary", 30).but(predictions=np.r_[0.99, np.full(29, 0.01)], y=np.zeros(30))
    found = run(rows)
    assert 0 < found.performance.metrics["brier"].low < found.performance.metrics["brier"].high <= 1
    assert (
        found.performance.metrics["mean_prediction"].low
        == found.profile.predicted["mean_prediction"].low
        == 0
    )


def test_a_perfect_score_on_few_rows_still_has_a_wide_interval():
    rows = draw("binary", 20)
    found = run(rows.but(y=(rows.predictions > 0.5) * 1.0)).performance.metrics["roc_auc"]
    assert found.value == 1
    assert found.low < 0.8


def test_decisions_come_from_the_model_not_from_a_half():
    rows = draw("binary", 300)
    decisions = (rows.predictions > 0.2).astype(int)
    assert run(rows.but(decisions=decisions)).performance.metrics["recall"].value == sk.recall_score(
        rows.y, decisions
    )


def test_a_decision_function_gets_no_probability_figures():
    found = run(draw("margin", 300))
    assert not {"log_loss", "brier", "bias"} & set(found.performance.metrics)
    assert not found.performance.calibration
    assert any("no probabilities" in sentence for sentence in found.not_tested)


def test_one_class_leaves_ranking_undefined():
    found = run(draw("binary", 300).but(y=np.zeros(300)), checks=[{"metric": "roc_auc", "min": 0.5}])
    assert found.performance.metrics["roc_auc"].value is None
    assert "roc_auc" not in found.performance.headline
    assert found.checks[0].status == "error"
    assert "one class" in found.checks[0].detail


def test_rows_without_a_target_count_for_selection_rates_only():
    rows = draw("binary", 600)
    known = rows.inputs.x1.to_numpy() < 0.5
    partial = run(rows.but(y=np.where(known, rows.y, np.nan))).performance.metrics
    alone = run(rows.take(known)).performance.metrics
    assert partial.pop("selection_rate").value == rows.decided().mean()
    assert partial == {name: alone[name] for name in partial}


@pytest.mark.parametrize("y", [None, np.full(600, np.nan)])
def test_without_a_target_there_are_selection_rates_and_drift(y):
    rows = draw("binary", 600).but(y=y)
    found = run(rows, draw("binary", 600, 1), groups=["sex"], favourable="no")
    assert found.performance is None
    assert found.profile.predicted["selection_rate"].value == (rows.decided() == 0).mean()
    assert found.groups[0].groups[0].disparity.value > 0.8
    assert found.drift.inputs[0].status == "stable"
    assert not codes(found)


def test_large_tables_count_every_row_into_bins_placed_on_their_first_rows(monkeypatch):
    monkeypatch.setattr(bins, "EDGE_ROWS", 100)
    values = np.r_[np.tile([0.0, 1.0], 200), 0.5, np.nan]
    fitted, found = bins.binned(values, None, most=10)
    assert found.min() >= 0
    assert fitted.bins[found[-1]].kind == "missing"
    assert fitted.bins[found[-2]].kind == "range"


@pytest.mark.parametrize("kind", TASKS)
@pytest.mark.parametrize("n", [1, 2, 6, 45, 260])
def test_tiny_and_degenerate_data_give_a_storable_result(kind, n):
    rows = draw(kind, n, weighted=n % 2 == 0)
    flat = rows.but(predictions=rows.predictions[[0] * n], y=rows.y[[0] * n])
    blank = rows.but(inputs=rows.inputs.assign(x1=np.nan, age=1.0, home=rows.inputs.home.where(rows.y < -1)))
    favourable = rows.model.classes[0] if rows.model.classes else "high"
    for each in (rows, flat, blank):
        found = run(each, rows, groups=["sex", "age", "home", "x1"], favourable=favourable)
        assert found.performance.rows == n
        assert sum(group.rows for group in found.groups[-1].groups) == n
