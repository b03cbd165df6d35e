"""What the audit left out, and why."""

from collections.abc import Iterator

from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.common import limits, wording
from reportgen.config import Config
from reportgen.stats.scored import Scored
from reportgen.topics import Results
from reportgen.topics.groups import weak_spots
from reportgen.topics.groups.findings import unjudged
from reportgen.topics.performance import leaks


def not_tested(evidence: Evidence, config: Config) -> list[str]:
    results = evidence.results
    directions = [
        f"The declared direction of {results.feature(name).label} was not tested: {reason}."
        for name, reason in evidence.untested_directions.items()
    ]
    return [
        *_performance(results, evidence.scored),
        *_groups(results),
        *_drift(results),
        *directions,
        *_curves(results, config),
    ]


def _performance(results: Results, scored: Scored | None) -> Iterator[str]:
    if scored is None:
        reason = (
            "no row has an observed outcome"
            if results.data.target
            else "no target is named. Set `data.target`"
        )
        yield f"Performance, calibration, weak spots and target leaks were not tested: {reason}."
        return
    if results.model.task != "regression" and results.profile:
        absent = [label for label, share in results.profile.class_shares.items() if not share]
        if len(absent) == len(results.model.classes) - 1:
            yield "How well the model tells classes apart was not tested: the data holds only one class."
        elif absent:
            yield f"Performance was not tested for {phrases.series(absent)}: no row has that outcome."
        if results.model.scale != "probability":
            yield (
                "Calibration, log loss and the Brier score were not tested: the model gives no probabilities."
            )
    if not leaks.can_search(scored):
        yield leaks.NOT_SEARCHED
    if results.weak_spots is None:
        yield (
            f"Weak spots were not searched for: that takes {weak_spots.FEWEST_ROWS} different rows with an "
            "observed outcome."
        )


def _groups(results: Results) -> Iterator[str]:
    if not results.groups:
        yield "Groups were not compared: none is named. List their columns in `groups`."
    if results.outcome.favourable is None:
        options = "`high` or `low`" if results.model.task == "regression" else "the class that people want"
        what = "Disparity ratios and adverse reasons" if results.groups else "Adverse reasons"
        yield (
            f"{what} were not computed: no favourable outcome is declared. Set `outcome.favourable` to "
            f"{options}."
        )
    singles = results.single_groups()
    yield from unjudged(results, most=4)
    for breakdown in singles:
        if breakdown.levels_left_out:
            yield (
                f"{wording.count(breakdown.levels_left_out, 'level')} of {breakdown.labels[0]} could only be "
                "judged together, as `other`: there are too many."
            )
    varied = sum(len(breakdown.groups) > 1 for breakdown in singles)
    if (crossed := len(results.groups) - len(singles)) < varied * (varied - 1) // 2:
        yield (
            f"Only the first group columns were crossed, in {wording.count(crossed, 'pair')}. Reorder "
            "`groups` to cross others."
        )


def _drift(results: Results) -> Iterator[str]:
    drift = results.drift
    if drift is None:
        yield "Drift was not tested: there is no reference data. Set `data.reference`."
        return
    if not drift.reference_out_of_sample:
        yield (
            "Drift of the predictions was not judged: a model scores its own training rows differently. "
            "If it was not trained on the reference, set `data.reference.out_of_sample`."
        )
    if unclear := sum(shift.status == "insufficient" for shift in drift.inputs):
        yield f"Drift could not be ruled out for {wording.count(unclear, 'input')}: there are too few rows."


def _curves(results: Results, config: Config) -> Iterator[str]:
    reason = f"no value is held by {limits.SMALLEST_SHOWN} rows or more"
    drawn = {effect.feature for effect in results.effects}
    featured = config.featured(list(results.importance_shares()))
    if absent := [results.feature(name).label for name in featured if name not in drawn]:
        yield f"Partial dependence was not computed for {phrases.series(absent)}: {reason}."
    surfaces = {frozenset(interaction.features) for interaction in results.interactions}
    for pair in config.interactions.pairs or []:
        if frozenset(pair) not in surfaces:
            labels = [results.feature(name).label for name in pair]
            yield f"The interaction of {phrases.series(labels)} was not computed: in one of them {reason}."
