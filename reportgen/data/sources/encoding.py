"""A text file's encoding: the one that the config states, or chardet's guess."""

import codecs
import io
import re
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa

from reportgen.common.errors import ConfigError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WINDOWS = ("cp874", "cp932", "gb18030", "cp949", "cp950", *(f"cp{page}" for page in range(1250, 1259)))
_BLOCK_BYTES = 16 << 10
_SAMPLED_BLOCKS = 16
_SOUGHT_WORDS = 100


@dataclass(frozen=True)
class Encoding:
    name: str
    is_guess: bool = False  # a code page that the config does not state
    is_doubtful: bool = False


def stated_encoding(name: str, key: str) -> Encoding:
    try:
        "".encode(name)  # also refuses codecs that are not for text
        return Encoding(codecs.lookup(name).name)
    except (LookupError, ValueError):
        raise ConfigError(
            f"`{key}.encoding` is {name!r}, which is no known encoding. Try utf-8 or cp1252."
        ) from None


def detect_encoding(stream: pa.NativeFile, known: list[str]) -> Encoding:
    """If the file holds some of the `known` words in a code page, only the pages that find most are tried."""
    import chardet

    sample, words = _sample(stream), [word for word in known if not word.isascii()][:_SOUGHT_WORDS]
    hits = {
        page: sum(word.encode(page, "xmlcharrefreplace") in sample for word in words) for page in _WINDOWS
    }
    pages = [page for page in _WINDOWS if hits[page] == max(hits.values())]
    found = chardet.detect(sample, include_encodings=("ascii", *_UNICODE, *pages), compat_names=False)
    name = found["encoding"]
    if name is None or name == "ascii":  # a few control characters make chardet call a file binary
        return Encoding("utf-8")
    # Its usual mistake is to take a few Western accents for another code page, with little confidence.
    is_doubtful = name != "cp1252" and found["confidence"] < 0.1 and not hits.get(name)
    return Encoding(name, name not in _UNICODE, is_doubtful)


def _sample(stream: pa.NativeFile) -> bytes:
    """The first distinct values that are not ASCII, however late they come. The rest only dilutes them."""
    text = io.TextIOWrapper(stream, "latin-1", newline="")  # one character for each byte
    opening = text.read(_BLOCK_BYTES)
    if "\0" in opening:  # UTF-16 and UTF-32 cannot be cut at single bytes
        return opening.encode("latin-1")
    blocks = chain([opening + text.readline()], iter(lambda: text.read(_BLOCK_BYTES) + text.readline(), ""))
    sampled = "".join(islice((block for block in blocks if not block.isascii()), _SAMPLED_BLOCKS))
    values = dict.fromkeys(re.split("[,;\t\r\n]", sampled))
    return " ".join(value for value in values if not value.isascii()).encode("latin-1")
