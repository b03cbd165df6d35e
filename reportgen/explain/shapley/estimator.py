"""Model-agnostic SHAP: a row's values are its mean split against partners from the background."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from reportgen.common import progress
from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.explain.background import Background, at_shares
from reportgen.explain.route import Route
from reportgen.explain.rows import stacked
from reportgen.explain.shapley.splitters import EXACT, PERMUTATION, Game, Splitter
from reportgen.explain.shapley.values import IDLE, Positions, Values, column_treatment, from_replicates
from reportgen.stats import weighted

_MOST_CONTROL_PARTNERS = 8
_CONTROL_SHARE = 8  # refining the control may cost one part in this many of the work that it steadies


@dataclass(frozen=True)
class Effort:
    """Independent replicates for each row, each against so many partners; None is all the background."""

    splitter: Splitter
    replicates: int = 1
    partners: int | None = None


@dataclass(frozen=True, eq=False)
class Task:
    rows: Positions  # among those that the estimator was given
    effort: Effort
    rng: Generator


@dataclass(frozen=True, eq=False)
class _Draws:
    """Who meets whom. Each row has the same number of consecutive pairs."""

    effort: Effort
    rows: Positions
    partners: Positions
    costs: Floats
    rng: Generator


class Estimator:
    """Explains `rows` against a background.

    Where a row meets only some partners, each partner's own rough SHAP values are added to the split.
    They average to zero, so they bias nothing; they cancel what is special to that partner, and make
    every single draw add up to the row's margin less the base value.
    """

    def __init__(self, route: Route, rows: pd.DataFrame, background: Background) -> None:
        self._route = route
        self._game = Game(route, stacked([background.rows, rows]))
        self._weights = background.weights / background.weights.sum()
        self.n_background = len(background)
        self._by_margin = np.argsort(self._game.margins[: self.n_background, 0], kind="stable")
        self._base = weighted.mean(self._game.margins[: self.n_background], self._weights)
        self.predictions = 0

    def cost(self, splitter: Splitter, rows: Positions) -> float:
        """The mean predictions, and at least one, that one of these rows takes with one background row."""
        everyone = np.arange(self.n_background)
        players = self._game.players(
            np.repeat(rows + self.n_background, self.n_background), np.tile(everyone, len(rows))
        )
        return max(float(splitter.cost(players).mean()), 1.0)

    def run(self, tasks: list[Task], rng: Generator) -> list[Values]:
        """Values for each task. `rng` serves the control that they share."""
        work = [self._draw(task.rows + self.n_background, task.effort, task.rng) for task in tasks]
        steps = self._control_steps(work, rng)
        self.predictions = int(sum(draws.costs.sum() for draws in steps + work))
        with progress.step("Computing SHAP values", self.predictions) as advance:
            control = np.zeros((self.n_background, self._game.inputs, self._game.outputs))
            for draws in steps:
                rough = self._replicates(draws, control, advance)[0]
                control = rough - weighted.mean(rough, self._weights)
            return [self._values(draws.effort, self._replicates(draws, control, advance)) for draws in work]

    def _draw(self, rows: Positions, effort: Effort, rng: Generator) -> _Draws:
        units = len(rows) * effort.replicates
        if effort.partners is None:
            partners = np.tile(np.arange(self.n_background), units)
        else:
            # One partner from each stratum of the background's margins.
            shares = (np.arange(effort.partners) + rng.random((units, effort.partners))) / effort.partners
            partners = self._by_margin[at_shares(self._weights[self._by_margin], shares.ravel())]
        return self._pair(rows.repeat(len(partners) // len(rows)), partners, effort, rng)

    def _pair(self, rows: Positions, partners: Positions, effort: Effort, rng: Generator) -> _Draws:
        return _Draws(effort, rows, partners, effort.splitter.cost(self._game.players(rows, partners)), rng)

    def _control_steps(self, work: list[_Draws], rng: Generator) -> list[_Draws]:
        """Explain the background against its middle row, then, if that pays, against a few of its own."""
        if all(draws.effort.partners is None for draws in work):
            return []
        everyone = np.arange(self.n_background)
        middle = np.full(self.n_background, self._by_margin[self.n_background // 2])
        steps = [self._pair(everyone, middle, Effort(PERMUTATION, partners=1), rng)]
        # The first task alone decides, so that it does not depend on which others come with it.
        partners = min(_MOST_CONTROL_PARTNERS, len(work[0].rows) // (_CONTROL_SHARE * self.n_background))
        if partners > 1:
            steps.append(self._draw(everyone, Effort(PERMUTATION, partners=partners), rng))
        return steps

    def _replicates(self, draws: _Draws, control: Floats, advance: Advance) -> Floats:
        """(replicates, rows, inputs, outputs)"""
        game, effort = self._game, draws.effort
        each = effort.partners or self.n_background
        sums = np.zeros((len(draws.rows) // each, game.inputs, game.outputs))
        # A pair's result takes room even when it needs no prediction.
        load = np.cumsum(np.maximum(draws.costs, 8 * game.outputs)) // game.batch_rows
        starts = np.flatnonzero(np.diff(load, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(load)], strict=True):
            partners = draws.partners[start:stop]
            splits = effort.splitter.split(game, draws.rows[start:stop], partners, draws.rng, advance)
            if effort.partners is None:
                splits *= self._weights[partners, None, None]
            else:
                splits += control[partners]
                splits /= each
            units, firsts = np.unique(np.arange(start, stop) // each, return_index=True)
            sums[units] += np.add.reduceat(splits, firsts)
        return sums.reshape(-1, effort.replicates, game.inputs, game.outputs).swapaxes(0, 1)

    def _values(self, effort: Effort, replicates: Floats) -> Values:
        # A matrix product may round one row differently in two calls, which is no effect of any input.
        idle = np.abs(replicates).max(axis=(0, 1)) <= IDLE * np.abs(self._game.margins).max()
        replicates[:, :, idle] = 0.0
        is_exact = effort == Effort(EXACT)
        contributions, errors = (replicates[0], None) if is_exact else from_replicates(replicates)
        columns = column_treatment(self._route, "grouped")
        return Values(effort.splitter.method, contributions, self._base, errors, self.n_background, columns)
