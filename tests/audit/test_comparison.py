import numpy as np
import pytest

from reportgen.results import DataNote
from reportgen.topics.change.comparison import compare
from tests.audit.cases import codes, draw, effect, importance, model_info, run, table_of

ROWS = draw("binary", 2000)
FIRST = run(ROWS)
OF_THE_RUN = {"provenance", "change", "lineage"}


def altered(results, part, **changes):
    return results.model_copy(update={part: getattr(results, part).model_copy(update=changes)})


def test_a_rerun_is_identical_and_shows_no_change():
    again = run(ROWS, previous=FIRST)
    assert again.model_dump(exclude=OF_THE_RUN) == FIRST.model_dump(exclude=OF_THE_RUN)
    assert not again.change.differences
    assert again.change.metrics[0].metric == "roc_auc"
    assert not any(moved.clear for moved in again.change.metrics)


def test_differences_in_each_part_are_listed():
    after = altered(altered(FIRST, "model", parameters={"C": "2"}), "data", rows=5)
    after = altered(after, "provenance", settings={"seed": "1"}, versions={"shap": "9", "numba": "1"})
    before = altered(FIRST, "provenance", versions={"shap": "8"})
    assert [
        (each.part, each.what, each.before, each.after) for each in compare(before, after).differences
    ] == [
        ("model", "parameter C", None, "2"),
        ("data", "rows", "2,000", "5"),
        ("config", "seed", None, "1"),
        ("software", "shap", "8", "9"),
    ]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (altered(FIRST, "data", target="fraud"), "different targets, y and fraud"),
        (run(draw("regression", 50)), "a regression model"),
        (run(ROWS.but(model=model_info("binary", outputs=["no"]))), "different positive classes"),
    ],
)
def test_unlike_runs_are_not_compared(other, reason):
    comparison = compare(FIRST, other)
    assert reason in comparison.not_comparable
    assert not comparison.metrics
    assert not comparison.new_findings


def compared_metrics(before, after):
    return {moved.metric for moved in compare(before, after).metrics}


def test_deviances_of_different_powers_are_not_compared():
    rows = draw("mostly zero", 2000)
    one, other = (run(rows.but(model=model_info("regression", power=power))) for power in (1.2, 1.8))
    lost = compared_metrics(one, one) - compared_metrics(one, other)
    assert lost == {"tweedie_deviance", "deviance_explained"}


def test_a_mean_probability_is_not_compared_with_a_mean_score():
    score = run(draw("margin", 2000))
    assert "mean_prediction" in compared_metrics(score, score) & compared_metrics(FIRST, FIRST)
    assert {"mean_prediction", "roc_auc"} & compared_metrics(FIRST, score) == {"roc_auc"}


def test_a_run_without_outcomes_yet_is_compared_on_its_predictions():
    change = run(ROWS.but(y=None), previous=FIRST).change
    assert [moved.metric for moved in change.metrics] == ["selection_rate", "mean_prediction"]


def test_drivers_and_curves_are_compared_where_they_overlap():
    before = {
        "shap": importance(x1=3, x2=1),
        "effects": [
            effect("x1", [0, 2, None], [0.0, 0.2, 0.5]),
            effect("home", ["own", "rent"], [0.1, 0.2], ordered=False),
            effect("day", ["2020-01-01", "2020-01-05"], [0.0, 0.4]),
        ],
    }
    after = {
        "shap": importance(x2=3, age=1),
        "effects": [
            effect("x1", [1, 2, 3, None], [0.2, 0.2, 0.9, 0.5]),
            effect("home", ["rent", "van"], [0.5, 0.9], ordered=False),
            effect("day", ["2020-01-02", "2020-02-01"], [0.1, 0.9]),
        ],
    }
    change = compare(FIRST.model_copy(update=before), FIRST.model_copy(update=after))
    assert [(each.feature, each.rank_before, each.rank_after) for each in change.drivers] == [
        ("x2", 2, 1),
        ("age", None, 2),
        ("x1", 1, None),
    ]
    assert [(each.grid, each.before) for each in change.curves] == [
        (["rent"], [0.2]),
        ([1, 2, None], [0.1, 0.2, 0.5]),
        (["2020-01-02"], [0.1]),
    ]


def test_a_finding_is_resolved_only_by_a_run_that_looked_again():
    broken = run(ROWS.but(predictions=ROWS.predictions[::-1]), previous=FIRST)
    assert {"no_skill", "performance_fell"} <= set(codes(broken))
    assert broken.change.new_findings == broken.findings
    resolved = {each.code for each in run(ROWS, previous=broken).change.resolved_findings}
    assert resolved == set(codes(broken)) - {"performance_fell"}
    assert not run(ROWS.but(y=None), previous=broken).change.resolved_findings


def test_a_leak_is_not_resolved_by_rows_too_few_to_search():
    leaking = ROWS.but(inputs=ROWS.inputs.assign(gain=ROWS.y))
    before = run(leaking)
    assert "target_leak" in codes(before)
    for rows in (leaking.take(slice(80)), leaking.take((ROWS.y == 0) | (np.cumsum(ROWS.y) < 10))):
        after = run(rows, previous=before)
        assert any("leaks were not searched" in sentence for sentence in after.not_tested)
        assert "target_leak" not in [each.code for each in after.change.resolved_findings]


def test_new_categories_are_not_resolved_by_finding_that_the_model_lacks_them_too():
    home = ROWS.inputs.home.astype(object).mask(np.arange(2000) < 60, "van").astype("category")
    rows, reference = ROWS.but(inputs=ROWS.inputs.assign(home=home)), draw("binary", 2000, 1)
    before = run(rows, reference)
    assert "new_categories" in codes(before)
    note = DataNote(kind="unseen_category", column="home", rows=60, text="60 rows hold van.")
    given = {"data": table_of(rows).info.model_copy(update={"notes": [note]})}
    assert not run(rows, reference, previous=before, given=given).change.resolved_findings
    mended = run(ROWS, reference, previous=before)
    assert "new_categories" in [each.code for each in mended.change.resolved_findings]


def test_a_bias_is_not_resolved_by_a_model_without_probabilities():
    before = run(ROWS.but(predictions=ROWS.predictions / 2))
    assert "bias" in codes(before)
    assert not run(draw("margin", 2000), previous=before).change.resolved_findings
