"""Grids hold values worth scoring, and none that points at a person."""

import numpy as np
import pandas as pd
import pytest

from tests.dependence.subjects import subject


def effects_of(values, weights=None, features=None, **pdp):
    frame = pd.DataFrame({"v": values, "other": np.arange(len(values), dtype=float)})
    found = subject(
        lambda rows: rows.other + rows.v.isna(), frame, weights=weights, pdp=pdp, features=features
    )
    return found.effects("v")


def grid_of(values, **settings):
    return effects_of(values, **settings)[0].grid


@pytest.mark.parametrize("seed", range(12))
def test_a_percentile_grid_holds_values_that_occur_and_no_extreme(seed):
    rng = np.random.default_rng(seed)
    rows, points = int(rng.choice([20, 60, 2000])), int(rng.choice([2, 3, 20, 200]))
    values = rng.lognormal(size=rows).round(rng.integers(0, 4)) * (rng.random(rows) < rng.choice([0.5, 1]))
    grid, ascending = grid_of(values, points=points), np.sort(values)
    allowed = np.unique(ascending[4:-4])
    assert grid == sorted(set(grid)) and set(grid) <= set(allowed)
    assert len(grid) == min(points, len(allowed))


def test_a_percentile_grid_follows_all_rows_not_those_averaged_over():
    effect = effects_of(np.arange(1.0, 1001), points=3, rows=7)[0]
    assert (effect.grid, effect.rows) == ([10, 500, 990], 7)


def test_a_column_that_is_nearly_all_zeros_gets_a_full_grid():
    grid = grid_of(np.r_[np.zeros(2400), np.arange(1.0, 101)])
    assert (len(grid), grid[0]) == (20, 0)
    assert grid[-1] > 90


def test_few_values_are_all_used_but_not_a_lone_extreme():
    assert grid_of([0.0] * 900 + [1.5] + [2.0] * 5 + [99.0]) == [0, 1.5, 2]


def test_an_equal_grid_is_evenly_spaced_and_whole_for_whole_numbers():
    values = np.random.default_rng(0).lognormal(size=500) * 20
    steps = np.diff(grid_of(values, grid="equal"))
    np.testing.assert_allclose(steps, np.full(19, steps[0]))
    whole = np.array(grid_of(values.round(), grid="equal"))
    assert not (whole % 1).any() and np.ptp(np.diff(whole)) <= 1 and len(whole) == 20


@pytest.mark.parametrize("spacing", ["percentile", "equal"])
def test_dates_are_scored_as_dates_and_shown_as_days(spacing):
    days = pd.Series(pd.date_range("2020-01-01", periods=400)).mask(lambda day: day.dt.day == 9)
    frame = pd.DataFrame({"day": days, "other": 1.0})
    effect = subject(lambda rows: rows.day.dt.day_of_year.fillna(-1), frame, pdp={"grid": spacing}).effect(
        "day"
    )
    assert effect.grid[-1] is None and all(len(day) == 10 for day in effect.grid[:-1])
    assert effect.mean == pytest.approx([*pd.to_datetime(effect.grid[:-1]).day_of_year, -1])


def test_categories_are_the_most_frequent_and_never_rare():
    values = ["b"] * 30 + ["a"] * 20 + ["c"] * 10 + ["rare"] * 4 + [None] * 6
    (effect,) = effects_of(values)
    assert (effect.grid, effect.levels_left_out, effect.ordered) == (["b", "a", "c", None], 1, False)
    assert "rare" not in effect.model_dump_json()
    assert effect.distribution.shares == pytest.approx(np.array([30, 20, 10, 4, 6]) / 70)
    (effect,) = effects_of(values, points=2)
    assert (effect.grid, effect.levels_left_out, effect.rising) == (["b", "a", None], 2, None)


def test_codes_declared_categorical_are_levels():
    (effect,) = effects_of([10.0] * 10 + [20.0] * 30, features=[{"name": "v", "categorical": True}])
    assert (effect.grid, effect.ordered) == ([20, 10], False)


def test_columns_with_little_to_show():
    assert grid_of([3.0] * 30) == [3]
    assert grid_of([np.nan] * 30) == [None]
    assert grid_of([np.nan] * 30 + [1.0, 2.0]) == [None]
    assert effects_of([f"note {n}" for n in range(30)]) == []


@pytest.mark.parametrize("rows", [1, 2, 3, 9])
def test_tiny_data_still_has_curves_and_surfaces(rows):
    frame = pd.DataFrame({"a": np.arange(rows), "b": np.arange(rows) % 2, "c": list("abcdefghi"[:rows])})
    found = subject(lambda x: x.a * x.b, frame, interactions={"pairs": [["a", "b"], ["a", "c"]]})
    assert [effect.feature for effect in found.effects()] == ["a", "b"]
    assert [surface.features for surface in found.interactions()[1]] == [("a", "b")]
    assert all(check.largest_difference <= check.tolerance for check in found.cross_check())
