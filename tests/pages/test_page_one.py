"""What page one, and the Markdown card, say of the rows, the period and the model's code."""

from xml.etree import ElementTree

import pytest

from reportgen.writers.exports import junit, markdown
from tests import result_types as r
from tests.pages import cards
from tests.pages.test_html import words

summaries = pytest.mark.parametrize(
    "summary",
    [
        lambda card: words(cards.html(card), "summary"),
        lambda card: words(cards.fitted(card), "summary"),
        markdown,
    ],
    ids=["html", "pdf", "markdown"],
)


def changed(results, **parts):
    return results.model_copy(
        update={part: getattr(results, part).model_copy(update=change) for part, change in parts.items()}
    )


def with_rows(read, scored, unscored=0, unlabelled=0, notes=()):
    notes = [*notes, *[r.DataNote(kind="no_target", rows=unlabelled, text="No target.")] * bool(unlabelled)]
    data = {"rows_read": read, "rows": scored, "rows_unscored": unscored, "notes": notes}
    whole = {"rows_read": 300}
    return changed(cards.full(), data=data, reference=whole, performance={"rows": scored - unlabelled})


@summaries
@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ((1000, 550, 450), "450 of 1,000 rows (45.0%) were set aside: the model cannot score them."),
        ((1000, 500, 450), "500 of 1,000 rows (50.0%) were set aside: the model cannot score 450 of them."),
        ((1000, 999), "1 of 1,000 rows (0.1%) was set aside."),
        ((1000, 1000, 0, 970), "970 of 1,000 rows (97.0%) have no outcome, so performance rests on 30 rows."),
        ((1000, 800, 200, 400), "Of those scored, 400 of 800 rows (50.0%) have no outcome"),
    ],
)
def test_rows_that_were_left_out_are_counted(summary, rows, said):
    assert said in summary(with_rows(*rows))


@summaries
def test_whole_data_gets_no_warning_but_a_cut_reference_does(summary):
    whole = with_rows(300, 300)
    assert "set aside" not in summary(whole) and "no outcome" not in summary(whole)
    cut = changed(whole, reference={"rows_read": 400, "rows_unscored": 100})
    assert "In the reference data, 100 of 400 rows (25.0%) were set aside" in summary(cut)


@summaries
def test_the_reason_survives_a_crowded_page(summary):
    notes = [r.DataNote(kind="reading", rows=900, text="Read otherwise. " * 40)]
    notes += [r.DataNote(kind="set_aside", rows=450, text="Set aside 450 rows with a new region.")]
    failed = [cards.check("failed", detail="Some words. " * 30)] * 9
    text = summary(with_rows(1000, 550, 450, notes=notes).model_copy(update={"checks": failed}))
    assert "450 of 1,000 rows" in text and "with a new region" in text


@summaries
def test_the_baseline_and_the_models_code_are_named(summary):
    change = {"before_period": "2026-Q1", "before_named": True}
    results = changed(cards.full(), change=change, model={"code": {"steps": cards.SHA}})
    text = summary(results)
    assert all(part in text for part in ("2026-Q1", "baseline", "steps", results.model.code_sha256[:16]))


def test_the_period_heads_the_card_and_is_signed_for():
    results = changed(cards.full(), provenance={"period": "2026-Q2"})
    html = cards.printed(results)
    assert "Period 2026-Q2" in words(html).partition("Summary")[0]
    assert 'data-title="Loan default model · 2026-Q2"' in html
    assert "for period 2026-Q2" in words(html, "signoff")
    assert "for period 2026-Q2" in markdown(results)


@pytest.mark.parametrize("status", ["failed", "error", "skipped", "waived"])
def test_junit_has_the_reason_where_each_ci_system_looks(status):
    results = cards.bare(checks=[cards.check(status, detail="It is <0.7.", waiver_reason="Booked.")])
    (outcome,) = ElementTree.fromstring(junit(results)).find(".//testcase")
    assert outcome.text == outcome.get("message")
    assert outcome.text.endswith("It is <0.7.") and "None" not in outcome.text


def test_an_error_does_not_read_as_a_breach():
    results = cards.bare(checks=[cards.check("error", detail="Too few rows have an outcome.")])
    assert "Not evaluated. ROC AUC. Too few rows have an outcome." in words(cards.html(results), "summary")


def test_markdown_gives_a_waivers_reason_and_end():
    assert "Waived until 2027-03-01: Retraining is booked" in markdown(cards.full())


def test_high_findings_come_before_the_drivers():
    findings = [cards.finding(at, f"Finding {at}. " + "Words " * 20, "Words " * 30) for at in range(4)]
    failed = [cards.check("failed", detail="Words " * 30)] * 2
    results = with_rows(1000, 550, 450).model_copy(update={"findings": findings, "checks": failed})
    assert "Finding 3." in words(cards.fitted(results), "summary")
