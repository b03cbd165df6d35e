import numpy as np
import pandas as pd
import pytest

from tests.audit.cases import codes, draw, importance, run, table_of


def shift(results, feature):
    return next(each for each in results.drift.inputs if each.feature == feature)


def moved(n, by):
    return draw("binary", n, alter=lambda inputs, _: inputs.assign(x1=inputs.x1 + by))


def test_psi_is_the_textbook_sum_over_bins_fixed_on_the_reference():
    rows, reference = moved(3000, 0.4), draw("binary", 4000, 1)
    found = shift(run(rows, reference), "x1")
    edges = [-np.inf, *(bin.high for bin in found.bins[:-1]), np.inf]
    new, old = (np.histogram(each.inputs.x1, edges)[0] / len(each.y) for each in (rows, reference))
    assert old == pytest.approx([0.1] * 10, abs=0.011)
    assert found.psi.value == pytest.approx(((new - old) * np.log(new / old)).sum())
    assert found.status == "moderate"


def test_inputs_are_ordered_by_reliance_which_sets_the_severity():
    rows, reference = moved(2000, 1), draw("binary", 2000, 1)
    for shares, severity in (({"age": 1, "x1": 0.5}, "high"), ({"age": 1, "x1": 0.001}, "low")):
        found = run(rows, reference, out_of_sample=False, given={"shap": importance(**shares)})
        assert [each.feature for each in found.drift.inputs[:2]] == ["age", "x1"]
        assert [(each.code, each.severity) for each in found.findings] == [("input_drift", severity)]


def test_the_score_is_judged_only_against_an_out_of_sample_reference():
    rows, reference, check = moved(2000, 1), draw("binary", 2000, 1), [{"metric": "score_psi", "max": 0.1}]
    judged, withheld = (run(rows, reference, out_of_sample=flag, checks=check) for flag in (True, False))
    assert (judged.drift.scores[0].status, judged.checks[0].status) == ("large", "failed")
    assert (withheld.drift.scores[0].status, withheld.checks[0].status) == ("not_judged", "error")


def test_few_rows_can_show_a_large_drift_but_not_its_absence():
    reference, check = draw("binary", 150, 1), [{"metric": "psi", "max": 0.25}]
    calm, stormy = (run(moved(150, by), reference, checks=check) for by in (0, 1.5))
    assert {each.status for each in calm.drift.inputs} == {"insufficient"}
    assert (calm.checks[0].status, codes(calm)) == ("error", [])
    assert (stormy.checks[0].status, shift(stormy, "x1").status) == ("failed", "large")


def test_a_few_hundred_rows_pass_a_limit_that_their_whole_interval_is_within():
    checks = [{"metric": "psi", "feature": "x1", "max": limit} for limit in (0.25, 0.02)]
    found = run(moved(400, 0), draw("binary", 4000, 1), checks=checks)
    index = shift(found, "x1").psi
    assert index.value < 0.02 < index.high < 0.25
    assert [check.status for check in found.checks] == ["passed", "error"]


def test_new_levels_and_gaps_are_counted_and_rare_ones_stay_unnamed():
    rows = draw("binary", 1000)
    home = rows.inputs.home.astype(object)
    home[:40], home[40:42], home[42:72] = "van", "Ann's boat", None
    rows = rows.but(inputs=rows.inputs.assign(home=home.astype("category")))
    found = run(rows, draw("binary", 1000, 1))
    home = shift(found, "home")
    assert (home.new_levels, home.new_level_rows, home.new_gap_rows) == (["van"], 42, 30)
    assert {"new_categories", "new_gaps"} <= set(codes(found))
    assert "Ann" not in found.model_dump_json()


def test_a_column_of_nearly_unique_text_is_not_drift():
    def titled(seed):
        return draw(
            "binary",
            2000,
            seed,
            alter=lambda x, rng: x.assign(job=pd.Categorical(rng.zipf(1.1, 2000).astype(str))),
        )

    found = run(titled(0), titled(1))
    assert shift(found, "job").new_level_rows > 500
    assert (shift(found, "job").status, codes(found)) == ("stable", [])


def test_shared_rows_are_counted():
    rows = draw("binary", 1900)
    found = run(rows.take(slice(1000)), rows.take(slice(800, None)), out_of_sample=False)
    assert found.drift.overlapping_rows == 200
    assert [(each.code, each.severity) for each in found.findings] == [("reference_overlap", "high")]


def test_two_sheets_of_one_workbook_are_not_the_same_data():
    rows, reference = draw("binary", 600), draw("binary", 600, 1)
    assert not codes(run(rows, reference, given={"data": table_of(reference).info}))
    few = rows.but(inputs=rows.inputs[["home"]])
    assert codes(run(few, few)) == ["reference_overlap"]


@pytest.mark.parametrize("columns", [["home"], ["home", "age"], ["home", "age", "state"]])
def test_rows_that_coincide_because_few_are_possible_are_no_overlap(columns):
    rows, reference = (
        each.but(inputs=each.inputs[columns]) for each in (draw("binary", 2000, seed) for seed in (0, 1))
    )
    found = run(rows, reference)
    assert found.drift.overlapping_rows > 300
    assert not codes(found)


def test_the_profile_shows_no_single_rows_value():
    rows = draw("binary", 30)
    rows = rows.but(inputs=rows.inputs.assign(day=pd.date_range("2020", periods=30))).take([*range(30), 3])
    found = run(rows).profile
    columns = {column.feature: column for column in found.columns}
    assert found.duplicate_rows == 1
    assert columns["x1"].percentiles == tuple(np.sort(rows.inputs.x1)[[4, 15, -5]])
    assert columns["day"].percentiles == ("2020-01-04", "2020-01-15", "2020-01-26")
    assert (columns["gappy"].missing, columns["state"].distinct) == (
        rows.inputs.gappy.isna().sum(),
        rows.inputs.state.nunique(),
    )
    assert columns["home"].top_levels["own"] == (rows.inputs.home == "own").mean()
    assert not columns["state"].top_levels


@pytest.mark.parametrize("as_flag", [float, lambda set_: pd.Categorical(set_, [False, True])])
def test_a_rare_flag_that_is_no_longer_set_is_a_high_finding(as_flag):
    def rows(seed, share):
        set_ = np.random.default_rng(seed).random(3000) < share
        flag = set_.astype(float) if as_flag is float else as_flag(set_)
        return draw("binary", 3000, seed, alter=lambda inputs, _: inputs.assign(flag=flag))

    def found(share):
        findings = run(rows(1, share), rows(2, 0.02)).findings
        return [(each.code, each.severity) for each in findings if each.subject == "flag"]

    assert (found(0), found(0.02)) == ([("input_drift", "high")], [])
