"""How well a score puts positive rows above negative ones: ROC AUC, Gini, average precision and KS.

scikit-learn has the values, but not each row's influence on them, which the intervals need.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.common.metrics import METRICS, RankMetric
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich, difference, ends, estimate, unknown, wilson
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import Weights, pick, product, total
from reportgen.topics.performance.result import Curve

CURVE_STEPS = 60  # thresholds taken from each class


@dataclass(frozen=True, eq=False)
class Ranking:
    """The confusion at every distinct score, highest first.

    A row's influence is a metric's derivative by that row's weight. Where outcomes are amounts or counts,
    each row is a positive that weighs its outcome, and a negative that weighs its exposure.
    """

    positive: Mask
    ranks: NDArray[np.int32]  # each row's distinct score, 0 for the highest
    hits: Floats  # the weight of the positive rows above each rank, and last that of all
    alarms: Floats  # the same, of the negative rows
    sizes: tuple[float, float]  # the effective positive and negative rows
    amounts: tuple[Floats, Floats | None] | None = None  # a regression's outcomes and exposures

    @classmethod
    def of(cls, scored: Scored) -> "Ranking | None":
        """None unless both classes occur, or the amounts vary and none is negative."""
        if scored.task == "regression":
            return cls._of_amounts(scored)
        positive = scored.observed
        if positive.all() or not positive.any():
            return None
        ranks = _dense_ranks(scored.predicted)
        above, sizes = [], []
        for rows in (positive, ~positive):
            weights = pick(scored.weights, rows)
            above.append(np.cumsum(np.bincount(ranks[rows] + 1, weights, ranks.max() + 2), dtype=np.float64))
            sizes.append(scored.effective_rows(rows))
        return cls(positive, ranks, above[0], above[1], (sizes[0], sizes[1]))

    @classmethod
    def _of_amounts(cls, scored: Scored) -> "Ranking | None":
        observed, exposure, weights = scored.observed, scored.exposure, scored.weights
        rates = observed if exposure is None else observed / exposure
        if not 0 <= rates.min() < rates.max():
            return None
        ranks, positive = _dense_ranks(scored.predicted), observed > 0
        hits, alarms = (
            np.cumsum(np.bincount(ranks + 1, product(each, weights)), dtype=np.float64)
            for each in (observed, exposure)
        )
        sizes = scored.effective_rows(positive), scored.effective_rows()
        return cls(positive, ranks, hits, alarms, sizes, (observed, exposure))

    @classmethod
    def expected(cls, probabilities: Floats, weights: Weights) -> "Ranking | None":
        """If each row were p of a positive and 1 - p of a negative. It gives values, but no influences."""
        order = np.argsort(probabilities)[::-1]
        descending, held = probabilities[order], 1.0 if weights is None else weights[order]
        last = np.append(descending[1:] != descending[:-1], True)
        hits, alarms = (np.append(0, np.cumsum(part * held)[last]) for part in (descending, 1 - descending))
        if not (hits[-1] > 0 and alarms[-1] > 0):
            return None
        return cls(np.zeros(0, bool), np.zeros(0, np.int32), hits, alarms, (0.0, 0.0))

    def roc_auc(self) -> tuple[float, Floats]:
        """The value, and each row's influence: DeLong's placement values, in which a tie counts half."""
        hits, alarms = self.hits, self.alarms
        area = total(np.diff(alarms), hits[:-1] + hits[1:]) / (2 * hits[-1] * alarms[-1])
        if self.amounts:
            outcomes, exposure = self.amounts
            as_negative = (_share_above(hits, self.ranks) - area) / alarms[-1]
            as_positive = (1 - _share_above(alarms, self.ranks) - area) / hits[-1]
            return area, as_positive * outcomes + as_negative * (1.0 if exposure is None else exposure)
        influence = np.empty(len(self.ranks))
        influence[self.positive] = (1 - _share_above(alarms, self.ranks[self.positive]) - area) / hits[-1]
        influence[~self.positive] = (_share_above(hits, self.ranks[~self.positive]) - area) / alarms[-1]
        return area, influence

    def gini(self) -> tuple[float, Floats]:
        """The value, and each row's influence. For amounts, it is not divided by the best possible."""
        area, influence = self.roc_auc()
        influence *= 2
        return 2 * area - 1, influence

    def average_precision(self) -> tuple[float, Floats]:
        """The value, and each row's influence."""
        hits, alarms = self.hits, self.alarms
        pull = hits[1:] + alarms[1:]
        precision = hits[1:] / pull
        average = total(precision, np.diff(hits)) / hits[-1]
        np.divide(np.diff(hits), pull, out=pull)
        influence = np.empty(len(self.ranks))
        # A row moves the precision at every positive row that scores no higher than it.
        influence[~self.positive] = -_from_here_down(pull * precision)[self.ranks[~self.positive]]
        pull *= 1 - precision
        ranks = self.ranks[self.positive]
        influence[self.positive] = _from_here_down(pull)[ranks] + precision[ranks] - average
        influence /= hits[-1]
        return average, influence

    def one_sided_ks(self) -> float:
        """With its sign, so that a ranking turned upside down does not count as a good one."""
        return float((self.hits / self.hits[-1] - self.alarms / self.alarms[-1]).max())

    def ks(self, scored: Scored) -> Estimate:
        """The largest difference between the two classes' distributions."""
        recall, fallout = self.hits / self.hits[-1], self.alarms / self.alarms[-1]
        widest = np.argmax(np.abs(recall - fallout))
        a, b = float(recall[widest]), float(fallout[widest])
        if scored.entities is not None:
            above = self.ranks < widest
            influence = np.where(self.positive, (above - a) / self.hits[-1], (b - above) / self.alarms[-1])
            sandwich = Sandwich.of(abs(a - b), influence, scored.weights, scored.entities)
            value, low, high = ends(sandwich.bounded(min(self.sizes)))
            # The largest of many differences is too large, by about this much (cube-root asymptotics).
            excess = sum(1 / size for size in self.sizes) ** (2 / 3) / 3
            return estimate(value, max(low - excess, 0.0), high, len(self.ranks))
        shares = [wilson(a, self.sizes[0], 0), wilson(b, self.sizes[1], 0)]
        between = difference(*(shares if a > b else shares[::-1]))
        return estimate(
            abs(a - b), max(between.low or 0.0, 0.0), min(between.high or 0.0, 1.0), len(self.ranks)
        )

    def curves(self, output: str | None) -> tuple[Curve, Curve]:
        """ROC and precision-recall at a few thresholds. Every stored point lies on the full curve."""
        steps = np.linspace(0, 1, CURVE_STEPS) ** 2  # denser among the highest scores
        marks: NDArray[Any] = np.union1d(
            *(
                np.quantile(self.ranks[rows], steps, method="nearest")
                for rows in (self.positive, ~self.positive)
            )
        )
        # Where rows tie, the curve has a corner on both sides of the threshold.
        corners = marks[np.bincount(self.ranks)[marks] > 1]
        points = np.unique(np.concatenate([[0], marks + 1, corners]))
        hits, alarms = self.hits[points], self.alarms[points]
        rates = hits / self.hits[-1], alarms / self.alarms[-1], hits[1:] / (hits + alarms)[1:]
        recall, fallout, precision = (rate.round(6).tolist() for rate in rates)
        return Curve(output=output, x=fallout, y=recall), Curve(output=output, x=recall[1:], y=precision)


@dataclass(frozen=True)
class Ranked:
    overall: dict[str, Estimate]  # for multiclass, plain means over the classes that occur
    per_output: list[dict[str, Estimate]]
    curves: list[tuple[Curve, Curve]]


def rank(scored: Scored, names: Collection[str], outputs: Sequence[str | None] = ()) -> Ranked:
    """Those of `names` that are ranked, from one sort of each output. With `outputs`, the curves too."""
    metrics = [metric for name in names if isinstance(metric := METRICS[name], RankMetric)]
    undefined = {metric.name: unknown(len(scored)) for metric in metrics}
    per_output, curves, fewest = [], [], math.inf
    values: defaultdict[str, list[float]] = defaultdict(list)
    influences: dict[str, Floats] = {}  # the classes share rows, so their influences add up

    def with_interval(name: str, value: float, influence: Floats, fewest: float) -> Estimate:
        sandwich = Sandwich.of(value, influence, scored.weights, scored.entities)
        return sandwich.bounded(fewest, *METRICS[name].bounds)

    for position, one in enumerate(scored.per_output()):
        per_output.append(measured := dict(undefined))
        if not metrics or (ranking := Ranking.of(one)) is None:
            continue
        fewest = min(fewest, *ranking.sizes)
        if outputs and scored.task != "regression":
            curves.append(ranking.curves(outputs[position]))
        for metric in metrics:
            name = metric.name
            if metric.own_interval:
                measured[name] = metric.own_interval(ranking, one)
                continue
            if name == "gini" and (area := measured.get("roc_auc")) and area.value is not None:
                gini, low, high = (2 * end - 1 for end in ends(area))  # spares a second pass over the rows
                measured[name] = estimate(gini, low, high, area.rows)
                continue
            value, influence = metric.compute(ranking)
            if scored.task == "multiclass":
                values[name].append(value)
                influences[name] = influences.get(name, 0.0) + influence
            measured[name] = with_interval(name, value, influence, min(ranking.sizes))
            del influence  # at ten million rows, these arrays set the card's peak memory
        del ranking
    means = {
        name: with_interval(name, float(np.mean(each)), influences[name] / len(each), fewest)
        for name, each in values.items()
    }
    return Ranked(undefined | means if scored.task == "multiclass" else per_output[0], per_output, curves)


def _dense_ranks(scores: Floats) -> NDArray[np.int32]:
    """0 for the highest score. np.unique's inverse takes twice the memory."""
    order = np.argsort(scores)[::-1]
    descending = scores[order]
    ranks = np.zeros(len(scores), dtype=np.int32)
    ranks[order[1:]] = np.cumsum(descending[1:] != descending[:-1], dtype=np.int32)
    return ranks


def _share_above(weight_above: Floats, ranks: NDArray[np.int32]) -> Floats:
    return np.asarray((weight_above[ranks] + weight_above[ranks + 1]) / (2 * weight_above[-1]))


def _from_here_down(amounts: Floats) -> Floats:
    """Running sums from the last, in place."""
    np.cumsum(amounts[::-1], out=amounts[::-1])
    return amounts
