"""Performance, selection rates and disparity for each group, and for pairs of group columns crossed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.measures.calibration import yardstick
from reportgen.audit.measures.group_gaps import Gaps, GroupKey
from reportgen.audit.measures.partitions import Partition, cross, partitions
from reportgen.audit.measures.profile import class_shares, predicted_figures
from reportgen.audit.outcome import Selection
from reportgen.audit.stats import metrics
from reportgen.audit.stats.binning import members
from reportgen.audit.stats.intervals import proportion, quotient, share_and_trials, unknown
from reportgen.audit.stats.losses import Excess, Losses
from reportgen.audit.stats.scored import Scored
from reportgen.config import Config
from reportgen.core.arrays import Mask
from reportgen.core.table import Table
from reportgen.core.weighted import effective_rows, pick
from reportgen.results import Breakdown, Estimate, Group, Results

CROSSED = 4  # columns
_ON_REQUEST = ("average_precision", "ks", "log_loss")


@dataclass(frozen=True, eq=False)
class Grouping:
    table: Table
    results: Results
    config: Config
    selection: Selection | None
    scored: Scored | None
    labelled: Mask | slice
    losses: Losses | None

    def breakdowns(self) -> list[Breakdown]:
        """Each column in the config's order, then the crossings of the first few."""
        singles = partitions(self.table, self.config)
        crossable = [single for single in singles if single.codes.min() < single.codes.max()][:CROSSED]
        # Corrected apart, so that the many cells of crossings do not drown a gap in a single column.
        return self._family(singles) + self._family(cross(*pair) for pair in combinations(crossable, 2))

    def _family(self, partitions: Iterable[Partition]) -> list[Breakdown]:
        gaps = Gaps()
        drafts = [self._breakdown(parts, gaps) for parts in partitions]
        judged = gaps.judged()
        return [
            breakdown.model_copy(
                update={"groups": [group.model_copy(update=judged[key]) for key, group in groups.items()]}
            )
            for breakdown, groups in drafts
        ]

    def _breakdown(self, parts: Partition, gaps: Gaps) -> tuple[Breakdown, dict[GroupKey, Group]]:
        """The groups stay apart from their breakdown until their flags are known."""
        measured = {} if self.scored is None else self._measure(self.scored, parts, gaps)
        unmeasured = dict.fromkeys(self._names(), unknown(0))
        groups: dict[GroupKey, Group] = {}
        rates = {}
        by_code = dict(members(parts.codes[self.table.has_score]))
        for code, read in enumerate(np.bincount(parts.codes).tolist()):
            if not read:
                continue
            rows = by_code.get(code, np.zeros(0, np.intp))
            key: GroupKey = parts.names, code
            groups[key] = self._group(parts.levels[code], rows, read, measured.get(key, unmeasured))
            if self.selection and groups[key].sufficient:
                rates[key] = share_and_trials(self.selection.rows[rows], pick(self.table.weights, rows))
        reference = None
        if self.results.outcome.favourable is not None:
            reference = parts.reference or (
                groups[max(rates, key=rates.__getitem__)].levels if rates else None
            )
            base = next((key for key in rates if groups[key].levels == reference and rates[key][0]), None)
            if base:
                threshold = self.config.thresholds.disparity
                gaps.test_disparity(rates, base, threshold, declared=bool(parts.reference))
            groups = {
                key: _with_disparity(group, groups[base] if base else None) for key, group in groups.items()
            }
        breakdown = Breakdown(
            columns=list(parts.names),
            labels=[column.label for column in parts.columns],
            groups=[],
            reference=reference,
            reference_declared=bool(reference and parts.reference),
            selected_class=self.selection.label if self.selection else None,
            levels_left_out=parts.levels_left_out,
        )
        return breakdown, groups

    def _names(self) -> Collection[str]:
        if self.scored is None:
            return []
        asked = {check.metric for check in self.config.checks if check.scope == "worst_group"}
        # Ranking every class in every group would take longer than all the rest of the audit.
        costly = (*_ON_REQUEST, "roc_auc") if self.scored.task == "multiclass" else _ON_REQUEST
        return [
            name for name in metrics.applicable(self.scored, asked) if name in asked or name not in costly
        ]

    def _group(
        self, levels: list[str], rows: NDArray[np.intp], read: int, figures: dict[str, Estimate]
    ) -> Group:
        table, model = self.table, self.results.model
        weights = pick(table.weights, rows)
        sufficient = effective_rows(len(rows), weights) >= self.config.thresholds.group_rows
        unlabelled = {}
        if self.scored is None:
            unlabelled = predicted_figures(table, model, None, rows)
        if self.selection:
            unlabelled["selection_rate"] = proportion(self.selection.rows[rows], weights)
        figures = unlabelled | figures
        decision_shares = {}
        if not sufficient:
            figures = {name: unknown(figure.rows) for name, figure in figures.items()}
        elif model.task == "multiclass" and table.decisions is not None:
            decision_shares = class_shares(table.decisions[rows], weights, model)
        return Group(
            levels=levels,
            rows=len(rows),
            rows_unscored=read - len(rows),
            rows_unlabelled=0 if table.target is None else int(np.isnan(table.target[rows]).sum()),
            sufficient=sufficient,
            metrics=figures,
            decision_shares=decision_shares,
        )

    def _measure(self, scored: Scored, parts: Partition, gaps: Gaps) -> dict[GroupKey, dict[str, Estimate]]:
        """Each group's metrics, and tests of whether it fares worse than the other groups."""
        assert self.losses is not None
        names = self._names()
        measured, excesses, biases = {}, {}, {}
        for code, rows in members(parts.codes[self.table.has_score][self.labelled]):
            key: GroupKey = parts.names, code
            part = scored[rows]
            thin = metrics.too_thin(part, names, self.config.thresholds.group_rows)
            figures = metrics.measure(part, names)
            measured[key] = figures | {name: unknown(figures[name].rows) for name in thin}
            if len(thin) < len(names):
                if "bias" in names:
                    biases[key] = metrics.bias(part), part.amount()
                excesses[key] = Excess.of(self.losses[rows])
        gaps.test_losses(excesses)
        gaps.test_error_rates(measured)
        if biases:
            gaps.test_biases(biases, yardstick(scored))
        return measured


def _with_disparity(group: Group, reference: Group | None) -> Group:
    if reference is None or not group.sufficient:
        ratio = unknown(group.rows)
    elif group is reference:
        ratio = Estimate(value=1.0, rows=group.rows)
    else:
        ratio = quotient(group.metrics["selection_rate"], reference.metrics["selection_rate"])
    return group.model_copy(update={"disparity": ratio})
