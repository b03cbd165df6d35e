"""The split of a change in the mean prediction, on contributions that are known."""

import itertools

import numpy as np
import pytest

from reportgen.core.model import respond
from reportgen.explain.shapley.change import Side, split_change
from reportgen.explain.shapley.values import Values


def split(link, before, after, most=10**9, mass=(None, None), units=None, base=0.0, seed=0):
    """`before` and `after` are all rows' contributions."""
    units = units or (np.arange(len(before)), len(before) + np.arange(len(after)))
    sides, values = [], []
    for own, weights, codes in zip((before, after), mass, units, strict=True):
        own = np.atleast_3d(own)
        weights = np.ones(len(own)) if weights is None else weights
        sides.append(Side.sampled(respond(link, base + own.sum(axis=1)), weights, codes, most))
        values.append(Values("linear", own[sides[-1].explained], np.full(own.shape[2], base)))
    found = split_change(link, tuple(sides), tuple(values), np.random.default_rng(seed))
    np.testing.assert_allclose(found.parts.sum(axis=0), sides[1].mean - sides[0].mean, atol=1e-9)
    return found


def by_definition(link, before, after, base=0.0):
    """The mean over pairs of rows, and over every order of the inputs."""
    orders = list(itertools.permutations(range(before.shape[1])))
    parts = np.zeros(before.shape[1:])
    for order in orders:
        margins = base + before.sum(axis=1)
        for i in order:
            moved = margins + after[:, i] - before[:, i]
            parts[i] += (respond(link, moved) - respond(link, margins)).mean(axis=0) / len(orders)
            margins = moved
    return parts


@pytest.mark.parametrize("link", ["logit", "log", "softmax", "signed_square"])
def test_parts_through_a_link_are_the_shapley_values_of_all_pairs(link):
    rng = np.random.default_rng(0)
    outputs = 3 if link == "softmax" else 1
    before, after = rng.normal(0, 0.5, (2, 300, 3, outputs))
    after[:, 0, 0] += 1
    after[:, 1, 0] -= 0.4
    found = split(link, before, after)
    expected = by_definition(link, before.repeat(300, axis=0), np.tile(after, (300, 1, 1)))
    np.testing.assert_allclose(found.parts, expected, atol=0.015 * np.abs(expected).max())


def test_without_a_link_a_part_is_the_weighted_change_with_its_textbook_error():
    rng = np.random.default_rng(1)
    before, after, weights = rng.normal(size=(400, 2)), rng.normal(1, 2, (300, 2)), rng.uniform(1, 5, 300)
    found = split("identity", before, after, mass=(None, weights))
    np.testing.assert_allclose(found.parts[:, 0], np.average(after, 0, weights) - before.mean(axis=0))
    plain = split("identity", before, after)
    np.testing.assert_allclose(
        plain.errors[:, 0], np.sqrt(before.var(axis=0) / 400 + after.var(axis=0) / 300)
    )


def test_a_few_extreme_rows_are_not_put_down_to_another_input():
    rng = np.random.default_rng(2)
    before, after = rng.normal(size=(2, 100_000, 2)) * [1, 0.01]
    after[rng.choice(100_000, 30, replace=False), 1] = 1000
    np.testing.assert_allclose(split("identity", before, after, most=500).parts[:, 0], [0, 0.3], atol=0.02)


def test_a_rare_value_that_a_small_period_lacks_is_no_clear_change():
    before, after = np.zeros((2000, 1)), np.zeros((35, 1))
    before[:60] = 1
    found = split("identity", before, after)
    assert abs(found.parts[0, 0]) < 1.5 * min(found.errors[0, 0], found.total_errors[0])


@pytest.mark.parametrize(
    ("link", "rows", "most", "repeats", "is_panel"),
    [
        ("identity", 3000, 200, 1, False),
        ("logit", 3000, 200, 1, False),
        ("log", 3000, 200, 1, False),
        ("logit", 40, 200, 1, False),
        ("logit", 3000, 200, 10, False),
        ("identity", 3000, 200, 10, True),
    ],
)
def test_the_interval_covers_the_true_part(link, rows, most, repeats, is_panel):
    rng = np.random.default_rng(3)
    spread, shift = np.array([0.6, 0.3, 0.6]), np.array([0.8, -0.3, 0.0])
    many = rng.normal(size=(2, 200_000, 3, 1)) * spread[:, None]
    truth = by_definition(link, many[0], many[1] + shift[:, None], -1.0)[:, 0]
    codes = np.arange(rows) % (rows // repeats)
    covered = []
    for seed in range(120):
        own = rng.normal(size=(2, rows // repeats, 3))[[0, 0] if is_panel else [0, 1]][:, codes]
        before, after = (0.8 * own + 0.6 * rng.normal(size=(2, rows, 3))) * spread
        units = codes, codes + (0 if is_panel else rows)
        mass = tuple(rng.uniform(0.5, 2, (2, rows)))
        found = split(link, before, after + shift, most, mass, units, -1.0, seed)
        covered.append(np.abs(found.parts[:, 0] - truth) <= 1.97 * found.errors[:, 0])
    assert 0.91 < np.mean(covered) < 0.985
