"""A quicker twin of an estimator that holds support vectors."""

import copy
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.core.arrays import Floats
from reportgen.models.host.environment import environment_of
from reportgen.models.inspection import changed, is_a, nested, package_of

_KERNEL_CELLS = 2**20
_FEWEST_BLOCK_ROWS = 256
# Distances found from products lose digits as the vectors spread: gamma times their squared length.
_WIDEST_SPREAD = 1e3


def quickened(estimator: Any) -> tuple[Any, int | None]:
    """A twin whose radial kernels come from matrix products, and the most rows to give it at once.

    libsvm takes one distance at a time, which is about five times slower. It still does all the rest.
    """
    if environment_of(estimator).is_host:  # a kernel of ours cannot cross
        return estimator, None
    parts = nested([estimator])
    twins = {id(part): twin for part in parts if (twin := _radial_twin(part)) is not None}
    if not twins or not all(map(package_of, parts)):
        return estimator, None
    vectors = max(len(twin.support_) for twin in twins.values())
    shared = {id(part): part for part in parts if not any(id(each) in twins for each in nested([part]))}
    return copy.deepcopy(estimator, shared | twins), max(_FEWEST_BLOCK_ROWS, _KERNEL_CELLS // vectors)


def _radial_twin(svm: Any) -> Any:
    if not is_a(svm, "BaseLibSVM") or svm.kernel != "rbf" or not len(getattr(svm, "support_", ())):
        return None
    vectors, gamma = _dense(svm.support_vectors_), svm._gamma
    centre = vectors.mean(axis=0)
    vectors = vectors - centre
    lengths = gamma * np.square(vectors).sum(axis=1)
    if lengths.max() > _WIDEST_SPREAD:
        return None
    # One product then gives minus gamma times each squared distance.
    terms = np.vstack([2 * gamma * vectors.T, np.full(len(vectors), -gamma), -lengths])

    def kernel(rows: Any, _: Any) -> Floats:
        centred = _dense(rows) - centre
        values: Floats = (
            np.column_stack([centred, np.square(centred).sum(axis=1), np.ones(len(centred))]) @ terms
        )
        return np.exp(values, out=values)

    return changed(
        svm,
        kernel=kernel,
        support_=np.arange(len(vectors), dtype=np.int32),
        support_vectors_=np.empty((0, 0)),
        shape_fit_=vectors.shape,
        _dual_coef_=np.ascontiguousarray(_dense(svm._dual_coef_)),
        _sparse=False,
        _BaseLibSVM__Xfit=None,
    )


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
