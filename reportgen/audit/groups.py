"""Performance, selection rates and disparity for each group, and for pairs of group columns crossed."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from reportgen.audit import metrics
from reportgen.audit.calibration import p_biased, yardstick
from reportgen.audit.difficulty import Difficulty, Excess
from reportgen.audit.intervals import (
    Sandwich,
    holm,
    p_higher_share,
    pick,
    proportion,
    quotient,
    share_and_trials,
    size,
    unknown,
)
from reportgen.audit.outcome import Selection
from reportgen.audit.partitions import Partition, cross, partition
from reportgen.audit.profile import class_shares, predicted_figures
from reportgen.audit.scored import Scored, members
from reportgen.config import Config
from reportgen.core.bins import Codes
from reportgen.core.table import Table
from reportgen.results import Breakdown, Estimate, Group, Results

CROSSINGS = 6
BIASED = 0.15  # of the outcome's yardstick
_ON_REQUEST = ("average_precision", "ks", "log_loss")


@dataclass(eq=False)
class _Test:
    """One possible flag on one group."""

    flag: str
    p_value: float
    is_large: bool
    flags: list[str]  # the group's own, to which it is added if it holds


@dataclass(eq=False)
class Grouping:
    table: Table
    results: Results
    config: Config
    selection: Selection | None
    scored: Scored | None
    labelled: NDArray[np.bool_] | slice
    losses: Difficulty | None
    _tests: dict[str, list[_Test]] = field(
        default_factory=lambda: {"disparity": [], "weaker": [], "biased": []}
    )
    _pairs: int = 0

    def breakdowns(self) -> list[Breakdown]:
        fewest = self.config.thresholds.group_rows
        drafts = []
        crossable: list[Partition] = []
        for feature, group in zip(self.table.groups, self.config.groups, strict=True):
            single = partition(self.table, feature, group, fewest)
            drafts.append(self._breakdown(single))
            if len(drafts[-1][0].groups) > 1 and math.comb(len(crossable), 2) < CROSSINGS:
                crossable.append(single)
        drafts += [self._breakdown(cross(*pair)) for pair in islice(combinations(crossable, 2), CROSSINGS)]
        for kind, tests in self._tests.items():
            implied = self._pairs if kind == "disparity" else 0
            for test, is_clear in zip(tests, holm([test.p_value for test in tests], implied), strict=True):
                if is_clear and test.is_large:
                    test.flags.append(test.flag)
        return [
            breakdown.model_copy(
                update={
                    "groups": [
                        g.model_copy(update={"flags": f})
                        for g, f in zip(breakdown.groups, flags, strict=True)
                    ]
                }
            )
            for breakdown, flags in drafts
        ]

    def _breakdown(self, parts: Partition) -> tuple[Breakdown, list[list[str]]]:
        judged = {}
        if self.scored is not None:
            judged = self._judge(self.scored, parts.codes[self.labelled])
        groups, flags, selected = [], [], {}
        for code, rows in members(parts.codes):
            figures, own_flags = judged.get(code) or (dict.fromkeys(self._names(), unknown(0)), [])
            groups.append(self._group(parts.levels[code], rows, figures))
            flags.append(own_flags)
            if self.selection and groups[-1].sufficient:
                selected[len(groups) - 1] = share_and_trials(
                    self.selection.rows[rows], pick(self.table.weights, rows)
                )
        reference = None
        if self.results.outcome.favourable is not None:
            reference = parts.reference or self._most_favoured(groups, selected)
            groups = self._with_disparity(groups, flags, selected, reference, declared=bool(parts.reference))
        breakdown = Breakdown(
            columns=[column.name for column in parts.columns],
            labels=[column.label for column in parts.columns],
            groups=groups,
            reference=reference,
            reference_declared=bool(reference and parts.reference),
            selected_class=self.selection.label if self.selection else None,
            levels_left_out=parts.levels_left_out,
        )
        return breakdown, flags

    def _names(self) -> Collection[str]:
        if self.scored is None:
            return []
        asked = {check.metric for check in self.config.checks if check.scope == "worst_group"}
        # Ranking every class in every group would take longer than all the rest of the audit.
        costly = (*_ON_REQUEST, "roc_auc") if self.scored.task == "multiclass" else _ON_REQUEST
        return [
            name for name in metrics.applicable(self.scored, asked) if name in asked or name not in costly
        ]

    def _group(self, levels: list[str], rows: NDArray[np.intp], figures: dict[str, Estimate]) -> Group:
        table, model = self.table, self.results.model
        weights = pick(table.weights, rows)
        sufficient = size(len(rows), weights) >= self.config.thresholds.group_rows - 1e-6
        unlabelled = predicted_figures(table, model, None, rows) if self.scored is None else {}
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
            sufficient=sufficient,
            metrics=figures,
            decision_shares=decision_shares,
        )

    def _judge(self, scored: Scored, codes: Codes) -> dict[int, tuple[dict[str, Estimate], list[str]]]:
        """Each group's metrics, and tests of whether it fares worse than the other groups."""
        assert self.losses is not None
        names, fewest = self._names(), self.config.thresholds.group_rows
        judged: dict[int, tuple[dict[str, Estimate], list[str]]] = {}
        excesses, biases = {}, {}
        for code, rows in members(codes):
            part = scored[rows]
            thin = metrics.too_thin(part, names, fewest)
            figures = metrics.measure(part, names)
            judged[code] = ({n: unknown(f.rows) if n in thin else f for n, f in figures.items()}, [])
            if len(thin) < len(names):
                if "bias" in names:
                    biases[code] = (metrics.bias(part), part.amount())
                del part
                excesses[code] = Excess.of(self.losses[rows])
        if len(excesses) < 2:
            return judged
        for code, excess in excesses.items():
            rest = Excess.pooled([other for key, other in excesses.items() if key != code])
            self._tests["weaker"].append(
                _Test("weaker", excess.p_worse(rest), excess.is_much_worse(rest), judged[code][1])
            )
        least = BIASED * yardstick(scored) if biases else 0.0
        for code, (own, _) in biases.items():
            others = Sandwich.pooled([pair for key, pair in biases.items() if key != code])
            gap = replace(own, value=own.value - others.value, error=math.hypot(own.error, others.error))
            # A bias that all groups share is the model's; and an unbiased group is not the one at fault.
            is_large = min(abs(own.value), abs(gap.value)) >= least and own.value * gap.value > 0
            flag = "overpredicted" if own.value > 0 else "underpredicted"
            self._tests["biased"].append(
                _Test(flag, max(p_biased(own), p_biased(gap)), is_large, judged[code][1])
            )
        return judged

    @staticmethod
    def _most_favoured(groups: list[Group], selected: dict[int, tuple[float, float]]) -> list[str] | None:
        return groups[max(selected, key=lambda position: selected[position])].levels if selected else None

    def _with_disparity(
        self,
        groups: list[Group],
        flags: list[list[str]],
        selected: dict[int, tuple[float, float]],
        reference: list[str] | None,
        *,
        declared: bool,
    ) -> list[Group]:
        base = next((position for position in selected if groups[position].levels == reference), None)
        # To pick the most favoured group after seeing the data is to have compared every pair.
        self._pairs += max(len(selected) - 1, 0) * (1 if declared else len(selected))
        compared = []
        for position, group in enumerate(groups):
            if base is None or position not in selected or not selected[base][0]:
                ratio = unknown(group.rows)
            elif position == base:
                ratio = Estimate(value=1.0, rows=group.rows)
            else:
                ratio = quotient(group.metrics["selection_rate"], groups[base].metrics["selection_rate"])
                is_large = ratio.value is not None and ratio.value < self.config.thresholds.disparity
                p_value = p_higher_share(selected[base], selected[position])
                self._tests["disparity"].append(_Test("disparity", p_value, is_large, flags[position]))
            compared.append(group.model_copy(update={"disparity": ratio}))
        return compared
