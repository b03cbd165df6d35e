"""Whether anyone chose a binary model's threshold, and what others would give."""

import numpy as np

from reportgen.audit.subtraction import Published
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.config import ModelConfig
from reportgen.core.arrays import Mask
from reportgen.core.table import Scores
from reportgen.results import ModelInfo
from reportgen.stats import weighted
from reportgen.stats.bins import EDGE_ROWS, range_codes
from reportgen.stats.cuts import roundest
from reportgen.stats.scored import Scored
from reportgen.topics.performance.result import AtThreshold

_WRAPPERS = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}
_ROUNDING = 1e-6
_ODDS = (10, 3, 1, 0.5, 0.2)  # of being flagged, over those of being a true case
_SLACK = 1.25  # the factor by which they may be off, for the sake of a round threshold


def is_default(model: ModelInfo, stated: ModelConfig, table: Scores) -> bool:
    """Whether the decisions are those of 0.5, or of a margin of 0, only because nobody chose otherwise."""
    if model.task != "binary" or table.decisions is None:
        return False
    usual = 0.5 if model.scale == "probability" else 0.0
    if stated.threshold is not None or stated.score or _WRAPPERS & set(model.steps):
        return False
    scores = table.predictions[:, 0]
    if model.threshold not in (None, usual) or ((scores == 0) | (scores == 1)).all():  # labels need no cut
        return False
    flagged = table.decisions == model.classes.index(str(model.outputs[0]))
    return bool(((flagged == (scores > usual)) | (np.abs(scores - usual) < _ROUNDING)).all())


def at_thresholds(scored: Scored, own: float | None, published: Published) -> list[AtThreshold]:
    """The model's own decisions among those of a few round thresholds, the strictest first."""
    if scored.observed.all() or not scored.observed.any():
        return []
    others, seen = [], [scored.decided, np.ones(len(scored), bool)]
    for cut in _round_cuts(scored):
        flagged = scored.predicted >= cut
        if flagged.any() and all(_are_apart(flagged, each, scored) for each in seen):
            others.append(cut)
            seen.append(flagged)
    rows = [_at(scored, scored.predicted >= cut, cut) for cut in _safe(others, scored, published)]
    if not rows:
        return []
    in_use = [_at(scored, scored.decided, own, in_use=True)] if scored.decides else []
    return sorted([*rows, *in_use], key=lambda row: row.flagged)


def _round_cuts(scored: Scored) -> list[float]:
    share, head = scored.mean_observed(), scored[:EDGE_ROWS]
    factors = _ODDS if share <= 0.5 else np.reciprocal(_ODDS)  # the rarer class is the one that is sought
    odds = np.outer(factors, [_SLACK, 1 / _SLACK]) * share / (1 - share)
    cuts = set()
    for low, high in weighted.quantiles(head.predicted, 1 / (1 + odds.ravel()), head.weights).reshape(-1, 2):
        if len(below := head.predicted[head.predicted < high]):
            cuts.add(roundest(float(min(low, below.max())), float(high)))
    return sorted(cuts)


def _are_apart(first: Mask, second: Mask, scored: Scored) -> bool:
    """Whether enough people are decided differently that the difference shows no one of them."""
    rows = np.flatnonzero(first != second)
    weights, entities = weighted.pick(scored.weights, rows), weighted.pick(scored.entities, rows)
    return len(rows) > 0 and weighted.effective_rows(len(rows), weights, entities) >= SMALLEST_SHOWN


def _safe(cuts: list[float], scored: Scored, published: Published) -> list[float]:
    """Those that isolate nobody beside the groups and the bins of the score."""

    def are_safe(chosen: list[float]) -> bool:
        codes = range_codes(scored.predicted, np.array(chosen))
        wanted = np.flatnonzero(np.bincount(codes)).tolist()
        return len(published.adding(codes, wanted)[1]) == len(wanted)

    if not cuts or are_safe(cuts):
        return cuts
    kept: list[float] = []
    for cut in cuts:
        if are_safe([*kept, cut]):
            kept.append(cut)
    return kept


def _at(scored: Scored, flagged: Mask, threshold: float | None, *, in_use: bool = False) -> AtThreshold:
    cleared, missed, alarms, hits = weighted.shares(2 * flagged + scored.observed, scored.weights, 4)
    return AtThreshold(
        threshold=threshold,
        in_use=in_use,
        flagged=hits + alarms,
        recall=hits / (hits + missed),
        precision=hits / (hits + alarms) if flagged.any() else None,
        false_positive_rate=alarms / (alarms + cleared),
        accuracy=hits + cleared,
    )
