"""A plain function from rows to predictions."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.core.model import suppress_refusal
from reportgen.models.columns import CUSTOM_CODE
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.matrices import Matrix

_MOST_TRIED = 200  # columns, since each costs a call


class FunctionAdapter(Adapter):
    library = "Python"
    has_internals = False
    may_classify = True
    usual_spec = CUSTOM_CODE

    def predict(self, matrix: Matrix) -> Any:
        returned = np.asarray(self.estimator(matrix))
        if self.classes is None and _are_probabilities(returned):
            raise ModelError(
                f"The function returns the probabilities of {returned.shape[1]} classes. "
                "Name them, in that order, in `model.classes`."
            )
        return returned

    def learn_classes(self, names: list[str], sample: pd.DataFrame | None, *, may_take_array: bool) -> None:
        """A function is a classifier if it returns a matrix of probabilities.

        If it takes none of the trial rows it counts as a regressor, and `predict` asks for the classes.
        """
        trials = _made_up_rows(names)
        if sample is not None and set(names) <= set(sample.columns):
            trials.insert(0, sample[names].head(2).copy())
        for trial in [*trials, trials[0].to_numpy()] if may_take_array else trials:
            with suppress_refusal():
                returned = np.asarray(self.estimator(trial), dtype=float)
                if _are_probabilities(returned):
                    self.classify(range(returned.shape[1]))
                return

    def _answer(self, rows: pd.DataFrame) -> bytes | None:
        with suppress_refusal():
            return np.asarray(self.estimator(rows.copy()), dtype=float).tobytes()
        return None

    def works_on(self, names: list[str]) -> bool:
        """Whether it scores made-up rows with just these columns."""
        return any(self._answer(rows) is not None for rows in _made_up_rows(names))

    def needed_among(self, names: list[str]) -> list[str] | None:
        """The columns that it asks for by name, if made-up rows show that those are all that it reads."""
        answer = self._answer
        for rows in _made_up_rows(names) if len(names) <= _MOST_TRIED else ():
            if (usual := answer(rows)) is not None:
                needed = [name for name in names if answer(rows.drop(columns=name)) is None]
                return needed if needed and answer(rows[needed]) == usual else None
        return None


def _made_up_rows(names: list[str]) -> list[pd.DataFrame]:
    return [pd.DataFrame(value, index=range(2), columns=names) for value in (1.0, "1")]


def _are_probabilities(values: Any) -> bool:
    is_matrix = values.ndim == 2 and values.shape[1] > 1
    return bool(is_matrix and (values >= 0).all() and np.allclose(values.sum(axis=1), 1, atol=1e-4))
