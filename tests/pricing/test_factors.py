"""Actual over expected by factor, and the double lift, against pandas and simulation."""

import numpy as np
import pandas as pd
import pytest

import reportgen


def true_rate(rows):
    return 0.2 * np.exp(0.3 * rows.x) * np.where(rows.area == "city", 1.6, 1.0)


def without_area(rows):
    return 0.24 * np.exp(0.3 * rows.x) + 0 * (rows.area == "city")


def draw(rows=8000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=rows), "area": rng.choice(["city", "town", "farm"], rows)})
    frame["years"] = rng.uniform(0.1, 1, rows)
    frame["claims"] = rng.poisson(true_rate(frame) * frame.years)
    return frame.assign(cost=true_rate(frame) * rng.lognormal(-0.72, 1.2, rows))


def card_of(model, rows, target="claims", **settings):
    light = {"shap": {"rows": 20}, "pdp": {"rows": 20}, "interactions": {"top": 0}}
    return reportgen.analyze(model, rows, target, inputs=["x", "area"], **light, **settings)


def test_bands_hold_the_totals_and_a_missing_factor_is_found():
    rows, challenger = draw(), {"model": true_rate, "inputs": ["x", "area"]}
    card = card_of(without_area, rows, exposure="years", challenger=challenger)
    pricing = card.results.pricing
    totals = rows.assign(expected=without_area(rows) * rows.years).groupby("area").sum()
    assert [band.bin.label for band in pricing.factors[1].bands] == ["city", "farm", "town"]
    for band in pricing.factors[1].bands:
        own = totals.loc[band.bin.label]
        assert (band.exposure, band.actual, band.expected) == pytest.approx(
            (own.years, own.claims, own.expected)
        )
        assert band.ratio.value == pytest.approx(own.claims / own.expected)
    assert sum(band.actual for band in pricing.factors[0].bands) == rows.claims.sum()
    (finding,) = [each for each in card.results.findings if each.code == "factor_mispriced"]
    assert finding.title.endswith("along area")
    dearest, city = pricing.double_lift[-1], rows[rows.area == "city"]
    assert sum(band.challenger_expected for band in pricing.double_lift) == pytest.approx(
        (true_rate(rows) * rows.years).sum()
    )
    assert dearest.challenger_expected / dearest.expected == pytest.approx(
        (true_rate(city) / without_area(city)).mean()
    )
    assert "Double lift" in card.html()


def test_a_plain_regression_has_no_such_section():
    assert card_of(true_rate, draw(500), "cost").results.pricing is None


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"exposure": "years"}, {"target": "cost", "outcome": {"family": "gamma"}}])
def test_a_right_model_is_covered_and_seldom_blamed(keys):
    runs = [card_of(true_rate, draw(2000, seed), **keys).results for seed in range(150)]
    covered = np.mean(
        [not band.is_off for run in runs for each in run.pricing.factors for band in each.bands]
    )
    print(keys, covered)  # noqa: T201
    assert 0.93 <= covered <= 0.985
    assert sum(any(each.code == "factor_mispriced" for each in run.findings) for run in runs) <= 3
