"""What each library's adapter says about a final estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.config import Config
from reportgen.core.forest import Forest
from reportgen.core.model import Floats, Linear, Link, Unsupported
from reportgen.errors import ModelError
from reportgen.inputs.models.lineage import stored_names, stored_width
from reportgen.inputs.models.uses import NUMERIC, Use
from reportgen.results import Scale

Matrix = Any  # whatever the steps before the estimator return: a frame, an array or a sparse matrix

OFFSET_NOTE = (
    "If the model was trained with an offset, such as log(exposure), its predictions here leave it out."
)
_WIDEST_SPARSE = 10_000


@dataclass(frozen=True)
class Setting:
    config: Config
    jobs: int


class Adapter:
    """A library's subclass sets what differs from these defaults.

    Outputs are in the library's own order and sign. A binary model has either a column for each
    class or one for the second.
    """

    library: str
    classes: Sequence[Any] | None = None
    scale: Scale = "response"
    link: Link = "identity"
    factor = 1.0  # turns the library's margins into the link's
    margin_columns = 1
    # The second class is decided above this, or among several the highest. None: only `decide` knows.
    threshold: float | None = None
    counts = False
    single_precision = False
    mangles_names = False
    has_internals = True
    has_own_shap = False
    ignored: frozenset[int] = frozenset()  # columns that it takes but never reads, and `encode` leaves out
    linear: Linear | None = None
    notes: tuple[str, ...] = ()

    def __init__(self, estimator: Any, setting: Setting) -> None:
        self.estimator = estimator  # as shap should see it
        self.setting = setting
        self.names = stored_names(estimator)
        self.width = stored_width(estimator)

    def use(self, position: int) -> Use:
        return NUMERIC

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
        return dense(matrix)

    def encoded_margins(self, encoded: Floats) -> Any:
        return self.margins(encoded)

    def forest(self) -> Forest:
        """Only an adapter of trees overrides this."""
        raise NotImplementedError

    def own_shap(self, matrix: Matrix) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def classify(self, classes: Sequence[Any], scale: Scale = "probability") -> None:
        self.classes, self.scale = list(classes), scale
        self.threshold = 0.5 if scale == "probability" else 0.0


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
    """Dense values, with a frame's categories as their trained codes and unseen ones as gaps."""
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


def positions_in(classes: Sequence[Any], labels: Any) -> Any:
    positions = pd.Index(classes, dtype=object).get_indexer(pd.Index(np.ravel(labels), dtype=object))
    if (positions < 0).any():
        raise ModelError(
            "The model's `predict` returns labels that are not in its `classes_`. Correct either."
        )
    return positions


def refuse_unfitted(estimator: Any) -> NoReturn:
    raise ModelError(f"The {type(estimator).__name__} is not fitted. Call `fit` before saving the model.")


def refuse_several_targets() -> NoReturn:
    raise ModelError(
        "The model predicts several targets at once, and a card covers one. "
        "Give `model.callable` a function that returns one of them."
    )
