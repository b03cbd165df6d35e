"""What differs between two runs: their ingredients, then metrics, drivers, curves, findings and checks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.audit.rules import Retest
from reportgen.core.arrays import Floats
from reportgen.results import DataInfo, Finding
from reportgen.topics import Results, load
from reportgen.topics.change.movement import metric_changes, obstacle, overlap
from reportgen.topics.change.records import against_another_run, record_of
from reportgen.topics.change.result import Comparison, CurveChange, Difference, DriverChange, Part, RunRecord
from reportgen.topics.features.result import Effect

LEADING_DRIVERS = 10
CURVES = 20


def compare_records(before: RunRecord, after: RunRecord) -> Comparison:
    """All that can be said where only a record is left of the earlier run."""
    reason = obstacle(before, after)
    return Comparison(
        before_run=before.run_id,
        before_created=before.created,
        before_period=before.period,
        not_comparable=reason and f"The runs cannot be compared: {reason}.",
        figures_only=True,
        rows=overlap(before, after),
        metrics=metric_changes(before, after),
    )


def compare(before: Results, after: Results) -> Comparison:
    """Set a run beside an earlier one."""
    comparison = compare_records(record_of(before), record_of(after))
    if comparison.not_comparable:
        return comparison
    old, new = ({check.name: check.shown_status for check in run.checks} for run in (before, after))
    elsewhere = against_another_run(before, after)
    return comparison.model_copy(
        update={
            "figures_only": False,
            "differences": list(_differences(before, after)),
            "drivers": _drivers(before, after),
            "curves": _curves(before, after),
            "new_findings": _only_in(after, before),
            "resolved_findings": [
                each for each in _only_in(before, after) if is_resolved(each, before, after)
            ],
            "changed_checks": {
                name: (old.get(name), new.get(name))
                for name in new | old
                if old.get(name) != new.get(name) and name not in elsewhere
            },
        }
    )


def _differences(before: Results, after: Results) -> Iterator[Difference]:
    old, new = _ingredients(before), _ingredients(after)
    if before.model.code is not None and after.model.code is not None:  # else it was not recorded
        for run, ingredients in ((before, old), (after, new)):
            ingredients["model"] |= {
                f"module {name}": sha256 for name, sha256 in (run.model.code or {}).items()
            }
    for part, facts in new.items():
        for what in facts | old[part]:
            # A run lists the libraries that it happened to use, so an absent one is no change.
            if part == "software" and not (what in facts and what in old[part]):
                continue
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
            "threshold": None if model.own_threshold is None else f"{model.own_threshold:.10g}",
            **{f"its {name}": version for name, version in model.environment.items()},
            **{f"parameter {name}": value for name, value in model.parameters.items()},
            **{f"input {feature.name}": feature.kind for feature in results.features},
        },
        "data": _data_facts(results.data),
        "reference": _data_facts(results.reference) if results.reference else {},
        "config": dict(results.provenance.settings),
        "software": dict(results.provenance.versions),
    }


def _data_facts(data: DataInfo) -> dict[str, str | None]:
    chosen = {f"where {name}": ", ".join(values) for name, values in data.where.items()}
    return {"file": data.source, "SHA-256": data.sha256, "rows": f"{data.rows:,}", **chosen}


def _drivers(before: Results, after: Results) -> list[DriverChange]:
    """The inputs that lead in either run."""
    old, new = before.importance_shares(), after.importance_shares()
    if not old or not new:  # stored predictions have none
        return []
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
    # By the model's own names for its classes, which hold whatever the data calls them.
    renamed = dict(zip(after.model.stored_outputs, after.model.outputs, strict=True))
    outputs = dict(zip(before.model.outputs, map(renamed.get, before.model.stored_outputs), strict=True))
    old = {(effect.feature, outputs.get(effect.output, effect.output)): effect for effect in before.effects}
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


def is_resolved(finding: Finding, before: Results, after: Results) -> bool:
    """Not by a run that did not look for it, or that could not rule it out."""
    rules = {rule.code: rule for audit in load("audit").values() for rule in audit.findings}
    doubted = {(doubt.code, doubt.subject) for doubt in after.doubts}
    return (
        rules[finding.code].retested(Retest(finding, before, after))
        and (finding.code, finding.subject) not in doubted
    )


def _only_in(results: Results, other: Results) -> list[Finding]:
    known = {(finding.code, finding.subject) for finding in other.findings}
    return [finding for finding in results.findings if (finding.code, finding.subject) not in known]
