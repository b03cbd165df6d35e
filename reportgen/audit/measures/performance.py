"""Performance over all rows that have a target."""

from collections.abc import Collection

import numpy as np

from reportgen.audit.measures.calibration import Misfit, calibrate, residuals
from reportgen.audit.stats import metrics
from reportgen.audit.stats.ranking import RANKED, MacroAverage, Ranking, ranked_figures
from reportgen.audit.stats.scored import Scored
from reportgen.results import Estimate, Metric, ModelInfo, Performance

PER_CLASS = ("roc_auc", "average_precision", "precision", "recall", "false_positive_rate", "mean_observed")
HEADLINES = {
    "binary": ("roc_auc", "average_precision", "brier", "accuracy", "recall"),
    "multiclass": ("accuracy", "roc_auc", "log_loss", "recall"),
    "regression": ("poisson_deviance", "rmse", "mae", "r2", "bias"),
}


def performance(
    scored: Scored, model: ModelInfo, asked: Collection[str], selection_rate: Estimate | None
) -> tuple[Performance, list[Misfit]]:
    """`asked` are the metrics that checks name."""
    names = metrics.applicable(scored, asked)
    ranked_names = [name for name in names if name in RANKED]
    macro = MacroAverage() if scored.task == "multiclass" else None
    ranked: dict[str, Estimate] = {}
    per_class, roc, precision_recall, calibration, misfits = {}, [], [], [], []
    for output, one in scored.outputs(model):
        ranking = Ranking.of(one) if ranked_names else None
        ranked = ranked_figures(one, ranking, ranked_names, macro)
        if ranking:
            curves = ranking.curves(output)
            roc.append(curves[0])
            precision_recall.append(curves[1])
        del ranking  # it is as large as the table's own arrays
        if macro:
            per_class[str(output)] = metrics.with_baselines(one, metrics.measure(one, PER_CLASS, ranked))
        if calibrated := calibrate(one, output):
            calibration.append(calibrated[0])
            misfits.append(calibrated[1])
    if macro:
        ranked = macro.figures(scored, ranked_names)
    figures = metrics.with_baselines(scored, metrics.measure(scored, names, ranked))
    if selection_rate:
        figures["selection_rate"] = Metric(**dict(selection_rate))
    known = {name for name, figure in figures.items() if figure.value is not None}
    if not scored.counts:
        known.discard("poisson_deviance")
    is_regression = scored.task == "regression"
    result = Performance(
        rows=len(scored),
        headline=[name for name in HEADLINES[scored.task] if name in known][:4],
        metrics=figures,
        per_class=per_class,
        roc=roc,
        precision_recall=precision_recall,
        calibration=calibration,
        confusion=None if is_regression else _confusion(scored, model),
        residuals=residuals(scored) if is_regression else [],
    )
    return result, misfits


def _confusion(scored: Scored, model: ModelInfo) -> list[list[float]]:
    classes = len(model.classes)
    cells = np.bincount(
        scored.observed.astype(np.intp) * classes + scored.decided, scored.weights, classes**2
    )
    matrix = cells.reshape(classes, classes)
    if scored.task == "binary" and model.outputs[0] == model.classes[0]:
        matrix = matrix[::-1, ::-1]
    return [[float(cell) for cell in row] for row in matrix]
