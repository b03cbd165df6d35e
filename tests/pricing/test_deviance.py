"""The family's metrics, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as sk

from reportgen.common.errors import ConfigError
from tests.audit.cases import draw, model_info, run


def policies(power, n=800, seed=0, *, weighted=False):
    """Totals over an exposure, and the true rates."""
    rows, rng = draw("counts", n, seed, weighted=weighted), np.random.default_rng(seed)
    if power == 1:
        return rows
    claims = rows.y if power < 2 else rows.predictions * rows.exposure * 4
    size = 500 if power < 2 else 125
    model = model_info("regression", power=power)
    return rows.but(model=model, y=rng.gamma(claims, size), predictions=500 * rows.predictions)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("power", "name"), [(1.3, "tweedie"), (2, "gamma"), (3, "tweedie")])
def test_deviances_are_those_of_rates_weighted_by_exposure(power, name, weighted):
    rows = policies(power, weighted=weighted)
    rates, weights = rows.y / rows.exposure, rows.exposure * (rows.weights if weighted else 1)
    by = {"sample_weight": weights, "power": power}
    flat = np.full(len(rates), np.average(rates, weights=weights))
    for form in (rows, rows.but(y=rates, weights=weights, exposure=None)):
        found = run(form).performance
        assert found.headline[:2] == [f"{name}_deviance", "deviance_explained"]
        assert "poisson_deviance" not in found.metrics
        own = found.metrics[f"{name}_deviance"]
        assert own.value == pytest.approx(sk.mean_tweedie_deviance(rates, rows.predictions, **by))
        assert own.baseline == pytest.approx(sk.mean_tweedie_deviance(rates, flat, **by))
        explained = sk.d2_tweedie_score(rates, rows.predictions, **by)
        assert found.metrics["deviance_explained"].value == pytest.approx(explained)
        ratio = weights @ rates / (weights @ rows.predictions)
        assert found.metrics["actual_to_expected"].value == pytest.approx(ratio)
        assert found.metrics["mean_observed"].value == pytest.approx(flat[0])


def test_a_frequency_with_weights_equals_a_count_with_exposure():
    rows = policies(1)
    rows = rows.but(exposure=rows.exposure * 50, predictions=rows.predictions / 50)
    rates = rows.but(y=rows.y / rows.exposure, weights=rows.exposure, exposure=None)
    counted, rated = (run(form).performance.metrics for form in (rows, rates))
    explained = sk.d2_tweedie_score(rates.y, rows.predictions, sample_weight=rows.exposure, power=1)
    assert counted["deviance_explained"].value == pytest.approx(explained)
    assert rated["deviance_explained"].value == pytest.approx(explained)
    assert dict(rated["actual_to_expected"]) == pytest.approx(dict(counted["actual_to_expected"]))


@pytest.mark.parametrize(("power", "outcome"), [(2, 0.0), (1.5, -1.0), (3, 0.0)])
def test_an_outcome_outside_the_range_leaves_no_deviance_and_no_pass(power, outcome):
    rows = policies(power)
    rows.y[0] = outcome
    results = run(rows, checks=[{"metric": "deviance_explained", "min": -5}])
    assert results.performance.metrics["deviance_explained"].value is None
    assert not any("deviance" in name for name in results.performance.headline)
    assert results.checks[0].status == "error"


def test_a_plain_regression_gets_none_of_them():
    assert not [
        name for name in run(draw("skewed", 200)).performance.metrics if "_" in name and "mean" not in name
    ]


def test_skill_is_judged_in_the_familys_deviance():
    rows = policies(1.3, 4000)
    results = run(rows.but(predictions=rows.predictions[::-1].copy()))
    (found,) = (each for each in results.findings if each.code == "no_skill")
    times = 1 - results.performance.metrics["deviance_explained"].value
    assert f"Tweedie deviance is {times:.3g}" in found.detail


def test_a_tweedie_check_needs_a_power():
    with pytest.raises(ConfigError, match="needs a power"):
        run(draw("skewed", 100), checks=[{"metric": "tweedie_deviance", "max": 1}])
