"""What the data holds."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen import limits
from reportgen.audit.outcome import Selection
from reportgen.audit.stats import metrics
from reportgen.audit.stats.intervals import proportion
from reportgen.audit.stats.scored import Scored
from reportgen.core import weighted
from reportgen.core.arrays import Floats
from reportgen.core.bin_labels import date_text
from reportgen.core.bins import Binning, as_numbers, is_date, is_ordered, range_codes
from reportgen.core.table import Table
from reportgen.core.weighted import pick, shares
from reportgen.results import ColumnProfile, Estimate, ModelInfo, Profile

TOP_LEVELS = 5
PERCENTILES = (0.05, 0.5, 0.95)


def count_distinct(ascending: NDArray[np.generic]) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + bool(len(ascending))


def profile_column(feature: str, column: pd.Series, weights: weighted.Weights) -> ColumnProfile:
    if not is_ordered(column):
        binning = Binning.fit(column, weights, most=TOP_LEVELS)
        by_bin = zip(binning.bins, binning.shares(column, weights), strict=True)
        return ColumnProfile(
            feature=feature,
            missing=int(column.isna().sum()),
            distinct=len(binning.levels),
            top_levels={bin.label: share for bin, share in by_bin if bin.kind == "level"},
        )
    values = as_numbers(column)
    if not (present := ~np.isnan(values)).all():
        values, weights = values[present], pick(weights, present)
    ascending = np.sort(values)
    percentiles: Any = None
    if len(values) >= 2 * limits.SMALLEST_SHOWN:
        found = _percentiles(values, ascending, weights)
        # In small data the 5th percentile is the lowest row's own value.
        inner = np.clip(found, ascending[limits.SMALLEST_SHOWN - 1], ascending[-limits.SMALLEST_SHOWN])
        percentiles = tuple(map(date_text if is_date(column) else float, inner))
    return ColumnProfile(
        feature=feature,
        missing=len(column) - len(values),
        distinct=count_distinct(ascending),
        percentiles=percentiles,
    )


def _percentiles(values: Floats, ascending: Floats, weights: weighted.Weights) -> list[float]:
    if weights is None:
        return list(weighted.quantiles(ascending, PERCENTILES))
    # A weighted quantile of the whole column adds 0.1 s a million rows, so only a stretch of it is sorted.
    codes = range_codes(values, np.unique(ascending[:: len(values) // 24 + 1]))
    below = np.concatenate([[0.0], np.cumsum(np.bincount(codes, weights))])
    found = []
    for share in PERCENTILES:
        wanted = share * below[-1] * (1 - weighted.ROUNDING)
        code = np.searchsorted(below, wanted) - 1
        rows = np.flatnonzero(codes == code)
        within = (wanted - below[code]) / (below[code + 1] - below[code])
        found.append(weighted.quantiles(values[rows], min(within, 1.0), weights[rows]))
    return found


def predicted_figures(
    table: Table, model: ModelInfo, selection: Selection | None, rows: NDArray[np.intp] | slice
) -> dict[str, Estimate]:
    """The figures that need no target."""
    weights, exposure = pick(table.weights, rows), pick(table.exposure, rows)
    entities = pick(table.entities, rows)
    figures = (
        {"selection_rate": proportion(selection.rows[rows], weights, entities=entities)} if selection else {}
    )
    if model.task != "multiclass":
        figures["mean_prediction"] = metrics.mean_prediction(
            table.predictions[rows, 0],
            weights,
            exposure,
            entities,
            probabilities=model.scale == "probability",
        )
    return figures


def class_shares(
    positions: NDArray[np.int16], weights: weighted.Weights, model: ModelInfo
) -> dict[str, float]:
    return dict(zip(model.classes, shares(positions, weights, len(model.classes)).tolist(), strict=True))


def profile(
    table: Table,
    model: ModelInfo,
    columns: list[ColumnProfile],
    distinct_rows: int,
    scored: Scored | None,
    selection: Selection | None,
) -> Profile:
    observed = {}
    if scored is not None and model.task != "regression":
        is_flipped = model.task == "binary" and model.outputs[0] == model.classes[0]
        observed = class_shares(~scored.observed if is_flipped else scored.observed, scored.weights, model)
    return Profile(
        columns=columns,
        duplicate_rows=len(table) - distinct_rows,
        class_shares=observed,
        target_mean=scored.mean_observed() if scored is not None and model.task == "regression" else None,
        predicted=predicted_figures(table, model, selection, slice(None)),
        selection=selection.text if selection else None,
        decision_shares={}
        if table.decisions is None
        else class_shares(table.decisions, table.weights, model),
    )
