"""The difference between two models on the same rows. Its error is that of the rows' differing influences."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.common.metrics import RankMetric, RowMetric, outcome_metrics
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.intervals import Sandwich, ends, estimate, unknown
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import Clusters, Weights, effective_rows, total, total_weight

_NUDGE = 1e-6
_FOLDS = 100


class Measured(NamedTuple):
    value: float  # NaN if it is undefined
    influence: Floats | None = None  # its derivative by each row's weight, if that is known
    among: Mask | None = None  # the rows that a share is taken over, if not all


class Paired(NamedTuple):
    first: float | None
    second: float | None
    difference: Estimate  # the second minus the first


def differences(first: Scored, second: Scored, names: Collection[str]) -> dict[str, Paired]:
    """Of two models' predictions for the same rows, in the same order."""
    found, records = {}, outcome_metrics()
    ranked = [metric for name in names if isinstance(metric := records[name], RankMetric)]
    by_rank = [_ranked(scored, ranked) for scored in (first, second)]
    for name in names:
        metric = records[name]
        if isinstance(metric, RowMetric):
            a, b = _traced(first, metric), _traced(second, metric)
        else:
            a, b = (each.pop(name) for each in by_rank)
        if math.isfinite(b.value - a.value) and (a.influence is None or b.influence is None):
            found[name] = Paired(a.value, b.value, _by_jackknife(first, second, name, b.value - a.value))
        else:
            found[name] = _paired(a, b, first.weights, first.entities, is_share=metric.is_share)
    return found


def shares(first: Mask, second: Mask, weights: Weights, entities: Clusters) -> Paired:
    return _paired(_ratio(first, weights), _ratio(second, weights), weights, entities, is_share=True)


def _paired(a: Measured, b: Measured, weights: Weights, entities: Clusters, *, is_share: bool) -> Paired:
    first, second = (float(each.value) if math.isfinite(each.value) else None for each in (a, b))
    if first is None or second is None or a.influence is None or b.influence is None:
        return Paired(first, second, unknown(0))
    sandwich = Sandwich.of(second - first, b.influence - a.influence, weights, entities)
    if not is_share:
        return Paired(first, second, sandwich.symmetric())
    # Where no decision differs, the next rows' still may. As if one did, each way (Bonett and Price).
    among = slice(None) if a.among is None else a.among
    cases = effective_rows(len(a.influence[among]), None if weights is None else weights[among])
    if sandwich.error < (least := math.sqrt(2) / (cases + 2)):
        sandwich = replace(sandwich, error=least, freedom=max(cases, 1.0))
    return Paired(first, second, sandwich.symmetric(-1.0, 1.0))


def _ratio(values: NDArray[Any], weights: Weights, per: NDArray[Any] | None = None) -> Measured:
    whole = total_weight(len(values), weights) if per is None else total(per, weights)
    if whole <= 0:
        return Measured(math.nan)
    value = total(values, weights) / whole
    return Measured(value, (values - (value if per is None else value * per)) / whole)


def _mean_of(parts: list[Measured]) -> Measured:
    """Over the classes, which share their rows."""
    if len(parts) < 2:
        return parts[0] if parts else Measured(math.nan)
    influences = [part.influence for part in parts if part.influence is not None]
    influence = np.mean(influences, axis=0) if len(influences) == len(parts) else None
    return Measured(float(np.mean([part.value for part in parts])), influence)


def _ranked(scored: Scored, wanted: list[RankMetric]) -> dict[str, Measured]:
    parts: dict[str, list[Measured]] = {metric.name: [] for metric in wanted}
    for ranking in filter(None, map(Ranking.of, scored.per_output() if wanted else ())):
        for metric in wanted:
            value, influence = metric.compute(ranking)
            parts[metric.name].append(Measured(value, _of_ks(ranking) if metric.name == "ks" else influence))
    return {name: _mean_of(each) for name, each in parts.items()}


def _of_ks(ranking: Ranking) -> Floats:
    """Each row's influence, with the cut held where the classes lie furthest apart."""
    recall, fallout = ranking.hits / ranking.hits[-1], ranking.alarms / ranking.alarms[-1]
    above = ranking.ranks < (cut := np.argmax(recall - fallout))
    as_positive, as_negative = above - recall[cut], fallout[cut] - above
    return np.asarray(
        np.where(ranking.positive, as_positive / ranking.hits[-1], as_negative / ranking.alarms[-1])
    )


@dataclass(frozen=True, eq=False)
class _Tracing(Scored):
    """Rows that note each mean which a metric's record takes of them. So no formula is written twice."""

    means: list[Measured] = field(default_factory=list)
    stretch: float = 1.0

    def _noted(self, mean: Measured) -> Sandwich:
        self.means.append(mean)
        return Sandwich(mean.value * self.stretch, 0.0, 1.0, len(self))

    def average(self, values: NDArray[Any], per: Floats | None = None) -> Sandwich:
        return self._noted(_ratio(values, self.weights, per))

    def fitted(self, value: float, influence: Floats) -> Sandwich:
        return self._noted(Measured(value, influence))

    def _share(self, hits: Mask, among: Mask | None) -> Measured:
        return _ratio(hits if among is None else hits & among, self.weights, among)._replace(among=among)

    def share(self, hits: Mask, among: Mask | None = None) -> Estimate:
        return self._noted(self._share(hits, among)).symmetric()

    def hit_rate(self, by: NDArray[np.int16]) -> Estimate:
        if self.task == "binary":
            return super().hit_rate(by)
        right, never = self.decided == self.observed, Measured(0.0, np.zeros(len(self)))
        rates = [self._share(right, by == each) for each in np.flatnonzero(self.class_shares(self.observed))]
        return self._noted(
            _mean_of([never if math.isnan(rate.value) else rate for rate in rates])
        ).symmetric()

    def estimate_mean_prediction(self) -> Estimate:
        return self.average(self.expected(), self.exposure).symmetric()


def _traced(scored: Scored, metric: RowMetric) -> Measured:
    """For a function of one mean, the mean's influences times the function's slope."""
    rows = _Tracing(**vars(scored))
    value = ends(metric.compute(rows))[0]
    if len(rows.means) != 1 or (mean := rows.means[0]).influence is None or not math.isfinite(value):
        return Measured(value)
    slope = 1.0
    if mean.value:
        nudged = ends(metric.compute(_Tracing(**vars(scored), stretch=1 + _NUDGE)))[0]
        slope = (nudged - value) / (mean.value * _NUDGE)
        # Equal influences must cancel exactly, as they do for the many metrics that are the mean itself.
        slope = round(slope) if math.isclose(abs(slope), 1, rel_tol=1e-7) else slope
    return Measured(value, slope * mean.influence, mean.among)


def _by_jackknife(first: Scored, second: Scored, name: str, value: float) -> Estimate:
    """For a record of any other form: leave out a fold of the rows or entities at a time."""
    units = (
        np.arange(len(first)) if first.entities is None else np.unique(first.entities, return_inverse=True)[1]
    )
    if (folds := min(_FOLDS, int(units.max()) + 1)) < 2:
        return estimate(value, math.nan, math.nan, len(first))
    of: Callable[[Scored], float] = lambda rows: ends(metrics.measure(rows, [name])[name])[0]  # noqa: E731
    without = [of(second[kept]) - of(first[kept]) for kept in (units % folds != n for n in range(folds))]
    return Sandwich(value, math.sqrt((folds - 1) * np.var(without)), folds - 1, len(first)).symmetric()
