"""Tables and results built directly, so that a test needs no model, file or explanation."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from reportgen.audit.evidence import Evidence
from reportgen.audit.outcome import describe_outcome, with_family
from reportgen.audit.run import audit
from reportgen.config import Config, DataConfig
from reportgen.core.dataset import Dataset
from reportgen.core.table import Scores, Table
from reportgen.data.calendar import describe, lay_out, without_awaited
from reportgen.results import DataInfo, Feature, ModelInfo, Provenance
from reportgen.topics import Results
from reportgen.topics.change.history import History
from reportgen.topics.drivers.result import ShapSummary
from reportgen.topics.features.result import Distribution, Effect, Reversals

TODAY = date(2030, 6, 15)
TASKS = ("binary", "rare", "multiclass", "margin", "regression", "skewed", "counts")
HARD_TASKS = ("very rare", "near one", "heavy", "mostly zero")


@dataclass
class Rows:
    """`y` and `decisions` hold class positions."""

    inputs: pd.DataFrame
    model: ModelInfo
    predictions: np.ndarray
    y: np.ndarray | None
    groups: pd.DataFrame | None = None
    decisions: np.ndarray | None = None
    weights: np.ndarray | None = None
    exposure: np.ndarray | None = None
    entities: np.ndarray | None = None
    unscored: np.ndarray | None = None
    dates: np.ndarray | None = None  # datetime64, NaT where missing
    every: str | None = None
    outcome_window: str | None = None

    def but(self, **changes):
        return replace(self, **changes)

    def take(self, rows):
        def part(values):
            if isinstance(values, pd.DataFrame):
                return values.iloc[rows].reset_index(drop=True)
            return values[rows] if isinstance(values, np.ndarray) else values

        return Rows(**{name: part(values) for name, values in vars(self).items()})

    def date_keys(self):
        if self.dates is None:
            return {}
        return {"date": "date", "every": self.every, "outcome_window": self.outcome_window}

    def decided(self):
        model = self.model
        if self.decisions is not None or model.task == "regression":
            return self.decisions
        if model.task == "multiclass":
            return self.predictions.argmax(axis=1)
        positive = model.classes.index(model.outputs[0])
        return np.where(self.predictions >= model.threshold, positive, 1 - positive)


def model_info(task, **changes):
    own = {
        "binary": {"classes": ["no", "yes"], "outputs": ["yes"], "scale": "probability", "threshold": 0.5},
        "multiclass": {"classes": list("abc"), "outputs": list("abc"), "scale": "probability"},
        "regression": {"outputs": [None], "scale": "response"},
    }[task]
    common = {"source": "m", "format": "joblib", "sha256": None, "trusted": True, "estimator": "E"}
    return ModelInfo(**{**common, "library": "scikit-learn", "task": task, **own, **changes})


def draw(kind, n, seed=0, *, weighted=False, alter=None):
    """Additive data, groups that are unrelated to it, and the true model's predictions."""
    rng = np.random.default_rng(seed)
    popularity = 1 / np.arange(1, 201)
    inputs = pd.DataFrame(
        {
            "x1": rng.normal(size=n),
            "x2": rng.normal(size=n),
            "age": rng.integers(18, 80, n).astype(float),
            "gain": np.where(rng.random(n) < 0.9, 0, rng.lognormal(size=n)),
            "gappy": np.where(rng.random(n) < 0.1, np.nan, rng.random(n)),
            "home": pd.Categorical.from_codes(rng.choice(3, n, p=[0.2, 0.5, 0.3]), ["free", "own", "rent"]),
            "state": pd.Categorical.from_codes(rng.integers(0, 50, n), [f"s{i:02}" for i in range(50)]),
            "job": pd.Categorical.from_codes(
                rng.choice(200, n, p=popularity / popularity.sum()), [f"j{i:03}" for i in range(200)]
            ),
        }
    )
    if alter:
        inputs = alter(inputs, rng)
    groups = pd.DataFrame(
        {
            "sex": pd.Categorical.from_codes(rng.integers(0, 2, n), ["f", "m"]),
            "region": pd.Categorical.from_codes(rng.choice(4, n, p=[0.4, 0.3, 0.2, 0.1]), list("ensw")),
        }
    )
    z = (inputs.x1 + 0.7 * inputs.x2 + 0.6 * (inputs.home == "rent") + (inputs.age - 50) / 50).to_numpy()
    exposure = None
    if kind in ("binary", "rare", "margin"):
        model, predictions = model_info("binary"), expit(z - (4 if kind == "rare" else 0.5))
        y = rng.random(n) < predictions
        if kind == "margin":
            model, predictions = model_info("binary", scale="margin", threshold=0), (z - 0.5) / 3
    elif kind in ("very rare", "near one"):
        model, predictions = model_info("binary"), expit(z - 6 if kind == "very rare" else z + 5)
        y = rng.random(n) < predictions
    elif kind in ("heavy", "mostly zero"):
        model, predictions = model_info("regression"), 2000 * np.exp(z / 5)
        y = predictions * rng.lognormal(-0.98, 1.4, n)
        if kind == "mostly zero":
            y = 10 * y * (rng.random(n) < 0.1)
    elif kind == "multiclass":
        model = model_info("multiclass")
        predictions = softmax(np.column_stack([z, 0 * z, inputs.x2 - 1]), axis=1)
        y = (rng.random(n)[:, None] > predictions.cumsum(axis=1)).sum(axis=1)
    elif kind == "counts":
        model, predictions = model_info("regression", counts=True), np.exp(z / 2 - 1)
        exposure = rng.uniform(0.1, 1, n)
        y = rng.poisson(predictions * exposure)
    elif kind == "skewed":
        model, predictions = model_info("regression"), 100 * np.exp(z / 2)
        y = predictions * rng.lognormal(-0.125, 0.5, n)
    else:
        model, predictions = model_info("regression"), 10 + z
        y = predictions + rng.normal(size=n)
    weights = rng.lognormal(0, 0.6, n) if weighted else None
    return Rows(inputs, model, predictions, y.astype(float), groups, weights=weights, exposure=exposure)


def draw_customers(kind, n, seed=0, *, weighted=False):
    """`n` customers of about 8 rows each. Half of the rows are copies of the first but for one input."""
    first = draw(kind, n, seed, weighted=weighted)
    rng = np.random.default_rng([n, int(first.inputs.age.sum())])
    entities = rng.permutation(np.repeat(np.arange(n, dtype=np.int32), 1 + rng.poisson(7, n)))
    fresh = draw(kind, len(entities), rng.integers(2**32), weighted=weighted)
    is_copy = rng.random(len(entities)) < 0.5

    def stacked(own, other):
        if isinstance(own, pd.DataFrame):
            return pd.concat([own, other], ignore_index=True)
        return np.concatenate([own, other]) if isinstance(own, np.ndarray) else own

    both = Rows(**{name: stacked(own, vars(fresh)[name]) for name, own in vars(first).items()})
    rows = both.take(np.where(is_copy, entities, n + np.arange(len(entities))))
    inputs = rows.inputs.assign(gappy=fresh.inputs.gappy)
    return rows.but(inputs=inputs, groups=first.take(entities).groups, entities=entities)


def _feature(column):
    kind = {"f": "numeric", "M": "date"}.get(column.dtype.kind, "categorical")
    return Feature(name=column.name, label=column.name, kind=kind)


def table_of(rows, groups=(), fingerprints=None):
    columns = {**({} if rows.groups is None else dict(rows.groups.items())), **dict(rows.inputs.items())}
    if fingerprints is None:
        fingerprints = pd.util.hash_pandas_object(rows.inputs, index=False).to_numpy()
    n, decisions = len(rows.inputs), rows.decided()
    scored = np.ones(n, bool) if rows.unscored is None else ~rows.unscored
    target, periods, codes, dated = rows.y, None, None, {}
    if rows.dates is not None:
        periods, codes = lay_out(rows.dates.astype("datetime64[D]"), target, DataConfig(**rows.date_keys()))
        target = None if target is None else without_awaited(target, periods, codes)
        dated = describe(periods, codes[scored], DataConfig(**rows.date_keys()))
    dataset = Dataset(
        info=DataInfo(
            source="data.csv",
            format="csv",
            sha256=f"{int(fingerprints.sum()):064x}",
            rows_read=n,
            rows=int(scored.sum()),
            rows_unscored=int((~scored).sum()),
            target=None if rows.y is None else "y",
            **dated,
        ),
        features=tuple(_feature(column) for _, column in rows.inputs.items()),
        groups=tuple(_feature(columns[name]) for name in groups),
        column=columns.__getitem__,
        take=rows.inputs.take,
        target=target,
        weights=rows.weights,
        exposure=rows.exposure,
        entities=rows.entities,
        identifiers={},
        fingerprints=fingerprints,
        name_of=int,
        position_of=int,
        scorable=scored,
        periods=periods,
        period_codes=codes,
    )
    decided = None if decisions is None else decisions.astype(np.int16)[scored]
    return Table.of(dataset, Scores(scored, rows.predictions.reshape(n, -1)[scored], decided))


def explained(rows, table, reference, config, run_id="run", **changes):
    provenance = Provenance(
        run_id=run_id,
        period=config.period,
        created=datetime(2030, 1, 1, tzinfo=UTC),
        config_source="card.yaml",
        config_sha256="0",
        settings={},
        seed=0,
        engine="fast",
        versions={},
    )
    fields = {
        "id": "card",
        "title": "Card",
        "provenance": provenance,
        "model": with_family(rows.model, config),
        "outcome": describe_outcome(rows.model, config, table.info.target),
        "data": table.info,
        "reference": reference and reference.info,
        "features": list(table.features),
    }
    return Results(**fields | changes)


def run(rows, reference=None, *, previous=None, given=None, favourable=None, out_of_sample=True, **keys):
    """Audit the rows. `given` are fields of the explained results; `keys` go into the config."""
    data = {"reference": {"out_of_sample": out_of_sample}} if reference else {}
    config = Config(model={}, data=data | rows.date_keys(), outcome={"favourable": favourable}, **keys)
    table = table_of(rows, [group.name for group in config.groups])
    known = reference and table_of(reference)
    run_id = f"{int(previous.provenance.run_id) + 1 if previous else 0:06}"
    results = explained(rows, table, known, config, run_id, **given or {})
    audited = audit(Evidence(results, table, known, config, history=History(previous), today=TODAY))
    assert Results.model_validate_json(audited.model_dump_json()) == audited
    return audited


def codes(results):
    return [finding.code for finding in results.findings]


def importance(**shares):
    return [
        ShapSummary(
            output=None, scale="response", method="tree", base_value=0, importance=shares, rows=100, points=[]
        )
    ]


def effect(feature, grid, mean, *, output="yes", falling=0, ordered=True):
    return Effect(
        feature=feature,
        output=output,
        grid=grid,
        mean=mean,
        ordered=ordered,
        rows=200,
        curves=[],
        low=mean,
        high=mean,
        disagreeing_share=0,
        rising=Reversals(rows=200, largest=0.2) if ordered else None,
        falling=Reversals(rows=falling, largest=0.05 if falling else 0) if ordered else None,
        distribution=Distribution(bins=[], shares=[]),
    )
