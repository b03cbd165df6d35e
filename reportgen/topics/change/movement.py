"""How the overall metrics moved from one run's record to another's."""

import math

from reportgen.common import names
from reportgen.stats.intervals import difference
from reportgen.topics.change.result import MetricChange, RunRecord
from reportgen.topics.change.shared_rows import overlap


def obstacle(before: RunRecord, after: RunRecord) -> str | None:
    """Why the runs cannot be compared. It completes "The runs were not compared: ..."."""
    # A run whose outcomes are not yet known has no target, and is still a run of the same model.
    if before.target and after.target and names.fold(before.target) != names.fold(after.target):
        return f"they have different targets, {before.target} and {after.target}"
    if before.task != after.task:
        return f"one is of a {before.task} model and the other of a {after.task} model"
    if set(before.outputs) == set(after.outputs):
        return None
    if before.task == "binary":
        return f"they report different positive classes, {before.outputs[0]} and {after.outputs[0]}"
    return "their models have different classes"


def moves(before: RunRecord, after: RunRecord) -> dict[str, float]:
    """The later metric minus the earlier one, for each metric that means the same in both."""
    if obstacle(before, after):
        return {}
    return {
        name: new.value - old.value
        for name, new in after.figures.items()
        if (old := before.figures.get(name)) and old.value is not None and new.value is not None
        if name != "selection_rate" or before.selection == after.selection
    }


def metric_changes(before: RunRecord, after: RunRecord) -> list[MetricChange]:
    are_separate = overlap(before, after) == "separate"
    changes = []
    for name in moves(before, after):
        old, new = before.figures[name], after.figures[name]
        change = difference(new, old)
        is_clear = change.low is not None and change.high is not None and (change.low > 0 or change.high < 0)
        changes.append(MetricChange(metric=name, before=old, after=new, clear=is_clear and are_separate))
    return changes


def measures_the_same(before: RunRecord, after: RunRecord) -> bool:
    """Every metric that both runs have is equal, but for rounding."""
    moved = moves(before, after)
    return bool(moved) and all(
        math.isclose(before.figures[name].value or 0, after.figures[name].value or 0, abs_tol=1e-12)
        for name in moved
    )
