"""What each figure shows, in words computed from its numbers. They describe the model, never cause."""

from collections.abc import Callable

from reportgen.charts.drawing import FigureKey
from reportgen.prose.voice import Caption, Voice
from reportgen.topics.drift import sentences as drift
from reportgen.topics.drivers import sentences as attributions
from reportgen.topics.features import sentences as effects
from reportgen.topics.groups import sentences as groups
from reportgen.topics.performance import sentences as performance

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
