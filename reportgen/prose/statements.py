"""The author's statements: Markdown without raw HTML, images or headings of its own."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from reportgen.common import bidi
from reportgen.config import Declared

TITLES = {key: field.title or key for key, field in Declared.model_fields.items()}
_LINK_TEXT = re.compile(r"(<a [^>]*>)(.*?)(?=</a>)", re.DOTALL)
_KEY = re.compile(r"`([a-z-][\w.: -]*)`")
_BETWEEN_ITEMS = re.compile(r"(</p>\n)?</li>\n<li>")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        # A card is one file that gets forwarded, so a relative link could lead nowhere.
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _heading(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    # A real heading would enter the card's outline and could pass for one of its sections.
    return "<p><strong>" if tokens[at].nesting > 0 else "</strong></p>\n"


def own_words(text: str) -> Markup:
    """Text with none of our words or numbers in it, which may therefore run from right to left as a whole."""
    return Markup("<bdi>{}</bdi>" if bidi.has_right_to_left(text) else "{}").format(text)


class _Renderer(RendererHTML):
    def renderInline(self, tokens: Sequence[Token], options: Any, env: Any) -> str:
        return str(own_words(Markup(super().renderInline(tokens, options, env))))


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False}, renderer_cls=_Renderer).enable("table").disable("image")
    parser.add_render_rule("heading_open", _heading)
    parser.add_render_rule("heading_close", _heading)
    return parser


def markdown(text: str) -> Markup:
    """
    >>> str(markdown("**No** <b>tags</b>"))
    '<p><strong>No</strong> &lt;b&gt;tags&lt;/b&gt;</p>\\n'
    """
    # WeasyPrint tags an element inside a link as a second, untagged link, which PDF/UA forbids.
    return Markup(
        _LINK_TEXT.sub(lambda link: link[1] + re.sub("<[^>]*>", "", link[2]), _parser().render(text))
    )


def with_keys(advice: str) -> Markup:
    """Set the config keys that our own advice puts in backticks as code.

    >>> str(with_keys("Set `data.reference` <now>"))
    'Set <code>data.reference</code> &lt;now&gt;'
    """
    return Markup(_KEY.sub(r"<code>\1</code>", str(escape(advice))))


def apart_from_keys(text: str) -> tuple[str, str]:
    """Our own text for any reader, and its sentences that speak of the config.

    >>> apart_from_keys("No outcome is declared. Set `outcome.favourable`. It is rare.")
    ('No outcome is declared. It is rare.', 'Set `outcome.favourable`.')
    """
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", text)
    if _KEY.search(first):  # without it, the rest would have no subject
        return text, ""
    advice = [sentence for sentence in rest if _KEY.search(sentence)]
    return " ".join([first, *(sentence for sentence in rest if sentence not in advice)]), " ".join(advice)


def for_readers(text: str) -> Markup:
    """With any advice on the config set apart, for whoever builds the card."""
    said, advice = apart_from_keys(text)
    aside = Markup("<small> For the card’s author: {}</small>").format(with_keys(advice)) if advice else ""
    return with_keys(said) + aside


def plain(text: str) -> str:
    """A statement on one line, for places that have no room for its formatting.

    >>> plain("- *Credit* risk\\n- <Finance>"), plain("Not for:\\n1. cars\\n\\n2. homes")
    ('Credit risk; <Finance>', 'Not for: cars; homes')
    """
    return Markup(_BETWEEN_ITEMS.sub("; ", markdown(text))).striptags()
