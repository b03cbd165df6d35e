"""A topic counts as covered exactly when the card holds the evidence."""

import pytest

from reportgen.topics import TOPICS
from reportgen.topics.frameworks.coverage import coverage
from tests import result_types as r
from tests.pages import cards
from tests.pages.test_page_one import changed

SECTIONS = list(TOPICS)
FULL = cards.full()


def listed(results, part, sections=SECTIONS):
    return {name for topic in coverage(results, sections).topics for name in getattr(topic, part)}


def test_only_the_author_can_say_why_the_metrics_are_appropriate():
    def point_four(**declared):
        topics = coverage(cards.full(frameworks=["eu_ai_act"], declared=declared), SECTIONS).topics
        (topic,) = (topic for topic in topics if topic.provisions == ["4"])
        return topic.computed + topic.stated, topic.missing

    assert point_four() == ([], ["choice of metrics (not provided)"])
    assert point_four(metric_choice="It ranks.") == (["choice of metrics"], [])


def test_ranked_pairs_cover_interactions():
    assert "interactions" in listed(cards.full(interactions=[]), "computed")
    assert "interactions" in listed(cards.full(interactions=[], pair_ranking=None), "missing")


def each(items, **change):
    return [item.model_copy(update=change) for item in items]


@pytest.mark.parametrize(
    ("evidence", "results"),
    [
        ("hash of the model", changed(FULL, model={"sha256": None})),
        ("model settings", changed(FULL, model={"parameters": {}})),
        (
            "checks against the author’s limits",
            cards.full(checks=[cards.check("error"), cards.check("skipped")]),
        ),
        (
            "metrics with intervals",
            changed(FULL, performance={"metrics": {"ks": r.Metric(value=None, rows=3)}}),
        ),
        ("results by group", cards.full(groups=each(FULL.groups, groups=FULL.groups[0].groups[1:]))),
        ("drift", changed(FULL, drift={"inputs": each(FULL.drift.inputs, status="insufficient")})),
        ("comparison with an earlier run", changed(FULL, change={"not_comparable": "The targets differ."})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_analysis_that_judged_nothing_is_no_evidence(evidence, results):
    assert evidence in listed(FULL, "computed")
    assert evidence in listed(results, "missing") - listed(results, "computed")


def test_the_owner_on_page_one_counts():
    assert "owner" in listed(FULL, "stated", ["summary"]) - listed(FULL, "stated", ["data"])
