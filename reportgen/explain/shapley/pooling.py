"""Which contributions may show only as one sum, so that no redacted value follows from them.

A redacted input's contribution gives back its value, and so does the prediction less all the others.
Each rule here plays a reader who knows every explained row, and tries to place a row by its figures.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from reportgen import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.core.bins import Binning, as_numbers, is_ordered
from reportgen.explain.redaction import decimals_for

_QUARTERS, _LEVELS = 4, 50
_FEWEST_ROWS = 20
_TELLING_GAP = 1.5
# How much of the way from chance to certainty a guess of a row's level, or quarter, may get.
_COVERED, _WORKED_OUT = 0.5, 0.8
_CANDIDATES = 12
_CROWD, _MOST_OF_CROWD, _CHANCE = 10, 7, 0.005


@dataclass(frozen=True)
class Pool:
    """Inputs are given by position."""

    telling: frozenset[int] = frozenset()  # the redacted ones, and those whose contributions vary with them
    inputs: frozenset[int] = frozenset()  # those, and enough others to blur their sum
    decimals: int | None = None  # of a case's figures
    exposed: frozenset[int] = frozenset()  # cases whose sum would still give a value away


@dataclass(frozen=True, eq=False)
class _Secret:
    """A redacted input over the rows."""

    codes: NDArray[np.int16]  # its level, or its quarter
    is_exact: Mask  # by code: it stands for one value
    output: int  # that it moves most
    contributions: Floats  # to that output

    @classmethod
    def of(cls, column: pd.Series, contributions: Floats) -> "_Secret":
        binning = Binning.fit(column, most=_QUARTERS if is_ordered(column) else _LEVELS)
        is_exact = np.array([bin.kind in ("level", "missing") for bin in binning.bins])
        output = int(contributions.std(axis=0).argmax())
        return cls(binning.codes(column), is_exact, output, contributions[:, output])

    def estimate(self, sums: Floats) -> Floats:
        """The contributions, as well as the sums of all outputs give them."""
        centred = sums - sums.mean(axis=0)
        slopes = np.linalg.lstsq(centred, self.contributions, rcond=None)[0]
        # Not a matrix product, whose rounding could part rows with equal sums.
        return np.asarray((centred * slopes).sum(axis=1))

    def guessed(self, sums: Floats) -> float:
        """How well the row with the next sum gives a row's code: 0 by chance, 1 always. The best code's."""
        codes = self.codes[np.argsort(self.estimate(sums), kind="stable")]
        rows = np.bincount(codes)
        runs = np.bincount(codes[1:][codes[1:] == codes[:-1]], minlength=len(rows))
        judged = (rows >= limits.SMALLEST_SHOWN) & (rows < len(codes))
        chance = rows[judged] / len(codes)
        return float(((runs[judged] / (rows[judged] - 1) - chance) / (1 - chance)).max(initial=0.0))

    def stands_out(self, sums: Floats, row: int, others: int) -> bool:
        """Whether a row is far out among the first `others`, or those with a like sum share its value."""
        estimate, code = self.estimate(sums), self.codes[row]
        ascending, inset = np.sort(self.contributions[:others]), limits.SMALLEST_SHOWN
        beyond = max(
            ascending[inset - 1] - self.contributions[row], self.contributions[row] - ascending[-inset]
        )
        if beyond > (sums[:, self.output] - self.contributions)[:others].std():
            return True
        crowd = np.argsort(np.abs(estimate[:others] - estimate[row]), kind="stable")[:_CROWD]
        alike, share = int((self.codes[crowd] == code).sum()), (self.codes[:others] == code).mean()
        return bool(
            self.is_exact[code] and alike >= _MOST_OF_CROWD and bdtrc(alike - 1, _CROWD, share) < _CHANCE
        )


def pool(rows: pd.DataFrame, contributions: Floats, cases: int, redacted: list[int]) -> Pool:
    """`contributions` is (rows, inputs, outputs). The last `cases` rows are the sample cases."""
    everything, others = frozenset(range(rows.shape[1])), len(rows) - cases
    decimals, all_cases = decimals_for(contributions.sum(axis=1)), frozenset(range(cases))
    if others < _FEWEST_ROWS:
        return Pool(everything, everything, decimals, all_cases)
    secrets = [_Secret.of(rows.iloc[:, i], contributions[:, i]) for i in redacted]
    moved = np.array([secret.codes for secret in secrets])
    telling = frozenset(redacted) | {
        i
        for i in everything.difference(redacted)
        if _varies_with(rows.iloc[:, i], contributions[:, i], moved, 10.0**-decimals)
    }

    def sums(inputs: frozenset[int]) -> Floats:
        return np.asarray(contributions[:, sorted(inputs)].sum(axis=1).round(decimals))

    def guessed(inputs: frozenset[int]) -> float:
        shown = sums(inputs)
        return max(secret.guessed(shown) for secret in secrets)

    pooled = telling if guessed(everything) <= _COVERED else everything
    by_size = np.argsort(-contributions.std(axis=0).sum(axis=1), kind="stable").tolist()
    while pooled != everything and guessed(pooled) > _COVERED:
        # The weakest input that is enough; failing that the strongest, and look again.
        free = [i for i in by_size if i not in pooled][:_CANDIDATES]
        pooled |= {next((i for i in reversed(free) if guessed(pooled | {i}) <= _COVERED), free[0])}
    if guessed(pooled) > _WORKED_OUT:
        return Pool(telling, pooled, decimals, all_cases)
    shown = sums(pooled)
    exposed = (c for c in all_cases if any(each.stands_out(shown, others + c, others) for each in secrets))
    return Pool(telling, pooled, decimals, frozenset(exposed))


def _varies_with(column: pd.Series, contributions: Floats, secrets: NDArray[np.int16], step: float) -> bool:
    """Whether rows alike in this input get less alike contributions where they differ in a redacted one."""
    values = as_numbers(column) if is_ordered(column) else pd.factorize(column)[0]
    order = np.argsort(values, kind="stable")
    are_alike = np.full(len(order) - 1, True) if is_ordered(column) else np.diff(values[order]) == 0
    gaps = np.abs(np.diff(contributions[order], axis=0)).max(axis=1)[are_alike]
    differ = np.diff(secrets[:, order], axis=1)[:, are_alike] != 0
    apart, together = ((side * gaps).sum(axis=1) / side.sum(axis=1).clip(1) for side in (differ, ~differ))
    return bool((apart > _TELLING_GAP * together + step / 10).any())
