"""What the card says, read from its HTML."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date
from html import unescape
from typing import get_args

import pytest
import tinyhtml5

from reportgen.config import Theme
from reportgen.config.presentation import Framework
from reportgen.sections.plan import all_sections
from reportgen.topics import TOPICS
from reportgen.writers.html.card import CardPages
from reportgen.writers.html.comparison import comparison_page
from reportgen.writers.html.environment import BUILT_IN
from reportgen.writers.html.listings import index_page, overview_page
from tests import result_types as r
from tests.pages import cards

both = pytest.mark.parametrize("page", [cards.html, cards.printed])
tasks = pytest.mark.parametrize("classes", [(), ("good", "bad"), tuple("abcde")])


def parsed(html):
    without_bulk = re.sub(r'(id="plotly">)[^<]*', r"\1", html)
    return tinyhtml5.parse(without_bulk, namespace_html_elements=False)


def words(html, section="main"):
    return " ".join("".join(parsed(html).find(f".//*[@id='{section}']").itertext()).split())


@both
@tasks
def test_every_figure_has_a_sentence_a_basis_and_alt_text(page, classes):
    results = cards.full(classes=classes)
    root = parsed(page(results))
    figures = root.findall(".//figure")
    if page is cards.html:
        assert len(figures) == len(cards.drawings(results))
    for figure in figures:
        sentence, basis = (figure.find(f"p[@class='{part}']").text for part in ("says", "note"))
        assert sentence.endswith(".") and sentence in figure.find(".//img").get("alt")
        assert re.search(r"\d rows?", basis)
    notes = Counter("".join(note.itertext()) for note in root.findall(".//p[@class='reading']"))
    kinds = {key.kind for key in cards.drawings(results)}
    assert len(notes) == len(kinds) - (page is cards.printed)  # in print, one is left to the screen
    assert set(notes.values()) == {1}


@both
@tasks
@pytest.mark.parametrize("make", [cards.bare, cards.full])
def test_no_python_leaks_into_the_text_and_links_lead_somewhere(page, classes, make):
    html = page(make(classes=classes))
    assert not re.search(
        r"\bNone\b(?! was)|\bnan\b|built-in method|object at|[cC]ompliant|certified", words(html)
    )
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(ids)


@both
def test_the_card_shows_what_a_reviewer_needs(page):
    text = words(page(cards.full(), ["Install a font."]))
    for expected in (
        *("Install a font.", "The trees disagreed.", "A route note.", "Saved by another version."),
        *("4 rows have no target.", "Calibration was left out.", "background of 50 rows", "standard error"),
        *("candidate reasons", "Retraining is booked", "1 Mar 2027", "income is below 25"),
        *("Agrees", "Differs", "Not run", "insufficient data", "a" * 64, "c" * 64, "d" * 64, cards.SHA),
    ):
        assert expected in text
    assert page is cards.printed or "redacted" in text  # in print, the force plot says it
    assert text.count("Agrees") == 1  # a replication that was not run is no agreement


@both
def test_names_and_statements_stay_text(page):
    results = cards.full(cards.HOSTILE, cards.HOSTILE, title=" ".join(cards.HOSTILE))
    declared = dict.fromkeys(("owner", "confidentiality", "risks"), " ".join(cards.HOSTILE))
    html = page(results.model_copy(update={"declared": declared}))
    for name in cards.HOSTILE:
        assert name in words(html, "features")
        assert name in words(html, "purpose")
    assert "<b>x" not in html
    assert html.count("</style>") == 1
    assert html.count("</script>") == (2 if page is cards.html else 0)


def test_markdown_has_no_html_images_headings_or_odd_links():
    text = "# Head\n<img src=x> ![a](https://a.example/a.png) [b](javascript:x) [c](c.md)\n\n- **d**"
    section = parsed(cards.html(cards.bare(declared={"risks": text}))).find(".//*[@id='purpose']")
    assert not {"img", "h1"} & {element.tag for element in section.iter()}
    assert [link.get("href") for link in section.iter("a")] == ["https://a.example/a.png"]
    assert section.find(".//li/strong").text == "d"


def test_a_waived_failure_is_not_shown_in_green():
    assert 'class="verdict warn"' in cards.printed(cards.bare(checks=[cards.check(), cards.check("waived")]))
    assert 'class="verdict good"' in cards.printed(cards.bare(checks=[cards.check()]))


@both
def test_page_one_names_a_waived_check_after_the_failed_ones(page):
    waived = cards.check("waived", "Drift", "It is 1.2.", waiver_expires=date(2027, 3, 31))
    text = words(page(cards.bare(checks=[waived, cards.check("failed")])), "summary")
    assert "ROC AUC. It is 0.800. Waived to 31 Mar 2027. Drift. It is 1.2." in text


def with_change(**changes):
    return cards.bare(change=r.Comparison(before_run="x", before_created=cards.CREATED, **changes))


@both
def test_a_metric_that_got_worse_is_on_page_one_and_in_the_table(page):
    names = ["roc_auc", "average_precision", "ks", "accuracy", "precision", "selection_rate"]
    moves = dict.fromkeys(names, 0.6) | {"recall": 0.4}
    metrics = [
        r.MetricChange(metric=name, before=cards.estimate(0.5), after=cards.estimate(after), clear=True)
        for name, after in moves.items()
    ]
    html = page(with_change(metrics=metrics))
    said = "ROC AUC went from 0.500 to 0.600. Recall went from 50.0% to 40.0%, and 5 other metrics clearly"
    assert said in words(html, "summary")
    assert "Clearly lower, which is worse" in words(html, "change")


def test_a_limit_loosened_amid_many_checks_shows_in_print():
    others = "{metric: psi, max: 0.25}, " * 20
    before, after = (f"[{others}{{metric: roc_auc, min: {low}}}, {others}]" for low in (0.75, 0.6))
    difference = r.Difference(part="config", what="checks", before=before, after=after)
    text = words(cards.printed(with_change(differences=[difference])), "change")
    assert re.search(r"… .*roc_auc, min: 0\.75}.* …… .*roc_auc, min: 0\.6}.* …", text)


def test_rows_that_come_from_no_file_read_as_a_sentence():
    data = cards.bare().data.model_copy(update={"source": "in memory"})
    text = words(cards.printed(cards.full(data=data, reference=data)))
    assert "300 rows of a DataFrame" in text
    assert not re.search("(of|from|,) in memory", text)


@pytest.mark.parametrize(("classes", "said"), [(("good", "bad"), "below 7%:"), ((), "below 0.07:")])
def test_the_scores_drift_is_worded_on_the_scale_of_the_predictions(classes, said):
    drift = cards.full(classes=classes).drift
    bins = [r.Bin(kind="range", label="below 0.07", high=0.07)] * 3
    drift = drift.model_copy(update={"scores": [drift.scores[0].model_copy(update={"bins": bins})]})
    assert said in words(cards.printed(cards.full(classes=classes, drift=drift)), "drift")


@pytest.mark.parametrize(
    ("metric", "median", "is_skew"),
    [("poisson_deviance", -0.1, True), ("poisson_deviance", -5, False), ("mae", -0.1, False)],
)
def test_a_negative_median_error_is_put_down_to_skew_only_where_counts_explain_it(metric, median, is_skew):
    performance = cards.full(classes=()).performance
    bins = [r.ResidualBin(predicted=-median, percentiles=(median, median, median, median, 0.9), rows=300)]
    changes = {"residuals": bins, "metrics": {metric: cards.metric(0.4)}, "headline": [metric]}
    performance = performance.model_copy(update=changes)
    text = words(cards.printed(cards.full(classes=(), performance=performance)), "performance")
    assert ("Counts are skewed" in text) == is_skew


def test_absent_statements_are_not_invented():
    text = words(cards.html(cards.bare()), "purpose")
    assert "Author’s statements The author gave none. Not provided: owner, intended use," in text
    assert "Not provided: intended use," in words(
        cards.html(cards.bare(declared={"owner": "Ann"})), "purpose"
    )


def test_sections_follow_the_theme_and_empty_ones_are_left_out():
    def sections(html):
        return re.findall(r'<section id="(\w+)"', html)

    assert sections(cards.html(cards.full(), sections=["signoff", "data", "data"])) == ["signoff", "data"]
    assert sections(cards.html(cards.bare())) == [
        "summary",
        "purpose",
        "data",
        "performance",
        "method",
        "signoff",
    ]


def test_each_topic_has_a_section_and_a_template():
    assert (
        {path.stem for path in (BUILT_IN / "sections").iterdir()} - {"review"}
        == {*all_sections()}
        == {*TOPICS}
    )


@pytest.mark.parametrize("framework", get_args(Framework))
def test_frameworks_count_only_evidence_that_the_card_shows(framework):
    results = cards.full(frameworks=[framework])
    text = words(cards.html(results), "frameworks")
    assert "Computed: metrics with intervals" in text
    assert "Author: intended use.Excluded uses (not provided)" in text
    text = words(cards.html(results, sections=["frameworks"]), "frameworks")
    assert "Computed:" not in text and "Author:" not in text


def test_plotly_is_embedded_only_with_a_surface():
    assert 1_500_000 < len(cards.html(cards.full())) < 2_300_000
    assert len(cards.html(cards.full(interactions=[]), sections=["summary", "data"])) < 150_000


def test_a_multiclass_card_sheds_classes_to_stay_under_its_size():
    results = cards.full(classes=tuple("abc"))
    drawings = {
        key: replace(drawing, image=bytes(500_000)) if key.kind in ("fit", "shap_dependence") else drawing
        for key, drawing in cards.drawings(results).items()
    }
    html = CardPages(results, drawings, Theme(), cards.SHA).for_screen()
    assert len(html.encode()) < 5_000_000
    assert html.count("other classes left out") == 4  # three inputs' contributions, and one fit


@pytest.mark.parametrize("flag", get_args(get_args(r.Group.model_fields["flags"].annotation)[0]))
def test_a_flagged_group_is_named(flag):
    (breakdown,) = cards.full().groups
    groups = [breakdown.groups[0], breakdown.groups[1].model_copy(update={"flags": [flag]})]
    text = words(
        cards.printed(cards.full(groups=[breakdown.model_copy(update={"groups": groups})])), "groups"
    )
    assert "beyond chance: “<18” (" in text
    assert "Flagged: " in text


def test_tables_are_capped_and_say_where_the_rest_is():
    results = cards.full([f"x{at}" for at in range(1500)])
    assert "The first 20 of 1,500 are shown; tables/profile.csv has all." in words(cards.printed(results))
    assert cards.printed(results).count("<tr") < 200


def test_the_pivot_table_holds_the_surfaces_numbers():
    results = cards.full()
    surface = results.interactions[0]
    table = parsed(cards.html(results)).find(".//div[@class='pivot']//table")
    cells = [[cell.text for cell in row.iter("td")] for row in table.find("tbody")]
    for j, row in enumerate(cells):
        for i, text in enumerate(row):
            assert text == ("{:.1%}" if surface.supported[i][j] else "†{:.1%}").format(surface.mean[i][j])
    assert (len(cells), len(cells[0])) == (3, 9)


def test_a_force_table_adds_up():
    html = cards.html(cards.full([f"x{at}" for at in range(40)]))
    table = parsed(html).find(".//section[@class='case']//tbody")
    *parts, total = (float(row.find("td[@class='n']").text.replace("−", "-")) for row in table)
    assert sum(parts) == pytest.approx(total, abs=0.0005 * len(parts))


def summaries():
    latest = r.RunSummary.of(cards.full())
    earlier = {"run_id": "a #1", "created": cards.CREATED.replace(year=2026)}
    other = {"run_id": "b", "created": cards.CREATED.replace(year=2025), "target": "other"}
    metrics = {"metrics": {"roc_auc": cards.estimate(0.6)}}
    return [latest, latest.model_copy(update=earlier | metrics), latest.model_copy(update=other)]


def test_the_index_links_each_run_and_trends_only_comparable_ones():
    html = index_page(summaries())
    assert 'href="a%20%231/card.html"' in html
    assert "0.600 in the first of 2 runs and 0.800 in the latest." in html
    assert "other target" in html
    assert "No runs yet" in index_page([])


def test_a_rerun_is_listed_but_is_no_further_period_in_a_trend():
    runs = summaries()
    latest = max(runs, key=lambda run: (run.created, run.run_id))
    stored = r.RunSummary.model_validate_json(latest.model_dump_json())
    html = index_page([*runs, stored.model_copy(update={"run_id": "rerun"})])
    assert 'href="rerun/card.html"' in html
    assert "0.600 in the first of 2 runs and 0.800 in the latest." in html


def test_the_overview_puts_failures_first():
    entries = [r.OverviewEntry(id="a b", run=summaries()[0]), r.OverviewEntry(id="z", error="No <file>.")]
    html = overview_page(entries)
    assert html.index("No &lt;file&gt;.") < html.index('href="a%20b/20270104T093000Z-ab12/card.html"')


def test_a_waiver_shows_beside_a_passed_verdict_in_the_lists():
    run = r.RunSummary.of(cards.bare(checks=[cards.check(), cards.check("waived")]))
    assert "Passed 1 waived" in words(index_page([run]))
    assert "Passed 1 waived" in words(overview_page([r.OverviewEntry(id="a", run=run)]))


def test_the_comparison_page():
    results = cards.full()
    text = unescape(comparison_page(results, results, results.change, cards.drawings(results), Theme()))
    assert "ROC AUC went from 0.600 to 0.800" in text
    assert "went from 20.0% to 50.0%" in text
    refused = r.Comparison(before_run="x", before_created=cards.CREATED, not_comparable="The targets differ.")
    assert "The targets differ." in comparison_page(results, results, refused, {}, Theme())


def with_sections(count):
    results = cards.full([f"x{at}" for at in range(count)])
    effects = [cards.effect(feature.name) for feature in results.features]
    return results.model_copy(update={"effects": effects})


@pytest.mark.parametrize(("page", "largest"), [(CardPages.for_screen, 5e6), (CardPages.for_print, 3e6)])
def test_many_sections_shed_their_last_figures_and_say_so(page, largest):
    results = with_sections(50)
    drawings = {
        key: replace(drawing, image=bytes(70_000)) if key.kind == "effect" else drawing
        for key, drawing in cards.drawings(results).items()
    }
    html = page(CardPages(results, drawings, Theme(), cards.SHA))
    assert 0.9 * largest < len(html.encode()) < largest
    drawn = html.split('class="sketches"')[0].count('<section class="feature"')
    text = words(re.sub(r'src="data:[^"]*"', "", html), "features")
    assert f"{50 - drawn} further inputs" in text
    assert re.search("x49.*(Rises from 20.0% to 41.0%|ranges from 20.0% at 10 to 44.0%)", text)


@both
def test_page_one_admits_to_what_it_leaves_out(page):
    doubts = [r.Doubt(code="few_rows", text=f"Doubt {at}.") for at in range(5)]
    results = cards.bare(checks=[cards.check("failed")] * 7, doubts=doubts)
    html = page(results)
    text = words(html, "summary")
    assert "The next section has 2 more." in text
    assert "could not settle these: Unsettled Doubt 0." in text
    assert "2 more unsettled points" in text
    assert "Not tested: performance, drift and differences between groups." in text
    assert "Doubt 4." in words(page(cards.bare(doubts=doubts)), "checks")


@both
def test_sentences_of_an_introduction_stay_apart(page):
    results = cards.full(classes=tuple("abcde"))
    drift = results.drift.model_copy(update={"overlapping_rows": 5, "reference_out_of_sample": False})
    for lede in parsed(page(results.model_copy(update={"drift": drift}))).findall(".//p[@class='lede']"):
        assert not re.search(r"[a-z]\.[A-Z\d]", "".join(lede.itertext()))


def test_errors_with_an_exposure_are_said_to_be_counts():
    results = cards.full(classes=())
    data = results.data.model_copy(update={"exposure": "years"})
    text = words(cards.html(results.model_copy(update={"data": data})), "performance")
    assert "Observed count minus prediction × exposure" in text
    assert "expected count" in text


def test_the_standard_error_of_shap_is_the_same_in_both_sections():
    results = cards.full(classes=tuple("abc"))
    shap = [
        each.model_copy(update={"scale": "probability", "standard_error": error})
        for each, error in zip(results.shap, (0.001, 0.0042, 0.002), strict=True)
    ]
    html = cards.html(results.model_copy(update={"shap": shap}))
    assert "standard error of about 0.42 points" in words(html, "drivers")
    assert "standard error 0.42 points" in words(html, "method")
