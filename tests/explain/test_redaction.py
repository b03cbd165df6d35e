"""Someone holds card.json, and does the arithmetic."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import reportgen
from reportgen.topics.samples.result import POOLED
from reportgen.writers.tables import csv_files

RICHEST = 987_654
NUMBERS = ["income", "age", "debt", "rent", "pets"]


@cache
def patients(rows=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "hiv": rng.choice(["negative", "positive"], rows, p=[0.85, 0.15]),
            "income": rng.lognormal(10.5, 0.4, rows).round(),
            "age": rng.integers(20, 70, rows),
            **{name: rng.normal(size=rows) for name in NUMBERS[2:]},
        }
    )
    risk = 1.5 * (frame.hiv == "positive") - frame.income / 30_000 + frame.age / 30 + frame.debt
    y = rng.random(rows) < expit(risk + 0.5 * frame.rent + 0.2 * frame.pets - 1)
    encoder = make_column_transformer((OneHotEncoder(), ["hiv"]), (StandardScaler(), NUMBERS))
    model = make_pipeline(encoder, LogisticRegression()).fit(frame, y)
    frame.loc[0, "income"] = RICHEST
    return model, frame, y


def stored(*given, **keys):
    return json.loads(reportgen.analyze(*given, jobs=1, **keys).card_json)


def points_of(card, name):
    return next(points for points in card["shap"][0]["points"] if points["feature"] == name)


def read_off(card, name, contributions):
    """The values that give these contributions, by the line through the plotted means."""
    points = points_of(card, name)
    slope, intercept = np.polyfit(points["centres"][2:-2], points["bin_means"][2:-2], 1)
    return (np.asarray(contributions) - intercept) / slope


def remainder(case):
    """The prediction, less every contribution whose input's value is shown."""
    known = sum(size for name, size in case["contributions"].items() if name in case["values"])
    return logit(case["prediction"]) - case["base_value"] - known


def many_cases(redact):
    """Fifty cases. A named row that stands out would take all the others with it, so these are middling."""
    model, frame, y = patients()
    rows = frame.index[np.abs(model.decision_function(frame) + 0.5) < 0.8]
    rows = [row for row in rows if frame.income[row] < 70_000][:50]
    card = stored(model, frame, y, redact=redact, samples={"rows": rows})
    assert len(card["samples"]) == 50
    return card, frame.loc[rows]


def test_the_arithmetic_works_where_nothing_is_redacted():
    card, truth = many_cases(False)
    found = read_off(card, "age", [case["contributions"]["age"] for case in card["samples"]])
    assert np.abs(found - truth.age).max() < 1


@pytest.mark.parametrize("redact", [True, ["age"], ["age", "income"]])
def test_a_number_does_not_follow_from_the_remainder(redact):
    card, truth = many_cases(redact)
    assert all("age" not in {*case["contributions"], *case["values"]} for case in card["samples"])
    found = read_off(card, "age", list(map(remainder, card["samples"])))
    assert np.median(np.abs(found - truth.age)) > 5


def test_a_category_does_not_follow_from_the_remainder_and_other_inputs_still_show():
    model, frame, _ = patients()
    right = []
    for row in frame.index[frame.hiv == "positive"][1:7].union(frame.index[1:13]):
        card = stored(model, frame, redact=["hiv"], samples={"rows": [row]}, features=["hiv"])
        hiv = points_of(card, "hiv")
        for case in card["samples"]:
            assert len(case["values"]) >= 3 and "hiv" in case["pooled"]
            misses = np.abs(np.subtract(hiv["bin_means"], remainder(case)))
            right.append(hiv["bins"][misses.argmin()]["label"] == frame.hiv[row])
            own = model.decision_function(frame.loc[[row]])[0]
            total = case["base_value"] + sum(case["contributions"].values())
            assert total == pytest.approx(logit(case["prediction"]))
            assert 0 < abs(total - own) <= case["rounded_to"] / 2
    assert len(right) > 10 and np.mean(right) < 0.85  # which "negative" for everyone would score


@pytest.mark.parametrize("redact", [True, ["income"]])
def test_nothing_gives_back_the_richest(redact):
    card = reportgen.analyze(*patients(), redact=redact)
    found = json.loads(card.card_json)
    assert found["samples"] and 0 not in [case["row"] for case in found["samples"]]
    assert "from whose figures a redacted value could be worked out" in card.html()
    assert read_off(found, "income", points_of(found, "income")["values"]).max() < RICHEST / 5
    assert not any(effect["curves"] for effect in found["effects"] if effect["feature"] != "income")
    (grid,) = (effect["grid"] for effect in found["effects"] if effect["feature"] == "income")
    assert len(grid) > 15 and not {*grid, *points_of(found, "income")["centres"]} & set(patients()[1].income)
    table = csv_files(card.results)["tables/samples.csv"].decode()
    assert POOLED in table and ",income," not in table


def test_a_top_score_that_only_one_level_reaches_is_not_shown():
    model, frame, _ = patients()
    calm = frame.assign(debt=frame.debt / 3, income=frame.income.clip(upper=60_000))
    highest = model.decision_function(calm).argmax()
    assert calm.hiv[highest] == "positive"
    assert highest not in [case["row"] for case in stored(model, calm, redact=True)["samples"]]


def test_an_input_whose_contribution_depends_on_a_redacted_one_is_hidden_with_it():
    frame = patients()[1][:200]

    def model(rows):
        return rows.pets * (rows.hiv == "positive") + 3 * rows.debt + rows.rent

    card = stored(model, frame[["hiv", "pets", "debt", "rent"]], redact=["hiv"])
    assert card["samples"][0]["pooled"][:2] == ["hiv", "pets"]
    assert [each["feature"] for each in card["shap"][0]["points"] if not each["averaged"]] == ["debt", "rent"]


def test_there_is_no_case_where_the_prediction_alone_tells():
    frame = patients()[1][["age"]]
    assert stored(LinearRegression().fit(frame, frame.age), frame, redact=True)["samples"] == []


def test_the_classes_together_do_not_tell():
    frame = patients()[1][NUMBERS[1:]]
    grade = np.column_stack([frame.age / 15 - 3, frame.debt, frame.rent, frame.pets]).argmax(axis=1)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(frame, grade)
    # Four classes give three equations, so fewer than four unknowns could be solved for.
    assert all(len(case["pooled"]) == 4 for case in stored(model, frame, redact=["age"])["samples"])


def test_a_grid_does_not_end_on_one_customer_with_many_rows():
    rng = np.random.default_rng(0)
    incomes = np.sort(rng.lognormal(10, 1, 40).round())
    frame = pd.DataFrame(
        {"who": np.arange(480) // 12, "income": incomes.repeat(12), "b": rng.normal(size=480)}
    )
    model = LinearRegression().fit(frame[["income", "b"]], frame.income / 1e4 + frame.b)
    card = stored(model, frame, entity="who", redact=["income"])
    (effect,) = (effect for effect in card["effects"] if effect["feature"] == "income")
    assert incomes[3] < min(effect["grid"]) and max(effect["grid"]) < incomes[-4]
    assert not set(effect["grid"]) & set(incomes)
    assert str(int(incomes[-1])) not in json.dumps([effect, card["shap"]])
