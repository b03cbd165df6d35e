"""Why the mean prediction moved between the reference and the latest period, and how importance moved."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import special

from reportgen.audit.evidence import Evidence
from reportgen.audit.predictions import stand_out
from reportgen.audit.subtraction import Published
from reportgen.common.errors import ModelError
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Unsupported, suppress_refusal
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import stacked
from reportgen.explain.shapley.change import Side, split_change
from reportgen.explain.shapley.further import Further
from reportgen.explain.shapley.summary import sizes_without_noise
from reportgen.explain.shapley.values import Positions, Values
from reportgen.results import Estimate
from reportgen.stats import weighted
from reportgen.stats.intervals import Sandwich, estimate
from reportgen.topics import Results
from reportgen.topics.periods.result import MeanChange, Part, Period, Span, WhyMoved

_FEWEST = 20  # effective rows behind a mean that is split
_FEWEST_POOLED = 50  # rows of a span between the two ends
_MOST_POOLED = 8  # such spans
_LEADING = 8
_CHANCE = 0.01  # of naming an input that did not move, over all inputs


@dataclass(frozen=True, eq=False)
class _Rows:
    """Those of one span."""

    table: Table
    positions: Positions
    first: str | None = None
    last: str | None = None

    def side(self, most: int) -> Side:
        table, at = self.table, self.positions
        mass = np.ones(len(at))
        for factor in (table.weights, table.exposure):
            if factor is not None:
                mass *= factor[at] / factor[at].max()
        units = at.astype(np.int32) if table.entities is None else table.entities[at]
        return Side.sampled(table.predictions[at], mass, units, most)


def with_why_moved(evidence: Evidence, route: Route) -> Results:
    """It follows the audit, which decides what the reference is and which periods may show figures."""
    with np.errstate(invalid="ignore", divide="ignore"):  # a share of no importance at all is unknown
        found, stated = _why_moved(evidence, route), evidence.results.route
    assert stated and stated.predictions
    spent = stated.predictions.model_copy(update={"asked": route.meter.spent})
    evidence.update({"why_moved": found, "route": stated.model_copy(update={"predictions": spent})})
    return evidence.results


def _why_moved(evidence: Evidence, route: Route) -> WhyMoved:
    results = evidence.results
    shown = [at for at, period in enumerate(results.periods) if _may_show_mean(period, evidence)]
    if shown and not (results.timeline and results.timeline.inputs_against):
        return WhyMoved(not_split="no_reference")
    if not (ends := _ends(evidence, shown) if shown else None):
        return WhyMoved(not_split="too_few_rows")
    further = Further(route, evidence.table, evidence.config, results.shap[0].method)
    # Half of the rows go to the two ends, and more where few spans lie between them.
    between = _between(evidence, *ends, min(_MOST_POOLED, further.most_rows // (2 * _FEWEST_POOLED)))
    for_each = max(further.most_rows // (2 * _MOST_POOLED), _FEWEST_POOLED)
    for_end = (further.most_rows - for_each * len(between)) // 2
    if for_end < _FEWEST:
        return WhyMoved(not_split="budget")
    spans = [ends[0], *between, ends[1]]
    sides = [span.side(for_end if span in ends else for_each) for span in spans]
    if min(sides[0].effective_rows, sides[-1].effective_rows) < _FEWEST:
        is_thin = min(sides[0].effective_size, sides[-1].effective_size) < _FEWEST
        return WhyMoved(not_split="too_few_rows" if is_thin or not further.is_cut else "budget")
    kept = [(span, side) for span, side in zip(spans, sides, strict=True) if side.effective_rows >= _FEWEST]
    if ends[0].table is not evidence.table:  # its rows and entities are others
        kept[0] = spans[0], replace(sides[0], units=sides[0].units + int(sides[-1].units.max()) + 1)
    with suppress_refusal(ModelError, Unsupported):
        return _explained(evidence, route, further, kept)
    return WhyMoved(not_split="failed")


def _ends(evidence: Evidence, shown: list[int]) -> tuple[_Rows, _Rows] | None:
    """The reference and the latest period, on rows whose means give no few rows away by subtraction."""
    table, periods, timeline = evidence.table, evidence.results.periods, evidence.results.timeline
    codes = table.period_codes
    assert codes is not None and timeline
    outside = evidence.reference if timeline.inputs_against == "reference" else None
    first = [] if outside else [at for at in shown if periods[at].label in timeline.first_periods]
    if shown[-1] in first or not (outside or first):
        return None
    sets = np.select([np.isin(codes, first), codes == shown[-1]], [0, 1], 2).astype(np.int16)
    usable: Mask = np.ones(len(table), bool)
    if table.target is not None:
        # The table by period has the mean prediction of the rows with an outcome.
        has_outcomes = [at for at in shown if periods[at].status == "measured"]
        unlabelled = np.isnan(table.target) & np.isin(codes, has_outcomes)
        if any(stand_out(unlabelled & (sets == each), table) for each in range(3)):
            usable = ~unlabelled
    if stand_out(sets == 2, table):
        usable &= Published.total(len(table), table.weights, table.entities).usable_rows(sets)
    before, after = (np.flatnonzero(usable & (sets == each)) for each in range(2))
    label = periods[shown[-1]].label
    if outside:
        reference = _Rows(outside, np.arange(len(outside)))
    else:
        reference = _Rows(table, before, periods[first[0]].label, periods[first[-1]].label)
    return (reference, _Rows(table, after, label, label)) if len(reference.positions) and len(after) else None


def _may_show_mean(period: Period, evidence: Evidence) -> bool:
    model = evidence.results.model
    if model.task != "multiclass" and model.scale != "margin":
        return "mean_prediction" in period.metrics
    is_large = period.rows - period.rows_unscored >= evidence.thresholds.group_rows
    return is_large and period.status != "thin" and not period.withheld


def _between(evidence: Evidence, reference: _Rows, latest: _Rows, most: int) -> list[_Rows]:
    """The periods between the two, in spans of about equal length. A thin span joins the next."""
    table, labels = evidence.table, [period.label for period in evidence.results.periods]
    codes = table.period_codes
    assert codes is not None
    start = 0 if reference.last is None else labels.index(reference.last) + 1
    stop = labels.index(str(latest.first))
    if start == stop or not most:
        return []
    before = np.bincount(codes + 1, minlength=len(labels) + 1).cumsum()  # rows before each period
    edges, length = [start], math.ceil((stop - start) / most)
    for edge in [*range(start + length, stop, length), stop]:
        if before[edge] - before[edges[-1]] >= _FEWEST_POOLED:
            edges.append(edge)
    edges[-1] = stop  # a thin remainder joins the last
    return [
        _Rows(table, np.flatnonzero((codes >= low) & (codes < high)), labels[low], labels[high - 1])
        for low, high in pairwise(edges)
    ]


def _explained(
    evidence: Evidence, route: Route, further: Further, spans: list[tuple[_Rows, Side]]
) -> WhyMoved:
    sides, names = [side for _, side in spans], [feature.name for feature in evidence.table.features]
    rows = stacked([span.table.take(span.positions[side.explained]) for span, side in spans])
    together = further.values(rows, np.concatenate([side.predictions[side.explained] for side in sides]))
    edges = np.cumsum([0, *(len(side.explained) for side in sides)]).tolist()
    values = [together[low:high] for low, high in pairwise(edges)]

    sizes = [sizes_without_noise(each).sum(axis=2) for each in values]
    means = np.array([weighted.mean(own, side.weights) for own, side in zip(sizes, sides, strict=True)])
    peaks = (means / np.maximum(means.sum(axis=1, keepdims=True), np.finfo(float).tiny)).max(axis=0)
    leading = [int(i) for i in np.argsort(-peaks, kind="stable")[:_LEADING] if peaks[i] > 0]
    shares = [
        {
            names[i]: Sandwich.mean(own[:, i], side.weights, own.sum(axis=1), side.units[side.explained])
            for i in leading
        }
        for own, side in zip(sizes, sides, strict=True)
    ]
    # More digits would be noise, and with the card's overall importance they could single out a few rows.
    decimals = 2 if peaks.max() >= 0.1 else 3
    return WhyMoved(
        method=together.method,
        changes=_changes(evidence, route, (sides[0], sides[-1]), (values[0], values[-1])),
        spans=[
            Span(
                first=span.first,
                last=span.last,
                is_reference=span is spans[0][0],
                rows=len(span.positions),
                rows_explained=len(side.explained),
                importance={name: _rounded(share, decimals) for name, share in own.items()},
            )
            for (span, side), own in zip(spans, shares, strict=True)
        ],
        importance_moved=_moved(shares[0], shares[-1], len(names), 2 * 10.0**-decimals),
    )


def _changes(
    evidence: Evidence, route: Route, sides: tuple[Side, Side], values: tuple[Values, Values]
) -> list[MeanChange]:
    split = split_change(route.model.link, sides, values, np.random.default_rng([evidence.config.seed, 7]))
    rows, fewest = sum(len(side.shares) for side in sides), min(side.effective_rows for side in sides)
    usual, strict = special.stdtrit(fewest - 1, 0.975), _critical(fewest - 1, split.parts.size)

    def interval(value: float, error: float) -> Estimate:
        return estimate(value, value - usual * error, value + usual * error, rows)

    def parts(changes: Floats, errors: Floats) -> list[Part]:
        return [
            Part(
                feature=evidence.table.features[i].name,
                change=interval(changes[i], errors[i]),
                standard_error=float(errors[i]),
                beyond_chance=bool(abs(changes[i]) > strict * errors[i]),
            )
            for i in np.argsort(-np.abs(changes), kind="stable")
        ]

    before, after = (side.mean for side in sides)
    return [
        MeanChange(
            output=output,
            before=float(before[at]),
            after=float(after[at]),
            change=interval(after[at] - before[at], split.total_errors[at]),
            parts=parts(split.parts[:, at], split.errors[:, at]),
        )
        for at, output in enumerate(evidence.results.model.outputs)
    ]


def _critical(freedom: float, tests: int) -> float:
    """Standard errors that chance passes in any of so many tests only rarely (Bonferroni)."""
    return float(special.stdtrit(freedom, 1 - _CHANCE / 2 / tests))


def _moved(before: dict[str, Sandwich], after: dict[str, Sandwich], inputs: int, least: float) -> list[str]:
    moves = {}
    for name, old in before.items():
        new = after[name]
        by_chance = _critical(min(old.freedom, new.freedom), inputs) * math.hypot(old.error, new.error)
        if (move := abs(new.value - old.value)) > by_chance and move > least:
            moves[name] = move
    return sorted(moves, key=lambda name: -moves[name])


def _rounded(share: Sandwich, decimals: int) -> Estimate:
    value, low, high = np.clip(share.value + share.margin * np.array([0, -1, 1]), 0, 1).round(decimals)
    return estimate(value, low, high, share.rows)
