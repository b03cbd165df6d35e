"""Sentences on one prediction, taken apart."""

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Caption, Formatter
from reportgen.topics import Results
from reportgen.topics.samples.result import POOLED, Sample


def total(sample: Sample) -> float:
    return sample.base_value + sum(sample.contributions.values())


def force(results: Results, words: Formatter, sample: Sample) -> Caption:
    pushes = sample.contributions
    size = words.amounts(pushes.values(), sample.scale)
    level = wording.levels(sample.base_value, pushes.values(), sample.scale)
    noise = 1e-9 * max(abs(sample.base_value), *map(abs, pushes.values()))
    moves = []
    for verb, sign, end in (("raises", 1, max), ("lowers", -1, min)):
        name = end(pushes, key=pushes.__getitem__)
        if (push := sign * pushes[name]) > noise and size(push) != size(0):
            value = f" ({words.quoted_value(name, sample.values[name])})" if name in sample.values else ""
            subject = "the sum of the hidden inputs" if name == POOLED else words.label(name)
            moves.append(f"{subject}{value} {verb} it most, by {size(push)}")
    sentence = f"The predicted {words.predicted(sample.output)} is {'about ' if sample.pooled else ''}"
    if sample.scale == results.model.scale:
        unit = results.outcome.unit if sample.scale == "response" else None
        sentence += level(total(sample)) + (f" {unit}" if unit else "")
    else:
        prediction = words.predictions([sample.prediction])(sample.prediction)
        sentence += f"{prediction}, or {level(total(sample))} as {words.scale_name(sample.scale)}"
    moved = "; ".join(moves) or (
        "the inputs together leave it there" if sample.pooled else "no input moves it"
    )
    sentence += f". From the baseline of {level(sample.base_value)}, {moved}."
    summary = next(summary for summary in results.shap if summary.output == sample.output)
    title = words.class_title("From the baseline to the prediction", sample.output)
    return Caption(title, sentence, shap.basis(words, summary, sample.output, rows=1))
