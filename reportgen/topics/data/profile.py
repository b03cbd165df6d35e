"""What the data holds."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.outcome import Selection
from reportgen.common import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.core.dataset import Rows
from reportgen.core.table import Table
from reportgen.results import Estimate, ModelInfo
from reportgen.stats import weighted
from reportgen.stats.bin_labels import date_text
from reportgen.stats.bins import Binning, as_numbers, is_date, is_ordered, range_codes
from reportgen.stats.intervals import proportion
from reportgen.stats.privacy import blurred, count_people, inner_range
from reportgen.stats.scored import mean_prediction
from reportgen.stats.weighted import pick, shares
from reportgen.topics.data.result import ColumnProfile, Profile

TOP_LEVELS = 5
PERCENTILES = (0.05, 0.5, 0.95)
MIDDLE = 0.9


def count_distinct(ascending: NDArray[np.generic]) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + bool(len(ascending))


def profile_column(
    feature: str,
    column: pd.Series,
    weights: weighted.Weights,
    entities: weighted.Clusters = None,
    *,
    redacted: bool = False,
) -> ColumnProfile:
    if not is_ordered(column):
        binning = Binning.fit(column, weights, most=TOP_LEVELS)
        codes = binning.codes(column)
        by_bin = enumerate(zip(binning.bins, shares(codes, weights, len(binning.bins)).tolist(), strict=True))
        return ColumnProfile(
            feature=feature,
            missing=int(column.isna().sum()),
            distinct=len(binning.levels),
            top_levels={
                bin.label: share
                for code, (bin, share) in by_bin
                if bin.kind == "level"
                and (entities is None or count_people(0, entities[codes == code]) >= limits.SMALLEST_SHOWN)
            },
        )
    values = as_numbers(column)
    endless = values[:0]
    if not (finite := np.isfinite(values)).all():
        endless = values[np.isinf(values)]
        values, weights, entities = values[finite], pick(weights, finite), pick(entities, finite)
    ascending = np.sort(values)
    percentiles: Any = None
    covered = MIDDLE
    outermost = np.delete(ascending, slice(limits.SMALLEST_SHOWN, -limits.SMALLEST_SHOWN))
    inner = inner_range(outermost if entities is None else values, entities)
    # Where a few rows hold nearly all the weight, every percentile is one of theirs.
    if inner and weighted.effective_rows(len(values), weights) >= limits.SMALLEST_SHOWN:
        found = _percentiles(values, ascending, weights)
        if inner[0] <= found[1] <= inner[1]:
            # In small data the 5th percentile is the lowest row's own value.
            shown = np.clip(found, *inner).tolist()
            if shown != found:
                covered = min(
                    float(weighted.mean((values >= shown[0]) & (values <= shown[2]), weights)), MIDDLE
                )
            if redacted:
                shown = sorted(blurred(value, ascending) for value in shown)
            percentiles = tuple(map(date_text if is_date(column) else float, shown))
    return ColumnProfile(
        feature=feature,
        missing=len(column) - len(values) - len(endless),
        infinite=len(endless),
        distinct=count_distinct(ascending) + len(np.unique(endless)),
        percentiles=percentiles,
        covered=covered,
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
        figures["mean_prediction"] = mean_prediction(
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


def overall_predictions(table: Table, model: ModelInfo, selection: Selection | None) -> dict[str, Estimate]:
    predicted = predicted_figures(table, model, selection, slice(None))
    if table.target is not None and _stand_out(unlabelled := np.isnan(table.target), table):
        predicted |= predicted_figures(table, model, None, np.flatnonzero(~unlabelled))
    return predicted


def profile(
    table: Table,
    model: ModelInfo,
    columns: list[ColumnProfile],
    selection: Selection | None,
    predicted: dict[str, Estimate],
) -> Profile:
    observed, mean = _outcomes(table, model)
    return Profile(
        columns=columns,
        duplicate_rows=len(table.dataset) - count_distinct(np.sort(table.dataset.fingerprints)),
        class_shares=observed,
        target_mean=mean,
        predicted=predicted,
        selection=selection.text if selection else None,
        decision_shares={}
        if table.decisions is None
        else class_shares(table.decisions, table.weights, model),
    )


def _stand_out(rows: Mask, dataset: Rows) -> bool:
    """Whether a mean with these rows, less the same mean without them, would show too few people."""
    return (
        0 < count_people(int(rows.sum()), pick(dataset.entities, rows)) < limits.SMALLEST_SHOWN
        and not rows.all()
    )


def _outcomes(table: Table, model: ModelInfo) -> tuple[dict[str, float], float | None]:
    """The share of each class, or the mean per unit of any exposure."""
    dataset = table.dataset
    if dataset.target is None:
        return {}, None
    rows = ~np.isnan(dataset.target)
    if _stand_out(rows & ~table.has_score, dataset):
        rows &= table.has_score
    if not rows.any():
        return {}, None
    target, weights, exposure = (
        dataset.target[rows],
        pick(dataset.weights, rows),
        pick(dataset.exposure, rows),
    )
    if model.task != "regression":
        return class_shares(target.astype(np.int16), weights, model), None
    if count_people(len(target), pick(dataset.entities, rows)) < limits.SMALLEST_SHOWN:
        return {}, None
    return {}, float(
        weighted.mean(target, weights) / (1 if exposure is None else weighted.mean(exposure, weights))
    )
