"""The audit's stages in order: evidence, then change, findings and checks."""

from dataclasses import replace
from datetime import date

import numpy as np

from reportgen import progress
from reportgen.audit.checks import run_checks
from reportgen.audit.checks.readings import Run
from reportgen.audit.columns import visit_columns
from reportgen.audit.comparison import compare
from reportgen.audit.evidence import Case
from reportgen.audit.findings import findings
from reportgen.audit.findings.doubts import doubts
from reportgen.audit.measures.calibration import Misfit
from reportgen.audit.measures.drift import Comparer
from reportgen.audit.measures.groups import Grouping
from reportgen.audit.measures.monotone import monotonicity
from reportgen.audit.measures.partitions import partition
from reportgen.audit.measures.performance import performance
from reportgen.audit.measures.profile import count_distinct, profile
from reportgen.audit.measures.weak_spots import Search
from reportgen.audit.not_tested import not_tested
from reportgen.audit.outcome import select, with_adverse
from reportgen.audit.stats import metrics
from reportgen.audit.stats.intervals import size
from reportgen.audit.stats.losses import difficulty
from reportgen.audit.stats.scored import labelled_rows, score
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.results import Results


def check_request(table: Table, config: Config) -> None:
    """Refuse bands or a reference group that do not fit the data, before the long work."""
    for feature, group in zip(table.groups, config.groups, strict=True):
        if group.bands or group.reference is not None:
            partition(table, feature, group, config.thresholds.group_rows)


def audit(
    results: Results,
    table: Table,
    reference: Table | None,
    config: Config,
    *,
    previous: Results | None,
    today: date,
) -> Results:
    """A copy of explained results, with the evidence, the verdict and what changed."""
    # Whatever is undefined becomes NaN on the way, and "insufficient data" in the results.
    with np.errstate(all="ignore"):
        case = _gather(results, table, reference, config)
        directions, untested = monotonicity(results, config)
        results = case.results.model_copy(
            update={
                "samples": [with_adverse(each, results.model, results.outcome) for each in results.samples],
                "monotonicity": directions,
                "thresholds": {key: float(value) for key, value in config.thresholds},
            }
        )
        results = _with_change(results, previous)
        run = Run(results, previous, _thin(case, table, config), untested)
        results = results.model_copy(
            update={
                "findings": findings(replace(case, results=results)),
                "checks": run_checks(config, run, today),
                "not_tested": results.not_tested + not_tested(results, config, untested),
            }
        )
        results = results.model_copy(update={"doubts": doubts(replace(case, results=results))})
    return _with_change(results, previous)  # again, now that there are findings and checks to compare


def _gather(results: Results, table: Table, reference: Table | None, config: Config) -> Case:
    model = results.model
    labelled = labelled_rows(table)
    scored = score(table, model, labelled)
    selection = select(table, model, results.outcome)
    distinct_rows = count_distinct(np.sort(table.fingerprints))

    search = (
        Search.start(scored, table.fingerprints[labelled], distinct_rows, config.seed) if scored else None
    )
    comparer = Comparer(table, reference, config.thresholds) if reference else None
    columns = visit_columns(results, table, config, scored, labelled, search, comparer)
    described = profile(table, model, columns.profiles, distinct_rows, scored, selection)
    evidence: dict[str, object] = {"profile": described, "fits": columns.fits}
    misfits: list[Misfit] = []
    with progress.step("Measuring performance, groups and drift"):
        if comparer:
            out_of_sample = bool(config.data.reference and config.data.reference.out_of_sample)
            evidence["drift"] = comparer.finish(
                model.outputs, results.importance_shares(), out_of_sample=out_of_sample
            )
        if scored:
            asked = {check.metric for check in config.checks}
            evidence["performance"], misfits = performance(
                scored, model, asked, described.predicted.get("selection_rate")
            )
        losses = difficulty(scored) if scored and (search or table.groups) else None
        if scored and search and losses:
            evidence["weak_spots"] = search.finish(
                scored, losses, lambda name: table.column(name).iloc[labelled]
            )
        evidence["groups"] = Grouping(
            table, results, config, selection, scored, labelled, losses
        ).breakdowns()
    return Case(results.model_copy(update=evidence), config.thresholds, scored, misfits, columns.found_leaks)


def _with_change(results: Results, previous: Results | None) -> Results:
    return results.model_copy(update={"change": previous and compare(previous, results)})


def _thin(case: Case, table: Table, config: Config) -> set[str]:
    """The checked metrics that rest on too few rows to pass."""
    asked, fewest = {check.metric for check in config.checks}, config.thresholds.group_rows
    if size(len(table), table.weights) < fewest - 1e-6:
        return asked
    return (
        metrics.too_thin(case.scored, asked - {"selection_rate"}, fewest) if case.scored and asked else set()
    )
