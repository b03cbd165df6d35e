"""Columns, changes to them, and drift measured on its own.

`python -m tests.audit.drift_cases` prints the rates of false alarms in docs/methods/drift.md.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from reportgen.audit.evidence import Column, Evidence
from reportgen.config import Config
from reportgen.topics.change.history import History
from reportgen.topics.drift.audit import AUDIT
from reportgen.topics.drift.measure import DriftMeter
from tests.audit.cases import TODAY, Rows, explained, model_info, table_of


def _levels(codes):
    return pd.Categorical(np.char.add("level ", codes.astype(str)))


def _spiked(rng, n, share, spike, rest):
    return np.where(rng.random(n) < share, spike, rest)


COLUMNS = {
    "normal": lambda rng, n: rng.normal(650, 50, n),
    "centred": lambda rng, n: rng.normal(0, 3, n),
    "amount": lambda rng, n: rng.lognormal(10, 1, n).round(2),
    "age": lambda rng, n: rng.integers(18, 80, n) * 1.0,
    "count": lambda rng, n: rng.poisson(1.5, n) * 1.0,
    "flag": lambda rng, n: (rng.random(n) < 0.3) * 1.0,
    "rate card": lambda rng, n: rng.choice([4.9, 7.9, 12.9], n),
    "close rates": lambda rng, n: rng.choice([4.99, 5.0, 9.99, 10.0], n),
    "limits": lambda rng, n: _spiked(rng, n, 0.15, 5e4, np.ceil(rng.lognormal(2.4, 0.8, n)) * 1e4),
    "mostly zero": lambda rng, n: _spiked(rng, n, 0.8, 0, rng.lognormal(6, 1, n)),
    "hours": lambda rng, n: _spiked(rng, n, 0.45, 40, rng.normal(38, 12, n)),
    "capped": lambda rng, n: np.minimum(rng.lognormal(10, 0.5, n), 30_000),
    "year": lambda rng, n: rng.integers(2018, 2022, n) * 1.0,
    "gappy": lambda rng, n: _spiked(rng, n, 0.1, np.nan, rng.random(n)),
    "ratio": lambda rng, n: _spiked(rng, n, 0.05, np.inf, rng.lognormal(size=n)),
    "day": lambda rng, n: pd.Timestamp("2015") + pd.to_timedelta(rng.integers(0, 3000, n), "D"),
    "few levels": lambda rng, n: _levels(rng.choice(4, n, p=[0.5, 0.3, 0.19, 0.01])),
    "100 levels": lambda rng, n: _levels(rng.integers(0, 100, n)),
    "1,000 levels": lambda rng, n: _levels(rng.integers(0, 1000, n)),
    "long tail": lambda rng, n: _levels(rng.zipf(1.2, n)),
}

# Entities in the data and in the reference, and the mean rows of each.
SIZES = [(100, 200, 1), (1000, 1000, 1), (300, 10_000, 1), (5000, 300, 1), (40, 80, 12), (300, 300, 12)]


def rows_of(inputs, predictions=None, **more):
    inputs = pd.DataFrame(inputs)
    predictions = np.full(len(inputs), 0.5) if predictions is None else np.asarray(predictions)
    return Rows(inputs, model_info("binary"), predictions, None, **more)


def measure(rows, reference, given=None, **keys):
    """The drift, and its findings but for overlap."""
    config = Config(model={}, data={"reference": {"out_of_sample": True}}, **keys)
    table, known = table_of(rows), table_of(reference)
    results = explained(rows, table, known, config, **given or {})
    evidence = Evidence(results, table, known, config, history=History(), today=TODAY)
    evidence.table = table  # many of these rows are alike, and must not be taken for copies
    meter = DriftMeter(evidence, known)
    with np.errstate(all="ignore"):
        for name in rows.inputs:
            meter.add(Column(name, evidence))
        evidence.update(meter.finish())
    rules = [rule for rule in AUDIT.findings if rule.code != "reference_overlap"]
    return evidence.results.drift, [finding for rule in rules for finding in rule.findings(evidence)]


def compare(after, before, **keys):
    """One column's shift and findings."""
    drift, found = measure(rows_of({"x": after}), rows_of({"x": before}), **keys)
    return drift.inputs[0], found


def sound(rng, entities, *, weighted=False, repeats=1):
    """Every kind of column. An entity has 1 to 2 × `repeats` − 1 rows, and keeps its values in most."""
    of_row = np.repeat(np.arange(entities, dtype=np.int32), rng.integers(1, 2 * repeats, entities))
    inputs = pd.DataFrame({name: draw(rng, entities + len(of_row)) for name, draw in COLUMNS.items()})
    is_own = rng.random(len(of_row)) < 0.1
    inputs = inputs.take(np.where(is_own, entities + np.arange(len(of_row)), of_row)).reset_index(drop=True)
    return rows_of(
        inputs,
        expit(inputs["centred"] / 3 + inputs["flag"]),
        weights=rng.lognormal(0, 0.6, len(of_row)) if weighted else None,
        entities=of_row if repeats > 1 else None,
    )


def false_alarms(entities, in_reference, runs, *, repeats=1):
    """The findings of each run that has any. Every other run has weights."""
    alarms = []
    for seed in range(runs):
        rng = np.random.default_rng([seed, entities, in_reference, repeats])
        sides = (sound(rng, n, weighted=seed % 2 == 1, repeats=repeats) for n in (entities, in_reference))
        if found := measure(*sides)[1]:
            alarms.append([(finding.code, finding.subject) for finding in found])
    return alarms


if __name__ == "__main__":
    for n, m, repeats in SIZES:
        sys.stdout.write(f"{n} {m} {repeats} {false_alarms(n, m, 200, repeats=repeats)}\n")
