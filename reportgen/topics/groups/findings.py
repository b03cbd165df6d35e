"""Findings and doubts about groups and weak spots."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import TOO_WEAK, Found
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.names import selection_words
from reportgen.prose.text import joined, with_interval
from reportgen.results import Doubt
from reportgen.stats.intervals import difference, ends, quotient
from reportgen.stats.losses import loss_metric
from reportgen.topics import Results
from reportgen.topics.groups.differences import ERROR_RATES, surely_lowest
from reportgen.topics.groups.result import Breakdown, Group
from reportgen.topics.groups.sentences import FLAGS

LOSS_NAMES = {"mae": "The average error (MAE)", "brier": "The error (Brier score)", "accuracy": "Accuracy"}
BIASES = {"overpredicted", "underpredicted"}  # one group's is often the other's opposite
_UNJUDGED = {
    "cannot be scored": "The model cannot score any row where {}.",
    "too few scored": "The model can score too few rows to judge it where {}.",
    "too few rows": "There are too few rows to judge the model where {}.",
    "pooled": "A group too small to judge is pooled with a larger one where {}.",
    "no outcomes": "The model's errors were not judged where {}: no row there has an outcome.",
    "too few outcomes": "Too few rows have an outcome to judge the model's errors where {}.",
    "withheld": "Figures are withheld, and gaps in them not tested, where {}: by subtraction they would "
    "reveal a few rows.",
}


def _flagged(evidence: Evidence, code: str) -> Iterator[tuple[Breakdown, list[Group]]]:
    """A crossing is passed over where its columns already tell of each kind of difference that it has."""
    told: dict[str, set[str]] = {}
    for breakdown in evidence.results.groups:
        flags: set[str] = {
            flag for group in breakdown.groups for flag in group.flags if FLAGS[flag].code == code
        }
        if len(breakdown.columns) == 1:
            told[breakdown.columns[0]] = {*flags, *BIASES} if flags & BIASES else flags
        else:
            flags = flags.difference(*(told[column] for column in breakdown.columns))
        if flags:
            yield breakdown, [group for group in breakdown.groups if flags & set(group.flags)]


def _also(opening: str, breakdown: Breakdown, groups: Sequence[Group], value: Callable[[Group], str]) -> str:
    """A sentence that names each further group, with its value."""
    places = [f"where {breakdown.describe(group)} ({value(group)})" for group in groups]
    return f" {opening} {joined(places)}." if places else ""


def _value(name: str) -> Callable[[Group], str]:
    return lambda group: METRICS[name].write(ends(group.metrics[name])[0])


def _ratio(group: Group, limit: float, *, interval: bool = True) -> str:
    assert group.disparity is not None
    low, high = (group.disparity.low, group.disparity.high) if interval else (None, None)
    return wording.with_interval(ends(group.disparity)[0], low, high, partial(wording.below, limit=limit))


def disparity(evidence: Evidence) -> Iterator[Found]:
    profile = evidence.results.profile
    for breakdown, groups in _flagged(evidence, "disparity"):
        worst, *others = sorted(groups, key=lambda group: ends(group.metrics["selection_rate"]))
        own = worst.metrics["selection_rate"]
        reference = next(group for group in breakdown.groups if group.levels == breakdown.reference)
        selected = selection_words(evidence.results)
        rivals = [reference] if breakdown.reference_declared else breakdown.groups
        ratios = [(quotient(own, rival.metrics["selection_rate"]), rival) for rival in rivals]
        limit = evidence.thresholds.disparity
        # The most favoured group may be so small that the difference shows more surely against another.
        surest, rival = min(
            (each for each in ratios if ends(each[0])[0] < limit), key=lambda each: ends(each[0])[2]
        )
        assert profile is not None and worst.disparity is not None
        also = f" Against those where {breakdown.describe(rival)} it is "
        also += f"{with_interval('disparity', surest)}."
        yield Found(
            severity="high" if ends(surest)[2] < limit else "medium",
            subject=breakdown.subject,
            title=f"{FLAGS['disparity'].clause} where {breakdown.describe(worst)}",
            detail=f"{wording.percent(ends(own)[0])} of these {wording.count(worst.rows)} are "
            f"{selected}{' by weight' if evidence.results.data.weight else ''}, against "
            f"{wording.percent(ends(reference.metrics['selection_rate'])[0])} "
            f"of the {reference.rows:,} where {breakdown.describe(reference)}. The disparity ratio is "
            f"{_ratio(worst, limit)}, below {evidence.threshold('disparity')}."
            f"{also if ends(surest)[2] < limit <= ends(worst.disparity)[2] else ''}"
            + _also(
                "The ratio is also below that threshold",
                breakdown,
                others,
                partial(_ratio, limit=limit, interval=False),
            ),
            next_step="Find which inputs produce the gap, and record whether they justify it or a model "
            "with a smaller gap would do as well.",
        )


def unequal_error_rates(evidence: Evidence) -> Iterator[Found]:
    """It names both rates: first the error that denies the favourable outcome, else the wider difference."""
    model, favourable = evidence.results.model, evidence.results.outcome.favourable
    adverse = favourable and (
        "false_negative_rate" if favourable == model.outputs[0] else "false_positive_rate"
    )
    for breakdown, groups in _flagged(evidence, "error_rate_gap"):
        unequal = [
            _UnequalRate.of(name, breakdown, flagged)
            for name, flag in ERROR_RATES.items()
            if (flagged := [group for group in groups if flag in group.flags])
        ]
        first, *rest = sorted(unequal, key=lambda each: (each.name != adverse, each.ratio))
        title = f"The {METRICS[first.name].noun} is higher where {breakdown.describe(first.worst)}"
        detail = first.sentence("It", breakdown)
        for other in rest:
            rate, where = METRICS[other.name].noun, breakdown.describe(other.worst)
            title += f", and the {rate} where {where}"
            detail = first.sentence(f"The {METRICS[first.name].noun}", breakdown)
            detail += " " + other.sentence(f"Where {where}, the {rate}", breakdown)
        if any(each.base_rates_differ() for each in unequal):
            detail += " The outcome itself is not equally common in these groups, which can cause such a gap."
        yield Found(
            severity="medium" if min(each.ratio for each in unequal) <= 0.5 else "low",
            subject=breakdown.subject,
            title=title,
            detail=detail,
            next_step="Decide whether this kind of error harms the people in this group. If it does, limit "
            "it with a `worst_group` check.",
        )


@dataclass(frozen=True)
class _UnequalRate:
    name: str
    best: Group
    worst: Group
    others: list[Group]

    @classmethod
    def of(cls, name: str, breakdown: Breakdown, flagged: list[Group]) -> "_UnequalRate":
        known = [group for group in breakdown.groups if group.metrics[name].value is not None]
        lowest = surely_lowest(group.metrics[name] for group in known)
        worst, *others = sorted(flagged, key=lambda group: ends(group.metrics[name]), reverse=True)
        return cls(name, next(group for group in known if group.metrics[name] is lowest), worst, others)

    @property
    def ratio(self) -> float:
        return ends(self.best.metrics[self.name])[0] / ends(self.worst.metrics[self.name])[0]

    def base_rates_differ(self) -> bool:
        _, low, high = ends(difference(*(each.metrics["mean_observed"] for each in (self.worst, self.best))))
        return low > 0 or high < 0

    def sentence(self, opening: str, breakdown: Breakdown) -> str:
        value = _value(self.name)
        return (
            f"{opening} is {with_interval(self.name, self.worst.metrics[self.name])}, against "
            f"{value(self.best)} where {breakdown.describe(self.best)}."
        ) + _also("It is also higher", breakdown, self.others, value)


def group_weakness(evidence: Evidence) -> Iterator[Found]:
    performance = evidence.results.performance
    for breakdown, groups in _flagged(evidence, "group_weakness"):
        assert performance is not None and evidence.scored is not None
        name = loss_metric(evidence.scored)
        worst, *others = sorted(groups, key=lambda g: ends(g.metrics[name]), reverse=name != "accuracy")
        yield Found(
            severity="medium",
            subject=breakdown.subject,
            title=f"The model does worse where {breakdown.describe(worst)}",
            detail=f"{LOSS_NAMES[name]} is {with_interval(name, worst.metrics[name])} for these "
            f"{wording.count(worst.metrics[name].rows)}, against "
            f"{METRICS[name].write(ends(performance.metrics[name])[0])} "
            f"for all rows. Other rows with similar predictions have smaller errors."
            + _also("The model also does worse", breakdown, others, _value(name)),
            next_step="Check that the training data covers this group and that its inputs are recorded as "
            "well as the others'.",
        )


def group_bias(evidence: Evidence) -> Iterator[Found]:
    def means(group: Group) -> list[str]:
        return [
            evidence.amount(ends(group.metrics[name])[0]) for name in ("mean_prediction", "mean_observed")
        ]

    def both(group: Group) -> str:
        return " against ".join(means(group))

    for breakdown, groups in _flagged(evidence, "group_bias"):
        worst, *others = sorted(groups, key=lambda group: -abs(ends(group.metrics["bias"])[0]))
        predicted, observed = means(worst)
        high, low = ([each for each in others if flag in each.flags] for flag in sorted(BIASES))
        yield Found(
            severity="medium",
            subject=breakdown.subject,
            title=f"Predictions run too {'high' if 'overpredicted' in worst.flags else 'low'} where "
            f"{breakdown.describe(worst)}",
            detail=f"For these {wording.count(worst.metrics['bias'].rows)} the predicted "
            f"{evidence.results.outcome.label} "
            f"averages {predicted}, but {observed} was observed."
            + _also("Predictions run too high", breakdown, high, both)
            + _also("Predictions run too low", breakdown, low, both),
            next_step="Look for something that sets this group apart and that the model's inputs miss.",
        )


def unconfirmed_differences(evidence: Evidence) -> Iterator[Doubt]:
    """In single columns: among the many cells of a crossing, some difference is large."""
    for code in dict.fromkeys(words.code for words in FLAGS.values()):
        for breakdown in evidence.results.single_groups():
            hints = [
                (group, flag)
                for group in breakdown.groups
                for flag in group.unconfirmed
                if FLAGS[flag].code == code
            ]
            if code == "disparity":
                hints.sort(key=lambda hint: ends(hint[0].metrics["selection_rate"]))
            elif code == "error_rate_gap":
                rates = {flag: name for name, flag in ERROR_RATES.items()}
                hints = [hint for hint in hints if hint[1] == hints[0][1]]  # two kinds of rate do not compare
                hints.sort(key=lambda hint: -ends(hint[0].metrics[rates[hint[1]]])[0])
            if hints:
                alike = [breakdown.describe(group) for group, flag in hints[1:] if flag == hints[0][1]]
                also = f" The same holds where {joined(alike, 3)}." if alike else ""
                text = f"{_difference(evidence, breakdown, *hints[0])}, but {TOO_WEAK}.{also}"
                yield Doubt(code=code, subject=breakdown.columns[0], text=text)


def _difference(evidence: Evidence, breakdown: Breakdown, group: Group, flag: str) -> str:
    where = f"where {breakdown.describe(group)}"
    if flag == "disparity":
        return (
            f"The disparity ratio is {_ratio(group, evidence.thresholds.disparity)} {where}. "
            f"That is below {wording.number(evidence.thresholds.disparity, 10)}"
        )
    return f"{FLAGS[flag].clause} {where}"


def unjudged_groups(evidence: Evidence) -> Iterator[Doubt]:
    if evidence.results.groups and evidence.results.outcome.favourable is None:
        yield Doubt(code="disparity", text="Disparity was not judged: `outcome.favourable` is not declared.")
    for text in unjudged(evidence.results, most=2):
        yield Doubt(code="group_weakness", text=text)
    for breakdown in evidence.results.single_groups():
        if breakdown.follows_score:
            yield Doubt(
                code="disparity",
                subject=breakdown.columns[0],
                text=f"The groups of {breakdown.labels[0]} are bands of the model's own score, so their "
                "selection and error rates differ by construction. They were not tested for gaps.",
            )


def unjudged(results: Results, most: int) -> Iterator[str]:
    """A sentence for each reason why groups of single columns have no metrics."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    for breakdown in results.single_groups():
        for group in breakdown.groups:
            where = breakdown.describe(group)
            # Every kind of model has one of these wherever a group has enough outcomes.
            errors = group.metrics.get("accuracy") or group.metrics.get("mae")
            if group.withheld:
                places["withheld"].append(where)
            elif not group.sufficient or (errors and errors.value is None):
                places[group.why_unknown()].append(where)
            elif group.rows_pooled:
                places["pooled"].append(where)
    for reason, sentence in _UNJUDGED.items():
        if places[reason]:
            yield sentence.format(joined(places[reason], most))


def weak_spot(evidence: Evidence) -> Iterator[Found]:
    told = set()
    for spot in evidence.results.weak_spots.spots if evidence.results.weak_spots else []:
        if spot.subject in told:
            continue
        told.add(spot.subject)
        where = " and ".join(
            f"{evidence.label(condition.feature)} {condition.words}" for condition in spot.conditions
        )
        rows = f"this {wording.percent(spot.share)} of rows"
        if spot.predicted is None:
            title = "The model does worse"
            detail = (
                f"{LOSS_NAMES[spot.metric]} is {with_interval(spot.metric, spot.inside)} for {rows}, "
                f"against {METRICS[spot.metric].write(ends(spot.outside)[0])} "
                "for the rest. Other rows with similar predictions have smaller errors."
            )
        else:
            rate = ends(spot.inside)[0]
            predicted, observed = evidence.amounts(spot.predicted, rate)
            title = f"Predictions run too {'high' if spot.predicted > rate else 'low'}"
            detail = (
                f"For {rows} the predicted {evidence.predicted(spot.output)} averages {predicted}, but "
                f"{observed} was observed."
            )
        yield Found(
            severity="medium" if spot.share >= 0.05 else "low",
            subject=spot.subject,
            title=f"{title} where {where}",
            detail=detail,
            next_step="Treat predictions for these rows with more caution, and look for missing inputs or "
            "thin training data there.",
        )
