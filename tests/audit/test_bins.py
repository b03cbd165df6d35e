import numpy as np
import pandas as pd
import pytest

from reportgen.stats import weighted
from reportgen.stats.bins import NO_BIN, Binning

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "whole": lambda rng, n: rng.lognormal(8, 1, n).round(),
    "few": lambda rng, n: rng.poisson(1.5, n) * 1.0,
    "mostly zero": lambda rng, n: np.where(rng.random(n) < 0.9, 0, rng.lognormal(size=n)),
    "zero inside": lambda rng, n: np.where(rng.random(n) < 0.5, 0, rng.normal(size=n)),
    "placeholder": lambda rng, n: np.where(rng.random(n) < 0.9, 999.0, rng.integers(0, 30, n)),
    "narrow": lambda rng, n: 0.3 + rng.random(n) * 1e-9,
    "far out": lambda rng, n: 1.7e9 + rng.random(n),
    "gaps": lambda rng, n: np.where(rng.random(n) < 0.3, np.nan, rng.random(n)),
    "ratio": lambda rng, n: np.where(rng.random(n) < 0.3, np.inf, rng.lognormal(size=n)),
    "few and infinite": lambda rng, n: rng.choice([-np.inf, 0.5, 2, np.inf], n, p=[0.01, 0.5, 0.4, 0.09]),
    "zero or infinite": lambda rng, n: rng.choice([-np.inf, 0, np.inf], n),
    "only infinite": lambda rng, n: rng.choice([-np.inf, np.inf], n),
    "days": lambda rng, n: pd.Timestamp("1960") + pd.to_timedelta(rng.integers(0, 9000, n), "D"),
    "moments": lambda rng, n: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 90_000, n), "s"),
    "levels": lambda rng, n: pd.Categorical(rng.zipf(1.5, n).astype(str)),
}


@pytest.mark.parametrize("spacing", ["quantile", "equal"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_row_gets_a_well_filled_bin_with_its_own_label(shape, spacing):
    for seed, n in enumerate([1, 7, 40, 300, 2000]):
        rng = np.random.default_rng(seed)
        column, most = pd.Series(SHAPES[shape](rng, n)), int(rng.integers(2, 25))
        binning = Binning.fit(column, rng.random(n) + 0.1 if seed % 2 else None, most=most, spacing=spacing)
        codes = binning.codes(column)
        valued = [code for code, bin in enumerate(binning.bins) if bin.kind in ("range", "level")]
        assert codes.min() >= 0
        assert len(valued) <= most
        assert len({bin.label for bin in binning.bins}) == len(binning.bins)
        assert len(valued) <= 1 or np.bincount(codes)[valued].min() >= 5
        for code, bin in enumerate(binning.bins):
            held = column[codes == code]
            assert bin.low is None or (held >= bin.low).all()
            assert bin.high is None or (held < bin.high).all()
            assert bin.kind != "level" or (held == bin.level).all()
            assert held.isna().all() == (bin.kind == "missing")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_weight_of_two_bins_like_a_repeated_row(shape):
    rng = np.random.default_rng(1)
    column, weights = pd.Series(SHAPES[shape](rng, 500)), rng.integers(1, 4, 500)
    weighed, repeated = (
        Binning.fit(column, weights * 1.0, smallest=1),
        Binning.fit(column.repeat(weights), smallest=1),
    )
    assert (weighed.bins, weighed.centres) == (repeated.bins, repeated.centres)


@pytest.mark.parametrize("spacing", ["quantile", "equal"])
def test_one_rows_extreme_is_never_shown(spacing):
    column = pd.Series([*range(1, 9)] * 10 + [7_654_321], dtype=float)
    binning = Binning.fit(column, spacing=spacing)
    assert "654" not in repr((binning.bins, binning.centres))


def test_infinite_values_lie_in_the_outer_ranges():
    column = pd.Series([-np.inf] * 2 + [0.0, 1.0, 2.5, np.inf] * 10)
    binning = Binning.fit(column)
    assert [bin.label for bin in binning.bins] == ["below 1", "1", "2.5", "above 2.5"]
    assert np.bincount(binning.codes(column)).tolist() == [12, 10, 10, 10]
    assert np.isfinite(binning.edges).all()


def test_rare_levels_are_pooled_and_special_names_stay_apart():
    column = pd.Series(["other"] * 9 + ["missing"] * 6 + ["Ann", None], dtype="category")
    binning = Binning.fit(column)
    assert [bin.label for bin in binning.bins] == ['"other"', '"missing"', "other", "missing"]
    later = pd.Series(["Ann", "Bo", "other"], dtype="category")
    assert binning.codes(later).tolist() == [2, NO_BIN, 0]
    assert binning.including("unseen").codes(later).tolist() == [2, 4, 0]


def test_given_edges_stand_and_runs_of_bins_read_as_conditions():
    binning = Binning.fit(pd.Series(np.arange(18.0, 60)), edges=[25, 40, 70])
    assert [bin.label for bin in binning.bins] == ["below 25", "25 to 39", "40 to 69", "70 or more"]
    runs = [binning.describe(*run) for run in [(0, 1), (1, 2), (2, 3), (0, 3)]]
    assert runs == ["below 40", "at least 25 and below 70", "at least 40", "not missing"]


@pytest.mark.parametrize("n", [1, 10, 333])
def test_weighted_statistics_equal_those_of_repeated_rows(n):
    rng = np.random.default_rng(n)
    values, weights, shares = rng.normal(size=(n, 2)).round(3), rng.integers(1, 4, n), np.linspace(0, 1, 11)
    repeated = values.repeat(weights, axis=0)
    expected = weighted.quantiles(repeated, shares)
    assert (weighted.quantiles(values, shares, weights * 0.1) == expected).all()
    assert (weighted.quantiles(values[:, 0], shares[[1, 5]], weights * 0.1) == expected[[1, 5], 0]).all()
    assert (
        weighted.quantiles(repeated, 0.25).tolist()
        == np.quantile(repeated, 0.25, axis=0, method="inverted_cdf").tolist()
    )
    assert weighted.mean(values, weights * 1.0) == pytest.approx(repeated.mean(axis=0))
