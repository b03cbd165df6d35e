"""The Jeffreys test of each grade, and the order, concentration and stability of the scale."""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.audit.evidence import Evidence
from reportgen.audit.grading import event_class
from reportgen.audit.rules import Meter, Update
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.stats import weighted
from reportgen.stats.bins import NO_BIN, Codes, members
from reportgen.stats.drift.index import Indices
from reportgen.stats.intervals import share_and_trials, wilson
from reportgen.stats.privacy import count_people
from reportgen.stats.significance import holm, p_higher_share, trials_of_shares
from reportgen.stats.weighted import pick
from reportgen.topics.grades.result import BackTest, Grade, GradedPeriod, RatingScale, Reversal, light_of
from reportgen.topics.grades.scale import find_scale

PERIODS_WITH_RATES = 12  # the latest; earlier ones get their lights


def jeffreys(events: float, rows: float, rate: float) -> float:
    """
    >>> round(jeffreys(15, 1000, 0.01), 6)
    0.063228
    """
    return float(special.betainc(events + 0.5, rows - events + 0.5, rate))


def herfindahl(shares: Floats) -> float | None:
    """
    >>> herfindahl(np.array([0.5, 0.5])), herfindahl(np.array([1.0, 0.0]))
    (0.0, 1.0)
    """
    if len(shares) < 2 or not shares.sum() > 0:
        return None
    return min(max(1 + math.log(np.square(shares).sum()) / math.log(len(shares)), 0.0), 1.0)


@dataclass(frozen=True)
class Tally:
    """The outcomes of some rows, before anything is withheld."""

    rows: int = 0
    people: int = 0
    events: int = 0
    rate: float = 0.0  # weighted
    trials: float = 0.0  # the independent rows that they are worth
    predicted: float | None = None

    @property
    def p(self) -> float | None:
        if self.predicted is None or not self.rows:
            return None
        return jeffreys(self.rate * self.trials, self.trials, self.predicted)

    def shown(self, *, in_full: bool, fewest: int = SMALLEST_SHOWN) -> BackTest:
        light = light_of(self.p) if self.people >= fewest else None
        if not self.rows:
            return BackTest(rows=0, events=0, predicted=self.predicted)
        if not in_full:
            return BackTest(rows=self.rows, light=light)
        return BackTest(
            rows=self.rows,
            events=self.events,
            predicted=self.predicted,
            observed=wilson(self.rate, self.trials, self.rows),
            jeffreys_p=self.p,
            light=light,
        )


class GradeMeter(Meter):
    """It is made before the performance's, so that a bin of the score gives way to a grade."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        if evidence.config.grades is None:
            return
        results, table = evidence.results, evidence.table
        self.scale, self.event = find_scale(evidence), event_class(results.model, results.outcome)
        codes = self.scale.codes(table)
        assert codes is not None
        self.codes, self._count = codes, len(self.scale.names)
        # Of the rows with a score and an outcome. Those without a grade come last.
        self._tested = np.where(codes == NO_BIN, self._count, codes)[table.has_score][evidence.labelled]
        held = dict(members(self._tested))
        self.tallies = [self._tally(held.get(at, np.zeros(0, np.intp)), at) for at in range(self._count)]
        self._shown = self._publish(self._tested, dict(enumerate(self.tallies)), SMALLEST_SHOWN)

    def _tally(self, rows: NDArray[np.intp], grade: int | None = None) -> Tally:
        scored, rates = self.evidence.scored, self.scale.rates
        stated = rates[grade] if rates and grade is not None and grade < len(rates) else None
        if scored is None or not len(rows):
            return Tally(predicted=stated)
        part, is_positive = scored[rows], self.event == self.evidence.results.model.outputs[0]
        events, predicted = part.observed == is_positive, stated
        if rates and grade is None and self._tested[rows].max() < len(rates):
            predicted = part.mean(np.take(rates, self._tested[rows]))
        elif not rates and part.probabilities:
            predicted = part.mean(part.predicted if is_positive else 1 - part.predicted)
        rate, trials = share_and_trials(events, part.weights, part.entities)
        return Tally(
            len(rows), count_people(len(rows), part.entities), int(events.sum()), rate, trials, predicted
        )

    def _publish(self, codes: Codes, tallies: dict[int, Tally], fewest: int) -> list[int]:
        """The largest are the last to be withheld."""
        wanted = sorted(
            (at for at in tallies if tallies[at].people >= fewest), key=lambda at: -tallies[at].rows
        )
        self.evidence.published, shown = self.evidence.published.adding(codes, wanted)
        return shown

    def _spread(self, table: Table, codes: Codes) -> tuple[Floats, float]:
        """Each grade's share, and the independent rows behind them."""
        known, dataset = codes != NO_BIN, table.dataset
        if not known.any():
            return np.zeros(self._count), 0.0
        weights, entities = pick(dataset.weights, known), pick(dataset.entities, known)
        shares = weighted.shares(codes[known], weights, self._count)
        return shares, trials_of_shares(codes[known], weights, entities)

    def finish(self) -> Update:
        evidence, stated = self.evidence, self.evidence.config.grades
        if stated is None:
            return {}
        scale, reference = self.scale, evidence.reference
        (shares, trials), before, psi = self._spread(evidence.table, self.codes), None, None
        self.fewest_trials = trials
        if reference and trials and (codes := scale.codes(reference)) is not None and codes.max() >= 0:
            before, earlier = self._spread(reference, codes)
            psi = Indices.of(before, shares, earlier, trials).estimate(0, int((self.codes >= 0).sum()))
            self.fewest_trials = min(trials, earlier)
        ranges = scale.cuts.ranges if scale.cuts else [(None, None)] * self._count
        grades = [
            Grade(
                grade=name,
                share=shares[at],
                reference_share=None if before is None else before[at],
                score_from=ranges[at][0],
                score_below=ranges[at][1],
                is_listed=at < scale.listed,
                **dict(self.tallies[at].shown(in_full=at in self._shown)),
            )
            for at, name in enumerate(scale.names)
        ]
        graded = self._tested < self._count
        self.overall = self._tally(np.flatnonzero(graded))
        is_safe = graded.all() or self._publish((~graded).astype(np.int16), {0: self.overall}, SMALLEST_SHOWN)
        source = evidence.config.data.reference
        found = RatingScale(
            event_class=self.event,
            column=stated.column,
            ordered_by=scale.ordered_by,
            has_master_scale=scale.rates is not None,
            rows_ungraded=int((self.codes == NO_BIN).sum()),
            overall=self.overall.shown(in_full=bool(is_safe) and self.overall.people >= SMALLEST_SHOWN),
            reversals=self._reversals(),
            concentration=herfindahl(shares[: scale.listed] / (shares[: scale.listed].sum() or 1)),
            psi=psi,
            psi_is_judged=psi is not None and bool(stated.column or (source and source.out_of_sample)),
        )
        return {"grades": grades, "rating_scale": found}

    def _reversals(self) -> list[Reversal]:
        tallies, names = self.tallies, self.scale.names
        known = [at for at in range(self.scale.listed) if tallies[at].people >= SMALLEST_SHOWN]
        pairs, neighbours = list(combinations(known, 2)), set(pairwise(known))
        p_values = [
            p_higher_share(*((tallies[at].rate, tallies[at].trials) for at in pair)) for pair in pairs
        ]
        return [
            Reversal(better=names[first], worse=names[second], is_significant=is_significant)
            for (first, second), is_significant in zip(pairs, holm(p_values), strict=True)
            if is_significant
            or ((first, second) in neighbours and tallies[first].rate > tallies[second].rate)
        ]

    def by_period(self) -> list[GradedPeriod]:
        """For after the other topics, whose figures have priority."""
        evidence, dataset, count = self.evidence, self.evidence.table.dataset, self._count
        if dataset.periods is None or dataset.period_codes is None:
            return []
        fewest, graded = evidence.thresholds.group_rows, self.codes != NO_BIN
        when = dataset.period_codes[evidence.table.has_score][evidence.labelled]
        tested = dict(members(np.where(self._tested < count, when + 1, 0).astype(np.int16)))
        tested.pop(0, None)  # without a date or a grade
        places = {period: place * count for place, period in enumerate(list(tested)[-PERIODS_WITH_RATES:])}
        cells, tallies = np.full(len(when), len(places) * count, np.int16), {}
        for period, rows in tested.items():
            for grade, among in members(self._tested[rows]):
                tallies[period, grade] = self._tally(rows[among], grade)
                if period in places:
                    cells[rows[among]] = places[period] + grade
        latest = {
            places[period] + grade: each for (period, grade), each in tallies.items() if period in places
        }
        shown, found = self._publish(cells, latest, fewest), []
        for period, rows in members(np.where(graded, dataset.period_codes + 1, 0).astype(np.int16)):
            if period:
                tests = [
                    tallies.get((period, at), Tally()).shown(
                        in_full=period in places and places[period] + at in shown, fewest=fewest
                    )
                    for at in range(count)
                ]
                whole = self._tally(tested.get(period, np.zeros(0, np.intp)))
                found.append(
                    GradedPeriod(
                        label=dataset.periods.labels[period - 1],
                        rows=len(rows),
                        shares=weighted.shares(self.codes[rows], pick(dataset.weights, rows), count).tolist(),
                        tests=tests,
                        overall=whole.shown(in_full=False, fewest=fewest).light,
                    )
                )
        return found
