"""Performance over all rows that have a target."""

from collections.abc import Collection

import numpy as np

from reportgen.audit.subtraction import Published
from reportgen.common.metrics import HEADLINE_METRICS, outcome_metrics
from reportgen.results import Estimate, ModelInfo
from reportgen.stats import metrics
from reportgen.stats.privacy import people
from reportgen.stats.ranking import rank
from reportgen.stats.scored import Scored
from reportgen.topics.performance.calibration import BINS, Misfit, calibrate, residuals
from reportgen.topics.performance.result import Metric, Performance


def performance(
    scored: Scored,
    model: ModelInfo,
    asked: Collection[str],
    selection_rate: Estimate | None,
    published: Published,
    weight_unit: float,
) -> tuple[Performance, list[Misfit], Published]:
    """`asked` are the metrics that checks name. The calibration bins are added to what is `published`."""
    names = metrics.applicable(scored, asked)
    ranked = rank(scored, names, model.outputs)
    of_classes = [name for name, metric in outcome_metrics().items() if metric.per_class]
    per_class, calibration, misfits = {}, [], []
    for output, one, own in zip(model.outputs, scored.per_output(), ranked.per_output, strict=True):
        if scored.task == "multiclass":
            per_class[str(output)] = _with_no_skill(one, metrics.measure(one, of_classes, own))
        if calibrated := calibrate(one, output, published):
            calibration.append(calibrated[0])
            misfits.append(calibrated[1])
            if scored.task != "multiclass":
                published = published.adding(
                    calibrated[2], np.flatnonzero(np.bincount(calibrated[2])[:BINS]).tolist()
                )[0]
    figures = _with_no_skill(scored, metrics.measure(scored, names, ranked.overall))
    if selection_rate:
        figures["selection_rate"] = Metric(**dict(selection_rate))
    known = [name for name in metrics.applicable(scored) if figures[name].value is not None]
    is_regression = scored.task == "regression"
    result = Performance(
        rows=len(scored),
        effective_rows=scored.effective_rows(),
        entities=None if scored.entities is None else people(scored),
        headline=[name for name in HEADLINE_METRICS[scored.task] if name in known][:4],
        metrics=figures,
        per_class=per_class,
        roc=[roc for roc, _ in ranked.curves],
        precision_recall=[curve for _, curve in ranked.curves],
        calibration=calibration,
        confusion=None if is_regression else _confusion(scored, model, weight_unit),
        residuals=residuals(scored) if is_regression else [],
    )
    return result, misfits, published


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
