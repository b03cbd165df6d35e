"""The kernels against the definitions, on random forests with every kind of split."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from reportgen.core.model import respond
from reportgen.explain import trees
from reportgen.explain.trees import pairs
from reportgen.models.libraries.treelite import flatten
from tests.trees.oracles import (
    Leaf,
    Split,
    assert_close,
    brute_force,
    build,
    enumerate_shapley,
    expected,
    predict,
    random_case,
    random_rows,
    random_tree,
)

each_seed = pytest.mark.parametrize("seed", range(30))


@each_seed
def test_margins_equal_treelites(seed):
    case = random_case(seed)
    wanted = predict(case.model, case.X)
    assert_close(trees.margins(case.forest, case.X, 1), wanted)
    last = case.forest.n_outputs - 1
    assert_close(trees.margins(case.forest.for_output(last).scaled(-2), case.X, 1), -2 * wanted[:, [last]])


@each_seed
def test_grouped_values_equal_the_enumeration_of_coalitions(seed):
    case = random_case(seed)
    outputs = case.forest.n_outputs

    def worth(known):
        means = [expected(tree, case.X, known[case.column_inputs]) for tree in case.trees]
        by_output = np.hstack(means).reshape(len(case.X), -1, outputs)
        return 0.25 * np.arange(1, outputs + 1) + (by_output.sum(1) if seed % 2 else by_output.mean(1))

    values, base = trees.shap_values(case.forest, case.X, case.column_inputs, case.n_inputs, 1)
    wanted, empty = enumerate_shapley(worth, case.n_inputs)
    assert_close(values, wanted)
    assert_close(base, empty[0])
    assert_close(base + values.sum(axis=1), predict(case.model, case.X))


@each_seed
def test_curves_equal_brute_force(seed):
    case = random_case(seed)
    del case.grids[seed % case.n_inputs]  # one input stays fixed
    curves = trees.ice(case.forest, case.X, case.column_inputs, case.grids, 1)
    assert curves.keys() == case.grids.keys()
    for input_position, grid in case.grids.items():
        assert_close(
            curves[input_position],
            brute_force(partial(predict, case.model), case.X, case.column_inputs, (input_position, grid)),
        )


@each_seed
def test_surfaces_apply_the_link_to_each_row(seed):
    case = random_case(seed)
    axes = list(case.grids.items())[:2]
    cells = brute_force(partial(predict, case.model), case.X, case.column_inputs, *axes)
    for link, weights in itertools.product(
        ["identity", "logit", "softmax"], [np.ones(len(case.X)), case.weights]
    ):
        response = trees.surface(case.forest, case.X, case.column_inputs, *axes, weights, link, 1)
        assert_close(response, np.average(respond(link, cells), axis=0, weights=weights))


@each_seed
@pytest.mark.parametrize("batch_cells", [pairs._BATCH_CELLS, 70])
def test_pairs_equal_brute_force_and_those_left_out_are_additive(seed, batch_cells, monkeypatch):
    monkeypatch.setattr(pairs, "_BATCH_CELLS", batch_cells)
    case = random_case(seed)
    if case.n_inputs > 3:
        del case.grids[1]
    found = trees.pair_means(case.forest, case.X, case.column_inputs, case.grids, case.weights, 1)
    means = {pair.inputs: pair.together for pair in found}
    assert list(means) == sorted(means)
    assert set(means) <= set(itertools.combinations(sorted(case.grids), 2))
    for i, j in itertools.combinations(sorted(case.grids), 2):
        axes = (i, case.grids[i]), (j, case.grids[j])
        cells = brute_force(partial(predict, case.model), case.X, case.column_inputs, *axes)
        wanted = np.average(cells, axis=0, weights=case.weights)
        assert_close(means.get((i, j), wanted[:, :1] + wanted[:1] - wanted[:1, :1]), wanted)


@pytest.mark.parametrize("seed", range(8))
def test_dummy_symmetry_and_additivity(seed):
    rng = np.random.default_rng(seed)
    tree = Split(0, ("<", 2.0), random_tree(rng, 3, 5, 0), Leaf(1.0))

    def mirrored(node):
        if isinstance(node, Leaf):
            return node
        return replace(
            node, column=[1, 0, 2][node.column], left=mirrored(node.left), right=mirrored(node.right)
        )

    X = random_rows(rng, 40, 4)
    X[:, 1] = X[:, 0]
    one, other, both = (
        trees.shap_values(flatten(build(members, 4)), X, np.arange(4), 5, 1)[0]
        for members in ([tree], [mirrored(tree)], [tree, mirrored(tree)])
    )
    assert both[:, 0].any()
    assert not both[:, 3:].any()  # never split on, and owning no column
    assert_close(both[:, 0], both[:, 1])
    assert_close(both, one + other)


def test_a_stump_gives_its_input_the_distance_from_the_mean():
    forest = flatten(build([Split(1, ("<=", 0.0), Leaf(2.0, 3), Leaf(6.0, 1))], 2, intercept=10.0))
    values, base = trees.shap_values(forest, np.array([[5.0, 0.0], [5.0, 1e-300]]), np.arange(2), 2, 1)
    assert base.tolist() == [13.0]
    assert_close(values[..., 0], np.array([[0.0, -1.0], [0.0, 3.0]]))


def test_single_leaves_only_move_the_base():
    forest = flatten(build([Leaf(2.0, 0), Leaf(3.0)], 2, intercept=1.0))
    X, column_inputs, grids = np.zeros((3, 2)), np.arange(2), dict.fromkeys([0, 1], np.eye(2))
    values, base = trees.shap_values(forest, X, column_inputs, 2, 2)
    assert base.tolist() == [6.0] and not values.any()
    assert (trees.ice(forest, X, column_inputs, grids, 2)[1] == 6).all()
    assert_close(
        trees.surface(forest, X, column_inputs, *grids.items(), np.ones(3), "log", 2),
        np.full((2, 2, 1), np.exp(6)),
    )
    assert not list(trees.pair_means(forest, X, column_inputs, grids, np.ones(3), 2))


def test_a_chain_of_300_splits_matches_the_closed_form():
    # One leaf pays 1, after 300 tests that each pass 99%. By symmetry they share the gain equally.
    depth, tree = 300, Leaf(1.0)
    for column in range(depth):
        tree = Split(column, ("<=", 0.5), tree, Leaf(0.0, 0.99**-column / 99))
    forest = flatten(build([tree], depth, intercept=0.0))
    values, base = trees.shap_values(forest, np.zeros((1, depth)), np.arange(depth), depth, 1)
    np.testing.assert_allclose(base, 0.99**depth, rtol=1e-12)
    np.testing.assert_allclose(values, (1 - 0.99**depth) / depth, rtol=1e-10)


def test_grids_of_201_points_in_any_order():
    case = random_case(5, rows=5)
    rng = np.random.default_rng(0)
    column_inputs = np.arange(case.forest.n_columns) % 2
    grids = {i: random_rows(rng, n, len(column_inputs)) for i, n in enumerate([201, 130])}
    cells = brute_force(partial(predict, case.model), case.X, column_inputs, *grids.items())
    (pair,) = trees.pair_means(case.forest, case.X, column_inputs, grids, np.ones(5), 1)
    assert_close(pair.together, cells.mean(axis=0))
    response = trees.surface(case.forest, case.X, column_inputs, *grids.items(), np.ones(5), "softmax", 2)
    assert_close(response, respond("softmax", cells).mean(axis=0))
    wanted = brute_force(partial(predict, case.model), case.X, column_inputs, (0, grids[0]))
    assert_close(trees.ice(case.forest, case.X, column_inputs, grids, 1)[0], wanted)
