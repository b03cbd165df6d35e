"""A metric is one record."""

import subprocess
import sys
from dataclasses import replace

import pytest

from reportgen.common.metrics import GROUP_METRICS, HEADLINE_METRICS, METRICS
from reportgen.stats import metrics
from reportgen.stats.scored import score
from reportgen.writers.html.environment import environment
from tests.audit.cases import draw, run, table_of
from tests.audit.test_incomplete_rows import extremes, lacking
from tests.pages import cards


@pytest.fixture
def somers_d(monkeypatch):
    def compute(ranking):
        area, influence = ranking.roc_auc()
        return 2 * area - 1, 2 * influence

    record = replace(
        METRICS["roc_auc"],
        name="somers_d",
        noun="Somers’ D",
        meaning="Twice the area above guessing",
        bounds=(-1.0, 1.0),
        compute=compute,
        no_skill=lambda rows: 0.0,
    )
    monkeypatch.setitem(METRICS, "somers_d", record)
    environment.cache_clear()
    yield
    environment.cache_clear()


@pytest.mark.parametrize("kind", ["binary", "multiclass"])
def test_one_record_gives_a_metric_its_interval_checks_and_place_in_the_card(somers_d, kind):
    rows = draw(kind, 600)
    checks = [
        {"metric": "somers_d", "min": 0.99},
        {"metric": "somers_d", "scope": "worst_group", "min": -0.5},
    ]
    results = run(rows, groups="sex", checks=checks)
    found, area = (results.performance.metrics[name] for name in ("somers_d", "roc_auc"))
    assert (found.value, found.low, found.high, found.baseline) == pytest.approx(
        [2 * each - 1 for each in (area.value, area.low, area.high, area.baseline)]
    )
    assert [check.status for check in results.checks] == ["failed", "passed"]
    assert results.checks[0].detail.startswith(f"Somers’ D is {found.value:.3f}")
    partly = lacking(rows, scores=range(9), outcomes=range(5, 40))
    assert extremes(partly, "somers_d") == pytest.approx([2 * end - 1 for end in extremes(partly, "roc_auc")])
    assert "Twice the area above guessing" in cards.html(results, sections=["performance"])


def test_an_unknown_name_raises():
    rows = draw("binary", 200)
    scored = score(table_of(rows), rows.model, slice(None))
    with pytest.raises(KeyError, match="somers_d"):
        metrics.measure(scored, ["somers_d"])
    with pytest.raises(KeyError, match="somers_d"):
        metrics.too_thin(scored, ["somers_d"], 30)


def test_the_short_lists_name_only_metrics():
    for names in (*HEADLINE_METRICS.values(), *GROUP_METRICS.values()):
        assert set(names) <= METRICS.keys()


def test_a_users_words_override_a_meaning_and_need_not_hold_all(tmp_path):
    (tmp_path / "parts").mkdir()
    built_in = environment(None).loader.get_source(environment(None), "parts/words.html")[0]
    (tmp_path / "parts/words.html").write_text(
        built_in + '{% set metric_meanings = {"roc_auc": "Our own words"} %}', encoding="utf-8"
    )
    html = cards.html(cards.full(), templates=tmp_path)
    assert "Our own words" in html and METRICS["roc_auc"].meaning not in html
    assert METRICS["accuracy"].meaning in html


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("reportgen.config.loading, reportgen.writers.renderer", {"numpy", "pandas", "scipy", "matplotlib"}),
        ("reportgen.charts.draw, reportgen.writers.printing", {"pandas", "scipy"}),
    ],
    ids=["before the second process starts", "in the second process"],
)
def test_the_records_bring_no_heavy_import(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(imported.split())
