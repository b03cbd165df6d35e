"""Splitting the change in the mean prediction between two sets of rows among the inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse

from reportgen.core.arrays import Floats
from reportgen.core.dataset import Entities
from reportgen.core.model import Link, respond
from reportgen.explain.background import at_shares, systematic_sample
from reportgen.explain.shapley.values import IDLE, Positions, Values
from reportgen.stats import weighted

_ROUNDS = 8  # of pairing
_SWEEPS = 4  # each cuts what a row's effect still holds of its partners' to about a tenth


@dataclass(frozen=True, eq=False)
class Side:
    """All rows of one set, of which some are explained."""

    predictions: Floats  # (rows, outputs)
    shares: Floats  # each row's part in the mean; they add up to 1
    units: Entities  # equal for rows that belong together, on both sides
    explained: Positions
    weights: Floats  # the part that each explained row stands for; they add up to 1

    @classmethod
    def sampled(cls, predictions: Floats, mass: Floats, units: Entities, most: int) -> "Side":
        """Half of the draws go by distance from the mean, so a few extreme rows cannot move it unseen."""
        shares = mass / mass.sum()
        if len(shares) <= most:
            return cls(predictions, shares, units, np.arange(len(shares)), shares)
        distance = np.abs(predictions - weighted.mean(predictions, shares)).sum(axis=1)
        favour = 1 + distance / (weighted.mean(distance, shares) or 1.0)
        explained, draws = np.unique(systematic_sample(shares * favour, most), return_counts=True)
        weights = draws / favour[explained]
        return cls(predictions, shares, units, explained, weights / weights.sum())

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(weighted.mean(self.predictions, self.shares))

    @cached_property
    def effective_size(self) -> float:
        """Of all rows."""
        return weighted.effective_rows(len(self.shares), self.shares, self.units)

    @property
    def effective_rows(self) -> float:
        """Of those explained."""
        return weighted.effective_rows(len(self.explained), self.weights, self.units[self.explained])


@dataclass(frozen=True, eq=False)
class Split:
    parts: Floats  # (inputs, outputs); they add up to the change over all rows
    errors: Floats  # their standard errors
    total_errors: Floats  # (outputs,), of the change itself


def split_change(
    link: Link, sides: tuple[Side, Side], values: tuple[Values, Values], rng: Generator
) -> Split:
    """From the first side to the second, on the scale of the predictions. `values` share one base value."""
    if link == "identity":
        effects = values[0].contributions, values[1].contributions
    else:
        effects = _through_link(link, sides, values, rng)
    by_output = [
        _over_all_rows(sides, [each[..., output] for each in effects], output)
        for output in range(len(values[0].base))
    ]
    parts, errors, total_errors = (np.stack(each, axis=-1) for each in zip(*by_output, strict=True))
    rounding = 100 * IDLE * max(np.abs(side.mean).max() for side in sides)
    return Split(np.where(np.abs(parts) > rounding, parts, 0.0), errors, total_errors)


def _through_link(
    link: Link, sides: tuple[Side, Side], values: tuple[Values, Values], rng: Generator
) -> tuple[Floats, Floats]:
    """Each row's effects on the prediction, whose means differ by the mean split of pairs of rows."""
    shape = values[0].contributions.shape[1:]
    sums = [np.zeros((len(each), shape[0] * shape[1])) for each in values]
    met = sparse.csr_array((len(values[0]), len(values[1])))
    for _ in range(_ROUNDS):
        first, second, mass = _pairs(sides[0].weights, sides[1].weights, rng)
        steps = values[1].contributions[second] - values[0].contributions[first]
        gains = _gains(link, values[0].totals[first], steps, rng).reshape(len(mass), -1)
        mass /= _ROUNDS
        for total, rows in zip(sums, (first, second), strict=True):
            total += sparse.csr_array((mass, (rows, np.arange(len(mass)))), (len(total), len(mass))) @ gains
        met += sparse.csr_array((mass, (first, second)), met.shape)
    # Fit gain = after - before. A row's plain mean gain would count its partners' variance again.
    before = np.zeros_like(sums[0])
    held = [np.maximum(met.sum(axis=axis), np.finfo(float).tiny)[:, None] for axis in (1, 0)]
    for _ in range(_SWEEPS):
        after = (sums[1] + met.T @ before) / held[1]
        before = (met @ after - sums[0]) / held[0]
    return before.reshape(-1, *shape), after.reshape(-1, *shape)


def _pairs(first: Floats, second: Floats, rng: Generator) -> tuple[Positions, Positions, Floats]:
    """Random pairs and their weights, in which every row has just its own weight in all."""
    one, other = rng.permutation(len(first)), rng.permutation(len(second))
    edges = np.unique(np.concatenate([[0.0], first[one].cumsum(), second[other].cumsum()]).round(14))
    middles = (edges[1:] + edges[:-1]) / 2
    return one[at_shares(first[one], middles)], other[at_shares(second[other], middles)], np.diff(edges)


def _gains(link: Link, start: Floats, steps: Floats, rng: Generator) -> Floats:
    """What each input's step in the margin adds to the prediction, along a random order and its reverse."""
    order = np.argsort(rng.random(steps.shape[:2]), axis=1)[..., None]
    taken = np.take_along_axis(steps, order, axis=1).cumsum(axis=1)
    taken = np.concatenate([np.zeros_like(taken[:, :1]), taken], axis=1)
    lead = respond(link, start[:, None] + taken) - respond(link, start[:, None] + taken[:, -1:] - taken)
    gains = np.empty_like(steps)
    np.put_along_axis(gains, order, np.diff(lead, axis=1) / 2, axis=1)
    return gains


def _over_all_rows(
    sides: tuple[Side, Side], effects: list[Floats], output: int
) -> tuple[Floats, Floats, Floats]:
    """The regression estimator, on predictions that are known for every row, with its sandwich error."""
    units = max(int(side.units.max()) for side in sides) + 1
    parts, slopes, known, residuals = np.zeros(effects[0].shape[1]), [], [], []
    for sign, side, own in zip((-1, 1), sides, effects, strict=True):
        offsets = side.predictions[:, output] - side.mean[output]
        missed = weighted.mean(offsets[side.explained], side.weights)
        mean = weighted.mean(own, side.weights)
        centred, along = own - mean, offsets[side.explained] - missed
        covariance = weighted.mean(centred * along[:, None], side.weights)
        varies = np.ptp(along) > IDLE * abs(side.mean[output]) and covariance.sum() > 0
        slope = covariance / covariance.sum() if varies else np.zeros(len(mean))
        parts += sign * (mean - slope * missed)
        slopes.append(slope)
        known.append(sign * np.bincount(side.units, side.shares * offsets, units))
        residuals.append(sign * side.weights[:, None] * (centred - along[:, None] * slope))
    by_unit = (
        pd.DataFrame(np.concatenate(residuals))
        .groupby(np.concatenate([side.units[side.explained] for side in sides]))
        .sum()
    )
    # Units without an explained row act through their predictions alone, so they need no row for each input.
    slope, influence, seen = np.array(slopes), np.array(known), by_unit.index.to_numpy()
    variance = np.square(by_unit.to_numpy() + np.einsum("su,si->ui", influence[:, seen], slope)).sum(axis=0)
    unseen = np.delete(influence, seen, axis=1)
    variance += np.einsum("si,st,ti->i", slope, np.einsum("su,tu->st", unseen, unseen), slope)
    variance += _unseen_spread(sides, effects)
    of_total = np.square(influence.sum(axis=0)).sum()
    of_total += _unseen_spread(sides, [side.predictions[side.explained, output] for side in sides])
    return parts, np.sqrt(np.maximum(variance, 0.0)), np.sqrt(of_total)


def _unseen_spread(sides: tuple[Side, Side], effects: list[Floats]) -> Floats:
    """Variance to add: a small side may lack an input's rare values by chance, and so look steady."""
    spreads = [
        weighted.mean(np.square(own - weighted.mean(own, side.weights)), side.weights)
        for side, own in zip(sides, effects, strict=True)
    ]
    small = int(sides[1].effective_size <= sides[0].effective_size)
    return np.asarray(np.maximum(spreads[1 - small] - spreads[small], 0.0) / sides[small].effective_size)
