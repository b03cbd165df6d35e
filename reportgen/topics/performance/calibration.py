"""Observed against predicted: in bins of the prediction, and along a feature."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy import special

from reportgen.audit.subtraction import Published
from reportgen.common import limits
from reportgen.core.arrays import Floats
from reportgen.results import Estimate, ModelInfo
from reportgen.stats import metrics, weighted
from reportgen.stats.binning import binned, members
from reportgen.stats.bins import Binning, Codes, is_ordered
from reportgen.stats.events import Events, dispersion, has_events
from reportgen.stats.privacy import blurred, inner_range, people
from reportgen.stats.scored import Scored
from reportgen.stats.significance import p_nonzero
from reportgen.topics.features.result import FeatureFit
from reportgen.topics.performance.result import Calibration, CalibrationBin, ResidualBin

BINS = 10
FIT_LEVELS = 20
FIT_CLASSES = 4
BIN_ROWS = 20
RESIDUAL_ROWS = 100  # so that five lie at or beyond the outer percentiles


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
    rows: float  # effective
    far_off: Events | None  # the run of bins that is most surely off by a large ratio
    p_far_off: float


def yardstick(scored: Scored) -> float:
    """What a gap is set against: the outcome's spread, or where events are rare, their frequency."""
    level = scored.mean_observed()
    if scored.task == "binary":
        return min(level, 1 - level, 0.25) * 4 / 3
    if scored.exposure is not None:
        return abs(level) * 4 / 3
    spread = math.sqrt(scored.mean(np.square(scored.observed - level)))
    return min(spread, abs(level) * 4 / 3) if scored.observed.min() >= 0 and level > 0 else spread


def _binned(values: pd.Series | Floats, scored: Scored, most: int, smallest: int) -> tuple[Binning, Codes]:
    """`smallest` counts entities, where there are any."""
    return binned(values, scored.weights, most=most, smallest=smallest * len(scored) // people(scored))


def calibrate(
    scored: Scored, output: str | None, published: Published
) -> tuple[Calibration, Misfit, Codes] | None:
    """Also each row's bin, which is BINS for a row in none."""
    if not scored.has_scale or people(scored) < limits.SMALLEST_SHOWN:
        return None
    _, codes = _binned(scored.predicted, scored, BINS, BIN_ROWS)
    codes[~published.usable_rows(codes)] = BINS
    scale = dispersion(scored) if has_events(scored) else None
    bins, gaps, amounts, events = [], [], [], []
    for part in (scored[rows] for code, rows in members(codes) if code < BINS):
        bins.append(CalibrationBin(predicted=part.mean_prediction(), observed=part.estimate_mean_observed()))
        gaps.append(metrics.bias(part))
        amounts.append(part.amount())
        if scale:
            events.append(Events.of(part, scale))
    if not bins:
        return None
    p_bins = [each.p_off() for each in events] or [p_nonzero(gap) for gap in gaps]
    if scored.entities is None:
        # Each bin's own p-value makes the sum a chi-square even where its errors are heavy-tailed.
        p_gap = float(special.chdtrc(len(gaps), special.chdtri(1, np.maximum(p_bins, 1e-300)).sum()))
    else:
        p_gap = min(p_bins) * len(p_bins)  # bins share entities, so their evidence does not add up
    runs = [run for first in range(len(events)) for run in accumulate(events[first:])]
    far_off = min((run for run in runs if run.is_far_off), key=Events.p_off, default=None)
    sizes = np.abs([gap.value for gap in gaps])
    errors = np.nan_to_num([gap.error for gap in gaps])
    misfit = Misfit(
        output=output,
        yardstick=yardstick(scored),
        predicted=scored.mean_prediction(),
        observed=scored.mean_observed(),
        p_bias=Events.of(scored, scale).p_off() if scale else p_nonzero(metrics.bias(scored)),
        gap=float(np.average(sizes, weights=amounts)),
        gap_by_chance=float(np.average(errors, weights=amounts)) * math.sqrt(2 / math.pi),
        p_gap=p_gap,
        worst=bins[int(np.argmax(sizes))],
        rows=scored.effective_rows(),
        far_off=far_off,
        # Runs overlap so much that they count as about two tests for each bin.
        p_far_off=far_off.p_off() * min(len(runs), 2 * len(bins)) if far_off else 1.0,
    )
    return Calibration(output=output, bins=bins), misfit, codes


def residuals(scored: Scored) -> list[ResidualBin]:
    _, codes = _binned(scored.expected(), scored, BINS, RESIDUAL_ROWS)
    bins = []
    for _, rows in members(codes):
        part = scored[rows]
        errors = part.observed - part.expected()
        spread = weighted.quantiles(errors, [0.05, 0.25, 0.5, 0.75, 0.95], part.weights)
        inner = inner_range(errors, part.entities)
        if inner and inner[0] <= spread[1] and spread[3] <= inner[1]:
            percentiles = tuple(np.clip(spread, *inner).tolist())
            bins.append(
                ResidualBin(predicted=part.mean(part.expected()), percentiles=percentiles, rows=len(part))
            )
    return bins


def fit_along(
    feature: str,
    column: pd.Series,
    scored: Scored,
    model: ModelInfo,
    published: Published,
    *,
    redacted: bool = False,
) -> list[FeatureFit]:
    """One fit per output; of a multiclass model, for its commonest classes. `column` has the same rows."""
    if not scored.has_scale:
        return []
    binning, codes = _binned(column, scored, BINS if is_ordered(column) else FIT_LEVELS, BIN_ROWS // 2)
    positions = [0]
    if scored.task == "multiclass":
        observed = scored.class_shares(scored.observed)
        positions = sorted(int(i) for i in np.argsort(-observed, kind="stable")[:FIT_CLASSES] if observed[i])
    shown = []
    points: dict[int, list[tuple[float, Estimate]]] = {position: [] for position in positions}
    usable = np.flatnonzero(published.usable_rows(codes))
    for code, rows in members(codes[usable]):
        shown.append(code)
        part = scored[usable[rows]]
        for position, found in points.items():
            one = part.against_rest(position) if scored.task == "multiclass" else part
            found.append((one.mean_prediction(), one.estimate_mean_observed()))
    centres = [binning.centres[code] if binning.ordered else None for code in shown]
    if redacted and column.dtype.kind == "f":
        ascending = np.sort(column.to_numpy()[np.isfinite(column)])
        centres = [blurred(each, ascending) if isinstance(each, float) else each for each in centres]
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
