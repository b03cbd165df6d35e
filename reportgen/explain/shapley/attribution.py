"""The SHAP part of a card, from request to results."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common import wording
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.redaction import redacted_inputs
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows, raw_values
from reportgen.explain.shapley import methods
from reportgen.explain.shapley.cases import choose_cases, named_cases, samples
from reportgen.explain.shapley.pooling import Pool, pool
from reportgen.explain.shapley.summary import importance, noise_notes, summaries
from reportgen.explain.shapley.values import Values, joined
from reportgen.topics.drivers.result import ShapSummary
from reportgen.topics.samples.result import Sample

_CROWD_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Attribution:
    summaries: list[ShapSummary]
    samples: list[Sample]
    notes: list[str]
    values: Values  # of the explained rows, which no card stores
    rows: pd.DataFrame  # those rows, indexed by their names

    def explanation(self) -> Any:
        """A `shap.Explanation` of the explained rows in raw features, with a last axis if multiclass."""
        with warnings.catch_warnings(action="ignore"):
            import shap

        outputs = [summary.output for summary in self.summaries]
        chosen = slice(None) if len(outputs) > 1 else 0
        values = self.values
        shown = pd.DataFrame({name: _plottable(column) for name, column in self.rows.items()})
        return shap.Explanation(
            values=values.contributions[..., chosen].copy(),
            base_values=np.tile(values.base, (len(values), 1))[..., chosen],
            data=shown.to_numpy(copy=True),
            feature_names=list(self.rows.columns),
            instance_names=list(self.rows.index),
            output_names=outputs if len(outputs) > 1 else None,
            error_std=None if values.errors is None else values.errors[..., chosen].copy(),
        )


def _plottable(column: pd.Series) -> Any:
    """shap's plots take a column of numbers, or one of text without missing values."""
    if column.dtype.kind == "f":
        return column.to_numpy()
    values = raw_values(column)
    if not any(isinstance(value, str) for value in values):
        return np.array(values, dtype=np.float64)
    return np.array([wording.MISSING if value is None else str(value) for value in values], dtype=object)


def check_request(route: Route, table: Table, config: Config) -> None:
    """Raise, before any long work, on a method that cannot apply or a row that is not in the data."""
    methods.check_method(route, config)
    named_cases(table, config)


def attribute(route: Route, table: Table, config: Config, reference: Table | None = None) -> Attribution:
    """For a request that has passed `check_request`."""
    cases = choose_cases(route.model.info, table, config)
    positions = np.array(list(cases.reasons), dtype=np.intp)
    found = methods.explain(route, table, config, positions)
    rows = first_rows(table, len(found.summary))
    named = rows.set_axis([feature.name for feature in table.features], axis=1)
    pooled = Pool()
    if redacted := redacted_inputs(table, config):
        crowd = found.summary[:_CROWD_ROWS]
        with_cases = table.take(np.concatenate([np.arange(len(crowd)), positions]))
        pooled = pool(with_cases, joined([crowd, *found.cases]).contributions, len(positions), redacted)
    shown, left_out = samples(route.model, table, config, cases, found.cases, pooled)
    # A note on which case is which would tell of one that is left out.
    notes = found.notes + noise_notes(found.summary) + (left_out or cases.notes)
    on_reference = methods.roughly(route, reference, config) if reference else None
    earlier = importance(on_reference, reference.weights) if reference and on_reference else None
    return Attribution(
        summaries=summaries(route.model, table, config, rows, found.summary, earlier, pooled.telling),
        samples=shown,
        notes=notes,
        values=found.summary,
        rows=named.set_axis([table.name_of(position) for position in range(len(rows))]),
    )
