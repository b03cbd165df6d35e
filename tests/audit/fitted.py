"""False alarms for models fitted to clean data, through the whole pipeline.

`python -m tests.audit.fitted` prints the table in docs/methods/audit.md.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model

import reportgen

INPUTS = list("abcdef")
_BOOSTED = {"max_depth": 3, "n_estimators": 100, "verbose": -1, "n_jobs": 1}
_FOREST = {"n_estimators": 40, "min_samples_leaf": 5, "max_features": 0.5}
MODELS = {
    "logistic": linear_model.LogisticRegression(),
    "boosted classifier": LGBMClassifier(**_BOOSTED, random_state=0),
    "forest classifier": ensemble.RandomForestClassifier(**_FOREST, random_state=0),
    "linear": linear_model.LinearRegression(),
    "boosted regressor": LGBMRegressor(**_BOOSTED, random_state=0),
    "forest regressor": ensemble.RandomForestRegressor(**_FOREST, random_state=0),
}


def sample(rng, n, *, classes):
    """Additive, with constant noise and groups that are unrelated to it."""
    rows = pd.DataFrame(rng.normal(size=(n, 4)), columns=INPUTS[:4])
    rows["e"], rows["f"] = rng.integers(0, 2, n), rng.integers(18, 80, n)
    z = rows.a + 0.7 * rows.b - 0.4 * rows.c + 0.6 * rows.e + (rows.f - 50) / 50
    rows["y"] = (z + rng.logistic(size=n) > 1).astype(int) if classes else 10 + z + rng.normal(size=n)
    rows["sex"], rows["region"] = (
        rng.choice(["f", "m"], n),
        rng.choice(list("ensw"), n, p=[0.4, 0.3, 0.2, 0.1]),
    )
    return rows


def findings(name, n, seed):
    """The model is trained on the reference, which is twice the size of the data."""
    rng, model = np.random.default_rng([seed, n, list(MODELS).index(name)]), MODELS[name]
    classes = hasattr(model, "predict_proba")
    train, test = (sample(rng, size, classes=classes) for size in (2 * n, n))
    return reportgen.analyze(
        model.fit(train[INPUTS], train.y),
        test,
        "y",
        reference=train,
        groups=["sex", "region"],
        outcome={"favourable": "0" if classes else "high"},
        features=["a"],
        interactions={"top": 0},
        pdp={"rows": 50},
        shap={"rows": 50},
    ).results.findings


def false_alarms(name, n, runs):
    """The number of runs with any finding, and the findings by code."""
    found = [findings(name, n, seed) for seed in range(runs)]
    return sum(map(bool, found)), Counter(finding.code for run in found for finding in run)


if __name__ == "__main__":
    for name in MODELS:
        for n, runs in ((500, 50), (1500, 30), (5000, 20)):
            sys.stdout.write(f"{name}, {n} rows, {runs} runs: {false_alarms(name, n, runs)}\n")
