"""A card's explanations, in order."""

from typing import Any

import numpy as np

from reportgen.common import wording
from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.config.root import DEFAULT_SECTIONS
from reportgen.core.model import is_refusal
from reportgen.core.table import Scores, Table
from reportgen.explain import dependence, shapley
from reportgen.explain.route import Route
from reportgen.topics.drivers.result import importance_shares
from reportgen.topics.method.result import Spending

Explanations = tuple[dict[str, Any], shapley.Attribution]  # the first holds fields of the `Results`


def explain(route: Route, table: Table, reference: Table | None, config: Config) -> Explanations:
    try:
        return _explain(route, table, reference, config, [])
    except ModelError as error:
        # A model may score every real row, and still fail where an infinity meets another row's zero.
        finite = _without_infinities(table)
        if not is_refusal(error) or len(finite) in (0, len(table)):
            raise
    note = (
        f"Curves, SHAP values and sample cases leave out the {wording.count(len(table) - len(finite))} with "
        "an infinite input: the model fails when such a value is combined with those of other rows."
    )
    return _explain(route, finite, reference and _without_infinities(reference), config, [note])


def _explain(
    route: Route, table: Table, reference: Table | None, config: Config, notes: list[str]
) -> Explanations:
    attribution = shapley.attribute(route, table, config, reference)
    ranked = list(importance_shares(attribution.summaries))
    shown = config.featured(ranked)
    effects = dependence.with_sweeps(route, table, config, dependence.effects(route, table, config, shown))
    level_ranges = dependence.level_ranges(
        route, table, config, [*ranked[:DEFAULT_SECTIONS], *shown], effects
    )
    ranking, interactions = dependence.interactions(route, table, config, ranked)
    cross_checks = []
    if config.cross_check:
        cross_checks += dependence.cross_check(route, table, config, shown)
        cross_checks += shapley.cross_check(route, table, config, attribution)
    stated = {
        "notes": route.result.notes + notes + attribution.notes,
        "predictions": Spending(asked=route.meter.spent, budget=route.budget.total, basis=route.budget.basis),
    }
    fields = {
        "route": route.result.model_copy(update=stated),
        "shap": attribution.summaries,
        "effects": effects,
        "further_curves": dependence.further_curves(
            route, table, config, [name for name in ranked if name not in shown]
        ),
        "level_ranges": level_ranges,
        "pair_ranking": ranking,
        "interactions": interactions,
        "samples": attribution.samples,
        "cross_checks": cross_checks,
    }
    return fields, attribution


def _without_infinities(table: Table) -> Table:
    kept = np.ones(len(table), bool)
    for feature in table.features:
        if (column := table.column(feature.name)).dtype.kind == "f":
            kept &= ~np.isinf(column.to_numpy())
    has_score = table.has_score.copy()
    has_score[table.has_score] = kept
    decisions = None if table.decisions is None else table.decisions[kept]
    return Table.of(table.dataset, Scores(has_score, table.predictions[kept], decisions))
