"""Small models on bundled real data, for the configs in `configs/`."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Example = tuple[Any, pd.DataFrame, pd.Series]  # an unfitted model, the rows, and their target


def lending() -> Example:
    with files(__name__).joinpath("german_credit.csv").open("rb") as stream:
        rows = pd.read_csv(stream)
    target = rows.pop("risk").map({1: "repaid", 0: "default"}).rename("outcome")
    text = ["housing", "saving_accounts", "checking_account", "purpose"]
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text), remainder="passthrough"
    )
    forest = RandomForestClassifier(n_estimators=200, min_samples_leaf=4, random_state=0)
    return make_pipeline(encoder, forest), rows, target


def diabetes() -> Example:
    rows, target = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    model = GradientBoostingRegressor(learning_rate=0.04, max_depth=2, min_samples_leaf=10, random_state=0)
    return model, rows, target.rename("progression")


def wine() -> Example:
    rows, target = datasets.load_wine(return_X_y=True, as_frame=True)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    return model, rows, target.map({0: "A", 1: "B", 2: "C"}).rename("cultivar")


EXAMPLES: dict[str, Callable[[], Example]] = {
    example.__name__: example for example in (lending, diabetes, wine)
}


def train(name: str, configs: Path) -> None:
    """Write an example's model and data where its config, in the folder `configs`, looks for them."""
    model, rows, target = EXAMPLES[name]()
    training, holdout = train_test_split(rows.join(target), test_size=0.5, random_state=0)
    inputs = rows.columns.drop("sex") if name == "lending" else rows.columns  # audited, but never scored
    folder = configs / "artifacts" / name
    folder.mkdir(parents=True, exist_ok=True)
    joblib.dump(model.fit(training[inputs], training[target.name]), folder / "model.joblib")
    training.to_csv(folder / "training.csv", index=False)
    holdout.to_csv(folder / "holdout.csv", index=False)


def lay_out(name: str, folder: Path) -> Path:
    """Put an example's config, model and data into a folder, and return the config."""
    train(name, folder)
    config = folder / f"{name}.yaml"
    config.write_bytes(files("reportgen.configs").joinpath(config.name).read_bytes())
    return config
