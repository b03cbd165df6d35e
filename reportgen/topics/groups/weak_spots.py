"""Segments where the model does clearly worse: found in one half of the rows, confirmed in the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.partitions import any_of
from reportgen.core.arrays import Floats, Mask
from reportgen.stats import metrics
from reportgen.stats.bins import Binning, Codes, binned, count_distinct, is_ordered
from reportgen.stats.events import Events, dispersion, has_events
from reportgen.stats.losses import Excess, Losses, loss_metric
from reportgen.stats.privacy import people
from reportgen.stats.scored import Scored
from reportgen.stats.significance import holm
from reportgen.stats.weighted import pick
from reportgen.topics.groups.result import Condition, WeakSpot, WeakSpotSearch

FEWEST_ROWS = 200
SEGMENT_ROWS = 30  # in each half
SEARCH_ROWS = 100_000
BEAM = 6  # single conditions that are tried with a second
CANDIDATES = 4
RARE = 0.1  # below this rate, a loss hardly shows that the rate is misjudged
RARE_CLASSES = 3
MOST_NAMED = 6  # codes in one condition


@dataclass(frozen=True)
class Rule:
    """A run of one feature's bins."""

    feature: str
    first: int
    last: int

    def holds(self, codes: NDArray[np.int8] | Codes) -> Mask:
        return (codes >= self.first) & (codes <= self.last)


@dataclass(frozen=True, eq=False)
class Segment:
    rules: tuple[Rule, ...]
    promise: float  # its excess loss, in standard errors
    inside: Mask  # of the searched rows


class Search:
    """Shown each column in turn, it keeps only the searched rows' bins."""

    def __init__(self, scored: Scored, evidence: Evidence) -> None:
        self.scored, self.evidence = scored, evidence
        fingerprints, seed = evidence.table.fingerprints[evidence.labelled], evidence.config.seed
        if scored.entities is not None:
            fingerprints = scored.entities.astype(np.uint64)
        if scored.entities is None and count_distinct(np.sort(fingerprints)) * 10 < len(scored):
            # Rows repeat because few are possible. Kept together, a whole segment could land in one half.
            confirming = np.arange(len(scored), dtype=np.int32) % 2 == 1
        else:
            confirming = (fingerprints ^ np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15) >= np.uint64(2**63)
        self.confirming = confirming
        self.searched = np.flatnonzero(~confirming)[:SEARCH_ROWS].copy()
        self.weights = pick(scored.weights, self.searched)
        smaller_half = min(len(self.searched), int(confirming.sum()))
        self.has_enough_rows = people(scored) >= FEWEST_ROWS and smaller_half >= 2 * SEGMENT_ROWS
        self.binnings: dict[str, Binning] = {}
        self.codes: dict[str, NDArray[np.int8]] = {}

    def add(self, feature: str, column: pd.Series) -> None:
        sample = column.iloc[self.searched]
        most = 20 if is_ordered(column) else 60
        binning = Binning.fit(sample, self.weights, most=most, smallest=SEGMENT_ROWS // 2)
        self.binnings[feature] = binning
        self.codes[feature] = binning.codes(sample).astype(np.int8)

    def finish(self, losses: Losses) -> WeakSpotSearch:
        scored = self.scored
        codes = cache(lambda feature: self.binnings[feature].codes(Column(feature, self.evidence).labelled))

        def confirming(segments: list[Segment]) -> Iterator[tuple[Segment, Mask]]:
            for segment in segments:
                inside = self.confirming.copy()
                for rule in segment.rules:
                    inside &= rule.holds(codes(rule.feature))
                if min(map(scored.effective_rows, (inside, self.confirming & ~inside))) >= SEGMENT_ROWS:
                    yield segment, inside

        metric = loss_metric(scored)
        tested = []
        for segment, inside in confirming(self._lossy(losses[self.searched], metric)):
            within, rest = Excess.of(losses[inside]), Excess.of(losses[self.confirming & ~inside])
            spot = self._spot(segment, inside, scored, metric) if within.is_much_worse(rest) else None
            tested.append((within.p_worse(rest), spot))
        for output, one in _rare(scored, self.evidence.results.model.outputs):
            usual = _by_level(one)
            scale = dispersion(usual)
            for segment, inside in confirming(self._misjudged(usual[self.searched])):
                own, fair = Events.of(one[inside], scale), Events.of(usual[inside], scale)
                spot = None
                if own.is_far_off and (own.observed - own.predicted) * (fair.observed - fair.predicted) > 0:
                    spot = self._spot(
                        segment, inside, one, "mean_observed", predicted=own.predicted, output=output
                    )
                tested.append((fair.p_off(), spot))
        significant = holm([p_value for p_value, _ in tested])
        spots: dict[frozenset[Any], WeakSpot] = {}
        for (_, spot), is_clear in zip(tested, significant, strict=True):
            if is_clear and spot:
                spots.setdefault(frozenset(spot.conditions), spot)
        return WeakSpotSearch(
            searched_rows=len(self.searched),
            confirming_rows=int(self.confirming.sum()),
            spots=[*spots.values()],
        )

    def _lossy(self, losses: Losses, metric: str) -> list[Segment]:
        # A bounded loss varies in proportion to its mean; an error's size, to the square of its mean.
        variance = losses.usual**2 if metric == "mae" else losses.usual
        excess = losses.actual - losses.ratio().value * losses.usual
        return self._candidates(excess, variance + variance.mean() / 10, BEAM, CANDIDATES)

    def _misjudged(self, scored: Scored) -> list[Segment]:
        """Segments with more events than expected, and with fewer."""
        expected = scored.expected()
        variance = expected * (1 - expected) if scored.task == "binary" else expected
        variance = variance + variance.mean() / 10
        excess = scored.observed - expected
        return [*self._candidates(excess, variance, 1, 1), *self._candidates(-excess, variance, 1, 1)]

    def _candidates(self, excess: Floats, variance: Floats, beam: int, most: int) -> list[Segment]:
        """The most promising segments of one or two conditions that hardly overlap."""
        if self.weights is not None:
            excess, variance = excess * self.weights, variance * self.weights**2
        if not np.isfinite(excess).all() or not excess.any():
            return []
        everyone = Segment((), 0.0, np.ones(len(excess), dtype=bool))
        singles = self._refine(everyone, excess, variance, beam)
        segments = list(singles)
        for single in singles:
            # A second condition must earn its place: it is harder to read, and more often luck.
            for pair in self._refine(single, excess, variance, 1):
                drops_little = excess[pair.inside].sum() > 0.9 * excess[single.inside].sum()
                if drops_little and pair.promise > 1.1 * single.promise:
                    segments.append(pair)
        chosen: list[Segment] = []
        for segment in sorted(segments, key=lambda segment: -segment.promise):
            fresh = segment.inside.copy()
            for other in chosen:
                fresh &= ~other.inside
            # What it shares with a better segment must not be what makes it look weak.
            keeps_promise = excess[fresh].sum() > 0.7 * excess[segment.inside].sum()
            if len(chosen) < most and keeps_promise and 2 * fresh.sum() > segment.inside.sum():
                chosen.append(segment)
        return chosen

    def _refine(self, parent: Segment, excess: Floats, variance: Floats, keep: int) -> list[Segment]:
        """The best further condition on each feature, for the `keep` best features."""
        rows = np.flatnonzero(parent.inside)
        amounts = (None, excess[rows], variance[rows])
        whole = variance.sum()
        found = []
        for feature, binning in self.binnings.items():
            first, last = _runs(binning)
            if not len(first) or any(rule.feature == feature for rule in parent.rules):
                continue
            codes = self.codes[feature][rows].astype(np.intp)
            sums = np.zeros((3, len(binning.bins) + 1))
            sums[:, 1:] = np.cumsum(
                [np.bincount(codes, amount, len(binning.bins)) for amount in amounts], axis=1
            )
            counts, gains, variances = sums[:, last + 1] - sums[:, first]
            fits = (counts >= 1.2 * SEGMENT_ROWS) & (counts <= 0.6 * len(excess))
            promise = np.where(fits, gains / np.sqrt(variances * (1 - variances / whole)), 0.0)
            best = int(np.argmax(promise))
            if promise[best] > 0:
                found.append((float(promise[best]), Rule(feature, int(first[best]), int(last[best]))))
        return [
            Segment((*parent.rules, rule), promise, parent.inside & rule.holds(self.codes[rule.feature]))
            for promise, rule in sorted(found, key=lambda pair: -pair[0])[:keep]
        ]

    def _named(self, rule: Rule) -> str | None:
        """A run of numeric codes is listed by name, if every value in it has one."""
        names, binning = self.evidence.names, self.binnings[rule.feature]
        if not names.within(rule.feature):
            return None
        if not binning.ordered:
            return f"is {names.of_bin(rule.feature, binning.bins[rule.first]).label}"
        column = Column(rule.feature, self.evidence).labelled
        known = pd.Series(list(names.numbers(rule.feature)), dtype=float)
        held = known[rule.holds(binning.codes(known))].tolist()
        if not 0 < len(held) <= MOST_NAMED or not column[rule.holds(binning.codes(column))].isin(held).all():
            return None
        return f"is {any_of([names.of_value(rule.feature, code) for code in held])}"

    def _spot(self, segment: Segment, inside: Mask, scored: Scored, metric: str, **more: Any) -> WeakSpot:
        within, rest = (
            metrics.measure(scored[rows], [metric])[metric] for rows in (inside, self.confirming & ~inside)
        )
        return WeakSpot(
            conditions=[
                Condition(
                    feature=rule.feature,
                    text=f"is {self.binnings[rule.feature].describe(rule.first, rule.last)}",
                    named=self._named(rule),
                )
                for rule in segment.rules
            ],
            metric=metric,
            inside=within,
            outside=rest,
            share=scored.mean(inside) / scored.mean(self.confirming),
            **more,
        )


def _rare(scored: Scored, outputs: Sequence[str | None]) -> Iterator[tuple[str | None, Scored]]:
    """The outputs whose events, or their absence, are rare but not too few to search. Counts always are."""
    if not has_events(scored):
        return
    if scored.task == "regression":
        yield outputs[0], scored
        return
    shares = scored.class_shares(scored.observed)
    rare = [int(at) for at in np.argsort(-shares) if SEGMENT_ROWS / len(scored) <= shares[at] < RARE]
    if scored.task == "multiclass":
        yield from ((outputs[at], scored.against_rest(at)) for at in rare[:RARE_CLASSES])
    elif rare:
        yield outputs[0], scored


def _by_level(scored: Scored) -> Scored:
    """With predictions that are right on average at each level: a miss that all share is no segment's."""
    _, codes = binned(scored.predicted, scored.weights, most=10)
    is_flipped = scored.task == "binary" and scored.mean_observed() > 0.5
    predicted = np.maximum(1 - scored.predicted if is_flipped else scored.predicted, 0.0)
    weights = np.ones(len(scored)) if scored.weights is None else scored.weights / scored.weights.mean()
    happened = np.bincount(codes, weights * (~scored.observed if is_flipped else scored.observed))
    expected = np.bincount(codes, weights * predicted * (1.0 if scored.exposure is None else scored.exposure))
    predicted *= ((happened + 0.5) / (expected + 0.5))[codes]
    if scored.task == "binary":
        np.minimum(predicted, 1.0, out=predicted)
    return replace(scored, predicted=1 - predicted if is_flipped else predicted)


def _runs(binning: Binning) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last bin of every condition: a stretch of an ordered column, a level, or missing."""
    valued = sum(bin.kind in ("range", "level") for bin in binning.bins)
    first, last = np.triu_indices(valued) if binning.ordered else (np.arange(valued), np.arange(valued))
    missing = np.flatnonzero([bin.kind == "missing" for bin in binning.bins])
    return np.concatenate([first, missing]), np.concatenate([last, missing])
