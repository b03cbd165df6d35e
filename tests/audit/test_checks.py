from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from reportgen.common.metrics import GRADE_METRICS, METRICS
from tests.audit.cases import TODAY, draw, effect, importance, run

ROWS = draw("binary", 1000)


def check(rows=ROWS, *, keys=None, **settings):
    return run(rows, checks=[settings], **keys or {}).checks[0]


@pytest.mark.parametrize(
    ("limits", "status", "words"),
    [
        ({"min": 0.7}, "passed", "at least 0.7"),
        ({"min": 0.9125}, "failed", "at least 0.9125"),
        ({"min": 0, "max": 0.7}, "failed", "between 0 and 0.7"),
    ],
)
def test_a_limit_passes_or_fails(limits, status, words):
    found = check(metric="roc_auc", **limits)
    assert (found.status, found.limit, found.measured.rows) == (status, words, 1000)


def test_a_value_on_the_limit_passes_and_one_just_past_it_shows_why_it_fails():
    rows = ROWS.but(decisions=np.where(np.arange(1000) < 700, ROWS.y, 1 - ROWS.y))
    assert check(rows, metric="accuracy", min=0.7).status == "passed"
    area = check(metric="roc_auc", min=0).measured.value
    assert f"{area:.7g}" in check(metric="roc_auc", min=area + 1e-6).detail


@pytest.mark.parametrize(
    ("settings", "rows", "reason"),
    [
        ({"metric": "rmse"}, ROWS, "does not apply to a binary model"),
        ({"metric": "roc_auc"}, ROWS.but(y=None), "data.target"),
        ({"metric": "brier"}, draw("margin", 100), "without probabilities"),
        ({"metric": "accuracy"}, ROWS.take(slice(12)), "too few rows"),
        ({"metric": "recall"}, draw("rare", 100), "too few"),
        ({"metric": "psi"}, ROWS, "data.reference"),
        ({"metric": "disparity"}, ROWS, "`groups`"),
        ({"metric": "monotone"}, ROWS, "no direction"),
    ],
)
def test_what_cannot_be_evaluated_is_an_error_with_its_reason(settings, rows, reason):
    found = run(rows, checks=[{**settings, "min": 0}])
    assert (found.checks[0].status, found.verdict) == ("error", "failed")
    assert reason in found.checks[0].detail


@pytest.mark.parametrize("kind", ["binary", "multiclass", "margin", "counts"])
def test_every_metric_in_every_scope_gets_a_status_and_a_name_of_its_own(kind):
    special = {name for name, metric in METRICS.items() if metric.describes != "rows"}
    need_more = {*GRADE_METRICS, "scenario_shift"} | ({"tweedie_deviance"} if kind == "counts" else set())
    checks = [
        {
            "metric": metric,
            "scope": scope,
            "min": -1 if scope == "change" else max(-9, METRICS[metric].bounds[0]),
        }
        for metric in METRICS
        if metric not in need_more
        for scope in (["overall"] if metric in special else ["overall", "worst_group", "change"])
    ]
    rows = draw(kind, 600)
    found = run(rows, draw(kind, 600, 1), previous=run(rows), groups="sex", checks=[*checks, checks[0]])
    assert len({each.name for each in found.checks}) == len(checks) + 1
    passed = [each.metric for each in found.checks[:-1] if each.status == "passed"]
    undefined = ["gamma_deviance"] if kind == "counts" else []  # for a count of zero
    assert [each for each in found.performance.metrics if passed.count(each) != 3] == undefined
    assert not set(undefined) & set(passed)


def test_a_waiver_holds_through_its_last_day():
    def waived(days, metric="roc_auc"):
        return check(metric=metric, min=0.99, waiver={"reason": "Agreed", "expires": TODAY + timedelta(days)})

    assert (waived(0).status, waived(0).waiver_reason) == ("waived", "Agreed")
    assert waived(-1).status == "failed"
    assert "waiver expired on 2030-06-14" in waived(-1).detail
    assert waived(0, "rmse").status == "error"


def test_a_small_group_bars_a_pass_but_not_a_failure():
    rows = ROWS.but(groups=pd.DataFrame({"sex": pd.Categorical(["f"] * 495 + ["m"] * 495 + ["x"] * 10)}))
    keys = {"groups": "sex", "favourable": "no"}
    for settings in ({"metric": "disparity"}, {"metric": "accuracy", "scope": "worst_group"}):
        barred = check(rows, keys=keys, min=0.5, **settings)
        assert barred.status == "error"
        assert "insufficient data where sex is x (10 rows)" in barred.detail
        assert check(rows, keys=keys, min=1, **settings).status == "failed"
        allowed = check(rows, keys=keys, min=0.5, small_groups="ignore", **settings)
        assert allowed.status == "passed"
        assert "leaving out 1 group" in allowed.detail


def test_disparity_needs_two_groups_to_compare():
    rows = ROWS.but(groups=pd.DataFrame({"sex": pd.Categorical(["f"] * 990 + ["m"] * 10)}))
    keys = {"groups": "sex", "favourable": "no"}
    assert check(rows, keys=keys, metric="disparity", min=0.8, small_groups="ignore").status == "error"


def test_the_worst_group_depends_on_the_limits_direction():
    checks = [
        {"metric": "recall", "scope": "worst_group", "group": "region", key: limit}
        for key, limit in (("min", 0), ("max", 1))
    ]
    found = run(ROWS, groups=["sex", "region"], checks=checks)
    recalls = [group.metrics["recall"].value for group in found.groups[1].groups]
    assert [each.measured.value for each in found.checks] == [min(recalls), max(recalls)]
    assert found.checks[0].name == "Recall in the worst group by region, at least 0%"


def test_a_change_is_skipped_at_first_and_then_measured():
    settings = {"metric": "roc_auc", "scope": "change", "min": -0.02}
    first = run(ROWS, checks=[settings])
    assert (first.checks[0].status, first.verdict) == ("skipped", "no_checks")
    assert check(keys={"previous": first}, **settings).measured.value == 0
    worse = run(ROWS.but(predictions=ROWS.predictions[::-1]), previous=first, checks=[settings])
    fall = worse.performance.metrics["roc_auc"].value - first.performance.metrics["roc_auc"].value
    assert (worse.checks[0].status, worse.checks[0].measured.value) == ("failed", fall)
    assert worse.change.changed_checks == {"Change in ROC AUC": ("skipped", "failed")}
    assert check(keys={"previous": run(draw("regression", 50))}, **settings).status == "error"


def test_selection_rates_of_different_classes_are_no_change():
    keys = {"previous": run(ROWS, favourable="yes"), "favourable": "no"}
    found = check(keys=keys, metric="selection_rate", scope="change", min=-0.02)
    assert (found.status, found.measured) == ("error", None)


def test_a_features_share_of_importance():
    keys = {"given": {"shap": importance(x1=3, x2=1)}}
    assert check(keys=keys, metric="importance_share", max=0.5).measured.value == 0.75
    assert check(keys=keys, metric="importance_share", max=0.5, feature="x2").status == "passed"


def test_a_direction_is_tested_on_every_curve_not_only_the_mean():
    effects = [
        effect("x1", [0, 1, None], [0.1, 0.3, 0.0], falling=10),
        effect("x2", [0, 1], [0.1, 0.3]),
        effect("home", ["own", "rent"], [0.1, 0.3], ordered=False),
    ]
    features = [{"name": name, "monotone": "increasing"} for name in ("x1", "x2", "home")]
    checks = [{"metric": "monotone", "feature": name} for name in ("x1", "x2", "home")]
    found = run(ROWS, given={"effects": effects}, features=features, checks=checks)
    assert [each.status for each in found.checks] == ["failed", "passed", "error"]
    assert (found.monotonicity[0].violating.value, found.monotonicity[0].mean_curve_holds) == (0.05, True)
    assert [(each.code, each.subject) for each in found.findings] == [("not_monotone", "x1")]
    assert any("direction of home" in sentence for sentence in found.not_tested)
