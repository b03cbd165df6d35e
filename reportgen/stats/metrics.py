"""Measuring the metrics of `common.metrics`. The whole table and each group use these."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.common.metrics import RankMetric, RowMetric, outcome_metrics
from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich
from reportgen.stats.ranking import rank
from reportgen.stats.scored import FEWEST_CASES, Scored

UNLUCKIEST = 3.0  # how many times too low chance may make the mean of FEWEST_CASES amounts


def applicable(scored: Scored, asked: Collection[str] = ()) -> list[str]:
    """The metrics of this kind of model, in the card's order. `asked` are those that checks name."""
    return [
        name
        for name, metric in outcome_metrics().items()
        if scored.task in metric.tasks
        and (scored.decides or not metric.needs_decisions)
        and (scored.has_scale or not metric.needs_probabilities)
        and (not metric.families or scored.family in metric.families or name in asked)
        and (name in asked or not metric.needs_amounts or not (scored.observed < 0).any())
    ]


def measure(
    scored: Scored, names: Collection[str], ranked: dict[str, Estimate] | None = None
) -> dict[str, Estimate]:
    """Pass the `ranked` metrics if they are at hand: they take the most time."""
    metrics, measured = outcome_metrics(), {}
    if ranked is None:
        needs_sort = any(isinstance(metrics[name], RankMetric) for name in names)
        ranked = rank(scored, names).overall if needs_sort else {}
    for name in names:
        metric = metrics[name]
        measured[name] = metric.compute(scored) if isinstance(metric, RowMetric) else ranked[name]
    return measured


def too_thin(scored: Scored, names: Collection[str], fewest_rows: int) -> set[str]:
    """The metrics that rest on too few effective rows to judge by."""
    if scored.effective_rows() < fewest_rows:
        return set(names)
    if scored.task == "regression":
        sizes = {"both classes": scored.effective_rows(scored.observed != 0)}  # the rows with an amount
    else:
        observed = scored.class_sizes(scored.observed)
        sizes = {"both classes": np.sort(observed)[-2]}
    if scored.task == "binary":
        flagged = scored.class_sizes(scored.decided)[1]
        sizes |= {"negatives": observed[0], "positives": observed[1], "flagged rows": flagged}
    scarce = {rows for rows, size in sizes.items() if size < min(FEWEST_CASES, fewest_rows)}
    metrics = outcome_metrics()
    return {name for name in names if metrics[name].rests_on in scarce}


def bias(scored: Scored) -> Sandwich:
    """The mean error, with the standard error that it would have if the predictions were right.

    Rows that happen to lack the large amounts or the clustered events show too low a mean and too little
    scatter at once. So their scatter is scaled up to the predicted level.
    """
    mean = scored.mean_error()
    predicted, observed = scored.mean_prediction(), scored.mean_observed()
    if scored.task == "binary":
        if scored.entities is None:
            return mean
        predicted, observed = predicted * (1 - predicted), observed * (1 - observed)
    if scored.observed.min() < 0 or predicted <= observed:
        return mean
    is_amount = scored.task == "regression" and not scored.counts
    if observed > 0:
        factor = (predicted / observed) ** (1 if is_amount else 0.5)
        if scored.effective_rows(scored.observed > 0) >= FEWEST_CASES:
            factor = min(factor, UNLUCKIEST)
        return replace(mean, error=max(mean.error, scored.plain_error().error * factor))
    # None has an amount. That is no surprise until there are enough rows for one in a hundred to.
    return replace(mean, error=predicted * math.sqrt(100 / scored.effective_rows())) if is_amount else mean
