"""Rating grades, against scipy and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import reportgen

CUTS, NAMES = [0.02, 0.05, 0.15], list("ABCD")


def chance(rows):
    return expit(rows.x - 3)


def draw(rows=6000, seed=0, factor=1.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=rows)})
    frame["grade"] = pd.cut(chance(frame), [0, *CUTS, 1], labels=NAMES, right=False).astype(str)
    frame["on"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), unit="D")
    return frame.assign(y=rng.binomial(1, (factor * chance(frame)).clip(upper=1)))


def card_of(rows, **settings):
    settings = {"grades": {"cuts": CUTS, "order": NAMES}, "classes": [0, 1], "inputs": ["x"]} | settings
    return reportgen.analyze(chance, rows, "y", **settings)


@pytest.mark.parametrize("grades", [{"cuts": CUTS, "order": NAMES}, "grade"])
def test_the_table_matches_scipy(grades):
    rows = draw()
    card = card_of(rows, grades=grades, date="on", every="quarter", reference=draw(seed=1))
    results = card.results
    assert [each.grade for each in results.grades] == NAMES
    for grade, (_, part) in zip(results.grades, rows.groupby("grade"), strict=True):
        events, rate = part.y.sum(), chance(part).mean()
        assert (grade.rows, grade.events, grade.predicted) == (len(part), events, pytest.approx(rate))
        assert grade.jeffreys_p == pytest.approx(stats.beta.cdf(rate, events + 0.5, len(part) - events + 0.5))
    now, before = (each.grade.value_counts(normalize=True) for each in (rows, draw(seed=1)))
    variation = 4 * ((now - 1 / 4) ** 2).sum()
    assert results.rating_scale.concentration == pytest.approx(1 + np.log((variation + 1) / 4) / np.log(4))
    assert results.rating_scale.psi.value == pytest.approx(((now - before) * np.log(now / before)).sum())
    last = rows[(rows.on.dt.quarter == 4) & (rows.grade == "C")]
    test = results.rating_scale.periods[-1].tests[2]
    assert (test.rows, test.events) == (len(last), last.y.sum())
    assert "Back-test, from the best grade to the worst" in card.html()


def test_events_are_the_unwanted_class_whichever_is_reported():
    rows = draw()
    plain = card_of(rows, grades="grade").results.grades
    turned = card_of(rows, grades="grade", positive_class=0, outcome={"favourable": 0}).results.grades
    assert [(each.grade, each.events) for each in plain] == [(each.grade, each.events) for each in turned]
    assert [each.jeffreys_p for each in plain] == pytest.approx([each.jeffreys_p for each in turned])


def test_rates_that_are_too_low_fail_and_are_found():
    results = card_of(draw(factor=1.6), checks=[{"metric": "jeffreys_p", "min": 0.01}]).results
    assert results.checks[0].status == "failed" and results.grades[2].light == "red"
    assert "grade_underpredicted" in [each.code for each in results.findings]


def test_a_master_scale_takes_the_predictions_place():
    rates = {"A": 0.001, "B": 0.04, "C": 0.1, "D": 0.3}
    results = card_of(draw(), grades={"column": "grade", "rates": rates}).results
    assert [each.predicted for each in results.grades] == list(rates.values())
    assert [each.light for each in results.grades] == ["red", "green", "green", "green"]


def test_names_that_do_not_sort_go_by_score_and_numbers_may_run_backwards():
    rows = draw()
    for names in (["AAA", "AA", "A", "BB"], ["10", "9", "8", "7"]):
        renamed = rows.assign(grade=rows.grade.map(dict(zip(NAMES, names, strict=True))))
        assert [each.grade for each in card_of(renamed, grades="grade").results.grades] == names


def test_grades_out_of_order_are_found():
    results = card_of(draw(), grades={"column": "grade", "order": list("ACBD")}).results
    assert [(each.better, each.worse, each.is_significant) for each in results.rating_scale.reversals] == [
        ("C", "B", True)
    ]
    assert "grades_out_of_order" in [each.code for each in results.findings]


@pytest.mark.parametrize("column", ["y", "grade"])
def test_blanking_the_defaults_makes_no_pass(column):
    rows = draw(factor=1.6)
    hidden = (rows.y == 1) & (rows.index % 2 == 0)
    rows[column] = rows[column].mask(hidden)
    card = card_of(rows, grades="grade", checks=[{"metric": "jeffreys_p", "min": 0.01}])
    assert card.results.checks[0].status == "error"


def test_a_tiny_grade_cannot_be_had_by_subtraction():
    rows = draw()
    rows.loc[:1, "grade"] = "E"
    grades = card_of(rows, grades={"column": "grade", "order": list("ABCDE")}).results.grades
    assert (grades[-1].events, grades[-1].light) == (None, None)
    assert sum(each.events is None for each in grades) == 2


@pytest.mark.slow
def test_a_right_scale_seldom_gives_a_finding():
    runs = [card_of(draw(2000, seed), shap={"rows": 20}, pdp={"rows": 20}).results for seed in range(200)]
    assert sum(any(each.code.startswith("grade") for each in run.findings) for run in runs) <= 4
    assert 0.03 < np.mean([each.light != "green" for run in runs for each in run.grades]) < 0.08
