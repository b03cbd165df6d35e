"""The audit's stages in order: measure, compare with the earlier run, then judge."""

import math
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.audit.disclosure import Disclosure
from reportgen.audit.evidence import Evidence
from reportgen.audit.findings import doubts, findings
from reportgen.audit.incomplete import incomplete_rows
from reportgen.audit.not_tested import not_tested
from reportgen.audit.outcome import select, with_adverse
from reportgen.audit.partitions import partition
from reportgen.common import progress
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.stats.losses import row_losses
from reportgen.stats.scored import labelled_rows, score
from reportgen.stats.weighted import effective_rows
from reportgen.topics import Results
from reportgen.topics.change.history import History
from reportgen.topics.change.shared_rows import sketch_rows
from reportgen.topics.checks.evaluation import run_checks
from reportgen.topics.data import repeats
from reportgen.topics.data.profile import overall_predictions, profile, profile_column
from reportgen.topics.drift.measure import DriftMeter
from reportgen.topics.features.directions import monotonicity
from reportgen.topics.groups import weak_spots
from reportgen.topics.groups.measure import Grouping
from reportgen.topics.performance import leaks
from reportgen.topics.performance.blanks import Blanks
from reportgen.topics.performance.calibration import Misfit, fit_along
from reportgen.topics.performance.measure import performance
from reportgen.topics.performance.skill import unskilled


def check_request(table: Table, config: Config) -> None:
    """Refuse bands or a reference group that do not fit the data, before the long work."""
    for feature, group in zip(table.groups, config.groups, strict=True):
        if group.bands or group.reference is not None:
            partition(table.dataset, feature, group, config.thresholds.group_rows)


def audit(
    results: Results,
    table: Table,
    reference: Table | None,
    config: Config,
    *,
    history: History,
    today: date,
) -> Results:
    """A copy of explained results, with the evidence, the verdict and what changed."""
    # Whatever is undefined becomes NaN on the way, and "insufficient data" in the results.
    with np.errstate(all="ignore"):
        evidence = _measure(results, table, reference, config, history)
        judged = evidence.results.model_copy(
            update={
                "findings": findings(evidence),
                "checks": run_checks(config.checks, evidence, today),
                "not_tested": results.not_tested + not_tested(evidence, config),
            }
        )
        judged = judged.model_copy(update={"doubts": doubts(replace(evidence, results=judged))})
    return history.recorded(judged, config.checks)


def _weight_unit(table: Table) -> float:
    """1, unless the weights' squares would overflow or vanish. A power of two divides without rounding."""
    weights = table.dataset.weights
    exponent = 0 if weights is None else math.frexp(weights.max())[1] - 1
    return 2.0**exponent if abs(exponent) > 100 else 1.0


def _rescaled(table: Table) -> Table:
    if table.dataset.weights is None or (unit := _weight_unit(table)) == 1:
        return table
    weights = table.dataset.weights / unit
    return replace(table, weights=weights[table.has_score], dataset=replace(table.dataset, weights=weights))


def _measure(
    results: Results, table: Table, reference: Table | None, config: Config, history: History
) -> Evidence:
    model, importance = results.model, results.importance_shares()
    unit = _weight_unit(table)
    table, copies = repeats.with_copies_together(_rescaled(table))
    reference = repeats.with_copies_together(_rescaled(reference))[0] if reference else None
    dataset = table.dataset
    labelled = labelled_rows(table)
    scored = score(table, model, labelled)
    selection = select(table, model, results.outcome)
    disclosure = Disclosure.of(table, config)
    drift = DriftMeter(table, reference, config) if reference else None
    search = weak_spots.Search.start(scored, table.fingerprints[labelled], config.seed) if scored else None
    blanks = Blanks(dataset, model)
    predicted = overall_predictions(table, model, selection)
    performed, published = None, disclosure.published
    misfits: list[Misfit] = []
    if scored:
        asked = {check.metric for check in config.checks}
        with progress.step("Measuring performance"):
            performed, misfits, published = performance(
                scored, model, asked, predicted.get("selection_rate"), published, unit
            )

    # A large table reads each column from a file, so each is fetched once and shown to all that need it.
    featured = list(dict.fromkeys(effect.feature for effect in results.effects))
    columns, fits, suspects = [], [], []
    with progress.step("Auditing the inputs", len(table.features)) as advance:
        for name in (feature.name for feature in table.features):
            whole, redacted = dataset.column(name), config.is_redacted(name)
            columns.append(profile_column(name, whole, dataset.weights, dataset.entities, redacted=redacted))
            blanks.add(name, whole)
            column = whole if len(table) == len(dataset) else table.column(name)
            if drift:
                drift.add(name, column)
            if scored:
                column = column.iloc[labelled]
                if name in featured:
                    fits += fit_along(name, column, scored, model, published, redacted=redacted)
                if search:
                    search.add(name, column)
                if importance.get(name, 1.0) >= leaks.IMPORTANCE:
                    suspects.append(leaks.find_leak(name, column, scored))
            advance(1)

    directions, untested_directions = monotonicity(results, config)
    measured: dict[str, object] = {
        "profile": profile(table, model, columns, selection, predicted),
        "performance": performed,
        "fits": sorted(fits, key=lambda fit: featured.index(fit.feature)),
        "monotonicity": directions,
        "leaks_searched": scored is not None and leaks.can_search(scored),
        "samples": [with_adverse(sample, model, results.outcome) for sample in results.samples],
        "thresholds": {key: float(value) for key, value in config.thresholds},
    }
    losses = None
    with progress.step("Measuring groups, drift and weak spots"):
        if drift:
            measured["drift"] = drift.finish(results)
        if scored:
            losses = row_losses(scored)
            if search:
                measured["weak_spots"] = search.finish(
                    scored, losses, lambda name: table.column(name).iloc[labelled], model.outputs
                )
        measured["groups"] = Grouping(
            table, results, config, selection, scored, labelled, losses, disclosure
        ).breakdowns()
    results = results.model_copy(update=measured)
    return Evidence(
        results=history.placed(results, sketch_rows(table)),
        thresholds=config.thresholds,
        effective_rows=effective_rows(len(table), table.weights, table.entities),
        scored=scored,
        misfits=misfits,
        unskilled=unskilled(scored, performed.metrics.get("roc_auc")) if scored and performed else [],
        leaks=list(filter(None, suspects)),
        blanks=blanks.confirmed(),
        identifiers=repeats.identifiers(table, scored, labelled),
        copies=copies,
        untested_directions=untested_directions,
        incomplete=incomplete_rows(table, results, config) if config.checks else None,
        last_run=history.newest,
    )
