"""What differs between two runs: their ingredients, then metrics, drivers, curves, findings and checks."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from reportgen import names
from reportgen.audit import phrases
from reportgen.audit.findings.groups import FLAG_CODES
from reportgen.audit.measures import leaks
from reportgen.audit.stats.intervals import difference, ends
from reportgen.core.arrays import Floats
from reportgen.results import (
    Comparison,
    CurveChange,
    DataInfo,
    Difference,
    DriverChange,
    Effect,
    Estimate,
    Finding,
    MetricChange,
    Results,
)

Part = Literal["model", "data", "reference", "config", "software"]
LEADING_DRIVERS = 10
CURVES = 20


def compare(before: Results, after: Results) -> Comparison:
    """Set a run beside an earlier one, or a challenger beside its champion."""
    comparison = Comparison(before_run=before.provenance.run_id, before_created=before.provenance.created)
    if reason := _obstacle(before, after):
        return comparison.model_copy(update={"not_comparable": reason})
    old, new = ({check.name: check.status for check in run.checks} for run in (before, after))
    return comparison.model_copy(
        update={
            "differences": list(_differences(before, after)),
            "metrics": _metrics(before, after),
            "drivers": _drivers(before, after),
            "curves": _curves(before, after),
            "new_findings": _only_in(after, before),
            "resolved_findings": [each for each in _only_in(before, after) if _was_tested_again(each, after)],
            "changed_checks": {
                name: (old.get(name), new.get(name)) for name in new | old if old.get(name) != new.get(name)
            },
        }
    )


def overall_figures(results: Results) -> dict[str, Estimate]:
    """Every metric over all rows, the headline first."""
    figures = dict(results.profile.predicted) if results.profile else {}
    if not results.performance:
        return figures
    measured = {
        name: Estimate(value=metric.value, low=metric.low, high=metric.high, rows=metric.rows)
        for name, metric in results.performance.metrics.items()
    }
    return {name: measured[name] for name in results.performance.headline} | figures | measured


def _metrics(before: Results, after: Results) -> list[MetricChange]:
    old = overall_figures(before)
    if before.profile and after.profile and before.profile.selection != after.profile.selection:
        old.pop("selection_rate", None)  # it counts other rows now
    changes = []
    for name, figure in overall_figures(after).items():
        if name in old and old[name].value is not None and figure.value is not None:
            gap = difference(figure, old[name])
            is_clear = gap.low is not None and gap.high is not None and (gap.low > 0 or gap.high < 0)
            changes.append(MetricChange(metric=name, before=old[name], after=figure, clear=is_clear))
    return changes


def measures_the_same(before: Results, after: Results) -> bool:
    """Every figure that both runs have is equal, but for rounding."""
    pairs = [(change.before.value, change.after.value) for change in _metrics(before, after)]
    return bool(pairs) and all(math.isclose(old or 0, new or 0, abs_tol=1e-12) for old, new in pairs)


def _obstacle(before: Results, after: Results) -> str | None:
    old, new = before.data.target, after.data.target
    # A run whose outcomes are not yet known has no target, and is still a run of the same model.
    if old and new and names.fold(old) != names.fold(new):
        return f"The runs have different targets, {old} and {new}, so they were not compared."
    if before.model.task != after.model.task:
        return (
            f"One run is of a {before.model.task} model and the other of a {after.model.task} model, so they "
            "were not compared."
        )
    if set(before.model.outputs) != set(after.model.outputs):
        if before.model.task == "binary":
            classes = f"{before.model.outputs[0]} and {after.model.outputs[0]}"
            return f"The runs report different positive classes, {classes}, so they were not compared."
        return "The runs' models have different classes, so they were not compared."
    return None


def _differences(before: Results, after: Results) -> Iterator[Difference]:
    old, new = _ingredients(before), _ingredients(after)
    for part, facts in new.items():
        # A run lists the libraries that it happened to use, so an absent one is no change.
        for what in (
            [name for name in facts if name in old[part]] if part == "software" else facts | old[part]
        ):
            if old[part].get(what) != facts.get(what):
                yield Difference(part=part, what=what, before=old[part].get(what), after=facts.get(what))


def _ingredients(results: Results) -> dict[Part, dict[str, str | None]]:
    model = results.model
    return {
        "model": {
            "file": model.source,
            "SHA-256": model.sha256,
            "estimator": model.estimator,
            "steps": ", ".join(model.steps) or None,
            "library": model.library,
            "threshold": None if model.threshold is None else f"{model.threshold:.10g}",
            **{f"parameter {name}": value for name, value in model.parameters.items()},
            **{f"input {feature.name}": feature.kind for feature in results.features},
        },
        "data": _data_facts(results.data),
        "reference": _data_facts(results.reference) if results.reference else {},
        "config": dict(results.provenance.settings),
        "software": dict(results.provenance.versions),
    }


def _data_facts(data: DataInfo) -> dict[str, str | None]:
    return {"file": data.source, "SHA-256": data.sha256, "rows": f"{data.rows:,}"}


def _drivers(before: Results, after: Results) -> list[DriverChange]:
    """The inputs that lead in either run."""
    old, new = before.importance_shares(), after.importance_shares()
    old_rank, new_rank = ({name: rank for rank, name in enumerate(shares, 1)} for shares in (old, new))
    leading = {*list(old)[:LEADING_DRIVERS], *list(new)[:LEADING_DRIVERS]}
    return [
        DriverChange(
            feature=name,
            share_before=old.get(name),
            share_after=new.get(name),
            rank_before=old_rank.get(name),
            rank_after=new_rank.get(name),
        )
        for name in new | old
        if name in leading
    ]


def _curves(before: Results, after: Results) -> list[CurveChange]:
    if before.model.scale != after.model.scale:
        return []
    old = {(effect.feature, effect.output): effect for effect in before.effects}
    changes = [
        _curve_change(old[effect.feature, effect.output], effect)
        for effect in after.effects
        if (effect.feature, effect.output) in old
    ]
    return sorted(filter(None, changes), key=lambda change: -change.largest)[:CURVES]


def _curve_change(before: Effect, after: Effect) -> CurveChange | None:
    """At the later grid's values, within the earlier one's range."""
    old = dict(zip(before.grid, before.mean, strict=True))
    ordered = before.ordered and after.ordered
    if ordered:
        old_x, new_x = _positions(before), _positions(after)
        if len(old_x) and len(new_x) and isinstance(before.grid[0], str) == isinstance(after.grid[0], str):
            between = np.interp(new_x, old_x, before.mean[: len(old_x)], left=np.nan, right=np.nan)
            old |= {x: float(y) for x, y in zip(after.grid, between, strict=False) if not np.isnan(y)}
    shared = [(x, old[x], y) for x, y in zip(after.grid, after.mean, strict=True) if x in old]
    if not shared:
        return None
    grid, earlier, later = map(list, zip(*shared, strict=True))
    return CurveChange(
        feature=after.feature,
        output=after.output,
        ordered=ordered,
        grid=grid,
        before=earlier,
        after=later,
        largest=max(abs(new - was) for _, was, new in shared),
    )


def _positions(effect: Effect) -> Floats:
    values = [value for value in effect.grid if value is not None]
    is_dates = bool(values) and isinstance(values[0], str)
    return np.array(
        [pd.Timestamp(value).timestamp() for value in values] if is_dates else values, dtype=np.float64
    )


def _only_in(results: Results, other: Results) -> list[Finding]:
    known = {(finding.code, finding.subject) for finding in other.findings}
    return [finding for finding in results.findings if (finding.code, finding.subject) not in known]


def _was_tested_again(finding: Finding, after: Results) -> bool:
    """A finding is not resolved by a run that did not look for it, or that could not rule it out."""
    drift, subject = after.drift, finding.subject
    if any((doubt.code, doubt.subject) == (finding.code, subject) for doubt in after.doubts):
        return False
    match finding.code:
        case "performance_fell":
            return False  # to fall no further is not to recover
        case "input_drift":
            return drift is not None and all(
                s.status != "insufficient" for s in drift.inputs if s.feature == subject
            )
        case "score_drift":
            return drift is not None and all(shift.status == "stable" for shift in drift.scores)
        case "new_categories":  # it gives way to the finding that the model does not know them either
            gave_way = any(
                (each.code, each.subject) == ("unseen_categories", subject) for each in after.findings
            )
            return drift is not None and not gave_way
        case "new_gaps" | "reference_overlap":
            return drift is not None
        case code if code in FLAG_CODES.values():
            looked = after.outcome.favourable if code == "disparity" else after.performance
            groups = [
                group for each in after.groups if phrases.subject(each) == subject for group in each.groups
            ]
            lingers = any(
                FLAG_CODES[gap] == code for group in groups for gap in (*group.flags, *group.unconfirmed)
            )
            if code == "disparity":  # a ratio just above the threshold may well be below it
                limit = after.thresholds.get("disparity", 0.0)
                lingers |= any(g.sufficient and g.disparity and ends(g.disparity)[1] < limit for g in groups)
            return looked is not None and sum(group.sufficient for group in groups) > 1 and not lingers
        case "bias" | "miscalibration":  # one gives way to the other
            codes = {each.code for each in after.findings} | {each.code for each in after.doubts}
            was_measured = bool(after.performance and after.performance.calibration)
            return was_measured and not codes & {"bias", "miscalibration", "no_skill"}
        case "no_skill":
            return after.performance is not None
        case "target_leak":
            return after.performance is not None and leaks.NOT_SEARCHED not in after.not_tested
        case "weak_spot":
            return after.weak_spots is not None
        case "not_monotone":
            return any(found.feature == subject for found in after.monotonicity)
        case "cross_check_failed":
            return any(check.analysis == subject and check.rows for check in after.cross_checks)
    return True
