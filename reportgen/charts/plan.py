"""Which figures a card has, and what each one needs. Imports no matplotlib."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, product
from typing import Any

from reportgen.charts import labels, selection
from reportgen.charts.drawing import FigureKey
from reportgen.charts.spec import COLORED_CLASSES, ChartSpec, Span, span_of
from reportgen.charts.words import SUBJECT_WIDTH, Words
from reportgen.config import Theme
from reportgen.topics import Results
from reportgen.topics.change.charts.curve_change import draw_curve_change
from reportgen.topics.change.result import Comparison
from reportgen.topics.drift.charts.drift import draw_drift
from reportgen.topics.drift.charts.shift import draw_shift
from reportgen.topics.drivers.charts.beeswarm import draw_beeswarm
from reportgen.topics.drivers.charts.importance import draw_importance
from reportgen.topics.drivers.result import ShapPoints
from reportgen.topics.features.charts.class_effects import draw_class_effects
from reportgen.topics.features.charts.effect import draw_effect
from reportgen.topics.features.charts.fit import draw_fit
from reportgen.topics.features.charts.shap_dependence import draw_shap_dependence
from reportgen.topics.features.result import Effect, FeatureFit
from reportgen.topics.groups.charts.groups import draw_groups
from reportgen.topics.interactions.charts.heat_map import draw_heat_map
from reportgen.topics.interactions.charts.pair_ranking import draw_pair_ranking
from reportgen.topics.interactions.result import Interaction
from reportgen.topics.performance.charts.calibration import draw_calibration
from reportgen.topics.performance.charts.confusion import draw_confusion
from reportgen.topics.performance.charts.rate_curve import draw_rate_curve
from reportgen.topics.performance.charts.residuals import draw_residuals
from reportgen.topics.samples.charts.force import draw_force
from reportgen.topics.samples.result import Sample

# These caps keep a card's size and drawing time flat. The tables and card.json hold everything.
DETAILED_CLASSES = 3
CURVES = 60
DETAILED_FEATURES = 24
CLASS_FEATURES = 10  # of a multiclass card, with figures of single classes
LEADING_FEATURES = 4  # of those, with figures of more than one class
IMPORTANCE_ROWS = 12
BEESWARM_ROWS = 10
PAIR_ROWS = 10
DRIFT_ROWS = 15
SHIFTED_INPUTS = 5
CHANGED_CURVES = 4
COMPARED_CURVES = 8


def plan(results: Results, theme: Theme) -> dict[FigureKey, ChartSpec]:
    """The figures of the sections that the theme shows, in reading order."""
    planner = _Planner(results)
    sections: dict[str, Callable[[], None]] = {
        "performance": planner.performance,
        "drivers": planner.drivers,
        "features": planner.features,
        "interactions": planner.interactions,
        "samples": planner.samples,
        "groups": planner.groups,
        "drift": planner.drift,
        "change": lambda: planner.change(results.change, CHANGED_CURVES),
    }
    for section in theme.sections:
        if section in sections:
            sections[section]()
    return planner.specs


def plan_comparison(comparison: Comparison, after: Results) -> dict[FigureKey, ChartSpec]:
    """The figures of a page that sets two runs side by side."""
    planner = _Planner(after)
    planner.change(comparison, COMPARED_CURVES)
    return planner.specs


def _effect_span(effects: list[Effect]) -> Span:
    """Room for the middle 80% of rows, and for ALE unless it strays far enough to flatten the rest."""
    low, high = span_of(value for effect in effects for value in chain(effect.mean, effect.low, effect.high))
    lowest, highest = span_of(chain([low, high], *(effect.ale or [] for effect in effects)))
    return max(lowest, low - (high - low) / 4), min(highest, high + (high - low) / 4)


def _drawn_values(fit: FeatureFit, ordered: bool) -> list[float | None]:
    """A rare level that is left out must not stretch the scale."""
    shown = range(len(fit.bins)) if ordered else selection.leading(fit.bins)
    return [value for i in shown for value in (fit.predicted[i], fit.observed[i].value)]


def _usual(swarms: Iterable[ShapPoints]) -> float:
    """The size that nine in ten contributions stay under, for the feature where that is largest."""
    sizes = [sorted(map(abs, points.values)) for points in swarms]
    return max((each[len(each) * 9 // 10] for each in sizes), default=0.0)


class _Planner:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.specs: dict[FigureKey, ChartSpec] = {}
        self.by_name = {feature.name: feature for feature in results.features}
        self.codes_and_years = results.codes_and_years()
        self.multiclass = results.model.task == "multiclass"
        shares = results.profile.class_shares if results.profile else {}
        outputs = results.model.outputs
        frequent = sorted(outputs, key=lambda output: -shares.get(output or "", 0))
        self.detailed = frequent[:DETAILED_CLASSES]
        # Those that get a colour come first, in the model's order.
        self.outputs = sorted(outputs, key=lambda output: output not in frequent[:COLORED_CLASSES])
        classes = results.model.classes
        short = labels.shorten_all(classes, SUBJECT_WIDTH)
        self.class_names: dict[str | None, str] = dict(zip(classes, short, strict=True))

    def add(
        self,
        kind: str,
        draw: Callable[..., Any],
        subject: tuple[str, ...] = (),
        output: str | None = None,
        /,
        *,
        naming: Iterable[str] | None = None,
        **parts: Any,
    ) -> None:
        """`draw` draws it from `parts`. `naming` lists the features that it names, if not its subject."""
        output = output if self.multiclass else None
        names = subject if naming is None else naming
        features = {name: self.by_name[name] for name in names if name in self.by_name}
        model = self.results.model
        words = Words(
            self.results.outcome,
            model.task,
            model.scale,
            features,
            self.codes_and_years.intersection(features),
            self.class_names.get(output),
        )
        self.specs[FigureKey(kind, subject, output)] = ChartSpec(draw, words, parts)

    def performance(self) -> None:
        performance = self.results.performance
        if performance is None:
            return
        metrics, classes = performance.metrics, self.outputs
        add_curve = partial(self.add, metrics=metrics, classes=classes)
        if curves := performance.roc:
            add_curve(
                "roc",
                draw_rate_curve,
                curves=curves,
                across="false_positive_rate",
                up="recall",
                no_skill=(0, 1),
            )
        if curves := performance.precision_recall:
            # Without skill, precision is the class's share of the rows. Many classes have no one such line.
            known = not self.multiclass and "average_precision" in metrics
            share = metrics["average_precision"].baseline if known else None
            level = None if share is None else (share, share)
            add_curve(
                "precision_recall",
                draw_rate_curve,
                curves=curves,
                across="recall",
                up="precision",
                no_skill=level,
            )
        if any(calibration.bins for calibration in performance.calibration):
            self.add("calibration", draw_calibration, calibrations=performance.calibration, classes=classes)
        if performance.confusion:
            self.add(
                "confusion", draw_confusion, counts=performance.confusion, classes=self.results.model.classes
            )
        if performance.residuals:
            self.add(
                "residuals",
                draw_residuals,
                bins=performance.residuals,
                in_counts=bool(self.results.data.exposure),
            )

    def drivers(self) -> None:
        summaries = self.results.shap
        if not summaries:
            return
        importance = {
            name: sum(summary.importance.get(name, 0) for summary in summaries) / len(summaries)
            for name in self.results.importance_shares()
        }
        names = list(importance)
        # A bar for "1 other" would hide a name to save no room.
        shown = names if len(names) == IMPORTANCE_ROWS + 1 else names[:IMPORTANCE_ROWS]
        self.add(
            "importance",
            draw_importance,
            naming=shown,
            importance={name: importance[name] for name in shown},
            rest=[importance[name] for name in names[len(shown) :]],
            scale=summaries[0].scale,
        )
        for summary in summaries:
            drawn = {points.feature: points for points in summary.points if points.values}
            names = [name for name in summary.importance if name in drawn][:BEESWARM_ROWS]
            if names and summary.output in self.detailed:
                swarms = [drawn[name] for name in names]
                parts: dict[str, Any] = {"swarms": swarms, "usual": _usual(swarms), "inputs": len(importance)}
                self.add(
                    "beeswarm", draw_beeswarm, (), summary.output, naming=names, scale=summary.scale, **parts
                )

    def features(self) -> None:
        results = self.results
        by_feature: dict[str, list[Effect]] = defaultdict(list)
        for effect in results.effects:
            if effect.feature in by_feature or len(by_feature) < CURVES:
                by_feature[effect.feature].append(effect)
        drawn = list(chain(*by_feature.values()))
        detailed = self.detailed_sections(by_feature)

        # One scale for all features, so that a weak effect looks weak.
        mean_span = span_of(value for effect in drawn for value in effect.mean)
        singles = [e for e in drawn if not self.multiclass or (e.feature, e.output) in detailed]
        span = _effect_span(singles)
        for name, effects in by_feature.items() if self.multiclass else ():
            parts: dict[str, Any] = {"effects": effects, "span": mean_span, "classes": self.outputs}
            self.add("effect", draw_class_effects, (name,), **parts)
        for effect in singles:
            self.add("effect", draw_effect, (effect.feature,), effect.output, effect=effect, span=span)

        scatters = [
            (summary, points)
            for summary in results.shap
            for points in summary.points
            if (points.feature, summary.output) in detailed and points.values
        ]
        span = span_of(
            value for _, points in scatters for value in chain(points.values, points.bin_means, [0])
        )
        usual = _usual(points for _, points in scatters)
        for summary, points in scatters:
            parts = {"points": points, "scale": summary.scale, "span": span, "usual": usual}
            self.add("shap_dependence", draw_shap_dependence, (points.feature,), summary.output, **parts)

        fits = [fit for fit in results.fits if (fit.feature, fit.output) in detailed and fit.bins]
        # Only the frequent classes have fits, and a feature may move none of them most.
        unfitted = {name for name, _ in detailed} - {fit.feature for fit in fits}
        fits += [f for f in results.fits if f.feature in unfitted and f.output == self.detailed[0] and f.bins]
        ordered = {fit.feature: by_feature[fit.feature][0].ordered for fit in fits}
        span = span_of(value for fit in fits for value in _drawn_values(fit, ordered[fit.feature]))
        for fit in fits:
            self.add(
                "fit", draw_fit, (fit.feature,), fit.output, fit=fit, ordered=ordered[fit.feature], span=span
            )

    def detailed_sections(self, by_feature: dict[str, list[Effect]]) -> set[tuple[str, str | None]]:
        """The features that get every figure, each with its classes: first the one that it moves most."""
        sections: set[tuple[str, str | None]] = set()
        for rank, name in enumerate(
            list(by_feature)[: CLASS_FEATURES if self.multiclass else DETAILED_FEATURES]
        ):
            moved = max(by_feature[name], key=lambda effect: max(effect.mean) - min(effect.mean))
            outputs = list(dict.fromkeys([moved.output, *self.detailed]))
            sections.update(product([name], outputs[: DETAILED_CLASSES if rank < LEADING_FEATURES else 1]))
        return sections

    def interactions(self) -> None:
        ranking = self.results.pair_ranking
        if ranking and any(pair.h > 0 for pair in ranking.strongest):
            pairs = ranking.strongest[:PAIR_ROWS]
            names = [name for pair in pairs for name in pair.features]
            self.add("pair_ranking", draw_pair_ranking, naming=names, pairs=pairs, scale=ranking.scale)
        by_pair: dict[tuple[str, str], list[Interaction]] = defaultdict(list)
        for interaction in self.results.interactions:
            by_pair[interaction.features].append(interaction)
        for pair, surfaces in by_pair.items():
            # Among many classes, a pair has surfaces only for those that it moves most.
            for surface in [each for each in surfaces if each.output in self.detailed] or surfaces[:1]:
                self.add("heat_map", draw_heat_map, pair, surface.output, interaction=surface)

    def samples(self) -> None:
        by_row: dict[str, list[Sample]] = defaultdict(list)
        for sample in self.results.samples:
            by_row[str(sample.row)].append(sample)
        for row, samples in by_row.items():
            likeliest = max(samples, key=lambda sample: sample.prediction)
            for sample in samples:
                if sample is likeliest or sample.output == sample.observed:
                    self.add(
                        "force", draw_force, (row,), sample.output, naming=sample.contributions, sample=sample
                    )

    def groups(self) -> None:
        positive = None if self.multiclass else self.results.model.outputs[0]
        for breakdown in self.results.groups:
            if any(group.sufficient for group in breakdown.groups):
                self.add(
                    "groups", draw_groups, tuple(breakdown.columns), breakdown=breakdown, positive=positive
                )

    def drift(self) -> None:
        drift = self.results.drift
        if drift is None:
            return
        shifted = [shift for shift in drift.inputs if shift.status in ("moderate", "large")]
        kept = list(dict.fromkeys(shift.feature for shift in chain(shifted, drift.inputs)))[:DRIFT_ROWS]
        scores = [shift for shift in drift.scores if not self.multiclass or shift.output in self.detailed]
        shifts = scores + [shift for shift in drift.inputs if shift.feature in kept]
        if shifts:
            names = [shift.feature for shift in shifts if shift.feature is not None]
            guides = (self.results.thresholds["drift"], self.results.thresholds["large_drift"])
            self.add(
                "drift",
                draw_drift,
                naming=names,
                shifts=shifts,
                left_out=len(drift.inputs) - len(kept),
                guides=guides,
            )
        for shift in scores + shifted[:SHIFTED_INPUTS]:
            if shift.bins:
                self.add(
                    "shift",
                    draw_shift,
                    () if shift.feature is None else (shift.feature,),
                    shift.output,
                    shift=shift,
                )

    def change(self, comparison: Comparison | None, most: int) -> None:
        curves = [curve for curve in comparison.curves if curve.largest > 0][:most] if comparison else []
        span = span_of(value for curve in curves for value in chain(curve.before, curve.after))
        for curve in curves:
            self.add(
                "curve_change", draw_curve_change, (curve.feature,), curve.output, change=curve, span=span
            )
