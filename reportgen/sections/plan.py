"""Which sections and charts a card has. Imports no matplotlib."""

from collections.abc import Iterable, Sequence
from functools import cache

from reportgen import topics
from reportgen.charts import labels
from reportgen.charts.drawing import ChartKey
from reportgen.charts.spec import ChartSpec
from reportgen.config import Theme
from reportgen.config.presentation import COMES_WITH
from reportgen.prose.formatter import SUBJECT_WIDTH, Formatter
from reportgen.sections import ChartKind, Section
from reportgen.topics import Results


@cache
def all_sections() -> dict[str, Section]:
    return topics.load("section")


def chart_kinds() -> list[ChartKind]:
    return [kind for section in all_sections().values() for kind in section.charts]


def shown_sections(results: Results, chosen: Sequence[str]) -> dict[str, Section]:
    """Those that were chosen or come with one that was, if they have something to say."""
    return {
        name: section
        for choice in chosen
        for name, section in all_sections().items()
        if choice in (name, COMES_WITH.get(name)) and section.applies(results)
    }


def plan(results: Results, theme: Theme) -> dict[ChartKey, ChartSpec]:
    """The charts of the sections that the theme shows, in reading order."""
    sections = shown_sections(results, theme.sections).values()
    return plan_kinds(results, [kind for section in sections for kind in section.charts])


def plan_kinds(results: Results, kinds: Iterable[ChartKind]) -> dict[ChartKey, ChartSpec]:
    words, classes = Formatter.of(results), results.model.classes
    short = dict(zip(classes, labels.shorten_all(classes, SUBJECT_WIDTH), strict=True))
    specs = {}
    for kind in kinds:
        for chart in kind.charts(results, words):
            output = words.named_class(chart.output)
            features = chart.subject if chart.features is None else chart.features
            own_words = words.for_chart(features, None if output is None else short[output])
            spec = ChartSpec(chart.draw.func, own_words, chart.draw.keywords, chart.caption)
            specs[ChartKey(kind.name, chart.subject, output)] = spec
    return specs
