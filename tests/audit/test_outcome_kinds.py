"""Findings that fit the outcome: rare events, heavy tails, and inputs that know too much."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import mean_tweedie_deviance

from reportgen.stats.events import Events
from reportgen.stats.scored import score
from reportgen.topics.performance.skill import deviance
from tests.audit.cases import HARD_TASKS, codes, draw, importance, run, table_of


def narrow(rows, *names):
    return rows.but(inputs=rows.inputs[["x1", "x2", *names]])


def events_of(rows):
    return Events.of(score(table_of(rows), rows.model, slice(None)))


def only(found, code):
    (each,) = [each for each in found if each.code == code]
    return each


@pytest.mark.parametrize(("happened", "chance"), [(12, 0.003), (1, 0.01), (990, 0.998)])
def test_events_get_the_exact_binomial_test(happened, chance):
    rows = draw("binary", 1000).but(predictions=np.full(1000, chance), y=1.0 * (np.arange(1000) < happened))
    tail = min(stats.binom.cdf(happened, 1000, chance), stats.binom.sf(happened - 1, 1000, chance))
    assert events_of(rows).p_off() == pytest.approx(2 * tail, rel=0.05)


@pytest.mark.parametrize("kind", ["rare", "near one", "counts"])
def test_a_rate_that_is_off_fourfold_among_the_rarest_rows_is_a_finding(kind):
    rows = narrow(draw(kind, 40_000))
    rare = 1 - rows.predictions if kind == "near one" else rows.predictions
    wrong = np.where(rare < np.quantile(rare, 0.1 if kind == "counts" else 0.4), rare / 4, rare)
    found = run(rows.but(predictions=1 - wrong if kind == "near one" else wrong))
    assert "miscalibration" in codes(found)
    assert "<" not in only(found.findings, "miscalibration").detail


def test_so_is_that_of_one_class_among_several():
    rows = narrow(draw("multiclass", 20_000))
    wrong = rows.predictions.copy()
    wrong[wrong[:, 2] < 0.04, 2] /= 4
    found = run(rows.but(predictions=wrong / wrong.sum(axis=1, keepdims=True)))
    assert "probability of c" in only(found.findings, "miscalibration").detail


def test_no_event_where_hundreds_were_predicted_is_a_finding():
    assert "bias" in codes(run(narrow(draw("binary", 500)).but(y=np.zeros(500))))


@pytest.mark.parametrize("factor", [1 / 3, 3])
def test_a_segment_with_a_misjudged_rare_rate_is_a_weak_spot(factor):
    rows = narrow(draw("rare", 30_000), "home")
    inside = (rows.inputs.home == "free").to_numpy()
    found = run(rows.but(predictions=np.minimum(rows.predictions * np.where(inside, factor, 1), 0.99)))
    spot = next(each for each in found.weak_spots.spots if each.predicted is not None)
    assert "is free" in [condition.text for condition in spot.conditions]
    assert spot.predicted / spot.inside.value == pytest.approx(factor, rel=0.35)


@pytest.mark.parametrize("kind", HARD_TASKS)
def test_the_true_model_of_a_hard_outcome_has_no_finding(kind):
    assert not [code for seed in range(5) for code in codes(run(narrow(draw(kind, 2000, seed))))]


@pytest.mark.parametrize("power", [0.0, 1.0, 1.5, 2.0])
def test_deviances_are_scikit_learns(power):
    observed, expected = np.random.default_rng(0).lognormal(size=(2, 50))
    wanted = mean_tweedie_deviance(observed, expected, power=power)
    assert deviance(observed, expected, power).mean() == pytest.approx(wanted)


def test_a_model_of_the_median_has_skill_though_its_squared_error_is_worse_than_a_guess():
    rows = narrow(draw("heavy", 4000))
    found = run(rows.but(predictions=rows.predictions * np.exp(-0.98)))
    assert found.performance.metrics["r2"].value < 0
    assert "no_skill" not in [each.code for each in (*found.findings, *found.doubts)]


@pytest.mark.parametrize("kind", ["heavy", "counts", "regression", "binary"])
def test_a_model_without_skill_is_still_found(kind):
    rows = narrow(draw(kind, 5000))
    wrong = [rows.predictions[::-1], np.full(5000, rows.predictions.mean())]
    for predictions in wrong if kind == "binary" else [*wrong, 50 * rows.predictions]:
        assert only(run(rows.but(predictions=predictions)).findings, "no_skill").severity == "high"


def test_one_strong_honest_input_is_no_suspect_but_one_that_rules_an_outcome_out_is():
    rows, rng = narrow(draw("binary", 10_000)), np.random.default_rng(1)
    chance = expit(2.5 * rows.inputs.x1.to_numpy())
    honest = rows.but(predictions=chance, y=1.0 * (rng.random(10_000) < chance))
    assert not run(honest, given={"shap": importance(x1=9, x2=1)}).doubts
    # No call of under a minute sells anything.
    seconds = rng.exponential(100, 10_000) + 60 * rows.y + 100 * rows.y * rng.exponential(size=10_000)
    found = run(rows.but(inputs=rows.inputs.assign(x2=seconds)), given={"shap": importance(x1=1, x2=1)})
    assert "all but settles the outcome" in only(found.doubts, "target_leak").text


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("scorable", [True, False])
def test_an_input_whose_being_blank_goes_with_the_outcome_is_named(kind, scorable):
    rows = narrow(draw(kind, 3000), "gappy")
    hit = rows.y > np.median(rows.y) if kind == "regression" else rows.y == 1
    blank = np.random.default_rng(1).random(3000) < np.where(hit, 0.6, 0.05)
    rows = rows.but(inputs=rows.inputs.assign(x2=rows.inputs.x2.mask(blank)))
    finding = only(run(rows if scorable else rows.but(unscored=blank)).findings, "informative_missing")
    assert finding.subject == "x2"
    assert f"for {hit[blank].mean():.1%} of those, against {hit[~blank].mean():.1%} of" in finding.detail


def test_a_rare_blank_that_goes_with_the_outcome_is_left_unsettled():
    rows = narrow(draw("binary", 3000), "home")
    blank = pd.Series((rows.y == 1) & (np.arange(3000) < 120))
    found = run(rows.but(inputs=rows.inputs.assign(home=rows.inputs.home.mask(blank))))
    assert only(found.doubts, "informative_missing").subject == "home"


@pytest.mark.parametrize("factor", [1 / 50, 50])
@pytest.mark.parametrize("kind", ["heavy", "mostly zero", "skewed"])
def test_amounts_in_the_wrong_unit_are_biased_and_worse_than_a_guess(kind, factor):
    rows = narrow(draw(kind, 3000, weighted=True))
    found = run(rows.but(predictions=factor * rows.predictions))
    assert "bias" in codes(found)
    assert "no_skill" in [each.code for each in (*found.findings, *found.doubts)]
