"""How far the inputs and the score have moved from the reference, and how many rows the two share."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from reportgen import limits
from reportgen.audit.stats.binning import binned
from reportgen.audit.stats.intervals import Z, ends, estimate
from reportgen.audit.stats.significance import holm
from reportgen.config.checks import Thresholds
from reportgen.core.arrays import Floats
from reportgen.core.bin_labels import level_labels
from reportgen.core.bins import NO_BIN, Binning, is_ordered
from reportgen.core.table import Table
from reportgen.core.weighted import effective_rows, shares
from reportgen.results import Drift, Estimate, Shift

BINS = 10
LEVELS = 30
LEVEL_ROWS = 50_000  # of each side, to choose the levels that get a bin; every row is then counted
STABLE_ROWS = 500  # with fewer on either side, the index's whole interval must be within a limit
FEWEST_ROWS = 200  # with fewer, the bins are too coarse to show an absence of drift
NEW_LEVELS_NAMED = 10


def psi(
    reference: Floats, current: Floats, reference_size: float, current_size: float, rows: int
) -> Estimate:
    """The population stability index of two sets of shares. No share counts as less than half a row."""
    floor = 0.5 / max(min(reference_size, current_size), 1.0)
    before, after = np.maximum(reference, floor), np.maximum(current, floor)
    log_ratio = np.log(after / before)
    value = float(((after - before) * log_ratio).sum())
    variance = sum(
        np.average((slope - np.average(slope, weights=held)) ** 2, weights=held) / trials
        for held, slope, trials in (
            (after, log_ratio - before / after, current_size),
            (before, -log_ratio - after / before, reference_size),
        )
    )
    # Sampling inflates the index, so the interval reaches further down than up.
    noise = (len(before) - 1) * (1 / reference_size + 1 / current_size)
    margin = Z * math.sqrt(variance)
    return estimate(value, max(value - noise - margin, 0.0), value + margin, rows)


@dataclass(frozen=True)
class _Measured:
    shift: Shift
    p_values: dict[str, float]  # by flag


class DriftMeter:
    """Shown each input in turn, it keeps only the shares of its bins."""

    def __init__(self, table: Table, reference: Table, thresholds: Thresholds) -> None:
        self.table, self.reference, self.thresholds = table, reference, thresholds
        self._sizes = (
            effective_rows(len(reference), reference.weights),
            effective_rows(len(table), table.weights),
        )
        self._inputs: list[_Measured] = []

    def add(self, feature: str, column: pd.Series) -> None:
        before = self.reference.column(feature)
        measured = self._measure(before, column)
        update: dict[str, Any] = {"feature": feature}
        if not is_ordered(column):
            levels, rows, measured.p_values["new_levels"] = self._new_levels(before, column)
            update |= {"new_levels": levels, "new_level_rows": rows}
        if column.hasnans and not before.hasnans:
            update["new_gap_rows"] = gaps = int(column.isna().sum())
            measured.p_values["new_gaps"] = self._p_concentrated(gaps, 0)
        self._inputs.append(replace(measured, shift=measured.shift.model_copy(update=update)))

    def finish(
        self, outputs: list[str | None], importance: dict[str, float], *, out_of_sample: bool
    ) -> Drift:
        inputs = [
            shift.model_copy(update={"importance_share": importance.get(str(shift.feature))})
            for shift in self._judge(self._inputs)
        ]
        pairs = zip(self.reference.predictions.T, self.table.predictions.T, strict=True)
        judged = self._judge(
            [self._measure(*(pd.Series(side, copy=False) for side in pair)) for pair in pairs]
        )
        # A model's scores on its own training rows differ from those on any other rows.
        withheld = {} if out_of_sample else {"status": "not_judged", "flags": []}
        overlapping, by_chance = overlap(self.table, self.reference)
        return Drift(
            inputs=sorted(inputs, key=lambda shift: -(shift.importance_share or 0.0)),
            scores=[
                shift.model_copy(update={"output": output, **withheld})
                for output, shift in zip(outputs, judged, strict=True)
            ],
            reference_out_of_sample=out_of_sample,
            overlapping_rows=overlapping,
            chance_overlap=by_chance,
            fewest_rows=min(self._sizes),
        )

    def _measure(self, before: pd.Series, after: pd.Series) -> _Measured:
        scale = sum(1 / side for side in self._sizes)
        if not is_ordered(before):
            # Each bin adds `scale` to the index by chance alone.
            binning = self._shared_levels(before, after, most=int(np.clip(0.04 / scale, BINS, LEVELS)))
            old_codes, new_codes = binning.codes(before), binning.codes(after)
            for codes in (old_codes, new_codes):
                codes[codes == NO_BIN] = binning.position("other")
        else:
            binning, old_codes = binned(
                before, self.reference.weights, most=BINS, smallest=self._smallest(len(before))
            )
            binning = binning.including("missing", "unseen")
            new_codes = binning.codes(after)
        old = shares(old_codes, self.reference.weights, len(binning.bins))
        new = shares(new_codes, self.table.weights, len(binning.bins))
        used = np.flatnonzero(old + new)
        index, freedom = psi(old[used], new[used], *self._sizes, rows=len(after)), len(used) - 1
        shift = Shift(
            feature=None,
            psi=index,
            noise=freedom * scale,
            status="insufficient",
            bins=[binning.bins[code] for code in used],
            reference_shares=old[used].tolist(),
            shares=new[used].tolist(),
        )
        # The index overstates the surprise of a nearly empty bin, so the test is the likelihood ratio's.
        pooled = np.average([old, new], axis=0, weights=self._sizes)
        surprise = 2 * sum(
            n * special.rel_entr(side, pooled).sum() for n, side in zip(self._sizes, (old, new), strict=True)
        )
        return _Measured(
            shift, {"shifted": float(special.chdtrc(freedom, max(surprise, 0.0))) if freedom else 1.0}
        )

    def _smallest(self, rows: int) -> int:
        """The fewest of so many rows that a bin must hold, to expect five on the smaller side."""
        return max(math.ceil(5 * rows / min(self._sizes)), limits.SMALLEST_SHOWN)

    def _shared_levels(self, before: pd.Series, after: pd.Series, most: int) -> Binning:
        """Chosen on both sides: levels that lead in the reference by luck would all seem to have fallen."""
        heads = [side.iloc[:LEVEL_ROWS].astype("category") for side in (before, after)]
        weights = [
            np.ones(len(head)) if table.weights is None else table.weights[:LEVEL_ROWS]
            for head, table in zip(heads, (self.reference, self.table), strict=True)
        ]
        levels = heads[0].cat.categories.union(heads[1].cat.categories, sort=False)
        both = pd.concat([head.cat.set_categories(levels) for head in heads])
        binning = Binning.fit(both, np.concatenate(weights), most=most, smallest=self._smallest(len(both)))
        return binning.including("other", "missing")

    def _new_levels(self, before: pd.Series, after: pd.Series) -> tuple[list[str], int, float]:
        """The commonest new levels, the rows of all, and the chance of so many."""
        old, new = before.value_counts(sort=False), after.value_counts(sort=False)
        new = new[~new.index.isin(old.index[old > 0])].sort_values(ascending=False, kind="stable")
        named = new.index[new >= limits.SMALLEST_SHOWN][:NEW_LEVELS_NAMED].tolist()
        # Levels seen once tell how often the next row brings a new one (Good and Turing).
        expected = (old == 1).sum() + 2 * math.sqrt(2 * (old == 2).sum())
        return (
            level_labels(named),
            int(new.sum()),
            self._p_concentrated(int(new.sum()), 1.5 * float(expected)),
        )

    def _p_concentrated(self, here: int, there: float) -> float:
        """The chance that so many of some rare rows fall in the data, and so few in the reference."""
        share = len(self.table) / (len(self.table) + len(self.reference))
        return float(special.betainc(here, there + 1, share)) if here else 1.0

    def _judge(self, measured: list[_Measured]) -> list[Shift]:
        significant = iter(holm([p_value for each in measured for p_value in each.p_values.values()]))
        judged = []
        for each in measured:
            flags = [flag for flag in each.p_values if next(significant)]
            status = self._status(each.shift, is_clear="shifted" in flags)
            judged.append(each.shift.model_copy(update={"flags": flags, "status": status}))
        return judged

    def _status(self, shift: Shift, *, is_clear: bool) -> str:
        value, fewest = shift.psi.value or 0.0, min(self._sizes)
        if value < self.thresholds.drift:
            return "stable" if can_rule_out(shift, self.thresholds.drift, fewest) else "insufficient"
        if not is_clear or fewest < self.thresholds.group_rows:
            return "insufficient"
        return "large" if value >= self.thresholds.large_drift else "moderate"


def can_rule_out(shift: Shift, limit: float, fewest: float) -> bool:
    """Whether an index within `limit` shows that drift is, with `fewest` effective rows on a side."""
    return fewest >= STABLE_ROWS or (fewest >= FEWEST_ROWS and ends(shift.psi)[2] <= limit)


def overlap(table: Table, reference: Table) -> tuple[int, float]:
    """Rows whose inputs also occur in the reference, and the share that would by coincidence.

    A fresh row matches the reference as often as a row of the reference matches the rest of it.
    """
    known = pd.Series(reference.fingerprints)
    return int(pd.Series(table.fingerprints).isin(known).sum()), float(known.duplicated(keep=False).mean())
