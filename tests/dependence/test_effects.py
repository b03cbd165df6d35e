"""What a feature's section says beside its mean curve."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVR

from tests.dependence.subjects import loan_model, loans, subject, uniform


@pytest.mark.parametrize(
    ("final", "classes"),
    [(RandomForestClassifier(5, random_state=0), 2), (LogisticRegression(), 2), (SVR(), 0)],
)
def test_a_weight_of_two_equals_a_repeated_row(final, classes):
    frame = loans()[0].assign(x=lambda rows: rows.x.clip(-1, 1), income=lambda rows: rows.income.clip(0.3, 3))
    frame["count"] = (2 * frame.x + frame["count"] / 2).round().clip(-1, 3)
    weights = np.random.default_rng(0).integers(1, 3, len(frame))
    model, keys = (
        loan_model(final, classes=classes),
        {"pdp": {"points": 5}, "interactions": {"pairs": [["x", "job"]]}},
    )
    weighted = subject(model, frame, weights=weights, **keys)
    repeated = subject(model, frame.loc[frame.index.repeat(weights)], **keys)
    for one, other in zip(weighted.effects(), repeated.effects(), strict=True):
        assert one.grid == other.grid
        for field in ("mean", "low", "high", "disagreeing_share", "ale"):
            assert getattr(one, field) == pytest.approx(getattr(other, field), abs=1e-10)
    assert weighted.effect("x").ale is not None
    (one,), (other,) = weighted.interactions()[1], repeated.interactions()[1]
    np.testing.assert_allclose(one.mean, other.mean, atol=1e-10)
    assert one.strength.h == pytest.approx(other.strength.h, abs=1e-10)


def test_one_row_that_turns_back_is_counted_though_the_mean_only_rises():
    frame = uniform("a").assign(odd=[1.0] + [0.0] * 299)
    effect = subject(lambda rows: rows.a - 0.5 * rows.odd * (rows.a > 0), frame, pdp={"points": 10}).effect(
        "a"
    )
    assert (np.diff(effect.mean) > 0).all()
    last_before = np.flatnonzero(np.array(effect.grid) <= 0)[-1]
    assert (effect.rising.rows, effect.falling.rows) == (300, 1)
    assert effect.falling.largest == pytest.approx(0.5 - np.diff(effect.grid)[last_before])


def test_neither_rounding_nor_the_missing_point_is_a_reversal():
    frame = uniform("abc").mask(uniform("abc", seed=1) > 0.8)
    target = 1e6 + frame.a.fillna(-5) + np.sin(5 * frame.a * frame.b).fillna(0)
    model = HistGradientBoostingRegressor(max_iter=30, monotonic_cst={"a": 1}).fit(frame, target)
    effect = subject(model, frame).effect("a")
    assert effect.mean[-1] < effect.mean[-2]
    assert (effect.falling.rows, effect.falling.largest, effect.rising.rows) == (0, 0, 300)


@pytest.mark.parametrize("against", [0, 60, 150])
def test_rows_that_run_against_the_mean_are_counted(against):
    frame = uniform("ab").assign(sign=[-1.0] * against + [1.0] * (300 - against))
    effect = subject(lambda rows: rows.a * rows.sign + rows.b, frame).effect("a")
    assert effect.disagreeing_share == pytest.approx(against / 300)


def test_a_modest_effect_that_flips_for_half_the_rows_is_found_in_a_fitted_model():
    frame = uniform("abc", 1000).assign(sign=lambda rows: np.sign(rows.c)).drop(columns="c")
    model = HistGradientBoostingRegressor(max_iter=60).fit(frame, 5 * frame.a + frame.b * frame.sign)
    assert subject(model, frame).effect("b").disagreeing_share == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("classifies", [False, True])
def test_a_forests_jitter_is_no_disagreement(classifies):
    train, rng = uniform("abcd", 1000, seed=1), np.random.default_rng(0)
    target = 2 * train.a + train.b + rng.normal(size=len(train))
    forest = (RandomForestClassifier if classifies else RandomForestRegressor)(40, random_state=0)
    found = subject(forest.fit(train, target > 0 if classifies else target), uniform("abcd"))
    assert max(effect.disagreeing_share for effect in found.effects()) < 0.04


def test_shown_curves_cannot_be_joined_across_features():
    frame = uniform("ab", 1000).assign(person=np.arange(1000.0))
    first, second = subject(lambda rows: rows.person, frame).effects("a", "b")
    assert len(first.curves) == 40
    assert len({curve[0] for curve in first.curves} & {curve[0] for curve in second.curves}) < 8


def test_ale_matches_its_closed_form():
    """With b near a, the local slope of a * b along a is a, so ALE is a² / 2 while the mean curve is flat."""
    frame = uniform("ab", 4000)
    frame["b"] = frame.a + 0.05 * frame.b
    frame.loc[:50, "a"] = np.nan
    effect = subject(lambda rows: rows.a.fillna(0) * rows.b, frame, pdp={"rows": 4000}).effect("a")
    grid, ale = np.array(effect.grid[:-1]), np.array(effect.ale[:-1])
    assert (effect.partner.feature, effect.ale[-1]) == ("b", None)
    np.testing.assert_allclose(ale, grid**2 / 2 - 1 / 6, atol=0.01)
    assert np.ptp(effect.mean) < 0.05


@pytest.mark.parametrize("spacing", ["percentile", "equal"])
def test_ale_equals_the_mean_curve_of_an_additive_model_even_across_empty_ranges(spacing):
    frame = uniform("ab").assign(a=lambda rows: rows.a + 5 * np.sign(rows.a), b=lambda rows: rows.b - rows.a)
    effect = subject(lambda rows: np.sin(rows.a) + rows.b**2, frame, pdp={"grid": spacing}).effect("a")
    assert effect.ale == pytest.approx(effect.mean)


def partners(frame):
    found = subject(lambda rows: np.zeros(len(rows)), frame, pdp={"points": 2, "rows": 1})
    return {effect.feature: effect.partner for effect in found.effects()}


def test_partners_of_each_kind_match_their_definitions():
    from scipy.stats.contingency import association

    noise = uniform("abcd", 2000)
    frame = pd.DataFrame(
        {
            "a": noise.a,
            "b": np.exp(-3 * noise.a - noise.b).round(1),
            "c": noise.c,
            "band": np.where(noise.c > 0, "high", "low"),
            "town": pd.cut(noise.d, 4, labels=list("pqrs")).astype(str),
            "region": np.where(noise.d + 0.3 * noise.b > 0, "north", "south"),
        }
    )
    found = partners(frame)
    assert [found[name].feature for name in frame] == ["b", "a", "band", "c", "region", "town"]
    assert found["a"].strength == pytest.approx(frame.a.corr(frame.b, method="spearman"), abs=1e-3)
    assert found["c"].strength == pytest.approx(frame.c.rank().corr(noise.c > 0), abs=1e-3)
    assert found["town"].strength == pytest.approx(
        association(pd.crosstab(frame.town, frame.region)), abs=2e-3
    )


def test_partners_are_ranked_among_the_rows_that_hold_both():
    frame = uniform("ab", 2000)
    frame["b"] = (frame.a + 0.5 * frame.b).where(frame.a.abs() > 0.6)
    assert partners(frame)["a"].strength == pytest.approx(frame.a.corr(frame.b, method="spearman"), abs=1e-3)


@pytest.mark.parametrize("rows", [12, 60, 400])
def test_chance_and_many_levels_make_no_partner(rows):
    rng = np.random.default_rng(rows)
    levels = {f"of {n}": [f"v{v}" for v in rng.integers(n, size=rows)] for n in (2, 5, 40, 70, 5000)}
    assert not any(partners(uniform("abcdefgh", rows).assign(**levels)).values())
