"""A card's fonts, and the direction of its text, as Pango and Chromium lay them out."""

import io
import re
import sys
import unicodedata
from base64 import b64decode

import pytest
from fontTools.ttLib import TTFont
from pypdf import PdfReader

from reportgen.common import bidi
from reportgen.writers import pdf
from reportgen.writers.exports import junit, markdown
from tests import result_types as r
from tests.pages import cards
from tests.pages.test_browser import browser, opened  # noqa: F401
from tests.pages.test_pdf import boxes, written
from tests.plots.cards import card
from tests.plots.measuring import pixels, spec_of

SHEKEL, DINAR = "שקל חדש", "دينار"
CONTROLS = ["\u202e", "\u202b", "\u2067", "\u2068", "\u200f", "\u061c"]
UNSETTLED = cards.bare(doubts=[r.Doubt(code="few_rows", text="Too few rows.")])
WIDE = "body { font-family: monospace; letter-spacing: .3em }"
# The left edge of each match of a pattern in an element's text.
EDGES = """(element, pattern) =>
[...element.firstChild.data.matchAll(new RegExp(pattern, "g"))].map((found) => {
  const range = new Range();
  range.setStart(element.firstChild, found.index);
  range.setEnd(element.firstChild, found.index + found[0].length);
  return range.getBoundingClientRect().left;
})"""


def fonts_of(content):
    pages = PdfReader(io.BytesIO(content)).pages
    return {font["/BaseFont"][8:] for page in pages for font in page["/Resources"]["/Font"].values()}


def themed(page, results, css, folder):
    (folder / "own.css").write_text(css)
    return page(results, css=folder / "own.css", sections=["summary"])


def test_the_pdf_uses_no_installed_font_unless_the_theme_names_one(tmp_path):
    results = cards.full(["Łódź", "Доход", SHEKEL], declared={"risks": "***All*** `of` *them*"})
    used = fonts_of(written(cards.printed(results)))
    assert len(used) == 5 and all(name.startswith("Card-") for name in used)
    own = themed(cards.printed, cards.bare(), "body { font-family: serif }", tmp_path)
    assert not all(name.startswith("Card-") for name in fonts_of(written(own)))


def test_the_embedded_fonts_are_small_and_hold_the_pages_characters():
    html = cards.html(cards.full(["Доход", "b"], declared={"confidentiality": "řízení", "risks": "&pound;"}))
    faces = [b64decode(data) for data in re.findall(r"font/woff2;base64,([^)]+)", html)]
    assert sum(map(len, faces)) < 60_000
    for face in faces:
        held = TTFont(io.BytesIO(face)).getBestCmap()
        assert all(ord(letter) in held for letter in "ДоходŘř£−") and ord("Ж") not in held


def test_the_browser_uses_no_installed_font(opened):  # noqa: F811
    with opened(cards.html(cards.full(["Доход", "b"]))) as page:
        page.evaluate("document.fonts.ready")
        tools = page.context.new_cdp_session(page)
        root = tools.send("DOM.getDocument")["root"]["nodeId"]
        tools.send("CSS.enable")
        nodes = tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": "h1, h3, code, .absent"})
        used = [tools.send("CSS.getPlatformFontsForNode", {"nodeId": node}) for node in nodes["nodeIds"]]
        assert {font["isCustomFont"] for each in used for font in each["fonts"]} == {True}


@pytest.mark.parametrize("css", ["", WIDE])
def test_a_status_stays_whole_and_clear_of_its_sentence(css, tmp_path, opened):  # noqa: F811
    laid_out = boxes(pdf.lay_out(themed(cards.printed, UNSETTLED, css, tmp_path)).pages[0])
    texts = [box for box in laid_out if getattr(box, "text", "").strip()]
    at = [box.text for box in texts].index("Unsettled")
    assert texts[at].position_x + texts[at].width < texts[at + 1].position_x
    with opened(themed(cards.html, UNSETTLED, css, tmp_path)) as page:
        status = page.locator(".finding .status")
        assert status.evaluate("(e) => e.scrollWidth <= e.clientWidth && e.clientHeight < 30")


def with_unit(unit):
    sentence = f"{unit} 11 {unit} (22%), 33 {unit}, {unit} × 44 – 55"
    return cards.bare(title=f"Loans {unit}", doubts=[r.Doubt(code="few_rows", text=sentence)])


@pytest.mark.parametrize("unit", [SHEKEL, DINAR, "٣", *(f"kg{control}" for control in CONTROLS)], ids=ascii)
def test_a_unit_does_not_reorder_the_figures_of_a_sentence(unit, opened):  # noqa: F811
    results = with_unit(unit)
    with opened(cards.html(results)) as page:
        edges = page.locator("#checks li").evaluate(EDGES, "[1-5]")
        assert len(edges) == 10 and edges == sorted(edges)
    # The PDF's glyphs are stored from left to right.
    page = PdfReader(io.BytesIO(written(cards.printed(results, sections=["summary"])))).pages[0]
    font = next(each for each in page["/Resources"]["/Font"].values() if each["/BaseFont"].endswith("Sans"))
    codes = dict(re.findall(r"<(\w{4})> <(\w{4})>", font["/ToUnicode"].get_data().decode()))
    shown = "".join(re.findall(r"<([0-9a-f]+)>", page.get_contents().get_data().decode()))
    text = "".join(chr(int(codes.get(shown[at : at + 4], "20"), 16)) for at in range(0, len(shown), 4))
    assert re.search(r"11\D+22%\D+33\D+44\D+55", text.replace("٣", ""))


def test_a_name_and_a_statement_still_read_from_right_to_left(opened):  # noqa: F811
    results = with_unit(SHEKEL).model_copy(update={"declared": {"risks": "גיל 30, ומעלה"}})
    with opened(cards.html(results)) as page:
        first, second, *_ = page.locator("#checks li").evaluate(EDGES, "שקל|חדש")
        assert first > second
        edges = page.locator("#purpose bdi").evaluate(EDGES, "[^ ]+")
        assert edges == sorted(edges, reverse=True)


@pytest.mark.parametrize("control", CONTROLS, ids=ascii)
def test_no_direction_control_reaches_a_reader(control):
    name = f"a{control}b"
    declared = {"risks": f"{name} &#x202e;", "description": f"{SHEKEL} {name}"}
    results = cards.full(
        [name, "b"], [name, "c"], title=name, declared=declared, checks=[cards.check(name=name)]
    )
    shown = [cards.html(results), cards.printed(results), markdown(results), junit(results).decode()]
    for text in [*shown, bidi.for_terminal(name)]:
        assert control not in text and "\u202e" not in text and f"a\\u{ord(control):04x}" not in text


def test_a_figure_keeps_its_own_words_in_order():
    def drawn(label):
        results = card("regression")
        outcome = results.outcome.model_copy(update={"label": label, "unit": None})
        return pixels(spec_of(results.model_copy(update={"outcome": outcome}), "importance"))

    def place_of_digit(name):
        # The two palettes differ slightly everywhere.
        return (abs(drawn(f"{name} 2") - drawn(f"{name} 3")) > 64).any(axis=(0, 2)).argmax()

    assert (drawn("kg\u202e 12") == drawn("kg 12")).all()
    # The axis's name is centred, so a longer word before the digit moves it to the right.
    assert place_of_digit(SHEKEL) > place_of_digit(SHEKEL[:2])


def test_every_right_to_left_character_is_known():
    letters = (chr(code) for code in range(sys.maxunicode + 1))
    strong = [letter for letter in letters if unicodedata.bidirectional(letter) in ("R", "AL", "AN")]
    assert [letter for letter in strong if bidi.isolate(letter) == letter] == []
