"""Both models' metrics, decisions and curves on the rows that both can score."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.audit.evidence import Evidence
from reportgen.audit.partitions import Partition
from reportgen.audit.predictions import select
from reportgen.audit.rules import Meter, Update
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.common.metrics import METRICS, RankMetric
from reportgen.core.arrays import Mask
from reportgen.core.table import Table
from reportgen.results import Estimate, ModelInfo
from reportgen.stats import metrics, paired
from reportgen.stats.bins import Codes, members
from reportgen.stats.intervals import proportion
from reportgen.stats.privacy import binned_by_people, count_people
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored, score
from reportgen.stats.weighted import effective_rows, pick
from reportgen.topics.challenger.result import (
    Challenger,
    PairedBreakdown,
    PairedGroup,
    PairedMetric,
    Side,
    Swap,
)
from reportgen.topics.performance.result import Calibration, CalibrationBin

_BINS, _BIN_ROWS = 10, 20
_MOST_SWAPS = 12


def held_like_champion(evidence: Evidence) -> ModelInfo:
    """The challenger is measured by the champion's family and classes. Only its scale is its own."""
    assert evidence.challenger
    return evidence.results.model.model_copy(update={"scale": evidence.challenger.info.scale})


class ChallengerMeter(Meter):
    def finish(self) -> Update:
        return {"challenger": _Comparison(self.evidence).result()} if self.evidence.challenger else {}


class _Comparison:
    def __init__(self, evidence: Evidence) -> None:
        assert evidence.challenger and evidence.paired
        self.evidence, self.challenger, self.model = evidence, evidence.challenger, evidence.results.model
        self.first, self.second = evidence.paired
        self.fewest = evidence.thresholds.group_rows
        self.ranking_only = self.challenger.info.scale != self.model.scale
        self.published = evidence.published
        # Of the champion's rows with an outcome, which `published` speaks of, those that are compared.
        is_paired = self.challenger.has_score[evidence.table.has_score][evidence.labelled]
        self.is_whole, self.used = bool(is_paired.all()), is_paired
        if not self.is_whole:
            self.used = is_paired & self.published.usable_rows((~is_paired).astype(np.int16))
        self.held_back = int(is_paired.sum() - self.used.sum())
        self.measured = np.zeros(len(self.first), bool)  # the same rows, among those that both can score
        if self.first.target is not None:
            self.measured[~np.isnan(self.first.target)] = self.used[is_paired]
        if not self.is_whole:
            self._publish(np.zeros(int(self.used.sum()), np.int16), [0])

    @cached_property
    def scored(self) -> tuple[Scored, Scored] | None:
        rows = slice(None) if self.measured.all() else self.measured
        first = score(self.first, self.model, rows)
        second = score(self.second, held_like_champion(self.evidence), rows)
        return (first, second) if first and second else None

    def result(self) -> Challenger:
        own, table, performance = self.challenger, self.evidence.table, self.evidence.results.performance
        found = self._overall()
        headline = [name for name in performance.headline if name in found] if performance else []
        ranked = [name for name in found if isinstance(METRICS[name], RankMetric)]
        groups = [self._breakdown(parts) for parts in self.evidence.disclosure.singles]
        return Challenger(
            model=own.info,
            features=list(own.features),
            rows=len(self.first),
            rows_champion_only=len(table) - len(self.first),
            rows_challenger_only=len(own.predictions) - len(self.first),
            rows_measured=int(self.measured.sum()),
            rows_held_back=self.held_back,
            notes=list(own.notes),
            ranking_only=self.ranking_only,
            headline=[name for name in headline or ranked if found[name].difference.value is not None],
            metrics=found,
            groups=groups,
            decided_differently=self._decided_differently(slice(None)),
            swaps=self._swaps(),
            not_explained="that needs both models, not only their scores"
            if own.info.column or self.model.column
            else None,
            **self._curves(),
        )

    def _publish(self, codes: NDArray[Any], wanted: list[int]) -> list[int]:
        """Those of the `wanted` sets of the compared rows whose outcomes may be shown."""
        self.published, safe = self.published.adding(self._among_published(codes), wanted)
        return safe

    def _among_published(self, codes: NDArray[Any]) -> Codes:
        whole = np.full(len(self.used), codes.max(initial=0) + 1, np.int16)
        whole[self.used] = codes
        return whole

    # Metrics

    @cached_property
    def _names(self) -> list[str]:
        if self.scored is None:
            return []
        asked = {check.metric for check in self.evidence.config.checks}
        names = [name for name in metrics.applicable(self.scored[0], asked) if name != "mean_observed"]
        return [name for name in names if isinstance(METRICS[name], RankMetric) or not self.ranking_only]

    def _overall(self) -> dict[str, PairedMetric]:
        if self.scored:
            return self._metrics(*self.scored, self._names) | self._selection(slice(None))
        return self._mean_prediction() | self._selection(slice(None))

    def _metrics(self, first: Scored, second: Scored, names: Collection[str]) -> dict[str, PairedMetric]:
        thin = metrics.too_thin(first, names, self.fewest) | metrics.too_thin(second, names, self.fewest)
        found = paired.differences(first, second, names)
        return {name: _stored(each, len(first), is_thin=name in thin) for name, each in found.items()}

    def _mean_prediction(self) -> dict[str, PairedMetric]:
        """Where no row has an outcome."""
        unpaired = ~self.challenger.has_score[self.evidence.table.has_score]
        is_telling = 0 < _people(self.evidence.table, unpaired) < SMALLEST_SHOWN
        if self.ranking_only or is_telling or self.model.task == "multiclass" or self.model.scale == "margin":
            return {}
        first, second = (
            score(replace(table, target=np.zeros(len(table))), self.model, slice(None))
            for table in (self.first, self.second)
        )
        return self._metrics(first, second, ["mean_prediction"]) if first and second else {}

    @cached_property
    def _selected(self) -> list[Mask]:
        if self.model.task == "regression" or self.ranking_only:
            return []
        found = (
            select(table, self.model, self.evidence.results.outcome) for table in (self.first, self.second)
        )
        return [selection.rows for selection in found if selection]

    def _selection(self, rows: NDArray[np.intp] | slice) -> dict[str, PairedMetric]:
        if not self._selected:
            return {}
        first, second = (selected[rows] for selected in self._selected)
        weights, entities = pick(self.first.weights, rows), pick(self.first.entities, rows)
        is_thin = effective_rows(len(first), weights, entities) < self.fewest
        found = paired.shares(first, second, weights, entities)
        return {"selection_rate": _stored(found, len(first), is_thin=is_thin)}

    # Groups

    def _breakdown(self, parts: Partition) -> PairedBreakdown:
        disclosure, codes = self.evidence.disclosure, parts.codes[self.first.has_score]
        measured = self._by_group(parts, codes[self.measured])
        groups = []
        for code, rows in members(codes):
            size = effective_rows(len(rows), pick(self.first.weights, rows), pick(self.first.entities, rows))
            lost = 0
            if len(self.first) < len(table := self.evidence.table):
                lost = _people(table, ((parts.codes == code) & ~self.first.has_score)[table.has_score])
            is_shown = code in disclosure.with_decisions[parts] and size >= self.fewest
            is_shown &= not 0 < lost < SMALLEST_SHOWN
            groups.append(
                PairedGroup(
                    levels=parts.levels[code],
                    rows=len(rows),
                    metrics=measured.get(code, {}) | (self._selection(rows) if is_shown else {}),
                    decided_differently=self._decided_differently(rows) if is_shown else None,
                )
            )
        labels = [column.label for column in parts.columns]
        return PairedBreakdown(columns=list(parts.names), labels=labels, groups=groups)

    def _by_group(self, parts: Partition, codes: Codes) -> dict[int, dict[str, PairedMetric]]:
        if self.scored is None:
            return {}
        first, second = self.scored
        shown = self.evidence.disclosure.with_outcomes[parts]
        if not self.is_whole:
            shown = self._publish(codes, [code for code in shown if (codes == code).any()])
        found = {}
        for code, rows in members(codes):
            if code in shown:
                each = self._metrics(first[rows], second[rows], self._names)
                found[code] = {name: one for name, one in each.items() if one.difference.low is not None}
        return found

    # Decisions

    def _decided_differently(self, rows: NDArray[np.intp] | slice) -> Estimate | None:
        first, second = self.first, self.second
        if first.decisions is None or second.decisions is None:
            return None
        differs = first.decisions[rows] != second.decisions[rows]
        return proportion(differs, pick(first.weights, rows), entities=pick(first.entities, rows))

    def _swaps(self) -> list[Swap]:
        table, classes = self.first, self.model.classes
        if table.decisions is None or self.second.decisions is None:
            return []
        pairs = table.decisions.astype(np.intp) * len(classes) + self.second.decisions
        rows = np.bincount(pairs)
        held = np.bincount(pairs, table.weights)
        kinds = [divmod(int(pair), len(classes)) for pair in np.argsort(-held, kind="stable") if rows[pair]]
        kinds.sort(key=lambda kind: kind[0] == kind[1])
        kinds = [kind for kind in kinds if kind[0] != kind[1] or len(classes) == 2][:_MOST_SWAPS]
        place = np.full(len(rows), len(kinds), np.int16)
        place[[was * len(classes) + now for was, now in kinds]] = np.arange(len(kinds))
        codes = place[pairs]
        known = dict(members(codes[self.measured]))
        large = [code for code, at in known.items() if code < len(kinds) and len(at) >= SMALLEST_SHOWN]
        safe = self._publish(codes[self.measured], large)
        swaps = []
        for code, (was, now) in enumerate(kinds):
            pair = was * len(classes) + now
            swaps.append(
                Swap(
                    champion_class=classes[was],
                    challenger_class=classes[now],
                    rows=int(rows[pair]),
                    share=held[pair] / held.sum()
                    if _people(table, codes == code) >= SMALLEST_SHOWN
                    else None,
                    **(self._outcomes(known[code]) if code in safe else {}),
                )
            )
        return swaps

    def _outcomes(self, rows: NDArray[np.intp]) -> dict[str, Estimate]:
        assert self.scored
        first, second = (each[rows] for each in self.scored)
        observed = {"observed": first.share(first.observed)} if first.task == "binary" else {}
        return observed | {
            "champion_right": first.share(first.decided == first.observed),
            "challenger_right": second.share(second.decided == second.observed),
        }

    # Curves

    def _curves(self) -> dict[str, Any]:
        performance = self.evidence.results.performance
        if self.scored is None or performance is None or self.model.task == "multiclass":
            return {}
        output, roc, calibration = self.model.outputs[0], {}, {}
        sides: tuple[Side, Side] = "champion", "challenger"
        for side, scored in zip(sides, self.scored, strict=True):
            is_known = side == "champion" and self.is_whole
            if is_known and performance.roc:
                roc[side] = performance.roc[0]
            elif scored.task == "binary" and (ranking := Ranking.of(scored)):
                roc[side] = ranking.curves(output)[0]
            if scored.has_scale and not self.ranking_only:
                bins = performance.calibration[0].bins if is_known and performance.calibration else None
                calibration[side] = Calibration(output=output, bins=bins or self._calibration(scored))
        return {"roc": roc, "calibration": calibration}

    def _calibration(self, scored: Scored) -> list[CalibrationBin]:
        if count_people(len(scored), scored.entities) < SMALLEST_SHOWN:
            return []
        _, codes = binned_by_people(scored.predicted, scored, _BINS, _BIN_ROWS)
        codes[~self.published.usable_rows(self._among_published(codes))[self.used]] = _BINS
        bins = {code: scored[rows] for code, rows in members(codes) if code < _BINS}
        return [
            CalibrationBin(
                predicted=bins[code].mean_prediction(), observed=bins[code].estimate_mean_observed()
            )
            for code in self._publish(codes, list(bins))
        ]


def _people(table: Table, rows: Mask) -> int:
    return count_people(int(rows.sum()), pick(table.entities, rows))


def _stored(found: paired.Paired, rows: int, *, is_thin: bool) -> PairedMetric:
    ends = {"low": None, "high": None} if is_thin else {}
    difference = found.difference.model_copy(update={"rows": rows, **ends})
    return PairedMetric(champion=found.first, challenger=found.second, difference=difference)
