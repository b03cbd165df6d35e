"""The seal by which a PDF shows, on its own, that it is as it was written.

It is a few comment lines before the PDF's last `startxref`, where they move no offset: the hash of each file
written with the PDF, then the hash of all the PDF's other bytes. It covers the first revision only. What is
appended later, such as a signature, leaves it whole and is reported apart.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

_FILE = re.compile(rb"^%reportgen-file ([0-9a-f]{64}) (\S+)$", re.MULTILINE)
_SEAL = re.compile(rb"\n(%reportgen-seal ([0-9a-f]{64})\n)startxref\n\d+\n%%EOF\n")


class Seal(NamedTuple):
    is_intact: bool
    length: int
    """Of the revision that it covers."""
    files: dict[str, str]
    """The SHA-256 of each file that was written with the PDF."""


def sealed(pdf: bytes, files: Mapping[str, bytes]) -> bytes:
    at = pdf.rindex(b"startxref\n")
    lines = (f"%reportgen-file {_sha256(files[name])} {quote(name)}\n" for name in sorted(files))
    head, tail = pdf[:at] + "".join(lines).encode(), pdf[at:]
    return head + f"%reportgen-seal {_sha256(head + tail)}\n".encode() + tail


def seal_of(pdf: bytes) -> Seal | None:
    """The first seal, so that an update cannot bring its own."""
    found = _SEAL.search(pdf)
    if found is None:
        return None
    head, tail = pdf[: found.start(1)], pdf[found.end(1) : found.end()]
    listed = _FILE.findall(head, head.rfind(b"endobj"))
    files = {unquote(name): digest.decode() for digest, name in listed}
    return Seal(_sha256(head + tail) == found[2].decode(), found.end(), files)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
