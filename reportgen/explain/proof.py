"""Holding a model's parts, and the closed forms made from them, to the model's own predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen import wording
from reportgen.core.forest import Forest
from reportgen.core.model import Floats, Internals, Link, Unsupported, respond
from reportgen.explain.owners import MIXED
from reportgen.explain.probes import Probe
from reportgen.explain.rows import blocks, compose, compose_encoded

DOUBLE = 1e-9
SINGLE = 1e-5
# Rounding grows with the size of the numbers, however small their range: some units in the last place.
_ROUNDING = {DOUBLE: 256 * 2.0**-52, SINGLE: 32 * 2.0**-23}
_VISIBLE = 1e-3  # of the range
_COMPOSED_ROWS = 512


def slack(values: Floats, tolerance: float) -> float:
    """The largest difference among numbers like these that rounding could explain.

    >>> slack(np.array([0.0, 10.0]), DOUBLE) < 2e-8 < slack(np.array([1e9, 1e9]), DOUBLE) < 1e-4
    True
    """
    low, high = float(values.min()), float(values.max())
    return tolerance * (high - low) + _rounding(max(-low, high), high - low, tolerance)


def _rounding(size: float, spread: float, tolerance: float) -> float:
    """Rounding that would show on a curve is excused only in the very last digits."""
    usual = _ROUNDING[tolerance] * size
    return min(usual, max(_VISIBLE * spread, usual / 16))


def tolerance_of(predictions: Floats) -> float:
    """For a model that does not say how it sums, judge by the digits that it returns."""
    with np.errstate(over="ignore"):
        return SINGLE if np.array_equal(predictions.astype(np.float32), predictions) else DOUBLE


def largest_difference(found: Floats, expected: Floats) -> float:
    """Infinite if the shapes differ or a value is NaN."""
    if found.shape != expected.shape:
        return np.inf
    return float(np.nan_to_num(np.abs(found - expected).max(), nan=np.inf, posinf=np.inf))


def carried(link: Link, margins: Floats, rounding: float) -> float:
    """How far this much rounding in the margins moves the predictions."""
    if not np.isfinite(rounding):
        return 0.0
    if link == "softmax":
        return rounding / 2
    return largest_difference(respond(link, margins + rounding), respond(link, margins))


@dataclass
class Findings:
    difference: float = 0.0  # between the model in two parts and its own predictions
    closed_form_difference: float = 0.0  # the same for the forest or the linear form
    closed_form_fault: str | None = None


@dataclass(frozen=True, eq=False)
class Proof:
    link: Link
    internals: Internals
    tolerance: float
    width: int  # encoded columns

    def run(self, probes: list[Probe], forest: Forest | None) -> Findings:
        """Raises Unsupported if the encoder and estimator together do not give the predictions."""
        found = Findings()
        for probe in probes:
            # Each probe is judged on its own range, so wild made-up rows never excuse real ones.
            allowed = slack(probe.predictions, self.tolerance)
            for block in blocks(len(probe.rows), self.width):
                encoded, expected = self.internals.encode(probe.rows.iloc[block]), probe.predictions[block]
                margins = self.internals.margins(encoded)
                spread = float(np.ptp(margins))
                margin_rounding = _rounding(self._size_of_terms(encoded, margins), spread, self.tolerance)
                predictions = respond(self.link, margins)
                difference = largest_difference(predictions, expected)
                if difference > allowed + carried(self.link, margins, margin_rounding):
                    raise Unsupported(_fault("the encoder and estimator, run apart,", difference, probe))
                found.difference = max(found.difference, difference)

                closed = None if found.closed_form_fault else self._closed_form(encoded, forest)
                if closed is None:
                    continue
                apart = largest_difference(closed, margins)
                if apart > self.tolerance * spread + margin_rounding:
                    what = "the imported trees" if forest else "the linear form"
                    found.closed_form_fault = _fault(what, apart, probe)
                difference = largest_difference(respond(self.link, closed), expected)
                found.closed_form_difference = max(found.closed_form_difference, difference)
        return found

    def composition(self, rows: pd.DataFrame, owners: NDArray[np.intp], seed: int) -> None:
        """Raises Unsupported unless composing encoded columns equals encoding the composed rows."""
        rng = np.random.default_rng(seed)
        count = blocks(_COMPOSED_ROWS, self.width)[0].stop
        sources = rows.take(rng.permutation(len(rows))[:count])
        picks = rng.integers(len(sources), size=(count, rows.shape[1]))
        composed = compose_encoded(np.ascontiguousarray(self.internals.encode(sources).T), owners, picks)
        encoded = self.internals.encode(compose(sources, picks))
        if not np.allclose(composed, encoded, rtol=DOUBLE, atol=0, equal_nan=True):
            raise Unsupported(MIXED)

    def _closed_form(self, encoded: Floats, forest: Forest | None) -> Floats | None:
        if forest is not None:
            from reportgen.explain import trees

            return trees.margins(forest, encoded, 1)
        linear = self.internals.linear
        return None if linear is None else encoded @ linear.coefficients + linear.intercept

    def _size_of_terms(self, encoded: Floats, margins: Floats) -> float:
        """Large terms that cancel leave their rounding in a small sum."""
        linear = self.internals.linear
        terms = margins if linear is None else np.abs(encoded) @ np.abs(linear.coefficients)
        return max(float(np.abs(terms).max()), float(np.abs(margins).max()))


def _fault(what: str, difference: float, probe: Probe) -> str:
    size = f" by up to {wording.number(difference, 2)}" if np.isfinite(difference) else ""
    return f"{what} differed from the model{size} on {probe.name}"
