"""Checks on the latest and the worst period, and outcomes that are not in yet."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.topics.change.records import record_of
from reportgen.topics.data.sentences import left_out
from tests.audit.cases import codes, draw, run

N = 6000
MONTH = np.arange(N) // 1000
DATES = (np.datetime64("2026-01") + MONTH.astype("timedelta64[M]")).astype("datetime64[D]")
SOUND = draw("binary", N).but(dates=DATES, every="month")
AUC = {"metric": "roc_auc", "min": 0.7}
LATEST, WORST = {"scope": "latest_period"}, {"scope": "worst_period"}


def broken_in(*months, rows=SOUND):
    return rows.but(y=np.where(np.isin(MONTH, months), rows.y[::-1], rows.y))


def undated(rows, where):
    return rows.but(dates=np.where(where, np.datetime64("NaT", "D"), rows.dates))


def statuses(results):
    return [check.status for check in results.checks]


def test_the_check_names_its_period_and_matches_scikit_learn():
    rows = broken_in(2)
    overall, latest, worst = run(rows, checks=[AUC, AUC | LATEST, AUC | WORST]).checks
    assert (overall.status, latest.status, worst.status) == ("passed", "passed", "failed")
    for check, month in ((latest, 5), (worst, 2)):
        assert f"in 2026-0{month + 1}" in check.detail
        own = month == MONTH
        assert check.measured.value == pytest.approx(roc_auc_score(rows.y[own], rows.predictions[own]))


def test_outcomes_that_are_not_in_yet_are_no_error():
    y = np.where((MONTH >= 4) & (SOUND.y == 0), np.nan, SOUND.y)
    groups = SOUND.groups.assign(channel=pd.Categorical(np.where(MONTH == 5, "new", "old")))
    checks = [AUC, AUC | LATEST, AUC | WORST, AUC | {"scope": "worst_group"}]
    checks.append({"metric": "selection_rate", "min": 0.1} | LATEST)
    results = run(SOUND.but(y=y, groups=groups, outcome_window="2 months"), checks=checks, groups=["channel"])
    assert statuses(results) == ["passed"] * 5
    assert "in 2026-04" in results.checks[1].detail and "in 2026-06" in results.checks[4].detail
    assert results.performance.rows == 4000 and "missing_outcomes" not in codes(results)
    assert record_of(results).incomplete_share == 0
    assert "not in yet for the 2,000 rows from 2026-05 on" in left_out(results)


def test_a_table_inside_the_window_skips_and_is_no_baseline():
    checks = [AUC, AUC | LATEST, {"metric": "roc_auc", "scope": "change", "min": -0.02}]
    first = run(SOUND, checks=checks)
    waiting = run(
        draw("binary", N, 1).but(dates=DATES, outcome_window="1 year"), checks=checks, previous=first
    )
    assert statuses(waiting) == ["skipped"] * 3 and waiting.performance is None
    later = run(broken_in(0, 1, 2, 3), checks=checks, previous=waiting)
    assert later.checks[2].status == "failed"


def test_a_thin_period_is_an_error_and_an_empty_one_is_none():
    rows = SOUND.take((MONTH != 2) & (np.arange(N) < 5010))
    ignoring = {"small_groups": "ignore"}
    results = run(rows, checks=[AUC | LATEST, AUC | WORST, AUC | LATEST | ignoring, AUC | WORST | ignoring])
    assert statuses(results) == ["error", "error", "passed", "passed"]
    assert all("2026-06 (10 rows)" in check.detail for check in results.checks)
    assert statuses(run(SOUND.take(MONTH != 2), checks=[AUC | WORST])) == ["passed"]


@pytest.mark.parametrize("gone", [MONTH == 2, (MONTH == 2) & (np.arange(N) % 2 == 0)])
def test_missing_labels_in_an_earlier_period_count(gone):
    checks = [
        AUC | WORST,
        AUC | WORST | {"small_groups": "ignore"},
        AUC | WORST | {"incomplete_rows": "ignore"},
    ]
    results = run(SOUND.but(y=np.where(gone, np.nan, SOUND.y)), checks=[*checks, AUC | LATEST])
    assert statuses(results) == ["error", "error", "passed", "passed"]


@pytest.mark.parametrize(("rows", "expected"), [(3, "passed"), (900, "error")])
def test_rows_without_a_date_matter_if_they_could_overturn(rows, expected):
    limits = [AUC, {"metric": "psi", "max": 0.25, "feature": "x1"}, {"metric": "score_psi", "max": 0.25}]
    limits += [{"metric": "disparity", "min": 0.8}, {"metric": "selection_rate", "min": 0.35}]
    checks = [each | LATEST | more for more in ({}, {"incomplete_rows": "ignore"}) for each in limits]
    data = undated(SOUND, (np.arange(N) % 5 == 0) & (np.arange(N) < 5 * rows))
    results = run(data, checks=checks, groups=["sex"], favourable="no")
    assert statuses(results) == [expected] * 5 + ["passed"] * 5


def test_drift_in_the_latest_period_fails_only_beyond_chance():
    rows = SOUND.but(inputs=SOUND.inputs.assign(x2=SOUND.inputs.x2 + (MONTH == 5)))
    checks = [{"metric": "psi", "max": 0.25}, {"metric": "psi", "max": 0.001, "feature": "x1"}]
    results = run(rows, checks=[each | LATEST for each in checks])
    assert statuses(results) == ["failed", "error"]
    assert "for x2 in 2026-06" in results.checks[0].detail


def test_disparity_is_against_the_group_most_favoured_in_that_period():
    is_woman = (SOUND.groups.sex == "f").to_numpy()
    refused = np.where(MONTH == 5, is_woman, ~is_woman) & (np.arange(N) % 2 == 0)
    rows = SOUND.but(predictions=np.where(refused, 0.9, SOUND.predictions))
    check = {"metric": "disparity", "min": 0.8} | LATEST
    (found,) = run(rows, checks=[check], groups=["sex"], favourable="no").checks
    rates = [(rows.predictions[(MONTH == 5) & side] < 0.5).mean() for side in (is_woman, ~is_woman)]
    assert found.status == "failed" and "in 2026-06 where sex is f" in found.detail
    assert found.measured.value == pytest.approx(rates[0] / rates[1])


@pytest.mark.parametrize(("error", "expected"), [(0, "passed"), (60, "error")])
def test_an_undated_amount_counts_by_its_own_size(error, expected):
    rows = undated(draw("regression", N).but(dates=DATES), np.arange(N) == 9)
    rows.y[[9, 10]] += error, 500
    assert statuses(run(rows, checks=[{"metric": "rmse", "max": 1.2} | LATEST])) == [expected]


def test_a_withheld_figure_decides_but_is_not_shown():
    rows = undated(draw("regression", N).but(dates=DATES), np.arange(N) == 9)
    (hidden,) = [at for at, period in enumerate(run(rows).periods) if period.withheld]
    rows = rows.but(y=rows.y + 3 * (hidden == MONTH))
    waiver = {"reason": "Known.", "expires": "2031-01-01"}
    (check,) = run(rows, checks=[{"metric": "rmse", "max": 2, "waiver": waiver} | WORST]).checks
    assert (check.status, check.measured, check.waiver_terms.max) == ("failed", None, None)
    assert check.detail.startswith(f"RMSE is withheld for privacy in 2026-0{hidden + 1};")


def test_a_withheld_ranking_is_rounded_and_its_check_is_exact():
    rows = undated(SOUND, np.arange(N) == 9)
    rows = rows.but(y=np.where((MONTH == 0) & (np.arange(N) % 3 == 0), rows.y[::-1], rows.y))
    own = (MONTH == 0) & (np.arange(N) != 9)
    exact = roc_auc_score(rows.y[own], rows.predictions[own])
    limits = [{"min": exact + step, "incomplete_rows": "ignore"} for step in (-1e-9, 1e-9)]
    results = run(rows, checks=[*(AUC | WORST | each for each in limits), AUC | WORST | {"min": exact}])
    period = results.periods[0]
    assert period.withheld and period.metrics["roc_auc"].value == round(exact, 2) != exact
    shown = [end for each in period.metrics.values() for end in (each.value, each.low, each.high)]
    assert all(each == round(each, 2) for each in [*shown, *period.implied.values()])
    assert statuses(results) == ["passed", "failed", "error"]
    for check in results.checks:
        assert check.measured is None or check.measured.value > exact + 0.01


def test_a_withheld_ranking_of_few_positives_is_left_out():
    rows = undated(SOUND, np.arange(N) == 9).take((MONTH > 0) | (np.arange(N) < 80))
    results = run(rows, checks=[AUC | WORST | {"min": 0.5}])
    assert results.periods[0].withheld and not results.periods[0].metrics
    assert statuses(results) == ["passed"]


@pytest.mark.parametrize(("left", "expected"), [(0, "error"), (9, "error"), (10, "passed")])
def test_a_period_with_a_rare_class_does_not_pass_a_mean_over_classes(left, expected):
    rows = draw("multiclass", N).but(dates=DATES, every="month")
    rare = (MONTH == 5) & (rows.y == 2)
    rows = rows.take(~rare | (rare.cumsum() <= left))
    means = [
        {"metric": name, "min": 0.3} | scope for name in ("roc_auc", "recall") for scope in (LATEST, WORST)
    ]
    others = [means[0] | {"small_groups": "ignore"}, {"metric": "accuracy", "min": 0.3} | LATEST]
    results = run(rows, checks=[*means, *others, means[0] | {"min": 0.99}])
    assert statuses(results) == [expected] * 4 + ["passed", "passed", "failed"]
    for check in results.checks[:5]:
        assert ("too few rows of class" in check.detail) == (expected == "error")


def test_a_group_that_is_never_favoured_in_a_period_fails():
    is_woman = (SOUND.groups.sex == "f").to_numpy()
    for side in (is_woman, ~is_woman):
        rows = SOUND.but(predictions=np.where(np.where(MONTH == 5, side, ~side & (MONTH < 2)), 0.9, 0.1))
        check = {"metric": "disparity", "min": 0.8, "small_groups": "ignore"} | LATEST
        assert statuses(run(rows, checks=[check], groups=["sex"], favourable="no")) == ["failed"]


def test_a_waiver_keeps_to_its_periods():
    checks = [AUC | WORST | {"waiver": {"reason": "Known.", "expires": "2031-01-01", "min": 0.3}}]
    first = run(broken_in(2), checks=checks)
    assert statuses(first) == ["waived"] and "in 2026-03, while" in first.checks[0].detail
    assert statuses(run(broken_in(2), checks=checks, previous=first)) == ["waived"]
    assert statuses(run(broken_in(2, 5), checks=checks, previous=first)) == ["failed"]


@pytest.mark.parametrize(
    ("kind", "check"),
    [
        ("regression", {"metric": "mae", "max": 1.2}),
        ("regression", {"metric": "mean_prediction", "max": 12}),
        ("counts", {"metric": "bias", "min": -0.5, "max": 0.5}),
        ("multiclass", {"metric": "accuracy", "min": 0.4}),
        ("multiclass", {"metric": "score_psi", "max": 0.25}),
        ("margin", AUC),
    ],
)
def test_other_models_with_weights_and_a_few_incomplete_rows(kind, check):
    rows = draw(kind, N, weighted=True).but(dates=DATES, outcome_window="1 month")
    rows = undated(rows.but(unscored=np.arange(N) % 1000 == 7), np.arange(N) == 9)
    results = run(rows, checks=[check | LATEST, check | WORST])
    assert statuses(results) == ["passed"] * 2, results.checks
