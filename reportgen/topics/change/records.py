"""A run's record and lineage, from its results."""

import re

from reportgen.topics import Results
from reportgen.topics.change.result import Failure, Lineage, RunRecord
from reportgen.topics.performance.result import overall_metrics

# How release 0.2.0 wrote each check into `provenance.settings`: nothing else there has a check's scope.
_SETTING = re.compile(r"\{metric: (\w+)(?:, min: ([^,}]+))?(?:, max: ([^,}]+))?(, scope: change)?")


def record_of(results: Results) -> RunRecord:
    lineage, change = lineage_of(results), results.change
    model, run, data = results.model, results.provenance, results.data
    return RunRecord(
        run_id=run.run_id,
        created=run.created,
        period=run.period,
        model=model.sha256 or model.estimator,
        target=data.target,
        task=model.task,
        outputs=model.stored_outputs,
        selection=results.profile.selection if results.profile else None,
        scale=model.scale,
        power=float(model.counts or bool(data.exposure)) if model.power is None else model.power,
        data_sha256=data.rows_sha256,
        sketch=lineage.sketch,
        is_waiting=data.rows_awaited == data.rows,
        incomplete_share=data.incomplete_share,
        class_shares=list(results.profile.class_shares.values()) if results.profile else [],
        figures=overall_metrics(results.profile, results.performance),
        waived=lineage.waived,
        named_baseline=change.before_run if change and change.before_named else None,
    )


def checks_on_change(results: Results) -> list[str]:
    settings = _SETTING.findall(results.provenance.settings.get("checks", ""))
    older = [
        check
        for check, (*_, scope) in zip(results.checks, settings, strict=False)
        if scope and not check.scope
    ]
    return [check.name for check in results.checks if check.scope == "change" or check in older]


def against_another_run(before: Results, after: Results) -> list[str]:
    """The later run's checks on change, if its baseline is not `before`. They say nothing of these two."""
    is_its_baseline = after.change is None or after.change.before_run == before.provenance.run_id
    return [] if is_its_baseline else checks_on_change(after)


def lineage_of(results: Results) -> Lineage:
    """A run of release 0.2.0 has none, so it is pieced together from its checks and its comparison."""
    if results.lineage:
        return results.lineage
    run, change = results.provenance, results.change
    settings = _SETTING.findall(run.settings.get("checks", ""))
    checks = [
        (check, float(low) if low else None, float(high) if high else None)
        for check, (_, low, high, on_change) in zip(results.checks, settings, strict=False)
        if on_change
    ]
    records = []
    if change and change.metrics:
        earlier = [change.changed_checks.get(check.name, [check.status])[0] for check, _, _ in checks]
        if not {"failed", "error"} & set(earlier):  # that release took failed runs as baselines too
            differing = {
                each.part: each.before or "" for each in change.differences if each.what == "SHA-256"
            }
            own = record_of(results.model_copy(update={"lineage": Lineage(), "change": None}))
            baseline = {
                "run_id": change.before_run,
                "created": change.before_created,
                "model": differing.get("model", own.model),
                "data_sha256": differing.get("data", own.data_sha256),
                "figures": {each.metric: each.before for each in change.metrics},
            }
            records.append(own.model_copy(update=baseline))
    against = records[0].run_id if records else None
    failures = [
        Failure(
            run_id=run.run_id,
            created=run.created,
            check=check.name,
            status=check.status,
            metric=check.metric,
            min=low,
            max=high,
            against=against,
        )
        for check, low, high in checks
        if check.status in ("failed", "error")
    ]
    waived = [check.metric for check, _, _ in checks if check.status == "waived"]
    return Lineage(baseline=against, waived=waived, failures=failures, records=records)
