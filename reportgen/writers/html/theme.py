"""The theme's files, read and checked before the long work."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from jinja2 import TemplateError, nodes
from markupsafe import Markup

from reportgen.common.errors import ConfigError, suggest
from reportgen.config import Theme
from reportgen.writers.html.charts import data_uri
from reportgen.writers.html.environment import BUILT_IN, environment, template_fault

LARGEST_FILE = 500_000  # bytes: logo and style sheet are embedded in a card that must stay small
_CSS_FETCH = re.compile(r"""@import|url\(\s*+["']?+\s*+(?!data:|#)""", re.IGNORECASE)


def _read(path: Path, key: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ConfigError(f"{key}: cannot read {path.name!r}: {error.strerror}. Correct the path.") from error
    if len(content) > LARGEST_FILE:
        raise ConfigError(f"{key}: {path.name!r} is over {LARGEST_FILE:,} bytes. Use a smaller file.")
    return content


def _check_svg(content: bytes, name: str) -> None:
    root = ElementTree.fromstring(content)
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise ValueError("not SVG")
    drawn = (element for element in root.iter() if not element.tag.endswith("}a"))
    links = [link for element in drawn for key, link in element.items() if key.endswith("href")]
    if any(not link.startswith(("#", "data:")) for link in links) or _CSS_FETCH.search(
        content.decode("latin-1")
    ):
        raise ConfigError(
            f"theme.logo: {name!r} refers to another file, and a card fetches nothing. Embed it."
        )


def _logo(path: Path) -> str:
    from PIL import Image

    content = _read(path, "theme.logo")
    try:
        if path.suffix.lower() == ".svg":
            _check_svg(content, path.name)
            return data_uri(content, "image/svg+xml")
        with Image.open(BytesIO(content), formats=("PNG", "JPEG")) as image:
            image.load()
            return data_uri(content, "image/png" if image.format == "PNG" else "image/jpeg")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ConfigError(
            f"theme.logo: {path.name!r} is not a readable PNG, JPEG or SVG. Use one."
        ) from error


def _style_sheet(path: Path) -> Markup:
    try:
        css = _read(path, "theme.css").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ConfigError(f"theme.css: {path.name!r} is not UTF-8 text. Save it as UTF-8.") from error
    if _CSS_FETCH.search(re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)):
        raise ConfigError(
            f"theme.css: {path.name!r} refers to another file by @import or url(), and a card "
            "fetches nothing. "
            "Paste the rules in, or use a data: URI."
        )
    return Markup(css.replace("</", "<\\/"))  # the same to CSS, but it cannot end the style element


def for_templates(theme: Theme) -> dict[str, Any]:
    """What templates see of a theme. It holds no paths, whose methods would reach out of the sandbox."""
    return {
        "colors": theme.colors,
        "page_size": theme.page_size,
        "logo": _logo(theme.logo) if theme.logo else None,
        "css": _style_sheet(theme.css) if theme.css else None,
    }


def _check_blocks(name: str, folder: Path) -> None:
    """Jinja ignores a block that the parent lacks, so a misspelt name would change nothing, silently."""
    jinja = environment(folder)
    tree = jinja.parse((folder / name).read_text("utf-8"))
    extends = tree.find(nodes.Extends)
    if extends is None or getattr(extends.template, "value", None) != f"reportgen/{name}":
        return
    known = {*jinja.get_template(f"reportgen/{name}").blocks}
    if "/" not in name:
        known |= {*jinja.get_template("base.html").blocks}
    for block in tree.body:
        if isinstance(block, nodes.Block) and block.name not in known:
            remedy = suggest(block.name, sorted(known))
            raise ConfigError(f"theme.templates: {name} has no block {block.name!r}. {remedy}")


def _check_templates(folder: Path) -> None:
    if not folder.is_dir():
        raise ConfigError(f"theme.templates: there is no folder {folder.name!r}. Correct the path.")
    known = [path.relative_to(BUILT_IN).as_posix() for path in BUILT_IN.rglob("*.*")]
    own = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
    if not set(own) & set(known):
        remedy = suggest(own[0] if own else "", [name for name in known if name.endswith(".html")])
        raise ConfigError(
            f"theme.templates: no file in {folder.name!r} has a built-in template's name. {remedy}"
        )
    for name in own:
        if name.endswith(".html"):
            try:
                environment(folder).get_template(name)
                _check_blocks(name, folder)
            except (TemplateError, UnicodeDecodeError) as error:
                raise template_fault(error, folder) from error


def check_theme(theme: Theme) -> None:
    for_templates(theme)
    if theme.templates:
        _check_templates(theme.templates)
