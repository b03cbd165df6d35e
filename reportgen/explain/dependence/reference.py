"""Dependence computed by other people's code: PDPbox, and scikit-learn's brute method where it cannot."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.core.model import Model
from reportgen.explain.background import Background
from reportgen.explain.dependence.grids import Grid
from reportgen.stats import weighted


class ReferenceEngine:
    """Calls only the model's own `predict`, on whole rows."""

    def __init__(self, model: Model, background: Background, *, use_pdpbox: bool) -> None:
        self._model, self._background, self._use_pdpbox = model, background, use_pdpbox

    def curves(self, grids: Sequence[Grid], advance: Advance) -> Iterator[Floats]:
        return (self._individual([grid], advance) for grid in grids)

    def surface(self, first: Grid, second: Grid, advance: Advance) -> Floats:
        mean: Floats = weighted.mean(self._individual([first, second], advance), self._background.weights)
        return mean

    def library(self, grids: Sequence[Grid]) -> str:
        return "PDPbox" if self._use_pdpbox and all(map(self._suits_pdpbox, grids)) else "scikit-learn"

    def _suits_pdpbox(self, grid: Grid) -> bool:
        """It takes finite numbers, some inside the grid, and puts any 0/1 column on its own grid."""
        column = self._background.rows.iloc[:, grid.input]
        if not grid.ordered or column.dtype.kind != "f" or len(grid) < 2:
            return False
        if not np.isfinite(column).all() or grid.values.hasnans:
            return False
        is_inside = bool(column.between(*grid.numbers[[0, -1]]).any())
        return is_inside and (set(column) != {0, 1} or grid.values.tolist() == [0, 1])

    def _individual(self, grids: list[Grid], advance: Advance) -> Floats:
        """(rows, points, outputs), with an axis of points for each grid."""
        compute = self._by_pdpbox if self.library(grids) == "PDPbox" else self._by_scikit_learn
        found = np.moveaxis(compute(grids), 0, -1)
        advance(found[..., 0].size)
        return found.reshape(len(self._background), *map(len, grids), -1)

    def _by_pdpbox(self, grids: list[Grid]) -> Floats:
        rows, n_outputs = self._background.rows, len(self._model.info.outputs)
        # PDPbox writes columns named `x` and `count` into the frame it is given, so it gets safe names.
        names = [f"input {i}" for i in range(rows.shape[1])]
        held = [names[grid.input] for grid in grids]

        def predict(_: object, frame: pd.DataFrame) -> Floats:
            predictions = self._model.predict(frame.set_axis(rows.columns, axis=1))
            return predictions if n_outputs > 1 else predictions[:, 0]

        frame = rows.set_axis(names, axis=1).copy()
        # It reads two outputs as a binary model's, which a card never has.
        shared = {"pred_func": predict, "n_classes": n_outputs if n_outputs > 1 else 0}
        points = [grid.numbers.tolist() for grid in grids]
        # PDPbox prints, draws progress bars, and switches off every warning when it is imported.
        unseen = io.StringIO()
        with warnings.catch_warnings(action="ignore"), redirect_stdout(unseen), redirect_stderr(unseen):
            from pdpbox import pdp

            if len(grids) == 1:
                found = pdp.PDPIsolate(None, frame, names, *held, *held, cust_grid_points=points[0], **shared)
            else:
                found = pdp.PDPInteract(None, frame, names, held, held, cust_grid_points=points, **shared)
        return np.stack([result.ice_lines.to_numpy(float) for result in found.results])

    def _by_scikit_learn(self, grids: list[Grid]) -> Floats:
        """It takes no missing values, dates or, before 1.7, chosen grids. So it varies grid positions."""
        from sklearn.inspection import partial_dependence

        rows = self._background.rows
        # Rows are repeated until every position occurs, which makes the positions its grid.
        counter = np.arange(max(len(rows), *map(len, grids)))
        positions = np.column_stack([counter % size for size in (*map(len, grids), len(rows))])

        def predict(chosen: Floats) -> Floats:
            *points, row = chosen.astype(np.intp).T
            frame = rows.take(row).reset_index(drop=True)
            for grid, point in zip(grids, points, strict=True):
                frame[rows.columns[grid.input]] = grid.values.array.take(point)
            return self._model.predict(frame)

        varied = list(range(len(grids)))
        found = partial_dependence(
            _as_regressor(predict),
            positions.astype(float),
            varied,
            categorical_features=varied,
            method="brute",
            kind="individual",
        )
        return np.asarray(found["individual"][:, : len(rows)])


def _as_regressor(function: Callable[[Floats], Floats]) -> Any:
    from sklearn.base import BaseEstimator, RegressorMixin

    class Fitted(RegressorMixin, BaseEstimator):  # type: ignore[misc]
        predict = staticmethod(function)

        def fit(self, *_: object) -> "Fitted":
            return self

        def __sklearn_is_fitted__(self) -> bool:
            return True

    return Fitted()
