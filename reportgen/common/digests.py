"""The hashes by which a card names the files that it rests on and consists of."""

import hashlib
from collections.abc import Mapping
from pathlib import Path


def file_sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def joint_sha256(hashes: Mapping[str, str]) -> str:
    """Of several files, by name: the hash of what `sha256sum` prints for them in byte order."""
    lines = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    return hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()
