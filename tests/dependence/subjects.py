"""Small models and tables for the dependence tests, and brute-force answers."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reportgen import data, models
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain import dependence
from reportgen.explain.route import Route, choose_route
from reportgen.pipeline import read_data

needs_pdpbox = pytest.mark.skipif(find_spec("pdpbox") is None, reason="PDPbox is not installed")


@dataclass
class Subject:
    route: Route
    table: Table
    config: Config

    @property
    def names(self):
        return [feature.name for feature in self.table.features]

    @property
    def rows(self):
        return self.table.take(np.arange(len(self.table)))

    def effects(self, *features):
        return dependence.effects(self.route, self.table, self.config, list(features or self.names))

    def effect(self, feature):
        (only,) = self.effects(feature)
        return only

    def interactions(self, ranked=None):
        return dependence.interactions(self.route, self.table, self.config, ranked or self.names)

    def cross_check(self):
        return dependence.cross_check(self.route, self.table, self.config, self.names)


def subject(estimator, frame, *, weights=None, alter=lambda model: model, **keys):
    """`alter` may swap the adapted model for one that lies."""
    inputs = {"inputs": list(frame)} if callable(estimator) else {}
    inputs |= keys.pop("model", {})
    if weights is not None:
        frame = frame.assign(weight=weights)
    config = Config(model=inputs, data={} if weights is None else {"weight": "weight"}, jobs=1, **keys)
    model = models.adapt_model(estimator, config, columns=lambda: list(frame))
    model, dataset = read_data(config, model, frame)
    model = alter(model)
    table = data.score(dataset, model)
    return Subject(choose_route(model, table, config), table, config)


def uniform(names, rows=300, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).uniform(-1, 1, (rows, len(names))), columns=list(names))


@cache
def loans(rows=240):
    """Mixed columns, one with gaps, two with names that PDPbox uses itself; and a target."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "count": rng.integers(0, 6, rows).astype(float),
            "income": rng.lognormal(size=rows),
            "job": rng.choice(["clerk", "nurse", "pilot"], rows, p=[0.5, 0.3, 0.2]),
        }
    )
    target = frame.x * (frame["count"] - 2) + np.log(frame.income) + 2 * (frame.job == "pilot")
    frame.loc[rng.random(rows) < 0.1, "income"] = np.nan
    return frame, target + rng.normal(scale=0.3, size=rows)


def loan_model(*final, classes=0):
    frame, target = loans()
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["job"]),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["income", "x", "count"]),
    )
    target = pd.qcut(target, classes, labels=False) if classes else target
    return make_pipeline(encoder, *final).fit(frame, target)


def brute_force(predict, frame, **held):
    """Every row's prediction with some columns held at one value."""
    return predict(frame.assign(**{name: np.nan if value is None else value for name, value in held.items()}))
