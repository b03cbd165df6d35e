"""The performance that probabilities imply: a row is p of a positive and 1 - p of a negative."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.stats import weighted
from reportgen.stats.ranking import Ranking
from reportgen.stats.weighted import Weights


def implied(probabilities: Floats, decided: Floats, weights: Weights) -> dict[str, float]:
    """Both have a column for each output. `decided` is 1 where the row was given that class, else 0."""
    rankings = [each for column in probabilities.T if (each := Ranking.expected(column, weights))]
    right, unsure = (probabilities * decided).sum(axis=1), (probabilities * (1 - probabilities)).sum(axis=1)
    found: dict[str, float] = {}
    if rankings:
        found["roc_auc"] = sum(ranking.roc_auc()[0] for ranking in rankings) / len(rankings)
    if probabilities.shape[1] == 1:
        if rankings:
            found["average_precision"] = rankings[0].average_precision()[0]
            found["recall"] = weighted.total(right, weights) / rankings[0].hits[-1]
        right = right + (1 - probabilities[:, 0]) * (1 - decided[:, 0])
    found |= {"brier": weighted.mean(unsure, weights), "accuracy": weighted.mean(right, weights)}
    return {name: float(value) for name, value in found.items() if np.isfinite(value)}
