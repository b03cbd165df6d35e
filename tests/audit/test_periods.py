"""Each period's figures, and the changes that are found among them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import metrics

from tests.audit.cases import draw, run
from tests.audit.period_cases import SOUND, dated, false_alarms, measure, month, monthly, power, with_fall


def changes(results, kind):
    return [change for change in results.timeline.changes if change.kind == kind]


def span(stretch):
    return stretch.first, stretch.last


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["binary", "margin", "multiclass", "regression", "counts"])
def test_figures_match_scikit_learn(kind, weighted):
    rows, months = monthly(kind, 300, months=4, weighted=weighted)
    rows.y[::17] = np.nan
    rows = rows.but(unscored=np.arange(len(months)) % 19 == 0)
    for at, period in enumerate(run(rows).periods):
        own = rows.take((months == at) & ~np.isnan(rows.y) & ~rows.unscored)
        y, p, by = own.y, own.predictions, {"sample_weight": own.weights}
        if kind == "counts":
            expected = {"poisson_deviance": metrics.mean_poisson_deviance(y, p * own.exposure, **by)}
        elif kind == "regression":
            expected = {
                "rmse": metrics.root_mean_squared_error(y, p, **by),
                "mae": metrics.mean_absolute_error(y, p, **by),
                "r2": metrics.r2_score(y, p, **by),
                "bias": np.average(p - y, weights=own.weights),
            }
        else:
            expected = {
                "roc_auc": metrics.roc_auc_score(y, p, multi_class="ovr", **by),
                "accuracy": metrics.accuracy_score(y, own.decided(), **by),
            }
        if kind == "binary":
            expected |= {
                "average_precision": metrics.average_precision_score(y, p, **by),
                "brier": metrics.brier_score_loss(y, p, **by),
                "mean_prediction": np.average(p, weights=own.weights),
                "mean_observed": np.average(y, weights=own.weights),
            }
        assert (period.label, period.rows, period.rows_with_outcome) == (str(month(at)), 300, len(y))
        assert {name: period.metrics[name].value for name in expected} == pytest.approx(expected)


def test_implied_figures_are_those_of_each_row_counted_twice_and_need_no_outcome():
    rows, months = monthly("binary", 300, months=4, weighted=True)
    rows = rows.but(predictions=rows.predictions.round(2), y=np.where(months == 3, np.nan, rows.y))
    period, own = run(rows).periods[3], rows.take(months == 3)
    y, p = np.repeat([1, 0], 300), np.tile(own.predictions, 2)
    by = {"sample_weight": np.tile(own.weights, 2) * np.where(y, p, 1 - p)}
    assert period.status == "no_outcomes" and "roc_auc" not in period.metrics
    assert period.implied == pytest.approx(
        {
            "roc_auc": metrics.roc_auc_score(y, p, **by),
            "average_precision": metrics.average_precision_score(y, p, **by),
            "brier": metrics.brier_score_loss(y, p, **by),
            "accuracy": metrics.accuracy_score(y, p >= 0.5, **by),
            "recall": metrics.recall_score(y, p >= 0.5, **by),
        }
    )


def test_a_first_period_is_held_against_the_other_first_periods():
    rows, months = monthly("binary", 600, months=8)
    flag = (np.random.default_rng(0).random(len(months)) < np.where(months == 0, 0.6, 0.3)) * 1.0
    results = run(rows.but(inputs=rows.inputs.assign(flag=flag)))

    def psi(own, others):
        a, b = flag[own].mean(), flag[others].mean()
        return (a - b) * (logit(a) - logit(b))

    assert results.timeline.first_periods == ["2020-01", "2020-02"]
    assert results.periods[0].psi["flag"] == pytest.approx(psi(months == 0, months == 1))
    assert results.periods[5].psi["flag"] == pytest.approx(psi(months == 5, months < 2))


@pytest.mark.parametrize("out_of_sample", [False, True])
def test_scores_are_not_held_against_training_rows(out_of_sample):
    rows, reference = monthly("binary", 600, months=8)[0], draw("binary", 2000, 1)
    reference = reference.but(predictions=expit(3 * logit(reference.predictions)))
    results = run(rows, reference, out_of_sample=out_of_sample)
    assert results.timeline.inputs_against == "reference"
    assert results.timeline.scores_against == ("reference" if out_of_sample else "first_periods")
    assert bool(changes(results, "score_drift")) == out_of_sample


def test_empty_and_thin_periods_have_no_figures_and_cannot_be_subtracted():
    months = np.repeat([0, 1, 2, 4, 5], [300, 200, 2, 300, 300])
    periods = run(dated(draw("binary", len(months)), months), favourable="no").periods
    assert [each.status for each in periods] == ["measured"] * 2 + ["thin", "empty"] + ["measured"] * 2
    assert not (periods[2].metrics or periods[2].psi or periods[2].implied or periods[2].scores)
    assert [each.label for each in periods if each.withheld] == ["2020-02"]
    assert set(periods[1].metrics) == {"roc_auc", "gini", "average_precision"}


@pytest.mark.parametrize("stop", [24, 18])
def test_a_fall_is_dated_and_told_even_if_it_ends(stop):
    results, found = measure(with_fall(6000, 0, stop=stop))
    (fall,) = results.timeline.changes
    assert span(fall.during) == ("2021-01", str(month(stop - 1)))
    assert (fall.before.value, fall.during.value) == pytest.approx((0.81, 0.76), abs=0.01)
    assert (fall.cause, bool(fall.after)) == ("relationship", stop < 24)
    assert [each.code for each in found] == ["performance_changed"] and "2021-01" in found[0].title


def test_a_fall_that_comes_from_the_inputs_is_implied():
    rows, months = monthly("binary", 1500)
    x = rows.inputs.x1.to_numpy() * np.where(months >= 15, 0.5, 1)
    y = (np.random.default_rng(1).random(len(x)) < expit(1.5 * x)) * 1.0
    results, found = measure(rows.but(inputs=rows.inputs.assign(x1=x), predictions=expit(1.5 * x), y=y))
    assert [(each.kind, each.during.first) for each in results.timeline.changes] == [
        (kind, "2021-04") for kind in ("performance", "score_drift", "input_drift")
    ]
    assert results.timeline.changes[0].cause == "inputs" and len(found) == 3


def test_outcomes_that_leave_the_predictions_both_ways():
    rows, months = monthly("regression", 300)
    moved = np.select([months < 6, months < 10, months < 18], [0, 1.0, 0], -0.5)
    results, found = measure(rows.but(y=rows.y + moved))
    low, high = changes(results, "bias")
    assert (span(low.during), span(high.during)) == (("2020-07", "2020-10"), ("2021-07", "2021-12"))
    assert low.during.observed == pytest.approx((rows.y + moved)[moved == 1].mean())
    assert "Predictions were too low from 2020-07 to 2020-10" in [each.title for each in found]


def test_the_date_as_an_input_is_no_finding():
    rows, months = monthly("binary", 300, months=8)
    results, found = measure(rows.but(inputs=rows.inputs.assign(date=months * 1.0, other=months * 1.0)))
    assert not results.timeline.changes
    assert [each.title for each in found] == ["The first periods disagree among themselves in other"]


def test_getting_better_is_no_finding():
    rows, months = monthly("regression", 300)
    assert measure(rows.but(y=rows.y + (months < 12)))[1] == []


def test_a_disparity_that_opens():
    rows, months = monthly("binary", 1000, months=12)
    is_hit = (rows.groups.sex == "f").to_numpy() & (months >= 8)
    rows = rows.but(predictions=expit(logit(rows.predictions) + 1.2 * is_hit))
    results, _ = measure(rows, groups=["sex"])
    (change,) = changes(results, "disparity")
    assert (change.subject, change.level, change.during.first) == ("sex", "f", "2020-09")
    rates = pd.Series(rows.predictions < 0.5)[months == 9].groupby(rows.groups.sex, observed=True).mean()
    assert results.periods[9].disparities[0].ratio.value == pytest.approx(rates["f"] / rates["m"])


def test_the_latest_period_alone_is_a_doubt():
    rows, months = monthly("regression", 300, months=8)
    results = run(rows.but(y=rows.y + (months == 7)))
    assert results.timeline.changes == []
    assert any(each.code == "bias_changed" and "2020-08" in each.text for each in results.doubts)


@pytest.mark.parametrize("harmless", [lambda x: x * 1.01, lambda x: x.astype(np.float32).astype(float)])
def test_a_harmless_change_from_some_month_is_no_drift(harmless):
    rows, months = monthly("binary", 500)
    rate = np.random.default_rng(0).choice([4.9, 7.9, 12.9], len(months))
    inputs = rows.inputs.assign(rate=np.where(months >= 20, harmless(rate), rate))
    assert measure(rows.but(inputs=inputs))[1] == []


def test_rounding_from_some_month_is_no_drift_but_a_move_with_it_is():
    rows, months = monthly("binary", 1000)
    for move, starts in ((0, []), (2, ["2021-09"])):
        x = np.where(months >= 20, (3 * rows.inputs.x1 + move).round(), 3 * rows.inputs.x1)
        results, _ = measure(rows.but(inputs=pd.DataFrame({"x": x})))
        assert [each.during.first for each in results.timeline.changes] == starts


def test_a_small_group_cannot_be_subtracted_from_a_period():
    rows, months = monthly("binary", 400, months=4)
    region = np.array(rows.groups.region, dtype=str)
    region[np.flatnonzero((months == 1) & (region == "w"))[2:]] = "e"
    rows = rows.but(groups=pd.DataFrame({"region": pd.Categorical(region)}))
    results, _ = measure(rows, groups=[{"name": "region", "reference": "e"}])
    assert [each.level for each in results.periods[1].disparities] == ["e", "n"]


@pytest.mark.slow
def test_sound_runs_seldom_have_a_finding():
    assert sum(len(false_alarms(*case, 20)) for case in SOUND) <= 0.03 * 20 * len(SOUND)


@pytest.mark.slow
def test_a_fall_of_five_points_is_found_and_dated():
    found, _, within_a_month = power(2000, 40)
    assert found >= 0.95 and within_a_month >= 0.85
