"""Time `reportgen.analyze`, with default settings, on shapes of model and data that no workload has.

    python -m benchmarks.unusual [--models FOLDER] [--steps] [WORD ...]

Words choose the cases whose names hold one of them. `--models` keeps the trained models for the next
run, and `--steps` also prints each step's CPU time. The data is synthetic and seeded.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd

import reportgen
from benchmarks.table import seconds
from benchmarks.timing import timed
from reportgen.common import progress


def table(rows: int, seed: int, features=20, classes=2, levels=0, text=False, as_category=False):
    """Inputs of falling strength with one interaction, and a noisy class, or an amount if `classes` is 0."""
    truth, rng = np.random.default_rng(0), np.random.default_rng(seed)
    is_amount, classes = not classes, classes or 1
    numbers = rng.normal(size=(rows, features)).round(3)
    X = pd.DataFrame(numbers).add_prefix("x")
    scores = numbers @ (truth.normal(size=(features, classes)) / np.sqrt(np.arange(1, features + 1))[:, None])
    scores[:, 0] += numbers[:, 0] * numbers[:, 1]
    if levels:
        for name, count in (("shop", levels), ("region", 12)):
            codes = (count * rng.random(rows) ** 2).astype(int)
            scores += truth.normal(size=(count, classes))[codes]
            X[name] = pd.Series(codes).map("L{}".format).astype("category" if as_category else object)
    if text:
        words = (3000 * rng.random((rows, 12)) ** 3).astype(int)
        scores += truth.normal(size=(3000, classes))[words].mean(axis=1) * 3
        X["note"] = [" ".join(f"w{word}" for word in row) for row in words]
    scores += rng.gumbel(size=scores.shape)
    return X, np.exp(scores[:, 0] / 3) if is_amount else scores.argmax(axis=1)


def slow_function(rows: pd.DataFrame) -> np.ndarray:
    """A Python loop over the rows, as a rule engine has."""
    return np.array([sum(np.tanh(row[i] * row[i - 1]) for i in range(len(row))) for row in rows.to_numpy()])


@dataclass(frozen=True)
class Case:
    make: Callable[[], object]
    shape: dict = field(default_factory=dict)
    trained_on: int = 5000
    rows: int = 100_000


def cases() -> dict[str, Case]:
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.compose import TransformedTargetRegressor, make_column_transformer
    from sklearn.ensemble import (
        HistGradientBoostingClassifier,
        RandomForestRegressor,
        StackingClassifier,
        VotingClassifier,
    )
    from sklearn.ensemble import RandomForestClassifier as Forest
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, TargetEncoder
    from sklearn.svm import SVC
    from xgboost import XGBClassifier

    def after(encoder, columns, final):
        return lambda: make_pipeline(
            make_column_transformer((encoder, columns), remainder="passthrough"), final
        )

    def lightgbm():
        return LGBMClassifier(verbose=-1)

    def calibrated():
        return CalibratedClassifierCV(Forest())

    def stacking():
        members = [Forest(), HistGradientBoostingClassifier(), LogisticRegression()]
        return StackingClassifier([(type(member).__name__, member) for member in members], cv=2)

    def voting():
        return VotingClassifier([("forest", Forest()), ("booster", XGBClassifier())], voting="soft")

    def transformed(func, inverse):
        return lambda: TransformedTargetRegressor(RandomForestRegressor(), func=func, inverse_func=inverse)

    def catboost():
        return CatBoostClassifier(cat_features=words, verbose=0, allow_writing_files=False)

    words, one_hot = ["shop", "region"], OneHotEncoder(handle_unknown="ignore")
    wide, shops = {"features": 500}, {"features": 10, "levels": 5000}
    kinds = {"forest": Forest, "XGBoost": XGBClassifier, "linear": LogisticRegression}
    kinds |= {"MLP": MLPClassifier, "SVM": SVC}
    boosted = {"forest": Forest, "LightGBM": lightgbm, "XGBoost": XGBClassifier}
    return {
        "300 rows, forest": Case(Forest, trained_on=700, rows=300),
        "300 rows, SVM": Case(SVC, trained_on=700, rows=300),
        **{f"5 features, {name}": Case(make, {"features": 5}, 2000) for name, make in kinds.items()},
        **{f"500 features, {name}": Case(make, wide, 1000, 10_000) for name, make in kinds.items()},
        "500 features, SVM, many rows": Case(SVC, wide, 1000),
        **{
            f"{count} classes, {name}": Case(make, {"classes": count}, 3000)
            for count in (10, 30)
            for name, make in boosted.items()
        },
        "CatBoost with categories": Case(catboost, {"features": 10, "levels": 200}, 2000),
        "MLP": Case(MLPClassifier),
        "Calibrated forest": Case(calibrated, trained_on=3000),
        "Stacking": Case(stacking, trained_on=3000),
        "Voting": Case(voting, trained_on=3000),
        "Transformed target, log1p": Case(transformed(np.log1p, np.expm1), {"classes": 0}, 3000),
        "Transformed target, log": Case(transformed(np.log, np.exp), {"classes": 0}, 3000),
        "Forest trained on 50,000 rows": Case(lambda: Forest(n_jobs=-1), {"features": 10}, 50_000),
        "5,000 levels, one-hot, linear": Case(after(one_hot, words, LogisticRegression()), shops, 50_000),
        "5,000 levels, one-hot, XGBoost": Case(after(one_hot, words, XGBClassifier()), shops, 50_000),
        "5,000 levels, target-encoded": Case(after(TargetEncoder(), words, lightgbm()), shops, 50_000),
        "5,000 levels, native": Case(lightgbm, shops | {"as_category": True}, 50_000),
        "TF-IDF text, linear": Case(
            after(TfidfVectorizer(), "note", LogisticRegression()), {"features": 10, "text": True}
        ),
        "Slow function": Case(lambda: None, {"features": 10}),
    }


def train(case: Case, file: Path) -> None:
    model = case.make()
    if model is not None:
        np.random.seed(0)  # noqa: NPY002
        with warnings.catch_warnings(action="ignore"):
            model.fit(*table(case.trained_on, 1, **case.shape))
    joblib.dump(model, file)


def measure(name: str, file: Path, rows: int, shape: dict, show_steps: bool) -> str:
    """One line of the table. It runs in a new process, so that the peak of memory is its own."""
    model = joblib.load(file)
    X, y = table(rows, 2, **shape)
    wall, cpu, depth = Counter(), Counter(), 0

    @contextmanager
    def listen(label, _total):
        nonlocal depth
        depth, start, cpu_start = depth + 1, time.perf_counter(), time.process_time()
        yield lambda _: None
        depth -= 1
        if not depth:
            wall[label] += time.perf_counter() - start
            cpu[label] += time.process_time() - cpu_start

    progress.listener.set(listen)
    start = time.process_time()
    card, took = timed(lambda: reportgen.analyze(slow_function if model is None else model, X, y))
    cpu["all"] = time.process_time() - start
    found, (slowest, longest) = card.results, wall.most_common(1)[0]
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    cells = [
        name,
        f"{rows:,}",
        f"{found.route.name}, {found.shap[0].method}",
        f"{found.shap[0].rows:,} / {found.effects[0].rows:,}",
        seconds(took),
        f"{slowest}, {seconds(longest)}",
        f"{peak:,.0f} MiB",
    ]
    if show_steps:
        cells.append("; ".join(f"{label} {spent:.1f}" for label, spent in cpu.most_common() if spent > 0.2))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--steps", action="store_true")
    asked = parser.parse_args()
    titles = ["Case", "Rows", "Route, SHAP", "Rows in SHAP / curves", "Time", "Slowest step", "Peak memory"]
    titles += ["CPU seconds"] * asked.steps
    print(f"| {' | '.join(titles)} |\n|{' --- |' * len(titles)}")
    context = get_context("forkserver")
    context.set_forkserver_preload(["reportgen.pipeline", "sklearn.ensemble"])
    with TemporaryDirectory() as scratch:
        folder = asked.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, case in cases().items():
            if asked.words and not any(word in name for word in asked.words):
                continue
            file = folder / f"{name}.joblib"
            if not file.exists():
                train(case, file)
            with ProcessPoolExecutor(1, context) as pool:
                print(
                    pool.submit(measure, name, file, case.rows, case.shape, asked.steps).result(), flush=True
                )


if __name__ == "__main__":
    main()
