"""How the outcome is set against the prediction along each input, and declared directions are judged."""

from collections.abc import Iterator

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.readings import Reading, Unmeasurable
from reportgen.audit.rules import NO_COMMON_VALUE, Audit, FindingRule, Meter, Retest, Rule, Update
from reportgen.config import CheckConfig
from reportgen.prose.text import joined
from reportgen.topics.features.directions import monotonicity, not_monotone
from reportgen.topics.features.fits import fit_along
from reportgen.topics.features.result import FeatureFit


class FeatureMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self.directions, self.untested_directions = monotonicity(evidence.results, evidence.config)
        self._fits: dict[str, list[FeatureFit]] = {effect.feature: [] for effect in evidence.results.effects}

    def add(self, column: Column) -> None:
        if column.name in self._fits:
            self._fits[column.name] = fit_along(column, self.evidence)

    def finish(self) -> Update:
        return {
            "fits": [fit for fits in self._fits.values() for fit in fits],
            "monotonicity": self.directions,
        }


def _direction_tested(runs: Retest) -> bool:
    return any(each.feature == runs.finding.subject for each in runs.after.monotonicity)


def _monotone(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results = evidence.results
    readings = [
        Reading(found.violating, f" for {results.feature(found.feature).label}", subject=found.feature)
        for found in results.monotonicity
        if check.feature in (None, found.feature)
    ] + [
        Reading.unknown(f"{results.feature(name).label} was not tested: {reason}")
        for name, reason in evidence.once(FeatureMeter).untested_directions.items()
        if check.feature in (None, name)
    ]
    if not readings:
        raise Unmeasurable("no direction is declared. Give the feature a `monotone` key under `features`")
    return readings


def _not_tested(evidence: Evidence) -> Iterator[str]:
    results = evidence.results
    for name, reason in evidence.once(FeatureMeter).untested_directions.items():
        yield f"The declared direction of {results.feature(name).label} was not tested: {reason}."
    drawn = {effect.feature for effect in results.effects}
    featured = evidence.config.featured(list(results.importance_shares()))
    if absent := [results.feature(name).label for name in featured if name not in drawn and results.route]:
        yield f"Partial dependence was not computed for {joined(absent, 4)}: {NO_COMMON_VALUE}."


AUDIT = Audit(
    measure=FeatureMeter,
    findings=(FindingRule("not_monotone", not_monotone, retested=_direction_tested, rank=100),),
    checks={"monotone": _monotone},
    not_tested=(Rule(_not_tested, rank=40),),
)
