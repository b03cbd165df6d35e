"""What the predictions say without an outcome: who is selected, and how much is predicted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.common import limits
from reportgen.core.arrays import Mask
from reportgen.core.dataset import Rows
from reportgen.core.table import Table
from reportgen.results import Estimate, ModelInfo, Outcome
from reportgen.stats import weighted
from reportgen.stats.intervals import proportion
from reportgen.stats.privacy import count_people
from reportgen.stats.scored import mean_prediction
from reportgen.stats.weighted import pick, shares


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that a selection rate counts."""

    rows: Mask
    text: str  # completes "rows ..."
    label: str | None  # the class


def select(table: Table, model: ModelInfo, outcome: Outcome) -> Selection | None:
    """Rows given the favourable outcome; if none is declared, a binary model's positive class."""
    if model.task != "regression":
        label = outcome.favourable
        if label is None and model.task == "binary":
            label = model.outputs[0]
        if label is None or table.decisions is None:
            return None
        return Selection(
            np.asarray(table.decisions == model.classes.index(label)), f"classed as {label}", label
        )
    if outcome.favourable is None:
        return None
    predictions = table.predictions[:, 0]
    median = weighted.quantiles(predictions, 0.5, table.weights)
    is_high = outcome.favourable == "high"
    rows, side = (predictions > median, "above") if is_high else (predictions < median, "below")
    if not rows.any():  # most rows share the best prediction
        rows, side = predictions == median, "at"
    return Selection(rows, f"predicted {side} the median", None)


def prediction_metrics(
    table: Table, model: ModelInfo, selection: Selection | None, rows: NDArray[np.intp] | slice
) -> dict[str, Estimate]:
    """The metrics that need no target."""
    weights, exposure = pick(table.weights, rows), pick(table.exposure, rows)
    entities = pick(table.entities, rows)
    found = (
        {"selection_rate": proportion(selection.rows[rows], weights, entities=entities)} if selection else {}
    )
    if model.task != "multiclass":
        found["mean_prediction"] = mean_prediction(
            table.predictions[rows, 0],
            weights,
            exposure,
            entities,
            probabilities=model.scale == "probability",
        )
    return found


def class_shares(
    positions: NDArray[np.int16], weights: weighted.Weights, model: ModelInfo
) -> dict[str, float]:
    return dict(zip(model.classes, shares(positions, weights, len(model.classes)).tolist(), strict=True))


def stand_out(rows: Mask, dataset: Rows) -> bool:
    """Whether a mean with these rows, less the same mean without them, would show too few people."""
    return (
        0 < count_people(int(rows.sum()), pick(dataset.entities, rows)) < limits.SMALLEST_SHOWN
        and not rows.all()
    )
