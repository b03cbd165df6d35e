"""What only the author can say: whether numbers that are held against two labels are meant to classify."""

import json

import numpy as np

from reportgen.common.errors import ModelError
from reportgen.core.table import Table
from reportgen.models.adapted import AdaptedModel


def check_target(model: AdaptedModel, table: Table) -> None:
    """Stop if the target of a model that does not say what it returns looks like two classes."""
    config = model.final.config
    is_settled = model.outputs.classes or config.model.task or config.data.exposure
    if table.target is None or is_settled or not model.final.may_classify:
        return
    known = ~np.isnan(table.target)
    target, predictions = table.target[known], table.predictions[known, 0]
    if not len(target):
        return
    low, high = (0.0, 1.0) if np.isin(target, (0, 1)).all() else (target.min(), target.max())
    if low == high or not np.isin(target, (low, high)).all():
        return
    shown = f"{low:.15g} and {high:.15g}"
    rising = np.dot(target - target.mean(), predictions - predictions.mean())
    if rising < 0 and np.ptp(predictions):
        low, high = high, low
    first, second = (json.dumps(f"{label + 0.0:.15g}") for label in (low, high))
    if predictions.min() >= 0 and predictions.max() <= 1:
        answer = f"the probability of {second}, paste under `model`: classes: [{first}, {second}]"
    else:
        cut = np.quantile(predictions, np.mean(target == low), method="higher")
        answer = (
            f"a score that is meant to be higher for {second}, paste this under `model`, with the cut-off "
            f"that is in use: score: {{low: {first}, high: {second}, threshold: {float(f'{cut:.3g}')}}}"
        )
    raise ModelError(
        f"The target {table.info.target!r} holds only {shown}, but the model does not say that it is a "
        f"classifier. If it predicts an amount, set `task: regression` under `model`. If it returns {answer}"
    )
