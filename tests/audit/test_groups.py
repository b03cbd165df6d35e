import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from reportgen.common.errors import ConfigError
from reportgen.results import Outcome
from reportgen.topics.samples.audit import with_adverse
from reportgen.topics.samples.result import Sample
from tests.audit.cases import codes, draw, importance, model_info, run


def with_groups(rows, **columns):
    return rows.but(groups=rows.groups.assign(**columns))


def by_level(breakdown):
    return {"/".join(group.levels): group for group in breakdown.groups}


@pytest.mark.parametrize("weighted", [False, True])
def test_group_figures_equal_fairlearns(weighted):
    with warnings.catch_warnings(action="ignore"):  # its own deprecations are not ours
        fair = pytest.importorskip("fairlearn.metrics")
        rows = draw("binary", 3000, weighted=weighted)
        found = run(rows, groups=["sex", "region"], favourable="yes").groups
        oracles = {
            "selection_rate": fair.selection_rate,
            "recall": fair.true_positive_rate,
            "false_positive_rate": fair.false_positive_rate,
            "false_negative_rate": fair.false_negative_rate,
            "accuracy": sk.accuracy_score,
            "precision": sk.precision_score,
        }
        assert [breakdown.columns for breakdown in found] == [["sex"], ["region"], ["sex", "region"]]
        for breakdown in found:
            frame = fair.MetricFrame(
                metrics=oracles,
                y_true=rows.y.astype(int),
                y_pred=rows.decided(),
                sensitive_features=rows.groups[breakdown.columns].astype(str),
                sample_params={name: {"sample_weight": rows.weights} for name in oracles},
            )
            for group in breakdown.groups:
                expected = frame.by_group.loc[
                    tuple(group.levels) if len(group.levels) > 1 else group.levels[0]
                ]
                assert {name: group.metrics[name].value for name in oracles} == pytest.approx(dict(expected))
            lowest = min(group.disparity.value for group in breakdown.groups)
            assert lowest == pytest.approx(frame.ratio()["selection_rate"])


def test_disparity_follows_the_declared_outcome_and_is_never_guessed():
    rows = draw("binary", 3000)
    rows = with_groups(rows, sex=pd.Categorical(np.where(rows.inputs.x1 > 0, "f", "m")))
    undeclared = run(rows, groups="sex")
    assert [group.disparity for group in undeclared.groups[0].groups] == [None, None]
    assert any("outcome.favourable" in sentence for sentence in undeclared.not_tested)
    assert codes(undeclared) == ["error_rate_gap"]
    assert "`outcome.favourable` is not declared" in undeclared.doubts[0].text
    for favourable, worse in (("no", "f"), ("yes", "m")):
        found = run(rows, groups="sex", favourable=favourable)
        assert by_level(found.groups[0])[worse].flags[-1] == "disparity"
        assert found.groups[0].selected_class == favourable
        assert found.findings[0].title == f"The favourable outcome is rarer where sex is {worse}"
    assert "disparity" not in codes(run(rows, groups="sex", favourable="no", thresholds={"disparity": 0.2}))


def test_no_false_positives_against_six_percent_is_not_parity():
    rows = draw("binary", 2000)
    wrongly = (rows.groups.sex == "f").to_numpy() & (np.arange(2000) % 16 == 0)
    found = run(rows.but(decisions=(rows.y == 1) | wrongly), groups="sex")
    groups, (finding,) = by_level(found.groups[0]), found.findings
    assert (groups["f"].flags, groups["m"].flags) == (["false_positives"], [])
    assert (finding.title, finding.severity) == ("The false-positive rate is higher where sex is f", "medium")
    assert finding.detail.endswith("against 0% where sex is m.")


def test_a_few_levels_keep_their_own_order():
    grade = pd.Categorical(np.repeat([10, 2, 1], [300, 200, 100]))
    grade, region, _ = run(with_groups(draw("binary", 600), grade=grade), groups=["grade", "region"]).groups
    assert (list(by_level(grade)), list(by_level(region))) == (["1", "2", "10"], list("ensw"))
    assert by_level(grade)["10"].rows == 300


def test_a_regressions_selection_rate_is_the_share_beyond_the_median():
    rows = draw("regression", 1001)
    found = by_level(run(rows, groups="sex", favourable="low").groups[0])["f"]
    below = rows.predictions < np.median(rows.predictions)
    assert found.metrics["selection_rate"].value == below[rows.groups.sex == "f"].mean()


def test_gaps_are_a_group_and_rare_levels_are_pooled():
    sex = ["f"] * 200 + ["m"] * 170 + [None] * 20 + ["x"] * 6 + ["Ann", "Bo", "Cy", "Di"]
    found = run(
        with_groups(draw("binary", 400), sex=pd.Categorical(sex)), groups=["sex", "region"], favourable="no"
    )
    groups = by_level(found.groups[0])
    assert {level: group.rows for level, group in groups.items()} == {
        "f": 200,
        "m": 170,
        "x": 6,
        "other": 4,
        "missing": 20,
    }
    assert not groups["missing"].sufficient
    assert {figure.value for figure in (*groups["x"].metrics.values(), groups["x"].disparity)} == {None}
    assert all(group.rows >= 5 or group.levels == ["other", "other"] for group in found.groups[2].groups)
    assert "Ann" not in found.model_dump_json()


def test_numbers_and_dates_are_banded_and_codes_are_not():
    rows = draw("binary", 800)
    rows = with_groups(
        rows, code=np.repeat([3.0, 1, 7, 2], [400, 200, 198, 2]), day=pd.date_range("2020", periods=800)
    )
    groups = [
        {"name": "age", "bands": [25, 60, 200], "reference": 30},
        {"name": "code", "reference": "7"},
        "day",
    ]
    age, code, day, *_ = run(rows, groups=groups, favourable="no").groups
    assert list(by_level(age)) == ["below 25", "25 to 59", "60 to 199"]
    assert by_level(age)["below 25"].rows == (rows.inputs.age < 25).sum()
    assert (age.reference, age.reference_declared, code.reference) == (["25 to 59"], True, ["7"])
    assert list(by_level(code)) == ["1", "3 or other", "7"]
    assert [group.rows for group in day.groups] == pytest.approx([200] * 4, abs=20)


@pytest.mark.parametrize("written", ["1000 to 2999", "1,000 to 2,999"])
def test_a_band_is_named_with_or_without_thousands_separators(written):
    rows = with_groups(draw("binary", 800), pay=np.arange(800) * 5.0)
    group = {"name": "pay", "bands": [1000, 3000], "reference": written}
    assert run(rows, groups=[group], favourable="no").groups[0].reference == ["1,000 to 2,999"]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ({"name": "home", "reference": "rnet"}, "Did you mean 'rent'"),
        ({"name": "home", "bands": [1]}, "not numeric"),
    ],
)
def test_a_group_that_does_not_fit_the_data_is_refused(group, message):
    with pytest.raises(ConfigError, match=message):
        run(draw("binary", 100), groups=[group])


def test_crossings_and_levels_are_capped_and_the_card_says_so():
    rows = with_groups(draw("binary", 4000), zip=pd.Categorical(np.arange(4000) % 80))
    check = {"metric": "accuracy", "min": 0.1, "scope": "worst_group", "group": "zip"}
    found = run(rows, groups=["sex", "region", "home", "zip", "age"], checks=[check])
    assert len(found.groups) == 5 + 6
    assert max(len(breakdown.groups) for breakdown in found.groups) == 61
    assert found.checks[0].status == "error"
    assert "20 levels of zip" in " ".join(found.not_tested)
    assert "Only the first group columns" in " ".join(found.not_tested)


def test_a_gap_in_only_one_combination_is_found_in_the_crossing():
    rows = draw("binary", 8000)
    cell = ((rows.groups.sex == "f") & (rows.groups.region == "w")).to_numpy()
    decisions = rows.decided() | (cell & (np.arange(8000) % 3 == 0))
    found = run(
        rows.but(decisions=decisions),
        groups=["sex", "region"],
        favourable="no",
        thresholds={"disparity": 0.75},
    )
    assert [finding.subject for finding in found.findings if finding.code == "disparity"] == ["sex × region"]
    assert "the author's threshold of 0.75" in found.findings[0].detail


def test_a_group_that_cannot_be_scored_does_not_vanish():
    rows = with_groups(draw("binary", 1000), sex=pd.Categorical(["x"] * 45 + ["f", "m"] * 477 + ["f"]))
    rows.y[-100:] = np.nan
    found = run(rows.but(unscored=np.arange(1000) < 55), groups="sex", favourable="no")
    counts = [(group.rows, group.rows_unscored, group.rows_unlabelled) for group in found.groups[0].groups]
    assert counts == [(473, 5, 50), (472, 5, 50), (0, 45, 0)]
    assert "The model cannot score any row where sex is x." in [doubt.text for doubt in found.doubts]


@pytest.mark.parametrize(
    "levels",
    [
        [f"{year}-{month:02}" for year in range(2020, 2026) for month in range(1, 13)],
        ["Nov 2025", "Dec 2025", "Jan 2026", "Feb 2026", "unknown"],
        ["Q3 2025", "Q4 2025", "Q1 2026"],
        ["31/01/2025", "28/02/2025", "15/01/2026"],
        ["January", "February", "April", "December"],
        ["Mon", "Tue", "Fri", "Sun"],
        [f"band {n}" for n in range(1, 16)],
        ["<5", "5-17", "18-64", "65+"],
        ["under 900", "900 to 1,500", "1,500 to 12,000", "over 12,000"],
        [-10.0, -2.0, 0.25, 0.3, 7.0],
    ],
)
def test_levels_stand_in_their_natural_order_and_none_is_dropped(levels):
    sizes = np.random.default_rng(0).integers(6, 25, len(levels))
    rows = with_groups(draw("binary", sizes.sum()), step=pd.Categorical(np.repeat(levels, sizes)))
    (found,) = run(rows, groups="step").groups
    assert [group.rows for group in found.groups] == sizes.tolist()
    assert found.ordered


def test_a_rare_step_joins_its_neighbour_and_keeps_its_name():
    rows = with_groups(
        draw("binary", 302), month=pd.Categorical(np.repeat(["Jan", "Feb", "Mar"], [200, 100, 2]))
    )
    found = run(rows, groups=[{"name": "month", "reference": "Feb"}], favourable="no").groups[0]
    assert (list(by_level(found)), found.reference) == (["Jan", "Feb or Mar"], ["Feb or Mar"])


def test_dates_are_cut_at_date_bands():
    rows = with_groups(draw("binary", 400), day=pd.date_range("2025", periods=400))
    group = {"name": "day", "bands": [pd.Timestamp("2026-01-01"), "2025-07"], "reference": "2025-08-15"}
    (found,) = run(rows, groups=[group], favourable="no").groups
    assert {level: group.rows for level, group in by_level(found).items()} == {
        "before 2025-07-01": 181,
        "2025-07-01 to 2025-12-31": 184,
        "2026-01-01 or later": 35,
    }
    assert found.reference == ["2025-07-01 to 2025-12-31"]
    with pytest.raises(ConfigError, match="holds dates"):
        run(rows, groups=[{"name": "day", "bands": [2025]}])
    with pytest.raises(ConfigError, match="holds numbers"):
        run(rows, groups=[{"name": "age", "bands": ["2025-07-01"]}])


@pytest.mark.parametrize(("favourable", "first"), [("no", "positive"), ("yes", "negative")])
def test_every_confirmed_gap_in_error_rates_is_named_and_the_adverse_one_first(favourable, first):
    rows = draw("binary", 12_000)
    region, chance = rows.groups.region.to_numpy(), np.random.default_rng(1).random(12_000)
    false_positive = np.select([region == "n", region == "s"], [0.5, 0.35], 0.2)
    decisions = np.where(rows.y == 1, chance > np.where(region == "w", 0.5, 0.05), chance < false_positive)
    found = run(rows.but(decisions=decisions), groups="region", favourable=favourable)
    (finding,) = (each for each in found.findings if each.code == "error_rate_gap")
    assert finding.title.startswith(f"The false-{first} rate is higher where")
    assert "region is n" in finding.title
    assert "region is w" in finding.title
    for level, label in (("n", 0), ("s", 0), ("w", 1)):
        assert f"{(decisions != rows.y)[(region == level) & (rows.y == label)].mean():.1%}" in finding.detail
    assert "also higher where region is s" in finding.detail


def test_a_models_own_grades_are_no_disparity_but_people_that_it_sets_apart_are():
    rows = draw("binary", 3000)
    bands = np.digitize(rows.predictions, [0.2, 0.4, 0.6])
    rows, given = with_groups(rows, grade=pd.Categorical(bands)), {"shap": importance(x1=0.6, x2=0.4)}
    keys = {"groups": ["grade", "sex"], "favourable": "no", "checks": [{"metric": "disparity", "min": 0.8}]}
    found = run(rows, given=given, **keys)
    assert (codes(found), found.checks[0].status) == ([], "failed")
    assert any("by construction" in doubt.text for doubt in found.doubts)
    apart = rows.but(predictions=0.1 + bands / 4 + np.random.default_rng(0).random(3000) / 10)
    assert "disparity" in codes(run(apart, given=given, **keys))
    assert "disparity" in codes(run(rows, given={"shap": importance(x1=1.0)}, **keys))


def test_repeating_each_customer_makes_no_interval_narrower_and_no_gap_surer():
    once = draw("binary", 300, seed=3)
    customers = np.repeat(np.arange(300), 12)
    repeated = once.take(customers).but(entities=customers.astype(np.int32))
    single, many = (run(rows, groups="region", favourable="no").groups[0] for rows in (once, repeated))
    for first, second in zip(single.groups, many.groups, strict=True):
        assert (second.sufficient, second.flags) == (first.sufficient, first.flags)
        assert second.disparity.low == pytest.approx(first.disparity.low, abs=0.02)


def test_a_contribution_that_rounds_to_nothing_is_no_adverse_reason():
    pushes = {"x1": -2.0, "x2": 0.001, "age": 0.02}
    sample = Sample.model_construct(output="yes", scale="log_odds", contributions=pushes)
    outcome = Outcome(label="default", favourable="no")
    assert with_adverse(sample, model_info("binary"), outcome).adverse == ["age"]
