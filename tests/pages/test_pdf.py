"""The PDF: what it holds, and where it puts it."""

import io
import logging
import re
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import reportgen
from reportgen import demo
from reportgen.common.errors import OutputError
from reportgen.config import Theme
from reportgen.results import DataNote, Doubt
from reportgen.writers import pdf
from reportgen.writers.html.card import CardPages
from reportgen.writers.html.charts import data_uri
from reportgen.writers.printing import fitted_size
from reportgen.writers.renderer import Renderer
from tests.pages import cards
from tests.pages.test_theme import override
from tests.plots.dated import bias_change, dated

JSON = b'{"schema_version": 1}'
LONG = [f"{'W_very_long_name' * 9}_{at:05}" for at in range(40)]


def written(html):
    return pdf.write_pdf(html, JSON, cards.CREATED)


def page_of(body):
    return f'<html lang="en"><title>T</title>{body}'


@pytest.fixture(scope="module")
def html():
    declared = {"confidentiality": '"}; <&> {{x}}', "risks": "See [the **policy**](https://example.org)."}
    return cards.printed(cards.full(["<18 $a$", "housing", "age"], declared=declared))


@pytest.fixture(scope="module")
def content(html):
    return written(html)


@pytest.fixture(scope="module")
def texts(content):
    return [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]


def test_it_is_tagged_and_archival_with_the_results_attached(content):
    reader = PdfReader(io.BytesIO(content))
    assert dict(reader.attachments) == {"card.json": [JSON]}
    assert reader.root_object["/MarkInfo"]["/Marked"]
    metadata = reader.root_object["/Metadata"].get_data()
    assert all(part in metadata for part in (b'pdfaid:part="3"', b'conformance="A"', b'pdfuaid:part="1"'))


def test_every_link_is_tagged_as_one(content):
    def link_holders(element):
        children = element.get("/K", [])
        for child in (kid.get_object() for kid in (children if isinstance(children, list) else [children])):
            if isinstance(child, dict):
                yield from [element["/S"]] if child.get("/Type") == "/OBJR" else link_holders(child)

    assert set(link_holders(PdfReader(io.BytesIO(content)).root_object["/StructTreeRoot"])) == {"/Link"}


def test_a_list_item_holds_only_a_label_and_a_body():
    page = "<html lang=en><title>t</title><ul><li>a<div>b</div><li><p>c</p><p>d</p><li>e</ul>"
    root = PdfReader(io.BytesIO(pdf.write_pdf(page, JSON, datetime.now(UTC)))).root_object["/StructTreeRoot"]

    def items(element):
        children = [kid.get_object() for kid in element["/K"] if not isinstance(kid, int)]
        if element.get("/S") == "/LI":
            yield [child["/S"] for child in children]
        for child in children:
            yield from items(child)

    assert list(items(root)) == [["/Lbl", "/LBody"]] * 3


def test_every_page_has_run_label_and_number(texts):
    for number, text in enumerate(texts, start=1):
        assert f"Page {number} of {len(texts)}" in text
        assert "Run 20270104T093000Z-ab12" in text
        assert '"}; <&> {{x}}' in text


def test_text_is_intact_to_the_last_section(texts):
    assert "<18 $a$" in texts[0]
    assert any(cards.SHA in text for text in texts)
    assert "Principal adverse contributions" in texts[-1]


def test_contents_and_bookmarks_give_each_sections_page(content, texts):
    reader = PdfReader(io.BytesIO(content))
    marks = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert len(marks) == 15
    contents = "".join(texts).partition("Contents")[2]
    for mark in marks:
        title = mark.title.split(maxsplit=1)[1]
        assert (
            int(re.search(rf"{title}\s*(\d+)", contents)[1]) == reader.get_destination_page_number(mark) + 1
        )


def test_a_rerun_gives_the_same_bytes_and_a_clean_log(html, content, caplog):
    with caplog.at_level(logging.WARNING):
        assert written(html) == content
    assert not caplog.records


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "1", "P", "P4"])
def test_images_keep_their_pixels(mode):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 16, 3), dtype=np.uint8))
    image = image.quantize(4) if mode == "P4" else image.convert(mode)
    png = io.BytesIO()
    image.save(png, "PNG")
    content = written(page_of(f'<img src="{data_uri(png.getvalue(), "image/png")}" alt="Noise">'))
    (found,) = PdfReader(io.BytesIO(content)).pages[0].images
    assert b"/Interpolate" not in content  # PDF/A forbids it
    assert found.image.convert("RGB").tobytes() == image.convert("RGB").tobytes()


@pytest.mark.parametrize(
    "tag",
    ['<img src="{}" alt="x">', '<link rel="stylesheet" href="{}">', '<link rel="attachment" href="{}">'],
)
def test_no_file_is_fetched(tmp_path, tag):
    (tmp_path / "private.txt").write_text("private")
    with pytest.raises(OutputError, match="fetches nothing") as raised:
        written(page_of(tag.format((tmp_path / "private.txt").as_uri())))
    assert str(tmp_path) not in str(raised.value)


def test_without_pango_there_is_one_message_and_few_imports():
    script = """
import sys, cffi
def refuse(*_): raise OSError("no such library")
cffi.FFI.dlopen = refuse
from reportgen.writers import pdf
assert not {"pandas", "numpy", "jinja2", "pydantic"} & set(sys.modules)
try: pdf.load_weasyprint()
except pdf.OutputError as error: print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert re.fullmatch(r"The PDF needs the Pango .*apt install.*--no-pdf\.\n", done.stdout)
    assert not done.stderr


def crowded(word):
    """A summary with every part at or past its limit."""
    text, names = word * 300, [word * 50 + str(at) for at in range(12)]
    results = cards.full(
        names,
        title=text,
        declared=dict.fromkeys(
            ("description", "intended_use", "owner", "version", "status", "next_review"), text
        ),
        checks=[cards.check("failed", text, text)] * 9,
        findings=[cards.finding(at, text, text) for at in range(9)],
        doubts=[Doubt(code="few_rows", text=text)] * 5,
    )
    notes = [DataNote(kind=kind, rows=1_234_567, text=text) for kind in ("set_aside", "no_target")]
    rows = {"rows_read": 9_876_543, "rows": 5_432_109, "rows_unscored": 1_234_567, "notes": notes}
    changes = {
        "change": {"not_comparable": text},
        "data": rows,
        "reference": rows,
        "model": {"code": {text: cards.SHA}},
        "provenance": {"period": text},
    }
    return results.model_copy(
        update={part: getattr(results, part).model_copy(update=change) for part, change in changes.items()}
    )


def busy():
    findings = [cards.finding(at, "Some words " * 9, "Some words " * 12) for at in range(9)]
    return cards.full([f"input {at}" for at in range(12)], findings=findings)


@pytest.mark.parametrize("page_size", [pytest.param("A4", marks=pytest.mark.slow), "Letter"])
@pytest.mark.parametrize(
    "results",
    [
        lambda: crowded("some words "),
        lambda: crowded("WM_"),
        lambda: crowded("신용 "),
        busy,
        lambda: cards.full([name.lower() for name in LONG], findings=[]),
    ],
)
def test_the_summary_fits_one_page(results, page_size):
    html = cards.fitted(results(), ["Install a font. " * 10], page_size=page_size, sections=["summary"])
    assert pages_of_summary(html) == 1


@pytest.mark.parametrize("results", [busy, lambda: crowded("WM_")])
def test_the_summary_fits_one_page_with_a_trend(results):
    results = dated(results(), changes=[bias_change()])
    html = cards.fitted(results, page_size="Letter", sections=["summary", "periods"])
    assert "<h3>Over time" in html and pages_of_summary(html) == 1


def pages_of_summary(html):
    return len(pdf.lay_out(html[: html.index('<section id="checks"')]).pages)


def test_the_summary_fits_under_a_themes_larger_font(tmp_path):
    (css := tmp_path / "large.css").write_text("body, table, .drivers, .note { font-size: 11pt }")
    usual, large = (cards.fitted(busy(), sections=["summary"], css=each) for each in (None, css))
    assert pages_of_summary(usual.replace("</style>", f"{css.read_text()}</style>")) == 2
    assert pages_of_summary(large) == 1


def test_a_chart_that_a_template_adds_to_the_summary_is_measured_too(tmp_path):
    chart = '{% import "parts/ui.html" as ui with context %}{{ ui.show(figures.find("importance")) }}'
    override(tmp_path, "change", chart, "sections/summary.html")
    html = cards.fitted(cards.full(), sections=["summary"], templates=tmp_path)
    assert "<figure" in html and pages_of_summary(html) == 1


def test_the_summary_is_cut_no_more_than_it_must_be():
    results = busy().model_copy(update={"findings": busy().findings[:2]})
    pages = CardPages(results, {}, Theme(), cards.SHA)
    size = fitted_size(pages)
    assert 3 <= size.drivers < 8 and size.text == 1
    larger = pages.summary(replace(size, drivers=size.drivers + 1))
    assert len(pdf.lay_out(larger).pages) == 2


def test_a_short_summary_shares_its_page_with_the_contents():
    first, *_ = PdfReader(io.BytesIO(written(cards.printed(cards.bare())))).pages
    assert "Contents" in first.extract_text()


def test_the_signed_page_holds_the_hash_of_the_results():
    html = cards.printed(cards.bare(), sections=["method", "signoff"])
    # So low on the page that the sources fit and the sign-off does not.
    lowered = html.replace("</style>", "#method { padding-top: 85mm }</style>")
    _, last = PdfReader(io.BytesIO(written(lowered))).pages
    assert all(text in last.extract_text() for text in (cards.SHA, "Validator"))


def boxes(page):
    return page._page_box.children[0].descendants()


@pytest.mark.parametrize("classes", [("good", "bad"), pytest.param(LONG[:30], marks=pytest.mark.slow)])
def test_long_names_stay_inside_full_pages_and_no_heading_is_stranded(classes):
    pages = pdf.lay_out(cards.printed(cards.full(LONG, classes))).pages
    for page in pages:
        area = page._page_box
        right, bottom = area.content_box_x() + area.width, area.content_box_y() + area.height
        lines = [box for box in boxes(page) if getattr(box, "text", "").strip()]
        for box in lines:
            assert box.position_x + box.width <= right + 1, box.text
            assert box.position_y + box.height <= bottom + 1, box.text
        assert lines[-1].element_tag not in ("h2", "h3", "caption", "figcaption")
        assert page is pages[-1] or max(box.position_y for box in lines) > bottom - area.height / 2


def test_the_demo_fills_at_most_14_pages_and_strands_no_heading(tmp_path):
    card = reportgen.build(demo.lay_out("lending", tmp_path), tmp_path / "out", trust_model=True, pdf=False)
    with Renderer(Theme(), pdf=False, jobs=1) as renderer:
        drawn = renderer.pages(card.results, card.card_json, {})
    pages = pdf.lay_out(drawn.for_print(fitted_size(drawn))).pages
    assert len(pages) <= 14
    assert next(number for number, page in enumerate(pages, 1) if "signoff" in page.anchors) <= 8
    for page in pages[:-1]:
        area = page._page_box
        lines = [box for box in boxes(page) if getattr(box, "text", "").strip()]
        assert lines[-1].element_tag not in ("h2", "h3", "caption", "figcaption")
        assert max(box.position_y + box.height for box in lines) > area.content_box_y() + area.height * 2 / 3
