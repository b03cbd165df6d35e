"""Ordinary tasks across a portfolio's pages, in Chromium at the width of a desk and of a phone."""

import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.pages.test_browser import AXE, RULES, browser  # noqa: F401 (a fixture)
from tests.product.project import run
from tests.support import lacking

CONFIG = """\
id: {0}
model: {0}.joblib
data: {{path: rows.csv, target: {0}, reference: rows.csv}}
groups: [{{name: spend, bands: [900, 1080, 2000]}}]
interactions: {{pairs: [[x0, x1]]}}
checks:
  - {{metric: roc_auc, min: 0.99, name: Ranks very well}}
  - {{metric: roc_auc, scope: change, min: -0.5}}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(3000, 12))).add_prefix("x")
    score = rows @ np.linspace(2, 0.1, 12) + rng.logistic(size=3000)
    targets = {"two": score > 0, "four": pd.qcut(score, 4, list("abcd")).astype(str)}
    for name, target in targets.items():
        joblib.dump(LogisticRegression().fit(rows, target), folder / f"{name}.joblib")
        (folder / f"{name}.yaml").write_text(CONFIG.format(name))
    rows.assign(spend=rng.integers(0, 3000, 3000), **targets).to_csv(folder / "rows.csv", index=False)
    assert run("build", ".", "--trust-model", "--format", "xlsx", cwd=folder).returncode == 1
    return folder / "output"


@pytest.fixture(params=[1280, 390], ids=["desk", "phone"])
def page(request, browser):  # noqa: F811
    with browser.new_context(viewport={"width": request.param, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: faults.append(request.url))
        yield page
    assert not faults


def open_card(page, site, name):
    page.goto((site / name / "latest/card.html").as_uri())


def unfold(page):
    if page.locator(".side > details").get_attribute("open") is None:
        page.locator(".side > details > summary").click()


def links(page):
    page.wait_for_load_state()  # A card adds its links last, after its top is already in view.
    return page.locator("a:not([href^='#'])").evaluate_all("all => all.map(link => link.pathname)")


def test_from_the_overview_to_a_failed_check_its_files_and_back(page, site):
    page.goto((site / "index.html").as_uri())
    expect(page.get_by_text("Ranks very well")).to_have_count(2)
    found = links(page)
    page.get_by_role("link", name="Model of two").click()
    expect(page.locator(".verdict .outcome")).to_be_in_viewport()
    found += links(page)
    unfold(page)
    page.get_by_role("link", name="All runs of this model").click()
    expect(page.get_by_text("Ranks very well")).to_be_visible()
    found += links(page)
    page.get_by_role("link", name="all models").click()
    assert page.title() == "Portfolio overview"
    assert all(site.joinpath(path).exists() for path in found)
    assert {"card.pdf", "card.xlsx", "metrics.csv"} <= {path.rpartition("/")[2] for path in found}


def test_a_card_that_is_mailed_alone_has_no_dead_link(page, site, tmp_path):
    page.goto(shutil.copy(site / "two/latest/card.html", tmp_path / "card.html").as_uri())
    assert links(page) == []


def test_a_search_goes_to_any_inputs_curve_and_says_what_it_hides(page, site):
    open_card(page, site, "two")
    unfold(page)
    page.get_by_label("Find an input").fill("x11")
    page.get_by_label("Find an input").press("Enter")
    expect(page.locator(".feature[data-name=x11] svg")).to_be_in_viewport()
    expect(page.locator("#drift .filter-note")).to_contain_text("hides 11 rows")
    expect(page.locator(".feature:visible")).to_have_count(1)
    page.emulate_media(media="print")
    expect(page.locator(".feature:visible")).to_have_count(12)
    page.emulate_media(media="screen")
    page.goto((site / "index.html").as_uri())
    page.go_back()
    expect(page.locator(".feature:visible")).to_have_count(
        1 if page.locator("#feature-filter").input_value() else 12
    )
    unfold(page)
    page.get_by_role("link", name="Summary").click()
    expect(page.locator(".verdict")).to_be_in_viewport()


def test_every_chart_follows_the_class_or_says_why_not(page, site):
    open_card(page, site, "four")
    unfold(page)
    for position, name in enumerate("abcd"):
        page.get_by_label("Class shown").select_option(name)
        others = page.locator(f"figure:visible:not([data-class='{position}'])")
        assert others.count() > 5
        expect(others.filter(has_not=page.locator(".class-note"))).to_have_count(0)


def test_tables_sort_by_number_and_hide_nothing(page, site):
    open_card(page, site, "two")
    table = page.locator("#groups table").first
    for _ in range(2):
        table.get_by_role("button", name="Group").click()
    assert [name.split()[:2] for name in table.locator("tbody th").all_inner_texts()] == [
        ["2,000", "or"],
        ["1,080", "to"],
        ["900", "to"],
        ["below", "900"],
    ]
    assert page.locator(".scroll").evaluate_all(
        "all => all.every(box => box.scrollHeight <= box.clientHeight + 1)"
    )
    table.evaluate("table => table.parentElement.scrollTo(9999, 0)")
    expect(table.locator("tbody th").first).to_be_in_viewport(ratio=0.9)


@pytest.mark.slow
def test_the_wheel_scrolls_past_a_surface(page, site):
    open_card(page, site, "two")
    page.get_by_role("button", name="Show as a 3D surface").click()
    page.locator(".scene canvas").first.hover()
    before = page.evaluate("scrollY")
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"() => scrollY < {before}")


def test_no_page_breaks_an_accessibility_rule(page, site):
    if not AXE.exists():
        lacking("axe-core")
    for file in ("index.html", "two/index.html", "two/latest/card.html"):
        page.goto((site / file).as_uri())
        page.evaluate(AXE.read_text())
        found = page.evaluate("rules => axe.run({runOnly: rules})", RULES)["violations"]
        assert [(each["id"], each["nodes"][0]["html"][:200]) for each in found] == []


def test_a_comparison_owns_no_check_that_was_measured_against_a_third_run(site, tmp_path):
    first, _, third = (
        reportgen.build(site.parent / "two.yaml", tmp_path, trust_model=True, pdf=False, period=f"2026-0{n}")
        for n in (1, 2, 3)
    )
    assert third.compare(first, tmp_path / "page.html").changed_checks == {}
    assert "measured against a third run" in (tmp_path / "page.html").read_text()
