"""Train the five benchmark models on real data: `python -m benchmarks.workloads DATA DIR [NAME...]`.

Each DIR/NAME gets model.joblib, its data and card.yaml, a config that both reportgen and recipe.py run.
It switches on every section; the recipe reads only the keys that it has a use for.
"""

import sys
from pathlib import Path

import joblib
import pandas as pd
import yaml
from lightgbm import LGBMRegressor
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

FILES = ["california_housing.csv", "UCI_Credit_Card.csv", "adult.data"]
ADULT = [
    "age",
    "workclass",
    "fnlwgt",
    "education",
    "education_num",
    "marital_status",
    "occupation",
    "relationship",
    "race",
    "sex",
    "capital_gain",
    "capital_loss",
    "hours_per_week",
    "country",
    "income",
]
ADULT_NUMBERS = ["age", "education_num", "capital_gain", "capital_loss", "hours_per_week"]
ADULT_TEXT = ["workclass", "marital_status", "occupation", "relationship", "race", "sex", "country"]


def housing(data_folder):
    table = pd.read_csv(data_folder / "california_housing.csv").drop(columns="ocean_proximity")
    pairs = [
        ["longitude", "latitude"],
        ["median_income", "housing_median_age"],
        ["population", "total_rooms"],
    ]
    audit = {"groups": ["housing_median_age", "median_income"], "outcome": {"favourable": "high"}}
    return table, "median_house_value", list(table.columns[:8]), pairs, audit


def credit(data_folder):
    table = pd.read_csv(data_folder / "UCI_Credit_Card.csv").iloc[:, 1:]
    features = ["LIMIT_BAL", "AGE", "PAY_0", "BILL_AMT1", "BILL_AMT2", "PAY_AMT1", "PAY_AMT2", "PAY_AMT3"]
    pairs = [["LIMIT_BAL", "AGE"], ["LIMIT_BAL", "BILL_AMT1"], ["BILL_AMT1", "PAY_AMT1"]]
    audit = {"groups": ["SEX", "AGE"], "outcome": {"favourable": 0}}
    return table, table.columns[-1], features, pairs, audit


def adult(data_folder):
    table = pd.read_csv(data_folder / "adult.data", names=ADULT, skipinitialspace=True, na_values="?")
    features = [*ADULT_NUMBERS, "marital_status", "race", "sex"]
    pairs = [["age", "hours_per_week"], ["age", "education_num"], ["education_num", "hours_per_week"]]
    audit = {"groups": ["sex", "race"], "outcome": {"favourable": ">50K"}}
    return table[[*ADULT_NUMBERS, *ADULT_TEXT, "income"]], "income", features, pairs, audit


def encoded(estimator):
    text = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    )
    return make_pipeline(
        make_column_transformer((StandardScaler(), ADULT_NUMBERS), (text, ADULT_TEXT)), estimator
    )


WORKLOADS = {
    "forest": (housing, RandomForestRegressor(random_state=2)),
    "lightgbm": (housing, LGBMRegressor(n_estimators=500, num_leaves=63, random_state=0, verbose=-1)),
    "xgboost": (credit, XGBClassifier(n_estimators=300, max_depth=6, learning_rate=0.05)),
    "pipeline": (adult, encoded(RandomForestClassifier(min_samples_leaf=3, random_state=0))),
    "linear": (adult, encoded(LogisticRegression(max_iter=1000))),
}


def build(name, data_folder, folder):
    load, model = WORKLOADS[name]
    table, target, features, pairs, audit = load(data_folder)
    train, holdout = train_test_split(table, test_size=0.2, random_state=0)
    folder.mkdir(parents=True, exist_ok=True)
    joblib.dump(model.fit(train.drop(columns=target), train[target]), folder / "model.joblib")
    holdout.to_csv(folder / "holdout.csv", index=False)
    train.to_csv(folder / "training.csv", index=False)
    metric = "roc_auc" if is_classifier(model) else "r2"
    config = {
        "model": "model.joblib",
        "data": {"path": "holdout.csv", "target": target, "reference": "training.csv"},
        "features": features,
        "interactions": {"pairs": pairs},
        "pdp": {"rows": 1000, "points": 20},
        "shap": {"rows": 1000},
        "samples": {"rows": [0, 1, 2]},
        **audit,
        "checks": [
            {"metric": metric, "min": 0.7},
            {"metric": metric, "scope": "change", "min": -0.02},
            {"metric": "psi", "max": 0.25},
        ],
        "card": {"owner": "Benchmarks", "intended_use": "Timing.", "limitations": "Not for decisions."},
        "frameworks": ["model_cards", "eu_ai_act"],
    }
    (folder / "card.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[3:] or WORKLOADS:
        build(name, Path(sys.argv[1]), Path(sys.argv[2]) / name)
