"""Small tables, and models on them, ready to be explained."""

import itertools
import math
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from reportgen import data, models
from reportgen.api import arguments
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain import shapley
from reportgen.explain.route import Route, choose_route
from reportgen.pipeline import read_data

with warnings.catch_warnings(action="ignore"):  # shap uses matplotlib calls that are on their way out
    import shap

__all__ = ["shap"]


@dataclass
class Job:
    route: Route
    table: Table
    config: Config

    def attribute(self):
        return shapley.attribute(self.route, self.table, self.config)

    def check_request(self):
        shapley.check_request(self.route, self.table, self.config)

    def cross_check(self):
        (check,) = shapley.cross_check(self.route, self.table, self.config, self.attribute())
        return check


def job(model, frame, target=None, **settings):
    given, keys = arguments.sort_out(model, frame, target, None, {"jobs": 1} | settings)
    config = Config(**keys)
    adapted = models.adapt_model(model, config, columns=lambda: data.peek_columns(config.data, given.data))
    adapted, dataset = read_data(config, adapted, given.data)
    table = data.score(dataset, adapted)
    return Job(choose_route(adapted, table, config), table, config)


def explain(model, frame, target=None, **settings):
    return job(model, frame, target, **settings).attribute()


def in_data_order(attribution):
    """(rows, inputs, outputs), for a table that was explained whole."""
    return attribution.values.contributions[np.argsort(attribution.rows.index)]


def numbers(rows=60, inputs=4, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, inputs)), columns=[f"x{i}" for i in range(inputs)])


def tangled(frame):
    """A function with interactions of every order among the first four inputs."""
    x = frame.to_numpy(float)
    return np.tanh(x[:, :4].sum(axis=1)) * 3 + x[:, 0] * x[:, 1] * x[:, 2] + np.maximum(x[:, 0], x[:, 3])


def outcome(frame, task):
    y = tangled(frame)
    if task == "regression":
        return y
    return np.where(y > 0.5, "yes", "no") if task == "binary" else np.digitize(y, [-1, 2])


def people(rows=80, seed=0):
    """Numbers, text and gaps, with an outcome."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "job": rng.choice(["clerk", "nurse", "pilot"], rows).astype(object),
            "age": rng.integers(20, 70, rows).astype(float),
            "town": rng.choice(["north", "south"], rows).astype(object),
            "income": rng.normal(50, 10, rows),
        }
    )
    y = (frame.job == "pilot") * frame.age / 10 + (frame.town == "north") * (frame.income - 50) / 5
    frame.loc[::7, "job"] = np.nan
    frame.loc[::9, "income"] = np.nan
    return frame, y.to_numpy()


def encoded(estimator):
    text = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False))
    columns = make_column_transformer((SimpleImputer(), ["income", "age"]), (text, ["town", "job"]))
    return make_pipeline(columns, estimator)


def by_definition(predict, rows, background, weights=None):
    """Shapley values from the textbook formula: (rows, inputs)."""
    names = list(rows.columns)
    row_of = rows.iloc[np.arange(len(rows)).repeat(len(background))].reset_index(drop=True)
    stand_in = pd.concat([background] * len(rows), ignore_index=True)
    worth = {}
    for size in range(len(names) + 1):
        for present in itertools.combinations(names, size):
            scored = predict(stand_in.assign(**{name: row_of[name] for name in present}))
            worth[frozenset(present)] = np.average(np.reshape(scored, (len(rows), -1)), 1, weights)
    values = np.zeros(rows.shape)
    for present, value in worth.items():
        for name in present:
            share = len(names) * math.comb(len(names) - 1, len(present) - 1)
            values[:, names.index(name)] += (value - worth[present - {name}]) / share
    return values
