"""Observed against predicted: in bins of the prediction, and along a feature."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reportgen import limits
from reportgen.audit.stats import metrics
from reportgen.audit.stats.binning import binned, members
from reportgen.audit.stats.scored import Scored
from reportgen.audit.stats.significance import p_nonzero
from reportgen.core import weighted
from reportgen.core.bins import is_ordered
from reportgen.results import Calibration, CalibrationBin, Estimate, FeatureFit, ModelInfo, ResidualBin

BINS = 10
FIT_LEVELS = 20
FIT_CLASSES = 4
BIN_ROWS = 20


@dataclass(frozen=True)
class Misfit:
    """How far one output's predictions lie from the outcomes."""

    output: str | None
    yardstick: float
    predicted: float
    observed: float
    p_bias: float
    gap: float  # the mean distance between predicted and observed over the bins
    gap_by_chance: float
    p_gap: float
    worst: CalibrationBin
    rows: int


def yardstick(scored: Scored) -> float:
    """What a gap is set against: the outcome's spread, or where events are rare, their frequency."""
    level = scored.mean_observed()
    if scored.task == "binary":
        return min(level, 1 - level, 0.25) * 4 / 3
    if scored.exposure is not None:
        return abs(level) * 4 / 3
    spread = math.sqrt(scored.mean(np.square(scored.observed - level)))
    return min(spread, abs(level) * 4 / 3) if scored.counts else spread


def calibrate(scored: Scored, output: str | None) -> tuple[Calibration, Misfit] | None:
    if not scored.has_scale or len(scored) < limits.SMALLEST_SHOWN:
        return None
    _, codes = binned(scored.predicted, scored.weights, most=BINS, smallest=BIN_ROWS)
    bins, gaps, amounts = [], [], []
    for _, rows in members(codes):
        part = scored[rows]
        bins.append(CalibrationBin(predicted=part.mean_prediction(), observed=metrics.mean_observed(part)))
        gaps.append(metrics.bias(part))
        amounts.append(part.amount())
    # Each bin's own p-value makes the sum a chi-square even where its errors are heavy-tailed.
    surprise = special.chdtri(1, np.maximum([p_nonzero(gap) for gap in gaps], 1e-300))
    sizes = np.abs([gap.value for gap in gaps])
    misfit = Misfit(
        output=output,
        yardstick=yardstick(scored),
        predicted=scored.mean_prediction(),
        observed=scored.mean_observed(),
        p_bias=p_nonzero(metrics.bias(scored)),
        gap=float(np.average(sizes, weights=amounts)),
        gap_by_chance=float(np.average([gap.error for gap in gaps], weights=amounts))
        * math.sqrt(2 / math.pi),
        p_gap=float(special.chdtrc(len(gaps), surprise.sum())),
        worst=bins[int(np.argmax(sizes))],
        rows=len(scored),
    )
    return Calibration(output=output, bins=bins), misfit


def residuals(scored: Scored) -> list[ResidualBin]:
    expected = scored.expected()
    _, codes = binned(expected, scored.weights, most=BINS, smallest=BIN_ROWS)
    bins = []
    for _, rows in members(codes, limits.SMALLEST_SHOWN):
        part = scored[rows]
        spread = weighted.quantiles(
            part.observed - expected[rows], [0.05, 0.25, 0.5, 0.75, 0.95], part.weights
        )
        bins.append(
            ResidualBin(
                predicted=part.mean(expected[rows]), percentiles=tuple(spread.tolist()), rows=len(rows)
            )
        )
    return bins


def fit_along(feature: str, column: pd.Series, scored: Scored, model: ModelInfo) -> list[FeatureFit]:
    """One fit per output; of a multiclass model, for its commonest classes. `column` has the same rows."""
    if not scored.has_scale:
        return []
    most = BINS if is_ordered(column) else FIT_LEVELS
    binning, codes = binned(column, scored.weights, most=most, smallest=BIN_ROWS // 2)
    positions = [0]
    if scored.task == "multiclass":
        observed = scored.class_shares(scored.observed)
        positions = sorted(int(i) for i in np.argsort(-observed, kind="stable")[:FIT_CLASSES] if observed[i])
    shown = []
    points: dict[int, list[tuple[float, Estimate]]] = {position: [] for position in positions}
    for code, rows in members(codes, limits.SMALLEST_SHOWN):
        shown.append(code)
        part = scored[rows]
        for position, found in points.items():
            one = part.against_rest(position) if scored.task == "multiclass" else part
            found.append((one.mean_prediction(), metrics.mean_observed(one)))
    centres = [binning.centres[code] if binning.ordered else None for code in shown]
    return [
        FeatureFit(
            feature=feature,
            output=model.outputs[position],
            bins=[binning.bins[code] for code in shown],
            centres=centres,
            predicted=[predicted for predicted, _ in found],
            observed=[observed for _, observed in found],
        )
        for position, found in points.items()
        if found
    ]
