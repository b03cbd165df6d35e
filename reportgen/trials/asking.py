"""Putting rows to a model whose types may not be known yet."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.core.arrays import Floats
from reportgen.core.model import suppress_refusal
from reportgen.models.adapted import AdaptedModel
from reportgen.trials.rows import TRIAL_ROWS, TrialRows, with_values
from reportgen.trials.types import find_types


@dataclass(eq=False)
class Asker:
    """Keeps the best version of the model so far.

    A model may fail in all types until a column is dates, or is spelt otherwise. So the types are
    found on the first rows that it takes in any.
    """

    model: AdaptedModel
    has_types: bool

    def try_types(self, rows: pd.DataFrame) -> None:
        if not self.has_types and (converter := find_types(self.model, rows)):
            self.model, self.has_types = replace(self.model, converter=converter), True

    def typed_model(self, rows: pd.DataFrame) -> AdaptedModel:
        """If no types work it keeps the plainest, and scoring reports the model's own error."""
        self.try_types(rows)
        if not self.has_types and self.model.schema.request:
            raise ModelError(self.model.schema.request)
        return self.model

    def predict(self, rows: pd.DataFrame) -> Floats | None:
        """None if the model refuses these rows."""
        self.try_types(rows)
        if not self.has_types and self.model.schema.request:
            return None
        with suppress_refusal(ModelError):
            predictions = self.model.predict(rows)
            # An infinite input can give a probability of 1 from an infinite margin, which nothing explains.
            if np.isinf(rows.select_dtypes("float").to_numpy()).any():
                self.model.margins(rows)
            return predictions if np.isfinite(predictions).all() else None
        return None

    def accepts(self, rows: pd.DataFrame) -> bool:
        return self.predict(rows) is not None

    def takes_as_text(self, position: int) -> bool:
        return self.model.inputs[position].name in self.model.converter.text

    def give_dates_as_text(self, position: int, form: str) -> None:
        converter = self.model.converter
        forms = {**converter.date_forms, self.model.inputs[position].name: form}
        self.model = replace(self.model, converter=replace(converter, date_forms=forms))


def are_equal(first: Floats | None, second: Floats | None) -> bool:
    """Two refusals are equal too."""
    return first is second if first is None or second is None else np.array_equal(first, second)


def find_refused(asker: Asker, rows: TrialRows) -> tuple[tuple[str, float], ...]:
    """Each input in which the model refuses a missing or infinite value, with that value."""
    if not rows.examples or asker.accepts(rows.typical()):
        return ()
    positions = rows.some(rows.complete, 1) if rows.complete.any() else rows.some(rows.usable, TRIAL_ROWS)
    working = next(filter(asker.accepts, (rows.take(np.array([at])) for at in positions)), None)
    if working is None:  # the fault lies elsewhere, and scoring will report it in the model's words
        return ()
    return tuple(
        (name, value)
        for name, value, example in rows.examples
        if not asker.accepts(with_values(working, name, rows.columns.store.take([name], example)[name]))
    )
