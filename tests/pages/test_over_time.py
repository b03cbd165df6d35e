"""What the card says of the periods."""

import pytest

from reportgen.prose.formatter import Formatter
from reportgen.topics.frameworks.coverage import coverage
from reportgen.topics.periods import sentences, tables
from reportgen.topics.periods.result import LastingChange, Stretch
from reportgen.writers.exports.markdown import markdown
from reportgen.writers.tables import csv_files
from tests.pages.cards import full, html, printed
from tests.plots.dated import bias_change, dated, shift


def in_brief(*changes):
    results = dated(full(), changes=changes)
    return sentences.in_brief(results, Formatter.of(results))


def test_a_card_without_dates_does_not_grow():
    assert "Over time" not in html(full()) + markdown(full())
    assert not [name for name in csv_files(full()) if "period" in name]


def test_the_card_names_its_reference_and_the_periods_that_lack_figures():
    for page in html(dated(full())), markdown(dated(full())):
        assert "the first periods, 2005-01 to 2005-03, serve as the reference" in page
        assert "1 has no rows, 1 has too few rows and 2 have no outcomes" in page
        assert "Performance after 2006-10 is unknown (no outcomes)" in page


def test_drift_against_the_first_periods_counts_as_tested():
    plain = full().model_copy(update={"drift": None})
    assert "Not tested: drift" in html(plain) and "Not tested: drift" not in html(dated(plain))


def test_the_periods_count_as_evidence_of_monitoring():
    def row(results):
        results = results.model_copy(update={"frameworks": ["us_model_risk"]})
        return next(each for each in coverage(results, ["periods"]).topics if "monitoring" in each.name)

    assert "figures by period" in row(dated(full())).computed
    assert "figures by period" in row(dated(full(), 1)).missing
    assert "figures by period" not in row(full()).missing


def test_a_theme_without_the_section_has_no_trend_on_page_one():
    assert "Over time" not in html(dated(full()), sections=["summary", "performance"])


@pytest.mark.parametrize(
    ("predicted", "observed", "said"),
    [
        (0.3, 0.6, "about 40% of the rise"),
        (0.1, 0.6, "did not foresee"),
        (0.6, 0.2, "further than the outcomes"),
        (0.6, 0.1, "further than the outcomes"),
    ],
)
def test_a_gap_is_split_into_what_the_model_foresaw_and_the_rest(predicted, observed, said):
    text = in_brief(bias_change(predicted, observed))
    assert said in text
    assert f"was {'higher' if observed > predicted else 'lower'} than predicted" in text


@pytest.mark.parametrize(
    ("implied", "said"),
    [(0.71, "to a shift in the inputs"), (0.75, "to both"), (0.8, "to a changed relationship")],
)
def test_the_implied_performance_names_the_cause(implied, said):
    before = Stretch(first="2005-01", last="2005-08", value=0.8, implied=0.8)
    during = Stretch(first="2005-09", last="2005-09", value=0.7, implied=implied)
    change = LastingChange(kind="performance", subject="roc_auc", before=before, during=during, peak=during)
    assert said in in_brief(change)


def test_a_high_index_that_may_be_chance_is_no_shift():
    found = [
        sentences.size_of(each, (0.1, 0.25))
        for each in (shift(0.05), shift(0.9, False), shift(0.1), shift(0.9))
    ]
    assert found == ["small", "may be chance", "moderate", "large"]


def test_a_lasting_shift_counts_although_no_single_period_shows_it():
    during = Stretch(first="2006-01", last="2006-06", value=0.2)
    change = LastingChange(kind="input_drift", subject="age", during=during, peak=during)
    results = dated(full(), changes=[change])
    periods = [each.model_copy(update={"shifts": {"age": shift(0.2, False)}}) for each in results.periods]
    assert "1 clearly shifted" in html(results.model_copy(update={"periods": periods}))


def test_the_printed_table_is_short_and_the_file_is_whole():
    results = dated(full(), 240, changes=[bias_change()])
    shown = [period.label for period in tables.listed(results, 24)]
    assert (shown[:2], shown[-1], len(shown)) == (["2005-09", "2005-11"], "2024-12", 24)
    assert "24 of 240 periods are shown" in printed(results)
    assert len(csv_files(results)["tables/periods.csv"].splitlines()) == 241
