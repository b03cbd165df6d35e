"""The section on single predictions."""

from collections.abc import Iterator
from functools import partial

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Caption, Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.sections.classes import grouped
from reportgen.topics import Results
from reportgen.topics.samples.charts.force import draw_force
from reportgen.topics.samples.result import POOLED, Sample

Cells = tuple[str, ...]


def _total(sample: Sample) -> float:
    return sample.base_value + sum(sample.contributions.values())


def _caption(results: Results, words: Formatter, sample: Sample) -> Caption:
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
        sentence += level(_total(sample)) + (f" {unit}" if unit else "")
    else:
        prediction = words.predictions([sample.prediction])(sample.prediction)
        sentence += f"{prediction}, or {level(_total(sample))} as {words.scale_name(sample.scale)}"
    moved = "; ".join(moves) or (
        "the inputs together leave it there" if sample.pooled else "no input moves it"
    )
    sentence += f". From the baseline of {level(sample.base_value)}, {moved}."
    summary = next(summary for summary in results.shap if summary.output == sample.output)
    title = words.class_title("From the baseline to the prediction", sample.output)
    return Caption(title, sentence, shap.basis(words, summary, sample.output, rows=1))


def _cases(results: Results) -> dict[int | str, list[Sample]]:
    """Each row's samples, the likeliest class first."""
    return grouped(results.samples, lambda sample: sample.row, lambda sample: sample.prediction)


def _force_plots(results: Results, words: Formatter) -> Iterator[Chart]:
    cases = _cases(results)
    for sample in results.samples:
        if sample is cases[sample.row][0] or sample.output == sample.observed:
            caption = _caption(results, words, sample)
            draw = partial(draw_force, sample=sample)
            yield Chart(draw, caption, (str(sample.row),), sample.output, features=sample.contributions)


def _contributions(words: Formatter, sample: Sample, most: int) -> tuple[list[Cells], list[Cells]]:
    """Rows for the largest (label, value, contribution, standard error), and rows that sum up."""
    signed = wording.amounts(sample.contributions.values(), sample.scale, signed=True)
    level = wording.levels(sample.base_value, sample.contributions.values(), sample.scale)
    names = list(sample.contributions)
    named = {*names[:most], *(sample.adverse or ()), *([POOLED] if sample.pooled else [])}
    if len(named) == len(names) - 1:  # "1 other input" would hide a name to save no room
        named = set(names)
    errors = sample.standard_errors or {}
    rows: list[Cells] = [
        (
            words.full_label(name),
            words.value(name, sample.values[name]) if name in sample.values else "redacted",
            signed(sample.contributions[name]),
            shap.standard_error(errors[name], sample.scale) if name in errors else "",
        )
        for name in names
        if name in named
    ]
    rest = [sample.contributions[name] for name in names if name not in named]
    sums: list[Cells] = [(wording.count(len(rest), "other input"), signed(sum(rest)))] if rest else []
    sums += [("Baseline", level(sample.base_value)), ("Total", level(_total(sample)))]
    return rows, sums


def _samples_table(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        about = sample.model_dump(include={"row", "why", "output", "prediction", "scale", "base_value"})
        for feature, contribution in sample.contributions.items():
            yield about | {
                "feature": feature,
                "value": sample.values.get(feature, "(redacted)"),
                "contribution": contribution,
                "standard_error": (sample.standard_errors or {}).get(feature),
            }


SECTION = Section(
    "Individual predictions",
    applies=lambda results: results.samples,
    is_annex=True,
    charts=[
        ChartKind(
            "force",
            _force_plots,
            "The baseline is the model’s output before anything is known about the row. Each input then "
            "pushes it up (from the left) or down (from the right), and the pushes meet at the "
            "prediction.",
        ),
    ],
    tables=[Table("samples", _samples_table)],
    view={"cases": _cases, "contributions": _contributions},
)
