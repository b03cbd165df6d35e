"""Which rows to take apart, and what the card shows of them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.common import wording
from reportgen.common.errors import listing
from reportgen.common.limits import could_identify
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.model import Model, margin_scale, respond
from reportgen.core.table import Table
from reportgen.explain.rows import SORTED_ROWS, raw_values
from reportgen.explain.shapley.pooling import Pool
from reportgen.explain.shapley.values import Values
from reportgen.results import ModelInfo, Value
from reportgen.stats import weighted
from reportgen.topics.samples.result import POOLED, Sample

Why = Literal["named", "typical", "highest", "lowest", "most_wrong"]

_LONGEST_TEXT = 200
_SHOWN_ORDER: tuple[Why, ...] = ("typical", "highest", "lowest", "most_wrong")


@dataclass(frozen=True)
class Cases:
    reasons: dict[int, Why]  # by position in the table
    identifying: list[str]  # inputs whose values are left out
    notes: list[str]


def named_cases(table: Table, config: Config) -> dict[int, Why]:
    return {table.position_of(name): "named" for name in config.samples.rows or []}


def choose_cases(model: ModelInfo, table: Table, config: Config) -> Cases:
    is_named = config.samples.rows is not None
    reasons, notes = (named_cases(table, config), []) if is_named else _default_cases(model, table)
    hidden = _identifying(table, config) if reasons else []
    if hidden:
        notes.append(f"Sample cases leave out the values of {listing(hidden)}, which could identify a row.")
    return Cases(reasons, hidden, notes)


def _default_cases(model: ModelInfo, table: Table) -> tuple[dict[int, Why], list[str]]:
    """A different row for each reason, and notes. Ties follow the table's seeded order."""
    score = table.predictions.max(axis=1)  # with many classes, the confidence in the likeliest
    # Where all rows get one prediction, none is the highest.
    merits: dict[Why, Floats] = {"highest": score, "lowest": -score} if np.ptp(score) else {}
    if table.target is not None:
        merits["most_wrong"] = _wrongness(model, table, table.target)
    weights = weighted.pick(table.weights, slice(SORTED_ROWS))
    merits["typical"] = -np.abs(score - weighted.quantiles(score[:SORTED_ROWS], [0.5], weights)[0])

    reasons: dict[int, Why] = {}
    notes = []
    for why, merit in merits.items():
        free = np.where(np.isnan(merit), -np.inf, merit)
        best = int(free.argmax())
        free[list(reasons)] = -np.inf
        chosen = int(free.argmax())
        if free[chosen] == -np.inf:
            continue
        if why == "most_wrong" and merit[best] > merit[chosen]:
            notes.append(
                f"The sample case with the {reasons[best]} prediction is also the most wrong of all, "
                "so the case shown as most wrong is the worst of the other rows."
            )
        reasons[chosen] = why
    return dict(sorted(reasons.items(), key=lambda case: _SHOWN_ORDER.index(case[1]))), notes


def _wrongness(model: ModelInfo, table: Table, target: Floats) -> Floats:
    """How far each prediction is from what was observed; NaN where nothing was."""
    predictions = table.predictions
    if model.task == "regression":
        return np.abs(target - predictions[:, 0] * (1.0 if table.exposure is None else table.exposure))
    if model.task == "binary":
        middle = 0.5 if model.scale == "probability" else model.threshold or 0.0
        is_positive = target == model.classes.index(str(model.outputs[0]))
        against = np.where(is_positive, -1.0, 1.0) * (predictions[:, 0] - middle)
    else:
        against = -predictions[np.arange(len(target)), np.nan_to_num(target).astype(np.intp)]
        if model.scale != "probability":
            against += predictions.max(axis=1)  # raw scores mean something only beside each other
    return np.where(np.isnan(target), np.nan, against)


def _identifying(table: Table, config: Config) -> list[str]:
    """Inputs such as names and free text, in which most rows have a value of their own."""
    worded = (
        f.name for f in table.features if f.kind in ("categorical", "text") and f.name != config.data.id
    )
    sample = min(len(table), SORTED_ROWS)
    return [name for name in worded if could_identify(table.column(name).iloc[:sample].nunique(), sample)]


def samples(
    model: Model, table: Table, config: Config, cases: Cases, explained: list[Values], pool: Pool
) -> tuple[list[Sample], list[str]]:
    """The cases that may be shown, and notes."""
    info, names = model.info, [feature.name for feature in table.features]
    rows = table.take(np.array(list(cases.reasons), dtype=np.intp))
    pooled = [name for i, name in enumerate(names) if i in pool.inputs]
    hidden = {*cases.identifying, *pooled}
    shown = {name: raw_values(rows.iloc[:, i]) for i, name in enumerate(names) if name not in hidden}
    parts = [name for i, name in enumerate(names) if i not in pool.inputs] + ([POOLED] if pooled else [])
    # Leaving out one of several named rows would point at it.
    left_out = range(len(rows)) if pool.exposed and config.samples.rows else pool.exposed
    found = []
    for case, (position, why) in enumerate(cases.reasons.items()):
        if case in left_out:
            continue
        values, predictions = explained[case], table.predictions[position]
        if pooled:
            values = _pooled(values, pool)
            predictions = respond(model.link, values.totals)[0]
        target = _visible(table.target, position, table.info.target, config)
        observed = target if target is None or info.task == "regression" else info.classes[int(target)]
        for output, label in enumerate(info.outputs):
            contributions = values.contributions[0, :, output]
            errors = None
            if values.errors is not None:
                of_inputs = values.errors[0, :, output]
                errors = by_name(parts, of_inputs, contributions[: len(of_inputs)])
            found.append(
                Sample(
                    row=table.name_of(position),
                    why=why,
                    output=label,
                    prediction=float(predictions[output]),
                    scale=margin_scale(model),
                    base_value=float(values.base[output]),
                    contributions=by_name(parts, contributions),
                    pooled=pooled,
                    rounded_to=None if pool.decimals is None else 10.0**-pool.decimals,
                    standard_errors=errors,
                    values={name: _shortened(column[case]) for name, column in shown.items()},
                    observed=observed,
                    exposure=_visible(table.exposure, position, table.info.exposure, config),
                    decision=None if table.decisions is None else info.classes[table.decisions[position]],
                )
            )
    note = (
        f"The card leaves out {wording.count(len(left_out), 'sample case')}, from whose figures a redacted "
        "value could be worked out."
    )
    return found, [note] if left_out else []


def _pooled(values: Values, pool: Pool) -> Values:
    """One row's values, rounded, with the pool's sum last. That has no standard error."""
    assert pool.decimals is not None
    kept = [i for i in range(values.contributions.shape[1]) if i not in pool.inputs]
    own = values.contributions[:, kept].round(pool.decimals)
    rest = values.totals.round(pool.decimals) - values.base - own.sum(axis=1)
    errors = values.errors[:, kept] if values.errors is not None and kept else None
    return replace(values, contributions=np.concatenate([own, rest[:, None]], axis=1), errors=errors)


def by_name(names: list[str], numbers: Floats, sizes: Floats | None = None) -> dict[str, float]:
    """The numbers by name, in falling order of the absolute `sizes`, or else of their own."""
    order = np.argsort(-np.abs(numbers if sizes is None else sizes), kind="stable")
    return {names[i]: float(numbers[i]) + 0.0 for i in order}


def _visible(column: Floats | None, position: int, name: str | None, config: Config) -> float | None:
    if column is None or config.is_redacted(name or "") or np.isnan(column[position]):
        return None
    return float(column[position])


def _shortened(value: Value) -> Value:
    is_long = isinstance(value, str) and len(value) > _LONGEST_TEXT
    return str(value)[: _LONGEST_TEXT - 1] + "…" if is_long else value
