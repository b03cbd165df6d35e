"""Findings and doubts about groups."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.measures.group_gaps import ERROR_RATES, surely_lowest
from reportgen.audit.stats.intervals import difference, ends, quotient
from reportgen.audit.stats.losses import loss_metric
from reportgen.results import Breakdown, Doubt, Finding, Group

FLAG_CODES = {
    "disparity": "disparity",
    "weaker": "group_weakness",
    "overpredicted": "group_bias",
    "underpredicted": "group_bias",
    "false_positives": "error_rate_gap",
    "false_negatives": "error_rate_gap",
}
LOSS_NAMES = {"mae": "The average error (MAE)", "brier": "The error (Brier score)", "accuracy": "Accuracy"}


def _flagged(evidence: Evidence, code: str) -> Iterator[tuple[Breakdown, list[Group]]]:
    """A crossing is passed over where one of its columns already tells the story."""
    told: set[str] = set()
    for breakdown in evidence.results.groups:
        groups = [group for group in breakdown.groups if code in map(FLAG_CODES.get, group.flags)]
        if groups and not told & set(breakdown.columns):
            if len(breakdown.columns) == 1:
                told.add(breakdown.columns[0])
            yield breakdown, groups


def _others(groups: list[Group]) -> str:
    return (
        f" {wording.count(len(groups) - 1, 'other group is', 'other groups are')} also affected."
        if len(groups) > 1
        else ""
    )


def disparity(evidence: Evidence) -> Iterator[Finding]:
    profile = evidence.results.profile
    for breakdown, groups in _flagged(evidence, "disparity"):
        worst = min(groups, key=lambda group: ends(group.metrics["selection_rate"]))
        own = worst.metrics["selection_rate"]
        reference = next(group for group in breakdown.groups if group.levels == breakdown.reference)
        rivals = [reference] if breakdown.reference_declared else breakdown.groups
        ratios = [(quotient(own, rival.metrics["selection_rate"]), rival) for rival in rivals]
        limit = evidence.thresholds.disparity
        # The most favoured group may be so small that the gap shows more surely against another.
        surest, rival = min(
            (each for each in ratios if ends(each[0])[0] < limit), key=lambda each: ends(each[0])[2]
        )
        assert profile is not None and worst.disparity is not None
        also = f" Against those where {phrases.where(breakdown, rival)} it is "
        also += f"{phrases.figure('disparity', surest)}."
        yield Finding(
            code="disparity",
            severity="high" if ends(surest)[2] < limit else "medium",
            subject=phrases.subject(breakdown),
            title=f"The favourable outcome is rarer where {phrases.where(breakdown, worst)}",
            detail=f"{wording.percent(ends(own)[0])} of these {wording.count(worst.rows)} are "
            f"{profile.selection}, against {wording.percent(ends(reference.metrics['selection_rate'])[0])} "
            f"of the {reference.rows:,} where {phrases.where(breakdown, reference)}. The disparity ratio is "
            f"{phrases.figure('disparity', worst.disparity)}, below {evidence.threshold('disparity')}."
            f"{also if ends(surest)[2] < limit <= ends(worst.disparity)[2] else ''}{_others(groups)}",
            next_step="Find which inputs produce the gap, and record whether they justify it or a model "
            "with a smaller gap would do as well.",
        )


def error_rate_gap(evidence: Evidence) -> Iterator[Finding]:
    for breakdown, groups in _flagged(evidence, "error_rate_gap"):
        gaps = []
        for name, flag in ERROR_RATES.items():
            if flagged := [group for group in groups if flag in group.flags]:
                lowest = surely_lowest(
                    each.metrics[name] for each in breakdown.groups if each.metrics[name].value is not None
                )
                best = next(group for group in breakdown.groups if group.metrics[name] is lowest)
                worst = max(flagged, key=lambda group: ends(group.metrics[name]))
                gaps.append((ends(lowest)[0] / ends(worst.metrics[name])[0], name, worst, best))
        ratio, name, worst, best = min(gaps, key=lambda gap: gap[0])
        _, low, high = ends(difference(worst.metrics["mean_observed"], best.metrics["mean_observed"]))
        base_rates = " The outcome itself is not equally common in the two, which can cause such a gap."
        yield Finding(
            code="error_rate_gap",
            severity="medium" if ratio <= 0.5 else "low",
            subject=phrases.subject(breakdown),
            title=f"The {phrases.noun(name)} is higher where {phrases.where(breakdown, worst)}",
            detail=f"It is {phrases.figure(name, worst.metrics[name])}, against "
            f"{wording.metric(name, ends(best.metrics[name])[0])} where {phrases.where(breakdown, best)}."
            f"{base_rates if low > 0 or high < 0 else ''}{_others(groups)}",
            next_step="Decide whether this kind of error harms the people in this group. If it does, limit "
            "it with a `worst_group` check.",
        )


def group_weakness(evidence: Evidence) -> Iterator[Finding]:
    performance = evidence.results.performance
    for breakdown, groups in _flagged(evidence, "group_weakness"):
        assert performance is not None and evidence.scored is not None
        name = loss_metric(evidence.scored)
        worst = (min if name == "accuracy" else max)(groups, key=lambda group: ends(group.metrics[name]))
        yield Finding(
            code="group_weakness",
            severity="medium",
            subject=phrases.subject(breakdown),
            title=f"The model does worse where {phrases.where(breakdown, worst)}",
            detail=f"{LOSS_NAMES[name]} is {phrases.figure(name, worst.metrics[name])} for these "
            f"{wording.count(worst.metrics[name].rows)}, against "
            f"{wording.metric(name, ends(performance.metrics[name])[0])} "
            f"for all rows. Other rows with similar predictions have smaller errors.{_others(groups)}",
            next_step="Check that the training data covers this group and that its inputs are recorded as "
            "well as the others'.",
        )


def group_bias(evidence: Evidence) -> Iterator[Finding]:
    for breakdown, groups in _flagged(evidence, "group_bias"):
        worst = max(groups, key=lambda group: abs(ends(group.metrics["bias"])[0]))
        predicted, observed = (
            evidence.amount(ends(worst.metrics[name])[0]) for name in ("mean_prediction", "mean_observed")
        )
        yield Finding(
            code="group_bias",
            severity="medium",
            subject=phrases.subject(breakdown),
            title=f"Predictions run too {'high' if 'overpredicted' in worst.flags else 'low'} where "
            f"{phrases.where(breakdown, worst)}",
            detail=f"For these {wording.count(worst.metrics['bias'].rows)} the predicted "
            f"{evidence.results.outcome.label} "
            f"averages {predicted}, but {observed} was observed.{_others(groups)}",
            next_step="Look for something that sets this group apart and that the model's inputs miss.",
        )


def unconfirmed_gaps(evidence: Evidence) -> Iterator[Doubt]:
    """In single columns: among the many cells of a crossing, some gap is always large."""
    for code in dict.fromkeys(FLAG_CODES.values()):
        for breakdown in evidence.results.single_groups():
            hints = [
                (group, flag)
                for group in breakdown.groups
                for flag in group.unconfirmed
                if FLAG_CODES[flag] == code
            ]
            if code == "disparity":
                hints.sort(key=lambda hint: ends(hint[0].metrics["selection_rate"]))
            if hints:
                text = f"{_gap(evidence, breakdown, *hints[0])}, but {phrases.TOO_WEAK}."
                yield Doubt(code=code, subject=breakdown.columns[0], text=text)


def _gap(evidence: Evidence, breakdown: Breakdown, group: Group, flag: str) -> str:
    where = f"where {phrases.where(breakdown, group)}"
    if flag == "disparity":
        assert group.disparity is not None
        return (
            f"The disparity ratio is {phrases.figure('disparity', group.disparity)} {where}. "
            f"That is below {wording.number(evidence.thresholds.disparity, 10)}"
        )
    gaps = {
        "weaker": "The model's errors are larger",
        "overpredicted": "Predictions run too high",
        "underpredicted": "Predictions run too low",
        "false_positives": "False positives are more common",
        "false_negatives": "False negatives are more common",
    }
    return f"{gaps[flag]} {where}"


def unjudged_groups(evidence: Evidence) -> Iterator[Doubt]:
    if evidence.results.groups and evidence.results.outcome.favourable is None:
        yield Doubt(code="disparity", text="Disparity was not judged: `outcome.favourable` is not declared.")
    if small := phrases.small_groups(evidence.results):
        text = f"There are too few rows to judge the model where {phrases.series(small, 2)}."
        yield Doubt(code="group_weakness", text=text)
