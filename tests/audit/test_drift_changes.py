"""Drift is found when it is real, and only then."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.audit.cases import draw, importance, run
from tests.audit.drift_cases import COLUMNS, SIZES, compare, false_alarms, measure, rows_of
from tests.audit.test_bins import SHAPES


def pair(kind, n=3000, seed=0):
    rng = np.random.default_rng(seed)
    return COLUMNS[kind](rng, n), COLUMNS[kind](rng, n)


def part(values, share, instead):
    return np.where(np.arange(len(values)) < share * len(values), instead, values)


def textbook(before, after):
    return ((after - before) * np.log(after / before)).sum()


HARMLESS = {
    "float32": lambda x: x.astype(np.float32).astype(float),
    "1% up": lambda x: x * 1.01,
    "1% down": lambda x: x * 0.99,
    "1% up, in cents": lambda x: (x * 1.01).round(2),
    "one decimal": lambda x: x.round(1),
    "whole": lambda x: x.round(),
}


@pytest.mark.parametrize("change", HARMLESS)
@pytest.mark.parametrize(
    "kind", ["centred", "age", "count", "flag", "rate card", "close rates", "limits", "hours", "capped"]
)
def test_a_harmless_change_on_either_side_is_stable(kind, change):
    first, second = pair(kind)
    sides = [
        rows_of({"x": x}, expit((x - first.mean()) / first.std())) for x in (HARMLESS[change](first), second)
    ]
    for rows, reference in (sides, sides[::-1]):
        drift, found = measure(rows, reference)
        assert (drift.inputs[0].status, drift.scores[0].status, found) == ("stable", "stable", [])


def test_an_indexation_that_passes_the_next_value_is_undone_exactly():
    rng = np.random.default_rng(0)
    after, before = (rng.integers(20, 200, 2000) * 5.0 for _ in "ab")
    after, before = (np.where(rng.random(2000) < 0.3, 600, x) for x in (after, before))
    assert compare(after * 1.01, before)[0].shares == compare(after, before)[0].shares


@pytest.mark.parametrize(("change", "approximate"), [("float32", False), ("1% up", True)])
def test_a_real_change_in_shares_keeps_its_size_beside_a_harmless_one(change, approximate):
    values = [4.9, 7.9, 12.9]
    after, before = np.repeat(values, [200, 300, 500]), np.repeat(values, [500, 300, 200])
    shift, found = compare(HARMLESS[change](after), before)
    assert shift.psi.value == pytest.approx(textbook(np.array([0.5, 0.3, 0.2]), np.array([0.2, 0.3, 0.5])))
    assert [bin.label for bin in shift.bins] == ["4.9", "7.9", "12.9"]
    assert shift.approximate == ("count as the same" in found[0].detail) == approximate


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("count", lambda x: x + 1),
        ("count", lambda x: x + 0.4),
        ("count", lambda x: part(x, 0.3, 1.37)),
        ("year", lambda x: x + 1),
        ("flag", lambda x: x * 100),
        ("flag", lambda x: 1 - x),
        ("rate card", lambda x: x + 1),
        ("mostly zero", lambda x: np.where(x == 0, -1, x)),
        ("mostly zero", lambda x: np.where(x == 0, 1, x)),
        ("mostly zero", np.zeros_like),
        ("hours", lambda x: np.where(x == 40, 37.5, x)),
        ("limits", lambda x: x * 2),
        ("limits", lambda x: np.full_like(x, 50_500)),
        ("gappy", np.round),
    ],
)
def test_a_real_move_of_a_lumpy_column_is_large(kind, change):
    after, before = pair(kind)
    assert compare(change(after), before)[0].status == "large"


@pytest.mark.parametrize(
    ("before", "after"),
    [([101, 102, 201], [101, 101, 201]), ([1, 2, 5, 999], [1, 2, 6, 999]), ([2020], [2021])],
)
def test_a_code_that_gives_way_to_the_next_is_drift(before, after):
    assert compare(np.tile(after, 300) * 1.0, np.tile(before, 300) * 1.0)[0].status == "large"


def test_a_flag_that_was_too_rare_for_a_bin_still_drifts():
    shift, _ = compare(part(np.zeros(500), 0.4, 1), part(np.zeros(2000), 0.001, 1))
    assert (shift.status, shift.shares) == ("large", [0.6, 0.4])


@pytest.mark.parametrize("kind", ["normal", "amount"])
def test_a_continuous_column_has_the_index_of_the_references_deciles(kind):
    after, before = pair(kind, 20_000)
    after = after + before.std() / 4
    edges = np.quantile(before, np.arange(1, 10) / 10)
    old, new = (np.bincount(np.digitize(x, edges), minlength=10).clip(0.5) / len(x) for x in (before, after))
    shift, _ = compare(after, before)
    assert shift.psi.value == pytest.approx(textbook(old, new), rel=0.05)
    assert not shift.approximate


def test_labels_of_whole_numbers_stay_true_when_the_data_has_fractions():
    after, before = (ages - 18 for ages in pair("age"))
    shift, _ = compare(part(after, 0.2, after + 0.5), before)
    assert all("<" in bin.label for bin in shift.bins[1:-1])


def test_any_column_against_any_other_gives_bins_that_hold_what_they_say():
    odd = {"blank": np.nan, "constant": 7.0, "huge": 1e300}
    shapes = [*SHAPES.values(), *(lambda _, n, v=value: np.full(n, v) for value in odd.values())]
    rng = np.random.default_rng(0)
    for first, second in rng.integers(0, len(shapes), (150, 2)):
        after, before = (pd.Series(shapes[at](rng, rng.choice([1, 12, 400]))) for at in (first, second))
        if after.dtype.kind != before.dtype.kind:
            after = pd.Series(shapes[second](rng, len(after)))
        shift, _ = compare(after, before)
        for column, shares in ((after, shift.shares), (before, shift.reference_shares)):
            for bin, share in zip([] if shift.approximate else shift.bins, shares, strict=False):
                if bin.kind == "level":
                    assert share == pytest.approx((column == bin.level).mean())
                elif bin.kind == "range":
                    held = column.notna() & (bin.high is None or column < bin.high)
                    if bin.low is not None:
                        held &= column > bin.low if bin.label.startswith((">", "a")) else column >= bin.low
                    assert share == pytest.approx(held.mean()), (first, second, bin)


def shops(seed, n, low, high):
    return pd.Categorical((np.random.default_rng(seed).integers(low, high, n) * 7919 % 10_007).astype(str))


@pytest.mark.parametrize(("n", "m"), [(2000, 2000), (500, 20_000), (20_000, 500)])
def test_losing_or_replacing_half_of_many_levels_is_drift(n, m):
    statuses = [
        compare(shops(0, n, *held), shops(1, m, 0, 1000))[0].status
        for held in [(0, 1000), (500, 1000), (500, 1500)]
    ]
    assert statuses == ["stable", "large", "large"]


def test_the_share_of_lost_levels_is_told():
    before = shops(1, 20_000, 0, 1000)
    shift, found = compare(shops(0, 20_000, 500, 1000), before)
    lost = [bin.label for bin in shift.bins].index("other, now rarer")
    assert (shift.reference_shares[lost], shift.shares[lost]) == pytest.approx((0.5, 0), abs=0.03)
    assert "less common values that have become" in found[0].detail


def test_later_dates_read_as_dates():
    after, before = pair("day")
    shift, found = compare(after + pd.Timedelta(days=3000), before)
    last = shift.bins[-1]
    assert shift.reference_shares[-1] == (before >= last.low).mean()
    assert f"where it is {last.low} or later went from" in found[0].detail
    assert "Later data has later dates" in found[0].next_step


def test_a_time_of_day_on_one_side_is_no_drift():
    rng = np.random.default_rng(0)
    after, before = (
        pd.to_datetime(rng.choice(["2024-01-31", "2024-02-29", "2024-03-31"], 900)) for _ in "ab"
    )
    after += pd.to_timedelta(rng.integers(0, 86_400, 900), "s")
    assert compare(after, before)[0].status == compare(before, after)[0].status == "stable"


def test_rows_without_a_score_count_for_the_inputs_and_the_score():
    rows, lost = draw("binary", 2000), np.arange(2000) < 900
    home = rows.inputs.home.cat.add_categories("van").mask(lost, "van")
    rows = rows.but(inputs=rows.inputs.assign(home=home), unscored=lost)
    checks = [{"metric": "psi", "feature": "home", "max": 0.1}, {"metric": "score_psi", "max": 0.1}]
    for data, reference in [(rows, draw("binary", 2000, 1)), (draw("binary", 2000, 1), rows)]:
        found = run(data, reference, checks=checks)
        score = found.drift.scores[0]
        assert [check.status for check in found.checks] == ["failed", "failed"]
        assert (score.bins[-1].label, score.shares[-1] + score.reference_shares[-1]) == ("no score", 0.45)


@pytest.mark.parametrize(
    ("kind", "dead"),
    [
        ("normal", np.zeros(3000)),
        ("normal", np.full(3000, np.nan)),
        ("few levels", pd.Categorical(["?"] * 3000)),
    ],
)
def test_a_dead_input_is_as_grave_as_it_was_important(kind, dead):
    for was, severity in ((0.7, "high"), (0.001, "low")):
        shap = importance(x=0, y=1)[0].model_copy(update={"reference_importance": {"x": was, "y": 1 - was}})
        _, found = compare(dead, pair(kind)[1], given={"shap": [shap]})
        assert (found[0].code, found[0].severity) == ("input_drift", severity)
        assert f"{was:.1%} of the model's importance on the reference, and 0% on this data" in found[0].detail
        assert all((each.severity == "high") == (was > 0.1) for each in found)


@pytest.mark.parametrize(
    ("kind", "change", "told"),
    [
        ("normal", lambda x: part(x, 0.08, 651.5), "240 rows (8.0%) have the value 651.5, against 0%"),
        ("normal", lambda x: part(x, 0.03, x * 100), "90 rows (3.0%) lie far outside"),
        ("amount", lambda x: part(x, 0.03, x / 1e4), "90 rows (3.0%) lie far outside"),
        ("amount", lambda x: part(x, 0.03, np.inf), "90 rows (3.0%) lie far outside"),
    ],
)
def test_damage_too_small_for_the_index_is_a_finding(kind, change, told):
    after, before = pair(kind)
    shift, found = compare(change(after), before)
    assert shift.status == "stable"
    assert [told in each.detail for each in found] == [True]


def test_gaps_that_have_multiplied_are_a_finding():
    after, before = pair("normal")
    shift, found = compare(part(after, 0.06, np.nan), part(before, 0.02, np.nan))
    assert (shift.status, [each.code for each in found]) == ("stable", ["new_gaps"])
    assert found[0].detail == "180 rows (6.0%) have no value, against 2.0% of the reference."


def test_new_values_of_a_redacted_input_are_not_named():
    levels, numbers = pair("few levels"), pair("normal")
    rows = rows_of(
        {"a": pd.Categorical(part(levels[0].astype(str), 0.3, "secret")), "b": part(numbers[0], 0.3, 31337)}
    )
    shown, hidden = (
        measure(rows, rows_of({"a": levels[1], "b": numbers[1]}), redact=redact) for redact in (False, True)
    )
    for value in ("secret", "31,337"):
        assert value in repr(shown)
        assert value not in repr(hidden)
    assert [shift.psi for shift in shown[0].inputs] == [shift.psi for shift in hidden[0].inputs]


def test_one_entitys_value_is_not_named_however_many_rows_it_has():
    entities = np.repeat(np.arange(50, dtype=np.int32), [300] + [12] * 49)
    inputs = {
        "a": pd.Categorical(np.where(entities, "usual", "Ann")),
        "b": np.where(entities, entities % 3, 4321.0),
    }
    rows = rows_of(inputs, entities=entities)
    text = repr(measure(rows, rows))
    assert not any(value in text for value in ("Ann", "4321", "4,321"))


def test_repeating_every_entitys_row_adds_no_evidence():
    after, before = pair("normal", 120)
    entities = np.repeat(np.arange(120, dtype=np.int32), 12)
    once = compare(after, before)[0]
    drift, found = measure(*(rows_of({"x": x[entities]}, entities=entities) for x in (after, before)))
    assert (drift.inputs[0].status, found) == ("insufficient", [])
    assert drift.inputs[0].noise == pytest.approx(once.noise, rel=0.15)


def test_an_entitys_own_repeats_do_not_hide_shared_rows():
    entities = np.repeat(np.arange(300, dtype=np.int32), 4)
    rows = draw("binary", 500)
    data, reference = (rows.take(entities + start).but(entities=entities) for start in (0, 200))
    found = run(data, reference, out_of_sample=False)
    assert (found.drift.overlapping_rows, found.drift.chance_overlap) == (400, 0)
    assert "reference_overlap" in [finding.code for finding in found.findings]


@pytest.mark.slow
def test_sound_runs_seldom_have_a_drift_finding():
    alarms = [alarm for n, m, repeats in SIZES for alarm in false_alarms(n, m, 50, repeats=repeats)]
    assert len(alarms) <= 0.02 * 50 * len(SIZES), alarms
