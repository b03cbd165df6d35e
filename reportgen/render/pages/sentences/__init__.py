"""What each figure shows, in words computed from its numbers. They describe the model, never cause."""

from collections.abc import Callable

from reportgen.core.drawing import FigureKey
from reportgen.render.pages.sentences import attributions, drift, effects, groups, performance
from reportgen.render.pages.sentences.voice import Caption, Voice

CAPTIONS: dict[str, Callable[[Voice, FigureKey], Caption]] = {
    "importance": attributions.importance,
    "beeswarm": attributions.beeswarm,
    "shap_dependence": attributions.dependence,
    "force": attributions.force,
    "effect": effects.effect,
    "pair_ranking": effects.pair_ranking,
    "heat_map": effects.heat_map,
    "curve_change": effects.curve_change,
    "roc": performance.roc,
    "precision_recall": performance.precision_recall,
    "calibration": performance.calibration,
    "confusion": performance.confusion,
    "residuals": performance.residuals,
    "fit": performance.fit,
    "groups": groups.groups,
    "drift": drift.drift,
    "shift": drift.shift,
}
