"""The section on single predictions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.sections.classes import grouped
from reportgen.topics import Results
from reportgen.topics.samples import sentences
from reportgen.topics.samples.charts.force import draw_force
from reportgen.topics.samples.result import POOLED, Sample


@dataclass(frozen=True)
class ContributionTable:
    """One prediction's table: the largest contributions, then the rest as one line."""

    rows: list[tuple[str, str, str, str]]  # label, value, contribution, standard error
    sums: list[tuple[str, str]]  # the rest if there is any, the baseline, and the total


def _cases(results: Results) -> dict[int | str, list[Sample]]:
    """Each row's samples, the likeliest class first."""
    by_row = grouped(results.samples, lambda sample: sample.row)
    return {row: sorted(each, key=lambda sample: -sample.prediction) for row, each in by_row.items()}


def _force_plots(results: Results, words: Formatter) -> Iterator[Chart]:
    cases = _cases(results)
    for sample in results.samples:
        if sample is cases[sample.row][0] or sample.output == sample.observed:
            caption = sentences.force(results, words, sample)
            draw = partial(draw_force, sample=sample)
            yield Chart(draw, caption, (str(sample.row),), sample.output, features=sample.contributions)


def _contributions(words: Formatter, sample: Sample, most: int) -> ContributionTable:
    signed = wording.amounts(sample.contributions.values(), sample.scale, signed=True)
    level = wording.levels(sample.base_value, sample.contributions.values(), sample.scale)
    names = list(sample.contributions)
    named = {*names[:most], *(sample.adverse or ()), *([POOLED] if sample.pooled else [])}
    if len(named) == len(names) - 1:  # "1 other input" would hide a name to save no room
        named = set(names)
    shown = [name for name in names if name in named]
    errors = sample.standard_errors or {}
    rows = [
        (
            words.full_label(name),
            words.value(name, sample.values[name]) if name in sample.values else "redacted",
            signed(sample.contributions[name]),
            shap.standard_error(errors[name], sample.scale) if name in errors else "",
        )
        for name in shown
    ]
    rest = [sample.contributions[name] for name in names if name not in named]
    sums = [(wording.count(len(rest), "other input"), signed(sum(rest)))] if rest else []
    sums += [("Baseline", level(sample.base_value)), ("Total", level(sentences.total(sample)))]
    return ContributionTable(rows, sums)


def _samples_table(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        about = {
            key: getattr(sample, key) for key in ("row", "why", "output", "prediction", "scale", "base_value")
        }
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
