"""What a reader can work out from card.json, knowing which group every row is in."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from tests.audit.cases import draw, run

N = 400


def card_of(rows, **keys):
    return json.loads(run(rows, groups=list(rows.groups), favourable="high", **keys).model_dump_json())


def people(seed=0, **columns):
    groups = pd.DataFrame({name: pd.Categorical(values) for name, values in columns.items()})
    return draw("regression", len(groups), seed).but(groups=groups)


def members(rows, breakdown):
    """Each group's rows, from its name."""
    found = []
    for group in breakdown["groups"]:
        held = np.ones(len(rows.y), bool)
        for name, level in zip(breakdown["columns"], group["levels"], strict=True):
            column, named = rows.groups[name], level.split(" or ")
            is_rare = column.map(column.value_counts()).astype(int) < 5
            held &= (column.isin(named) | (is_rare & ("other" in named))).to_numpy()
        is_rest = group["levels"] == ["other", "other"]
        found.append(~np.any(found, axis=0) if is_rest and found else held)
    return found


def isolated(card, rows, metric):
    """A set of up to four rows whose sum follows from the figures, by trying every such set."""
    counted = np.ones(len(rows.y), bool) if rows.unscored is None else ~rows.unscored
    if metric == "mean_observed":
        counted &= ~np.isnan(rows.y)
    sets = [counted]
    for breakdown in card["groups"]:
        for group, held in zip(breakdown["groups"], members(rows, breakdown), strict=True):
            if (figure := group["metrics"][metric])["value"] is not None:
                sets.append(held & counted)
                assert figure["rows"] == sets[-1].sum()
                assert metric != "mean_observed" or figure["value"] == pytest.approx(rows.y[sets[-1]].mean())
    cells, sizes = np.unique(np.transpose(sets)[counted], axis=0, return_counts=True)
    rank = np.linalg.matrix_rank(cells)
    for count in range(1, 5):
        for chosen in map(list, combinations(np.flatnonzero(sizes <= 5 - count), count)):
            if sizes[chosen].sum() < 5 and np.linalg.matrix_rank(np.delete(cells, chosen, axis=0)) < rank:
                return sizes[chosen].tolist()
    return None


def remainder(card, breakdown=0):
    """The rows and the mean of the total minus the groups."""
    total = card["performance"]["metrics"]["mean_observed"]
    figures = [group["metrics"]["mean_observed"] for group in card["groups"][breakdown]["groups"]]
    shown = [figure for figure in figures if figure["value"] is not None]
    rest = total["value"] * total["rows"] - sum(figure["value"] * figure["rows"] for figure in shown)
    return total["rows"] - sum(figure["rows"] for figure in shown), rest


def names(card, breakdown=0):
    return [group["levels"][0] for group in card["groups"][breakdown]["groups"]]


def test_one_person_is_pooled_with_the_largest_group():
    card = card_of(people(sex=["f"] * 150 + ["m"] * 249 + ["x"]))
    assert remainder(card) == (0, pytest.approx(0, abs=1e-8))
    assert names(card) == ["f", "m or other"]
    assert [group["rows_pooled"] for group in card["groups"][0]["groups"]] == [0, 1]
    assert any("too small to judge is pooled" in doubt["text"] for doubt in card["doubts"])


def test_a_remainder_of_five_costs_no_group_its_name_or_figures():
    # Both remainders hold the last row, which makes neither any smaller.
    sex, tenure = ["f", "m"] * 200 + ["x"] * 5, ["z"] * 4 + ["own"] * 200 + ["rent"] * 200 + ["z"]
    card = card_of(people(sex=sex, tenure=tenure))
    assert (names(card), remainder(card)[0], remainder(card, 1)[0]) == (["f", "m", "x"], 5, 5)


def test_a_hidden_group_does_not_count_its_outcomes():
    rows = draw("binary", N)
    rows = rows.but(groups=pd.DataFrame({"sex": pd.Categorical(["f"] * 391 + ["x"] * 7 + ["Al", "Bo"])}))
    _, *hidden = run(rows, groups="sex").groups[0].groups
    assert [{figure.rows for figure in group.metrics.values()} for group in hidden] == [{7}, {2}]


@pytest.mark.parametrize(("size", "expected"), [(10, ["f or x", "m"]), (60, ["f", "m", "x"])])
def test_one_labelled_row_of_a_larger_group_stays_hidden(size, expected):
    rows = people(sex=["f"] * 200 + ["m"] * 100 + ["x"] * size)
    rows.y[301:] = np.nan
    card = card_of(rows)
    assert names(card) == expected
    assert isolated(card, rows, "mean_observed") is None
    assert all(group["metrics"]["selection_rate"]["value"] for group in card["groups"][0]["groups"])


def test_two_columns_that_differ_in_one_row():
    sex = ["f"] * 200 + ["m"] * 200
    rows = people(sex=sex, gender=["m", *sex[1:]])
    card = card_of(rows, checks=[{"metric": "mae", "scope": "worst_group", "max": 9, "group": "gender"}])
    assert isolated(card, rows, "mean_observed") is None
    assert [bool(group["withheld"]) for each in card["groups"][:2] for group in each["groups"]] == [
        0,
        0,
        1,
        1,
    ]
    assert card["checks"][0]["status"] == "error"


def test_a_heavy_row_and_one_customer_count_as_one_person():
    rows = people(sex=["f"] * 200 + ["m"] * 180 + ["x"] * 20)
    entities = np.minimum(np.arange(N), 380).astype(np.int32)
    weights = np.where((np.arange(N) < 380) | (np.arange(N) == N - 1), 1.0, 1e-4)
    assert names(card_of(rows)) == ["f", "m", "x"]
    assert names(card_of(rows.but(entities=entities))) == ["f or x", "m"]
    assert names(card_of(rows.but(weights=weights))) == ["f or x", "m"]


def test_one_customer_alone_in_a_crossing_stays_hidden_across_other_columns():
    sex, tenure = ["f"] * 200 + ["m"] * 212, ["own", "rent"] * 100 + ["own"] * 200 + ["rent"] * 12
    rows = people(month=[f"m{i % 6}" for i in range(412)], sex=sex, tenure=tenure)
    card = card_of(rows.but(entities=np.minimum(np.arange(412), 400).astype(np.int32)))
    assert card["groups"][-1]["columns"] == ["sex", "tenure"]
    assert {group["metrics"]["mae"]["value"] for group in card["groups"][-1]["groups"]} == {None}


@pytest.mark.parametrize("seed", range(25))
def test_no_sum_of_figures_rests_on_a_few_rows(seed):
    rng = np.random.default_rng(seed)
    first = rng.choice(list("abcde"), N, p=[0.5, 0.3, 0.18, 0.015, 0.005])
    second = rng.choice(list("uvw"), N, p=[0.6, 0.39, 0.01])
    # Nearly a function of the other two, which only all three columns together show.
    third = np.where(np.isin(first, ["a", "b"]) & (second == "u") ^ (rng.random(N) < 0.004), "p", "q")
    rows = people(seed, first=first, second=second, third=third)
    if seed % 2:
        rows.y[(rng.random(N) < 0.97) & np.isin(first, ["c", "d"])] = np.nan
        rows = rows.but(unscored=(rng.random(N) < 0.5) & (second == "w"))
    card = card_of(rows)
    assert isolated(card, rows, "mean_observed") is None
    assert isolated(card, rows, "selection_rate") is None
    assert any(group["metrics"]["mae"]["value"] for group in card["groups"][0]["groups"])


def test_the_fit_along_an_input_does_not_give_the_person_back():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"years": rng.uniform(0, 30, N), "gender": ["f", "m"] * 199 + ["f", "x"]})
    data["salary"] = rng.normal(50_000 + 100 * data.years, 8000)
    encoder = make_column_transformer((OneHotEncoder(), ["gender"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression()).fit(data[["years", "gender"]], data.salary)
    for groups in ([], ["gender"]):
        card = reportgen.analyze(model, data, "salary", groups=groups, interactions={"top": 0}, jobs=1)
        fits = {fit["feature"]: fit["observed"] for fit in json.loads(card.card_json)["fits"]}
        assert len(fits["gender"]) == 2
        assert 5 <= N - sum(figure["rows"] for figure in fits["gender"]) <= 11
