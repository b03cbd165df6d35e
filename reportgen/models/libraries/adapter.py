"""What each library's adapter says about a final estimator."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Linear, Link, Unsupported
from reportgen.models.columns import NUMERIC, ColumnSpec
from reportgen.models.inspection import stored_names, stored_width
from reportgen.models.libraries.matrices import Matrix, as_float32, dense
from reportgen.results import Scale

OFFSET_NOTE = (
    "If the model was trained with an offset, such as log(exposure), its predictions here leave it out."
)


class Adapter:
    """A library's subclass sets what differs from these defaults.

    Outputs are in the library's own order and sign. A binary model has either a column for each
    class or one for the second.
    """

    library: str
    name: str | None = None  # for the card, if not that of the object's class
    classes: Sequence[Any] | None = None
    scale: Scale = "response"
    link: Link = "identity"
    factor = 1.0  # turns the library's margins into the link's
    margin_columns = 1
    # The second class is decided above this, or among several the highest. None: only `decide` knows.
    threshold: float | None = None
    may_classify = False  # without `classes`, it still may return a probability or a score
    reads_float32 = False  # it rounds its input to that
    single_precision = False  # it sums in float32
    mangles_names = False
    has_internals = True
    has_trees = False
    has_own_shap = False
    ignored: frozenset[int] = frozenset()  # columns that it takes but never reads, and `encode` leaves out
    linear: Linear | None = None
    notes: tuple[str, ...] = ()
    usual_spec = NUMERIC  # of the columns that `specs` does not hold

    def __init__(self, estimator: Any, config: Config) -> None:
        self.estimator = estimator  # as shap should see it
        self.config = config
        self.jobs = config.threads
        self.names = stored_names(estimator)
        self.width = stored_width(estimator)
        self.specs: dict[int, ColumnSpec] = {}  # by position

    def column_spec(self, position: int) -> ColumnSpec:
        return self.specs.get(position, self.usual_spec)

    def predict(self, matrix: Matrix) -> Any:
        raise NotImplementedError

    def margins(self, matrix: Matrix) -> Any:
        return self.predict(matrix)

    def decide(self, matrix: Matrix) -> Any:
        """Positions in `classes`."""
        scores = np.asarray(self.predict(matrix))
        if scores.ndim == 2 and scores.shape[1] > 1:
            return scores.argmax(axis=1)
        return scores.ravel() > (self.threshold or 0)

    def encode(self, matrix: Matrix) -> Floats:
        return as_float32(dense(matrix)) if self.reads_float32 else dense(matrix)

    def encoded_margins(self, encoded: Floats) -> Any:
        return self.margins(encoded)

    def read_forest(self) -> Forest:
        """With `has_trees`. Raises Unsupported, with the reason."""
        raise NotImplementedError

    @cached_property
    def forest(self) -> Forest:
        try:
            return self.read_forest()
        except (Unsupported, MemoryError):
            raise
        except Exception as error:
            raise Unsupported("treelite cannot import its trees") from error

    def thresholds(self) -> dict[int, Floats]:
        """Where its trees split each encoded column."""
        if not self.has_trees:
            return {}
        numeric = (self.forest.left >= 0) & (self.forest.code_set < 0)
        columns, thresholds = self.forest.column[numeric], self.forest.threshold[numeric]
        return {column: thresholds[columns == column] for column in pd.unique(columns).tolist()}

    def possible_thresholds(self, values: Floats) -> Floats:
        """Where training could have split a column of these sorted values: on one, or midway between two."""
        # Values that are neighbours within a node may lie some way apart among all rows.
        return np.concatenate([values, *((values[:-step] + values[step:]) / 2 for step in range(1, 13))])

    def own_shap(self, matrix: Matrix) -> Any:
        """With `has_own_shap`: (rows, encoded columns and then the base value, outputs)."""
        raise NotImplementedError

    def classify(self, classes: Sequence[Any], scale: Scale = "probability") -> None:
        self.classes, self.scale = list(classes), scale
        self.threshold = 0.5 if scale == "probability" else 0.0


def rounds_note(best: int, rounds: int, *, uses_best: bool) -> str:
    if uses_best:
        return f"Training stopped early, so the best {best:,} of {rounds:,} rounds are used."
    return f"All {rounds:,} rounds are used, though round {best:,} was the best in training."


def positions_in(classes: Sequence[Any], labels: Any) -> Any:
    positions = pd.Index(classes, dtype=object).get_indexer(pd.Index(np.ravel(labels), dtype=object))
    if (positions < 0).any():
        raise ModelError(
            "The model's `predict` returns labels that are not in its `classes_`. Correct either."
        )
    return positions


def refuse_several_targets() -> NoReturn:
    raise ModelError(
        "The model predicts several targets at once, and a card covers one. "
        "Give `model.callable` a function that returns one of them."
    )
