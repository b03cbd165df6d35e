"""Courses that are not one clean step: the periods that are named must still be the right ones."""

import numpy as np
import pytest
from scipy.special import expit

from tests.audit.cases import run
from tests.audit.period_cases import monthly

ROWS, MONTHS = monthly("binary", 600, months=12)


def story(moved=0.0, offset=0.0):
    """`moved` shifts the input, and `offset` the outcome's log odds."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=len(MONTHS)) + moved
    y = (rng.random(len(x)) < expit(1.5 * x - 1 + offset)) * 1.0
    return ROWS.but(inputs=ROWS.inputs[["x1"]].assign(x1=x), predictions=expit(1.5 * x - 1), y=y)


def test_before_leaves_out_an_earlier_change_to_the_other_side():
    rows = story(offset=1.2 * np.isin(MONTHS, [2, 3]) - 1.5 * (MONTHS >= 8))
    changes = {each.during.first: each for each in run(rows).timeline.changes if each.kind == "bias"}
    before = changes["2020-09"].before
    assert (before.first, before.last) == ("2020-05", "2020-08")
    assert before.observed == pytest.approx(rows.y[(MONTHS >= 4) & (MONTHS < 8)].mean())


@pytest.mark.parametrize("broken", [[], [6], [5, 7, 9], [11], [5, 6, 7]])
def test_single_months_that_collapsed_are_named_once(broken):
    rows = story()
    results = run(rows.but(y=np.where(np.isin(MONTHS, broken), 1 - rows.y, rows.y)))
    text = " ".join(doubt.text for doubt in results.doubts if doubt.code == "performance_changed")
    named = [at for at, period in enumerate(results.periods) for _ in range(text.count(period.label))]
    assert named == ([] if broken == [5, 6, 7] else broken)  # a run of months is a finding


DRIFT = [{"metric": name, "scope": "latest_period", "max": 0.25} for name in ("psi", "score_psi")]


@pytest.mark.parametrize("moved", [0.8 * (MONTHS >= 1), 3.0 * (MONTHS == 0)])
def test_first_periods_that_disagree_give_no_pass_and_no_start(moved):
    results = run(story(moved), checks=DRIFT)
    for check in results.checks:
        assert check.status == "failed" or (check.status == "error" and "`data.reference`" in check.detail)
    assert not [change for change in results.timeline.changes if change.kind.endswith("drift")]
    found = [each for each in results.findings if each.code.endswith("drift_began")]
    assert len(found) == 2
    assert all("disagree among themselves" in each.title and "in 2020-01" in each.detail for each in found)


def test_a_later_leap_is_still_dated_and_a_sound_table_passes():
    results = run(story(0.7 * (MONTHS == 0) + 2.0 * (MONTHS >= 8)))
    found = next(each for each in results.findings if each.code == "input_drift_began")
    assert "since 2020-09" in found.title and "disagree" in found.detail
    assert [check.status for check in run(story(), checks=DRIFT).checks] == ["passed"] * 2
