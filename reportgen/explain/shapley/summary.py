"""What the card keeps of many rows' SHAP values: importance, and points that link to no row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.common import wording
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.model import Model, margin_scale
from reportgen.core.table import Table
from reportgen.explain.background import systematic_sample
from reportgen.explain.redaction import fewest_rows
from reportgen.explain.shapley.cases import by_name
from reportgen.explain.shapley.values import Values
from reportgen.results import Bin, Value
from reportgen.stats import weighted
from reportgen.stats.bins import Binning, Codes
from reportgen.stats.weighted import Weights
from reportgen.topics.drivers.result import ShapPoints, ShapSummary

_LEADING_INPUTS = 12
_LEADING_OF_A_CLASS = 8  # beside those that lead over all classes
_MOST_BINS, _MOST_BINS_WITH_MANY_CLASSES = 20, 10
_MANY_CLASSES = 6
_MOST_POINTS, _FEWEST_POINTS, _POINTS_IN_ALL = 500, 40, 24_000
_DIGITS = 4
_VISIBLE_NOISE = 0.2


def summaries(
    model: Model,
    table: Table,
    config: Config,
    rows: pd.DataFrame,
    values: Values,
    on_reference: Floats | None,
    telling: frozenset[int],
) -> list[ShapSummary]:
    """`telling` holds the inputs whose single values would give a redacted one away."""
    names = [feature.name for feature in table.features]
    weights = weighted.pick(table.weights, slice(len(values)))
    sizes = importance(values, weights)
    plotted = _plotted(sizes, names, config)
    most_points = int(np.clip(_POINTS_IN_ALL // sum(map(len, plotted)), _FEWEST_POINTS, _MOST_POINTS))
    most_bins = _MOST_BINS if len(plotted) < _MANY_CLASSES else _MOST_BINS_WITH_MANY_CLASSES
    binned = {}
    for i in set().union(*plotted):
        column = rows.iloc[:, i]
        smallest = fewest_rows(table, config, names[i], len(rows))
        binning = Binning.fit(column, weights, most=most_bins, smallest=smallest)
        if config.is_redacted(names[i]):
            binning = replace(binning, centres=list(map(_without_median, binning.bins, binning.centres)))
        binned[i] = binning, binning.codes(column)

    def points(i: int, output: int) -> ShapPoints:
        own = values.contributions[:, i, output]
        return _points(names[i], *binned[i], own, weights, most_points, i in telling)

    return [
        ShapSummary(
            output=label,
            scale=margin_scale(model),
            method=values.method,
            base_value=float(values.base[output]),
            importance=by_name(names, sizes[:, output]),
            reference_importance=None if on_reference is None else by_name(names, on_reference[:, output]),
            rows=len(values),
            background_rows=values.background_rows,
            standard_error=None if values.errors is None else _root_mean_square(values.errors[..., output]),
            encoded_columns=values.encoded_columns,
            points=[points(i, output) for i in plotted[output]],
        )
        for output, label in enumerate(model.info.outputs)
    ]


def importance(values: Values, weights: Weights) -> Floats:
    """Mean absolute value, (inputs, outputs)."""
    mean = weighted.mean(sizes_without_noise(values), weighted.pick(weights, slice(len(values))))
    return np.asarray(np.maximum(mean, 0.0))


def sizes_without_noise(values: Values) -> Floats:
    """Absolute values, less what the noise of an estimate adds to their mean."""
    sizes = np.abs(values.contributions)
    if values.errors is not None:
        # Moving each value up and down by its error adds, to first order, as much again as the noise did.
        sizes -= np.maximum(values.errors - sizes, 0.0)
    return sizes


def noise_notes(values: Values) -> list[str]:
    """What the card says of an estimate whose noise shows in its numbers."""
    size = _root_mean_square(values.contributions)
    if values.errors is None or _root_mean_square(values.errors) <= _VISIBLE_NOISE * size:
        return []
    share = wording.percent(_root_mean_square(values.errors) / size, 0)
    return [
        f"The standard error of one row's SHAP value is {share} of a typical value, so plotted points "
        "scatter more than the true ones, and the weakest inputs' importance may be overstated. "
        "The sample cases were computed apart, with more effort."
    ]


def _root_mean_square(errors: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _plotted(sizes: Floats, names: list[str], config: Config) -> list[list[int]]:
    """For each output, the inputs that get points, most important first."""
    position = {name: i for i, name in enumerate(names)}
    always = {position[feature.name] for feature in config.features or []}
    always |= set(np.argsort(-sizes.sum(axis=1), kind="stable")[:_LEADING_INPUTS].tolist())
    orders = [np.argsort(-of_output, kind="stable").tolist() for of_output in sizes.T]
    return [
        [i for rank, i in enumerate(order) if rank < _LEADING_OF_A_CLASS or i in always] for order in orders
    ]


def _without_median(bin: Bin, centre: Value) -> Value:
    """A range's median is one row's value, so the range is drawn by its ends."""
    if bin.kind != "range" or centre is None:
        return centre
    if isinstance(bin.low, float) and isinstance(bin.high, float):
        return (bin.low + bin.high) / 2
    return bin.high if bin.low is None else bin.low


def _points(
    name: str, binning: Binning, codes: Codes, values: Floats, weights: Weights, most: int, averaged: bool
) -> ShapPoints:
    mass = np.ones(len(values)) if weights is None else weights
    bins = len(binning.bins)
    in_bin = np.bincount(codes, mass, bins)
    means = np.bincount(codes, mass * values, bins) / np.where(in_bin > 0, in_bin, 1.0)
    if averaged:
        values = means[codes]
    # Sorting cuts the link between a row's points. Thinning evenly along that order keeps the shape.
    order = np.lexsort((values, codes))
    if len(order) > most:
        order = order[systematic_sample(mass[order], most)]
    return ShapPoints(
        feature=name,
        ordered=binning.ordered,
        bins=binning.bins,
        centres=binning.centres,
        bin=codes[order].tolist(),
        values=[float(f"{value:.{_DIGITS}g}") + 0.0 for value in values[order].tolist()],
        bin_means=(means + 0.0).tolist(),
        averaged=averaged,
    )
