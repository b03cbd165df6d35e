"""The section on which inputs the predictions rest on."""

from collections.abc import Iterator
from functools import partial

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import joined
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.sections.classes import detailed_classes
from reportgen.topics import Results
from reportgen.topics.drivers.charts.beeswarm import draw_beeswarm
from reportgen.topics.drivers.charts.importance import draw_importance
from reportgen.topics.drivers.result import ShapSummary, usual_size

IMPORTANCE_ROWS = 12
BEESWARM_ROWS = 10


def _importance_caption(results: Results, words: Formatter) -> Caption:
    shares = results.importance_shares()
    used = [(words.label(name), share) for name, share in shares.items() if share > 0]
    if not used:
        sentence = "No input moves the prediction for the rows explained."
    else:
        (first, share), *others = used[:3]
        sentence = f"The model relies most on {first}, with {wording.percent(share)} of all importance"
        if others:
            sentence += ", then on " + joined(f"{name} ({wording.percent(share)})" for name, share in others)
        sentence += "."
        if unused := len(shares) - len(used):
            # An estimate's importance is zero wherever its noise could account for it.
            measurable = "" if results.shap[0].standard_error is None else "measurable "
            verb = "has" if unused == 1 else "have"
            sentence += f" Of the {len(shares):,} inputs, {unused:,} {verb} no {measurable}effect"
            sentence += " on the rows explained."
    return Caption("Importance of the inputs", sentence, shap.basis(words, results.shap[0], None))


def _beeswarm_caption(words: Formatter, summary: ShapSummary) -> Caption:
    name = max(summary.importance, key=summary.importance.__getitem__)
    points = next((points for points in summary.points if points.feature == name), None)
    if not summary.importance[name] or not points:
        sentence = "No input moves the prediction for the rows drawn."
    else:
        values = points.values
        written = words.amounts(values, summary.scale, signed=True)
        baseline = wording.levels(summary.base_value, values, summary.scale)(summary.base_value)
        among = "on average in its bins" if points.averaged else "in the rows drawn"
        sentence = (
            f"On average, {words.label(name)} contributes most: from {written(min(values))} to "
            f"{written(max(values))} {among}, added to a baseline of {baseline}."
        )
    if averaged := [words.label(points.feature) for points in summary.points if points.averaged]:
        which = f"the points of {joined(averaged) if len(averaged) <= 3 else 'some inputs'}"
        sentence += f" {shap.averaged() if len(averaged) == len(summary.points) else shap.averaged(which)}"
    title = words.class_title("Contributions, row by row", summary.output)
    return Caption(title, sentence, shap.basis(words, summary, summary.output))


def _importance(results: Results, words: Formatter) -> Iterator[Chart]:
    sizes = {
        name: sum(summary.importance.get(name, 0) for summary in results.shap) / len(results.shap)
        for name in results.importance_shares()
    }
    names = list(sizes)
    # A bar for "1 other" would hide a name to save no room.
    shown = names if len(names) == IMPORTANCE_ROWS + 1 else names[:IMPORTANCE_ROWS]
    draw = partial(
        draw_importance,
        importance={name: sizes[name] for name in shown},
        rest=[sizes[name] for name in names[len(shown) :]],
        scale=results.shap[0].scale,
    )
    yield Chart(draw, _importance_caption(results, words), features=shown)


def _beeswarms(results: Results, words: Formatter) -> Iterator[Chart]:
    detailed, inputs = detailed_classes(results), len(results.importance_shares())
    for summary in results.shap:
        drawn = {points.feature: points for points in summary.points if points.values}
        names = [name for name in summary.importance if name in drawn][:BEESWARM_ROWS]
        if names and summary.output in detailed:
            swarms = [drawn[name] for name in names]
            draw = partial(
                draw_beeswarm, swarms=swarms, scale=summary.scale, usual=usual_size(swarms), inputs=inputs
            )
            yield Chart(draw, _beeswarm_caption(words, summary), output=summary.output, features=names)


def _importance_table(results: Results) -> Iterator[Row]:
    for summary in results.shap:
        about = summary.model_dump(include={"scale", "method", "base_value", "rows"})
        for feature, value in summary.importance.items():
            yield {"feature": feature, "output": summary.output, "mean_absolute_shap": value, **about}


SECTION = Section(
    "What drives predictions",
    applies=lambda results: results.shap,
    charts=[
        ChartKind(
            "importance",
            _importance,
            "A bar is the average size of an input’s contribution to a prediction, up or down. It shows "
            "what the model relies on, not what causes the outcome.",
        ),
        ChartKind(
            "beeswarm",
            _beeswarms,
            "Each dot is one row. Right of zero, the input raised that row’s prediction; left of zero, it "
            "lowered it. Colour gives the input’s value, and categories have a strip each.",
        ),
    ],
    tables=[Table("importance", _importance_table)],
    view={"largest_error": shap.largest_error},
)
