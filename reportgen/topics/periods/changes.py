"""The lasting changes for the worse, as values."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.common.metrics import DEVIANCES, METRICS
from reportgen.core.arrays import Floats
from reportgen.results import Estimate
from reportgen.stats.changes import levels, rises
from reportgen.stats.intervals import Sandwich, Z, ends
from reportgen.stats.significance import ALPHA, p_above
from reportgen.topics.periods.result import ChangeKind, LastingChange, Period, PeriodShift, Stretch

FOLLOWED = {
    "binary": ("roc_auc", "brier", "accuracy"),
    "multiclass": ("roc_auc", "accuracy"),
    "regression": (*DEVIANCES, "mae"),
}
# The smallest changes that are worth telling.
FALL = 0.02  # of ROC AUC or accuracy
LOSS_RISE = 0.1  # as a share of the lowest level
BIAS = 0.1  # as a share of the outcome's spread
DISPARITY_FALL = 0.05
SEVERE = 2.5  # times the smallest change that is told

FALL_ALPHA = 4 * ALPHA  # only one side is told, and the bound on neighbouring cuts is about twice too strict
LAPSE_ALPHA = ALPHA / 5  # for all periods together


@dataclass(frozen=True)
class Outcomes:
    """What a period's rows with an outcome amount to."""

    amount: float  # their weight, times any exposure
    size: float  # effective rows
    bias: Sandwich | None


@dataclass(frozen=True, eq=False)
class _Series:
    """One figure, in the periods that have it."""

    labels: list[str]
    values: Floats
    weights: Floats
    beside: dict[str, list[float | None]]  # further fields of a stretch
    smoothed: Floats | None = None  # without single lapses

    @property
    def judged(self) -> Floats:
        return self.values if self.smoothed is None else self.smoothed

    def stretch(self, start: int, stop: int) -> Stretch:
        def mean(values: Floats | list[float | None]) -> float:
            held = np.array(values[start:stop], dtype=np.float64)
            return float(np.average(held, weights=self.weights[start:stop]))

        means = {name: mean(values) for name, values in self.beside.items()}
        known = {name: value for name, value in means.items() if not math.isnan(value)}
        return Stretch(first=self.labels[start], last=self.labels[stop - 1], value=mean(self.values), **known)

    def change(self, kind: ChangeKind, sign: int, start: int, stop: int, until: int) -> LastingChange:
        peak = start + int((sign * self.values[start:stop]).argmax())
        return LastingChange(
            kind=kind,
            during=self.stretch(start, stop),
            peak=self.stretch(peak, peak + 1),
            after=self.stretch(stop, until) if until > stop else None,
        )

    def worsenings(
        self, kind: ChangeKind, sign: int, borders: list[int], least: float, floor: float = -math.inf
    ) -> Iterator[LastingChange]:
        for rise in rises(sign * self.judged, self.weights, borders, least, floor):
            change = self.change(kind, sign, rise.start, rise.stop, rise.until)
            yield change.model_copy(update={"before": self.stretch(rise.since, rise.start)})

    def borders(self, errors: list[float], sizes: list[float], whole: float, alpha: float) -> list[int]:
        """`whole` is the figure's error on all rows, where entities may tie the periods together."""
        variances = _variances(errors, sizes)
        if not variances.max() > 0:
            return [0, len(variances)]
        variances = np.where(variances > 0, variances, variances.max())
        if_independent = (np.square(self.weights / self.weights.sum()) * variances).sum()
        return levels(self.judged, variances * np.fmax(whole**2 / if_independent, 1.0), alpha)


def _variances(errors: list[float], sizes: list[float]) -> Floats:
    """A period that looks precise by luck gets the variance that is usual for its size."""
    own, rows = np.nan_to_num(np.square(errors)), np.array(sizes)
    return np.asarray(np.maximum(own, np.median(own * rows) / rows))


def _error(measured: Estimate) -> float:
    _, low, high = ends(measured)
    return (high - low) / (2 * Z)


def _shared_error(evidence: Evidence, whole: Estimate | None) -> float:
    return _error(whole) if whole and evidence.table.entities is not None else 0.0


def _overall(evidence: Evidence, metric: str) -> float:
    performance = evidence.results.performance
    return _shared_error(evidence, performance.metrics.get(metric) if performance else None)


def _series(
    periods: list[Period],
    outcomes: dict[int, Outcomes],
    metric: str,
    **beside: Callable[[Period], float | None],
) -> tuple[_Series, list[int]]:
    held = [at for at in outcomes if metric in periods[at].metrics]
    series = _Series(
        [periods[at].label for at in held],
        np.array([periods[at].metrics[metric].value for at in held], dtype=np.float64),
        np.array([outcomes[at].amount for at in held]),
        {name: [read(periods[at]) for at in held] for name, read in beside.items()},
    )
    return series, held


def of_performance(
    evidence: Evidence, periods: list[Period], outcomes: dict[int, Outcomes], metric: str | None
) -> list[LastingChange]:
    if metric is None:
        return []
    series, held = _series(periods, outcomes, metric, implied=lambda period: period.implied.get(metric))
    if len(held) < 2:
        return []
    errors = [_error(periods[at].metrics[metric]) for at in held]
    # A lapse would cut the sound periods beside it into levels of their own, whose noise then looks lasting.
    smoothed, worse = series.values.copy(), min if METRICS[metric].better == "higher" else max
    for at in map(series.labels.index, lapses(periods, metric, [])[0]):
        if 0 < at < len(held) - 1:
            smoothed[at] = worse(series.values[at - 1], series.values[at + 1])
            errors[at] *= 3  # a copy of its neighbour is next to no evidence
    series = replace(series, smoothed=smoothed)
    borders = series.borders(
        errors, [outcomes[at].size for at in held], _overall(evidence, metric), FALL_ALPHA
    )
    if METRICS[metric].better == "higher":
        found = series.worsenings("performance", -1, borders, FALL)
    else:
        least = LOSS_RISE * min(series.stretch(*span).value for span in pairwise(borders))
        found = series.worsenings("performance", 1, borders, max(least, math.ulp(0)))
    return [change.model_copy(update={"subject": metric}) for change in found]


def lapses(periods: list[Period], metric: str, told: list[LastingChange]) -> tuple[dict[str, float], float]:
    """Single periods far worse than both neighbours and the median, and that median. `told` are left out."""
    labels = [period.label for period in periods]
    spans = [range(labels.index(each.during.first), labels.index(each.during.last) + 1) for each in told]
    held = {
        period.label: period.metrics[metric]
        for at, period in enumerate(periods)
        if metric in period.metrics and not any(at in span for span in spans)
    }
    if len(held) < 3:
        return {}, math.nan
    values = np.array([each.value for each in held.values()], dtype=np.float64)
    variances = _variances(list(map(_error, held.values())), [float(each.rows) for each in held.values()])
    usual, sign = float(np.median(values)), -1 if METRICS[metric].better == "higher" else 1
    least = SEVERE * (FALL if sign < 0 else LOSS_RISE * usual)

    def is_worse(at: int, value: float, variance: float) -> bool:
        excess, error = sign * (values[at] - value), math.sqrt(variances[at] + variance)
        return bool(excess >= least) and p_above(excess, error) <= LAPSE_ALPHA / len(held)

    return {
        label: float(values[at])
        for at, label in enumerate(held)
        if is_worse(at, usual, float(np.median(variances)))
        and all(is_worse(at, values[by], variances[by]) for by in (at - 1, at + 1) if 0 <= by < len(held))
    }, usual


def of_bias(evidence: Evidence, periods: list[Period], outcomes: dict[int, Outcomes]) -> list[LastingChange]:
    series, held = _series(
        periods,
        outcomes,
        "bias",
        predicted=lambda period: period.metrics["mean_prediction"].value,
        observed=lambda period: period.metrics["mean_observed"].value,
    )
    if len(held) < 2 or evidence.scored is None:
        return []
    least = BIAS * evidence.scored.outcome_spread()
    if not least > 0:
        return []
    errors = [bias.margin / Z for at in held if (bias := outcomes[at].bias)]
    borders = series.borders(errors, [outcomes[at].size for at in held], _overall(evidence, "bias"), ALPHA)
    found = [change for sign in (1, -1) for change in series.worsenings("bias", sign, borders, least, 0.0)]
    stops = [series.labels.index(change.during.last) + 1 for change in found]

    def since_the_last(change: LastingChange) -> LastingChange:
        """An earlier change to the other side is no part of the calm before this one."""
        assert change.before is not None
        since, start = (series.labels.index(each.first) for each in (change.before, change.during))
        since = max([since, *(stop for stop in stops if stop < start)])
        return change.model_copy(update={"before": series.stretch(since, start)})

    return list(map(since_the_last, found))


def of_disparity(evidence: Evidence, periods: list[Period]) -> Iterator[LastingChange]:
    ratios: dict[tuple[str, str], dict[str, Estimate]] = defaultdict(dict)
    for period in periods:
        for each in period.disparities:
            if each.level != each.reference and each.ratio.low is not None:
                ratios[each.column, each.level][period.label] = each.ratio
    overall = {
        (breakdown.columns[0], group.levels[0]): group.disparity
        for breakdown in evidence.results.single_groups()
        for group in breakdown.groups
    }
    for (column, level), held in ratios.items():
        sizes = [float(ratio.rows) for ratio in held.values()]
        series = _Series(list(held), np.array([ratio.value for ratio in held.values()]), np.array(sizes), {})
        whole = _shared_error(evidence, overall[column, level])
        borders = series.borders(list(map(_error, held.values())), sizes, whole, ALPHA / len(ratios))
        for change in series.worsenings("disparity", -1, borders, DISPARITY_FALL):
            if change.during.value < evidence.thresholds.disparity:
                yield change.model_copy(update={"subject": column, "level": level})


def of_drift(
    kind: Literal["score_drift", "input_drift"],
    subject: str,
    shifts: dict[int, PeriodShift],
    spans: list[tuple[int, int]],
    labels: list[str],
) -> Iterator[LastingChange]:
    values = np.array([shift.psi.value for shift in shifts.values()])
    rows = np.array([shift.psi.rows for shift in shifts.values()])
    series = _Series(
        [labels[at] for at in shifts], values, rows, {"noise": [s.noise for s in shifts.values()]}
    )
    for (start, stop), (until, _) in zip(spans, [*spans[1:], (len(values), 0)], strict=False):
        yield series.change(kind, 1, start, stop, until).model_copy(update={"subject": subject})


def in_order(found: list[LastingChange]) -> list[LastingChange]:
    def size(change: LastingChange) -> float:
        return abs(change.during.value - (change.before.value if change.before else 0.0))

    return sorted(found, key=lambda change: (get_args(ChangeKind).index(change.kind), -size(change)))
