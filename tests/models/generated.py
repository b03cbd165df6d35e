"""Seeded tables, and Pipelines that fit them."""

import category_encoders as ce
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBClassifier, XGBRegressor

from tests.models.cases import quietly, target

ROWS = 160
LEVELS = {
    "word": ["red", "green", "dark blue", "grün"],
    "awkward": ["NA", "None", "EU", "null"],
    "padded": ["01", "02", "10", "A1"],
    "digits": ["7", "12", "30"],
    "code": [30, 10, 20],
    "flag": [True, False],
}
LABELS = [("no", "yes"), (0, 1), (False, True), (-1, 1), ("low", "mid", "top"), (3, 5, 7), None, None]


def pick(rng, options):
    return options[rng.integers(len(options))]


def as_text(rows):
    return rows.map(str)


def unchanged(rows):
    return rows.copy()


def month(rows):
    return rows.apply(lambda days: days.dt.month)


def column(rng, kind):
    if kind in LEVELS:
        values = pd.Series([pick(rng, LEVELS[kind]) for _ in range(ROWS)])
    elif kind == "date":
        return pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9, ROWS) * 40, "D"))
    elif kind == "text":
        return pd.Series(rng.choice(["paid late", "paid, in full", "late again"], ROWS))
    else:
        values = pd.Series(rng.integers(0, 6, ROWS) if kind == "whole" else rng.normal(50, 9, ROWS).round(1))
    return values.mask(rng.random(ROWS) < 0.1) if kind != "flag" and rng.random() < 0.4 else values


def encoder(rng, kind, values):
    one_hot = OneHotEncoder(handle_unknown="ignore")
    if kind == "date":
        return FunctionTransformer(month)
    if kind == "text":
        return CountVectorizer()
    if kind not in LEVELS:
        then = [preprocessing.StandardScaler(), "passthrough", FunctionTransformer(np.log1p), PCA(1)]
        return make_pipeline(SimpleImputer(add_indicator=rng.random() < 0.3), pick(rng, then))
    options = [
        one_hot,
        preprocessing.OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2
        ),
        ce.CountEncoder(cols=[values.name]) if kind != "flag" else one_hot,
        make_pipeline(FunctionTransformer(as_text), one_hot),
        make_pipeline(FunctionTransformer(unchanged), one_hot),
    ]
    if kind != "flag":
        options += [make_pipeline(SimpleImputer(strategy=s), one_hot) for s in ("most_frequent", "constant")]
    return pick(rng, options)


def estimator(rng, classifies):
    few = {"n_estimators": 4, "max_depth": 3, "random_state": 0}
    cat = {"iterations": 4, "depth": 3, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
    pairs = [
        (linear_model.Ridge(), linear_model.LogisticRegression()),
        (tree.DecisionTreeRegressor(max_depth=4), tree.DecisionTreeClassifier(max_depth=4)),
        (ensemble.RandomForestRegressor(**few), ensemble.ExtraTreesClassifier(**few)),
        (ensemble.GradientBoostingRegressor(**few), ensemble.GradientBoostingClassifier(**few)),
        (XGBRegressor(**few, n_jobs=1), XGBClassifier(**few, n_jobs=1)),
        (LGBMRegressor(**few, n_jobs=1, verbose=-1), LGBMClassifier(**few, n_jobs=1, verbose=-1)),
        (CatBoostRegressor(**cat), CatBoostClassifier(**cat)),
        (svm.SVR(), linear_model.RidgeClassifier()),
    ]
    return pick(rng, pairs)[classifies]


def case(seed):
    """A fitted model, its training frame, and the target."""
    rng = np.random.default_rng(seed)
    kinds = ["real", *rng.choice(["real", "whole", "date", "text", *LEVELS], rng.integers(2, 5))]
    frame = pd.DataFrame({f"{kind} {i}": column(rng, kind) for i, kind in enumerate(kinds)})
    labels = pick(rng, LABELS)
    final = estimator(rng, labels is not None)
    observed = target(frame)
    if labels is not None:
        ranks = pd.qcut(observed, len(labels), labels=False)
        observed = ranks if isinstance(final, XGBClassifier) else np.array(labels)[ranks]

    branches = [
        (name, encoder(rng, kind, frame[name]), name if kind == "text" else [name])
        for name, kind in zip(frame, kinds, strict=True)
    ]
    kept = [branches[i] for i in rng.permutation(len(branches))[: len(branches) - (rng.random() < 0.2)]]
    model = make_pipeline(ColumnTransformer(kept, sparse_threshold=pick(rng, [0, 1])), final)
    if rng.random() < 0.3 and not isinstance(final, CatBoostClassifier | CatBoostRegressor):
        outer = TransformedTargetRegressor(model) if labels is None else CalibratedClassifierCV(model, cv=2)
        model = pick(rng, [outer, GridSearchCV(model, {}, cv=2)])
    return quietly(model.fit, frame, observed), frame, observed
