"""A plain function from rows to predictions."""

from typing import Any

import numpy as np

from reportgen.errors import ModelError
from reportgen.inputs.models.adapter import Adapter, Matrix, Setting
from reportgen.inputs.models.uses import OPAQUE, Use


class FunctionAdapter(Adapter):
    library = "Python"
    has_internals = False

    def __init__(self, function: Any, setting: Setting) -> None:
        super().__init__(function, setting)
        if setting.config.model.classes:
            self.classify(setting.config.model.classes)

    def use(self, position: int) -> Use:
        return OPAQUE

    def predict(self, matrix: Matrix) -> Any:
        returned = np.asarray(self.estimator(matrix))
        if self.classes is None and returned.ndim == 2 and returned.shape[1] > 1 and _are_shares(returned):
            raise ModelError(
                f"The function returns the probabilities of {returned.shape[1]} classes. "
                "Name them, in that order, in `model.classes`."
            )
        return returned

    def learn_classes(self, sample: Matrix) -> None:
        """A function is a classifier if it returns a matrix of probabilities."""
        returned = np.asarray(self.estimator(sample), dtype=float)
        if returned.ndim == 2 and returned.shape[1] > 1 and _are_shares(returned):
            self.classify(range(returned.shape[1]))


def _are_shares(values: Any) -> bool:
    return bool((values >= 0).all() and np.allclose(values.sum(axis=1), 1, atol=1e-4))
