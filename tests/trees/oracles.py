"""Random forests of every shape, and slow answers taken straight from the definitions."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import treelite
from treelite.model_builder import Metadata, ModelBuilder, PostProcessorFunc, TreeAnnotation

from reportgen.core.forest import Forest
from reportgen.models.libraries.treelite import flatten


@dataclass
class Split:
    column: int
    test: tuple  # (operator, threshold), or ("left" or "right", the codes that go there)
    left: "Split | Leaf"
    right: "Split | Leaf"
    missing_left: bool = False

    @property
    def cover(self):
        return self.left.cover + self.right.cover


@dataclass
class Leaf:
    value: float | list
    cover: float = 1.0


def build(trees, n_columns, *, outputs=1, vectors=False, average=False, intercept=0.25):
    """A treelite model. Trees take the outputs in turn, unless their leaves hold vectors."""
    builder = ModelBuilder(
        threshold_type="float64",
        leaf_output_type="float64",
        metadata=Metadata(
            num_feature=n_columns,
            task_type="kMultiClf" if outputs > 1 else "kRegressor",
            average_tree_output=average,
            num_target=1,
            num_class=[outputs],
            leaf_vector_shape=(1, outputs if vectors else 1),
        ),
        tree_annotation=TreeAnnotation(
            num_tree=len(trees),
            target_id=[0] * len(trees),
            class_id=[-1 if vectors else i % outputs for i in range(len(trees))],
        ),
        postprocessor=PostProcessorFunc(name="identity"),
        base_scores=[intercept * (k + 1) for k in range(outputs)],
    )
    for tree in trees:
        builder.start_tree()
        nodes = [tree]
        for key, node in enumerate(nodes):
            builder.start_node(key)
            if isinstance(node, Leaf):
                builder.leaf(node.value)
            else:
                common = {
                    "default_left": node.missing_left,
                    "left_child_key": len(nodes),
                    "right_child_key": len(nodes) + 1,
                }
                how, what = node.test
                if how in ("left", "right"):
                    builder.categorical_test(
                        node.column, category_list=what, category_list_right_child=how == "right", **common
                    )
                else:
                    builder.numerical_test(node.column, what, opname=how, **common)
                nodes += [node.left, node.right]
            builder.sum_hess(node.cover)
            builder.end_node()
        builder.end_tree()
    return builder.commit()


def predict(model, X):
    return treelite.gtil.predict(model, X, nthread=1, pred_margin=True).reshape(len(X), -1)


def random_rows(rng, n, n_columns):
    """Few distinct values, so that many lie on a threshold."""
    values = [np.nan, -np.inf, np.inf, -1, 0, 0, 1, 1, 2, 2, 2.5, 3, 3, 4, 5, 9]
    return rng.choice(values, (n, n_columns))


def random_tree(rng, n_columns, depth, width):
    if depth == 0 or rng.random() < 0.15:
        value = rng.normal(size=width).tolist() if width else rng.normal()
        return Leaf(value, float(rng.choice([0, 1, 2, 7, 30])))
    if rng.random() < 0.3:
        test = (str(rng.choice(["left", "right"])), rng.permutation(6)[: rng.integers(1, 6)].tolist())
    else:
        test = (str(rng.choice(["<", "<=", ">", ">="])), float(rng.integers(5)))
    children = (random_tree(rng, n_columns, depth - 1, width) for _ in "lr")
    return Split(int(rng.integers(n_columns)), test, *children, bool(rng.integers(2)))


@dataclass
class Case:
    model: treelite.Model
    forest: Forest
    trees: list
    X: np.ndarray
    column_inputs: np.ndarray
    n_inputs: int
    grids: dict
    weights: np.ndarray


def random_case(seed, rows=21):
    rng = np.random.default_rng(seed)
    n_columns, n_inputs = int(rng.integers(1, 9)), int(rng.integers(2, 6))
    outputs, vectors = [(1, False), (3, False), (2, True)][seed % 3]
    trees = []
    while len(trees) < 2 * outputs:
        tree = random_tree(rng, n_columns, int(rng.integers(7)), outputs * vectors)
        trees += [tree] * (tree.cover > 0)
    model = build(trees, n_columns, outputs=outputs, vectors=vectors, average=seed % 2 == 0)
    return Case(
        model,
        flatten(model),
        trees,
        random_rows(rng, rows, n_columns),
        rng.integers(n_inputs, size=n_columns),
        n_inputs,
        {i: random_rows(rng, int(rng.integers(1, 8)), n_columns) for i in rng.permutation(n_inputs).tolist()},
        rng.uniform(0.1, 3, rows),
    )


def brute_force(score, X, column_inputs, *grids):
    """Scores of every row at every cell of the (input, grid) pairs, as (rows, points..., outputs)."""
    shape = [len(grid) for _, grid in grids]
    rows = np.empty((len(X), *shape, X.shape[1]))
    for cell in np.ndindex(*shape):
        changed = X.copy()
        for point, (input_position, grid) in zip(cell, grids, strict=True):
            changed[:, column_inputs == input_position] = grid[point, column_inputs == input_position]
        rows[:, *cell] = changed
    return score(rows.reshape(-1, X.shape[1])).reshape(len(X), *shape, -1)


def goes_left(split, x):
    how, what = split.test
    if how in ("left", "right"):
        side = np.isin(np.floor(x), what) == (how == "left")
    else:
        side = {"<": x < what, "<=": x <= what, ">": x > what, ">=": x >= what}[how]
    return np.where(np.isnan(x), split.missing_left, side)


def expected(node, X, known):
    """A tree's mean by cover, given the columns where `known` is true, as (rows, leaf width)."""
    if isinstance(node, Leaf):
        return np.tile(node.value, (len(X), 1))
    if known[node.column]:
        share = goes_left(node, X[:, node.column])[:, None]
    else:
        share = node.left.cover / node.cover if node.cover else 0.5
    return share * expected(node.left, X, known) + (1 - share) * expected(node.right, X, known)


def enumerate_shapley(worth, n):
    """From the worth of every coalition: values with the players on axis 1, and the empty one's worth."""
    worths = {known: worth(np.array(known)) for known in itertools.product([False, True], repeat=n)}
    values = [
        sum(
            (worths[(*known[:i], True, *known[i + 1 :])] - without) / (n * math.comb(n - 1, sum(known)))
            for known, without in worths.items()
            if not known[i]
        )
        for i in range(n)
    ]
    return np.stack(values, axis=1), worths[(False,) * n]


def assert_close(found, wanted, tolerance=1e-12):
    assert found.shape == wanted.shape
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * max(np.ptp(wanted), 1e-2))
