"""Rates of false alarms, of finding planted faults, and of intervals covering the truth.

`python -m tests.audit.simulations` prints the tables in docs/methods/audit.md.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from reportgen.stats import intervals, metrics
from reportgen.stats.drift.index import Indices
from reportgen.stats.scored import score
from tests.audit.cases import HARD_TASKS, TASKS, codes, draw, draw_customers, run, table_of

FAVOURABLE = {"binary": "no", "rare": "yes", "margin": "yes", "multiclass": "a"}
FAVOURABLE |= {"very rare": "no", "near one": "yes"}


def clean_run(kind, n, seed, previous=None, drawn=draw):
    weighted = seed % 2 == 1
    rows, reference = (drawn(kind, size, (seed, size, n), weighted=weighted) for size in (n, 2 * n))
    return run(
        rows, reference, previous=previous, groups=["sex", "region"], favourable=FAVOURABLE.get(kind, "high")
    )


def false_alarms(kind, n, runs, drawn=draw):
    """The number of runs with any finding, and the findings by code. Every other run has weights."""
    alarmed, found, previous = 0, Counter(), None
    for seed in range(runs):
        previous = clean_run(kind, n, seed, previous, drawn)
        alarmed += bool(previous.findings)
        found.update(codes(previous))
    return alarmed, found


def _segment(rows):
    return ((rows.inputs.age < 40) & (rows.inputs.home == "own")).to_numpy()


def _coin_flips(rows, inside, seed):
    flips = np.random.default_rng([seed, 1]).integers(0, len(rows.model.classes), len(inside))
    return rows.but(y=np.where(inside, flips, rows.y))


def _with_reference(alter):
    return lambda n, seed: run(draw("binary", n, seed, alter=alter), draw("binary", n, (seed, 2)))


def _planted(kind, plant, **keys):
    return lambda n, seed: run(plant(draw(kind, n, seed), seed), **keys)


def _grouped_by_score(rows, seed):
    is_female = np.random.default_rng([seed, 1]).random(len(rows.y)) < expit(-0.5 * rows.inputs.x1)
    return rows.but(groups=pd.DataFrame({"sex": pd.Categorical(np.where(is_female, "f", "m"))}))


def _leaking(rows, seed):
    noise = np.random.default_rng([seed, 1]).normal(0, 0.1, len(rows.y))
    return rows.but(inputs=rows.inputs.assign(gain=rows.y + noise))


def _overlapping(n, seed):
    rows = draw("binary", 2 * n, seed)
    return run(rows.take(slice(n)), rows.take(slice(n - n // 20, None)), out_of_sample=False)


def _degraded(n, seed):
    rows = draw("binary", n, seed)
    worse = _coin_flips(rows, np.arange(n) % 3 == 0, seed)
    return run(worse, previous=run(draw("binary", n, (seed, 2))))


def _new_level(inputs, rng):
    return inputs.assign(
        home=inputs.home.cat.add_categories("van").mask(rng.random(len(inputs)) < 0.03, "van")
    )


def _is_female(rows):
    return (rows.groups.sex == "f").to_numpy()


_shifted = _with_reference(lambda inputs, _: inputs.assign(x1=inputs.x1 + 0.6))

# What is planted: the finding that it must give, and how to run it.
FAULTS = {
    "An input's mean moves by 0.6 SD": ("input_drift", _shifted),
    "The same, seen in the score": ("score_drift", _shifted),
    "A new category in 3% of rows": ("new_categories", _with_reference(_new_level)),
    "New gaps in 3% of rows": (
        "new_gaps",
        _with_reference(lambda x, rng: x.assign(gain=x.gain.mask(rng.random(len(x)) < 0.03))),
    ),
    "5% of rows are also in the reference": ("reference_overlap", _overlapping),
    "An input is the class plus noise": ("target_leak", _planted("binary", _leaking)),
    "An input is the value plus noise": ("target_leak", _planted("regression", _leaking)),
    "A disparity ratio of about 0.64": (
        "disparity",
        _planted("binary", _grouped_by_score, groups=["sex"], favourable="yes"),
    ),
    "Labels are coin flips for one sex": (
        "group_weakness",
        _planted("binary", lambda r, seed: _coin_flips(r, _is_female(r), seed), groups=["sex"]),
    ),
    "Values are 0.5 higher for one sex": (
        "group_bias",
        _planted("regression", lambda r, _: r.but(y=r.y + 0.5 * _is_female(r)), groups=["sex"]),
    ),
    "Labels are coin flips in a segment of 18%": (
        "weak_spot",
        _planted("binary", lambda r, seed: _coin_flips(r, _segment(r), seed)),
    ),
    "The same, with three classes": (
        "weak_spot",
        _planted("multiclass", lambda r, seed: _coin_flips(r, _segment(r), seed)),
    ),
    "Errors are twice as large in that segment": (
        "weak_spot",
        _planted("regression", lambda r, _: r.but(y=r.y + _segment(r) * (r.y - r.predictions))),
    ),
    "Log-odds are doubled": (
        "miscalibration",
        _planted("binary", lambda r, _: r.but(predictions=expit(2 * logit(r.predictions)))),
    ),
    "Predicted rates are 35% too high": (
        "bias",
        _planted("counts", lambda r, _: r.but(predictions=1.35 * r.predictions)),
    ),
    "Predictions are shuffled": (
        "no_skill",
        _planted("binary", lambda r, _: r.but(predictions=r.predictions[::-1])),
    ),
    "A third of labels turn to coin flips since the earlier run": ("performance_fell", _degraded),
}


def detections(fault, n, runs):
    code, audited = FAULTS[fault]
    return sum(code in codes(audited(n, seed)) for seed in range(runs))


def _samples(population, n, runs, rng):
    """Of `n` rows, or of `n` entities with all their rows."""
    if population.entities is None:
        yield from (population[rng.integers(0, len(population), n)] for _ in range(runs))
        return
    own = np.split(np.argsort(population.entities), np.cumsum(np.bincount(population.entities))[:-1])
    for _ in range(runs):
        yield population[np.concatenate([own[at] for at in rng.choice(len(own), n, replace=False)])]


def coverage(kind, n, runs, *, weighted, drawn=draw):
    """For each metric, the share of samples whose interval holds the population's value."""
    rows = drawn(kind, 400_000 if drawn is draw else 50_000, 7, weighted=weighted)
    population = score(table_of(rows.but(inputs=rows.inputs[["x1"]])), rows.model, slice(None))
    names = metrics.applicable(population)
    truth, rng = metrics.measure(population, names), np.random.default_rng(8)
    covered = {name: [] for name in names}
    for sample in _samples(population, n, runs, rng):
        for name, figure in metrics.measure(sample, names).items():
            if figure.low is not None:
                covered[name].append(figure.low <= truth[name].value <= figure.high)
    return {name: float(np.mean(hits)) for name, hits in covered.items()}


def ratio_and_psi_coverage(n, runs):
    rng = np.random.default_rng(9)
    before, after = np.full(10, 0.1), np.linspace(0.05, 0.15, 10)
    true_psi = ((after - before) * np.log(after / before)).sum()
    ratios = [
        intervals.quotient(*(intervals.proportion(rng.random(n) < rate, None) for rate in (0.3, 0.4)))
        for _ in range(runs)
    ]
    indices = [
        Indices.of(rng.multinomial(n, before) / n, rng.multinomial(n, after) / n, n, n).estimate(0, n)
        for _ in range(runs)
    ]
    return {
        "disparity": float(np.mean([each.low <= 0.75 <= each.high for each in ratios])),
        "psi": float(np.mean([each.low <= true_psi <= each.high for each in indices])),
    }


def _report(parts):
    if "alarms" in parts:
        for kind in TASKS + HARD_TASKS:
            yield kind, [false_alarms(kind, n, runs) for n, runs in ((300, 100), (1000, 50), (5000, 20))]
    if "customers" in parts:
        for kind in TASKS + HARD_TASKS:
            yield kind, false_alarms(kind, 300, 40, draw_customers)
        for kind in TASKS:
            yield kind, coverage(kind, 300, 1000, weighted=False, drawn=draw_customers)
    if "faults" in parts:
        for fault in FAULTS:
            yield fault, [detections(fault, n, 20) for n in (1000, 5000)]
    if "coverage" in parts:
        for n in (200, 2000):
            yield n, ratio_and_psi_coverage(n, 1000)
            for kind in TASKS:
                for weighted in (False, True):
                    yield kind, n, "weighted" if weighted else "", coverage(kind, n, 1000, weighted=weighted)


if __name__ == "__main__":
    for line in _report(sys.argv[1:] or ["alarms", "customers", "faults", "coverage"]):
        sys.stdout.write(" ".join(map(str, line)) + "\n")
