"""Findings about parts of the data: groups and weak spots."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.case import Case
from reportgen.audit.intervals import ends
from reportgen.results import Breakdown, Finding, Group


def _flagged(case: Case, *flags: str) -> Iterator[tuple[Breakdown, list[Group]]]:
    """A crossing is passed over where one of its columns already tells the story."""
    told: set[str] = set()
    for breakdown in case.results.groups:
        groups = [group for group in breakdown.groups if set(flags) & set(group.flags)]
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
        reference = next(group for group in breakdown.groups if group.levels == breakdown.reference)
        assert profile is not None and worst.disparity is not None
        own, theirs = (
            wording.percent(ends(group.metrics["selection_rate"])[0]) for group in (worst, reference)
        )
        yield Finding(
            code="disparity",
            severity="high" if ends(worst.disparity)[2] < case.thresholds.disparity else "medium",
            subject=" × ".join(breakdown.columns),
            title=f"The favourable outcome is rarer where {phrases.where(breakdown, worst)}",
            detail=f"{own} of these rows are {profile.selection}, against {theirs} where "
            f"{phrases.where(breakdown, reference)}. The disparity ratio is "
            f"{phrases.figure('disparity', worst.disparity)}, "
            f"below {case.threshold('disparity')}.{_others(groups)}",
            next_step="Find which inputs produce the gap, and record whether they justify it or a model "
            "with a smaller gap would do as well.",
        )


def group_weakness(case: Case) -> Iterator[Finding]:
    performance = case.results.performance
    for breakdown, groups in _flagged(case, "weaker"):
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
            subject=" × ".join(breakdown.columns),
            title=f"The model does worse where {phrases.where(breakdown, worst)}",
            detail=f"{_measure(name)} is {phrases.figure(name, worst.metrics[name])} for these "
            f"{wording.count(worst.metrics[name].rows)}, against "
            f"{wording.metric(name, ends(performance.metrics[name])[0])} "
            f"for all rows. Other rows with similar predictions have smaller errors.{_others(groups)}",
            next_step="Check that the training data covers this group and that its inputs are recorded as "
            "well as the others'.",
        )


def group_bias(case: Case) -> Iterator[Finding]:
    for breakdown, groups in _flagged(case, "overpredicted", "underpredicted"):
        worst = max(groups, key=lambda group: abs(ends(group.metrics["bias"])[0]))
        predicted, observed = (
            case.amount(ends(worst.metrics[name])[0]) for name in ("mean_prediction", "mean_observed")
        )
        yield Finding(
            code="group_bias",
            severity="medium",
            subject=" × ".join(breakdown.columns),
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
