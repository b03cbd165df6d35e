"""The section on how the prediction responds to one input at a time."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, product

from reportgen.charts import selection
from reportgen.charts.spec import Span, span_of
from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.sections.classes import DETAILED_CLASSES, colored_first, detailed_classes, grouped
from reportgen.topics import Results
from reportgen.topics.drivers.result import usual_size
from reportgen.topics.features import contributions, sentences
from reportgen.topics.features.charts.class_effects import draw_class_effects
from reportgen.topics.features.charts.effect import draw_effect
from reportgen.topics.features.charts.fit import draw_fit
from reportgen.topics.features.charts.shap_dependence import draw_shap_dependence
from reportgen.topics.features.result import Effect, FeatureFit
from reportgen.topics.features.sketches import sketches

# These caps keep a card's size and drawing time flat. The tables and card.json hold everything.
CURVES = 60
DETAILED_FEATURES = 24
CLASS_FEATURES = 10  # of a multiclass card, with charts of single classes
LEADING_FEATURES = 4  # of those, with charts of more than one class
KEPT_FEATURES = 8  # these keep their charts however large the page


def _curves(results: Results) -> dict[str, list[Effect]]:
    return grouped(results.effects, lambda curve: curve.feature, sentences.height)


def _detailed(results: Results) -> set[tuple[str, str | None]]:
    """The features that get every chart, each with its classes: first the one that it moves most."""
    most = CLASS_FEATURES if results.model.task == "multiclass" else DETAILED_FEATURES
    frequent = detailed_classes(results)
    detailed: set[tuple[str, str | None]] = set()
    for rank, (name, curves) in enumerate(list(_curves(results).items())[:most]):
        outputs = list(dict.fromkeys([curves[0].output, *frequent]))
        detailed.update(product([name], outputs[: DETAILED_CLASSES if rank < LEADING_FEATURES else 1]))
    return detailed


def _effect_span(effects: list[Effect]) -> Span:
    """Room for the middle 80% of rows, and for ALE unless it strays far enough to flatten the rest."""
    low, high = span_of(value for effect in effects for value in chain(effect.mean, effect.low, effect.high))
    lowest, highest = span_of(chain([low, high], *(effect.ale or [] for effect in effects)))
    return max(lowest, low - (high - low) / 4), min(highest, high + (high - low) / 4)


def _effects(results: Results, words: Formatter) -> Iterator[Chart]:
    """All features share one scale, so that a weak effect looks weak."""
    by_feature = dict(list(grouped(results.effects, lambda curve: curve.feature).items())[:CURVES])
    drawn = list(chain(*by_feature.values()))
    if results.model.task == "multiclass":
        span, classes = span_of(value for curve in drawn for value in curve.mean), colored_first(results)
        for name, curves in by_feature.items():
            draw = partial(draw_class_effects, effects=curves, span=span, classes=classes)
            yield Chart(draw, sentences.class_effects(words, curves), (name,))
        detailed = _detailed(results)
        drawn = [curve for curve in drawn if (curve.feature, curve.output) in detailed]
    span = _effect_span(drawn)
    for curve in drawn:
        draw = partial(draw_effect, effect=curve, span=span)
        yield Chart(draw, sentences.effect(results, words, curve), (curve.feature,), curve.output)


def _shap_dependences(results: Results, words: Formatter) -> Iterator[Chart]:
    detailed = _detailed(results)
    scatters = [
        (summary, points)
        for summary in results.shap
        for points in summary.points
        if (points.feature, summary.output) in detailed and points.values
    ]
    span = span_of(value for _, points in scatters for value in chain(points.values, points.bin_means, [0]))
    usual = usual_size([points for _, points in scatters])
    for summary, points in scatters:
        draw = partial(draw_shap_dependence, points=points, scale=summary.scale, span=span, usual=usual)
        yield Chart(draw, contributions.caption(words, summary, points), (points.feature,), summary.output)


def _drawn_values(fit: FeatureFit, ordered: bool) -> list[float | None]:
    """A rare level that is left out must not stretch the scale."""
    shown = range(len(fit.bins)) if ordered else selection.leading(fit.bins)
    return [value for i in shown for value in (fit.predicted[i], fit.observed[i].value)]


def _fits(results: Results, words: Formatter) -> Iterator[Chart]:
    detailed, commonest = _detailed(results), detailed_classes(results)[0]
    fits = [fit for fit in results.fits if (fit.feature, fit.output) in detailed and fit.bins]
    # Only the frequent classes have fits, and a feature may move none of them most.
    unfitted = {name for name, _ in detailed} - {fit.feature for fit in fits}
    fits += [fit for fit in results.fits if fit.feature in unfitted and fit.output == commonest and fit.bins]
    ordered = {curve.feature: curve.ordered for curve in results.effects}
    span = span_of(value for fit in fits for value in _drawn_values(fit, ordered[fit.feature]))
    for fit in fits:
        draw = partial(draw_fit, fit=fit, ordered=ordered[fit.feature], span=span)
        yield Chart(draw, sentences.fit(results, words, fit), (fit.feature,), fit.output)


def _expendable(results: Results) -> Iterable[tuple[Collection[str], tuple[str, ...]]]:
    """From the last feature backwards: first the small charts, then the curves."""
    subjects = [(name,) for name in _curves(results)][KEPT_FEATURES:]
    return product([("fit", "shap_dependence"), ("effect",)], reversed(subjects))


def _without_curve(results: Results) -> list[tuple[str, float]]:
    """The inputs that have no section, with their shares of importance, largest first."""
    shown = {curve.feature for curve in results.effects}
    return [(name, share) for name, share in results.importance_shares().items() if name not in shown]


def _effects_table(results: Results) -> Iterator[Row]:
    for effect in results.effects:
        columns = effect.grid, effect.mean, effect.low, effect.high, effect.ale or [None] * len(effect.grid)
        for point in zip(*columns, strict=True):
            named = dict(zip(("value", "mean", "ice_p10", "ice_p90", "ale"), point, strict=True))
            yield {"feature": effect.feature, "output": effect.output, **named, "rows": effect.rows}


def _further_table(results: Results) -> Iterator[Row]:
    for curve in results.further_curves:
        for value, mean in zip(curve.grid, curve.mean, strict=True):
            yield {
                "feature": curve.feature,
                "output": curve.output,
                "value": value,
                "mean": mean,
                "rows": curve.rows,
            }


def _fits_table(results: Results) -> Iterator[Row]:
    for fit in results.fits:
        for part, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True):
            where = {"feature": fit.feature, "output": fit.output, "bin": part.label}
            yield where | {"predicted": predicted, **estimate_cells(observed, "observed")}


SECTION = Section(
    "Feature by feature",
    applies=lambda results: results.effects,
    is_annex=True,
    charts=[
        ChartKind(
            "effect",
            _effects,
            "The input is set to each value in turn for every row, and all else is left as it is. The "
            "bold marks are the average prediction. Where drawn, thin grey ones are single rows (ICE), "
            "the pale band holds the middle 80% of rows, and ALE is a curve built only from small changes "
            "to real rows. All features share one scale, so a weak effect looks weak.",
            thinned="second",
        ),
        ChartKind(
            "shap_dependence",
            _shap_dependences,
            "Each dot is one row’s contribution from this input: a positive one raises the prediction, a "
            "negative one lowers it. Dots are grouped into bins of the input.",
            thinned="first",
        ),
        ChartKind(
            "fit",
            _fits,
            "Black dots are what was observed, with 95% intervals. The model fits where its own marks "
            "fall inside them.",
            thinned="first",
        ),
    ],
    tables=[
        Table("effects", _effects_table),
        Table("further_curves", _further_table),
        Table("observed_against_predicted", _fits_table),
    ],
    view={
        "curves": _curves,
        "sketches": sketches,
        "without_curve": _without_curve,
        "in_brief": sentences.in_brief,
        "monotone": sentences.monotone,
    },
    expendable=_expendable,
)
