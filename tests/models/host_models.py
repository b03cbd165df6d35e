"""Run by the model's own interpreter: saves models, rows and predictions in the working folder."""

import importlib.util

import joblib
import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, svm
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

rng = np.random.default_rng(0)
rows = pd.DataFrame(
    {"a": rng.normal(size=600).round(3), "b": rng.integers(0, 9, 600), "c": rng.choice(list("xyz"), 600)}
)
y = (rows.a + rows.b / 4 + (rows.c == "x") + rng.logistic(size=600) > 1.5).astype(int)
finals = {
    "forest": ensemble.RandomForestClassifier(20, min_samples_leaf=3),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=20),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=20),
    "linear": linear_model.LogisticRegression(),
    "neural": importlib.import_module("sklearn.neural_network").MLPClassifier(4, solver="lbfgs"),
    "bagged": ensemble.BaggingClassifier(svm.SVC(), 2),
}
for package, name, options in (
    ("xgboost", "XGBClassifier", {}),
    ("lightgbm", "LGBMClassifier", {"verbose": -1}),
    ("catboost", "CatBoostClassifier", {"verbose": 0, "allow_writing_files": False}),
):
    if importlib.util.find_spec(package):
        finals[package] = getattr(importlib.import_module(package), name)(n_estimators=20, **options)
predictions = {}
for name, final in finals.items():
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["c"]), remainder=StandardScaler()), final
    )
    joblib.dump(model.fit(rows, y), f"{name}.joblib")
    predictions[name] = model.predict_proba(rows)[:, 1]
rows.assign(y=y).to_csv("rows.csv", index=False)
pd.DataFrame(predictions).to_csv("predictions.csv", index=False)
