"""Declared directions, held against every ICE curve."""

from collections.abc import Iterator

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording
from reportgen.config import Config, FeatureConfig
from reportgen.stats.intervals import wilson
from reportgen.topics import Results
from reportgen.topics.features.result import Effect, Monotonicity, Sweep


def monotonicity(results: Results, config: Config) -> tuple[list[Monotonicity], dict[str, str]]:
    """The tested directions, and by feature why any other could not be tested."""
    tested, untested = [], {}
    # The probabilities of several classes cannot all rise, so the direction is the favourable one's.
    is_multiclass = results.model.task == "multiclass"
    output = results.outcome.favourable if is_multiclass else results.model.outputs[0]
    curves = {effect.feature: effect for effect in results.effects if effect.output == output}
    for feature in config.features or []:
        if feature.monotone is None:
            continue
        if is_multiclass and output is None:
            untested[feature.name] = "it is not clear which class should follow it. Set `outcome.favourable`"
        elif feature.name in curves and (found := _test(feature, curves[feature.name])):
            tested.append(found)
        else:
            untested[feature.name] = "it has no curve over two or more ordered values"
    return tested, untested


def _test(feature: FeatureConfig, effect: Effect) -> Monotonicity | None:
    assert feature.monotone is not None
    mean = np.array([y for x, y in zip(effect.grid, effect.mean, strict=True) if x is not None])
    sweeps = [effect.sweep] if effect.sweep else []
    against = effect.falling if feature.monotone == "increasing" else effect.rising
    if against is not None and len(mean) > 1:
        sweeps.append(Sweep(points=len(mean), every_split=False, rows=effect.rows, against=against))
    if not sweeps:
        return None
    # On a small budget the drawn curves have more rows, and may hold one that the fine grid's lack.
    sweep = next((each for each in sweeps if each.against.rows), sweeps[0])
    rising = mean if feature.monotone == "increasing" else -mean
    largest_dip = (np.maximum.accumulate(rising) - rising).max(initial=0.0)
    return Monotonicity(
        feature=feature.name,
        direction=feature.monotone,
        violating=wilson(sweep.against.rows / sweep.rows, sweep.rows, sweep.rows),
        largest=sweep.against.largest,
        mean_curve_holds=not sweep.against.rows or bool(largest_dip <= 1e-9 * np.abs(mean).max(initial=0.0)),
        points=sweep.points,
        every_split=sweep.every_split,
    )


def not_monotone(evidence: Evidence) -> Iterator[Found]:
    """Needs no test of significance: one row that goes the other way disproves the declaration."""
    for found in evidence.results.monotonicity:
        share, label = found.violating.value, evidence.label(found.feature)
        if not share:
            continue
        should, does = ("fall", "falls") if found.direction == "increasing" else ("rise", "rises")
        is_probability = evidence.results.model.scale == "probability"
        largest = (
            f"{wording.number(100 * found.largest)} points"
            if is_probability
            else evidence.amount(found.largest)
        )
        yield Found(
            severity="low" if share < 0.01 else "medium",
            subject=found.feature,
            title=f"Predictions do not always follow the declared direction of {label}",
            detail=f"The prediction should never {should} as {label} rises. It {does} somewhere for "
            f"{wording.percent(share)} of {wording.count(found.violating.rows)}, by up to {largest}. "
            + (
                "The average curve that is drawn hides this."
                if found.mean_curve_holds
                else "So does the average curve."
            ),
            next_step="Retrain with a monotone constraint on this input, or record why the reversals are "
            "acceptable.",
        )
