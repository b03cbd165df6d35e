"""Gains, other thresholds and the calibration line, against pandas, scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import reportgen


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=5000), "w": rng.uniform(1, 4, 5000)})
    model = LogisticRegression().fit(rows[["x"]], rng.binomial(1, expit(1.4 * rows.x - 2.5)))
    rows["y"] = rng.binomial(1, expit(rows.x - 2))
    return model, rows, model.predict_proba(rows[["x"]])[:, 1]


def test_gains_and_thresholds_are_weighted(case):
    model, rows, scores = case
    performance = reportgen.analyze(model, rows, "y", weight="w").results.performance
    whole = (rows.y * rows.w).sum()
    for band in performance.gains:
        above = rows[scores >= (band.scores.low or 0)]
        assert band.cumulative_events == pytest.approx((above.y * above.w).sum() / whole)
        assert band.cumulative_lift == pytest.approx(band.cumulative_events * rows.w.sum() / above.w.sum())
    assert len(performance.thresholds) > 3
    for row in performance.thresholds:
        for name, oracle in (("recall", metrics.recall_score), ("precision", metrics.precision_score)):
            assert getattr(row, name) == pytest.approx(
                oracle(rows.y, scores >= row.threshold, sample_weight=rows.w)
            )


def test_the_calibration_line_matches_statsmodels(case):
    model, rows, _ = case
    found, odds = (
        reportgen.analyze(model, rows, "y").results.performance.metrics,
        model.decision_function(rows[["x"]]),
    )
    free = sm.GLM(rows.y.to_numpy(), sm.add_constant(odds), sm.families.Binomial()).fit(cov_type="HC0")
    held = sm.GLM(rows.y.to_numpy(), np.ones(len(rows)), sm.families.Binomial(), offset=odds).fit()
    slope = found["calibration_slope"]
    assert (slope.low, slope.value) == pytest.approx((free.conf_int()[1, 0], free.params[1]), abs=1e-3)
    assert found["calibration_intercept"].value == pytest.approx(held.params[0], abs=1e-6)


def test_page_one_rests_on_a_threshold_only_if_someone_chose_it(case):
    model, rows, _ = case
    default, chosen = (reportgen.analyze(model, rows, "y", threshold=cut).results for cut in (None, 0.5))
    assert default.model.threshold_is_default and "accuracy" not in default.performance.headline
    assert not chosen.model.threshold_is_default and "accuracy" in chosen.performance.headline
