"""On a new machine, a second process compiles the kernels of SHAP while this one compiles the walk."""

import numpy as np

from reportgen.common.run_scope import at_end, once
from reportgen.common.worker import Worker
from reportgen.core.forest import Forest
from reportgen.explain.trees.compiling import has_empty_cache
from reportgen.explain.trees.shapley import shap_values

_MOST_NODES = 200_000  # beyond this, sending the forest would take as long as compiling


def compile_ahead(forest: Forest, jobs: int) -> None:
    """Nothing waits for it: a kernel that is not on the disk in time is compiled here as usual."""
    if jobs > 1 and len(forest.left) <= _MOST_NODES and has_empty_cache():
        once(compile_ahead, lambda: _start(forest))


def _start(forest: Forest) -> None:
    worker = Worker()
    at_end(worker.close)
    worker.submit(_explain_a_row, forest)


def _explain_a_row(forest: Forest) -> None:
    shap_values(forest, np.zeros((1, forest.n_columns)), np.zeros(forest.n_columns, np.intp), 1, 1)
