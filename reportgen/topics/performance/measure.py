"""Performance over all rows that have a target."""

from dataclasses import replace

import numpy as np

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.rules import Meter, Update
from reportgen.common.metrics import (
    HEADLINE_METRICS,
    HEADLINE_WITHOUT_THRESHOLD,
    outcome_metrics,
    regression_headline,
)
from reportgen.results import Estimate, ModelInfo
from reportgen.stats import metrics
from reportgen.stats.privacy import people
from reportgen.stats.ranking import rank
from reportgen.stats.scored import Scored
from reportgen.topics.performance.calibration import BINS, Misfit, calibrate, residuals, score_bins
from reportgen.topics.performance.gains import gains
from reportgen.topics.performance.leaks import IMPORTANCE, Leak, can_search, find_leak
from reportgen.topics.performance.missingness import MissingnessTests
from reportgen.topics.performance.result import Metric, Performance
from reportgen.topics.performance.skill import Gain, unskilled
from reportgen.topics.performance.thresholds import at_thresholds, is_default


class PerformanceMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        """It measures at once, since other topics must know which bins the calibration shows."""
        super().__init__(evidence)
        self.misfits: list[Misfit] = []
        self.unskilled: list[Gain] = []  # empty if the model shows skill
        self.leaks: list[Leak] = []
        self.missingness = MissingnessTests(evidence)
        self._importance = evidence.results.importance_shares()
        self._is_default = is_default(evidence.results.model, evidence.config.model, evidence.table)
        self._performance = self._measure(evidence.scored) if evidence.scored else None

    def add(self, column: Column) -> None:
        self.missingness.add(column.name, column.all_rows)
        scored, is_used = self.evidence.scored, self._importance.get(column.name, 1.0) >= IMPORTANCE
        if scored and is_used and (leak := find_leak(column.name, column.labelled, scored)):
            self.leaks.append(leak)

    def finish(self) -> Update:
        model = self.evidence.results.model.model_copy(update={"threshold_is_default": self._is_default})
        if (rival := self.evidence.challenger) and (stated := self.evidence.config.challenger):
            info = rival.info.model_copy(
                update={"threshold_is_default": is_default(rival.info, stated, rival)}
            )
            self.evidence.challenger = replace(rival, info=info)
        if self.evidence.scored is None or self._performance is None:
            return {"model": model}
        self.unskilled = unskilled(self.evidence.scored, self._performance.metrics.get("roc_auc"))
        return {
            "model": model,
            "performance": self._performance,
            "leaks_searched": can_search(self.evidence.scored),
        }

    def _measure(self, scored: Scored) -> Performance:
        evidence, model = self.evidence, self.evidence.results.model
        names = metrics.applicable(scored, {check.metric for check in evidence.config.checks})
        ranked = rank(scored, names, model.outputs)
        of_classes = [name for name, metric in outcome_metrics().items() if metric.per_class]
        per_class, calibration, bands = {}, [], []
        for output, one, own in zip(model.outputs, scored.per_output(), ranked.per_output, strict=True):
            if scored.task == "multiclass":
                per_class[str(output)] = _with_no_skill(one, metrics.measure(one, of_classes, own))
            is_binned = one.has_scale or scored.task == "binary"
            if not (is_binned and (found := score_bins(one, evidence.published))):
                continue
            binning, codes = found
            if one.has_scale:
                bins, misfit = calibrate(one, output, codes)
                calibration.append(bins)
                self.misfits.append(misfit)
            if scored.task != "multiclass":
                shown = np.flatnonzero(np.bincount(codes)[:BINS]).tolist()
                evidence.published, _ = evidence.published.adding(codes, shown)
                if "gini" in own and own["gini"].value is not None:
                    bands = gains(one, evidence.score_bins(binning.bins), codes, evidence.weight_unit)
        measured = _with_no_skill(scored, metrics.measure(scored, names, ranked.overall))
        if selection_rate := evidence.prediction_metrics.get("selection_rate"):
            measured["selection_rate"] = Metric(**dict(selection_rate))
        known = [name for name in metrics.applicable(scored) if measured[name].value is not None]
        is_regression, is_binary = scored.task == "regression", scored.task == "binary"
        leading = (
            HEADLINE_WITHOUT_THRESHOLD
            if self._is_default or (is_binary and not model.decides)
            else HEADLINE_METRICS[scored.task]
        )
        return Performance(
            rows=len(scored),
            effective_rows=scored.effective_rows(),
            entities=None if scored.entities is None else people(scored),
            headline=regression_headline(known)
            if is_regression
            else [name for name in leading if name in known][:4],
            metrics=measured,
            per_class=per_class,
            roc=[roc for roc, _ in ranked.curves],
            precision_recall=[curve for _, curve in ranked.curves],
            calibration=calibration,
            confusion=_confusion(scored, model, evidence.weight_unit) if model.decides else None,
            residuals=residuals(scored) if is_regression else [],
            gains=bands,
            thresholds=at_thresholds(scored, model.threshold, evidence.published) if is_binary else [],
            has_certain_predictions=scored.probabilities
            and bool(np.isin([scored.predicted.min(), scored.predicted.max()], (0, 1)).any()),
        )


def _with_no_skill(scored: Scored, measured: dict[str, Estimate]) -> dict[str, Metric]:
    records = outcome_metrics()
    return {
        name: Metric(**dict(each), baseline=None if each.value is None else records[name].no_skill(scored))
        for name, each in measured.items()
    }


def _confusion(scored: Scored, model: ModelInfo, weight_unit: float) -> list[list[float]]:
    classes = len(model.classes)
    cells = np.bincount(
        scored.observed.astype(np.intp) * classes + scored.decided, scored.weights, classes**2
    )
    matrix = cells.reshape(classes, classes)
    if scored.task == "binary" and model.outputs[0] == model.classes[0]:
        matrix = matrix[::-1, ::-1]
    return [[float(cell) * weight_unit for cell in row] for row in matrix]
