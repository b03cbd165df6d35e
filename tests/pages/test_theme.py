"""Logos, style sheets and template overrides."""

import pytest
from PIL import Image

from reportgen.common.errors import ConfigError
from reportgen.config import Theme
from reportgen.writers.html.environment import BUILT_IN
from reportgen.writers.html.theme import check_theme
from tests.pages import cards

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'


def override(folder, block, body, name="sections/signoff.html"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'{{% extends "reportgen/{name}" %}}\n{{% block {block} %}}{body}{{% endblock %}}')
    return folder


@pytest.mark.parametrize("page", [cards.html, cards.printed])
def test_a_folder_overrides_a_single_block(tmp_path, page):
    override(tmp_path, "signatures", "<p>Signed in {{ results.id }}</p>")
    override(tmp_path, "feature", "{{ super() }}<p>Seen: {{ name }}</p>", "sections/features.html")
    override(tmp_path, "closing", "<p>The end</p>", "card.html")
    check_theme(Theme(templates=tmp_path))
    html = page(cards.full(), templates=tmp_path)
    assert all(text in html for text in ("Signed in loans", "Seen: housing", "The end", cards.SHA))
    assert "Validator" not in html


def test_a_copy_of_the_words_need_not_know_every_topic(tmp_path):
    own = '{% set section_titles = {"drift": "Stability"} %}{% set reading = {"roc": "Up is good."} %}'
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/words.html").write_text(
        (BUILT_IN / "parts/words.html").read_text("utf-8") + own, "utf-8"
    )
    html = cards.html(cards.full(), templates=tmp_path)
    assert all(
        text in html for text in ("Stability", "Up is good.", "Feature by feature", "Each dot is one row.")
    )
    assert "Each point is one threshold" not in html


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("{{ typo }}", "'typo' is undefined"),
        ("{{ results.declared.values }}", "prints a method"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{% if %}", "Expected an expression"),
        ("{{ results.__class__ }}", "unsafe"),
        ("{{ results.parse_file('card.json') }}", "unsafe"),
        ("{{ results.findings.clear() }}", "unsafe"),
        ("{{ theme.templates.parent }}", "no attribute"),
        ("{% include '../card.yaml' %}", "card.yaml"),
    ],
)
def test_a_faulty_template_is_one_error_with_its_line(tmp_path, body, reason):
    with pytest.raises(ConfigError, match=f"sections/signoff.html, line 2: .*{reason}") as raised:
        cards.html(cards.bare(), templates=override(tmp_path, "signatures", body))
    assert str(tmp_path) not in str(raised.value)


@pytest.mark.parametrize(
    ("block", "body", "name", "message"),
    [
        ("signature", "", "sections/signoff.html", "Did you mean 'signatures'"),
        ("signatures", "", "sections/sign-off.html", "Did you mean 'sections/signoff.html'"),
        ("signatures", "{% if %}", "sections/signoff.html", "line 2"),
    ],
)
def test_template_mistakes_are_found_before_the_long_work(tmp_path, block, body, name, message):
    with pytest.raises(ConfigError, match=message):
        check_theme(Theme(templates=override(tmp_path, block, body, name)))


def test_logo_colours_and_css_are_embedded(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "logo.jpg")
    (tmp_path / "own.css").write_text('h1 > b::after { content: "</style>" } /* no url(x) */')
    html = cards.html(
        cards.bare(), logo=tmp_path / "logo.jpg", css=tmp_path / "own.css", colors={"accent": "#123456"}
    )
    assert all(text in html for text in ("data:image/jpeg;base64,", "h1 > b::after", "#123456"))
    assert html.count("</style>") == 1


@pytest.mark.parametrize(
    ("key", "name", "content", "message"),
    [
        ("logo", "logo.png", None, "cannot read 'logo.png'"),
        ("logo", "logo.png", "text", "not a readable PNG"),
        ("logo", "logo.svg", "<svg", "not a readable PNG"),
        ("logo", "logo.svg", SVG.format('<image href="other.png"/>'), "fetches nothing"),
        pytest.param("logo", "logo.svg", SVG.format(" " * 600_000), "smaller file", id="large"),
        ("css", "own.css", "@import 'other.css';", "fetches nothing"),
        ("css", "own.css", "p { background: URL( 'a.png' ) }", "fetches nothing"),
        ("templates", "folder", None, "no folder 'folder'"),
    ],
)
def test_a_bad_theme_file_is_named(tmp_path, key, name, content, message):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(ConfigError, match=f"theme.{key}: .*{message}") as raised:
        check_theme(Theme(**{key: tmp_path / name}))
    assert str(tmp_path) not in str(raised.value)
