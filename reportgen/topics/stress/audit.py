"""The checks on scenarios and on noise. `measure.add_stress` has measured both."""

from collections.abc import Iterator

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import Lacking
from reportgen.audit.readings import Reading, Unmeasurable, with_left_out
from reportgen.audit.rules import Audit, Rule
from reportgen.common import wording
from reportgen.common.names import find
from reportgen.config import CheckConfig
from reportgen.config.checks import room_within
from reportgen.prose.text import quoted
from reportgen.results import Estimate
from reportgen.stats import weighted
from reportgen.topics.stress.result import Scenario
from reportgen.topics.stress.sentences import NO_FIGURES, NO_FLIP_RATE


def _flip_rate(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    noise = evidence.results.noise
    if noise is None:
        decides = evidence.results.model.task != "regression"
        raise Unmeasurable("there is no model to ask" if decides else "a regression model makes no decisions")
    if noise.not_measured:
        raise Unmeasurable(NO_FLIP_RATE[noise.not_measured])
    assert noise.flip_rate
    reading = Reading(noise.flip_rate, bars_pass=_too_thin(noise.flip_rate, evidence))
    return [_on_all_rows(check, reading, evidence, 0.0, 1.0)]


def _scenario_shift(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    scenarios = {each.name: each for each in evidence.results.scenarios}
    names = [find(check.scenario, scenarios) or check.scenario] if check.scenario else list(scenarios)
    return [reading for name in names for reading in _shifts(check, scenarios[name], evidence)]


def _shifts(check: CheckConfig, scenario: Scenario, evidence: Evidence) -> Iterator[Reading]:
    name, model = quoted(scenario.name), evidence.results.model
    if scenario.not_measured:
        yield Reading.unknown(f"under {name}, {NO_FIGURES[scenario.not_measured]}")
        return
    for position, mean in enumerate(scenario.means):
        shift, place = mean.shift, f" under {name}"
        place += f" for class {mean.output}" if model.task == "multiclass" else ""
        unsettled = None
        if scenario.is_sample and not _is_settled(check, shift):
            unsettled = "it rests on a sample, whose interval spans the limit. Raise `max_predictions`"
        if scenario.rows_refused and check.incomplete_rows != "ignore":
            unsettled = (
                f"the model refuses {wording.count(scenario.rows_refused)} once changed. Soften the "
                "scenario, or set `incomplete_rows: ignore` on the check"
            )
        reading = Reading(
            shift,
            place,
            bars_pass=unsettled or _too_thin(shift, evidence),
            bars_failure=unsettled,
            group=f"the scenario is {name}",
        )
        if scenario.rows_refused and check.incomplete_rows == "ignore":
            reading = reading.noting(f", leaving out {wording.count(scenario.rows_refused)} that it refuses")
        reach = 1.0
        if model.scale != "probability":
            reach = float(np.ptp(evidence.table.predictions[:, position])) + abs(shift.value or 0.0)
        yield _on_all_rows(check, reading, evidence, -reach, reach)


def _is_settled(check: CheckConfig, shift: Estimate) -> bool:
    if shift.value is None or shift.low is None or shift.high is None:
        return False
    ends = shift.low, shift.value, shift.high
    return len({room_within(end, check.min, check.highest) >= 0 for end in ends}) == 1


def _too_thin(found: Estimate, evidence: Evidence) -> str | None:
    table = evidence.table
    rows = min(found.rows, weighted.effective_rows(len(table), table.weights, table.entities))
    return "it rests on too few rows" if rows < evidence.thresholds.group_rows else None


def _on_all_rows(
    check: CheckConfig, reading: Reading, evidence: Evidence, least: float, most: float
) -> Reading:
    """A row without a score could have any value from `least` to `most`."""
    table, dataset = evidence.table, evidence.table.dataset

    def extremes() -> tuple[float, float]:
        mass = np.ones(len(dataset))
        for factor in (dataset.weights, dataset.exposure):
            mass = mass if factor is None else mass * factor
        share = float(weighted.mean(~table.has_score, mass))
        known = (1 - share) * (reading.estimate.value or 0.0)
        return known + share * least, known + share * most

    return with_left_out(check, reading, Lacking(len(dataset) - len(table), 0), extremes)


def _not_tested(evidence: Evidence) -> Iterator[str]:
    for scenario in evidence.results.scenarios:
        if scenario.not_measured:
            yield f"The scenario {quoted(scenario.name)} has no figures: {NO_FIGURES[scenario.not_measured]}."


AUDIT = Audit(
    checks={"flip_rate": _flip_rate, "scenario_shift": _scenario_shift},
    not_tested=(Rule(_not_tested, rank=60),),
)
