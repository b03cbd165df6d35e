"""Performance, selection rates and disparity for each group, and for pairs of group columns crossed."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.partitions import Partition
from reportgen.audit.predictions import class_shares, prediction_metrics
from reportgen.audit.rules import Meter, Update
from reportgen.common.metrics import outcome_metrics
from reportgen.common.names import fold
from reportgen.common.threads import mapping
from reportgen.core.arrays import Floats
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.bins import Codes, members
from reportgen.stats.intervals import Sandwich, quotient, share_and_trials, unknown
from reportgen.stats.losses import Excess, Losses, row_losses
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import effective_rows, pick
from reportgen.topics.groups.differences import DifferenceTests, GroupKey
from reportgen.topics.groups.result import Breakdown, Group
from reportgen.topics.groups.weak_spots import Search

_SOLE_INPUT = 0.95  # of the importance


class _Figures(NamedTuple):
    values: dict[str, Estimate]
    bias: tuple[Sandwich, float] | None  # with the amount that it rests on
    excess: Excess | None


class GroupMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self.table, self.results, self.config = evidence.table, evidence.results, evidence.config
        self.scored, self.selection = evidence.scored, evidence.selection
        self.disclosure = evidence.disclosure
        search = (
            Search(self.scored, evidence)
            if self.scored and self.scored.has_losses and self.table.features
            else None
        )
        self._search = search if search and search.has_enough_rows else None

    def add(self, column: Column) -> None:
        if self._search:
            self._search.add(column.name, column.labelled)

    def finish(self) -> Update:
        weak_spots = self._search.finish(self._losses) if self._search else None
        # Corrected apart, so that the many cells of crossings do not drown a difference in a single column.
        groups = self._family(self.disclosure.singles) + self._family(self.disclosure.crossings)
        return {"groups": groups, "weak_spots": weak_spots}

    @cached_property
    def _losses(self) -> Losses:
        assert self.scored is not None
        return row_losses(self.scored)

    def _family(self, partitions: list[Partition]) -> list[Breakdown]:
        tests = DifferenceTests()
        drafts = [self._breakdown(parts, tests) for parts in partitions]
        judged = tests.judged()
        return [
            breakdown.model_copy(
                update={"groups": [group.model_copy(update=judged[key]) for key, group in groups.items()]}
            )
            for breakdown, groups in drafts
        ]

    def _breakdown(self, parts: Partition, tests: DifferenceTests) -> tuple[Breakdown, dict[GroupKey, Group]]:
        """The groups stay apart from their breakdown until their flags are known."""
        table = self.table
        follows_score = not self._score_bands.isdisjoint(parts.names)
        measured, withheld = ({}, {}) if self.scored is None else self._measure(self.scored, parts, tests)
        if not follows_score:
            tests.test_error_rates(measured)
        groups: dict[GroupKey, Group] = {}
        rates = {}
        scored_rows = dict(members(parts.codes[table.has_score]))
        for code in np.flatnonzero(np.bincount(parts.codes)).tolist():
            key: GroupKey = parts.names, code
            rows = scored_rows.get(code, np.zeros(0, np.intp))
            groups[key] = self._group(parts, code, rows, measured.get(key), withheld.get(key, []))
            if self.selection and code in self.disclosure.with_decisions[parts]:
                weights, entities = pick(table.weights, rows), pick(table.entities, rows)
                rates[key] = share_and_trials(self.selection.rows[rows], weights, entities)
        reference = None
        if self.results.outcome.favourable is not None and self.selection:
            reference = parts.reference or (
                groups[max(rates, key=rates.__getitem__)].levels if rates else None
            )
            base = next((key for key in rates if groups[key].levels == reference and rates[key][0]), None)
            if base and not follows_score:
                threshold = self.config.thresholds.disparity
                tests.test_disparity(rates, base, threshold, declared=bool(parts.reference))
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
            ordered=parts.in_order > 0,
            follows_score=follows_score,
            checked=[
                check.metric
                for check in self.config.checks
                if check.scope == "worst_group" and len(parts.names) == 1
                if fold(check.group or parts.names[0]) == fold(parts.names[0])
            ],
        )
        return breakdown, groups

    @cached_property
    def _score_bands(self) -> set[str]:
        """Columns such as a rating grade, which were cut from the model's own score."""
        shares = self.results.importance_shares().values()
        # The score of a model with one input is that input, and bands of it are groups of people.
        if (
            self.results.model.task == "multiclass"
            or max(shares, default=0.0 if self.results.model.column else 1.0) > _SOLE_INPUT
        ):
            return set()
        table, inputs = self.table, {feature.name for feature in self.table.features}
        return {
            parts.names[0]
            for parts in self.disclosure.singles
            if parts.names[0] not in inputs
            and _are_bands(parts.codes[table.has_score], table.predictions[:, 0])
        }

    def _names(self) -> Collection[str]:
        if self.scored is None:
            return []
        asked = {check.metric for check in self.config.checks if check.scope == "worst_group"}
        slow = {name for name, metric in outcome_metrics().items() if self.scored.task in metric.slow_for}
        return [name for name in metrics.applicable(self.scored, asked) if name in asked or name not in slow]

    def _group(
        self,
        parts: Partition,
        code: int,
        rows: NDArray[np.intp],
        measured: dict[str, Estimate] | None,
        withheld: list[str],
    ) -> Group:
        table, model, held = self.table, self.results.model, parts.codes == code
        weights = pick(table.weights, rows)
        size = effective_rows(len(rows), weights, pick(table.entities, rows))
        sufficient = size >= self.config.thresholds.group_rows
        is_shown = code in self.disclosure.with_decisions[parts]
        unlabelled = 0 if table.target is None else int(np.isnan(table.target[rows]).sum())
        awaited = int(table.awaited[rows].sum())
        values = prediction_metrics(table, model, self.selection, rows)
        if self.scored is not None:
            values.pop("mean_prediction", None)  # it stands beside the mean outcome, so on the same rows
        if not is_shown:
            withheld = [*values, *withheld] if sufficient else []
            values = dict.fromkeys(values, unknown(len(rows)))
        # A hidden rate's own rows would tell how many had the outcome.
        values |= measured or dict.fromkeys(self._names(), unknown(len(rows) - unlabelled))
        decision_shares = {}
        if is_shown and model.task == "multiclass" and table.decisions is not None:
            decision_shares = class_shares(table.decisions[rows], weights, model)
        names = list(map(self.evidence.names.of_label, parts.names, parts.levels[code]))
        return Group(
            levels=parts.levels[code],
            names=[] if names == parts.levels[code] else names,
            rows=len(rows),
            rows_unscored=int(held.sum()) - len(rows),
            rows_unlabelled=unlabelled - awaited,
            rows_awaited=awaited,
            rows_pooled=0 if parts.pooled is None else int((held & parts.pooled).sum()),
            sufficient=sufficient,
            withheld=withheld,
            metrics=values,
            decision_shares=decision_shares,
        )

    def _measure(
        self, scored: Scored, parts: Partition, tests: DifferenceTests
    ) -> tuple[dict[GroupKey, dict[str, Estimate]], dict[GroupKey, list[str]]]:
        """The metrics of the groups that may show them, and the names of those that others withhold.

        It also tests whether each group fares worse than the others.
        """
        names = self._names()
        measured, withheld, excesses, biases = {}, {}, {}, {}
        losses = self._losses if scored.has_losses else None

        def measure(group: tuple[int, NDArray[np.intp]]) -> tuple[GroupKey, set[str], _Figures | None]:
            code, rows = group
            part = scored[rows]
            thin = metrics.too_thin(part, names, self.config.thresholds.group_rows)
            if code not in self.disclosure.with_outcomes[parts]:
                return (parts.names, code), thin, None
            bias = (metrics.bias(part), part.amount()) if "bias" in names else None
            figures = _Figures(
                metrics.measure(part, names), bias, Excess.of(losses[rows]) if losses else None
            )
            return (parts.names, code), thin, figures

        with mapping(self.evidence.threads) as each:
            found = list(each(measure, members(parts.codes[self.table.has_score][self.evidence.labelled])))
        for key, thin, figures in found:
            if figures is None:
                withheld[key] = [] if len(thin) == len(names) else list(names)
                continue
            measured[key] = figures.values | {name: unknown(figures.values[name].rows) for name in thin}
            if figures.bias:
                biases[key] = figures.bias
            if figures.excess:
                excesses[key] = figures.excess
        tests.test_losses(excesses)
        if biases:
            tests.test_biases(biases, scored.outcome_spread())
        return measured, withheld


def _are_bands(codes: Codes, scores: Floats) -> bool:
    """Whether three or more groups cut the scores into ranges that touch, and do not overlap."""
    ranges = pd.Series(scores).groupby(codes).agg(["min", "max"]).sort_values("min")
    low, high = ranges.to_numpy().T
    between, widths = low[1:] - high[:-1], high - low
    # Groups that the model itself drives apart leave wide, empty stretches between them.
    touch = between <= 0.05 * np.maximum(widths[1:], widths[:-1])
    return bool(len(ranges) >= 3 and (between > 0).all() and touch.sum() >= max(2, len(touch) / 2))


def _with_disparity(group: Group, reference: Group | None) -> Group:
    rate, withheld = group.metrics["selection_rate"], group.withheld
    if reference is None or rate.value is None:
        ratio = unknown(group.rows)
    elif group is reference:
        ratio = Estimate(value=1.0, rows=group.rows)
    else:
        ratio = quotient(rate, reference.metrics["selection_rate"])
    if "selection_rate" in withheld:
        withheld = [*withheld, "disparity"]
    return group.model_copy(update={"disparity": ratio, "withheld": withheld})
