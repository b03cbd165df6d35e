"""Whether a stored run is as it was written, and rests on a given model and data."""

import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from reportgen.common import wording
from reportgen.common.digests import file_sha256
from reportgen.common.errors import OutputError, about_challenger
from reportgen.common.run_scope import run_scope
from reportgen.config import Config, ModelConfig
from reportgen.config.loading import load_config
from reportgen.results import ModelInfo
from reportgen.runs import signatures, store
from reportgen.runs.seal import seal_of
from reportgen.topics import Results

_UNSEALED_HEADER, _UNSEALED_CREATOR = b"%PDF-1.7\n%\xf0\x9f\x96\xa4\n", "reportgen"
_END_OF_REVISION = re.compile(rb"startxref\s+\d+\s+%%EOF")


class Observation(NamedTuple):
    holds: bool
    text: str


class _Card(NamedTuple):
    """What a PDF carries."""

    results: bytes
    creator: str | None


def verify(path: Path, config: Path | None, trust: Sequence[Path] = ()) -> Iterator[Observation]:
    """With `trust`, the PDF must be signed, and only by those whom these certificates vouch for."""
    roots = signatures.trusted_certificates(trust) if trust else []
    if path.suffix.lower() == ".pdf":
        recorded = store.read_manifest(path.parent).get(path.name)
        content = read_file(path)
        if recorded is None and b"%PDF-" not in content[:1024]:
            raise OutputError(f"{path.name} is not a PDF. Name a card's PDF, or a run folder.")
        seal = seal_of(content)
        card = _open_pdf(content[: seal.length] if seal else content)
        yield from _check_pdf(path.name, content, card, recorded, roots)
        card_json = card.results if card else None
    else:
        folder = path if (path / store.MANIFEST).is_file() else store.find_run(path)
        yield from _check_folder(folder)
        if roots:
            yield Observation(False, "a run folder is never signed. Name the signed PDF")
        card_json = read_file(folder / "card.json") if (folder / "card.json").is_file() else None
    if config is not None and card_json is not None:
        with run_scope():
            yield from check_inputs(store.from_json(card_json, "card.json"), load_config(config).config)


def check_files(folder: Path) -> Iterator[Observation]:
    recorded = store.read_manifest(folder)
    if "card.json" not in recorded:
        yield Observation(False, f"{store.MANIFEST}, the record of the files' hashes, is missing or damaged")
        return
    present = store.files_in(folder)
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
    from reportgen.data import source_sha256

    yield from _check_model("the model", results.model, config.model)
    if results.challenger or config.challenger:
        with about_challenger():
            yield from _check_model(
                "the challenger", results.challenger.model if results.challenger else None, config.challenger
            )
    yield _same("the data", results.data.sha256, source_sha256(config.data))
    for read, source in ((results.data, config.data), (results.reference, config.data.reference)):
        if read and source and read.where != source.where:
            yield Observation(False, f"`where` chooses other rows of {read.source} than were audited")
    if results.reference or config.data.reference:
        now = source_sha256(config.data.reference) if config.data.reference else None
        yield _same("the reference data", results.reference.sha256 if results.reference else None, now)


def _check_model(what: str, audited: ModelInfo | None, stated: ModelConfig | None) -> Iterator[Observation]:
    from reportgen.models import current_code, model_sha256

    if audited and audited.column:  # the data's hash covers it
        yield _same(what, audited.column, stated.column if stated else None)
        return
    yield _same(what, audited.sha256 if audited else None, model_sha256(stated) if stated else None)
    if stated and audited and (recorded := audited.code):
        for name, found in current_code(stated, recorded).items():
            module = f"{what}'s module {name!r}"
            if found is None:
                yield Observation(False, f"{module} cannot be confirmed: it is not on PYTHONPATH")
            else:
                yield _same(module, recorded[name], found)


def _same(what: str, recorded: str | None, now: str | None) -> Observation:
    if recorded is None or now is None:
        return Observation(
            False, f"{what} cannot be confirmed: the {'config' if recorded else 'run'} has no file for it"
        )
    return Observation(
        recorded == now, f"{what} is {'the same' if recorded == now else 'not the one that was audited'}"
    )


def _check_folder(folder: Path) -> Iterator[Observation]:
    yield from (against_record := list(check_files(folder)))
    if not all(observation.holds for observation in against_record):
        return
    # Anyone can renew the record with one command, so the PDF's seal is a second witness.
    recorded = store.read_manifest(folder)
    if "card.pdf" not in recorded:
        yield Observation(True, f"there is no PDF, so only {store.MANIFEST} vouches for the files")
        return
    content = read_file(folder / "card.pdf")
    card, seal = _open_pdf(content), seal_of(content)
    yield from _check_pdf("card.pdf", content, card, recorded["card.pdf"])
    if card and card.results != read_file(folder / "card.json"):
        yield Observation(False, "card.pdf does not carry this card.json")
    for name, digest in seal.files.items() if seal else ():
        if recorded.get(name) != digest:
            yield Observation(False, f"{name} is not the one that was written with card.pdf")


def read_file(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise OutputError(f"Cannot read {file.name}: {error.strerror}. Check the path.") from None


def _open_pdf(content: bytes) -> _Card | None:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it narrates each repair of a damaged file
    try:
        reader = pypdf.PdfReader(BytesIO(content))
        return _Card(reader.attachments["card.json"][0], reader.metadata.creator if reader.metadata else None)
    except Exception:  # a damaged or encrypted file can raise nearly anything
        return None


def _check_pdf(
    name: str, content: bytes, card: _Card | None, recorded: str | None, roots: Sequence[object] = ()
) -> Iterator[Observation]:
    """`recorded` is the hash that the PDF's run folder has for it, and `roots` are trusted certificates."""
    digest, seal = hashlib.sha256(content).hexdigest(), seal_of(content)
    if roots and (seal is None or seal.length == len(content)):
        yield Observation(False, f"{name} has no signature, and --trust asks for one")
    if recorded not in (None, digest):
        yield Observation(False, f"{name} has changed since its run folder was written")
    elif card is None:
        yield Observation(False, f"{name} has no readable card.json attached")
    elif seal is None:
        yield from _check_unsealed(name, content, card, is_recorded=recorded is not None)
    elif not seal.is_intact:
        yield Observation(False, f"{name} has changed since it was sealed")
    elif seal.length < len(content):
        yield from _check_additions(name, content, seal.length, card, roots)
    else:
        results = hashlib.sha256(card.results).hexdigest()
        yield Observation(True, f"{name} is as it was sealed, byte for byte, with results of hash {results}")
        yield Observation(
            True, f"a seal is no signature, as anyone can make a new one. Record the PDF's hash, {digest}"
        )


def _check_additions(
    name: str, content: bytes, sealed: int, card: _Card, roots: Sequence[object]
) -> Iterator[Observation]:
    try:
        if b"/ByteRange" not in content[sealed:]:
            raise signatures.Edited
        signed = signatures.read_signatures(content, sealed, list(roots))
    except signatures.Edited:
        yield Observation(
            False,
            f"{name} was added to after it was sealed, by an edit, a comment or another program's signature, "
            f"so it may show something else. Its first {sealed:,} bytes are the card as it was sealed",
        )
        return
    if all(each.is_intact for each in signed):
        results = hashlib.sha256(card.results).hexdigest()
        yield Observation(
            True, f"{name} is as it was sealed, but for signatures, with results of hash {results}"
        )
    for each in signed:
        who = f"{each.signer!r} as {each.role!r}" + (
            f", on {each.claimed_time} by their own clock" if each.claimed_time else ""
        )
        if not each.is_intact:
            yield Observation(False, f"the signature of {who} is broken: the file has changed since")
        elif each.is_trusted:
            yield Observation(True, f"signed by {who}: trusted")
        else:
            why = (
                "--trust does not vouch for that certificate today"
                if roots
                else "anyone can take a name, so give --trust"
            )
            yield Observation(not roots, f"signed by {who}: NOT trusted; {why}")


def _check_unsealed(name: str, content: bytes, card: _Card, *, is_recorded: bool) -> Iterator[Observation]:
    """Before 0.3.0 a PDF had no seal. Still, a program that saves one leaves its traces."""
    is_first_revision = content.startswith(_UNSEALED_HEADER) and len(_END_OF_REVISION.findall(content)) == 1
    if card.creator != _UNSEALED_CREATOR or not is_first_revision or not content.endswith(b"\n%%EOF\n"):
        yield Observation(False, f"{name} is not as reportgen wrote it: it was edited or saved again")
    elif is_recorded:
        yield Observation(True, f"{name} is older than seals, and has the hash that its run folder records")
    else:
        yield _check_printed_hash(content, card)
        yield Observation(
            True,
            f"{name} is older than seals. No other program seems to have saved it, but its pages were not "
            "checked for edits: that needs the run folder",
        )


def _check_printed_hash(content: bytes, card: _Card) -> Observation:
    import pypdf

    digest = hashlib.sha256(card.results).hexdigest()
    try:
        text = "".join(page.extract_text() for page in pypdf.PdfReader(BytesIO(content)).pages)
    except Exception:  # as in `_open_pdf`
        text = ""
    is_printed = digest in "".join(text.split())
    return Observation(
        is_printed,
        f"the card {'prints' if is_printed else 'does not print'} the hash of its attached results, {digest}",
    )
