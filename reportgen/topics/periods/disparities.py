"""Each group's disparity in each period."""

from collections import defaultdict

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.partitions import Partition
from reportgen.common import limits
from reportgen.core.arrays import Floats, Mask
from reportgen.results import Estimate
from reportgen.stats.bins import members
from reportgen.stats.intervals import proportion, quotient
from reportgen.stats.weighted import effective_sizes, pick
from reportgen.topics.periods.drift import Positions
from reportgen.topics.periods.result import PeriodDisparity


def disparities(evidence: Evidence, rows_of: dict[int, Positions]) -> dict[int, list[PeriodDisparity]]:
    """For the periods of `rows_of`, against the whole table's reference group."""
    table, selection = evidence.table, evidence.selection
    found: dict[int, list[PeriodDisparity]] = defaultdict(list)
    for parts, breakdown in zip(evidence.disclosure.singles, evidence.results.single_groups(), strict=True):
        if selection is None or breakdown.reference not in parts.levels or breakdown.follows_score:
            continue
        base, codes = parts.levels.index(breakdown.reference), parts.codes[table.has_score]
        shown = _shown(evidence, parts, list(rows_of))
        for period, rows in rows_of.items():
            if not shown[period, base]:
                continue
            rates = {
                code: proportion(
                    selection.rows[own := rows[among]],
                    pick(table.weights, own),
                    entities=pick(table.entities, own),
                )
                for code, among in members(codes[rows])
                if shown[period, code]
            }
            found[period] += [
                PeriodDisparity(
                    column=parts.names[0],
                    level=parts.levels[code][0],
                    reference=parts.levels[base][0],
                    ratio=Estimate(value=1.0, rows=rate.rows)
                    if code == base
                    else quotient(rate, rates[base]),
                )
                for code, rate in rates.items()
                if rates[base].value
            ]
    return found


def _shown(evidence: Evidence, parts: Partition, periods: list[int]) -> Mask:
    """By period and group. The last row is that of the rows without a date."""
    table, groups = evidence.table, len(parts.levels)
    assert table.periods is not None and table.period_codes is not None
    length = len(table.periods) + 1
    cells = table.period_codes.astype(np.intp) % length * groups + parts.codes[table.has_score]
    sizes = effective_sizes(cells, table.weights, table.entities, length * groups).reshape(length, groups)
    shown = np.zeros(sizes.shape, bool)
    shown[np.ix_(periods, evidence.disclosure.with_decisions[parts])] = True
    shown &= sizes >= evidence.thresholds.group_rows
    while _hide_more(shown, sizes) | _hide_more(shown.T, sizes.T):
        pass
    return shown


def _hide_more(shown: Mask, sizes: Floats) -> bool:
    """Where a line's total less its shown cells is a few rows, hide the smallest. True if any was."""
    rest = (sizes * ~shown).sum(axis=1)
    lines = np.flatnonzero((rest > 0) & (rest < limits.SMALLEST_SHOWN) & shown.any(axis=1))
    shown[lines, np.where(shown, sizes, np.inf)[lines].argmin(axis=1)] = False
    return bool(len(lines))
