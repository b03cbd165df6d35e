from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from reportgen.cli import reports
from reportgen.config import CheckConfig, Theme
from reportgen.runs.listings import OverviewEntry, RunSummary
from reportgen.writers.exports.junit import junit
from reportgen.writers.exports.markdown import markdown
from reportgen.writers.html.card import CardPages
from reportgen.writers.html.listings import index_page, overview_page
from tests.audit.cases import draw, importance, run

ROWS = draw("binary", 1000)
ROWS = ROWS.but(decisions=np.where(np.arange(1000) < 700, ROWS.y, 1 - ROWS.y))  # 70% are right


def accuracy(rows=ROWS, **limits):
    return run(rows, checks=[{"metric": "accuracy", **limits}]).checks[0]


@pytest.mark.parametrize(
    ("limits", "shown", "band"),
    [
        ({"min": 0.6, "warn": 0.7}, "passed", "below 70%"),
        ({"min": 0.7, "warn": 0.71}, "amber", "below 71%"),
        ({"min": 0.71, "warn": 0.8}, "failed", "below 80%"),
        ({"max": 0.8, "warn": 0.69}, "amber", "above 69%"),
        ({"max": 0.8, "warn": 0.75}, "passed", "above 75%"),
        ({"min": 0.69, "max": 0.9, "warn": [0.69, 0.695]}, "amber", "above 69.5%"),
        ({"min": 0.5, "max": 0.9, "warn": [0.6, 0.8]}, "passed", "below 60% or above 80%"),
    ],
)
def test_amber_lies_between_the_level_and_the_limit(limits, shown, band):
    found = accuracy(**limits)
    assert (found.shown_status, found.amber_band) == (shown, band)
    assert found.status == ("failed" if shown == "failed" else "passed")


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"min": 0.6, "warn": 0.5}, "above `min`"),
        ({"min": 0.6, "warn": 0.6}, "above `min`"),
        ({"max": 0.6, "warn": 0.7}, "below `max`"),
        ({"min": 0.6, "warn": 70}, "write 0.7"),
        ({"min": 0.6, "warn": [0.7, 0.8]}, "one number"),
        ({"min": 0.6, "max": 0.9, "warn": 0.7}, "two levels"),
        ({"min": 0.6, "max": 0.9, "warn": [0.8, 0.7]}, "lower level first"),
        ({"min": 0.6, "max": 0.9, "warn": [0.5, 0.7]}, "inside the limits"),
        ({"warn": 0.7}, "give `min` or `max`"),
    ],
)
def test_a_band_on_the_wrong_side_is_refused(limits, said):
    with pytest.raises(ValidationError, match=said):
        CheckConfig(metric="accuracy", **limits)


def test_rows_without_an_outcome_do_not_keep_a_check_clear_of_amber():
    rows = ROWS.but(y=np.where(np.arange(1000) < 950, ROWS.y, np.nan))  # 73.7%, or as little as 70%
    found = accuracy(rows, min=0.6, warn=0.72)
    assert found.is_amber
    assert "could lie in the amber band" in found.detail
    assert not accuracy(rows, min=0.6, warn=0.69).is_amber
    assert not accuracy(rows, min=0.6, warn=0.72, incomplete_rows="ignore").is_amber


def test_the_amber_group_need_not_be_the_nearest_to_a_limit():
    sex = pd.Categorical(["f"] * 400 + ["m"] * 500 + ["f"] * 100)  # 80% and 60% are right
    check = {"metric": "accuracy", "scope": "worst_group", "min": 0.59, "max": 1, "warn": [0.595, 0.75]}
    (found,) = run(ROWS.but(groups=pd.DataFrame({"sex": sex})), groups="sex", checks=[check]).checks
    assert (found.is_amber, found.measured.value) == (True, 0.8)
    assert "where sex is f, which is in the amber band" in found.detail


def test_every_output_says_amber_and_none_fails():
    clear = run(ROWS, checks=[{"metric": "accuracy", "min": 0.6}])
    change = {"metric": "accuracy", "scope": "change", "min": -0.1, "warn": 0.01}
    found = run(ROWS, previous=clear, checks=[{"metric": "accuracy", "min": 0.6, "warn": 0.8}, change])
    entry = OverviewEntry(id="card", run=RunSummary.of(found))
    assert (found.verdict, entry.exit_code, entry.run.amber) == ("passed", 0, 2)
    assert found.change.changed_checks["Accuracy"] == ("passed", "amber")
    headline, first, *_ = reports.card_lines(entry, found)
    assert "(2 AMBER)" in headline
    assert first.startswith("  amber: Accuracy is 70.0%")
    suite = ElementTree.fromstring(junit(found))
    assert (suite.get("failures"), suite.find(".//system-out").text[:6]) == ("0", "Amber:")
    assert "| Accuracy | amber |" in markdown(found)
    card = CardPages(found, {}, Theme(), "0").for_screen()
    assert '"verdict warn">\n<p class="outcome">2 of 2 checks in the amber band' in card
    for page in (card, index_page([entry.run]), overview_page([entry]).partition("<table")[2]):
        assert ">Amber<" in page
        assert ">Passed<" not in page.partition("Checks whose status changed")[0]


@pytest.mark.parametrize("inputs", [3, 8])
def test_a_check_names_every_input_that_broke_it(inputs):
    names = list(ROWS.inputs)[:inputs]
    shares = importance(**dict(zip(names, range(inputs, 0, -1), strict=True)))
    (found,) = run(ROWS, given={"shap": shares}, checks=[{"metric": "importance_share", "max": 0.01}]).checks
    places = [found.detail.index(f"for {name}") for name in names]
    assert places == sorted(places)
    assert f"{inputs - 1} others also broke it" in found.detail
