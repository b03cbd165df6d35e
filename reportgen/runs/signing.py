"""Adds a PAdES signature to a copy of a card's PDF. It is invisible, since a stamp would break PDF/A."""

import io
from pathlib import Path

from reportgen.common.errors import OutputError
from reportgen.runs import signatures, store
from reportgen.runs.seal import seal_of
from reportgen.runs.verification import read_file, verify


def sign_card(pdf: Path, key: Path, passphrase: str | None, role: str, output: Path) -> str:
    """Returns the signer's name."""
    signatures.load_library()
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import fields, signers

    if pdf.suffix.lower() != ".pdf" or not role.strip():
        raise OutputError("Name a card's PDF, such as output/<id>/latest/card.pdf, and give a --role.")
    content = read_file(pdf)
    if fault := next((each.text for each in verify(pdf, None) if not each.holds), None):
        raise OutputError(f"Only a card that verifies is signed, and {fault}.")
    if seal_of(content) is None:
        raise OutputError(
            f"{pdf.name} is older than seals. Draw it again with `reportgen render`, and sign that."
        )
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(
            read_file(key), [], passphrase.encode() if passphrase else None
        )
    except (ValueError, TypeError, OSError):
        raise OutputError(
            f"{key.name} cannot be opened. It must be a PKCS#12 file with a key and a certificate, and "
            "REPORTGEN_KEY_PASSPHRASE or the prompt must give its passphrase."
        ) from None
    writer = IncrementalPdfFileWriter(io.BytesIO(content))
    name = f"Signature{len(writer.prev.embedded_signatures) + 1}"
    settings = signers.PdfSignatureMetadata(
        field_name=name, reason=role, subfilter=fields.SigSeedSubFilter.PADES
    )
    field = fields.SigFieldSpec(name, readable_field_name=f"Signature as {role}")
    store.write_new(output, signers.sign_pdf(writer, settings, signer, new_field_spec=field).read())
    return signatures.name_in(signer.signing_cert)
