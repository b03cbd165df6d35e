"""The one way to bin a conformed column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import limits, wording
from reportgen.core.arrays import Floats
from reportgen.results import Bin, Level, Value
from reportgen.stats import cuts, weighted
from reportgen.stats.bin_labels import ANY, OTHER, UNSEEN, Span, date_text, level_labels, span_words
from reportgen.stats.weighted import Weights, pick

NO_BIN = -1
EDGE_ROWS = 200_000  # enough to place the edges of bins; every row is then counted into them
Codes = NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Binning:
    """Bins fitted to one column: ascending ranges and values, or levels by weight; then `other`, `missing`.

    A range holds its `low` and not its `high`. The outer ranges are open (None), so no extreme shows.
    Edges and centres rest on the finite values, and the outer ranges take the infinite ones.

    >>> ages = pd.Series([*range(20, 60), None], dtype=float)
    >>> binning = Binning.fit(ages, most=4)
    >>> [bin.label for bin in binning.bins]
    ['below 30', '30 to 39', '40 to 49', '50 or more', 'missing']
    >>> binning.centres, binning.codes(pd.Series([18.0, 45.0, None])).tolist()
    ([24.0, 34.0, 44.0, 54.0, None], [0, 2, 4])
    """

    bins: list[Bin]
    centres: list[Value]  # a range's finite median, or the level; None if there is neither
    ordered: bool
    edges: Floats = field(default_factory=lambda: np.zeros(0))  # between ordered bins; dates in seconds
    exact: dict[int, float] = field(default_factory=dict)  # ordered bins that hold a single value
    levels: dict[Any, int] = field(default_factory=dict)  # the bin of every level seen, pooled ones too
    phrases: list[tuple[str, str]] = field(default_factory=list)  # where each ordered bin starts and ends

    @classmethod
    def fit(
        cls,
        column: pd.Series,
        weights: Weights = None,
        *,
        most: int = 10,
        spacing: Literal["quantile", "equal"] = "quantile",
        edges: Sequence[float] | None = None,
        smallest: int = limits.SMALLEST_SHOWN,
        fractions: bool = False,
    ) -> "Binning":
        """At most `most` bins of `smallest` rows or more, besides `other` and `missing`.

        `edges` are used as given, even if a range is empty. With `fractions`, the labels of whole numbers
        stay true for another column that holds values between them.
        """
        if not is_ordered(column):
            binning = _fit_levels(column, weights, most, smallest)
        else:
            tally = cuts.Tally.of(as_numbers(column), weights)
            binning = _fit_ranges(tally, is_date(column), most, spacing, edges, smallest, fractions)
        return binning.including("missing") if column.hasnans else binning

    def including(self, *kinds: Literal["other", "missing", "unseen"]) -> "Binning":
        """With bins for what another column may hold: missing values, or values that no bin takes."""
        labels = {"other": OTHER, "missing": wording.MISSING, "unseen": UNSEEN}
        added = [Bin(kind=kind, label=labels[kind]) for kind in kinds if self.position(kind) == NO_BIN]
        return replace(self, bins=self.bins + added, centres=self.centres + [None] * len(added))

    def position(self, kind: str) -> int:
        return next((code for code, bin in enumerate(self.bins) if bin.kind == kind), NO_BIN)

    def describe(self, first: int, last: int) -> str:
        """A run of bins in words, to follow "is"."""
        if first == last:
            return self.bins[first].label
        start, end = self.phrases[first][0], self.phrases[last][1]
        return " and ".join(phrase for phrase in (start, end) if phrase) or "not missing"

    def codes(self, column: pd.Series) -> Codes:
        """Each row's position in `bins`. Only another column than the fitted one can have NO_BIN."""
        missing, unseen = self.position("missing"), self.position("unseen")
        if not self.ordered:
            level_codes, levels = _factorize(column)
            lookup = [*(self.levels.get(level, unseen) for level in levels), missing]
            return np.asarray(np.array(lookup, dtype=np.int16)[level_codes])
        numbers = as_numbers(column)
        has_values = any(bin.kind in ("range", "level") for bin in self.bins)
        codes = range_codes(numbers, self.edges) if has_values else np.full(len(numbers), unseen, np.int16)
        for code, only in self.exact.items():
            codes[(codes == code) & (numbers != only)] = unseen
        codes[np.isnan(numbers)] = missing
        return codes

    def shares(self, column: pd.Series, weights: Weights = None) -> list[float]:
        """The share of the column's weight in each bin."""
        return list(weighted.shares(self.codes(column) + 1, weights, len(self.bins) + 1)[1:].tolist())


def binned(
    values: pd.Series | Floats,
    weights: Weights,
    *,
    most: int,
    smallest: int = limits.SMALLEST_SHOWN,
    fractions: bool = False,
) -> tuple[Binning, Codes]:
    """Bins and every row's code. A table's first rows are a random sample, so they can place the edges."""
    column = pd.Series(values, copy=False)
    if len(column) > EDGE_ROWS and is_ordered(column):
        head = slice(EDGE_ROWS)
        fewest = max(smallest * EDGE_ROWS // len(column), limits.SMALLEST_SHOWN)
        binning = Binning.fit(
            column.iloc[head], pick(weights, head), most=most, smallest=fewest, fractions=fractions
        )
        binning = binning.including("missing") if column.hasnans else binning
        codes = binning.codes(column)
        if codes.min() != NO_BIN:
            return binning, codes
    binning = Binning.fit(column, weights, most=most, smallest=smallest, fractions=fractions)
    return binning, binning.codes(column)


def members(codes: Codes) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each code that occurs, with the positions of its rows."""
    by_code = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    return ((code, rows) for code, rows in enumerate(by_code) if len(rows))


def count_distinct(ascending: NDArray[np.generic]) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + bool(len(ascending))


def is_date(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "M")


def is_ordered(column: pd.Series) -> bool:
    return bool(column.dtype.kind in "Mfiu")


def as_numbers(column: pd.Series) -> Floats:
    """An ordered column as floats, with dates in whole seconds and NaN if missing."""
    if not is_date(column):
        return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))
    moments = column.dt.tz_localize(None).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64))


def range_codes(numbers: Floats, edges: Floats) -> Codes:
    """How many edges lie at or below each number."""
    # For the few edges of a binning this is several times as fast as np.searchsorted.
    codes = np.zeros(len(numbers), dtype=np.int16)
    for edge in edges:
        codes += numbers >= edge
    return codes


def _factorize(column: pd.Series) -> tuple[NDArray[Any], list[Any]]:
    levels = column.astype("category").array
    return levels.codes, levels.categories.tolist()


def _fit_levels(column: pd.Series, weights: Weights, most: int, smallest: int) -> Binning:
    codes, levels = _factorize(column)
    shifted = codes.astype(np.intp) + 1
    rows = np.bincount(shifted, minlength=len(levels) + 1)[1:]
    mass = rows if weights is None else np.bincount(shifted, weights, len(levels) + 1)[1:]
    by_weight = np.argsort(-mass, kind="stable")
    shown = by_weight[rows[by_weight] >= max(smallest, 1)][:most]
    values = [level if isinstance(level := levels[code], Level) else str(level) for code in shown]
    bins = [
        Bin(kind="level", label=label, level=value)
        for value, label in zip(values, level_labels(values), strict=True)
    ]
    positions = {levels[code]: len(shown) for code in np.flatnonzero(rows)}
    if len(positions) > len(shown):
        bins.append(Bin(kind="other", label=OTHER))
    positions |= {levels[code]: position for position, code in enumerate(shown)}
    return Binning(bins, [bin.level for bin in bins], ordered=False, levels=positions)


def _fit_ranges(
    tally: cuts.Tally,
    dates: bool,
    most: int,
    spacing: str,
    given: Sequence[float] | None,
    smallest: int,
    fractions: bool,
) -> Binning:
    values = tally.values
    if not len(values) and any(tally.infinite):
        return Binning([Bin(kind="range", label=ANY)], [None], ordered=True, phrases=[("", "")])
    if not len(values):
        return Binning([], [], ordered=True)
    grain = None if fractions else cuts.grain_of(np.append(values, given) if given else values, dates=dates)
    if given is not None:
        edges = sorted(set(given))
    elif len(values) <= most:
        edges = cuts.well_filled(tally, values[1:].tolist(), smallest)
    elif spacing == "equal":
        edges = cuts.equal_widths(tally, most, smallest, whole=bool(grain), dates=dates)
        edges = cuts.well_filled(tally, edges, smallest)
    else:
        edges = cuts.well_filled(tally, cuts.equal_shares(tally, most, dates=dates), smallest)

    exact: dict[int, float] = {}
    if given is None and (spacing == "quantile" or len(values) <= most):
        edges, exact = cuts.single_values(tally, edges, most, smallest)
    held = list(pairwise([0, *np.searchsorted(values, edges).tolist(), len(values)]))
    spans = _spans(edges, exact, grain)
    words = span_words(spans, grain, dates=dates)

    def stored(number: float | None) -> float | str | None:
        return date_text(number) if dates and number is not None else number

    return Binning(
        bins=[
            Bin(kind="level", label=label, level=stored(span.low))
            if span.is_single
            else Bin(kind="range", label=label, low=stored(span.low), high=stored(span.high))
            for span, (label, _, _) in zip(spans, words, strict=True)
        ],
        centres=[stored(tally.quantile(0.5, start, stop)) if stop > start else None for start, stop in held],
        ordered=True,
        edges=np.array(
            [np.nextafter(s.low or 0.0, np.inf) if s.is_above else s.low for s in spans[1:]], float
        ),
        exact=exact,
        phrases=[(start, end) for _, start, end in words],
    )


def _spans(edges: list[float], exact: dict[int, float], grain: float | None) -> list[Span]:
    """A single value's bin is no wider than that value: the ranges beside it take all that lies between."""
    lows: list[float | None] = [None, *edges]
    for code, only in exact.items():
        lows[code] = only
        if code < len(edges) and code + 1 not in exact:
            lows[code + 1] = only + (grain or 0.0)
    return [
        Span(
            low, high, is_single=code in exact, is_above=not grain and code - 1 in exact and code not in exact
        )
        for code, (low, high) in enumerate(pairwise([*lows, None]))
    ]
