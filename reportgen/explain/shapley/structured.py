"""Exact values from the model's structure: our tree kernel, or the linear closed form."""

import numpy as np
import pandas as pd

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.shapley.values import Values, column_treatment
from reportgen.stats import weighted


def tree(route: Route, rows: pd.DataFrame, advance: Advance) -> Values:
    """Path-dependent Tree SHAP, with an input's encoded columns as one player."""
    from reportgen.explain import trees

    assert route.forest is not None and route.column_inputs is not None
    values, base = trees.shap_values(
        route.forest, route.encode(rows), route.column_inputs, rows.shape[1], route.jobs, advance
    )
    return Values("tree", values, base, encoded_columns=column_treatment(route, "grouped"))


def tree_by_column(route: Route, encoded: Floats) -> Values:
    """The same with each encoded column as a player, as shap has it."""
    from reportgen.explain import trees

    assert route.forest is not None
    columns = encoded.shape[1]
    return Values("tree", *trees.shap_values(route.forest, encoded, np.arange(columns), columns, route.jobs))


def linear(route: Route, rows: pd.DataFrame, background: Background) -> Values:
    """coefficient x (value - the background's mean), over an input's encoded columns."""
    assert route.linear is not None and route.column_inputs is not None
    coefficients = route.linear.coefficients
    centre = weighted.mean(route.encode(background.rows), background.weights)
    offsets = route.encode(rows) - centre
    values = np.zeros((*rows.shape, coefficients.shape[1]))
    for column, input_position in enumerate(route.column_inputs):
        values[:, input_position] += offsets[:, column, None] * coefficients[column]
    base = route.linear.intercept + np.einsum("c,co->o", centre, coefficients)
    # Columns that only add have the same values as one player or summed.
    columns = column_treatment(route, "grouped")
    return Values("linear", values, base, background_rows=len(background), encoded_columns=columns)
