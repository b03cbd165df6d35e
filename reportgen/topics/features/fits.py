"""Observed against predicted, along one input."""

import numpy as np

from reportgen.audit.evidence import Column, Evidence
from reportgen.results import Estimate
from reportgen.stats.bins import is_ordered, members
from reportgen.stats.privacy import binned_by_people, blurred
from reportgen.topics.features.result import FeatureFit

RANGES = 10
LEVELS = 20
CLASSES = 4
BIN_ROWS = 10


def fit_along(feature: Column, evidence: Evidence) -> list[FeatureFit]:
    """One fit per output; of a multiclass model, for its commonest classes."""
    scored = evidence.scored
    if scored is None or not scored.has_scale:
        return []
    column = feature.labelled
    binning, codes = binned_by_people(column, scored, RANGES if is_ordered(column) else LEVELS, BIN_ROWS)
    positions = [0]
    if scored.task == "multiclass":
        observed = scored.class_shares(scored.observed)
        positions = sorted(int(i) for i in np.argsort(-observed, kind="stable")[:CLASSES] if observed[i])
    shown = []
    points: dict[int, list[tuple[float, Estimate]]] = {position: [] for position in positions}
    usable = np.flatnonzero(evidence.published.usable_rows(codes))
    for code, rows in members(codes[usable]):
        shown.append(code)
        part = scored[usable[rows]]
        for position, found in points.items():
            one = part.against_rest(position) if scored.task == "multiclass" else part
            found.append((one.mean_prediction(), one.estimate_mean_observed()))
    centres = [binning.centres[code] if binning.ordered else None for code in shown]
    if evidence.config.is_redacted(feature.name) and column.dtype.kind == "f":
        ascending = np.sort(column.to_numpy()[np.isfinite(column)])
        centres = [blurred(each, ascending) if isinstance(each, float) else each for each in centres]
    return [
        FeatureFit(
            feature=feature.name,
            output=evidence.results.model.outputs[position],
            bins=[binning.bins[code] for code in shown],
            centres=centres,
            predicted=[predicted for predicted, _ in found],
            observed=[observed for _, observed in found],
        )
        for position, found in points.items()
        if found
    ]
