"""Rows that belong together: declared, named like an id, or copied by a join."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import reportgen
from reportgen.stats import intervals, metrics
from reportgen.stats.scored import score
from reportgen.stats.significance import trials_of_shares
from tests.audit import simulations
from tests.audit.cases import TASKS, codes, draw, draw_customers, run, table_of


def copied(rows, times):
    originals = np.tile(np.arange(len(rows.inputs), dtype=np.int32), times)
    return rows.take(originals).but(entities=originals)


def figures(rows):
    scored = score(table_of(rows), rows.model, slice(None))
    return metrics.measure(scored, metrics.applicable(scored))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", TASKS)
def test_copies_of_a_customer_add_no_precision(kind, weighted):
    rows = draw(kind, 1500, weighted=weighted)
    once, often = figures(rows), figures(copied(rows, 6))
    for name, figure in once.items():
        if figure.rows > 50:
            width = often[name].high - often[name].low
            assert width == pytest.approx(figure.high - figure.low, rel=0.2), name


def test_the_error_of_a_mean_is_that_of_the_entities_means():
    values = np.random.default_rng(0).normal(size=(40, 5)).cumsum(axis=1)
    mean = intervals.Sandwich.mean(values.ravel(), None, entities=np.repeat(np.arange(40), 5))
    assert mean.error == pytest.approx(values.mean(axis=1).std(ddof=1) / np.sqrt(40))


def test_shares_are_worth_the_entities_or_the_rows():
    rng, entities = np.random.default_rng(0), np.repeat(np.arange(500), 10)
    assert trials_of_shares(rng.integers(0, 8, 500)[entities], None, entities) == pytest.approx(500, rel=0.05)
    assert trials_of_shares(rng.integers(0, 8, 5000), None, entities) == pytest.approx(5000, rel=0.15)


def test_intervals_cover_the_truth_for_customers():
    covered = simulations.coverage("regression", 200, 300, weighted=False, drawn=draw_customers)
    assert all(0.91 <= share <= 0.985 for share in covered.values()), covered


def test_an_input_that_only_tells_customers_apart_is_no_leak():
    rows = copied(draw("binary", 90), 20)
    rows = rows.but(inputs=rows.inputs.assign(job=pd.Categorical(rows.entities)))
    found = run(rows)
    assert "target_leak" not in [each.code for each in (*found.findings, *found.doubts)]
    assert "duplicate_rows" not in codes(found)


@pytest.mark.parametrize("labelled", [True, False])
def test_twelve_rows_that_a_join_copied_are_still_twelve(labelled):
    rows = copied(draw("binary", 12), 100).but(entities=None)
    found = run(rows if labelled else rows.but(y=None), checks=[{"metric": "roc_auc", "min": 0.5}])
    assert found.findings[0].title == "1,188 of 1,200 rows look like copies of other rows"
    assert found.checks[0].status != "passed"


def test_copies_are_told_from_rows_that_repeat_by_coincidence():
    rows = draw("binary", 3000)
    few = rows.but(inputs=rows.inputs[["home", "age"]])
    dormant = rows.take(np.r_[np.arange(3000), np.zeros(2000, int)])
    fixed = few.but(y=1.0 * (few.inputs.age > 50).to_numpy())
    for sound in (few, few.but(y=None), dormant, fixed):
        assert "duplicate_rows" not in codes(run(sound))
    for joined in (few.take(np.tile(np.arange(3000), 2)), rows.take(np.r_[np.arange(3000), np.arange(600)])):
        assert "duplicate_rows" in codes(run(joined))


def test_an_identifier_that_repeats_is_named_until_it_is_declared():
    rng = np.random.default_rng(0)
    x = rng.normal(size=100)
    frame = pd.DataFrame({"customer_id": range(100), "x": x, "y": 1 * (rng.random(100) < expit(x))})
    frame = frame.loc[frame.index.repeat(6)].reset_index(drop=True)
    frame["x"] += rng.normal(0, 0.05, 600)

    def named(rows, **keys):
        keys |= {"inputs": ["x"], "classes": ["0", "1"], "shap": {"rows": 20}}
        found = reportgen.analyze(lambda rows: expit(rows.x), rows, "y", **keys).results
        return [
            [each.subject for each in kind if each.code == "repeated_identifier"]
            for kind in (found.findings, found.doubts)
        ]

    assert named(frame) == [["customer_id"], []]
    assert named(frame.assign(customer_id=rng.permutation(frame.customer_id))) == [[], ["customer_id"]]
    assert named(frame, entity="customer_id") == [[], []]
    amounts = frame.assign(LOAN=frame.x.round(1) * 1000)
    assert named(amounts.drop(columns="customer_id")) == [[], ["LOAN"]]
    assert named(amounts) == [["customer_id"], []]
