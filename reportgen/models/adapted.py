"""The one implementation of `core.model.Model`: rows in, the shipped object's answers out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import ModelError, listing
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Input, Internals, Linear, Link, RunForest, Unsupported
from reportgen.models.columns import Column, as_level
from reportgen.models.converter import Converter, Score
from reportgen.models.description import describe_model
from reportgen.models.failures import (
    describe,
    failing_as,
    missing_values_remedy,
    scoring_remedy,
    version_remedy,
)
from reportgen.models.files.formats import Loaded
from reportgen.models.inspection import is_a, nested
from reportgen.models.libraries.adapter import Adapter, positions_in
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.libraries.sklearn_wrappers import WrapperAdapter
from reportgen.models.outputs import ROUNDING, Outputs
from reportgen.models.preprocessing.encoders import spreads_levels
from reportgen.models.preprocessing.schema import Schema
from reportgen.models.preprocessing.steps import Parts, members
from reportgen.models.threads import ThreadLimits
from reportgen.results import ModelInfo


@dataclass(frozen=True, eq=False)
class AdaptedModel:
    """As loaded, it goes by what the object declares. `trials` gives a copy what only trying can show."""

    loaded: Loaded
    steps: Parts
    final: Adapter
    schema: Schema
    outputs: Outputs
    limits: ThreadLimits
    converter: Converter
    notes: tuple[str, ...] = ()  # about the converter

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        spreads = spreads_levels([*self.steps.transformers, self.final.estimator])
        return tuple(_as_input(column, self.schema.mangled, spreads) for column in self.converter.inputs)

    @cached_property
    def info(self) -> ModelInfo:
        columns, notes = self.converter.columns, list(self.notes)
        if absent := self.schema.absent:
            notes.append(f"The data lacks the optional {listing(absent)}, so the model ran without that.")
        return describe_model(self.loaded, self.steps, self.final, self.outputs, columns, notes)

    @property
    def link(self) -> Link:
        return self.outputs.link

    def predict(self, rows: pd.DataFrame) -> Floats:
        if rows.empty:
            return np.empty((0, len(self.outputs.names)))
        returned = self._numbers(self.final.predict, rows)
        return self.outputs.reported_predictions(returned, is_probability=self.final.scale == "probability")

    def margins(self, rows: pd.DataFrame) -> Floats:
        if self.link == "identity" or rows.empty:
            return self.predict(rows)
        return self.outputs.reported_margins(self._numbers(self.final.margins, rows))

    def decide(self, rows: pd.DataFrame, predictions: Floats) -> NDArray[np.int16]:
        outputs, decider = self.outputs, self.steps.decider
        if outputs.task == "multiclass":
            decisions = predictions.argmax(axis=1)
            second, first = np.partition(predictions, -2, axis=1)[:, -2:].T
            unsure = (first - second < ROUNDING) | (self.final.threshold is None)
        else:
            lead = predictions[:, 0] - (outputs.threshold or 0)
            decisions = np.where(lead >= 0, outputs.positive, 1 - outputs.positive)
            unsure = (np.abs(lead) < ROUNDING) | (outputs.threshold is None)
        # Where its rule is known, the model itself is asked only how it breaks ties.
        if self.final.config.model.score:  # one on the threshold is high, whichever class is reported
            decisions = np.where(predictions[:, 0] == outputs.threshold, 1, decisions)
        elif self.final.config.model.threshold is None and unsure.any():
            decide = self.after_steps(self.final.decide) if decider is None else self._decide_by_wrapper
            decisions[unsure] = self._score(decide, rows[unsure])
        return np.asarray(decisions, dtype=np.int16)

    def _decide_by_wrapper(self, matrix: Matrix) -> Any:
        return positions_in(self.final.classes or (), self.loaded.obj.predict(matrix))

    def parts(self) -> list[Any]:
        return nested([*self.steps.transformers, self.final.estimator])

    @property
    def scoring_threads(self) -> int | None:
        """scikit-learn's forests run on one core, without the GIL. Other code may not be safe to share."""
        if (config := self.final.config).model.python:
            return None
        parts = nested([self.loaded.obj], ("predict", "transform"))
        is_sklearn = all(
            type(part).__module__.startswith("sklearn.") and not is_a(part, "FunctionTransformer")
            for part in parts
        )
        has_forest = any(is_a(part, "BaseForest") for part in parts)
        return config.threads if is_sklearn and has_forest else None

    def internals(self) -> Internals | None:
        final, reported = self.final, self.outputs.reported_margins
        # Encoders inside the estimator are out of reach, so there is nowhere to cut the model in two.
        is_wrapper = bool(members(final.estimator))
        encodes_inside = not self.steps.transformers and any(
            column.spec.custom_code or (is_wrapper and column.spec.kind != "numeric")
            for column in self.schema.columns
        )
        runs_members = isinstance(final, WrapperAdapter)
        if (encodes_inside and not runs_members) or not final.has_internals:
            return None
        linear = final.linear
        return Internals(
            encode=self._encode,
            margins=self._encoded_margins,
            estimator=final.estimator,
            forest=self._forest if final.has_trees else None,
            linear=linear and Linear(reported(linear.coefficients), reported(linear.intercept)),
            own_shap=self._own_shap if final.has_own_shap else None,
            single_precision=final.single_precision,
            thresholds=final.thresholds,
            margins_by=self._margins_by if runs_members else None,
        )

    def _encode(self, rows: pd.DataFrame) -> Floats:
        def encode(matrix: Matrix) -> Floats:
            try:
                return self.final.encode(matrix)
            except (TypeError, ValueError) as error:
                raise Unsupported("its final estimator takes more than numbers") from error

        return np.asarray(self._score(self.after_steps(encode), rows))

    def _margins_by(self, run: RunForest, encoded: Floats) -> Floats:
        return self._encoded_margins(encoded, run)

    def _encoded_margins(self, encoded: Floats, *run: RunForest) -> Floats:
        with self.running(None):
            margins = np.asarray(self.final.encoded_margins(encoded, *run), dtype=float)
            return self.outputs.reported_margins(margins.reshape(len(encoded), -1))

    def _forest(self) -> Forest:
        with self.limits():
            return self.outputs.reported_forest(self.final.forest)

    def _own_shap(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """The base values are the same in every row."""
        values = self.outputs.reported_margins(self._score(self.after_steps(self.final.own_shap), rows))
        return values[:, :-1], values[0, -1]

    # Running the model.

    def after_steps(self, score: Score) -> Score:
        return lambda matrix: score(self.steps.transform(matrix, self.final.names))

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = [wanted.name for wanted in self.inputs]
        return rows if list(rows.columns) == names else rows.set_axis(names, axis=1)

    def _score(self, score: Score, rows: pd.DataFrame) -> Any:
        with self.running(rows):
            return self.converter.apply(score, self.named(rows))

    def _numbers(self, score: Score, rows: pd.DataFrame) -> Floats:
        returned = self._score(self.after_steps(score), rows)
        with failing_as("The model does not return numbers", "A classifier must return probabilities."):
            numbers = np.array(returned, dtype=float)
        if numbers.ndim not in (1, 2) or len(numbers) != len(rows):
            raise ModelError(
                f"The model returned an array of shape {numbers.shape} for {len(rows):,} rows. "
                "It must return one prediction for each row."
            )
        numbers = numbers.reshape(len(rows), -1)
        if (faulty := ~np.isfinite(numbers).all(axis=1)).any():
            raise ModelError(
                f"The model returned NaN or infinity for {faulty.sum():,} of {len(rows):,} rows. "
                + (missing_values_remedy(rows[faulty]) or "Guard its divisions and logarithms.")
            )
        return numbers

    @contextmanager
    def running(self, rows: pd.DataFrame | None) -> Iterator[None]:
        try:
            with self.limits():
                yield
        except (ModelError, Unsupported, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            remedy = version_remedy(self.loaded.version_mismatches)
            remedy = remedy or scoring_remedy(error, pd.DataFrame(rows), self.inputs)
            # A library's words may quote the values that it was given.
            hidden = f"{type(error).__name__}; `redact` hides its text"
            cause = hidden if self.final.config.redact else describe(error)
            raise ModelError(f"The model failed to predict ({cause}). {remedy}") from error


def _as_input(column: Column, mangles_names: bool, spreads: bool) -> Input:
    spec = column.spec
    return Input(
        column.name,
        spec.kind,
        levels=None if spec.levels is None else tuple(map(as_level, spec.levels)),
        refuses_unseen=spec.refuses_unseen,
        omits_rare=spec.omits_rare,
        mangled=mangles_names and "_" in column.name,
        spreads=spreads,
        unseen_among=spec.unseen_among if spec.lookups and not spec.levels else None,
    )
