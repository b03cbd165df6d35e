"""Asks charset-normalizer for a text file's encoding, and DuckDB for its separator."""

import codecs
import re
import tempfile
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import charset_normalizer
import pyarrow as pa
from charset_normalizer.constant import IANA_SUPPORTED

from reportgen.errors import DataError
from reportgen.inputs.data.cells import Hints
from reportgen.inputs.data.header import table_start
from reportgen.inputs.data.spool import temporary_space

_BLOCK_BYTES = 1 << 20
_SAMPLE_BYTES = 64 << 10
_SNIFFED_LINES = 50


@dataclass(frozen=True)
class Dialect:
    separator: str
    escape: str | None  # of a quote inside quotes, where it is not doubled


def _is_wide(start: bytes) -> bool:
    """Two or four bytes a character, which makes half or more of a separator's bytes zero."""
    return start[:1000].count(0) > len(start[:1000]) / 20


def _telling_lines(stream: pa.NativeFile) -> bytes:
    """The file's opening and its first lines beyond ASCII, however late they come."""
    block = stream.read(_BLOCK_BYTES)
    if _is_wide(block):  # lines cannot be cut out
        return bytes(block[:_SAMPLE_BYTES])
    sample = b"".join(block[: _SAMPLE_BYTES // 4].splitlines(keepends=True)[:-1])
    block = block[len(sample) :]
    while block and len(sample) < _SAMPLE_BYTES:
        following = stream.read(_BLOCK_BYTES)
        end = (max(block.rfind(b"\n"), block.rfind(b"\r")) + 1 if following else 0) or len(block)
        if not block.isascii():
            for line in block[:end].splitlines(keepends=True):
                if not line.isascii() and len(sample) < _SAMPLE_BYTES:
                    sample += line
        block = block[end:] + following
    return sample


def find_encoding(stream: pa.NativeFile, hints: Hints, file: str, key: str) -> str:
    """The likeliest of the encodings that spell most of the model's names and levels."""
    sample = _telling_lines(stream)
    # Other encodings next to never give valid UTF-8, which the library refuses if it is full of punctuation.
    if not _is_wide(sample) and sample.decode("utf-8", "ignore").encode() == sample:
        return "utf-8"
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


def find_dialect(lines: list[str], expected: frozenset[str], separator: str | None) -> Dialect:
    """Sniff the lines from the header on, since a title would mislead."""
    for name in expected:
        if re.search(r"[,;|]", name):  # a separator inside a known name separates nothing
            lines = [re.sub(re.escape(name), "\x01", line, flags=re.IGNORECASE) for line in lines]
    fields = [re.split(r"[,;|\t]", line.replace('"', "")) for line in lines]
    lines = [line for line in lines[table_start(fields, expected | {"\x01"}) :] if line.strip()][
        :_SNIFFED_LINES
    ]
    quotes = accumulate(line.replace('\\"', "").count('"') for line in lines)
    whole = max((at + 1 for at, seen in enumerate(quotes) if seen % 2 == 0), default=0)
    # The sniffer reads only files. It gets the punctuation alone, so no value touches the disk.
    shape = "".join(re.sub(r'[^,;|\t"\\ ]+', "x", line.rstrip("\r\n")) + "\n" for line in lines[:whole])
    # The sniffer is slow to start, and has no choice to make if the header holds one kind of separator.
    candidates = separator or set(re.sub(r'"[^"]*"', "", shape).partition("\n")[0]) & set(",;|\t")
    if len(candidates) == 1 and '\\"' not in shape:
        return Dialect(next(iter(candidates)), None)
    found, escape = _sniff(shape or "x\n", separator)
    return Dialect(separator or found, escape if escape == "\\" else None)


def _sniff(shape: str, separator: str | None) -> tuple[str, str]:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    with temporary_space(), tempfile.TemporaryDirectory() as folder, duckdb.connect(config=offline) as db:  # type: ignore[arg-type]
        path = Path(folder, "shape.csv")
        path.write_text(shape, encoding="ascii")
        db.execute("SET allowed_paths = ?", [[str(path)]])
        db.execute("SET enable_external_access = false")
        options = (
            "all_varchar = true, header = true, skip = 0, comment = '', quote = '\"', ignore_errors = true"
        )
        try:
            [found] = db.execute(
                f"SELECT Delimiter, Escape FROM sniff_csv(?, {options})", [str(path)]
            ).fetchall()
        except duckdb.InvalidInputException:
            if separator is None:
                raise UnknownDialect from None
            return separator, ""
    return found[0], found[1]


class UnknownDialect(Exception):
    """No separator gives the lines a regular shape."""
