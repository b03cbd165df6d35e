import numpy as np
import pandas as pd
import pytest

from tests.audit import simulations
from tests.audit.cases import TASKS, codes, draw, importance, run


def selected(previous=None, **groups):
    """Each group is its rows given the favourable class, and all its rows. Outcomes equal decisions."""
    decisions = np.concatenate([np.arange(rows) < chosen for chosen, rows in groups.values()]).astype(int)
    sex = pd.Categorical(np.repeat(list(groups), [rows for _, rows in groups.values()]))
    rows = draw("binary", len(sex)).but(decisions=decisions, groups=pd.DataFrame({"sex": sex}))
    return run(rows, groups="sex", favourable="yes", previous=previous)


def about(results, code):
    return [doubt.text for doubt in results.doubts if doubt.code == code]


def test_a_low_ratio_that_may_be_chance_is_named():
    found = selected(f=(40, 100), m=(58, 100))
    assert "disparity" not in codes(found)
    assert about(found, "disparity") == [
        "The disparity ratio is 0.690 (95% interval 0.513 to 0.919) where sex is f. That is below 0.8, but "
        "the evidence is too weak for a finding."
    ]


def test_a_ratio_on_the_threshold_is_not_below_it():
    for most in range(500, 1000, 45):
        found = selected(f=(most * 4 // 5, 1000), m=(most, 1000))
        assert "disparity" not in codes(found) + [doubt.code for doubt in found.doubts]


def test_a_small_group_that_leads_by_luck_hides_no_gap_between_large_ones():
    found = selected(f=(700, 2000), m=(1000, 2000), x=(16, 30))
    finding = next(each for each in found.findings if each.code == "disparity")
    assert (found.groups[0].reference, finding.severity) == (["x"], "high")
    assert "Against those where sex is m it is 0.700" in finding.detail


def test_a_gap_that_only_loses_its_significance_is_not_resolved():
    before = selected(f=(400, 1000), m=(580, 1000))

    def is_resolved(**groups):
        return "disparity" in [each.code for each in selected(before, **groups).change.resolved_findings]

    assert not is_resolved(f=(20, 50), m=(29, 50))
    assert not is_resolved(f=(8, 20), m=(580, 1000))
    assert not is_resolved(f=(94, 200), m=(580, 1000))  # 0.81, with an interval from 0.69
    assert is_resolved(f=(560, 1000), m=(580, 1000))


@pytest.mark.parametrize("kind", TASKS)
def test_too_few_rows_are_never_all_clear(kind):
    found = run(draw(kind, 25), draw(kind, 500, 1), groups="sex")
    assert {"no_skill", "input_drift", "group_weakness"} <= {doubt.code for doubt in found.doubts}


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression", "counts"])
def test_ample_clean_data_leaves_nothing_open(kind):
    assert not simulations.clean_run(kind, 8000, 0).doubts


def test_a_large_bias_that_may_be_chance_is_named():
    rows = draw("binary", 400).but(predictions=np.full(400, 0.3), y=1.0 * (np.arange(400) < 144))
    (text,) = about(run(rows), "bias")
    assert "averages 30.0%, but 36.0% was observed." in text


def test_parity_that_comes_from_approving_everyone_is_named():
    rows = draw("binary", 1000)
    for y in (rows.y, None):
        found = run(rows.but(decisions=np.zeros(1000, int), y=y), groups="sex", favourable="no")
        assert {group.disparity.value for group in found.groups[0].groups} == {1}
        assert about(found, "one_decision")[0].startswith("The model classes no row as yes,")


def test_a_close_pass_is_named_but_not_no_change_on_the_same_rows():
    rows = draw("binary", 600)
    first = run(rows)
    checks = [
        {"metric": "roc_auc", "min": first.performance.metrics["roc_auc"].value - 0.01},
        {"metric": "roc_auc", "scope": "change", "min": -0.01},
    ]
    found = run(rows, previous=first, checks=checks)
    assert about(found, "close_check") == [
        "Passed, but with an interval that reaches past the limit: ROC AUC."
    ]


def test_an_input_that_knows_too_much_is_named_if_the_model_leans_on_it():
    rows = draw("binary", 3000)
    rows = rows.but(inputs=rows.inputs.assign(gain=2.6 * rows.y + np.random.default_rng(1).normal(size=3000)))
    (text,) = about(run(rows, given={"shap": importance(gain=2, x2=3)}), "target_leak")
    assert text.startswith("By itself, gain separates the outcomes with a ROC AUC of 0.9")
    assert not about(run(rows, given={"shap": importance(gain=1, x2=9)}), "target_leak")


def test_an_outcome_that_is_the_sum_of_two_inputs_is_named():
    rows = draw("regression", 2000)
    total = (rows.inputs.x1 + rows.inputs.x2).to_numpy()
    assert "R² is 0.99" in about(run(rows.but(y=total, predictions=0.95 * total)), "target_leak")[0]


def test_a_large_shift_of_the_score_is_named_even_if_it_cannot_be_judged():
    rows = draw("regression", 1000)
    reference = draw("regression", 1000, 1)
    assert not about(run(rows, reference, out_of_sample=False), "score_drift")
    reference = reference.but(predictions=reference.predictions - 1.5)
    assert about(run(rows, reference, out_of_sample=False), "score_drift")
