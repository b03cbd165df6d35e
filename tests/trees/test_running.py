"""Threads, memory, interruption, progress and the guards before unchecked kernels."""

import itertools
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest

from reportgen.common import progress
from reportgen.explain import trees
from reportgen.explain.trees import pairs, tasks
from reportgen.models.libraries.treelite import flatten
from tests.trees.oracles import assert_close, build, predict, random_case, random_rows, random_tree


def everything(case, jobs):
    given = case.forest, case.X, case.column_inputs
    return [
        trees.margins(case.forest, case.X, jobs),
        *trees.shap_values(*given, case.n_inputs, jobs),
        *trees.ice(*given, case.grids, jobs).values(),
        trees.surface(*given, *list(case.grids.items())[:2], case.weights, "softmax", jobs),
        trees.surface(*given, *list(case.grids.items())[:2], case.weights, "identity", jobs),
        *(pair.together for pair in trees.pair_means(*given, case.grids, case.weights, jobs)),
    ]


@pytest.mark.parametrize("seed", [1, 5])
def test_any_thread_count_and_call_length_give_the_same_bits(seed, monkeypatch):
    case = random_case(seed, rows=2500)
    alone = everything(case, 1)
    monkeypatch.setattr(tasks, "_NODES_PER_CALL", 5)
    for jobs in (2, 7):
        assert [a.tobytes() for a in everything(case, jobs)] == [a.tobytes() for a in alone]


def test_many_blocks_add_up_and_a_weight_of_two_is_a_repeated_row():
    few, many = random_case(5), random_case(5)
    few.weights = np.arange(1, 22) * 11
    many.X, many.weights = few.X.repeat(few.weights, axis=0), np.ones(few.weights.sum())
    for weighted, repeated in zip(everything(few, 1), everything(many, 2), strict=True):
        by_row = len(repeated) == len(many.X)
        assert_close(repeated, weighted.repeat(few.weights, axis=0) if by_row else weighted)


def test_rows_may_be_read_only_strided_or_none_at_all():
    case = random_case(5)
    wanted = everything(case, 1)
    case.X = np.asfortranarray(case.X, np.float32)
    case.X.flags.writeable = False
    assert all((a == b).all() for a, b in zip(everything(case, 1), wanted, strict=True))
    assert trees.margins(case.forest, case.X[:0], 2).shape == (0, 2)
    assert trees.shap_values(case.forest, case.X[:0], case.column_inputs, 9, 2)[0].shape == (0, 9, 2)


def test_pairs_of_500_inputs_are_not_all_held_at_once(monkeypatch):
    monkeypatch.setattr(pairs, "_BATCH_CELLS", 2**18)
    rng = np.random.default_rng(0)
    members = [random_tree(rng, 500, 9, 0) for _ in range(12)]
    model = build([tree for tree in members if tree.cover], 500)
    forest, X, grid = flatten(model), random_rows(rng, 8, 500), random_rows(rng, 25, 500)
    column_inputs, weights = np.arange(500), np.ones(len(X))
    list(
        trees.pair_means(forest, X, column_inputs, {0: grid}, weights, 1)
    )  # loading a kernel takes memory too
    trees.margins(forest, X, 1)
    total, sampled = 0, {}
    tracemalloc.start()
    for count, pair in enumerate(
        trees.pair_means(forest, X, column_inputs, dict.fromkeys(range(500), grid), weights, 1)
    ):
        total += pair.together.nbytes
        if count % 2000 == 0:
            sampled[pair.inputs] = pair.together
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < total / 2
    for (i, j), together in sampled.items():
        rows = X.copy()
        rows[:, i], rows[:, j] = grid[3, i], grid[24, j]
        assert_close(together[3, 24], predict(model, rows).mean(axis=0), 1e-10)


def test_an_interrupt_stops_the_other_threads():
    def interrupted():
        yield
        raise KeyboardInterrupt

    def endless():
        yield from itertools.repeat(None)

    with pytest.raises(KeyboardInterrupt):
        list(tasks.in_order([interrupted(), endless(), endless()], 2))


def test_progress_adds_up_to_what_was_announced():
    steps = []

    @contextmanager
    def listen(label, total):
        steps.append((total, []))
        yield steps[-1][1].append

    token = progress.listener.set(listen)
    everything(random_case(5, rows=700), 2)
    progress.listener.reset(token)
    assert len(steps) == 1
    assert all(sum(done) == total for total, done in steps)
    for case in (random_case(seed, rows=301) for seed in range(6)):
        rows = []
        trees.shap_values(case.forest, case.X, case.column_inputs, case.n_inputs, 2, rows.append)
        assert sum(rows) == 301


def test_wrong_shapes_never_reach_a_kernel():
    case = random_case(5)
    forest, X, column_inputs, grid = case.forest, case.X, case.column_inputs, case.grids[0]
    for call in (
        lambda: trees.margins(forest, X[:, 1:], 1),
        lambda: trees.shap_values(forest, X, column_inputs[1:], 9, 1),
        lambda: trees.shap_values(forest, X, column_inputs + 9, 9, 1),
        lambda: trees.shap_values(forest, X, column_inputs - 9, 9, 1),
        lambda: trees.ice(forest, X, column_inputs, {0: grid[:, 1:]}, 1),
        lambda: trees.surface(forest, X, column_inputs, (0, grid), (0, grid), case.weights, "log", 1),
        lambda: list(trees.pair_means(forest, X, column_inputs, case.grids, case.weights[1:], 1)),
    ):
        with pytest.raises(ValueError, match="Expected"):
            call()


def test_flattening_imports_no_numba():
    code = "import sys, reportgen.models.libraries.treelite; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
