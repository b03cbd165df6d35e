"""The page that sets two runs side by side."""

from dataclasses import replace
from functools import partial

from reportgen.charts.drawing import ChartKey
from reportgen.charts.spec import ChartSpec
from reportgen.config import Theme
from reportgen.prose.formatter import Formatter
from reportgen.prose.names import in_words
from reportgen.sections.plan import plan_kinds
from reportgen.topics import Results
from reportgen.topics.change import section, sentences
from reportgen.topics.change.records import against_another_run
from reportgen.topics.change.result import Comparison
from reportgen.writers.html.base import render_page
from reportgen.writers.html.card import Drawings, variables
from reportgen.writers.html.charts import PageCharts

COMPARED_CURVES = 8


def plan_comparison(comparison: Comparison, after: Results) -> dict[ChartKey, ChartSpec]:
    (kind,) = section.SECTION.charts
    longer = replace(kind, charts=partial(section.curve_changes, most=COMPARED_CURVES))
    return plan_kinds(in_words(after.model_copy(update={"change": comparison})), [longer])


def comparison_page(
    before: Results, after: Results, comparison: Comparison, drawings: Drawings, theme: Theme
) -> str:
    features = {feature.name: feature for feature in (*before.features, *after.features)}
    results = in_words(after.model_copy(update={"change": comparison, "features": list(features.values())}))
    return render_page(
        "comparison.html",
        theme,
        runs=[(before, before.check_tally), (after, after.check_tally)],
        elsewhere=against_another_run(before, after),
        own_baseline=after.change and after.change.before_run,
        changed=sentences.in_brief(comparison),
        **variables(results, Formatter.of(results), PageCharts(drawings, paged=False), paged=False),
    )
