"""What reaches a final estimator, as dense numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.core.arrays import Floats
from reportgen.core.model import Unsupported

Matrix = Any  # whatever the steps before the estimator return: a frame, an array or a sparse matrix

_WIDEST_SPARSE = 10_000


def dense(matrix: Matrix) -> Floats:
    if sparse.issparse(matrix):
        check_width(matrix)
        matrix = matrix.toarray()
    if isinstance(matrix, pd.DataFrame):
        matrix = matrix.to_numpy(dtype=float, na_value=np.nan)
    return np.asarray(matrix, dtype=float)


def check_width(matrix: Matrix) -> None:
    if matrix.shape[1] > _WIDEST_SPARSE:
        raise Unsupported(f"its encoder makes {matrix.shape[1]:,} sparse columns")


def as_float32(values: Floats) -> Floats:
    return values.astype(np.float32).astype(float)


def with_codes(matrix: Matrix, levels: Mapping[int, Sequence[Any]]) -> Floats:
    """Dense values, with a frame's categories as their trained codes and unseen ones as missing."""
    if not isinstance(matrix, pd.DataFrame):
        return dense(matrix)
    values = np.empty(matrix.shape, order="F")
    for position, (_, column) in enumerate(matrix.items()):
        if position in levels or isinstance(column.dtype, pd.CategoricalDtype):
            own = column.astype("category").cat
            codes = pd.Index(levels.get(position, own.categories)).get_indexer(own.categories)
            values[:, position] = np.append(np.where(codes < 0, np.nan, codes), np.nan)[own.codes]
        else:
            values[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
    return values
