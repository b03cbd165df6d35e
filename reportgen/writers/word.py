"""card.docx, converted by pandoc from the HTML of the printed card."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.common.errors import OutputError
from reportgen.config import Theme
from reportgen.writers.html.environment import render

_TIMEOUT = 300  # seconds


def _side_by_side(tiles: re.Match[str]) -> str:
    columns = '<col style="width:25%">' * tiles[1].count("<div>")
    return f"<table><colgroup>{columns}</colgroup><tr>{tiles[1].replace('div>', 'td>')}</tr></table>"


# pandoc reads few of HTML's means of layout, so each becomes one that it has a Word style for.
_AS_PANDOC_READS = (
    (
        r"<(style|script)>.*?</\1>|</?(figure|section|header)\b[^>]*>|<caption class=.unseen.>.*?</caption>",
        "",
    ),
    (
        r"<td>(<p>.*?)</td>",
        lambda cell: f"<td>{re.sub('</?p>', '', re.sub('</p>.?<p>', '<br>', cell[1]))}</td>",
    ),
    (r"<div class=.tiles.>(.*?</div>)</div>", _side_by_side),
    (r"<h1>.*?</h1>|<p class=\"kicker\">.*?</p>", ""),
    (r"<(/?)h([23])>", lambda found: f"<{found[1]}h{int(found[2]) - 1}>"),
    (r"<figcaption>(.*?)</figcaption>", r'<div custom-style="Image Caption"><p>\1</p></div>'),
    (r"<p class=\"(?:note|reading)\">(.*?)</p>", r'<div custom-style="Note"><p>\1</p></div>'),
    (r"<p class=\"(?:outcome|big)\">(.*?)</p>", r"<p><strong>\1</strong></p>"),
    (r"<p><small>(.*?) </small>", r"<p><em>\1:</em> "),
    (r"(<b class=\"status[^>]*>[^<]*)</b> (?=<b>|\w)", r"\1:</b> "),
    (r"<small\b[^>]*> ?", "<small><br>"),
    (r"(<b class=\"origin[^>]*>.*?)</b>", r"\1:</b>"),
    (r"<(t[dh])( scope=\"col\")? class=\"n\b[^\"]*\"", r'<\1 align="right"'),
    (r"style=\"width:([\d.]+mm);height:([\d.]+mm)\"", r'width="\1" height="\2"'),
    (r"class=\"logo\"", 'height="11mm"'),
)


def check_support(theme: Theme) -> None:
    if shutil.which("pandoc") is None:
        raise OutputError(
            "card.docx needs pandoc. Install it: `apt install pandoc`, or `brew install pandoc`."
        )
    if theme.docx and not zipfile.is_zipfile(theme.docx):
        raise OutputError(
            f"`theme.docx` names {theme.docx.name}, which is no Word file. Name a .docx or .dotx."
        )


def document(html: str, theme: Theme, created: datetime) -> bytes:
    for pattern, replacement in _AS_PANDOC_READS:
        html = re.sub(pattern, replacement, html, flags=re.DOTALL)
    with TemporaryDirectory() as folder:
        (own_files := Path(folder, "own_files.lua")).write_text(_NOTHING_FETCHED)
        reference = theme.docx or Path(folder, "reference.docx")
        if theme.docx is None:
            reference.write_bytes(_plain_style(theme, created))
        options = ["--from=html+raw_html", "--to=docx", "--output=-", f"--lua-filter={own_files}"]
        return _pandoc([*options, f"--reference-doc={reference}"], html, created)


# A theme's template could name a file or an address as an image. Raw HTML keeps an iframe from being read.
_NOTHING_FETCHED = 'function Image(image) if image.src:sub(1, 5) ~= "data:" then return {} end end'


def _pandoc(options: list[str], text: str, created: datetime) -> bytes:
    environment = os.environ | {"SOURCE_DATE_EPOCH": str(int(created.timestamp()))}
    try:
        done = subprocess.run(
            ["pandoc", *options],
            input=text.encode(),
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT,
            check=True,
        )
    except subprocess.SubprocessError:
        raise OutputError(
            "pandoc could not write card.docx. It needs version 2.17 or later; check `theme.docx` too."
        ) from None
    return done.stdout


def _plain_style(theme: Theme, created: datetime) -> bytes:
    """pandoc's own reference document, with the card's page, colour and small tables."""
    own = render("word.xml", None, page_size=theme.page_size)
    page, styles = own.split("<!-- styles -->")
    replaced = "|".join(re.findall(r'w:styleId="(\w+)"', styles))
    accent, file = theme.colors.accent.removeprefix("#"), io.BytesIO()
    default = _pandoc(["--print-default-data-file", "reference.docx"], "", created)
    with zipfile.ZipFile(io.BytesIO(default)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            if name == "word/document.xml":
                xml = re.sub(r"<w:sectPr\s*/>|<w:sectPr>.*?</w:sectPr>", page, xml, flags=re.DOTALL)
            elif name == "word/styles.xml":
                xml = re.sub(
                    rf'<w:style [^>]*w:styleId="({replaced})".*?</w:style>', "", xml, flags=re.DOTALL
                )
                xml = re.sub(
                    r'<w:color [^>]*w:themeColor="accent1"[^>]*/>', f'<w:color w:val="{accent}"/>', xml
                )
                xml = re.sub(
                    r"<w:rFonts [^>]*Theme[^>]*/>",
                    '<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>',
                    xml,
                )
                xml = xml.replace("</w:styles>", styles + "</w:styles>")
            new.writestr(name, xml)
    return file.getvalue()
