"""Rows without a score or an outcome, and how far they could move a metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.partitions import Partition
from reportgen.audit.predictions import Selection
from reportgen.common import wording
from reportgen.common.metrics import outcome_metrics
from reportgen.core.arrays import Mask
from reportgen.core.table import Scores, Table
from reportgen.results import ModelInfo
from reportgen.stats.bins import members
from reportgen.stats.extremes import PartlyKnown
from reportgen.stats.scored import score
from reportgen.topics.groups.result import Breakdown, Group


@dataclass(frozen=True)
class Lacking:
    """The rows that a metric leaves out."""

    unscored: int
    unlabelled: int  # of those that have a score
    undated: int = 0  # they may belong to the period that is judged
    ungraded: int = 0  # or to the grade

    def __len__(self) -> int:
        return self.unscored + self.unlabelled + self.undated + self.ungraded

    def __str__(self) -> str:
        """
        >>> str(Lacking(1, 0)), str(Lacking(2, 3))
        ('1 row without a score', '5 rows without a score or an outcome')
        """
        kinds = {
            "a score": self.unscored,
            "an outcome": self.unlabelled,
            "a date": self.undated,
            "a grade": self.ungraded,
        }
        absent = [what for what, rows in kinds.items() if rows]
        return f"{wording.count(len(self))} without {' or '.join(absent)}"


@dataclass(frozen=True, eq=False)
class IncompleteRows:
    """Every row that was read, where some lack a score or an outcome."""

    known: PartlyKnown
    has_target: bool
    selected: Mask | None  # given the favourable outcome; False for a row without a score
    groups: dict[tuple[str, str], NDArray[np.intp]]  # the rows, by column and level
    awaited: Mask  # their outcomes are not in yet, so no metric that needs one misses them

    def of_group(self, breakdown: Breakdown, group: Group) -> "IncompleteRows":
        return self[self.groups[breakdown.columns[0], group.levels[0]]]

    def __getitem__(self, rows: NDArray[Any]) -> "IncompleteRows":
        selected = None if self.selected is None else self.selected[rows]
        return replace(self, known=self.known[rows], selected=selected, awaited=self.awaited[rows])

    def _needs_outcome(self, metric: str) -> bool:
        return self.has_target and metric in outcome_metrics()

    def _bearing_on(self, metric: str) -> PartlyKnown:
        return self.known[~self.awaited] if self._needs_outcome(metric) and self.awaited.any() else self.known

    def lacking(self, metric: str) -> Lacking:
        known = self._bearing_on(metric)
        unlabelled = int((known.has_score & ~known.has_outcome).sum()) if self._needs_outcome(metric) else 0
        return Lacking(int((~known.has_score).sum()), unlabelled)

    def extremes(self, metric: str) -> tuple[float, float]:
        if metric != "selection_rate":
            return self._bearing_on(metric).extremes(metric)
        assert self.selected is not None
        scored = self.known.scored
        return scored.mean(self.selected), scored.mean(self.selected | ~self.known.has_score)

    def disparity(
        self, breakdown: Breakdown, group: Group
    ) -> tuple[Lacking, Callable[[], tuple[float, float]]]:
        """The rows that bear on the group's ratio, and its extremes."""
        rivals = [
            other
            for other in breakdown.groups
            if other is not group
            and (other.levels == breakdown.reference if breakdown.reference_declared else other.sufficient)
        ]

        def extremes() -> tuple[float, float]:
            own = np.array(self.of_group(breakdown, group).extremes("selection_rate"))
            rates = [self.of_group(breakdown, other).extremes("selection_rate") for other in rivals]
            best = np.max([(0.0, 0.0), *rates], axis=0)[::-1]
            low, high = own / (best if breakdown.reference_declared else np.maximum(best, own))
            return low, high

        return Lacking(sum(each.rows_unscored for each in (group, *rivals)), 0), extremes


def incomplete_rows(
    table: Table, model: ModelInfo, selection: Selection | None, partitions: list[Partition]
) -> IncompleteRows | None:
    """None if every row is complete."""
    target = table.dataset.target
    if table.has_score.all() and (target is None or (~np.isnan(target) | table.dataset.awaited).all()):
        return None
    return every_row(table, model, selection, partitions)


def every_row(
    table: Table, model: ModelInfo, selection: Selection | None, partitions: list[Partition]
) -> IncompleteRows:
    dataset = table.dataset
    target = np.full(len(dataset), np.nan) if dataset.target is None else dataset.target
    has_outcome = ~np.isnan(target)

    def padded(values: NDArray[Any]) -> NDArray[Any]:
        whole = np.zeros((len(dataset), *values.shape[1:]), values.dtype)
        whole[table.has_score] = values
        return whole

    decisions = None if table.decisions is None else padded(table.decisions)
    scores = Scores(np.ones(len(dataset), bool), padded(table.predictions), decisions)
    scored = score(Table.of(replace(dataset, target=np.nan_to_num(target)), scores), model, slice(None))
    assert scored is not None
    return IncompleteRows(
        known=PartlyKnown.of(scored, table.has_score, has_outcome),
        has_target=dataset.target is not None and not dataset.awaited.all(),
        awaited=dataset.awaited,
        selected=None if selection is None else padded(selection.rows),
        groups={
            (parts.names[0], parts.levels[code][0]): rows
            for parts in partitions
            for code, rows in members(parts.codes)
        },
    )
