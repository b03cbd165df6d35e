"""Finding installed fonts for the characters that a chart shows."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.ft2font import FT2Font

from reportgen.charts.labels import COMMON_CHARACTERS

BUILT_IN = "DejaVu Sans"  # matplotlib ships it, and prefers its own copy to an installed one
_GENERIC: dict[str, Any] = {
    name: f"font.{name}" for name in ("sans-serif", "serif", "monospace", "cursive", "fantasy")
}
# Han characters take their Korean or Japanese forms where that language's own script is present.
_REGIONS = {"KR": "[\uac00-\ud7af]", "JP": "[\u3040-\u30ff]", "SC": ""}
_EAST_ASIAN = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO")


def families(asked: Sequence[str], characters: frozenset[str]) -> list[str]:
    """The first installed family of those asked for, then those that matplotlib is to fall back on."""
    return _cover(_first_installed(asked) or BUILT_IN, characters)[0]


def notice(asked: Sequence[str], characters: frozenset[str]) -> str | None:
    sentences = []
    main = families(asked, frozenset())[0]
    if asked and _first_installed(asked) is None:
        sentences.append(f"The font {asked[0]!r} of `theme.rc` is not installed, so charts use {main}.")
    if lacking := sorted(_cover(main, characters)[1]):
        examples = ", ".join(f"U+{ord(character):04X}" for character in lacking[:3])
        remedies = " and ".join(sorted({_font_for(character) for character in lacking})[:3])
        sentences.append(
            f"No installed font has some of this card's characters ({examples}), so they appear as boxes. "
            f"Install {remedies}, then draw the card again with `reportgen render`."
        )
    return " ".join(sentences) or None


def _font_for(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith(_EAST_ASIAN):
        return "Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu)"
    script = name.split()[0].title() if unicodedata.category(character)[0] in "LM" and name else "Symbols 2"
    return f"Noto Sans {script} (fonts-noto-core on Debian and Ubuntu)"


def _first_installed(asked: Sequence[str]) -> str | None:
    for family in asked:
        for name in rcParams[_GENERIC[family]] if family in _GENERIC else [family]:
            if name not in _known():
                _add_new_fonts()
            if name in _known():
                return str(name)
    return None


@cache
def _cover(main: str, characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """The families to draw with, and the characters that none of them has."""
    chosen, lacking = [main], _lacking(main, characters | COMMON_CHARACTERS)
    if lacking:
        _add_new_fonts()
        region = next(name for name, script in _REGIONS.items() if re.search(script, "".join(lacking)))
        preferred = [BUILT_IN, f"Noto Sans CJK {region}", f"Noto Sans {region}", "Noto Sans CJK JP"]
        others = sorted(_known(), key=lambda name: ("Sans" not in name, "Mono" in name, name))
        for family in (name for name in [*preferred, *others] if name in _known()):
            if (still := _lacking(family, lacking)) != lacking:
                chosen.append(family)
                lacking = still
            if not lacking:
                break
    return chosen, lacking


def _lacking(family: str, characters: frozenset[str]) -> frozenset[str]:
    try:
        font = FT2Font(_known()[family])
    except (OSError, RuntimeError):  # removed since matplotlib listed it
        return characters
    return frozenset(c for c in characters if not font.get_char_index(ord(c)))


@cache
def _known() -> dict[str, str]:
    """A file of each family that has an upright face."""
    faces = sorted(font_manager.fontManager.ttflist, key=lambda face: (face.weight == 400, face.fname))
    # Last Resort "has" every character, as a box.
    return {f.name: f.fname for f in faces if f.style == "normal" and not f.name.startswith("Last Resort")}


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the system's fonts once, and never notices those installed later."""
    listed = {face.fname for face in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        with suppress(OSError, RuntimeError, ValueError):  # unreadable, or bitmaps only
            font_manager.fontManager.addfont(Path(path))
    _known.cache_clear()
