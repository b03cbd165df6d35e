"""What base.html needs on every page: the theme, and the scripts that its security policy allows."""

import gzip
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Any

from markupsafe import Markup

from reportgen.common import bidi
from reportgen.common.caches import remembered
from reportgen.config import Theme
from reportgen.writers.html.environment import environment, render, source
from reportgen.writers.html.fonts import with_fonts
from reportgen.writers.html.theme import for_templates

_KEPT_APART = re.compile(r"(<(?:bdi>.*?</bdi|style>.*?</style|script>.*?</script)>)", re.DOTALL)


def _policy_hash(script: bytes) -> str:
    return f"'sha256-{b64encode(sha256(script).digest()).decode()}'"


@cache
def _plotly() -> tuple[str, str]:
    """Plotly's own bundle, gzipped, and its hash."""
    from plotly.offline import get_plotlyjs

    script = get_plotlyjs().encode()
    digest = _policy_hash(script)
    packed = remembered(
        "plotly", digest.encode(), lambda: b64encode(gzip.compress(script, compresslevel=4, mtime=0)).decode()
    )
    return packed, digest


def warm_up() -> None:
    jinja = environment(None)
    for name in jinja.list_templates(filter_func=lambda name: name.startswith(("sections/", "parts/"))):
        jinja.get_template(name)
    with_fonts("")


def render_page(
    name: str, theme: Theme, *, paged: bool = False, with_plotly: bool = False, **context: Any
) -> str:
    """Render a template that extends base.html."""
    script = source("card.js", theme.templates)
    plotly, plotly_hash = _plotly() if with_plotly else ("", "")
    page = render(
        name,
        theme.templates,
        theme=for_templates(theme),
        paged=paged,
        script=Markup(script),
        plotly=Markup(plotly),
        allowed_scripts=Markup(f"{_policy_hash(script.encode())} {plotly_hash}".rstrip()),
        **{"word": False, **context},
    )
    return with_fonts(_isolated(page))


def _isolated(page: str) -> str:
    """Done on the whole page, so that no template can forget it. A <bdi> holds only its author's words."""
    parts = _KEPT_APART.split(page)
    parts[::2] = map(bidi.isolate, parts[::2])
    parts[1::2] = (bidi.without_controls(part) if part.startswith("<bdi>") else part for part in parts[1::2])
    return "".join(parts)
