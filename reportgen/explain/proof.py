"""Holding a model's parts, and the closed forms made from them, to the model's own predictions."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen import wording
from reportgen.core.forest import Forest
from reportgen.core.model import Floats, Internals, Link, Unsupported, respond
from reportgen.explain.owners import MIXED
from reportgen.explain.probes import Probe
from reportgen.explain.rows import blocks, compose, compose_encoded, stacked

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
    internals: Internals  # whose `margins` were proved
    difference: float = 0.0  # between the model in two parts and its own predictions
    closed_form_difference: float = 0.0  # the same for the forest or the linear form
    closed_form_fault: str | None = None


@dataclass(frozen=True, eq=False)
class Proof:
    link: Link
    internals: Internals
    tolerance: float
    width: int  # encoded columns

    def run(self, probes: list[Probe], forest: Forest | None, *, trees_suffice: bool) -> Findings:
        """Raises Unsupported if the encoder and estimator together do not give the predictions.

        With `trees_suffice` and no link, the trees are held to the predictions directly, and then stand in
        for the estimator, which saves scoring every row with it a second time.
        """
        if forest is not None and trees_suffice and self.link == "identity":
            by_trees = replace(self.internals, margins=lambda encoded: _tree_margins(forest, encoded))
            with suppress(Unsupported):
                found = replace(self, internals=by_trees).run(probes, None, trees_suffice=False)
                return replace(found, closed_form_difference=found.difference)
        rows = stacked([probe.rows for probe in probes])
        scored = [self._scored(rows.iloc[block], forest) for block in blocks(len(rows), self.width)]
        ends = np.cumsum([len(probe.rows) for probe in probes])[:-1]
        by_probe = (np.split(np.concatenate(parts), ends) for parts in zip(*scored, strict=True))
        found = Findings(self.internals)
        # Each probe is judged on its own range, so wild made-up rows never excuse real ones.
        for probe, margins, closed, terms in zip(probes, *by_probe, strict=True):
            spread = float(np.ptp(margins))
            rounding = _rounding(float(terms.max()), spread, self.tolerance)
            difference = largest_difference(respond(self.link, margins), probe.predictions)
            if not difference <= slack(probe.predictions, self.tolerance) + carried(
                self.link, margins, rounding
            ):
                raise Unsupported(_fault("the encoder and estimator, run apart,", difference, probe))
            found.difference = max(found.difference, difference)

            apart = largest_difference(closed, margins)
            if apart > self.tolerance * spread + rounding and not found.closed_form_fault:
                what = "the imported trees" if forest else "the linear form"
                found.closed_form_fault = _fault(what, apart, probe)
            difference = largest_difference(respond(self.link, closed), probe.predictions)
            found.closed_form_difference = max(found.closed_form_difference, difference)
        return found

    def _scored(self, rows: pd.DataFrame, forest: Forest | None) -> tuple[Floats, Floats, Floats]:
        """The estimator's margins, those of its closed form if it has one, and the size of their terms."""
        encoded, linear = self.internals.encode(rows), self.internals.linear
        margins = self.internals.margins(encoded)
        if linear is None:
            return margins, _tree_margins(forest, encoded) if forest else margins, np.abs(margins)
        # Large terms that cancel leave their rounding in a small sum.
        terms = np.maximum(np.abs(encoded) @ np.abs(linear.coefficients), np.abs(margins))
        return margins, encoded @ linear.coefficients + linear.intercept, terms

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


def _tree_margins(forest: Forest, encoded: Floats) -> Floats:
    from reportgen.explain import trees

    return trees.margins(forest, encoded, 1)


def _fault(what: str, difference: float, probe: Probe) -> str:
    size = f" by up to {wording.number(difference, 2)}" if np.isfinite(difference) else ""
    return f"{what} differed from the model{size} on {probe.name}"
