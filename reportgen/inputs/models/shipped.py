"""The one implementation of `core.model.Model`: rows in, the shipped object's answers out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.forest import Forest
from reportgen.core.model import Floats, Input, Internals, Linear, Unsupported
from reportgen.errors import ModelError, listing
from reportgen.inputs.models.adapter import Adapter, Matrix, positions_in, refuse_several_targets
from reportgen.inputs.models.description import Origin, describe_model
from reportgen.inputs.models.feeding import Feeder, Score
from reportgen.inputs.models.guard import Guard, describe, failing_as
from reportgen.inputs.models.labels import read_outputs
from reportgen.inputs.models.lineage import stored_names
from reportgen.inputs.models.schema import Column, Schema
from reportgen.inputs.models.structure import Parts, members
from reportgen.inputs.models.unread import Chunks, find_unread, row_digests
from reportgen.inputs.models.within import nested

_NEAR_TIE = 1e-6


class ShippedModel:
    def __init__(self, origin: Origin, parts: Parts, final: Adapter, schema: Schema, guard: Guard) -> None:
        self._origin, self._parts, self._final, self._guard = origin, parts, final, guard
        self._config = final.setting.config
        self._outputs = read_outputs(final, parts.decider, self._config)
        predict = self._after_steps(final.predict)
        self._feeder = Feeder(
            schema, predict, self._after_steps(row_digests) if parts.transformers else predict
        )
        self._has_own_code = any(column.use.opaque for column in schema.columns)
        self.info = describe_model(origin, parts, final, self._outputs, schema)
        self.inputs = self._inputs()
        self.link = self._outputs.link
        # Its encoders are then out of reach, so there is nowhere to cut it in two.
        is_wrapper = bool(members(final.estimator))
        self._encodes_inside = not parts.transformers and any(
            column.use.opaque or (is_wrapper and column.use.kind != "numeric") for column in schema.columns
        )

    def _inputs(self) -> tuple[Input, ...]:
        return tuple(column.as_input(self._feeder.schema.mangled) for column in self._feeder.inputs)

    def expect(self, stored: Mapping[int, Any]) -> None:
        self._feeder.expect(stored)

    def takes_as_text(self, position: int) -> bool:
        return self.inputs[position].name in self._feeder.given_as_text

    def shed_unread(self, trial: pd.DataFrame, chunks: Chunks) -> None:
        feeder, names = self._feeder, [column.name for column in self.inputs]

        def find(score: Score, *, only_ids: bool) -> list[Column]:
            def named() -> Iterator[pd.DataFrame]:
                return (rows.set_axis(names, axis=1) for rows in chunks())

            receive = self._after_steps(score)
            return find_unread(feeder, receive, trial.set_axis(names, axis=1), named, only_ids=only_ids)

        with self._guard():
            if self._parts.transformers:
                feeder.shed(find(row_digests, only_ids=False))
            # What reaches the estimator stays an input though it has no effect, unless it names people.
            feeder.shed(find(self._final.predict, only_ids=True))
        self.info = describe_model(self._origin, self._parts, self._final, self._outputs, feeder.schema)
        self.inputs = self._inputs()

    def predict(self, rows: pd.DataFrame) -> Floats:
        if rows.empty:
            return np.empty((0, len(self.info.outputs)))
        returned = self._numbers(self._final.predict, rows)
        classes, positive = len(self.info.classes), self._outputs.positive
        is_probability = self.info.scale == "probability"
        if classes == 2 and returned.shape[1] == 1:
            returned = np.hstack([1 - returned if is_probability else -returned, returned])
        if returned.shape[1] != max(1, classes):
            if not classes:
                refuse_several_targets()
            raise ModelError(
                f"The model has {classes} classes but returns {returned.shape[1]} scores for each row. "
                "Check `model.classes`, and that it returns one probability for each class."
            )
        if is_probability and (returned.min() < -_NEAR_TIE or returned.max() > 1 + _NEAR_TIE):
            raise ModelError(
                "The model is taken for a classifier, but returns numbers outside 0 to 1. "
                "Make it return probabilities, or remove `model.classes`."
            )
        return returned[:, [positive]] if classes == 2 else returned

    def margins(self, rows: pd.DataFrame) -> Floats:
        if self.link == "identity" or rows.empty:
            return self.predict(rows)
        return self._mixed(self._numbers(self._final.margins, rows))

    def decide(self, rows: pd.DataFrame, predictions: Floats) -> NDArray[np.int16]:
        outputs, decider = self._outputs, self._parts.decider
        if outputs.task == "multiclass":
            decisions = predictions.argmax(axis=1)
            second, first = np.partition(predictions, -2, axis=1)[:, -2:].T
            unsure = (first - second < _NEAR_TIE) | (self._final.threshold is None)
        else:
            lead = predictions[:, 0] - (outputs.threshold or 0)
            decisions = np.where(lead >= 0, outputs.positive, 1 - outputs.positive)
            unsure = (np.abs(lead) < _NEAR_TIE) | (outputs.threshold is None)
        # Where its rule is known, the model itself is asked only how it breaks ties.
        if self._config.model.threshold is None and unsure.any():
            decide = self._after_steps(self._final.decide) if decider is None else self._decide_by_wrapper
            with self._scoring(rows):
                decisions[unsure] = self._feeder.apply(decide, rows[unsure])
        return np.asarray(decisions, dtype=np.int16)

    def _decide_by_wrapper(self, matrix: Matrix) -> Any:
        return positions_in(self._final.classes or (), self._parts.around[0].predict(matrix))

    def parts(self) -> list[Any]:
        return nested([*self._parts.transformers, self._final.estimator])

    def internals(self) -> Internals | None:
        final = self._final
        if not final.has_internals or self._encodes_inside:
            return None
        return Internals(
            encode=self._encode,
            margins=self._encoded_margins,
            estimator=final.estimator,
            forest=None if type(final).forest is Adapter.forest else self._forest,
            linear=final.linear
            and Linear(self._mixed(final.linear.coefficients), self._mixed(final.linear.intercept)),
            own_shap=self._own_shap if final.has_own_shap else None,
            single_precision=final.single_precision,
        )

    def _encode(self, rows: pd.DataFrame) -> Floats:
        def encode(matrix: Matrix) -> Floats:
            try:
                return self._final.encode(matrix)
            except (TypeError, ValueError) as error:
                raise Unsupported("its final estimator takes more than numbers") from error

        with self._scoring(rows):
            return np.asarray(self._feeder.apply(self._after_steps(encode), rows))

    def _encoded_margins(self, encoded: Floats) -> Floats:
        with self._scoring(None):
            margins = np.asarray(self._final.encoded_margins(encoded), dtype=float)
            return self._mixed(margins.reshape(len(encoded), -1))

    def _forest(self) -> Forest:
        mix = self._outputs.mix
        try:
            with self._guard():
                forest = self._final.forest()
        except (Unsupported, MemoryError):
            raise
        except Exception as error:
            raise Unsupported("treelite cannot import its trees") from error
        if mix.shape[1] == 1 and np.count_nonzero(mix) > 1:
            return forest.combined(mix[:, 0])
        chosen = int(np.abs(mix[:, 0]).argmax())
        if forest.n_outputs > mix.shape[1]:
            forest = forest.for_output(chosen)
        return forest if mix[chosen, 0] == 1 else forest.scaled(mix[chosen, 0])

    def _own_shap(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        bases = []

        def contributions(matrix: Matrix) -> Floats:
            values, base = self._final.own_shap(matrix)
            bases.append(base)
            return values

        with self._scoring(rows):
            return self._mixed(self._feeder.apply(self._after_steps(contributions), rows)), self._mixed(
                bases[0]
            )

    def _mixed(self, margins: Floats) -> Floats:
        """The library's margins as the reported ones."""
        mix = self._outputs.mix
        if mix.shape[0] == mix.shape[1]:
            return np.asarray(margins * mix[0, 0])
        return np.asarray(margins[..., :1] * mix[0] + margins[..., 1:] * mix[1])

    def _after_steps(self, score: Score) -> Score:
        def transform_and_score(matrix: Matrix) -> Any:
            for step in self._parts.transformers:
                matrix = step.transform(self._lined_up(matrix, stored_names(step)))
            return score(self._lined_up(matrix, self._final.names))

        return transform_and_score

    def _lined_up(self, matrix: Matrix, names: list[str] | None) -> Matrix:
        """Unreadable code may pass on columns in the order that it got them, and boosters go by position."""
        if not (self._has_own_code and names and isinstance(matrix, pd.DataFrame)):
            return matrix
        held = {str(column).replace(" ", "_"): column for column in matrix} | {c: c for c in matrix}
        wanted = [held.get(name) for name in names]
        return matrix if None in wanted or wanted == list(matrix) else matrix[wanted]

    def _numbers(self, score: Score, rows: pd.DataFrame) -> Floats:
        with self._scoring(rows):
            returned = self._feeder.apply(self._after_steps(score), rows)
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
                + (_gaps_in(rows[faulty]) or "Guard its divisions and logarithms.")
            )
        return numbers

    @contextmanager
    def _scoring(self, rows: pd.DataFrame | None) -> Iterator[None]:
        try:
            with self._guard():
                yield
        except (ModelError, Unsupported, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            if self._origin.notes:
                remedy = " ".join([*self._origin.notes, "Install the version that saved it."])
            else:
                blames_gaps = rows is not None and "nan" in str(error).lower()
                remedy = _gaps_in(rows) if blames_gaps and rows is not None else ""
            unstated = [column.kind is None for column in self.inputs]
            kinds = "" if rows is None or len(unstated) != rows.shape[1] else _kinds_in(rows.loc[:, unstated])
            remedy = remedy or f"{kinds}Check that the data is of the kind that it was trained on."
            # A library's words may quote the values that it was given.
            cause = (
                f"{type(error).__name__}; `redact` hides its text" if self._config.redact else describe(error)
            )
            raise ModelError(f"The model failed to predict ({cause}). {remedy}") from error


def _kinds_in(rows: pd.DataFrame) -> str:
    """How the columns were read whose kinds the model does not state."""
    by_kind = defaultdict(list)
    for name, values in rows.items():
        by_kind[{"f": "numbers", "M": "dates"}.get(values.dtype.kind, "text or categories")].append(name)
    read = "; ".join(f"{listing(names)} as {kind}" for kind, names in by_kind.items())
    return f"It was given {read}. " if read else ""


def _gaps_in(rows: pd.DataFrame) -> str:
    gappy = rows.columns[rows.isna().any()]
    return (
        f"The rows have gaps in {listing(gappy)}: fill them, or give the model an imputer."
        if len(gappy)
        else ""
    )
