"""Bins are named from their stored ends."""

import numpy as np
import pandas as pd
import pytest

from reportgen.prose.bins import bin_names
from reportgen.results import Bin
from reportgen.stats.bins import Binning


@pytest.mark.parametrize(
    ("label", "low", "high", "phrase"),
    [
        ("below 24", None, 24, "values below 24 kg"),
        ("24 to 26", 24, 27, "values from 24 to 26 kg"),
        ("24", 24, 25, "values 24 kg"),
        ("1,500.5 to <2,600", 1500.5, 2600, "values from 1,500.5 to under 2,600 kg"),
        (">0 to <2.5", 0, 2.5, "values from >0 to under 2.5 kg"),
        ("9000.5 to <12,000", 9000.5, 12000, "values from 9000.5 to under 12,000 kg"),
        ("9000 or more", 9000, None, "values of 9000 kg or more"),
        ("above 0", 0, None, "values above 0 kg"),
        ("2010 or more", 2010, None, "values of 2010 kg or more"),
        ("2026-01-01 or later", "2026-01-01", None, "values 2026-01-01 or later kg"),
    ],
)
def test_a_range_holds_the_ends_that_its_label_holds(label, low, high, phrase):
    assert bin_names([Bin(kind="range", label=label, low=low, high=high)], "kg") == [(label, phrase)]


@pytest.mark.parametrize("power", [1, 8, 40])
def test_every_bin_of_a_probability_is_in_percent(power):
    scores = np.random.default_rng(0).random(2000) ** power
    for column in (scores, 1 - scores, np.where(scores < np.median(scores), 0, scores)):
        names = bin_names(Binning.fit(pd.Series(column), None, most=10, smallest=5).bins, in_percent=True)
        assert all("%" in name.label and "%" in name.phrase for name in names)
        assert len(set(names)) == len(names) > 1
