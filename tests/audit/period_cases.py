"""Dated rows with planted changes, and the periods measured on their own.

`python -m tests.audit.period_cases RUNS` prints the rates in docs/methods/periods.md.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from reportgen.audit.evidence import Column, Evidence
from reportgen.config import Config
from reportgen.topics.change.history import History
from reportgen.topics.groups.measure import GroupMeter
from reportgen.topics.performance.measure import PerformanceMeter
from reportgen.topics.periods.audit import AUDIT
from tests.audit import drift_cases
from tests.audit.cases import TODAY, draw, explained, table_of

MONTHS = 24


def month(number):
    return np.datetime64("2020-01") + number * np.timedelta64(1, "M")


def dated(rows, months):
    return rows.but(dates=month(months).astype("datetime64[D]"), every="month")


def monthly(kind, each, seed=0, months=MONTHS, **more):
    """Sound rows, and each one's month."""
    months = np.arange(each * months) % months
    return dated(draw(kind, len(months), seed, **more), months), months


def sound(kind, each, seed, *, weighted=False, stay=1):
    """With 20 inputs of every kind. An entity has the same row in `stay` months running."""
    rng = np.random.default_rng([seed, each])
    rows = draw(kind, each * MONTHS // stay, seed, weighted=weighted)
    inputs = {name: column(rng, len(rows.y)) for name, column in drift_cases.COLUMNS.items()}
    own = np.repeat(np.arange(len(rows.y), dtype=np.int32), stay)
    months = (rng.integers(0, MONTHS, len(rows.y))[own] + np.arange(len(own)) % stay) % MONTHS
    rows = rows.but(inputs=pd.DataFrame(inputs)).take(own).but(entities=own if stay > 1 else None)
    return dated(rows, months)


def with_fall(each, seed, start=12, stop=MONTHS):
    """From `start`, 16% of the outcomes ignore the inputs: ROC AUC falls from 0.81 to 0.76."""
    rng = np.random.default_rng([seed, each])
    rows, months = monthly("binary", each, seed)
    chances = expit(1.41 * rows.inputs.x1.to_numpy() - 1.85)
    y = (rng.random(len(months)) < chances) * 1.0
    is_changed = (months >= start) & (months < stop) & (rng.random(len(y)) < 0.16)
    return rows.but(
        inputs=rows.inputs[["x1"]], predictions=chances, y=np.where(is_changed, rng.permutation(y), y)
    )


def measure(rows, **keys):
    """The results, and the findings of this topic alone."""
    favourable = "high" if rows.model.task == "regression" else rows.model.classes[0]
    config = Config(model={}, data=rows.date_keys(), outcome={"favourable": favourable}, **keys)
    table = table_of(rows, [group.name for group in config.groups])
    evidence = Evidence(
        explained(rows, table, None, config), table, None, config, history=History(), today=TODAY
    )
    with np.errstate(all="ignore"):
        evidence.update(PerformanceMeter(evidence).finish())
        groups = GroupMeter(evidence)
        groups._search = None  # weak spots take most of the time
        evidence.update(groups.finish())
        meter = AUDIT.measure(evidence)
        for name in rows.inputs:
            meter.add(Column(name, evidence))
        evidence.update(meter.finish())
    return evidence.results, [finding for rule in AUDIT.findings for finding in rule.findings(evidence)]


SOUND = [
    ("binary", 50, {}),
    ("binary", 500, {}),
    ("rare", 500, {"weighted": True}),
    ("multiclass", 200, {}),
    ("heavy", 200, {}),
    ("counts", 200, {"weighted": True}),
    ("binary", 300, {"stay": 6}),
]


def false_alarms(kind, each, more, runs):
    found = [measure(sound(kind, each, seed, **more), groups=["sex", "region"])[1] for seed in range(runs)]
    return [[finding.code for finding in each] for each in found if each]


def power(each, runs):
    """The shares of runs that find the fall, that name its month, and that are within one month."""
    changes = [measure(with_fall(each, seed))[0].timeline.changes for seed in range(runs)]
    falls = [next((one for one in each if one.kind == "performance"), None) for each in changes]
    off = np.array([abs(np.datetime64(fall.during.first) - month(12)).astype(int) for fall in falls if fall])
    return len(off) / runs, int((off == 0).sum()) / runs, int((off <= 1).sum()) / runs


if __name__ == "__main__":
    for case in SOUND:
        sys.stdout.write(f"{case} {false_alarms(*case, int(sys.argv[1]))}\n")
    for size in (250, 500, 1000, 2000, 5000):
        sys.stdout.write(f"{size} {power(size, int(sys.argv[1]))}\n")
