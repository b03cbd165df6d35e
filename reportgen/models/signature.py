"""An MLflow signature: the names and types in which the model is served its inputs."""

import json
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.columns import ColumnSpec

_NUMBERS = {"double": "float64", "float": "float32", "long": "int64", "integer": "int32"}
_OTHERS = {
    "boolean": ColumnSpec("categorical", levels=(False, True), dtype=np.dtype(bool)),
    "datetime": ColumnSpec("date"),
    "string": ColumnSpec("categorical", as_text=True),
}


@dataclass(frozen=True)
class Signature:
    specs: tuple[ColumnSpec, ...] = ()
    names: tuple[str, ...] | None = None
    optional: frozenset[str] = frozenset()
    shape: tuple[int, ...] | None = None  # of one row, if all the columns make one tensor

    def without(self, absent: list[str]) -> "Signature":
        if not absent:
            return self
        kept = {n: spec for n, spec in zip(self.names or (), self.specs, strict=True) if n not in absent}
        return replace(self, specs=tuple(kept.values()), names=tuple(kept))

    def enforced(self, rows: Any) -> Any:
        """What MLflow's own check accepts, as it narrows no type and goes by position without names."""
        if not self.specs or self.names:
            return _missing_as_none(
                rows, [n for n, s in zip(self.names or (), self.specs, strict=False) if s.levels]
            )
        if self.shape is not None:
            return np.asarray(rows, dtype=self.specs[0].dtype).reshape(-1, *self.shape)
        return pd.DataFrame(rows).set_axis(range(len(self.specs)), axis=1)


def read_signature(inputs: str | None) -> Signature:
    columns = json.loads(inputs or "[]")
    names = tuple(column.get("name") for column in columns)
    is_named = bool(names) and all(isinstance(name, str) for name in names)
    if len(columns) == 1 and columns[0]["type"] == "tensor" and not is_named:
        shape = tuple(columns[0]["tensor-spec"]["shape"][1:])
        return Signature() if -1 in shape else Signature((_spec(columns[0]),) * math.prod(shape), shape=shape)
    return Signature(
        tuple(map(_spec, columns)),
        names if is_named else None,
        frozenset(column["name"] for column in columns if is_named and not column.get("required", True)),
    )


def _spec(column: dict[str, Any]) -> ColumnSpec:
    kind = column["type"]
    name = column["tensor-spec"]["dtype"] if kind == "tensor" else _NUMBERS.get(kind, "")
    if name.startswith(("float", "int", "uint")):
        return ColumnSpec("numeric", whole=not name.startswith("float"), dtype=np.dtype(name))
    return _OTHERS.get({"bool": "boolean", "str": "string"}.get(name, kind), ColumnSpec())


def _missing_as_none(rows: Any, flags: list[str]) -> Any:
    """MLflow takes a flag that is NaN throughout a batch for a number."""
    incomplete = [name for name in flags if name in rows and rows[name].isna().all()]
    return rows.assign(**{name: np.full(len(rows), None) for name in incomplete}) if incomplete else rows
