"""The charts by period are tidy, however many periods there are."""

import pytest

from reportgen.config import Theme
from reportgen.sections.plan import plan_kinds
from reportgen.topics.periods.section import SECTION
from tests.plots.cards import card, long_names
from tests.plots.dated import dated
from tests.plots.measuring import THEME, texts, untidiness


def faults(results, theme=THEME):
    found = {key.kind: untidiness(spec, theme) for key, spec in plan_kinds(results, SECTION.charts).items()}
    assert len(found) >= 6
    return {kind: each for kind, each in found.items() if each}


@pytest.mark.parametrize("count", [1, 2, 24, 240])
def test_every_chart_is_tidy(count):
    assert faults(dated(card(), count)) == {}


def test_every_chart_is_tidy_with_many_long_names_in_large_type():
    results = dated(card(names=long_names(40)), levels=long_names(9, "level"))
    assert faults(results, Theme(rc={"font.size": 11})) == {}


def test_charts_name_the_periods_that_lack_figures_and_the_reference():
    specs = {key.kind: spec for key, spec in plan_kinds(dated(card()), SECTION.charts).items()}
    for kind in ("trend", "period_performance"):
        assert {"Reference", "Outcomes lacking", "Too few rows", "No rows"} <= set(texts(specs[kind]))
