"""The population stability index, and the chance that sampling would give it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reportgen.core.arrays import Floats
from reportgen.results import Estimate
from reportgen.stats.intervals import Z, ends, estimate

STABLE_ROWS = 500  # with fewer on either side, the index's whole interval must be within a limit
FEWEST_ROWS = 200  # with fewer, the bins are too coarse to show an absence of drift


@dataclass(frozen=True, eq=False)
class Indices:
    """One entry for each comparison."""

    values: Floats
    margins: Floats
    noise: Floats  # what sampling alone gives on average
    p_values: Floats

    @classmethod
    def of(cls, reference: Floats, current: Floats, reference_size: ArrayLike, size: ArrayLike) -> "Indices":
        """From shares, by comparison and bin. No share counts as less than half a row."""
        old, new = np.atleast_2d(reference, current)
        m, n = (np.reshape(each, (-1, 1)).astype(np.float64) for each in (reference_size, size))
        used, floor = old + new > 0, 0.5 / np.maximum(np.minimum(m, n), 1.0)
        before, after = np.maximum(old, floor), np.maximum(new, floor)
        log_ratio = np.log(after / before)

        def variance(held: Floats, slope: Floats, trials: Floats) -> Floats:
            weights = held * used / (held * used).sum(axis=1, keepdims=True)
            centred = slope - (slope * weights).sum(axis=1, keepdims=True)
            return np.asarray((centred**2 * weights / trials).sum(axis=1))

        spread = variance(after, log_ratio - before / after, n)
        spread += variance(before, -log_ratio - after / before, m)
        # The index overstates the surprise of a nearly empty bin, so the test is the likelihood ratio's.
        pooled, freedom = (m * old + n * new) / (m + n), used.sum(axis=1) - 1
        surprise = 2 * (m * special.rel_entr(old, pooled) + n * special.rel_entr(new, pooled)).sum(axis=1)
        return cls(
            values=((after - before) * log_ratio).sum(axis=1),
            margins=Z * np.sqrt(spread),
            noise=freedom * (1 / m + 1 / n)[:, 0],
            p_values=np.where(freedom, special.chdtrc(np.maximum(freedom, 1), np.maximum(surprise, 0)), 1.0),
        )

    def estimate(self, at: int, rows: int) -> Estimate:
        """Sampling inflates the index, so the interval reaches further down than up."""
        value, margin = self.values[at], self.margins[at]
        return estimate(value, max(value - self.noise[at] - margin, 0.0), value + margin, rows)


def can_rule_out(psi: Estimate, fewest_rows: float, limit: float) -> bool:
    """Whether an index within `limit` shows that drift is."""
    return fewest_rows >= STABLE_ROWS or (fewest_rows >= FEWEST_ROWS and ends(psi)[2] <= limit)
