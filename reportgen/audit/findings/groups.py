"""Findings about parts of the data: groups and weak spots."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Case
from reportgen.audit.measures.group_gaps import ERROR_RATES, surely_lowest
from reportgen.audit.stats.intervals import difference, ends, quotient
from reportgen.results import Breakdown, Finding, Group

FLAG_CODES = {
    "disparity": "disparity",
    "weaker": "group_weakness",
    "overpredicted": "group_bias",
    "underpredicted": "group_bias",
    "false_positives": "error_rate_gap",
    "false_negatives": "error_rate_gap",
}


def _flagged(case: Case, code: str) -> Iterator[tuple[Breakdown, list[Group]]]:
    """A crossing is passed over where one of its columns already tells the story."""
    told: set[str] = set()
    for breakdown in case.results.groups:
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


def disparity(case: Case) -> Iterator[Finding]:
    profile = case.results.profile
    for breakdown, groups in _flagged(case, "disparity"):
        worst = min(groups, key=lambda group: ends(group.metrics["selection_rate"]))
        own = worst.metrics["selection_rate"]
        reference = next(group for group in breakdown.groups if group.levels == breakdown.reference)
        rivals = [reference] if breakdown.reference_declared else breakdown.groups
        ratios = [(quotient(own, rival.metrics["selection_rate"]), rival) for rival in rivals]
        limit = case.thresholds.disparity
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
            f"{phrases.figure('disparity', worst.disparity)}, below {case.threshold('disparity')}."
            f"{also if ends(surest)[2] < limit <= ends(worst.disparity)[2] else ''}{_others(groups)}",
            next_step="Find which inputs produce the gap, and record whether they justify it or a model "
            "with a smaller gap would do as well.",
        )


def error_rate_gap(case: Case) -> Iterator[Finding]:
    for breakdown, groups in _flagged(case, "error_rate_gap"):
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


def group_weakness(case: Case) -> Iterator[Finding]:
    performance = case.results.performance
    for breakdown, groups in _flagged(case, "group_weakness"):
        assert performance is not None
        task = case.results.model.task
        name = (
            "mae"
            if task == "regression"
            else "brier"
            if task == "binary" and "brier" in performance.metrics
            else "accuracy"
        )
        worst = (min if name == "accuracy" else max)(groups, key=lambda group: ends(group.metrics[name]))
        yield Finding(
            code="group_weakness",
            severity="medium",
            subject=phrases.subject(breakdown),
            title=f"The model does worse where {phrases.where(breakdown, worst)}",
            detail=f"{_measure(name)} is {phrases.figure(name, worst.metrics[name])} for these "
            f"{wording.count(worst.metrics[name].rows)}, against "
            f"{wording.metric(name, ends(performance.metrics[name])[0])} "
            f"for all rows. Other rows with similar predictions have smaller errors.{_others(groups)}",
            next_step="Check that the training data covers this group and that its inputs are recorded as "
            "well as the others'.",
        )


def group_bias(case: Case) -> Iterator[Finding]:
    for breakdown, groups in _flagged(case, "group_bias"):
        worst = max(groups, key=lambda group: abs(ends(group.metrics["bias"])[0]))
        predicted, observed = (
            case.amount(ends(worst.metrics[name])[0]) for name in ("mean_prediction", "mean_observed")
        )
        yield Finding(
            code="group_bias",
            severity="medium",
            subject=phrases.subject(breakdown),
            title=f"Predictions run too {'high' if 'overpredicted' in worst.flags else 'low'} where "
            f"{phrases.where(breakdown, worst)}",
            detail=f"For these {wording.count(worst.metrics['bias'].rows)} the predicted "
            f"{case.results.outcome.label} "
            f"averages {predicted}, but {observed} was observed.{_others(groups)}",
            next_step="Look for something that sets this group apart and that the model's inputs miss.",
        )


def weak_spot(case: Case) -> Iterator[Finding]:
    """Named by its features alone, since the edges of a segment move a little from run to run."""
    told = set()
    for spot in case.results.weak_spots.spots if case.results.weak_spots else []:
        subject = " × ".join(sorted(condition.feature for condition in spot.conditions))
        if subject in told:
            continue
        told.add(subject)
        where = " and ".join(
            f"{case.label(condition.feature)} {condition.text}" for condition in spot.conditions
        )
        yield Finding(
            code="weak_spot",
            severity="medium" if spot.share >= 0.05 else "low",
            subject=subject,
            title=f"The model does worse where {where}",
            detail=f"{_measure(spot.metric)} is {phrases.figure(spot.metric, spot.inside)} for this "
            f"{wording.percent(spot.share)} of rows, against "
            f"{wording.metric(spot.metric, ends(spot.outside)[0])} "
            "for the rest. Other rows with similar predictions have smaller errors.",
            next_step="Treat predictions for these rows with more caution, and look for missing inputs or "
            "thin training data there.",
        )


def _measure(metric: str) -> str:
    return {"mae": "The average error (MAE)", "brier": "The error (Brier score)", "accuracy": "Accuracy"}[
        metric
    ]
