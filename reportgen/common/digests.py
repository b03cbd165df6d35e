"""The hashes by which a card names the files that it rests on and consists of."""

import hashlib
from pathlib import Path


def file_sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
