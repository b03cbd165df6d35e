"""A waiver covers what it names, down to a figure; and a limit must be one that the metric can reach."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.config import CheckConfig
from tests.audit.cases import TODAY, draw, run

WAIVER = {"reason": "Until retraining", "expires": TODAY}
SIZE = 8000
ROWS = draw("binary", SIZE)
SEX, RACE = np.arange(SIZE) % 2, np.arange(SIZE) // 2 % 2


def audited(by_sex, by_race, previous=None, sex=SEX, **waiver):
    """Each column's second group gets the favourable outcome this many times as often as its first."""
    chance = 0.9 * np.where(SEX, by_sex, 1) * np.where(RACE, by_race, 1)
    refused = np.random.default_rng(0).random(SIZE) > chance
    groups = pd.DataFrame({"sex": pd.Categorical(sex), "race": pd.Categorical(RACE)})
    checks = [{"metric": "disparity", "min": 0.8, "waiver": WAIVER | waiver}]
    rows = ROWS.but(groups=groups, decisions=refused.astype(int))
    return run(rows, previous=previous, groups=["sex", "race"], favourable="no", checks=checks)


def status(*arguments, **keys):
    return audited(*arguments, **keys).checks[0].status


def test_a_waiver_covers_what_it_names_down_to_its_figure():
    named = {"covers": "sex", "min": 0.6}
    assert (
        "The waiver holds for sex while the figure is at least 0.6."
        in audited(0.66, 1, **named).checks[0].detail
    )
    assert [status(*ratios, **named) for ratios in ((0.66, 1), (0.5, 1), (0.66, 0.7), (1, 0.7), (1, 1))] == [
        "waived",
        *["failed"] * 3,
        "passed",
    ]


def test_a_waiver_that_names_nothing_keeps_to_its_first_failure():
    first = audited(0.66, 1)
    assert first.checks[0].status == "waived"
    assert status(0.65, 1, first) == "waived"
    for ratios in ((0.5, 1), (0.66, 0.04), (1, 0.7)):
        assert status(*ratios, first) == "failed"
        assert status(*ratios, audited(*ratios, first)) == "failed"  # a rerun does not widen it
        assert status(*ratios, audited(1, 1, first)) == "failed"  # nor does a good run in between
    assert status(0.5, 1, first, reason="Accepted anew") == "waived"


def test_small_steps_do_not_carry_a_waiver_down():
    last, statuses = None, []
    for ratio in np.arange(0.7, 0.55, -0.02):
        last = audited(ratio, 1, last)
        statuses.append(last.checks[0].status)
    assert (statuses[:2], statuses[-3:]) == (["waived"] * 2, ["failed"] * 3)


def test_a_run_stored_without_terms_still_fixes_the_figure():
    first = audited(0.66, 1)
    old = first.model_copy(update={"checks": [first.checks[0].model_copy(update={"waiver_terms": None})]})
    assert (status(0.66, 1, old), status(0.4, 1, old)) == ("waived", "failed")


def test_two_breaches_must_be_named():
    found = audited(0.66, 0.5).checks[0]
    assert found.status == "failed"
    assert "`covers: [sex, race]`" in found.detail
    assert status(0.66, 0.5, covers=["sex", "race"]) == "waived"


def test_a_waived_breach_hides_no_error():
    assert status(0.66, 1, sex=np.where(np.arange(SIZE) < 10, 2, SEX)) == "error"


def test_a_waiver_of_one_side_leaves_the_other():
    def biased(shift, previous=None):
        rows = draw("regression", 500)
        checks = [{"metric": "bias", "min": -0.2, "max": 0.2, "waiver": WAIVER}]
        return run(rows.but(predictions=rows.predictions + shift), previous=previous, checks=checks)

    assert (biased(1).checks[0].status, biased(-0.5, biased(1)).checks[0].status) == ("waived", "failed")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": "false_positive_rate", "max": 10}, "never above 1. If you mean 10%, write 0.1"),
        ({"metric": "roc_auc", "scope": "change", "min": -2}, "never below -1. If you mean -2%, write -0.02"),
        ({"metric": "psi", "min": -0.1}, "never below 0"),
        ({"metric": "r2", "min": 70}, "never above 1"),
        ({"metric": "recall", "max": 0.5, "waiver": WAIVER | {"max": 60}}, "`waiver.max` is 60"),
        ({"metric": "recall", "min": 0.5, "waiver": WAIVER | {"min": 0.6}}, "accepts nothing"),
        ({"metric": "recall", "min": 0.5, "waiver": WAIVER | {"covers": "sex"}}, "this check has none"),
    ],
)
def test_a_limit_that_means_nothing_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        CheckConfig(**settings)


def test_limits_and_waivers_are_held_against_the_model():
    rows = ROWS.inputs[["x1", "x2"]]
    model = LogisticRegression().fit(rows, ROWS.y)
    for settings, message in (
        ({"metric": "bias", "max": 5}, "If you mean 5%, write 0.05"),
        ({"metric": "psi", "max": 1, "waiver": WAIVER | {"covers": "x3"}}, "not an input of the model"),
        ({"metric": "disparity", "min": 1, "waiver": WAIVER | {"covers": "sex"}}, "Add it to `groups`"),
    ):
        with pytest.raises(reportgen.ReportgenError, match=message):
            reportgen.analyze(model, rows, ROWS.y, checks=[settings])


def test_a_waiver_that_names_no_column_keeps_to_its_first_groups():
    def with_low(level, previous=None, **waiver):
        refused = np.random.default_rng(0).random(SIZE) > np.where(np.arange(SIZE) % 3 == level, 0.6, 0.9)
        groups = pd.DataFrame({"race": pd.Categorical(np.arange(SIZE) % 3)})
        checks = [{"metric": "disparity", "min": 0.8, "waiver": WAIVER | waiver}]
        rows = ROWS.but(groups=groups, decisions=refused.astype(int))
        return run(rows, previous=previous, groups="race", favourable="no", checks=checks)

    assert [with_low(level, with_low(0)).checks[0].status for level in (0, 1)] == ["waived", "failed"]
    assert with_low(1, with_low(0, covers="race"), covers="race").checks[0].status == "waived"


def test_waived_falls_do_not_add_up():
    checks = [{"metric": "accuracy", "scope": "change", "min": -0.02, "waiver": WAIVER | {"min": -0.1}}]
    last, statuses = None, []
    for period, right in enumerate([0.9, 0.86, 0.82, 0.78]):
        decisions = np.where(np.arange(SIZE) < right * SIZE, ROWS.y, 1 - ROWS.y)
        last = run(ROWS.but(decisions=decisions), previous=last, period=str(period), checks=checks)
        statuses.append(last.checks[0].status)
    assert statuses == ["skipped", "waived", "waived", "failed"]


def test_rows_without_an_outcome_do_not_widen_a_waiver():
    checks = [{"metric": "accuracy", "min": 0.95, "waiver": WAIVER}]
    first = run(ROWS.but(y=np.where(SEX, ROWS.y, np.nan)), checks=checks).checks[0]
    assert first.status == "error"
    assert first.waiver_terms.min == pytest.approx(first.measured.value, abs=0.03)
