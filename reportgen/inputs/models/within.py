"""The fitted objects within an estimator, and a quicker twin of one that holds support vectors."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.core.model import Floats
from reportgen.inputs.models.lineage import is_a, package_of

_KERNEL_CELLS = 2**20
_FEWEST_BLOCK_ROWS = 256
# Distances found from products lose digits as the vectors spread: gamma times their squared length.
_WIDEST_SPREAD = 1e3


def nested(objects: Iterable[Any]) -> list[Any]:
    """Every estimator and transformer among these or inside them, each once."""
    found: dict[int, Any] = {}
    waiting = list(objects)
    while waiting:
        each = waiting.pop()
        if id(each) in found:
            continue
        if isinstance(each, list | tuple) or (isinstance(each, np.ndarray) and each.dtype == object):
            found[id(each)] = None
            waiting.extend(each.flat if isinstance(each, np.ndarray) else each)
        elif not isinstance(each, type) and (package_of(each) or hasattr(type(each), "predict")):
            found[id(each)] = each
            waiting.extend(getattr(each, "__dict__", {}).values())
    return [each for each in found.values() if each is not None]


def quickened(estimator: Any) -> tuple[Any, int | None]:
    """A twin whose radial kernels come from matrix products, and the most rows to give it at once.

    libsvm takes one distance at a time, which is many times slower. It still does all the rest.
    """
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

    twin = copy.copy(svm)
    vars(twin).update(
        kernel=kernel,
        support_=np.arange(len(vectors), dtype=np.int32),
        support_vectors_=np.empty((0, 0)),
        shape_fit_=vectors.shape,
        _dual_coef_=np.ascontiguousarray(_dense(svm._dual_coef_)),
        _sparse=False,
        _BaseLibSVM__Xfit=None,
    )
    return twin


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
