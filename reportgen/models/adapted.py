"""The one implementation of `core.model.Model`: rows in, the shipped object's answers out."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import ModelError, listing
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Input, Internals, Linear, Unsupported
from reportgen.models.columns import Column, as_level
from reportgen.models.conversion.converter import Converter, Score
from reportgen.models.conversion.dropped_columns import Chunks, row_digests, without_unread
from reportgen.models.conversion.precision import settle_precision
from reportgen.models.conversion.type_trials import TypeTrials
from reportgen.models.description import describe_model
from reportgen.models.failures import describe, failing_as, gaps_remedy, scoring_remedy
from reportgen.models.files.formats import Loaded
from reportgen.models.inspection import nested
from reportgen.models.libraries.adapter import Adapter, positions_in
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.outputs import ROUNDING, read_outputs
from reportgen.models.preprocessing.encoders import spreads_levels
from reportgen.models.preprocessing.schema import Schema
from reportgen.models.preprocessing.steps import Parts, members
from reportgen.models.threads import ThreadLimits


class AdaptedModel:
    def __init__(
        self, loaded: Loaded, parts: Parts, final: Adapter, schema: Schema, limits: ThreadLimits
    ) -> None:
        self._loaded, self._parts, self._final, self._schema = loaded, parts, final, schema
        self._limits = limits
        self._outputs = read_outputs(final, parts.decider)
        self.link = self._outputs.link
        is_settled = self._outputs.classes or final.config.model.task or final.config.data.exposure
        self.may_classify = final.may_classify and not is_settled
        predict = self._after_steps(final.predict)
        receive = self._after_steps(row_digests) if parts.transformers else predict
        self._trials, self._trials_lock = TypeTrials(schema, predict, receive), threading.Lock()
        self._spreads = spreads_levels([*parts.transformers, final.estimator])
        self._precision_notes: list[str] = []
        self._adopt(Converter(schema.form, tuple(schema.columns)).with_stored_types({}))

    def _adopt(self, converter: Converter) -> None:
        self._converter = converter
        self.inputs = tuple(
            _as_input(column, self._schema.mangled, self._spreads) for column in converter.inputs
        )
        notes = list(self._precision_notes)
        if absent := self._schema.absent:
            notes.append(f"The data lacks the optional {listing(absent)}, so the model ran without that.")
        self.info = describe_model(
            self._loaded, self._parts, self._final, self._outputs, converter.columns, notes
        )

    # What the data's reader tells and asks while it conforms the rows.

    def expect(self, stored: Mapping[int, Any]) -> None:
        self._converter = self._converter.with_stored_types(stored)

    def expect_date_text(self, position: int, form: str) -> None:
        forms = self._converter.date_forms | {self.inputs[position].name: form}
        self._converter = replace(self._converter, date_forms=forms)

    def takes_as_text(self, position: int) -> bool:
        return self.inputs[position].name in self._converter.text

    def shed_unread(self, trial: pd.DataFrame, chunks: Chunks) -> None:
        converter, trial = self._converter, self._named(trial)

        def shed(converter: Converter, score: Score, *, only_ids: bool) -> Converter:
            rows = map(self._named, chunks())
            return without_unread(converter, self._after_steps(score), trial, rows, only_ids=only_ids)

        with self._limits():
            if self._parts.transformers:
                converter = shed(converter, row_digests, only_ids=False)
            # What reaches the estimator stays an input though it has no effect, unless it names people.
            self._adopt(shed(converter, self._final.predict, only_ids=True))

    def settle_precision(self, rows: pd.DataFrame) -> None:
        with self._limits():
            converter, self._precision_notes = settle_precision(
                self._converter, self._parts, self._final, self._named(rows)
            )
        self._adopt(converter)

    # What the analyses ask.

    def predict(self, rows: pd.DataFrame) -> Floats:
        if rows.empty:
            return np.empty((0, len(self.info.outputs)))
        returned = self._numbers(self._final.predict, rows)
        return self._outputs.reported_predictions(returned, is_probability=self.info.scale == "probability")

    def margins(self, rows: pd.DataFrame) -> Floats:
        if self.link == "identity" or rows.empty:
            return self.predict(rows)
        return self._outputs.reported_margins(self._numbers(self._final.margins, rows))

    def decide(self, rows: pd.DataFrame, predictions: Floats) -> NDArray[np.int16]:
        outputs, decider = self._outputs, self._parts.decider
        if outputs.task == "multiclass":
            decisions = predictions.argmax(axis=1)
            second, first = np.partition(predictions, -2, axis=1)[:, -2:].T
            unsure = (first - second < ROUNDING) | (self._final.threshold is None)
        else:
            lead = predictions[:, 0] - (outputs.threshold or 0)
            decisions = np.where(lead >= 0, outputs.positive, 1 - outputs.positive)
            unsure = (np.abs(lead) < ROUNDING) | (outputs.threshold is None)
        # Where its rule is known, the model itself is asked only how it breaks ties.
        if self._final.config.model.score:  # one on the threshold is high, whichever class is reported
            decisions = np.where(predictions[:, 0] == outputs.threshold, 1, decisions)
        elif self._final.config.model.threshold is None and unsure.any():
            decide = self._after_steps(self._final.decide) if decider is None else self._decide_by_wrapper
            decisions[unsure] = self._score(decide, rows[unsure])
        return np.asarray(decisions, dtype=np.int16)

    def _decide_by_wrapper(self, matrix: Matrix) -> Any:
        return positions_in(self._final.classes or (), self._loaded.obj.predict(matrix))

    def parts(self) -> list[Any]:
        return nested([*self._parts.transformers, self._final.estimator])

    def internals(self) -> Internals | None:
        final, reported = self._final, self._outputs.reported_margins
        # Encoders inside the estimator are out of reach, so there is nowhere to cut the model in two.
        is_wrapper = bool(members(final.estimator))
        encodes_inside = not self._parts.transformers and any(
            column.spec.custom_code or (is_wrapper and column.spec.kind != "numeric")
            for column in self._schema.columns
        )
        if encodes_inside or not final.has_internals:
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
        )

    def _encode(self, rows: pd.DataFrame) -> Floats:
        def encode(matrix: Matrix) -> Floats:
            try:
                return self._final.encode(matrix)
            except (TypeError, ValueError) as error:
                raise Unsupported("its final estimator takes more than numbers") from error

        return np.asarray(self._score(self._after_steps(encode), rows))

    def _encoded_margins(self, encoded: Floats) -> Floats:
        with self._running(None):
            margins = np.asarray(self._final.encoded_margins(encoded), dtype=float)
            return self._outputs.reported_margins(margins.reshape(len(encoded), -1))

    def _forest(self) -> Forest:
        with self._limits():
            return self._outputs.reported_forest(self._final.forest)

    def _own_shap(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """The base values are the same in every row."""
        values = self._outputs.reported_margins(self._score(self._after_steps(self._final.own_shap), rows))
        return values[:, :-1], values[0, -1]

    # Running the model.

    def _after_steps(self, score: Score) -> Score:
        return lambda matrix: score(self._parts.transform(matrix, self._final.names))

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = [wanted.name for wanted in self.inputs]
        return rows if list(rows.columns) == names else rows.set_axis(names, axis=1)

    def _score(self, score: Score, rows: pd.DataFrame) -> Any:
        with self._running(rows):
            named = self._named(rows)
            with self._trials_lock:
                if not self._trials.is_done:
                    self._converter = self._trials.run(self._converter, named)
            if self._schema.request and not self._trials.is_done:
                raise ModelError(self._schema.request)
            return self._converter.apply(score, named)

    def _numbers(self, score: Score, rows: pd.DataFrame) -> Floats:
        returned = self._score(self._after_steps(score), rows)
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
                + (gaps_remedy(rows[faulty]) or "Guard its divisions and logarithms.")
            )
        return numbers

    @contextmanager
    def _running(self, rows: pd.DataFrame | None) -> Iterator[None]:
        try:
            with self._limits():
                yield
        except (ModelError, Unsupported, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            if gaps := self._loaded.version_gaps:
                remedy = " ".join([*gaps, "Install the version that saved it."])
            else:
                remedy = scoring_remedy(error, pd.DataFrame(rows), self.inputs)
            # A library's words may quote the values that it was given.
            hidden = f"{type(error).__name__}; `redact` hides its text"
            cause = hidden if self._final.config.redact else describe(error)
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
