"""A period that cannot be put in order would find no baseline, and so skip its checks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import reportgen

ROWS = pd.DataFrame({"x": np.arange(60.0), "y": np.arange(60.0) % 7})
MODEL = LinearRegression().fit(ROWS[["x"]], ROWS.y)


def card(period, **keys):
    return reportgen.analyze(MODEL, ROWS, "y", period=period, **keys)


@pytest.mark.parametrize(
    ("first", "second"), [("Q4 2026", "Q1 2027"), ("Jan 2026", "Feb 2026"), ("12/2026", "1/2027")]
)
def test_a_period_follows_the_one_before_however_it_is_written(first, second):
    assert card(second, previous=card(first)).results.change.before_period == first


@pytest.mark.parametrize("period", ["Jan-26", "Q1 FY27", "01/02/2026"])
def test_a_period_with_no_clear_place_is_refused(period):
    with pytest.raises(reportgen.ReportgenError, match="2026-03"):
        card(period)


@pytest.mark.parametrize(("first", "second"), [("2026-03", "2026-Q2"), ("März 2026", "Mai 2026")])
def test_another_form_needs_a_named_baseline(first, second):
    earlier = card(first)
    with pytest.raises(reportgen.ReportgenError, match="name `baseline` once"):
        card(second, previous=earlier)
    assert card(second, previous=earlier, baseline=earlier).results.change.before_period == first


def test_an_earlier_run_that_is_no_card_or_folder_is_refused():
    with pytest.raises(reportgen.ReportgenError, match="Give a card"):
        card("2026", previous=3)
