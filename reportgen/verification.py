"""Whether a stored run is as it was written, and rests on a given model and data."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reportgen import wording
from reportgen.config import Config
from reportgen.config.loading import load_config
from reportgen.digests import file_sha256
from reportgen.errors import OutputError
from reportgen.render import store
from reportgen.results import Results


class Observation(NamedTuple):
    holds: bool
    text: str


def verify(path: Path, config: Path | None) -> Iterator[Observation]:
    if path.suffix.lower() == ".pdf":
        card_json, text = _open_pdf(path)
        yield from _check_pdf(path, card_json, text)
    else:
        folder = path if (path / store.MANIFEST).is_file() else store.find_run(path)
        yield from check_files(folder)
        if not (folder / "card.json").is_file():
            return
        card_json = (folder / "card.json").read_bytes()
        if (folder / "card.pdf").is_file():
            yield _check_attachment(folder / "card.pdf", card_json)
    if config is not None:
        yield from check_inputs(store.from_json(card_json, "card.json"), load_config(config).config)


def check_files(folder: Path) -> Iterator[Observation]:
    recorded = store.read_manifest(folder)
    if "card.json" not in recorded:
        yield Observation(False, f"{store.MANIFEST}, the record of the files' hashes, is missing or damaged")
        return
    present = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    del present[store.MANIFEST]
    faults = [f"{name} is missing" for name in recorded if name not in present]
    for name, file in sorted(present.items()):
        if name not in recorded:
            faults.append(f"{name} was added")
        elif file_sha256(file) != recorded[name]:
            faults.append(f"{name} has changed")
    yield from (Observation(False, fault) for fault in faults)
    if not faults:
        files = wording.count(len(present), "file")
        yield Observation(True, f"{files} as recorded; the results' hash is {recorded['card.json']}")


def check_inputs(results: Results, config: Config) -> Iterator[Observation]:
    from reportgen.inputs.data import source_sha256
    from reportgen.inputs.models import model_sha256

    yield _same("the model", results.model.sha256, model_sha256(config.model))
    yield _same("the data", results.data.sha256, source_sha256(config.data))
    if results.reference or config.data.reference:
        now = source_sha256(config.data.reference) if config.data.reference else None
        yield _same("the reference data", results.reference.sha256 if results.reference else None, now)


def _same(what: str, recorded: str | None, now: str | None) -> Observation:
    if recorded is None or now is None:
        return Observation(
            False, f"{what} cannot be confirmed: the {'config' if recorded else 'run'} has no file for it"
        )
    return Observation(
        recorded == now, f"{what} is {'the same' if recorded == now else 'not the one that was audited'}"
    )


def _open_pdf(file: Path) -> tuple[bytes, str]:
    """The attached results and the printed text."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it narrates each repair of a damaged file
    try:
        reader = pypdf.PdfReader(file)
        return reader.attachments["card.json"][0], "".join(page.extract_text() for page in reader.pages)
    except OSError as error:
        raise OutputError(f"Cannot read {file.name}: {error.strerror}. Check the path.") from None
    except (pypdf.errors.PyPdfError, LookupError, ValueError):
        raise OutputError(
            f"{file.name} has no readable card.json attached. Use the PDF as reportgen wrote it."
        ) from None


def _check_attachment(pdf: Path, card_json: bytes) -> Observation:
    try:
        same = _open_pdf(pdf)[0] == card_json
    except OutputError:
        same = False
    return Observation(same, f"card.pdf {'carries' if same else 'does not carry'} this card.json")


def _check_pdf(file: Path, card_json: bytes, text: str) -> Iterator[Observation]:
    digest = hashlib.sha256(card_json).hexdigest()
    is_printed = digest in "".join(text.split())
    yield Observation(
        is_printed,
        f"the card {'prints' if is_printed else 'does not print'} the hash of its attached results, {digest}",
    )
    recorded = store.read_manifest(file.parent)
    if file.name in recorded:
        same = recorded[file.name] == file_sha256(file)
        yield Observation(same, f"{file.name} {'is as recorded' if same else 'has changed'}")
    elif is_printed:
        yield Observation(True, "its pages were not checked for edits: that needs the run folder")
