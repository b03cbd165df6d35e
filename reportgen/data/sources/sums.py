"""Finds the cells of one column that are the sum of other cells, and weighs how likely that is by chance.

Evidence is in digits: 4 means that about one in 10,000 ordinary columns shows such a match.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log10

import numpy as np

from reportgen.core.arrays import Floats

_DIGITS_PER_ADDEND = 1.5  # 1, 2, 3 is no more telling for being written 0.37, 0.74, 1.11
_PER_BLOCK = 0.3  # since each has several ways to go on
_MOST_STEPS = 100
_LEVELS = 3  # of totals above the lowest


@dataclass(frozen=True)
class Sum:
    row: int
    evidence: float


class Column:
    def __init__(self, numbers: Floats, precision: float) -> None:
        """`precision` is the relative error of the type that the numbers were stored in."""
        self._values = np.where((np.abs(numbers) < 1e100) & (np.abs(numbers) > 1e-100), numbers, 0.0)
        self._precision = precision
        self._ordered = np.sort(np.abs(self._values))
        sample = self._values[:: len(numbers) // 1000 + 1]
        # The last decimal place of most cells. Each may have been rounded to it after the sum was taken.
        self._place = float(np.quantile(np.minimum(_places(sample), 1), 0.25))

    def grand_total(self) -> list[Sum]:
        """The cell that is the sum of all others, wherever it stands."""
        values = self._values
        row = int(np.abs(values - values.sum() / 2).argmin())
        if not self._is_near(values[row], values.sum() - values[row], len(values)):
            return []
        evidence = self._evidence(values[row], np.delete(values, row), at_end=row in (0, len(values) - 1))
        return [] if evidence is None else [Sum(row, evidence)]

    def scattered_subtotals(self) -> list[Sum]:
        """The largest cells add up to all others, once for each level of totals, in any order of rows."""
        ordered = self._ordered
        below = np.cumsum(ordered)
        found = []
        for levels in range(1, _LEVELS + 1):
            for split in np.searchsorted(below, below[-1] / (levels + 1)) + np.arange(2):
                rest, largest = ordered[:split], ordered[split:]
                total = largest.sum() / levels
                if 2 <= len(largest) <= split / 3 and self._is_near(total, below[split - 1], split):
                    digits = self._digits(largest[0], rest, abs(total - below[split - 1]))
                    # Weights that balance classes add up alike, but take few values.
                    if digits is not None and len(np.unique(ordered[split - 1 :])) > 0.9 * (len(largest) + 1):
                        apart = log10(largest[0] / rest[-1])
                        found.append(Sum(int(np.abs(self._values).argmax()), digits + 3 * apart - 1))
        return [max(found, key=lambda one: one.evidence)] if found else []

    def subtotals(self, *, above: bool) -> list[Sum]:
        """The likeliest run of blocks that each end in their sum, or start with it if that is `above`."""
        values = self._values[::-1] if above else self._values
        before = np.concatenate([[0], np.cumsum(values)])
        # A cell is the sum of the rows from `start` where this equals before[start].
        marks = before[:-1] - values
        runs: dict[int, tuple[float, list[Sum]]] = {start: (-0.5 * start, []) for start in range(_LEVELS)}
        # The first block may have no subtotal. Starting where the largest cell suggests is one try in many.
        peak = int(np.abs(values).argmax())
        runs.setdefault(int(np.abs(before[: peak + 1] - marks[peak]).argmin()), (-log10(len(values)), []))
        best: tuple[float, list[Sum]] = (0.0, [])
        tried: set[int] = set()
        while runs and len(tried) < _MOST_STEPS and best[0] < 12:
            start = max(runs, key=lambda at: runs[at][0])
            score, run = runs.pop(start)
            tried.add(start)
            for match in self._blocks_from(start, values, before, marks):
                longer = score + match.evidence, [*run, match]
                # Chance strings weak matches together too, but seldom as far as the table's end.
                breaks_off = match.row < len(values) - 1 - _LEVELS
                net = max(longer[0] / 2, longer[0] - 2 * len(run)) if breaks_off else longer[0]
                best = (net, longer[1]) if net > best[0] else best
                for skipped in range(_LEVELS):  # totals of a higher level, or headings
                    following, left = match.row + 1 + skipped, longer[0] - 0.5 * skipped
                    if following not in tried and left > runs.get(following, (-1.5,))[0]:
                        runs[following] = left, longer[1]
        score, run = best
        share = score / sum(match.evidence for match in run) if run else 0
        return [
            Sum(len(values) - 1 - match.row if above else match.row, match.evidence * share) for match in run
        ]

    def _blocks_from(self, start: int, values: Floats, before: Floats, marks: Floats) -> list[Sum]:
        if start >= len(values) - 1:
            return []
        stop = len(values)
        if self._only_rises:  # no cell can be the sum once that has passed the largest
            stop = int(np.searchsorted(before, before[start] + 1.01 * self._ordered[-1], "right"))
        misses = np.abs(marks[start + 1 : stop] - before[start])
        misses[values[start + 1 : stop] == 0] = np.inf
        found = []
        for _ in range(min(3, len(misses))):
            nearest = int(misses.argmin())
            row = start + 1 + nearest
            if np.isinf(misses[nearest]) or not self._is_near(
                values[row], before[row] - before[start], nearest + 1
            ):
                break
            misses[nearest] = np.inf
            evidence = self._evidence(values[row], values[start:row], at_end=row == len(values) - 1)
            # The total of a single row is a copy of it, which shows nothing.
            found.append(Sum(row, -0.1 if evidence is None else evidence - _PER_BLOCK))
        return found

    @cached_property
    def _only_rises(self) -> bool:
        return bool(self._values.min() >= 0)

    @cached_property
    def _is_sorted(self) -> bool:
        steps = np.diff(self._values)
        return bool(steps.min() >= 0 or steps.max() <= 0)

    def _is_near(self, total: float, summed: float, rows: int) -> bool:
        rounding = min(float(_places(np.array([total]))[0]), 1) / 2 + self._place * rows**0.5
        return abs(total - summed) <= min(rounding + self._precision * abs(total), 0.02 * abs(total))

    def _digits(self, total: float, addends: Floats, miss: float) -> float | None:
        """To how many digits the sum is met. None without two numbers to add."""
        addends = addends[np.abs(addends) > self._precision * abs(total)]
        if len(addends) < 2 or not total:
            return None
        # Among multiples of 500, or copies of one number, a sum is met to that step at best.
        step = abs(addends[0]) if np.ptp(addends) == 0 else _places(addends[:: len(addends) // 100 + 1]).min()
        width = max(step, 4 * miss, self._precision * abs(total))
        return min(log10(max(abs(total) / width, 1)), _DIGITS_PER_ADDEND * (len(addends) - 1))

    def _evidence(self, total: float, addends: Floats, *, at_end: bool) -> float | None:
        digits = self._digits(total, addends, abs(total - addends.sum()))
        if digits is None:
            return None
        rows, size = len(self._ordered), abs(total)
        first, after = (int(np.searchsorted(self._ordered, size, side)) for side in ("left", "right"))
        # The chance of this very value: that of one as large, thinned by its digits, or how often it recurs.
        chance = max((rows - first) / rows * 10**-digits, (after - first - 1) / rows)
        if after - first == 1 and after == rows:
            chance *= self._ordered[-2] / size
        # Elsewhere, every row was a try. So it was in a sorted column, which ends in its largest anyway.
        return -log10(chance * (1 if at_end and not self._is_sorted else len(addends)))


def _places(values: Floats) -> Floats:
    """The largest power of ten that each value is a multiple of; 0 past six decimals."""
    powers = 10.0 ** np.arange(-6, 10)
    multiples = values[:, None] / powers
    is_whole = np.abs(multiples - np.round(multiples)) <= 1e-14 * np.abs(multiples)
    return np.asarray((is_whole * powers).max(axis=1))
