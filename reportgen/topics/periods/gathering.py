"""What the checks by period share."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import IncompleteRows, every_row
from reportgen.audit.readings import Reading
from reportgen.core.periods import NO_DATE
from reportgen.stats.bins import members

COMPLETE = "Complete those rows, or set `incomplete_rows: ignore` on the check"


@dataclass
class Gathered:
    """One check's readings, and the places that gave none."""

    readings: list[Reading] = field(default_factory=list)
    thin: list[str] = field(default_factory=list)  # "in 2026-03 (12 rows)"
    incomplete: list[str] = field(default_factory=list)  # periods that `incomplete_rows: ignore` leaves out


def rows_by_period(evidence: Evidence) -> dict[int, NDArray[np.intp]]:
    """Positions in the data set, also for NO_DATE."""
    codes = evidence.table.dataset.period_codes
    assert codes is not None
    return {NO_DATE: np.zeros(0, np.intp)} | {code - 1: rows for code, rows in members(codes + 1)}


def all_rows(evidence: Evidence) -> IncompleteRows:
    return evidence.incomplete or every_row(evidence.table, evidence.results.model, evidence.selection, [])
