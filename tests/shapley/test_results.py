"""What the card keeps: sample cases, points, and the Explanation."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.svm import LinearSVC

from reportgen.common.errors import DataError
from tests.shapley.support import encoded, explain, job, numbers, outcome, people, shap


def rows_by_reason(found):
    return {case.why: case.row for case in found.samples}


def first_input(rows):
    return rows.x0


@pytest.fixture(scope="module")
def staff():
    frame, y = people()
    return encoded(LinearRegression()).fit(frame, y), frame, y


def test_default_cases_of_a_regression():
    frame = pd.DataFrame({"x0": np.arange(11.0)})
    y = frame.x0.to_numpy() + 3.0 * (frame.x0 == 2)
    found = explain(first_input, frame, y.where(frame.x0 != 7).to_numpy())
    assert list(rows_by_reason(found).items()) == [
        ("typical", 5),
        ("highest", 10),
        ("lowest", 0),
        ("most_wrong", 2),
    ]
    assert (found.samples[3].prediction, found.samples[3].observed) == (2, 5)
    assert "most_wrong" not in rows_by_reason(explain(first_input, frame))
    assert rows_by_reason(explain(first_input, frame, weight=1.0 + 20 * (frame.x0 == 8)))["typical"] == 8


def test_cases_are_distinct_and_a_second_choice_is_stated():
    frame = pd.DataFrame({"x0": np.arange(11.0)})
    found = explain(first_input, frame, frame.x0.to_numpy() * 1.5)
    assert rows_by_reason(found) == {"typical": 5, "highest": 10, "lowest": 0, "most_wrong": 9}
    assert "highest prediction is also the most wrong" in found.notes[-1]
    assert len(explain(first_input, frame.head(2), np.zeros(2)).samples) == 2


def test_most_wrong_allows_for_exposure():
    frame = numbers(40)
    model = PoissonRegressor().fit(frame, np.exp(frame.x0))
    exposure = np.where(np.arange(40) == 3, 100.0, 1.0)
    row = int(np.argsort(frame.x0.to_numpy())[12])
    y = (model.predict(frame) * exposure).round() + 4 * (np.arange(40) == row)
    cases = explain(model, frame, y, exposure=exposure).samples
    assert (cases[3].row, cases[3].exposure) == (row, 1)


@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_most_wrong_of_a_binary_model(kind, positive):
    frame = numbers(50)
    model = kind().fit(frame, outcome(frame, "binary"))
    y = model.predict(frame)
    row = int(np.argsort(model.decision_function(frame))[3])
    y[row] = "yes"
    case = explain(model, frame, y, positive_class=positive).samples[3]
    assert (case.row, case.output, case.observed, case.decision) == (row, positive, "yes", "no")


def test_multiclass_cases_have_every_class_and_follow_confidence():
    frame = numbers(90)
    y = outcome(frame, "multiclass")
    model = LogisticRegression().fit(frame, y)
    found, probabilities = explain(model, frame, y), model.predict_proba(frame)
    rows = rows_by_reason(found)
    assert (rows["highest"], rows["lowest"]) == (probabilities.max(1).argmax(), probabilities.max(1).argmin())
    assert rows["most_wrong"] == probabilities[np.arange(90), y].argmin()
    assert [case.output for case in found.samples] == ["0", "1", "2"] * 4
    np.testing.assert_allclose(
        [case.prediction for case in found.samples], probabilities[list(rows.values())].ravel()
    )


def test_named_cases_show_raw_values_and_gaps(staff):
    model, frame, y = staff
    found = explain(model, frame, y, samples={"rows": [7, 9, 7]}, shap={"rows": 3})
    assert [(case.row, case.why) for case in found.samples] == [(7, "named"), (9, "named")]
    assert found.samples[0].values == frame.iloc[7].to_dict() | {"job": None}
    assert found.samples[1].values["income"] is None
    assert found.samples[0].prediction == pytest.approx(model.predict(frame)[7])
    sizes = np.abs(list(found.samples[0].contributions.values()))
    assert sorted(sizes, reverse=True) == list(sizes)
    assert explain(model, frame, samples={"rows": []}).samples == []
    with pytest.raises(DataError, match="80"):
        job(model, frame, samples={"rows": [80]}).check_request()


def test_dates_and_long_text_are_stored_as_short_text():
    frame = pd.DataFrame({"when": pd.to_datetime(["2024-03-01", None]), "note": ["a" * 5000, "b"]})
    found = explain(lambda rows: rows.note.astype(str).str.len() * 1.0, frame, samples={"rows": [0, 1]})
    assert found.samples[0].values == {"when": "2024-03-01", "note": "a" * 199 + "…"}
    assert found.samples[1].values == {"when": None, "note": "b"}


def test_redaction(staff):
    model, frame, y = staff
    cases = explain(lambda rows: rows.sum(axis=1), numbers(200), np.zeros(200), redact=True).samples
    assert {(len(case.values), case.observed, len(case.contributions)) for case in cases} == {(0, None, 1)}
    cases = explain(model, frame, y, redact=["age"]).samples
    assert cases and all("age" not in case.values and case.observed == y[case.row] for case in cases)


def test_points_are_capped_sorted_and_pooled():
    frame = numbers(900, 20).assign(x1=np.where(np.arange(900) < 2, "rare", "common"))
    slopes = np.arange(20.0)
    model = LinearRegression().fit(numbers(900, 20), numbers(900, 20) @ slopes)
    summary = explain(
        lambda rows: model.predict(rows.assign(x1=rows.x1 == "rare")),
        frame,
        features=["x1"],
        shap={"rows": 900},
    ).summaries[0]
    assert [points.feature for points in summary.points] == [*list(summary.importance)[:12], "x1"]
    for points in summary.points:
        assert len(points.values) == 500
        assert list(zip(points.bin, points.values, strict=True)) == sorted(
            zip(points.bin, points.values, strict=True)
        )
        assert np.mean(np.abs(points.values)) == pytest.approx(
            summary.importance[points.feature], 0.03, 0.003
        )
    assert [bin.label for bin in summary.points[-1].bins] == ["common", "other"]
    assert "rare" not in summary.model_dump_json()


def test_bin_means_are_weighted_means_of_the_rows(staff):
    model, frame, _ = staff
    weights = np.arange(1.0, 81.0)
    found = explain(encoded(LinearRegression()).fit(frame, frame.age), frame, weight=weights)
    points, centred = found.summaries[0].points[0], frame.age - np.average(frame.age, weights=weights)
    young = frame.age < points.bins[0].high
    assert points.bin_means[0] == pytest.approx(np.average(centred[young], weights=weights[young]))
    jobs = next(points for points in explain(model, frame).summaries[0].points if points.feature == "job")
    assert jobs.bins[-1].kind == "missing"


def test_thirty_classes_stay_small():
    frame = numbers(1000, 30)
    model = LogisticRegression().fit(frame, frame.to_numpy().argmax(axis=1))
    found = explain(model, frame)
    assert len(json.dumps([part.model_dump() for part in found.summaries + found.samples])) < 1_500_000


def test_the_explanation_is_in_raw_features(staff):
    model, frame, _ = staff
    explanation = explain(model, frame).explanation()
    rows = frame.iloc[explanation.instance_names]
    assert explanation.feature_names == list(frame)
    np.testing.assert_allclose(explanation.base_values + explanation.values.sum(1), model.predict(rows))
    assert list(explanation[:, "town"].data) == list(rows.town)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # shap's plots lag behind matplotlib and NumPy
@pytest.mark.parametrize("classes", [2, 3])
def test_shaps_own_plots_accept_the_explanation(classes):
    import matplotlib
    import matplotlib.pyplot as plt  # noqa: TID251

    matplotlib.use("Agg")
    frame, y = people()
    model = encoded(RandomForestClassifier(3)).fit(
        frame, pd.qcut(y + np.arange(80) / 1e6, classes, labels=False)
    )
    explanation = explain(model, frame).explanation()
    one = explanation if classes == 2 else explanation[:, :, "1"]
    drawings = [(plot, one) for plot in (shap.plots.beeswarm, shap.plots.bar, shap.plots.heatmap)]
    drawings += [(shap.plots.waterfall, one[0]), (shap.plots.bar, one[0])]
    drawings += [(shap.plots.scatter, one[:, name]) for name in frame]
    for plot, shown in drawings:
        plot(shown, show=False)
        assert plt.gcf().axes
        plt.close("all")
    assert shap.plots.force(one[0]).html()
