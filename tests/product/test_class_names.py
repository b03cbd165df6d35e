import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import reportgen

FAST = {"shap": {"rows": 20}, "pdp": {"rows": 20}, "interactions": {"top": 0}, "jobs": 1}
RNG = np.random.default_rng(0)
INPUTS = pd.DataFrame({"income": RNG.normal(size=600)})
REPAID = RNG.random(600) < expit(2 * INPUTS.income.to_numpy() + 2)


def card(own, written, **keys):
    """`own` and `written` are the model's and the data's names for defaulting, then for repaying."""
    model = LogisticRegression().fit(INPUTS, np.where(REPAID, own[1], own[0]))
    data = INPUTS.assign(default=np.where(REPAID, written[1], written[0]))
    labels = dict(zip(written, own, strict=True))
    return reportgen.analyze(model, data, "default", target_labels=labels, **FAST, **keys).results


@pytest.mark.parametrize(
    ("own", "written", "name"),
    [
        ((0, 1), (1, 0), "0"),
        ((0, 1), ("Y", "N"), "N"),
        ((False, True), ("yes", "no"), "no"),
        (("no", "yes"), (1, 0), "0"),
        ((0, 1), (1, 2), "2"),
        (("bad", "good"), (2, 1), "good"),
    ],
)
def test_a_class_has_one_name(own, written, name):
    found = card(own, written, outcome={"favourable": f"default = {written[1]}"})
    assert found.outcome.label == f"probability of default = {name}"
    assert found.model.outputs == [found.outcome.favourable] == [name]
    assert found.model.stored_outputs == [str(own[1])]
    assert found.profile.class_shares[name] == pytest.approx(REPAID.mean())
    assert found.profile.selection == f"classed as {name}"
    assert all((sample.observed == name) == REPAID[sample.row] for sample in found.samples)


@pytest.mark.parametrize("keys", [{"positive_class": 1}, {"outcome": {"favourable": 1}}])
def test_a_name_with_two_readings_is_a_question(keys):
    answers = (
        r""": "default = 1"` for the model's class '0', or .*: "default = 0"` for the model's class '1'"""
    )
    with pytest.raises(reportgen.ReportgenError, match=answers):
        card((0, 1), (1, 0), **keys)


def test_the_answer_chooses_the_datas_class():
    found = card((0, 1), (1, 0), positive_class="default = 1", outcome={"favourable": "default = 0"})
    assert (found.outcome.label, found.outcome.favourable) == ("probability of default", "0")
    assert found.profile.predicted["mean_prediction"].value == pytest.approx(1 - REPAID.mean(), abs=0.005)


@pytest.mark.parametrize("name", [0, "Y"])
def test_a_name_with_one_reading_may_be_the_models_or_the_datas(name):
    found = card((0, 1), ("Y", "N"), positive_class=name, outcome={"favourable": name})
    assert (found.model.outputs, found.outcome.favourable) == (["Y"], "Y")
    assert found.outcome.label == "probability of default"
