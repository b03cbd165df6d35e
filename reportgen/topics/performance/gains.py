"""How much of the outcome the rows with the highest scores hold."""

import numpy as np

from reportgen.results import Bin
from reportgen.stats.bins import Codes
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import product
from reportgen.topics.performance.calibration import BINS
from reportgen.topics.performance.result import GainsBand


def gains(scored: Scored, bins: list[Bin], codes: Codes, weight_unit: float) -> list[GainsBand]:
    """Over the calibration's bins, so that nothing new can be had by subtraction. Equal scores share one."""
    rows = np.bincount(codes, minlength=BINS)[:BINS]
    shown = np.flatnonzero(rows)[::-1]
    amounts, events, expected = (
        np.bincount(codes, product(each, scored.weights))[shown]
        for each in (scored.exposure, scored.observed, scored.expected())
    )
    if len(shown) < 2 or not events.any():
        return []
    shares, held = amounts / amounts.sum(), events / events.sum()
    reached, captured = (each.cumsum() / each.cumsum()[-1] for each in (amounts, events))
    return [
        GainsBand(
            scores=bins[code],
            rows=rows[code],
            events=events[at] * weight_unit,
            predicted=expected[at] / amounts[at] if scored.has_scale else None,
            observed=events[at] / amounts[at],
            lift=held[at] / shares[at],
            cumulative_share=reached[at],
            cumulative_events=captured[at],
            cumulative_lift=captured[at] / reached[at],
        )
        for at, code in enumerate(shown)
    ]
