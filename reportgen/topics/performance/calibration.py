"""Observed against predicted, in bins of the prediction."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy import special

from reportgen.audit.subtraction import Published
from reportgen.common import limits
from reportgen.stats import metrics, weighted
from reportgen.stats.bins import Binning, Codes, members
from reportgen.stats.events import Events, dispersion, has_events
from reportgen.stats.privacy import binned_by_people, inner_range, people
from reportgen.stats.scored import Scored
from reportgen.stats.significance import p_nonzero
from reportgen.topics.performance.result import Calibration, CalibrationBin, ResidualBin

BINS = 10
BIN_ROWS = 20
RESIDUAL_ROWS = 100  # so that five lie at or beyond the outer percentiles


@dataclass(frozen=True)
class Misfit:
    """How far one output's predictions lie from the outcomes."""

    output: str | None
    spread: float
    predicted: float
    observed: float
    p_bias: float
    distance: float  # on average, between predicted and observed over the bins
    distance_by_chance: float
    p_distance: float
    worst: CalibrationBin
    rows: float  # effective
    far_off: Events | None  # the run of bins that is most surely off by a large ratio
    p_far_off: float


def score_bins(scored: Scored, published: Published) -> tuple[Binning, Codes] | None:
    """Also each row's bin, which is BINS for a row in none."""
    if people(scored) < limits.SMALLEST_SHOWN:
        return None
    binning, codes = binned_by_people(scored.predicted, scored, BINS, BIN_ROWS)
    codes[~published.usable_rows(codes)] = BINS
    return (binning, codes) if codes.min() < BINS else None


def calibrate(scored: Scored, output: str | None, codes: Codes) -> tuple[Calibration, Misfit]:
    scale = dispersion(scored) if has_events(scored) else None
    bins, biases, amounts, events = [], [], [], []
    for part in (scored[rows] for code, rows in members(codes) if code < BINS):
        bins.append(CalibrationBin(predicted=part.mean_prediction(), observed=part.estimate_mean_observed()))
        biases.append(metrics.bias(part))
        amounts.append(part.amount())
        if scale:
            events.append(Events.of(part, scale))
    p_bins = [each.p_off() for each in events] or [p_nonzero(bias) for bias in biases]
    if scored.entities is None:
        # Each bin's own p-value makes the sum a chi-square even where its errors are heavy-tailed.
        p_distance = float(special.chdtrc(len(biases), special.chdtri(1, np.maximum(p_bins, 1e-300)).sum()))
    else:
        p_distance = min(p_bins) * len(p_bins)  # bins share entities, so their evidence does not add up
    runs = [run for first in range(len(events)) for run in accumulate(events[first:])]
    far_off = min((run for run in runs if run.is_far_off), key=Events.p_off, default=None)
    sizes = np.abs([bias.value for bias in biases])
    errors = np.nan_to_num([bias.error for bias in biases])
    misfit = Misfit(
        output=output,
        spread=scored.outcome_spread(),
        predicted=scored.mean_prediction(),
        observed=scored.mean_observed(),
        p_bias=Events.of(scored, scale).p_off() if scale else p_nonzero(metrics.bias(scored)),
        distance=float(np.average(sizes, weights=amounts)),
        distance_by_chance=float(np.average(errors, weights=amounts)) * math.sqrt(2 / math.pi),
        p_distance=p_distance,
        worst=bins[int(np.argmax(sizes))],
        rows=scored.effective_rows(),
        far_off=far_off,
        # Runs overlap so much that they count as about two tests for each bin.
        p_far_off=far_off.p_off() * min(len(runs), 2 * len(bins)) if far_off else 1.0,
    )
    return Calibration(output=output, bins=bins), misfit


def residuals(scored: Scored) -> list[ResidualBin]:
    _, codes = binned_by_people(scored.expected(), scored, BINS, RESIDUAL_ROWS)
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
