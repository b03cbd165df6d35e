"""How well a score puts positive rows above negative ones: ROC AUC, average precision, KS and the curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.stats.intervals import Sandwich, difference, estimate, pick, size, total, unknown, wilson
from reportgen.audit.stats.scored import Scored
from reportgen.core.model import Floats
from reportgen.core.weighted import Weights
from reportgen.results import Curve, Estimate

RANKED = ("roc_auc", "average_precision", "ks")
CURVE_STEPS = 60  # thresholds taken from each class
BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Side:
    """The rows of one class, by ascending score."""

    rows: NDArray[np.int32]
    scores: Floats
    weights: Weights
    running: Floats | None  # the weight below each position
    whole: float

    @classmethod
    def of(cls, scored: Scored, inside: NDArray[np.bool_]) -> "Side":
        rows = np.flatnonzero(inside).astype(np.int32)
        rows = rows[np.argsort(scored.predicted[rows])]
        weights = pick(scored.weights, rows)
        running = None if weights is None else _running(weights)
        return cls(
            rows, scored.predicted[rows], weights, running, len(rows) if running is None else running[-1]
        )

    @property
    def size(self) -> float:
        return size(len(self.rows), self.weights)

    def below(self, marks: Floats, side: Literal["left", "right"] = "left") -> Floats:
        """The weight below each mark; with "right", at it too."""
        positions = np.searchsorted(self.scores, marks, side)
        return positions.astype(np.float64) if self.running is None else self.running[positions]

    def from_up(self, marks: Floats, side: Literal["left", "right"] = "left") -> Floats:
        below = self.below(marks, side)
        return np.subtract(self.whole, below, out=below)

    def beaten(self, marks: Floats) -> Floats:
        """The share of this class that each mark outranks, with ties counting half."""
        shares = np.empty(len(marks))
        for start in range(0, len(marks), BLOCK):
            part = slice(start, start + BLOCK)
            shares[part] = (self.below(marks[part]) + self.below(marks[part], "right")) / (2 * self.whole)
        return shares


@dataclass(frozen=True, eq=False)
class Ranking:
    """The `influence` arguments gain the figure's derivative by each row's weight, for its interval."""

    positives: Side
    negatives: Side

    @classmethod
    def of(cls, scored: Scored) -> "Ranking | None":
        """None unless both classes occur."""
        if scored.observed.all() or not scored.observed.any():
            return None
        return cls(Side.of(scored, scored.observed), Side.of(scored, ~scored.observed))

    @property
    def fewest(self) -> float:
        return min(self.positives.size, self.negatives.size)

    def roc_auc(self, influence: Floats) -> float:
        """Its influence is DeLong's placement values."""
        positives, negatives = self.positives, self.negatives
        wins = negatives.beaten(positives.scores)
        area = total(wins, positives.weights) / positives.whole
        wins -= area
        wins /= positives.whole
        np.add.at(influence, positives.rows, wins)
        losses = positives.beaten(negatives.scores)
        losses -= 1 - area
        losses /= -negatives.whole
        np.add.at(influence, negatives.rows, losses)
        return area

    def average_precision(self, influence: Floats) -> float:
        positives, negatives = self.positives, self.negatives
        precision = positives.from_up(positives.scores)
        pull = negatives.from_up(positives.scores)
        pull += precision
        precision /= pull
        average = total(precision, positives.weights) / positives.whole
        # A row moves the precision at every positive row that scores no higher than it.
        np.divide(1.0 if positives.weights is None else positives.weights, pull, out=pull)
        pull /= positives.whole
        for side, outcome in ((positives, 1), (negatives, 0)):
            moved = _running(pull * (outcome - precision))
            for start in range(0, len(side.rows), BLOCK):
                part = slice(start, start + BLOCK)
                influence[side.rows[part]] += moved[
                    np.searchsorted(positives.scores, side.scores[part], "right")
                ]
        precision -= average
        precision /= positives.whole
        np.add.at(influence, positives.rows, precision)
        return average

    def ks(self) -> Estimate:
        """The widest gap between the two classes' distributions, which lies just beside a positive row."""
        sides: tuple[Literal["left", "right"], ...] = ("left", "right")
        pairs = []
        for side in sides:
            for start in range(0, len(self.positives.rows), BLOCK):
                marks = self.positives.scores[start : start + BLOCK]
                first, second = (
                    part.below(marks, side) / part.whole for part in (self.positives, self.negatives)
                )
                widest = np.argmax(np.abs(first - second))
                pairs.append((float(first[widest]), float(second[widest])))
        a, b = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
        shares = [wilson(a, self.positives.size, 0), wilson(b, self.negatives.size, 0)]
        gap = difference(*(shares if a > b else shares[::-1]))
        rows = len(self.positives.rows) + len(self.negatives.rows)
        return estimate(abs(a - b), max(gap.low or 0.0, 0.0), min(gap.high or 0.0, 1.0), rows)

    def curves(self, output: str | None) -> tuple[Curve, Curve]:
        """ROC and precision-recall at a few thresholds. Every stored point lies on the full curve."""
        steps = np.linspace(0, 1, CURVE_STEPS) ** 2  # denser among the highest scores
        marks = np.unique(
            [
                side.scores[np.round((1 - steps) * (len(side.rows) - 1)).astype(np.intp)]
                for side in (self.positives, self.negatives)
            ]
        )
        # Where many rows tie, the curve has a corner on both sides of the threshold.
        tied = sum(
            np.searchsorted(side.scores, marks, "right") - np.searchsorted(side.scores, marks)
            for side in (self.positives, self.negatives)
        )
        corners = marks[np.asarray(tied) > 1]
        hits, alarms = (
            np.sort(np.concatenate([side.from_up(marks), side.from_up(corners, "right"), [0.0]]))
            for side in (self.positives, self.negatives)
        )
        hits, alarms = np.unique([hits, alarms], axis=1)
        recall = hits / self.positives.whole
        return (
            Curve(output=output, x=_stored(alarms / self.negatives.whole), y=_stored(recall)),
            Curve(output=output, x=_stored(recall[1:]), y=_stored(hits[1:] / (hits + alarms)[1:])),
        )


@dataclass(eq=False)
class MacroAverage:
    """The plain mean over the classes that occur. They share rows, so their influences add up."""

    values: dict[str, list[float]] = field(default_factory=dict)
    influences: dict[str, Floats] = field(default_factory=dict)
    fewest: float = math.inf

    def add(self, name: str, value: float, influence: Floats, fewest: float) -> None:
        self.values.setdefault(name, []).append(value)
        self.influences[name] = self.influences.get(name, 0.0) + influence
        self.fewest = min(self.fewest, fewest)

    def figures(self, scored: Scored, names: Sequence[str]) -> dict[str, Estimate]:
        figures = dict.fromkeys(names, unknown(len(scored)))
        for name, values in self.values.items():
            mean = Sandwich.of(
                sum(values) / len(values), self.influences.pop(name) / len(values), scored.weights
            )
            figures[name] = mean.bounded(self.fewest)
        return figures


def ranked_figures(
    scored: Scored, ranking: Ranking | None, names: Sequence[str], macro: MacroAverage | None = None
) -> dict[str, Estimate]:
    if ranking is None:
        return dict.fromkeys(names, unknown(len(scored)))
    figures = {"ks": ranking.ks()} if "ks" in names else {}
    for name, method in (("roc_auc", ranking.roc_auc), ("average_precision", ranking.average_precision)):
        if name in names:
            influence = np.zeros(len(scored))
            value = method(influence)
            if macro:
                macro.add(name, value, influence, ranking.fewest)
            figures[name] = Sandwich.of(value, influence, scored.weights).bounded(ranking.fewest)
    return figures


def _running(amounts: Floats) -> Floats:
    running = np.zeros(len(amounts) + 1)
    np.cumsum(amounts, out=running[1:])
    return running


def _stored(shares: Floats) -> list[float]:
    return [float(share) for share in np.round(shares, 6)]
