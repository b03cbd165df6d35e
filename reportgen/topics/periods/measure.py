"""The figures of each period. Rows are divided among the periods once, so time grows with the rows alone."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.predictions import prediction_metrics
from reportgen.audit.rules import Meter, Update
from reportgen.audit.subtraction import Published
from reportgen.common.metrics import HEADLINE_METRICS, METRICS, RankMetric
from reportgen.common.names import fold
from reportgen.core.arrays import Mask
from reportgen.core.table import Table
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.bins import members
from reportgen.stats.scored import Scored, score
from reportgen.stats.weighted import effective_sizes, pick
from reportgen.topics.periods import changes
from reportgen.topics.periods.changes import Outcomes
from reportgen.topics.periods.disparities import disparities
from reportgen.topics.periods.drift import Comparison, Course, Positions, first_periods
from reportgen.topics.periods.implied import implied
from reportgen.topics.periods.result import LastingChange, Period, PeriodShift, Timeline

_BESIDE = ("mean_prediction", "mean_observed", "bias", "gini")
# Of a withheld period. In a rarer class one row moves a ranking metric, or its interval, by whole steps.
_DECIMALS, _FEWEST_TO_ROUND = 2, 50


@dataclass
class _Figures:
    metrics: dict[str, Estimate] = field(default_factory=dict)
    implied: dict[str, float] = field(default_factory=dict)
    withheld: bool = False


class PeriodMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self.table = table = evidence.table
        dataset, fewest = table.dataset, evidence.thresholds.group_rows
        assert table.periods is not None and table.period_codes is not None
        assert dataset.period_codes is not None
        self.labels = table.periods.labels
        length = len(self.labels) + 1  # the rows without a date come last
        self._codes, all_codes = table.period_codes % length, dataset.period_codes % length
        self._has_outcome = np.zeros(len(table), bool) if table.target is None else ~np.isnan(table.target)
        self._rows = [
            np.bincount(codes, minlength=length)
            for codes in (all_codes, self._codes, self._codes[self._has_outcome])
        ]
        sizes = effective_sizes(all_codes, dataset.weights, dataset.entities, length)[:-1]
        self._usable = np.flatnonzero(sizes >= fewest)
        self._first = first_periods(sizes, self._usable)

        self._scored = self._large(np.ones(len(table), bool))
        self._labelled = self._large(self._has_outcome)
        self._with_means = self._safe_outcomes()

        def comparison(reference: Table | None) -> Comparison | None:
            if not len(self._usable if reference else self._first):
                return None
            known = reference.dataset if reference else None
            return Comparison(dataset, sizes, self._usable, self._first, known)

        # A model's scores on its own training rows differ from those on any other rows.
        declared = evidence.config.data.reference
        self._score_reference = evidence.reference if declared and declared.out_of_sample else None
        self._inputs = comparison(evidence.reference)
        is_same = self._score_reference is evidence.reference
        self._scores = self._inputs if is_same else comparison(None)
        self._courses: dict[str, Course] = {}
        self.latest: list[LastingChange] = []  # changes in the latest period alone, which may not last

    def add(self, column: Column) -> None:
        if self._inputs:
            reference = self.evidence.reference
            known = reference.dataset.column(column.name) if reference else None
            self._courses[column.name] = self._inputs.course(column.all_rows, known)

    def finish(self) -> Update:
        evidence, outputs = self.evidence, self.evidence.results.model.outputs
        rows_of = {period: rows for period, rows in members(self._codes) if period in self._scored}
        selecting, predicting = self._safe_selections(), self._safe_predictions()
        outcomes: dict[int, Outcomes] = {}
        figures = {
            period: self._measure(period, rows, outcomes, period in selecting, period in predicting)
            for period, rows in rows_of.items()
        }
        ratios = disparities(evidence, {period: rows_of[period] for period in selecting})
        shifts: dict[str, dict[int, PeriodShift]] = {}
        found: list[LastingChange] = []
        scores = []
        limits = evidence.thresholds.drift, evidence.thresholds.large_drift
        if self._scores:
            for at, output in enumerate(outputs):
                known = _scores(self._score_reference, at) if self._score_reference else None
                course = self._scores.course(_scores(self.table, at), known, is_score=True)
                scores.append(self._scores.shifts(course, len(outputs), output))
                spans = self._scores.stretches(course, len(outputs), *limits)
                subject = str(output) if len(outputs) > 1 else ""
                found += changes.of_drift("score_drift", subject, scores[-1], spans, self.labels)
        if self._inputs:
            for name, course in self._courses.items():
                shifts[name] = self._inputs.shifts(course, len(self._courses))
                if fold(name) == fold(evidence.results.data.date or ""):
                    continue  # it differs from period to period by construction
                spans = self._inputs.stretches(course, len(self._courses), *limits)
                found += changes.of_drift("input_drift", name, shifts[name], spans, self.labels)

        first = self._first.tolist() if self._score_reference is None else []
        periods = []
        for at, label in enumerate(self.labels):
            own = {name: each[at] for name, each in shifts.items() if at in each}
            rows, scored, labelled = (int(each[at]) for each in self._rows)
            periods.append(
                Period(
                    label=label,
                    rows=rows,
                    rows_unscored=rows - scored,
                    rows_with_outcome=labelled,
                    status=self._status(at),
                    is_reference=at in first,
                    psi={name: shift.psi.value or 0.0 for name, shift in own.items()},
                    shifts=own,
                    scores=[each[at] for each in scores if at in each],
                    disparities=ratios.get(at, []),
                    **vars(figures.get(at, _Figures())),
                )
            )
        metric = self._followed(periods)
        found += changes.of_performance(evidence, periods, outcomes, metric)
        found += changes.of_bias(evidence, periods, outcomes)
        found += changes.of_disparity(evidence, periods)
        found = changes.in_order(found)
        self.latest = [each for each in found if each.during.first == each.during.last]
        timeline = Timeline(
            metric=metric,
            first_periods=[self.labels[at] for at in first],
            inputs_against=_against(self._inputs, evidence.reference),
            scores_against=_against(self._scores, self._score_reference),
            changes=[each for each in found if each not in self.latest],
        )
        return {"periods": periods, "timeline": timeline}

    def _status(self, period: int) -> Literal["measured", "empty", "thin", "no_outcomes"]:
        if not self._rows[0][period]:
            return "empty"
        if period not in self._usable:
            return "thin"
        return "measured" if period in self._labelled else "no_outcomes"

    def _large(self, rows: Mask) -> list[int]:
        """The usable periods that have enough of these rows: the latest, then the largest first."""
        weights, entities = pick(self.table.weights, rows), pick(self.table.entities, rows)
        sizes = effective_sizes(self._codes[rows], weights, entities, len(self.labels))
        large = self._usable[sizes[self._usable] >= self.evidence.thresholds.group_rows].tolist()
        return [*large[-1:], *sorted(large[:-1], key=lambda period: -sizes[period])]

    def _total(self, rows: Mask) -> Published:
        table = self.table
        return Published.total(int(rows.sum()), pick(table.weights, rows), pick(table.entities, rows))

    def _safe_outcomes(self) -> list[int]:
        """The periods whose means of outcomes give away no few rows, with all else that the card shows."""
        if not self._labelled:
            return []
        evidence = self.evidence
        evidence.published, safe = evidence.published.adding(self._codes[self._has_outcome], self._labelled)
        return safe

    def _safe_selections(self) -> list[int]:
        if self.evidence.selection is None:
            return []
        if self._has_outcome.all():
            return self._with_means
        published, disclosure = self._total(np.ones(len(self.table), bool)), self.evidence.disclosure
        for parts in disclosure.singles:
            published, _ = published.adding(
                parts.codes[self.table.has_score], disclosure.with_decisions[parts]
            )
        return published.adding(self._codes, self._scored)[1]

    def _safe_predictions(self) -> list[int]:
        """Of the periods without outcomes. The mean prediction on all other rows is known."""
        wanted = [period for period in self._scored if period not in self._labelled]
        rows = ~self._has_outcome | np.isin(self._codes, wanted)
        return self._total(rows).adding(self._codes[rows], wanted)[1] if wanted else []

    def _measure(
        self, period: int, rows: Positions, outcomes: dict[int, Outcomes], selecting: bool, predicting: bool
    ) -> _Figures:
        evidence, table, model = self.evidence, self.table, self.evidence.results.model
        predicted = prediction_metrics(table, model, evidence.selection, rows)
        allowed = {"selection_rate": selecting, "mean_prediction": predicting}
        if period in self._labelled or model.scale == "margin":
            predicted.pop("mean_prediction", None)
        values = {name: value for name, value in predicted.items() if allowed[name]}
        withheld = len(values) < len(predicted)
        if period in self._labelled:
            rows = rows[self._has_outcome[rows]]
            part = score(table, model, rows)
            assert part is not None
            asked = {check.metric for check in evidence.config.checks}
            wanted = {*HEADLINE_METRICS[part.task], *_BESIDE, *asked}
            names = [name for name in metrics.applicable(part, asked) if name in wanted]
            thin = metrics.too_thin(part, names, evidence.thresholds.group_rows)
            if period not in self._with_means:
                names, withheld = [name for name in names if isinstance(METRICS[name], RankMetric)], True
            values |= metrics.measure(part, [name for name in names if name not in thin])
            if withheld:
                values = _coarse_rankings(values, part)
            bias = metrics.bias(part) if "bias" in values else None
            outcomes[period] = Outcomes(part.amount(), part.effective_rows(), bias)
        known = {name: value for name, value in values.items() if value.value is not None}
        expected = self._implied(rows)
        if withheld:
            expected = {name: round(value, _DECIMALS) for name, value in expected.items()}
        return _Figures(known, expected, withheld)

    def _implied(self, rows: Positions) -> dict[str, float]:
        table, model = self.table, self.evidence.results.model
        if model.task == "regression" or model.scale != "probability" or table.decisions is None:
            return {}
        positions = [model.classes.index(str(output)) for output in model.outputs]
        decided = (table.decisions[rows, None] == positions).astype(np.float64)
        return implied(table.predictions[rows], decided, pick(table.weights, rows))

    def _followed(self, periods: list[Period]) -> str | None:
        """The first of its kind that at least half of the measured periods have; else one that is implied."""
        names = changes.FOLLOWED[self.evidence.results.model.task]
        held = {name: sum(name in period.metrics for period in periods) for name in names}
        observed = [name for name in names if held[name] and 2 * held[name] >= max(held.values())]
        expected = [name for name in names if any(name in period.implied for period in periods)]
        return next(iter(observed + expected), None)


def _coarse_rankings(values: dict[str, Estimate], part: Scored) -> dict[str, Estimate]:
    """A ranking is no sum over rows, but its digits count the positives P: 2·AUC·P·(n - P) is whole."""
    kept = {name: each for name, each in values.items() if not isinstance(METRICS[name], RankMetric)}
    if len(kept) == len(values):
        return values
    sizes = part.class_sizes(part.observed > 0 if part.task == "regression" else part.observed)
    if sizes[sizes > 0].min() < _FEWEST_TO_ROUND:
        return kept
    return {name: kept.get(name) or _rounded(each) for name, each in values.items()}


def _rounded(exact: Estimate) -> Estimate:
    """The interval only widens."""
    steps = 10**_DECIMALS
    return Estimate(
        value=None if exact.value is None else round(exact.value, _DECIMALS),
        low=None if exact.low is None else math.floor(exact.low * steps) / steps,
        high=None if exact.high is None else math.ceil(exact.high * steps) / steps,
        rows=exact.rows,
    )


def _scores(table: Table, at: int) -> pd.Series:
    return pd.Series(table.on_every_row(at), copy=False)


def _against(
    comparison: Comparison | None, reference: Table | None
) -> Literal["reference", "first_periods"] | None:
    return None if comparison is None else "reference" if reference else "first_periods"
