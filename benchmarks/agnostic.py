"""Model-agnostic SHAP against shap's Permutation and Kernel: `python -m benchmarks.agnostic DATA`.

Error is the root mean square difference from exact values on the same background. The two peers get
about the same number of predictions. reportgen then raises its effort until its error is below both
of theirs, and that run is the one timed.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from benchmarks import workloads
from benchmarks.table import Row, markdown
from benchmarks.timing import timed
from reportgen import data, models
from reportgen.config import Config
from reportgen.explain.background import Background
from reportgen.explain.route import choose_route
from reportgen.explain.shapley.budget import effort_for
from reportgen.explain.shapley.estimator import Effort, Estimator, Task
from reportgen.explain.shapley.splitters import EXACT, PERMUTATION
from reportgen.pipeline import read_data

ROWS = 20
BACKGROUND = 100
PEER_COALITIONS = 200
LADDER = [8, 16, 32, 64, 100, 150, 200, 300, 400, 600, 800, 1200, 1600]  # pairs for each row
# The estimator, its training rows, and the method that is explained.
MODELS = {
    "MLP": (
        MLPClassifier(max_iter=40, random_state=0),
        10_000,
        lambda model, x: model.predict_proba(x)[:, 1],
    ),
    "SVM": (SVC(), 1000, lambda model, x: model.decision_function(x)),
}


def run(data_folder: Path) -> list[Row]:
    frame, target, *_ = workloads.adult(data_folder)
    labels = frame.pop(target)
    with warnings.catch_warnings(action="ignore"):
        return [measure(name, frame, labels) for name in MODELS]


def measure(name, frame, labels):
    estimator, training, score = MODELS[name]
    pipeline = workloads.encoded(estimator).fit(frame[:training], labels[:training])
    config, held_out = Config(model={}, data={}), frame[-1000:]
    model = models.adapt_model(pipeline, config, columns=lambda: list(frame))
    model, dataset = read_data(config, model, held_out)
    table = data.score(dataset, model)
    route = choose_route(model, table, config)
    background, rows = Background.drawn(table, BACKGROUND), table.take(np.arange(ROWS) + BACKGROUND)

    def ours(effort):
        rng = np.random.default_rng(0)
        (values,) = Estimator(route, rows, background).run([Task(np.arange(ROWS), effort, rng)], rng)
        return values.contributions[..., 0]

    exact = ours(Effort(EXACT))

    def error(values):
        return float(np.sqrt(np.mean((values - exact) ** 2) / np.mean(exact**2)))

    peers = {
        peer: (error(values), seconds)
        for peer, (values, seconds) in run_peers(lambda x: score(pipeline, x), rows, background.rows).items()
    }
    goal = min(peer_error for peer_error, _ in peers.values())
    for pairs in LADDER:
        values, seconds = timed(lambda pairs=pairs: ours(effort_for(PERMUTATION, pairs, BACKGROUND, 2)))
        if error(values) <= goal:
            break
    else:
        raise RuntimeError(f"{name}: no effort reached the peers' error of {goal:.2%}")
    errors = ", ".join(f"{peer} {peer_error:.1%}" for peer, (peer_error, _) in peers.items())
    return Row(
        work="Model-agnostic SHAP at equal error",
        workload=f"{name} Pipeline, {ROWS} rows",
        ours=seconds,
        peers={peer: peer_seconds for peer, (_, peer_seconds) in peers.items()},
        target=2.0,
        note=f"error over the values' size: reportgen {error(values):.1%}, {errors}",
    )


def run_peers(score, rows, background):
    """shap masks only numbers, so it is given codes, and scores in calls as large as it can make."""
    import shap

    both = pd.concat([background, rows], ignore_index=True).astype(object)
    coded = {name: pd.factorize(column, use_na_sentinel=False) for name, column in both.items()}
    levels = {name: pd.Series(list(values)).to_numpy() for name, (_, values) in coded.items()}
    codes = np.column_stack([column for column, _ in coded.values()]).astype(float)
    standing, explained = codes[: len(background)], codes[len(background) :]

    def predict(x):
        return score(pd.DataFrame({name: levels[name][x[:, i].astype(int)] for i, name in enumerate(levels)}))

    permutation = shap.PermutationExplainer(predict, standing, seed=0)
    kernel = shap.KernelExplainer(predict, standing)
    calls = {
        "shap Permutation": lambda x: (
            permutation(x, max_evals=PEER_COALITIONS, batch_size=1000, silent=True).values
        ),
        "shap Kernel": lambda x: kernel.shap_values(x, nsamples=PEER_COALITIONS, l1_reg=False, silent=True),
    }
    for call in calls.values():
        call(explained[:1])  # shap compiles on first use
    return {peer: timed(lambda call=call: call(explained)) for peer, call in calls.items()}


if __name__ == "__main__":
    print(markdown(run(Path(sys.argv[1]))))
