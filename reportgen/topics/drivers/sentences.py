"""Sentences on what the model relies on."""

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import joined
from reportgen.topics import Results
from reportgen.topics.drivers.result import ShapSummary


def importance(results: Results, words: Formatter) -> Caption:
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


def beeswarm(words: Formatter, summary: ShapSummary) -> Caption:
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
