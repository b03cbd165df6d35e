"""Declared directions, held against every ICE curve."""

import numpy as np

from reportgen.audit.stats.intervals import wilson
from reportgen.config import Config, FeatureConfig
from reportgen.results import Effect, Monotonicity, Results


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
    against = effect.falling if feature.monotone == "increasing" else effect.rising
    mean = np.array([y for x, y in zip(effect.grid, effect.mean, strict=True) if x is not None])
    if against is None or len(mean) < 2:
        return None
    rising = mean if feature.monotone == "increasing" else -mean
    largest_dip = (np.maximum.accumulate(rising) - rising).max()
    return Monotonicity(
        feature=feature.name,
        direction=feature.monotone,
        violating=wilson(against.rows / effect.rows, effect.rows, effect.rows),
        largest=against.largest,
        mean_curve_holds=not against.rows or bool(largest_dip <= 1e-9 * np.abs(mean).max()),
    )
