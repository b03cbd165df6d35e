"""Reading a model's file or directory once, so that the bytes hashed are the bytes loaded."""

import hashlib
from pathlib import Path

from reportgen.errors import ModelError
from reportgen.inputs.models.mlflow import MANIFEST


def read_files(path: Path) -> dict[str, bytes]:
    """A directory's files by their path inside it, or a lone file under the empty name."""
    try:
        if not path.is_dir():
            if path.exists() and not path.is_file():
                raise ModelError(f"`model.path` names {path.name}, which is not a regular file.")
            return {"": path.read_bytes()}
        if not (path / MANIFEST).is_file():
            raise ModelError(
                f"`model.path` names the folder {path.name}, which has no {MANIFEST} file. "
                "Name the model's file, or an MLflow model directory."
            )
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in _files_in(path)}
    except FileNotFoundError:
        raise ModelError(
            f"The model file {path.name} does not exist. `model.path` is relative to the config file."
        ) from None
    except OSError as error:
        raise ModelError(f"The model {path.name} cannot be read: {error.strerror}.") from None


def _files_in(folder: Path) -> list[Path]:
    entries = [entry for entry in folder.rglob("*") if "__pycache__" not in entry.relative_to(folder).parts]
    for entry in entries:
        if not entry.resolve().is_relative_to(folder.resolve()):
            raise ModelError(
                f"{folder.name}/{entry.name} links outside the model's directory. Copy the file in."
            )
    return [entry for entry in entries if entry.is_file()]


def sha256_of(files: dict[str, bytes]) -> str:
    """A file's own hash. For a directory, the hash of what `sha256sum` prints for its files in byte order."""
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    if "" in hashes:
        return hashes[""]
    lines = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    return hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()
