"""What the data holds."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.predictions import class_shares, stand_out
from reportgen.audit.rules import Meter, Update
from reportgen.common import limits
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.results import ModelInfo
from reportgen.stats import weighted
from reportgen.stats.bin_labels import date_text
from reportgen.stats.bins import Binning, as_numbers, count_distinct, is_date, is_ordered, range_codes
from reportgen.stats.privacy import blurred, count_people, inner_range
from reportgen.stats.weighted import pick, shares
from reportgen.topics.data.result import ColumnProfile, Profile

TOP_LEVELS = 5
PERCENTILES = (0.05, 0.5, 0.95)
MIDDLE = 0.9


class ProfileMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._columns: list[ColumnProfile] = []

    def add(self, column: Column) -> None:
        self._columns.append(_profile_column(column.name, column.all_rows, self.evidence))

    def finish(self) -> Update:
        table, model, selection = self.evidence.table, self.evidence.results.model, self.evidence.selection
        observed, mean = _outcomes(table, model)
        decided = {} if table.decisions is None else class_shares(table.decisions, table.weights, model)
        profile = Profile(
            columns=self._columns,
            duplicate_rows=0
            if model.column
            else len(table.dataset) - count_distinct(np.sort(table.dataset.fingerprints)),
            class_shares=observed,
            target_mean=mean,
            predicted=self.evidence.prediction_metrics,
            selection=selection.text if selection else None,
            decision_shares=decided,
        )
        return {"profile": profile}


def _profile_column(feature: str, column: pd.Series, evidence: Evidence) -> ColumnProfile:
    weights, entities = evidence.table.dataset.weights, evidence.table.dataset.entities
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
            if evidence.config.is_redacted(feature):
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


def _outcomes(table: Table, model: ModelInfo) -> tuple[dict[str, float], float | None]:
    """The share of each class, or the mean per unit of any exposure."""
    dataset = table.dataset
    if dataset.target is None:
        return {}, None
    rows = ~np.isnan(dataset.target)
    if stand_out(rows & ~table.has_score, dataset):
        rows &= table.has_score
    if not rows.any():
        return {}, None
    target, weights = dataset.target[rows], pick(dataset.weights, rows)
    if model.task != "regression":
        return class_shares(target.astype(np.int16), weights, model), None
    if count_people(len(target), pick(dataset.entities, rows)) < limits.SMALLEST_SHOWN:
        return {}, None
    exposure = 1 if dataset.exposure is None else weighted.mean(dataset.exposure[rows], weights)
    return {}, float(weighted.mean(target, weights) / exposure)
