"""What fitted encoders and vectorisers know about the columns that they read."""

from typing import Any

import pandas as pd

from reportgen.inputs.models.columns import ColumnSpec, categorical
from reportgen.inputs.models.inspection import is_a, package_of


def is_encoder(step: Any) -> bool:
    return is_a(step, "_BaseEncoder", "_VectorizerMixin") or (
        package_of(step) == "category_encoders" and is_a(step, "BaseEncoder")
    )


def encoder_specs(encoder: Any) -> dict[int, ColumnSpec]:
    """By position among the encoder's columns."""
    if is_a(encoder, "_VectorizerMixin"):
        return {0: ColumnSpec("text", gap="", as_text=True)}  # a file cannot tell an empty text from none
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
