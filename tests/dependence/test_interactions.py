"""Pairs are ranked by Friedman's H, and only real interactions are found."""

from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVR

from reportgen.common import progress
from reportgen.explain import cost
from tests.dependence.subjects import brute_force, loan_model, loans, subject, uniform


def friedman(margins, frame, first, second):
    """H and H² as defined, with the dependence evaluated at every row."""

    def centred(*names):
        points = frame[list(names)]
        means = {
            point: brute_force(margins, frame, **dict(zip(names, point, strict=True))).mean(axis=0)
            for point in set(points.itertuples(index=False))
        }
        at_rows = np.array([means[point] for point in points.itertuples(index=False)])
        return at_rows - at_rows.mean(axis=0)

    joint = centred(first, second)
    alone = np.mean((joint - centred(first) - centred(second)) ** 2)
    return alone**0.5, alone / np.mean(joint**2)


@pytest.mark.parametrize(
    ("estimator", "classes", "route"),
    [
        (RandomForestRegressor(5, random_state=0), 0, "trees"),
        (GradientBoostingClassifier(n_estimators=10, random_state=0), 2, "trees"),
        (GradientBoostingClassifier(n_estimators=5, random_state=0), 3, "trees"),
        (SVR(), 0, "encoded"),
    ],
)
def test_h_equals_its_definition(estimator, classes, route):
    frame = (uniform("abc", 200) * 1.6).round()
    frame["b"] = (frame.a + frame.b).clip(-1, 1)
    target = frame.a * frame.b + frame.c * (frame.a > 0) + frame.b + uniform("e", 200, 1).e
    estimator.fit(frame, pd.qcut(target, classes, labels=False) if classes else target)

    def margins(rows):
        raw = estimator.decision_function(rows) if classes else estimator.predict(rows)
        return raw - raw.mean(axis=1, keepdims=True) if classes > 2 else raw

    found = subject(estimator, frame)
    ranking, surfaces = found.interactions()
    assert (found.route.result.name, ranking.pairs_ranked, ranking.pairs_possible) == (route, 3, 3)
    expected = {pair: friedman(margins, frame, *pair) for pair in combinations("abc", 2)}
    assert [pair.features for pair in ranking.strongest] == sorted(expected, key=expected.get, reverse=True)
    for pair in ranking.strongest:
        assert (pair.h, pair.h_squared) == pytest.approx(expected[pair.features], abs=1e-9)
    assert surfaces[0].features == ranking.strongest[0].features


def test_h_of_continuous_inputs_is_near_its_closed_form():
    ranking, _ = subject(lambda x: 3 * x.a * x.b + x.a + x.c**2, uniform("abc", 1000)).interactions()
    (only,) = ranking.strongest
    assert only.features == ("a", "b")
    assert (only.h, only.h_squared) == pytest.approx((1, 0.75), abs=0.06)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "steps",
    [
        [LogisticRegression()],
        [PCA(4), LogisticRegression()],
        [GradientBoostingClassifier(max_depth=1, n_estimators=20)],
    ],
)
def test_a_model_that_is_additive_behind_its_link_has_no_interaction(steps, classes):
    ranking, surfaces = subject(
        loan_model(*steps, classes=classes), loans()[0], pdp={"rows": 50}
    ).interactions()
    assert (ranking.strongest, surfaces, ranking.pairs_ranked) == ([], [], 6)
    assert ranking.scale == ("log_odds" if classes == 2 else "margin")


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_rounding_is_no_interaction(precision):
    additive = lambda x: (1e4 + np.sin(x.a) + x.b**2).to_numpy().astype(precision)  # noqa: E731
    assert subject(additive, uniform("ab")).interactions()[0].strongest == []


def test_named_pairs_are_drawn_as_named_even_without_interaction():
    found = subject(
        loan_model(LogisticRegression(), classes=2), loans()[0], interactions={"pairs": [["job", "x"]]}
    )
    (surface,) = found.interactions()[1]
    assert (surface.features, surface.ordered, surface.strength.h) == (("job", "x"), (False, True), 0)
    assert np.shape(surface.mean) == np.shape(surface.supported) == (3, 20)


def test_trees_rank_every_pair_however_unimportant():
    frame = uniform([f"v{n}" for n in range(30)], 400).gt(0).astype(float)
    model = RandomForestRegressor(5, max_depth=4, random_state=0).fit(frame, frame.v28 * frame.v29)
    ranking, surfaces = subject(model, frame).interactions()
    assert (ranking.pairs_ranked, [surface.features for surface in surfaces]) == (435, [("v28", "v29")])


def test_other_models_rank_the_named_and_the_most_important_within_a_budget():
    names = [f"v{n}" for n in range(40)]
    scored = []

    def predict(x):
        scored.append(len(x))
        return x.v39 * x.v38 + 2 * x.v0 * x.v1 + 3 * x.v2 * x.v3

    found = subject(
        predict,
        uniform(names),
        pdp={"points": 2},
        interactions={"pairs": [["v1", "v0"]]},
        max_predictions=8_000_000,
    )
    ranking, _ = found.interactions(names[::-1])
    assert [pair.features for pair in ranking.strongest] == [("v1", "v0"), ("v39", "v38")]
    assert 50 < ranking.pairs_ranked < ranking.pairs_possible == 780
    assert ranking.rows == 300 and sum(scored) < 900_000


def test_a_costly_model_gets_fewer_rows_by_default_and_says_so(monkeypatch):
    frame = uniform("ab", 400)
    model = SVR().fit(frame[:50], (frame.a * frame.b)[:50])
    found = subject(model, frame, pdp={"points": 5})
    assert found.interactions()[1][0].rows == 400
    monkeypatch.setattr(cost, "SLOW", found.route.budget.work * 25 * 402)
    assert found.interactions()[1][0].rows == 400
    monkeypatch.setattr(cost, "SLOW", found.route.budget.work * 25 * 399)
    assert found.interactions()[1][0].rows == 100
    assert subject(model, frame, pdp={"points": 5, "rows": 300}).interactions()[1][0].rows == 300
    assert (
        subject(SVR(epsilon=0).fit(frame, frame.a), frame).route.budget.work > 1.5 * found.route.budget.work
    )


def test_cells_far_from_any_row_are_unsupported():
    frame = uniform("a").assign(b=lambda rows: rows.a, side=lambda rows: np.where(rows.a > 0, "up", "down"))
    found = subject(
        lambda x: x.a * x.b, frame, pdp={"points": 6}, interactions={"pairs": [["a", "b"], ["side", "a"]]}
    )
    twins, sides = found.interactions()[1]
    i, j = np.indices((6, 6))
    np.testing.assert_array_equal(twins.supported, abs(i - j) <= 1)
    up = sides.supported[sides.grids[0].index("up")]
    assert up[-1] and not up[0]


def test_many_classes_keep_every_curve_but_few_surfaces():
    found = subject(
        loan_model(LogisticRegression(), classes=30), loans()[0], interactions={"pairs": [["x", "count"]]}
    )
    effects = found.effects("x")
    np.testing.assert_allclose(np.sum([effect.mean for effect in effects], axis=0), 1)
    assert (len(effects), len(effects[0].curves), len(found.interactions()[1])) == (30, 8, 10)


@pytest.mark.parametrize("asked", [{"top": 0}, {"pairs": []}])
def test_interactions_can_be_switched_off(asked):
    assert subject(lambda x: x.a * x.b, uniform("ab"), interactions=asked).interactions() == (None, [])


@pytest.mark.parametrize("final", [SVR(), RandomForestRegressor(3, random_state=0)])
def test_progress_adds_up_to_what_was_announced(final):
    found, steps = subject(loan_model(final), loans()[0], pdp={"points": 4, "rows": 50}), []

    @contextmanager
    def listen(label, total):
        done = []
        yield done.append
        steps.append((total, sum(done)))

    token = progress.listener.set(listen)
    try:
        points = sum(len(effect.grid) for effect in found.effects())
        found.interactions()
    finally:
        progress.listener.reset(token)
    assert len(steps) == 3 and steps[0][0] == 50 * points
    assert all(total == done for total, done in steps)
