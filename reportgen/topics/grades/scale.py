"""Which grades there are, in what order, and which one each row has."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.audit.evidence import Evidence
from reportgen.audit.grading import CutScale, cut_scale, event_class
from reportgen.audit.level_order import natural_key
from reportgen.core.table import Table
from reportgen.stats.bins import NO_BIN, Codes

_SORTS_BY_NAME = re.compile(r"[^\W\d]?[\d.]*")  # 7, B and B2, but not AA or BB+


@dataclass(frozen=True, eq=False)
class Scale:
    """From the best grade to the worst, followed by any that the author did not list."""

    names: list[str]
    listed: int
    rates: list[float] | None  # of those listed
    ordered_by: Literal["author", "cuts", "names", "scores"]
    cuts: CutScale | None = None

    def codes(self, table: Table) -> Codes | None:
        """For each row of its data set, or NO_BIN. None for a reference that lacks the column."""
        if self.cuts:
            codes = np.full(len(table.dataset), NO_BIN, np.int16)
            codes[table.has_score] = self.cuts.grade(table.predictions[:, 0])
            return codes
        grades = table.dataset.grades
        return None if grades is None else np.asarray(grades.set_categories(self.names).codes, np.int16)


def find_scale(evidence: Evidence) -> Scale:
    results, stated = evidence.results, evidence.config.grades
    assert stated
    if cuts := cut_scale(evidence.config, results.model, results.outcome):
        return Scale(cuts.names, len(cuts.names), cuts.rates, "cuts", cuts)
    columns = [table.dataset.grades for table in (evidence.table, evidence.reference) if table]
    held = {name for each in columns if each is not None for name in each.unique().dropna()}
    by_name = sorted(held, key=lambda name: (natural_key(name), name))
    if listed := stated.names:
        others = [name for name in by_name if name not in listed]
        return Scale([*listed, *others], len(listed), stated.master_scale, "author")
    return _ordered(by_name, evidence)


def _ordered(by_name: list[str], evidence: Evidence) -> Scale:
    """Names may give the order, but not its direction: on some scales 1 is the worst grade."""
    table, results = evidence.table, evidence.results
    rises = event_class(results.model, results.outcome) == results.model.outputs[0]
    risk = pd.Series(table.predictions[:, 0] * (1 if rises else -1))
    grades = pd.Series(table.grades).cat.set_categories(by_name)
    if all(map(_SORTS_BY_NAME.fullmatch, by_name)):
        known = grades.notna()
        falls = known.sum() > 1 and np.cov(grades.cat.codes[known], risk[known])[0, 1] < 0
        return Scale(by_name[::-1] if falls else by_name, len(by_name), None, "names")
    means = risk.groupby(grades, observed=False).mean().sort_values(kind="stable")
    return Scale(means.index.tolist(), int(means.count()), None, "scores")
