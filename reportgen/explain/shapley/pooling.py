"""Which contributions may show only as one sum, so that no redacted value follows from them.

A redacted input's contribution gives back its value, and so does the prediction less all the others.
Each rule here plays a reader who knows every explained row, and tries to place a row by its numbers.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from reportgen.common import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.explain.redaction import decimals_for
from reportgen.stats.bins import Binning, as_numbers, is_ordered

_QUARTERS, _LEVELS = 4, 50
_FEWEST_ROWS = 20
_TELLING_RATIO = 1.5
# How much of the way from chance to certainty a guess of a row's level, or quarter, may get.
_COVERED, _WORKED_OUT = 0.5, 0.8
_CANDIDATES = 12
_CROWD, _MOST_OF_CROWD, _CHANCE = 10, 7, 0.005


@dataclass(frozen=True)
class Pool:
    """Inputs are given by position."""

    telling: frozenset[int] = frozenset()  # the redacted ones, and those whose contributions vary with them
    inputs: frozenset[int] = frozenset()  # those, and enough others to blur their sum
    decimals: int | None = None  # of a case's numbers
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

    def guessed(self, sums: Floats) -> float:
        """How well the row with the next sum gives a row's code: 0 by chance, 1 always. The best code's."""
        rows, best = np.bincount(self.codes), 0.0
        for code in np.flatnonzero((rows >= limits.SMALLEST_SHOWN) & (rows < len(self.codes))):
            holds = self.codes == code
            holds = holds[np.argsort(_estimate(holds * 1.0, sums), kind="stable")]
            hits, chance = (holds[1:] & holds[:-1]).sum() / (rows[code] - 1), holds.mean()
            best = max(best, float((hits - chance) / (1 - chance)))
        return best

    def stands_out(self, sums: Floats, row: int, others: int) -> bool:
        """Whether a row is far out among the first `others`, or those with a like sum share its value."""
        code = self.codes[row]
        estimate = _estimate((self.codes == code) * 1.0, sums)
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


def _estimate(wanted: Floats, sums: Floats) -> Floats:
    """The blend of the outputs' sums that comes nearest to `wanted`."""
    if sums.shape[1] == 1:
        return sums[:, 0]
    centred = sums - sums.mean(axis=0)
    # Not a matrix product, whose rounding could part rows with equal sums.
    return np.asarray((centred * np.linalg.lstsq(centred, wanted, rcond=None)[0]).sum(axis=1))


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
    sizes = contributions.std(axis=0).sum(axis=1)
    by_size = np.argsort(-sizes, kind="stable").tolist()
    while pooled != everything and (len(pooled) < 2 or guessed(pooled) > _COVERED):
        # The weakest input that is enough; failing that the strongest, and look again.
        free = [i for i in by_size if i not in pooled][:_CANDIDATES]
        enough = (i for i in reversed(free) if sizes[i] and guessed(pooled | {i}) <= _COVERED)
        pooled |= {next(enough, free[0])}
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
    differences = np.abs(np.diff(contributions[order], axis=0)).max(axis=1)[are_alike]
    differ = np.diff(secrets[:, order], axis=1)[:, are_alike] != 0
    apart, together = (
        (side * differences).sum(axis=1) / side.sum(axis=1).clip(1) for side in (differ, ~differ)
    )
    return bool((apart > _TELLING_RATIO * together + step / 10).any())
