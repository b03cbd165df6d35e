"""Small models on bundled or generated data, for the configs in `configs/`."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reportgen.demo import generated


class Example(NamedTuple):
    """Its models are not fitted yet."""

    model: Any
    rows: pd.DataFrame
    target: pd.Series
    unscored: tuple[str, ...] = ()  # columns that are audited, but no input
    challenger: Any = None
    exposure: str | None = None


def lending() -> Example:
    with files(__name__).joinpath("german_credit.csv").open("rb") as stream:
        rows = pd.read_csv(stream)
    target = rows.pop("risk").map({1: "repaid", 0: "default"}).rename("outcome")
    text = ["housing", "saving_accounts", "checking_account", "purpose"]
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text), remainder="passthrough"
    )
    forest = RandomForestClassifier(n_estimators=200, min_samples_leaf=4, random_state=0)
    return Example(make_pipeline(encoder, forest), rows, target, ("sex",))


def diabetes() -> Example:
    rows, target = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    model = GradientBoostingRegressor(learning_rate=0.04, max_depth=2, min_samples_leaf=10, random_state=0)
    return Example(model, rows, target.rename("progression"))


def wine() -> Example:
    rows, target = datasets.load_wine(return_X_y=True, as_frame=True)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    return Example(model, rows, target.map({0: "A", 1: "B", 2: "C"}).rename("cultivar"))


def _encoded(text: str, estimator: Any) -> Any:
    encoder = OneHotEncoder(sparse_output=False), [text]
    return make_pipeline(make_column_transformer(encoder, remainder=StandardScaler()), estimator)


def credit() -> Example:
    rows = generated.loans()
    booster = HistGradientBoostingClassifier(max_depth=2, learning_rate=0.06, early_stopping=False)
    champion, challenger = _encoded("housing", LogisticRegression()), _encoded("housing", booster)
    return Example(champion, rows, rows.pop("default"), ("approved_on", "sex"), challenger)


def insurance() -> Example:
    rows = generated.policies()
    booster = HistGradientBoostingRegressor(
        loss="poisson", max_depth=2, learning_rate=0.05, early_stopping=False
    )
    champion, challenger = _encoded("area", PoissonRegressor(alpha=1e-4)), _encoded("area", booster)
    return Example(champion, rows, rows.pop("claims"), ("years_insured",), challenger, "years_insured")


EXAMPLES: dict[str, Callable[[], Example]] = {
    example.__name__: example for example in (lending, diabetes, wine, credit, insurance)
}


def train(name: str, configs: Path) -> None:
    """Write an example's model and data where its config, in the folder `configs`, looks for them."""
    example = EXAMPLES[name]()
    training, holdout = train_test_split(example.rows.join(example.target), test_size=0.5, random_state=0)
    inputs, target = (
        training[example.rows.columns.drop(list(example.unscored))],
        training[example.target.name],
    )
    folder = configs / "artifacts" / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, model in (("model.joblib", example.model), ("challenger.joblib", example.challenger)):
        if model is not None and example.exposure:  # a rate, weighted by its exposure
            weights = {f"{model.steps[-1][0]}__sample_weight": training[example.exposure]}
            joblib.dump(model.fit(inputs, target / training[example.exposure], **weights), folder / file)
        elif model is not None:
            joblib.dump(model.fit(inputs, target), folder / file)
    training.to_csv(folder / "training.csv", index=False)
    holdout.to_csv(folder / "holdout.csv", index=False)


def lay_out(name: str, folder: Path) -> Path:
    """Put an example's config, model and data into a folder, and return the config."""
    train(name, folder)
    config = folder / f"{name}.yaml"
    config.write_bytes(files("reportgen.configs").joinpath(config.name).read_bytes())
    return config
