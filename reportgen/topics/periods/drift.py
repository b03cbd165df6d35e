"""Each period's distance from the reference. A column is binned once, and counted in one pass."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.evidence import Evidence
from reportgen.core.arrays import Floats, Mask
from reportgen.core.dataset import Dataset
from reportgen.stats.bins import is_ordered
from reportgen.stats.changes import LASTING
from reportgen.stats.drift.alignment import aligned
from reportgen.stats.drift.bins import Levels, Sizes, Sorted, by_direction, by_level, by_range
from reportgen.stats.drift.index import STABLE_ROWS, Indices
from reportgen.stats.drift.sides import Side
from reportgen.stats.intervals import ends
from reportgen.stats.significance import ALPHA
from reportgen.stats.weighted import effective_rows, pick
from reportgen.topics.periods.result import PeriodShift

Positions = NDArray[np.intp]
OWN_ALPHA = 0.01  # for the first and last period of a stretch that is beyond chance as a whole


def _is_odd(shift: PeriodShift, large: float) -> bool:
    """Whether one of the first periods clearly differs from the others of them."""
    value, low, _ = ends(shift.psi)
    return shift.beyond_chance and value - shift.noise >= large and low >= large / 2


def odd_first_periods(evidence: Evidence, name: str | None) -> dict[str, float]:
    """Their PSI by label, for an input or else the score."""
    results, timeline, large = evidence.results, evidence.results.timeline, evidence.thresholds.large_drift
    against = timeline and (timeline.scores_against if name is None else timeline.inputs_against)
    found: dict[str, float] = {}
    for period in results.periods:
        if period.is_reference and against == "first_periods":
            shifts = period.scores if name is None else [period.shifts.get(name)]
            if odd := [shift.psi.value or 0.0 for shift in shifts if shift and _is_odd(shift, large)]:
                found[period.label] = max(odd)
    return found


def first_periods(sizes: Floats, usable: Positions) -> Positions:
    """The first quarter of the usable periods; up to half of them, if that takes so many for enough rows."""
    enough = int(np.searchsorted(np.cumsum(sizes[usable]), STABLE_ROWS)) + 1
    return usable[: min(max(len(usable) // 4, enough), len(usable) // 2)]


@dataclass(frozen=True, eq=False)
class Course:
    """One column's drift. Each has an entry for each period that `Comparison` compares."""

    reference: Floats  # the share in each bin of what the period is held against
    held: Floats  # its own weight in each bin
    indices: Indices


class Comparison:
    """The usable periods, and what they are held against: reference data, or else the `first` of them."""

    def __init__(
        self, dataset: Dataset, sizes: Floats, usable: Positions, first: Positions, reference: Dataset | None
    ) -> None:
        assert dataset.period_codes is not None
        codes, self._periods = dataset.period_codes, len(sizes)
        self._dataset, self._reference = dataset, reference
        self._first = first = first if reference is None else first[:0]
        self._rows = np.bincount(codes + 1, minlength=len(sizes) + 1)[1:]
        later = usable[len(first) :]
        self._before, self._after = (np.flatnonzero(np.isin(codes, each)) for each in (first, later))
        self._codes = [codes[rows].astype(np.intp) for rows in (self._before, self._after)]
        self._roles = [
            (pick(dataset.weights, rows), pick(dataset.entities, rows))
            for rows in (self._before, self._after)
        ]
        if reference is not None:
            self._roles[0] = reference.weights, reference.entities
        rows = len(self._before) if reference is None else len(reference)
        # An entity counts as one row, as it may keep to one bin.
        self._size = effective_rows(rows, *self._roles[0])
        self.compared = later if len(first) == 1 else usable
        self._is_first: Mask = np.isin(self.compared, first)
        self._sizes = sizes[self.compared]
        others = self._size * (1 - self._sizes / max(sizes[first].sum(), 1))
        self._against = np.where(self._is_first, others, self._size)
        self._binning = Sizes(
            rows=min(effective_rows(rows, self._roles[0][0]), float(np.median(self._rows[later]))),
            entities=min(self._size, float(np.median(sizes[later]))),
        )

    def course(self, column: pd.Series, reference: pd.Series | None, *, is_score: bool = False) -> Course:
        old = _take(column, self._before) if reference is None else reference
        before, after = Side(old, *self._roles[0]), Side(_take(column, self._after), *self._roles[1])
        if not (is_ordered(before.column) and is_ordered(after.column)):
            return self._counted(self._by_level(before, after), before, after, self._codes[1])
        found = by_range(*aligned(before, after, is_score=is_score)[:2], self._binning)
        course = self._counted(found, before, after, self._codes[1])
        # A harmless change, such as rounding, that began late shows only in the periods that it moved.
        moved = self._clear(course, 1) & ~self._is_first
        if not 0 < moved.sum() < (~self._is_first).sum():
            return course
        rows = np.flatnonzero(np.isin(self._codes[1], self.compared[moved]))
        after = Side(_take(after.column, rows), pick(after.weights, rows), pick(after.entities, rows))
        before, after, is_approximate = aligned(before, after, is_score=is_score)
        if not is_approximate:
            return course
        again = self._counted(by_range(before, after, self._binning), before, after, self._codes[1][rows])

        def either(first: Floats, second: Floats) -> Floats:
            return np.hstack([np.where(moved[:, None], 0, first), np.where(moved[:, None], second, 0)])

        return self._course(either(course.reference, again.reference), either(course.held, again.held))

    def _counted(self, found: Sorted, before: Side, after: Side, periods: Positions) -> Course:
        bins = len(found.bins)
        held = np.bincount(periods * bins + found.after, after.weights, self._periods * bins)
        if self._reference is None:
            held += np.bincount(self._codes[0] * bins + found.before, before.weights, len(held))
        own = held.reshape(-1, bins)[self.compared].astype(np.float64)
        # A period that is part of the reference would seem closer to it than it is.
        others = np.bincount(found.before, before.weights, bins) - own * self._is_first[:, None]
        return self._course(_shares(np.maximum(others, 0.0)), own)

    def _course(self, reference: Floats, held: Floats) -> Course:
        return Course(reference, held, Indices.of(reference, _shares(held), self._against, self._sizes))

    def _by_level(self, before: Side, after: Side) -> Sorted:
        levels = Levels.of(before, after)
        found = by_level(before, after, levels, self._binning)
        split = by_direction(found, before, after, levels)
        # The split bins overstate their evidence, so the rare levels must have moved beyond doubt.
        return split[0] if split and split[1] <= ALPHA / len(self._dataset.features) else found

    def shifts(self, course: Course, columns: int, output: str | None = None) -> dict[int, PeriodShift]:
        """By period. `columns` are all that are tested alike."""
        indices, clear = course.indices, self._clear(course, columns)
        return {
            period: PeriodShift(
                psi=indices.estimate(at, int(self._rows[period])),
                noise=float(indices.noise[at]),
                fewest_rows=float(min(self._sizes[at], self._against[at])),
                beyond_chance=bool(clear[at]),
                output=output,
            )
            for at, period in enumerate(self.compared.tolist())
        }

    def _clear(self, course: Course, columns: int) -> Mask:
        return course.indices.p_values <= ALPHA / (columns * len(self.compared))

    def stretches(
        self, course: Course, columns: int, threshold: float, large: float
    ) -> list[tuple[int, int]]:
        """Where the index stays at the threshold or above, beyond chance: ranges of `compared`."""
        indices = course.indices
        is_raised = (indices.values - indices.noise >= threshold / 2) & ~self._is_first
        is_raised[1:-1] |= is_raised[:-2] & is_raised[2:]  # one quiet period does not end it
        is_high, clear = indices.values >= threshold, self._clear(course, columns)
        found = []
        for start, stop in np.flatnonzero(np.diff(is_raised, prepend=False, append=False)).reshape(-1, 2):
            marked = start + np.flatnonzero((is_high & (indices.p_values <= OWN_ALPHA))[start:stop])
            if not len(marked):
                continue
            # It has ended only if the periods after it are quiet, and not merely too small to tell.
            span = slice(int(marked[0]), int(stop if stop == len(is_high) else marked[-1] + 1))
            if span.stop - span.start < LASTING:
                is_found = span.stop == len(is_high) and bool(clear[span].all())
            else:
                is_found = (is_high & clear)[span].sum() >= LASTING or self._is_clear_pooled(
                    course, span, columns, threshold
                )
            if is_found and indices.values[span].mean() >= threshold:
                found.append((span.start, span.stop))
        first = len(self._first)
        if first < 2 or not found:
            return found
        shifts = self.shifts(course, columns)
        if not any(_is_odd(shifts[period], large) for period in self._first.tolist()):
            return found
        # Every later period differs from a blend, so only a leap among them dates a change.
        leaps = first + 1 + np.flatnonzero((np.diff(indices.values) >= large)[first:] & clear[first + 1 :])
        inside = [(leaps[(leaps >= start) & (leaps < stop)], stop) for start, stop in found]
        return [
            (int(own[0]), stop)
            for own, stop in inside
            if len(own) and (stop - own[0] >= LASTING or stop == len(clear))
        ]

    def _is_clear_pooled(self, course: Course, span: slice, columns: int, threshold: float) -> bool:
        dataset = self._dataset
        assert dataset.period_codes is not None
        size = float(self._sizes[span].sum())
        if dataset.entities is not None or dataset.weights is not None:
            rows = np.flatnonzero(np.isin(dataset.period_codes, self.compared[span]))
            size = effective_rows(len(rows), pick(dataset.weights, rows), pick(dataset.entities, rows))
        held = course.held[span]
        reference = np.average(course.reference[span], axis=0, weights=held.sum(axis=1))
        pooled = Indices.of(reference, _shares(held.sum(axis=0)), self._size, size)
        windows = len(self.compared) ** 2 / 2
        return bool(pooled.values[0] >= threshold and pooled.p_values[0] <= ALPHA / (columns * windows))


def _take(column: pd.Series, rows: Positions) -> pd.Series:
    return pd.Series(column.array.take(rows), copy=False)


def _shares(held: Floats) -> Floats:
    return np.asarray(held / held.sum(axis=-1, keepdims=True))
