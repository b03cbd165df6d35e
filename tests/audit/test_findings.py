import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from reportgen.audit.outcome import describe_outcome
from reportgen.common.errors import ConfigError
from reportgen.config import Config
from reportgen.results import DataNote
from reportgen.topics.method.result import CrossCheck
from reportgen.topics.samples.result import Sample
from tests.audit import simulations
from tests.audit.cases import TASKS, codes, draw, effect, model_info, run, table_of
from tests.support import ROOT

DOCUMENTED = set(re.findall(r"^\| `(\w+)` ", (ROOT / "docs" / "checks.md").read_text("utf-8"), re.MULTILINE))


@pytest.mark.parametrize("fault", simulations.FAULTS)
def test_a_planted_fault_is_found(fault):
    code, audited = simulations.FAULTS[fault]
    found = audited(5000, 0)
    assert code in codes(found)
    assert set(codes(found)) <= DOCUMENTED
    order = [("high", "medium", "low").index(each.severity) for each in found.findings]
    assert order == sorted(order)
    assert len({(each.code, each.subject) for each in found.findings}) == len(order)


@pytest.mark.parametrize("kind", TASKS)
def test_a_correct_model_gets_no_finding_however_hard_some_rows_are(kind):
    assert not codes(simulations.clean_run(kind, 20_000, 0))


def test_a_weak_spot_is_named_and_measured_on_rows_that_the_search_did_not_see():
    rows = draw("regression", 6000)
    inside = ((rows.inputs.age >= 60) & (rows.inputs.home == "rent")).to_numpy()
    search = run(rows.but(y=rows.y + 3 * inside * (rows.y - rows.predictions))).weak_spots
    (spot,) = search.spots
    conditions = {condition.feature: condition.text for condition in spot.conditions}
    assert conditions["home"] == "is rent"
    assert conditions["age"] in [f"is at least {age}" for age in range(58, 63)]
    assert spot.inside.rows + spot.outside.rows == search.confirming_rows == 6000 - search.searched_rows
    assert spot.inside.value / spot.outside.value == pytest.approx(4, rel=0.2)


def test_a_segment_that_is_confidently_wrong_is_a_weak_spot():
    for kind, wrong in (("binary", 0.97), ("regression", 20)):
        rows = draw(kind, 4000)
        found = run(rows.but(predictions=np.where(rows.inputs.home == "free", wrong, rows.predictions)))
        assert "is free" in [condition.text for condition in found.weak_spots.spots[0].conditions]


def test_miscalibration_that_all_rows_share_is_one_finding_and_no_weak_spot():
    rows = draw("rare", 20_000)
    assert codes(run(rows.but(predictions=expit(logit(rows.predictions) + 3)))) == ["bias"]


def test_repeated_rows_do_not_confirm_their_own_bad_luck():
    rows = draw("regression", 700)
    assert not run(rows.take(np.tile(np.arange(700), 3))).weak_spots.spots


def test_a_weak_spot_is_found_where_only_a_few_rows_are_possible():
    rows = draw("regression", 3000)
    found = run(
        rows.but(inputs=rows.inputs[["home"]], y=rows.y + 2 * (rows.inputs.home == "free").to_numpy())
    )
    assert found.weak_spots.spots[0].conditions[0].text == "is free"


def test_an_identifier_is_no_leak_but_a_level_or_a_gap_can_be():
    rows = draw("rare", 3000)
    inputs = rows.inputs.assign(
        job=pd.Categorical(np.arange(3000)),
        home=pd.Categorical(np.where(rows.y == 1, "closed", "open")),
        gappy=np.where(rows.y == 1, rows.inputs.x2, np.nan),
    )
    found = run(rows.but(inputs=inputs)).findings
    assert {each.subject for each in found if each.code == "target_leak"} == {"home", "gappy"}


def test_a_flawless_model_is_suspect():
    rows = draw("regression", 500)
    assert codes(run(rows.but(y=rows.predictions + 1e-9))) == ["target_leak"]


def test_observed_against_predicted_is_per_unit_of_exposure():
    rows = draw("counts", 2000, weighted=True)
    (fit,) = run(rows, given={"effects": [effect("home", ["own"], [0], output=None)]}).fits
    own = rows.take((rows.inputs.home == "own").to_numpy())
    assert fit.bins[0].label == "own"
    assert fit.observed[0].value == pytest.approx(own.weights @ own.y / (own.weights @ own.exposure))
    assert fit.predicted[0] == pytest.approx(np.average(own.predictions, weights=own.weights * own.exposure))


def test_what_other_stages_noted_becomes_findings():
    rows = draw("binary", 900)
    notes = [
        DataNote(kind="unseen_category", column="home", rows=90, text="90 rows hold van."),
        DataNote(kind="unseen_category", column="job", rows=2, text="2 rows hold a new job."),
        DataNote(kind="set_aside", rows=100, text="100 rows have no weight."),
    ]
    common = {"reference": "shap", "value_range": 1, "tolerance": 1e-6}
    given = {
        "data": table_of(rows).info.model_copy(update={"notes": notes, "rows_read": 1000}),
        "model": model_info("binary", version_gaps=["It was saved with scikit-learn 1.5.2."]),
        "cross_checks": [
            CrossCheck(analysis="SHAP values", rows=9, largest_difference=0.1, **common),
            CrossCheck(analysis="Partial dependence", rows=9, largest_difference=1e-9, **common),
        ],
    }
    found = run(rows, given=given)
    assert codes(found) == ["cross_check_failed", "unseen_categories", "rows_set_aside", "library_version"]
    assert set(codes(found)) <= DOCUMENTED


@pytest.mark.parametrize(
    ("kind", "output", "favourable", "adverse"),
    [
        ("binary", "yes", "no", list("abcd")),
        ("binary", "yes", "yes", ["g", "f"]),
        ("binary", "yes", None, None),
        ("regression", None, "high", ["g", "f"]),
        ("regression", None, "low", list("abcd")),
        ("multiclass", "a", "a", ["g", "f"]),
        ("multiclass", "b", "a", None),
    ],
)
def test_adverse_reasons_push_away_from_the_favourable_outcome(kind, output, favourable, adverse):
    contributions = {"g": -9, "a": 5, "b": 4, "c": 3, "d": 2, "e": 1, "f": -0.5, "h": -1e-17}
    sample = Sample(
        row=0,
        why="named",
        output=output,
        prediction=0,
        scale="margin",
        base_value=0,
        contributions=contributions,
        values={},
    )
    assert (
        run(draw(kind, 20), favourable=favourable, given={"samples": [sample]}).samples[0].adverse == adverse
    )


def test_the_outcome_is_worded_and_checked():
    def described(model, **outcome):
        return describe_outcome(model, Config(model={}, data={}, outcome=outcome), "churn")

    coded = model_info("binary", classes=["0.0", "1.0"], outputs=["0.0"])
    assert described(model_info("binary")).label == "probability of churn"
    assert described(model_info("binary", scale="margin"), label="leaving").label == "score for leaving"
    assert (described(coded).label, described(coded, favourable=0).favourable) == (
        "probability of churn = 0.0",
        "0.0",
    )
    with pytest.raises(ConfigError, match="Choose from 'no', 'yes'"):
        described(model_info("binary"), favourable="good")
    with pytest.raises(ConfigError, match="'high', 'low'"):
        described(model_info("regression"), favourable="1")
