"""Outcomes that should be in by now, and a move against the predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.topics.periods.sentences import _foreseen


@pytest.mark.parametrize(
    ("labelled_months", "titles"), [(4, ["Outcomes from 2020-05 on are overdue"]), (11, [])]
)
def test_outcomes_missing_before_the_window_are_a_finding(labelled_months, titles):
    rng, month = np.random.default_rng(0), np.arange(1200) // 100
    rows = pd.DataFrame({"x": rng.normal(size=1200), "day": [f"2020-{at + 1:02}-28" for at in month]})
    y = (rows.x > rng.logistic(size=1200)).astype(int)
    model = LogisticRegression().fit(rows[["x"]], y)
    rows["y"] = y.where(month < labelled_months)
    card = reportgen.analyze(model, rows, "y", date="day", every="month", outcome_window="1 month")
    assert [each.title for each in card.results.findings if each.code == "missing_outcomes"] == titles


def test_predictions_that_move_against_the_outcomes_point_to_a_changed_relationship():
    assert _foreseen(observed=-0.14, predicted=0.26, peak="2020").startswith(
        "The model did not foresee the fall"
    )
