"""Asks charset-normalizer for a text file's encoding, and holds its answer against the model's words."""

import codecs
import io

import pyarrow as pa

from reportgen.common.errors import DataError
from reportgen.data.sources.base import Hints

_BLOCK_BYTES = 16 << 10
_SAMPLE_BYTES = 64 << 10


def find_encoding(stream: pa.NativeFile, hints: Hints, file: str, key: str) -> str:
    """The likeliest of the encodings that spell most of the model's names and levels."""
    sample = _sample(stream)
    # A table has too few words for the library: it takes UTF-8 such as "a,b\n1,€" for cp932.
    if not _is_wide(sample) and sample.decode("utf-8", "ignore").encode() == sample:
        return "utf-8"

    import charset_normalizer
    from charset_normalizer.constant import IANA_SUPPORTED

    fitting = charset_normalizer.from_bytes(sample, threshold=1.0, preemptive_behaviour=False)
    if not fitting:
        raise DataError(f"{file} is not a text, Parquet or xlsx file. If it is text, set `{key}.encoding`.")
    encodings = [match.encoding for match in fitting]
    # Near ties go to Central Europe or old Macs, though Western Windows is far commoner.
    cleanest = [m for m in fitting if m.chaos <= fitting[0].chaos and not m.encoding.startswith("mac")]
    if any("cp1252" in m.could_be_from_charset and m.coherence >= cleanest[0].coherence for m in cleanest):
        encodings.insert(0, "cp1252")
    # One-byte encodings all fit any bytes, so the guess is often a neighbour of the right one.
    words = [*sorted(hints.names), *sorted(hints.words)]
    telling = [word.casefold().replace("_", " ") for word in words if not word.isascii()][:200]

    def spelt(encoding: str) -> int:
        try:
            text = sample.decode(encoding).casefold().replace("_", " ")
        except (UnicodeError, LookupError):
            return 0
        return sum(word in text for word in telling)

    return codecs.lookup(max(encodings + IANA_SUPPORTED, key=spelt) if telling else encodings[0]).name


def _sample(stream: pa.NativeFile) -> bytes:
    """The file's opening and its first lines beyond ASCII, however late they come."""
    text = io.TextIOWrapper(stream, "latin-1", newline="")  # one character for each byte
    sample = text.read(_BLOCK_BYTES).encode("latin-1")
    if _is_wide(sample):  # lines cannot be cut out
        return sample
    sample += text.readline().encode("latin-1")
    while len(sample) < _SAMPLE_BYTES and (block := text.read(_BLOCK_BYTES) + text.readline()):
        if not block.isascii():
            lines = block.encode("latin-1").splitlines(keepends=True)
            sample += b"".join(line for line in lines if not line.isascii())
    return sample


def _is_wide(sample: bytes) -> bool:
    """Two or four bytes a character, which makes half or more of a separator's bytes zero."""
    return sample[:1000].count(0) > len(sample[:1000]) / 20
