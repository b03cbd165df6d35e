"""A challenger's scores stand on the champion's rows, in the champion's terms."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from reportgen import pipeline
from reportgen.api import arguments
from reportgen.common.errors import DataError, ModelError
from reportgen.config.loading import config_from
from reportgen.models.matching import in_champions_terms


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.integers(0, 4, 400), "b": rng.normal(size=400), "id": range(400)})
    score = rows.a + rows.b + rng.normal(size=400)
    return rows.assign(y=np.where(score > 1.5, "bad", "good"), k=pd.cut(score, 3, labels=False))


def paired(champion, challenger, frame, target="y", **settings):
    given, keys = arguments.sort_out(champion, frame, target, None, settings, challenger)
    loaded = config_from(keys)
    subject = pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=False), given)
    rival = subject.challenger
    scores = in_champions_terms(rival.table, rival.model.info, subject.model.info, subject.config)
    return scores.paired_with(subject.table)


def test_rows_are_paired_whatever_each_model_reads_and_refuses(frame):
    champion = LogisticRegression().fit(frame[["a"]], frame.y)
    challenger = LogisticRegression().fit(frame[["b"]], frame.y == "bad")
    gaps = frame.assign(a=frame.a.mask(frame.id < 7), b=frame.b.mask(frame.id.between(5, 19)))
    keys = {"model": challenger, "classes": ["good", "bad"]}
    first, second = paired(champion, keys, gaps, id="id", positive_class="bad", threshold=0.3)
    rows = frame.iloc[[int(first.name_of(at)) for at in range(len(first))]]
    assert sorted(rows.id) == list(range(20, 400))
    expected = challenger.predict_proba(rows[["b"]])[:, 1]
    np.testing.assert_allclose(first.predictions[:, 0], champion.predict_proba(rows[["a"]])[:, 0])
    np.testing.assert_allclose(second.predictions[:, 0], expected)
    np.testing.assert_array_equal(second.decisions == 0, expected >= 0.3)


def test_the_order_of_arrival_changes_no_pair(frame):
    champion, challenger = (LogisticRegression().fit(frame[[name]], frame.y) for name in "ab")
    (first, second), (_, again) = (paired(champion, challenger, rows) for rows in (frame, frame[::-1]))
    np.testing.assert_array_equal(second.predictions, again.predictions)
    found = zip(first.column("a"), first.target, second.predictions[:, 0].round(9), strict=True)
    truth = zip(
        frame.a, frame.y == "good", challenger.predict_proba(frame[["b"]])[:, 1].round(9), strict=True
    )
    assert sorted(found) == sorted(truth)


def test_many_classes_are_matched_by_name(frame):
    named = frame.assign(y=frame.k.map({0: "low", 1: "mid", 2: "high"}))
    champion, challenger = (LogisticRegression().fit(named[["a", "b"]], named[name]) for name in "yk")
    first, second = paired(champion, {"model": challenger, "classes": ["low", "mid", "high"]}, named)
    np.testing.assert_allclose(first.predictions, second.predictions, atol=1e-3)
    np.testing.assert_array_equal(first.decisions, second.decisions)


def test_faults_name_the_challenger_and_its_keys(frame):
    champion = LogisticRegression().fit(frame[["a"]], frame.y)
    with pytest.raises(ModelError, match=r"Challenger: Its classes are .*`challenger.classes`"):
        paired(champion, LogisticRegression().fit(frame[["b"]], frame.y == "bad"), frame)
    with pytest.raises(ModelError, match="Challenger: It predicts an amount"):
        paired(champion, LinearRegression().fit(frame[["b"]], frame.k), frame)
    with pytest.raises(DataError, match="Challenger: The model needs the column 'b'"):
        paired(champion, LogisticRegression().fit(frame[["b"]], frame.y), frame.drop(columns="b"))
