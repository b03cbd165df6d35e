"""The part of the audit that asks the model about rows that are not in the data."""

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.explain.route import Route
from reportgen.topics.stress.noise import measure_noise
from reportgen.topics.stress.scenarios import run_scenarios


def add_stress(evidence: Evidence, route: Route) -> None:
    """It goes before the audit, whose checks read it."""
    with np.errstate(all="ignore"):
        evidence.update({"noise": measure_noise(route, evidence.table, evidence.config.seed)})
        if evidence.config.scenarios:
            scenarios = run_scenarios(evidence, route)
            evidence.update({"scenarios": scenarios, "flat_outside_range": _is_made_of_trees(route)})
    stated = evidence.results.route
    assert stated and stated.predictions
    spent = stated.predictions.model_copy(update={"asked": route.meter.spent})
    evidence.update({"route": stated.model_copy(update={"predictions": spent})})


def _is_made_of_trees(route: Route) -> bool:
    """Trees that could not be read may have lines in their leaves, so nothing is claimed of them."""
    return route.forest is not None
