"""Numbers as people write them, with either decimal mark."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.cells import blanked

_OTHER = {".": ",", ",": "."}


def holds(text: Any, mark: str) -> bool:
    return any(pc.any(pc.match_substring(chunk, mark)).as_py() for chunk in getattr(text, "chunks", [text]))


def plain_numbers(text: pa.Array, mark: str) -> pa.Array | None:
    """The quick way, which works only if every cell is a numeral without thousands marks."""
    if mark == ",":
        if holds(text, "."):
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def written_numbers(text: pa.Array, mark: str, *, accounting: bool) -> pa.Array:
    """Also such as "1.234,5", "1 234" and, in `accounting`, "(12)" and "12-". Null for other text."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring_regex(text, "[\xa0\u2009\u202f’]", " ")
        text = pc.replace_substring(text, "−", "-")
        if accounting:  # East Asian keyboards type full-width digits. NFKC alone would make "10²" 102.
            is_wide = pc.match_substring_regex(text, r"^[ -~\x{FF01}-\x{FF5E}]*$")
            text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
    text = pc.replace_substring_regex(text, '^"(.*)"$', r"\1") if holds(text, '"') else text
    if accounting:
        text = pc.replace_substring_regex(text, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    group = rf"[{_OTHER[mark]} ']"
    indian = r"|[1-9]\d?(,\d\d)+,\d{3}" if mark == "." else ""  # as in 12,34,567
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+{indian})"
    numeral = rf"(?i)^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
    text = blanked(text, pc.invert(pc.match_substring_regex(text, numeral)))
    for spacer in _OTHER[mark] + " '":
        text = pc.replace_substring(text, spacer, "")
    return pc.replace_substring(text, ",", ".").cast(pa.float64())
