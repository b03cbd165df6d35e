"""A check's disparity ratios in one period.

The card's ratios keep one reference group through all periods. A check takes the group that is most favoured
in the period, unless one is declared, or it would miss a reversal.
"""

from functools import partial

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import Lacking
from reportgen.audit.partitions import Partition
from reportgen.audit.readings import Reading, with_left_out
from reportgen.common import wording
from reportgen.common.names import fold
from reportgen.config import CheckConfig
from reportgen.core.arrays import Floats
from reportgen.core.periods import NO_DATE
from reportgen.results import Estimate
from reportgen.stats.bins import members
from reportgen.stats.intervals import proportion, quotient
from reportgen.stats.weighted import effective_rows, pick
from reportgen.topics.groups.result import Breakdown
from reportgen.topics.periods.gathering import COMPLETE, Gathered, all_rows, rows_by_period
from reportgen.topics.periods.result import Period


def read_disparity(
    check: CheckConfig, period: Period, code: int, evidence: Evidence, found: Gathered
) -> None:
    if period.rows < evidence.thresholds.group_rows:
        found.thin.append(f"in {period.label} ({wording.count(period.rows)})")
        return
    for parts, breakdown in zip(evidence.disclosure.singles, evidence.results.single_groups(), strict=True):
        if check.group is None or fold(check.group) == fold(breakdown.columns[0]):
            _Groups(period, code, parts, breakdown, evidence).read(check, found)


class _Groups:
    """Those of one column in one period."""

    def __init__(
        self, period: Period, code: int, parts: Partition, breakdown: Breakdown, evidence: Evidence
    ) -> None:
        self.period, self.parts, self.breakdown, self.evidence = period, parts, breakdown, evidence
        own, self.undated = (evidence.once(rows_by_period)[each] for each in (code, NO_DATE))
        self.rows = {group: own[among] for group, among in members(parts.codes[own])}
        selected = evidence.once(all_rows).selected
        assert selected is not None
        self.selected, self.has_score = selected, evidence.table.has_score
        self.unscored = {group: int((~self.has_score[rows]).sum()) for group, rows in self.rows.items()}
        self.rates: dict[int, Estimate] = {}  # of the groups that are large enough
        dataset = evidence.table.dataset
        for group, rows in self.rows.items():
            scored = rows[self.has_score[rows]]
            weights, entities = pick(dataset.weights, scored), pick(dataset.entities, scored)
            if (
                len(scored)
                and effective_rows(len(scored), weights, entities) >= evidence.thresholds.group_rows
            ):
                self.rates[group] = proportion(selected[scored], weights, entities=entities)

    def read(self, check: CheckConfig, found: Gathered) -> None:
        breakdown, label, when = self.breakdown, self.breakdown.labels[0], f"in {self.period.label}"
        if breakdown.levels_left_out:
            reason = f"{label} has too many levels, so {breakdown.levels_left_out:,} were pooled"
            found.readings.append(Reading.unknown(f"{reason}. Use a coarser column"))
        for group in sorted(self.rows.keys() - self.rates.keys()):
            rows, lacking = len(self.rows[group]), Lacking(self.unscored[group], 0)
            where = f"{when} where {self._name(group)}"
            if (
                rows >= self.evidence.thresholds.group_rows > rows - len(lacking)
                and check.incomplete_rows == "error"
            ):
                reason = f"the group {where} has {lacking}, and too few others. {COMPLETE}"
                found.readings.append(Reading.unknown(reason))
            else:
                found.thin.append(f"{where} ({wording.count(rows)})")
        rivals = list(self.rates)
        if breakdown.reference_declared:
            rivals = [group for group in rivals if self.parts.levels[group] == breakdown.reference]
        if len(self.rates) < 2 or not rivals:
            found.thin.append(f"{when} to compare the groups of {label}")
            return
        base = max(rivals, key=lambda group: self.rates[group].value or 0.0)
        if not self.rates[base].value:
            reason = f"{when} the reference group of {label} never gets the favourable outcome"
            found.readings.append(Reading.unknown(reason))
            return
        for group in self.rates:
            reading = self._reading(check, group, base, [each for each in rivals if each != group])
            # The most favoured group's ratio is 1, unless rows that are left out could make it another's.
            if group != base or (reading.left_out and not breakdown.reference_declared):
                found.readings.append(reading)

    def _name(self, group: int) -> str:
        level = self.evidence.names.of_label(self.breakdown.columns[0], self.parts.levels[group][0])
        return f"{self.breakdown.labels[0]} is {level}"

    def _reading(self, check: CheckConfig, group: int, base: int, rivals: list[int]) -> Reading:
        column, label, rate = self.breakdown.columns[0], self.period.label, self.rates[group]
        shown = {each.level for each in self.period.disparities if each.column == column}
        reading = Reading(
            Estimate(value=1.0, rows=rate.rows) if group == base else quotient(rate, self.rates[base]),
            f" in {label} where {self._name(group)}",
            subject=column,
            group=f"{self.breakdown.labels[0]} is {self.parts.levels[group][0]}",
            period=label,
            is_withheld=not {self.parts.levels[each][0] for each in (group, base)} <= shown,
        )
        bearing = [group, *rivals]
        undated = int(np.isin(self.parts.codes[self.undated], bearing).sum())
        lacking = Lacking(sum(self.unscored[each] for each in bearing), 0, undated)
        return with_left_out(check, reading, lacking, partial(self._extremes, group, rivals))

    def _extremes(self, group: int, rivals: list[int]) -> tuple[float, float]:
        own = self._rate_range(group)
        best = np.max([np.zeros(2), *map(self._rate_range, rivals)], axis=0)[::-1]
        low, high = own / (best if self.breakdown.reference_declared else np.maximum(best, own))
        return low, high

    def _rate_range(self, group: int) -> Floats:
        """A row without a date counts only where that moves the rate the way in question."""
        maybe, ends = self.undated[self.parts.codes[self.undated] == group], []
        for unknown in (False, True):
            more = maybe[np.where(self.has_score[maybe], self.selected[maybe], unknown) == unknown]
            rows = np.concatenate([self.rows[group], more])
            hits = np.where(self.has_score[rows], self.selected[rows], unknown)
            ends.append(np.average(hits, weights=pick(self.evidence.table.dataset.weights, rows)))
        return np.array(ends)
