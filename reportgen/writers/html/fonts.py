"""The card's fonts: the DejaVu that comes with matplotlib, cut down to a page's characters and embedded."""

import html
import re
from base64 import b64encode
from functools import lru_cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

from reportgen.common.caches import house_matplotlib, remembered

# Under names of our own, so that no installed font can stand in for them.
_FACES = {
    "DejaVuSans": ("Card Sans", "normal", "normal"),
    "DejaVuSans-Bold": ("Card Sans", "bold", "normal"),
    "DejaVuSans-Oblique": ("Card Sans", "normal", "italic"),
    "DejaVuSans-BoldOblique": ("Card Sans", "bold", "italic"),
    "DejaVuSansMono": ("Card Mono", "normal", "normal"),
}
# All that a card in English has, so that most share one set. Scripts and list markers add some unseen.
_USUAL = frozenset(map(chr, range(32, 127))) | set(
    "\u00a0\u2002\u2007\u200b\u2010\u2018’“”−–—…·•◦▪×²≤≥±†↕↑↓→"
)
_LICENCE_NAMES = [0, 1, 2, 13, 14]  # in the font's name table


def with_fonts(page: str) -> str:
    """The page, with its fonts at the head of its style sheet."""
    found = html.unescape("".join(set(re.findall(r"[^\x00-\x7f]|&#?\w+;", page))))
    unusual = "".join(set(found) - _USUAL)
    characters = "".join(sorted(_USUAL | set(unusual + unusual.upper())))  # some text is set in capitals
    return page.replace("<style>", f"<style>\n{_rules(characters)}", 1)


@lru_cache(maxsize=8)
def _rules(characters: str) -> str:
    """Cutting the fonts takes half a second, so the result is kept between runs."""
    key = Path(__file__).read_bytes() + f"{version('matplotlib')} {characters}".encode(errors="replace")
    return remembered("fonts", key, lambda: "".join(_rule(name, characters) for name in _FACES))


def _rule(name: str, characters: str) -> str:
    family, weight, style = _FACES[name]
    return (
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {style}; '
        f"src: url(data:font/woff2;base64,{b64encode(_subset(name, characters)).decode()}) }}\n"
    )


def _subset(name: str, characters: str) -> bytes:
    house_matplotlib()
    import matplotlib
    from fontTools import subset, ttLib

    options = subset.Options(hinting=False, name_IDs=_LICENCE_NAMES, notdef_outline=True)
    options.drop_tables += ["FFTM", "MATH"]
    options.layout_features.remove("liga")  # a search for "fi" must find it
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=characters)
    file, cut = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"), BytesIO()
    with ttLib.TTFont(file, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff2"  # WeasyPrint would stamp a WOFF 1 font with the time
        font.save(cut)
    return cut.getvalue()
