"""How many decisions flip when the numeric inputs are slightly off."""

import numpy as np

from reportgen.common.errors import ModelError
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import suppress_refusal
from reportgen.core.table import Table
from reportgen.data.scoring import chunk_rows
from reportgen.explain.budget import NOISE_ROWS
from reportgen.explain.route import Route
from reportgen.explain.rows import BLOCK_CELLS, first_rows, slices
from reportgen.stats.intervals import proportion
from reportgen.stats.weighted import pick
from reportgen.topics.stress.result import Noise

SIZE = 0.05  # of the interquartile range
_MOST_CODES = 12  # an input with no more values than this is a flag, a code or a short scale
_MOST_DRAWS = 10  # for each row of a small table
_SPIKE = 5  # a placeholder is this many times as frequent as a usual value
_NINES = 10.0 ** np.arange(2, 12) - 1


def measure_noise(route: Route, table: Table, seed: int) -> Noise | None:
    """None for a model that decides nothing."""
    if table.decisions is None:
        return None
    most = min(NOISE_ROWS, max(BLOCK_CELLS // len(table.features), NOISE_ROWS // 10))
    sample = first_rows(table, most)
    allowed = min(most, route.budget.for_noise(route.meter.spent))
    count = min(len(sample), allowed)
    picks = np.tile(np.arange(count), min(allowed // max(count, 1), _MOST_DRAWS))
    rows, rng = sample.take(picks).reset_index(drop=True), np.random.default_rng([seed, 2])
    noisy = {
        feature.name: values
        for feature in table.features
        if feature.kind == "numeric"
        and (values := with_noise(sample[feature.name].to_numpy(), picks, rng)) is not None
    }
    if not noisy:
        return Noise(size=SIZE, not_measured="no_amounts")
    for name, values in noisy.items():
        rows[name] = values
    with suppress_refusal(ModelError):
        decided = np.empty(len(rows), np.int16)
        for part in slices(len(rows), chunk_rows(route.model)):
            chunk = rows.iloc[part].reset_index(drop=True)
            decided[part] = route.model.decide(chunk, route.model.predict(chunk))
        units = pick(table.entities, picks)
        if units is None and len(picks) > count:  # a row's draws are not independent
            units = picks.astype(np.int32)
        rate = proportion(decided != table.decisions[picks], pick(table.weights, picks), entities=units)
        return Noise(size=SIZE, inputs=list(noisy), flip_rate=rate.model_copy(update={"rows": count}))
    return Noise(size=SIZE, inputs=list(noisy), not_measured="refused")


def with_noise(column: Floats, picks: np.ndarray, rng: np.random.Generator) -> Floats | None:
    """The picked values with normal noise, kept to what the column could hold. None if it has no amounts."""
    distinct, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    if len(distinct) <= _MOST_CODES:
        return None
    is_amount = ~_placeholders(distinct, counts)
    distinct, counts = distinct[is_amount], counts[is_amount]
    if len(distinct) < 2:
        return None
    low, high = np.quantile(distinct.repeat(counts), [0.25, 0.75])
    if low == high:  # most rows share one value, so the spread is that of the values themselves
        low, high = np.quantile(distinct, [0.25, 0.75])
    old = column[picks]
    new = (old + rng.normal(0, SIZE * (high - low), len(old))).clip(distinct[0], distinct[-1])
    if 2 * len(distinct) <= counts.sum():  # steps, such as ages or round sums: go to the nearest that occurs
        new = distinct[np.searchsorted(distinct[:-1] / 2 + distinct[1:] / 2, new)]
    elif (distinct % 1 == 0).all():
        new = new.round()
    return np.asarray(np.where(np.isin(old, distinct), new, old))


def _placeholders(distinct: Floats, counts: np.ndarray) -> Mask:
    """Values that stand for "none", "unknown" or a cap, and so are never slightly off.

    >>> values = np.array([-9, -7, 0, *range(1, 60), 999.0])
    >>> values[_placeholders(values, np.where(values == 0, 40, 2))].tolist()
    [-9.0, -7.0, 0.0, 999.0]
    """
    is_end = np.isin(distinct, distinct[[0, -1]])
    # Against the commonest of its neighbours, since a count falls away from its zero by itself.
    padded = np.pad(counts, 3)
    nearby = np.max([np.roll(padded, step)[3:-3] for step in (-3, -2, -1, 1, 2, 3)], axis=0)
    is_spike = (counts >= _SPIKE * nearby) & (is_end | (distinct == 0))
    negative = distinct[distinct < 0]
    are_codes = len(negative) <= 3 and (negative % 1 == 0).all()
    low, high = np.quantile(distinct, [0.25, 0.75])
    is_far = (distinct < low - 3 * (high - low)) | (distinct > high + 3 * (high - low))
    is_nines = np.isin(np.abs(distinct), _NINES)
    is_far_code = is_far & (is_nines | (counts >= _SPIKE * np.median(counts)))
    return np.asarray(is_spike | ((distinct < 0) & are_codes) | is_far_code)
