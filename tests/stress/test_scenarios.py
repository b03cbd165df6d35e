"""Scenarios and noise, against the model's own predictions and a closed form."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"income": rng.normal(50, 10, 4000), "home": rng.choice(["own", "rent"], 4000)})
    odds = (50 - frame.income) / 10 + (frame.home == "rent") - 0.5
    return frame.assign(y=(odds + rng.logistic(size=4000) > 0).astype(int), w=rng.uniform(1, 3, 4000))


@pytest.fixture(scope="module")
def model(rows):
    encoder = make_column_transformer((OneHotEncoder(), ["home"]), remainder="passthrough")
    return make_pipeline(encoder, LogisticRegression()).fit(rows[["income", "home"]], rows.y)


def scenario(change, name="Bad year"):
    return {"name": name, "change": change}


def test_a_scenario_equals_the_model_on_the_changed_rows(model, rows):
    change = {"Income": {"times": 0.7}, "home": {"set": "RENT"}}
    card = reportgen.analyze(
        model, rows, "y", weight="w", scenarios=[scenario(change)], grades={"cuts": [0.3, 0.6]}
    )
    (found,) = card.results.scenarios
    before = model.predict_proba(rows)[:, 1]
    after = model.predict_proba(rows.assign(income=0.7 * rows.income, home="rent"))[:, 1]
    assert found.mean_prediction == pytest.approx(np.average(after, weights=rows.w))
    assert found.decisions.changed.value == pytest.approx(
        np.average((before > 0.5) != (after > 0.5), weights=rows.w)
    )
    worse = np.digitize(after, [0.3, 0.6]) > np.digitize(before, [0.3, 0.6])
    assert found.grades.worse.value == pytest.approx(np.average(worse, weights=rows.w))
    assert found.changes[0].outside == pytest.approx((0.7 * rows.income < rows.income.min()).mean())
    assert "Outside the data’s range" in card.html()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"incme": {"times": 2}}, "Did you mean 'income'"),
        ({"home": {"times": 2}}, "Use `set`"),
        ({"home": {"set": "boat"}}, "never saw"),
        ({"income": {"times": 2, "plus": 1}}, "exactly one"),
        ({"income": 0.9}, "say how it changes"),
    ],
)
def test_what_cannot_be_meant_is_refused(model, rows, change, said):
    with pytest.raises(reportgen.ReportgenError, match=said):
        reportgen.analyze(model, rows, "y", scenarios=[scenario(change)])


def test_a_check_names_the_scenario_that_breaks_it(model, rows):
    scenarios = [scenario({"income": {"plus": -1}}, "Mild"), scenario({"income": {"plus": -10}}, "Severe")]
    checks = [{"metric": "scenario_shift", "max": 0.05, "scenario": name} for name in (None, "mild")]
    worst, mild = reportgen.analyze(model, rows, "y", scenarios=scenarios, checks=checks).results.checks
    assert (worst.status, mild.status) == ("failed", "passed") and "Severe" in worst.detail


def test_the_flip_rate_matches_the_closed_form(rows):
    model = LogisticRegression().fit(rows[["income"]], rows.y)
    distance = np.abs(rows.income + model.intercept_[0] / model.coef_[0, 0])
    expected = stats.norm.sf(distance / (0.05 * stats.iqr(rows.income))).mean()
    rate = reportgen.analyze(model, rows, "y").results.noise.flip_rate
    assert rate.low < expected < rate.high


def test_scenarios_keep_to_a_budget(model, rows):
    scenarios = [scenario({"income": {"plus": -step}}, str(step)) for step in range(1, 21)]
    results = reportgen.analyze(model, rows, "y", scenarios=scenarios, max_predictions=40_000).results
    assert results.route.predictions.asked <= 40_000 and results.scenarios[0].is_sample
    found = results.scenarios[9].means[0].after
    assert found.low < model.predict_proba(rows.assign(income=rows.income - 10))[:, 1].mean() < found.high
