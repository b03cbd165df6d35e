"""What fitted encoders and vectorisers know about the columns that they read."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.columns import NUMERIC, ColumnSpec, categorical
from reportgen.models.inspection import is_a, nested, package_of

VECTORIZERS = ("CountVectorizer", "HashingVectorizer")


def is_encoder(step: Any) -> bool:
    if package_of(step) == "category_encoders":
        return is_a(step, "BaseEncoder")
    return is_a(step, "OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "BinningProcess", *VECTORIZERS)


def encoder_specs(encoder: Any) -> dict[int, ColumnSpec]:
    """By position among the encoder's columns."""
    if is_a(encoder, "BinningProcess"):
        return dict(enumerate(_binned(encoder.get_binned_variable(name)) for name in encoder.variable_names))
    if is_a(encoder, *VECTORIZERS):
        # A file cannot tell an empty text from none.
        return {0: ColumnSpec("text", missing_as="", as_text=True)}
    refuses = getattr(encoder, "handle_unknown", None) == "error"
    if package_of(encoder) != "category_encoders":
        return {i: categorical(found, refuses_unseen=refuses) for i, found in enumerate(encoder.categories_)}
    names, found = list(encoder.feature_names_in_), _levels_by_column(encoder)
    return {
        names.index(name): categorical(found[name], refuses_unseen=refuses)
        if name in found
        else ColumnSpec("categorical")
        for name in encoder.cols
        if name in names
    }


def passed_on(encoder: Any) -> dict[int, int]:
    """Where the columns that it leaves alone come out. Only category_encoders leaves any."""
    if package_of(encoder) != "category_encoders":
        return {}
    outputs = {str(name): position for position, name in enumerate(encoder.feature_names_out_)}
    return {
        position: outputs[str(name)]
        for position, name in enumerate(encoder.feature_names_in_)
        if name not in encoder.cols and str(name) in outputs
    }


def spreads_levels(steps: list[Any]) -> bool:
    """Whether a model of these steps may make a dense column of every level of a category."""

    def is_unknown(step: Any) -> bool:
        return not isinstance(step, str | None) and (
            not package_of(step) or is_a(step, "FunctionTransformer")
        )

    def spreads(part: Any) -> bool:
        if is_a(part, "Pipeline"):
            return any(is_unknown(step) for _, step in part.steps[1:]) and holds_one_hot(part)
        if is_a(part, "ColumnTransformer"):
            return not part.sparse_output_ and holds_one_hot(part)
        if package_of(part) == "category_encoders":
            return len(part.feature_names_out_) > 20 * len(part.feature_names_in_)  # as no binary code is
        return is_a(part, "OneHotEncoder") and not part.sparse_output

    def holds_one_hot(part: Any) -> bool:
        return any(is_a(inner, "OneHotEncoder") for inner in nested([part]))

    if package_of(steps[-1]) == "statsmodels" or any(map(is_unknown, steps[1:])):
        return True
    # An ensemble also holds the unfitted originals of its members.
    return any(spreads(part) for part in nested(steps) if hasattr(part, "n_features_in_"))


def _binned(variable: Any) -> ColumnSpec:
    if getattr(variable, "dtype", None) != "categorical":
        return NUMERIC
    levels = [level for group in variable.splits for level in group]
    special = variable.special_codes
    groups = special.values() if isinstance(special, dict) else [] if special is None else [special]
    codes = [code for group in groups for code in np.atleast_1d(np.asarray(group, dtype=object))]
    is_text = any(isinstance(level, str) for level in levels)  # one list of codes serves every column
    return categorical(
        dict.fromkeys([*levels, *(code for code in codes if isinstance(code, str) == is_text)])
    )


def _levels_by_column(encoder: Any) -> dict[Any, list[Any]]:
    # Most number the levels first; the leave-one-out and CatBoost encoders map them directly.
    mapping = getattr(getattr(encoder, "ordinal_encoder", None) or encoder, "mapping", None)
    tables = (
        mapping if isinstance(mapping, dict) else {entry["col"]: entry["mapping"] for entry in mapping or ()}
    )
    return {
        name: [level for level in (table if isinstance(table, dict) else table.index) if not pd.isna(level)]
        for name, table in tables.items()
    }
