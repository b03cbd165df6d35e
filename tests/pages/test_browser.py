"""The HTML pages in real Chromium."""

import io
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from reportgen.config import Theme
from reportgen.writers.html.comparison import comparison_page
from reportgen.writers.html.listings import index_page, overview_page
from tests import result_types as r
from tests.pages import cards
from tests.support import ROOT, lacking, program

AXE = ROOT / ".tools" / "node_modules" / "axe-core" / "axe.min.js"
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
FLAGS = [
    *("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--enable-unsafe-swiftshader"),  # WebGL without a graphics card
]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page from a file, and fails if it logs an error or makes a request."""

    @contextmanager
    def open_page(html, **options):
        file = tmp_path / "card.html"
        file.write_text(html, "utf-8")
        faults = []
        with browser.new_context(**options) as context:
            page = context.new_page()
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))
            page.goto(file.as_uri())
            yield page
        assert not faults

    return open_page


def test_the_controls_work(opened):
    with opened(cards.html(cards.full(classes=tuple("abcde")))) as page:
        table = page.locator("#groups table").first
        table.get_by_role("button", name="Rows").click()
        expect(table.locator("tbody td:nth-child(2)")).to_have_text(["10", "90", "1,200"])
        table.get_by_role("button", name="Rows").click()
        expect(table.locator("tbody td:nth-child(2)")).to_have_text(["1,200", "90", "10"])

        swarm = page.locator("#drivers figure[data-class]:visible")
        expect(swarm).to_contain_text("class “a”")
        page.get_by_label("Class shown").select_option(label="c")
        expect(swarm).to_contain_text("class “c”")

        page.get_by_label("Find an input").fill("HOUS")
        expect(page.locator(".feature:visible h3")).to_have_text(["housing"])

        swarm.locator("img").scroll_into_view_if_needed()
        swarm.locator("img").click(position={"x": 20, "y": 20})
        swarm.locator("img").hover(position={"x": 22, "y": 20})
        expect(page.locator(".tip")).to_have_text("</script> left half")
        swarm.locator("img").hover(position={"x": 700, "y": 20})
        expect(page.locator(".tip")).to_be_hidden()


def test_the_surface_loads_on_demand_renders_and_rotates(opened):
    with opened(cards.html(cards.full(["</script><b>x", "$a$"]), colors={"accent": "#aa0000"})) as page:
        assert page.evaluate("typeof Plotly") == "undefined"
        page.get_by_role("button", name="Show as a 3D surface").click()
        expect(page.get_by_role("button", name="Hide the 3D")).to_be_enabled(timeout=120_000)
        stage = page.locator(".scene")

        def red():
            pixels = np.asarray(Image.open(io.BytesIO(stage.screenshot())).convert("RGB")).astype(int)
            return pixels[..., 0] - pixels[..., 1] > 30

        before = red()
        assert before.mean() > 0.02
        assert stage.evaluate("e => e.layout.scene.xaxis.title.text") == "<\u200b/script><\u200bb>x"
        stage.hover()
        page.mouse.down()
        stage.hover(position={"x": 200, "y": 200})
        page.mouse.up()
        assert (red() != before).mean() > 0.01


def other_pages():
    results = cards.full()
    run = r.RunSummary.of(results)
    entries = [r.OverviewEntry(id="a", run=run), r.OverviewEntry(id="b", error="No file.")]
    return {
        "index": index_page([run, run.model_copy(update={"run_id": "b"})]),
        "overview": overview_page(entries),
        "comparison": comparison_page(results, results, results.change, cards.drawings(results), Theme()),
    }


def page_named(name):
    names = ["long_name_" * 15, "신용 점수", "<&>"]
    return (
        cards.html(cards.full(names, tuple("abc")), ["A notice."]) if name == "card" else other_pages()[name]
    )


@pytest.mark.parametrize("name", ["card", "index", "overview", "comparison"])
def test_axe_finds_no_violation_and_a_phone_needs_no_sideways_scrolling(opened, name):
    if not AXE.exists():
        lacking("axe-core")
    with opened(page_named(name), viewport={"width": 320, "height": 700}) as page:
        page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("(values) => axe.run({runOnly: {type: 'tag', values}})", RULES)
        assert [(rule["id"], rule["nodes"][0]["html"]) for rule in found["violations"]] == []


def test_without_javascript_everything_reads_and_no_control_is_dead(opened):
    with opened(cards.html(cards.full(classes=tuple("abc"))), java_script_enabled=False) as page:
        assert page.locator("figure:visible").count() == page.locator("figure").count() > 20
        assert page.locator("button:visible, input:visible, select:visible").count() == 0
