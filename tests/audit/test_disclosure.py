"""The profile, the bins and the fit plot are true, and show no single person."""

import numpy as np
import pandas as pd
import pytest

from tests.audit.cases import draw, effect, run


def column(results, name):
    return next(each for each in results.profile.columns if each.feature == name)


@pytest.mark.parametrize("rows_each", [1, 12])
@pytest.mark.parametrize("name", ["x1", "home"])
def test_the_total_less_the_bins_of_a_fit_holds_five_people(name, rows_each):
    rows = draw("regression", 1200)
    entities = np.arange(1200, dtype=np.int32) // rows_each
    inputs = rows.inputs.assign(**{name: rows.inputs[name].mask(entities == 0)})
    given = {"effects": [effect(name, [0.0], [0], output=None)]}
    (fit,) = run(rows.but(inputs=inputs, entities=entities), given=given).fits
    assert "missing" not in [each.kind for each in fit.bins]
    assert 1200 - sum(each.rows for each in fit.observed) >= rows_each + 4


def test_the_profile_describes_rows_without_a_score_too():
    rows = draw("regression", 1000)
    unscored = rows.inputs.gappy.isna().to_numpy()
    found = run(rows.but(unscored=unscored))
    assert column(found, "gappy").missing == unscored.sum() > 0
    assert found.profile.target_mean == pytest.approx(rows.y.mean())


def test_two_means_that_differ_by_one_row_are_not_both_shown():
    rows, first = draw("regression", 500), np.arange(500) == 0
    found = run(rows.but(unscored=first))
    assert found.profile.target_mean == pytest.approx(found.performance.metrics["mean_observed"].value)
    found = run(rows.but(y=np.where(first, np.nan, rows.y)))
    assert found.profile.predicted["mean_prediction"].value == pytest.approx(rows.predictions[1:].mean())


def test_one_customer_with_many_rows_is_no_percentile_and_no_level():
    rows = draw("regression", 400)
    entities = np.maximum(np.arange(400, dtype=np.int32) - 59, 0)
    home = pd.Categorical(np.where(entities == 0, "palace", "flat"))
    inputs = rows.inputs.assign(x1=rows.inputs.x1.mask(entities == 0, 987_654.0), home=home)
    found = run(rows.but(inputs=inputs, entities=entities, y=rows.y + 987_654 * (entities == 0)))
    assert column(found, "x1").percentiles[2] < 5
    assert list(column(found, "home").top_levels) == ["flat"]
    assert all(each.percentiles[4] < 5 for each in found.performance.residuals)


def test_percentiles_that_were_moved_in_say_what_they_cover():
    rows = draw("regression", 20)
    x1 = column(run(rows), "x1")
    assert x1.covered == rows.inputs.x1.between(x1.percentiles[0], x1.percentiles[2]).mean() == 0.6


def test_a_redacted_input_shows_no_value_that_one_row_holds():
    rows = draw("regression", 500)
    found = run(rows, redact=["x1"], given={"effects": [effect("x1", [0.0], [0], output=None)]})
    shown = [*column(found, "x1").percentiles, *found.fits[0].centres]
    assert not rows.inputs.x1.isin(shown).any()
    assert shown[:3] == pytest.approx(rows.inputs.x1.quantile([0.05, 0.5, 0.95]).tolist(), abs=0.1)


def test_infinite_values_are_counted_apart():
    rows = draw("regression", 500)
    x1 = column(
        run(rows.but(inputs=rows.inputs.assign(x1=rows.inputs.x1.mask(np.arange(500) < 99, np.inf)))), "x1"
    )
    assert (x1.missing, x1.infinite, x1.distinct) == (0, 99, 402)
    assert x1.percentiles[1] == rows.inputs.x1[99:].median()


@pytest.mark.parametrize("kind", ["regression", "counts", "binary"])
def test_one_row_with_nearly_all_the_weight_gives_no_narrow_interval(kind):
    found = run(draw(kind, 500).but(weights=np.r_[1e9, np.ones(499)]))
    mean = found.performance.metrics["mean_observed"]
    assert mean.low is None or mean.high - mean.low > 0.5
    assert not found.findings
    assert "much of the weight" in found.doubts[0].text


def test_bins_of_the_prediction_and_of_its_only_input_never_differ_by_a_few_rows():
    for seed in range(5):
        rows = draw("regression", 600, seed)
        rows = rows.but(predictions=1.37 * rows.inputs.x1.to_numpy())
        found = run(rows, given={"effects": [effect("x1", [0.0], [0], output=None)]})
        along = [each.rows for each in found.fits[0].observed]
        by_prediction = [each.observed.rows for each in found.performance.calibration[0].bins]
        assert (
            sum(along) < 600
            or np.isin(np.abs(np.cumsum(along) - np.cumsum(by_prediction)), range(1, 5)).sum() == 0
        )


@pytest.mark.parametrize("unit", [1e160, 1e-170])
def test_the_unit_of_the_weights_changes_only_the_counts(unit):
    rows = draw("binary", 600, weighted=True)
    plain, scaled = (
        run(each, each, groups="sex").performance for each in (rows, rows.but(weights=unit * rows.weights))
    )
    for name, figure in plain.metrics.items():
        assert scaled.metrics[name].model_dump() == pytest.approx(figure.model_dump())
    assert np.array(scaled.confusion) / unit == pytest.approx(np.array(plain.confusion))
