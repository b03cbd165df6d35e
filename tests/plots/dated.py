"""Made-up periods, to add to made-up results."""

import numpy as np

from reportgen.results import Estimate
from reportgen.topics.periods.result import (
    LastingChange,
    Period,
    PeriodDisparity,
    PeriodShift,
    Stretch,
    Timeline,
)

STATUSES = {4: "empty", 6: "thin"}


def _estimate(value):
    return Estimate(value=value, low=0.9 * value, high=1.1 * value, rows=500)


def shift(psi, beyond_chance=True):
    return PeriodShift(psi=_estimate(psi), noise=0.02, fewest_rows=500, beyond_chance=beyond_chance)


def _period(at, count, results, levels, rng):
    label = f"{2005 + at // 12}-{at % 12 + 1:02}"
    status = "no_outcomes" if at >= max(8, count - 2) else STATUSES.get(at, "measured")
    if status in ("empty", "thin"):
        return Period(label=label, rows=0 if status == "empty" else 7, status=status)
    names = ["mean_prediction", *(("roc_auc", "mean_observed") if status == "measured" else ())]
    shifts = {feature.name: shift(rng.exponential(0.1), rng.random() < 0.7) for feature in results.features}
    return Period(
        label=label,
        rows=500,
        rows_with_outcome=500 if status == "measured" else 0,
        status=status,
        is_reference=at < 3 < count,
        metrics={name: _estimate(rng.uniform(0.6, 0.8)) for name in names},
        implied={"roc_auc": 0.7},
        shifts=shifts,
        scores=[shift(rng.exponential(0.1))],
        disparities=[
            PeriodDisparity(
                column="region", level=level, reference="all", ratio=_estimate(rng.uniform(0.5, 1))
            )
            for level in levels
        ],
    )


def bias_change(predicted=0.3, observed=0.6):
    def stretch(first, last, predicted, observed):
        return Stretch(
            first=first, last=last, value=predicted - observed, predicted=predicted, observed=observed
        )

    return LastingChange(
        kind="bias",
        before=stretch("2005-01", "2005-08", 0.1, 0.1),
        during=stretch("2005-09", "2006-02", (0.1 + predicted) / 2, (0.1 + observed) / 2),
        peak=stretch("2005-11", "2005-11", predicted, observed),
        after=stretch("2006-03", "2006-10", 0.2, 0.21),
    )


def dated(results, count=24, levels=("north", "south"), changes=()):
    rng = np.random.default_rng(0)
    periods = [_period(at, count, results, levels, rng) for at in range(count)]
    first = [period.label for period in periods if period.is_reference]
    against = "first_periods" if first else "reference"
    timeline = Timeline(
        metric="roc_auc",
        first_periods=first,
        inputs_against=against,
        scores_against=against,
        changes=list(changes),
    )
    thresholds = {"drift": 0.1, "large_drift": 0.25} | results.thresholds
    return results.model_copy(update={"periods": periods, "timeline": timeline, "thresholds": thresholds})
