"""The SHAP part of a card, from request to results."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import first_rows
from reportgen.explain.shapley import methods
from reportgen.explain.shapley.cases import choose_cases, named_cases, samples
from reportgen.explain.shapley.summary import summaries
from reportgen.explain.shapley.values import Values
from reportgen.results import Sample, ShapSummary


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
        is_numeric = all(column.dtype.kind == "f" for _, column in self.rows.items())
        return shap.Explanation(
            values=values.contributions[..., chosen].copy(),
            base_values=np.tile(values.base, (len(values), 1))[..., chosen],
            data=self.rows.to_numpy(np.float64 if is_numeric else object, copy=True),
            feature_names=list(self.rows.columns),
            instance_names=list(self.rows.index),
            output_names=outputs if len(outputs) > 1 else None,
            error_std=None if values.errors is None else values.errors[..., chosen].copy(),
        )


def check_request(route: Route, table: Table, config: Config) -> None:
    """Raise, before any long work, on a method that cannot apply or a row that is not in the data."""
    methods.check_method(route, config)
    named_cases(table, config)


def attribute(route: Route, table: Table, config: Config) -> Attribution:
    methods.check_method(route, config)
    cases = choose_cases(route.model.info, table, config)
    found = methods.explain(route, table, config, np.array(list(cases.reasons), dtype=np.intp))
    rows = first_rows(table, len(found.summary))
    named = rows.set_axis([feature.name for feature in table.features], axis=1)
    return Attribution(
        summaries=summaries(route.model, table, config, rows, found.summary),
        samples=samples(route.model, table, config, cases, found.cases),
        notes=found.notes + cases.notes,
        values=found.summary,
        rows=named.set_axis([table.name_of(position) for position in range(len(rows))]),
    )
