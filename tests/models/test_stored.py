"""A column of stored predictions gives the figures of the model that made them."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.product.project import run


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"a": rng.normal(size=3000), "b": rng.normal(size=3000), "g": rng.choice(list("xy"), 3000)}
    )
    rows["y"] = (rows.a + rows.b / 2 + rng.logistic(size=3000) > 1.5).astype(int)
    rows["on"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 365, 3000), unit="D")
    model = LogisticRegression().fit(rows[["a", "b"]], rows.y)
    points = (560 - 40 * model.decision_function(rows[["a", "b"]])).round()
    return model, rows.assign(pd=model.predict_proba(rows[["a", "b"]])[:, 1], points=points)


EVERYTHING = {"groups": ["g"], "date": "on", "every": "quarter", "outcome": {"favourable": 0}}


def test_probabilities_give_the_models_own_figures(case):
    model, rows = case
    keys = EVERYTHING | {"reference": rows.assign(a=rows.a + 1), "grades": {"cuts": [0.1, 0.3]}}
    live = reportgen.analyze(model, rows, "y", **keys).results
    card = reportgen.analyze(None, rows, "y", column="pd", inputs=["a", "b"], **keys)
    stored = card.results
    for name, metric in live.performance.metrics.items():
        assert stored.performance.metrics[name].value == pytest.approx(metric.value)
    assert [each.events for each in stored.grades] == [each.events for each in live.grades]
    assert [each.psi.value for each in stored.drift.inputs] == pytest.approx(
        [each.psi.value for each in live.drift.inputs]
    )
    assert len(stored.periods) == 4 and not stored.shap and not stored.model.trusted
    assert "No model was run" in card.html()


def test_points_without_a_threshold_are_only_ranked(case):
    _, rows = case
    checks = [
        {"metric": "accuracy", "min": 0},
        {"metric": "disparity", "min": 0},
        {"metric": "brier", "max": 1},
    ]
    card = reportgen.analyze(
        None,
        rows,
        "y",
        column="points",
        reverse=True,
        grades={"cuts": [600, 650]},
        checks=checks,
        **EVERYTHING,
    )
    results = card.results
    assert results.performance.metrics.keys() == {
        "roc_auc",
        "gini",
        "average_precision",
        "ks",
        "mean_observed",
    }
    assert results.performance.metrics["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(rows.y, -rows.points)
    )
    assert [each.rows for each in results.grades] == np.bincount(np.digitize(rows.points, [600, 650]))[
        ::-1
    ].tolist()
    assert {check.status for check in results.checks} == {"error"}
    assert "Gains, from the lowest scores up" in card.html()


def test_a_score_on_the_threshold_goes_with_the_higher_ones(case):
    _, rows = case
    card = reportgen.analyze(None, rows, "y", column="points", reverse=True, threshold=580)
    assert card.results.performance.metrics["recall"].value == pytest.approx(
        metrics.recall_score(rows.y, rows.points < 580)
    )
    assert "at a threshold of 580" in card.html()


def rows_within(label, points):
    ends = [float(each.replace("−", "-").replace(",", "")) for each in re.findall(r"−?\d[\d,.]*", label)]
    low, high = ends[0], ends[-1]
    return {
        "#": points == low,
        "above #": points > low,
        "below #": points < low,
        "# or less": points <= low,
        "# to #": points.between(low, high),
        "># to #": points.between(low, high, "right"),
        "># to <#": points.between(low, high, "neither"),
    }[re.sub(r"−?\d[\d,.]*", "#", label)].sum()


@pytest.mark.parametrize(
    "reshape",
    [lambda points: points, lambda points: points / 7 - 85, lambda points: (points / 7).clip(75, 90)],
    ids=["whole", "around zero", "capped"],
)
def test_the_bands_of_a_reversed_score_hold_the_rows_that_they_name(case, reshape):
    rows = case[1].assign(points=reshape(case[1].points))
    results = reportgen.analyze(None, rows, "y", column="points", reverse=True, reference=rows).results
    bands, shift = results.performance.gains, results.drift.scores[0]
    assert [rows_within(band.scores.label, rows.points) for band in bands] == [band.rows for band in bands]
    assert [rows_within(held.label, rows.points) / len(rows) for held in shift.bins] == pytest.approx(
        shift.shares
    )


def test_a_reversed_score_keeps_its_sign_in_the_text(case):
    rows = case[1]
    card = reportgen.analyze(
        None,
        rows,
        "y",
        column="points",
        reverse=True,
        threshold=580,
        reference=rows[rows.a > 0],
        **EVERYTHING,
    )
    text = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", card.html(), flags=re.DOTALL)
    assert "Counts at a threshold of 580" in text
    assert card.table("thresholds").query("in_use").threshold.tolist() == [580]
    assert not re.findall(r".{30}−[4-7]\d\d.{30}", text)


@pytest.mark.parametrize("is_champion", [True, False])
def test_either_of_two_models_may_be_a_column(case, is_champion):
    model, rows = case
    points = {"column": "points", "reverse": True}
    card = (
        reportgen.analyze(None, rows, "y", challenger=model, **points)
        if is_champion
        else reportgen.analyze(model, rows, "y", challenger=points)
    )
    found = card.results.challenger
    assert found.ranking_only and abs(found.metrics["roc_auc"].difference.value) < 1e-3
    assert "that needs both models" in card.html()


def test_amounts_and_rows_without_a_score(case):
    _, rows = case
    card = reportgen.analyze(None, rows.assign(b=rows.b.mask(rows.index < 30)), "a", column="b")
    assert card.results.data.rows_unscored == 30
    assert card.results.performance.metrics["mae"].value == pytest.approx((rows.a - rows.b)[30:].abs().mean())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: rows.assign(y=rows.y.map({0: "good", 1: "bad"})), 'positive_class: "bad"'),
        (lambda rows: rows.assign(y=rows.y + 1), 'positive_class: "1"'),
        (lambda rows: rows.assign(pd=rows.pd.mask(rows.index < 9, -999)), "9 of its values lie outside"),
        (lambda rows: rows.drop(columns="pd"), "`model.column` names 'pd'"),
    ],
)
def test_what_a_column_cannot_say_is_asked(case, change, said):
    with pytest.raises(reportgen.ReportgenError, match=said):
        reportgen.analyze(None, change(case[1]), "y", column="pd")


def test_init_writes_a_config_that_needs_no_trust(case, tmp_path):
    case[1].to_csv(tmp_path / "rows.csv", index=False)
    assert run("init", "points", "rows.csv", "--target", "y", cwd=tmp_path).returncode == 0
    card = reportgen.build(tmp_path / "card.yaml", tmp_path / "out")
    assert card.results.performance.metrics["roc_auc"].value > 0.7
    assert run("verify", card.folder, "--config", "card.yaml", cwd=tmp_path).returncode == 0
