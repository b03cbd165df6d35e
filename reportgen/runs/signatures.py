"""Who signed a card's PDF, and whether anything but signatures was added since its seal. Nothing is fetched.

A signature covers the bytes before it, edits included. So each addition is also held to what a signature
needs: pyHanko's own analysis starts only at the first signature, and takes far longer on a tagged PDF.
"""

import io
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.common.errors import OutputError
from reportgen.common.extras import require_extra

_UNSAID = ("}ModifyDate", "}MetadataDate", "}Producer", "}xmptk", "}parseType")


class Signature(NamedTuple):
    signer: str
    role: str
    claimed_time: str
    is_intact: bool
    is_trusted: bool


class Edited(Exception):
    """The PDF has an addition that is no signature."""


def load_library() -> None:
    require_extra("sign", ("pyhanko",), "A signed PDF", OutputError)
    for name in ("pyhanko", "pyhanko_certvalidator"):  # they log each untrusted path, with a traceback
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):  # about algorithms that it merely names
        import_module("pyhanko.sign.validation")


def name_in(certificate: Any) -> str:
    subject = certificate.subject.native
    names = [str(subject[key]) for key in ("common_name", "organization_name") if key in subject]
    return ", ".join(names) or str(certificate.subject.human_friendly)


def trusted_certificates(files: Sequence[Path]) -> list[Any]:
    load_library()
    from pyhanko.keys import load_certs_from_pemder

    found = []
    for file in files:
        try:
            own = [each for each in load_certs_from_pemder([str(file)]) if each.subject.native]
        except (OSError, ValueError, TypeError):
            own = []
        if not own:
            raise OutputError(
                f"--trust names {file.name}, which holds no certificate. Give one as PEM or DER."
            )
        found += own
    return found


def read_signatures(content: bytes, sealed_length: int, roots: list[Any]) -> list[Signature]:
    """In the order of signing. Raises Edited."""
    load_library()
    from pyhanko.pdf_utils.reader import PdfFileReader

    try:
        reader = PdfFileReader(io.BytesIO(content))
        signed = sorted(reader.embedded_signatures, key=lambda each: each.signed_revision)
        first = int(re.findall(rb"startxref\n(\d+)", content[:sealed_length])[-1])
        revisions = [each.signed_revision for each in signed]
        if reader.xrefs.get_startxref_for_revision(0) != first or revisions != list(
            range(1, reader.total_revisions)
        ):
            raise Edited
        for each in signed:
            _check_addition(reader, each)
        found = list(_validated(signed, roots))
    except Exception as error:  # a crafted or damaged file can raise nearly anything
        raise Edited from error
    if not found:
        raise Edited
    return found


def _validated(signed: list[Any], roots: list[Any]) -> Iterator[Signature]:
    from pyhanko.sign.validation import KeyUsageConstraints, validate_pdf_signature
    from pyhanko.sign.validation.status import SignatureCoverageLevel as Coverage
    from pyhanko_certvalidator import ValidationContext

    usage = KeyUsageConstraints(
        key_usage={"digital_signature", "non_repudiation"}, match_all_key_usages=False
    )
    for each in signed:
        context = ValidationContext(trust_roots=roots, allow_fetching=False)
        status = validate_pdf_signature(each, context, context, key_usage_settings=usage, skip_diff=True)
        if status.coverage != (Coverage.ENTIRE_FILE if each is signed[-1] else Coverage.ENTIRE_REVISION):
            raise Edited
        when = each.self_reported_timestamp
        yield Signature(
            signer=name_in(each.signer_cert),
            role=str(each.sig_object.get("/Reason", "")),
            claimed_time=f"{when:%Y-%m-%d %H:%M %Z}".strip() if when else "",
            is_intact=status.intact and status.valid,
            is_trusted=bool(status.trusted),
        )


def _check_addition(reader: Any, signature: Any) -> None:
    """It may only list one more invisible field in the form and on a page, and note the time and the tool."""
    revision = signature.signed_revision
    before, after = (reader.get_historical_resolver(each) for each in (revision - 1, revision))
    field, root = signature.sig_field, before.root
    rectangle = [float(edge) for edge in field["/Rect"]]
    is_plain = field.keys() <= {
        "/FT",
        "/T",
        "/TU",
        "/Type",
        "/Subtype",
        "/F",
        "/Rect",
        "/P",
        "/V",
        "/AP",
        "/Lock",
    }
    if (
        not is_plain
        or any(rectangle)
        or before.root_ref != after.root_ref
        or reader.xrefs.refs_freed_in_revision(revision)
    ):
        raise Edited
    may_change = {
        before.root_ref: {"/AcroForm", "/Extensions", "/Version"},
        field.raw_get("/P").reference: {"/Annots"},
    }
    if "/Info" in before.trailer_view:
        may_change[before.trailer_view.raw_get("/Info").reference] = {"/ModDate", "/Producer"}
    if "/AcroForm" in root:
        may_change[root.raw_get("/AcroForm").reference] = {"/Fields", "/SigFlags"}
    metadata = root.raw_get("/Metadata").reference
    earlier = {
        each.idnum for number in range(revision) for each in reader.xrefs.explicit_refs_in_revision(number)
    }
    for changed in reader.xrefs.explicit_refs_in_revision(revision):
        if changed.idnum not in earlier:
            continue
        old, new = before(changed), after(changed)
        if changed == metadata:
            is_kept = _statements(old.data) == _statements(new.data)
        else:
            is_kept = changed in may_change and _without(old, may_change[changed]) == _without(
                new, may_change[changed]
            )
        if not is_kept:
            raise Edited
    own, page, form = _written(field.container_ref), field.raw_get("/P").reference, after.root["/AcroForm"]
    lists = (
        (before(page), after(page), "/Annots"),
        (root["/AcroForm"] if revision > 1 else {}, form, "/Fields"),
    )
    for old, new, key in lists:
        if _listed(new, key) != [*_listed(old, key), own]:
            raise Edited
    if form.keys() - {"/Fields", "/SigFlags"}:  # such as XFA, which a viewer would show in place of the pages
        raise Edited


def _written(value: Any) -> bytes:
    if hasattr(value, "idnum"):
        return b"%d %d R" % (value.idnum, value.generation)
    value.write_to_stream(stream := io.BytesIO())
    return stream.getvalue()


def _without(dictionary: Any, keys: set[str]) -> dict[str, bytes]:
    return {key: _written(dictionary.raw_get(key)) for key in dictionary if key not in keys}


def _listed(dictionary: Any, key: str) -> list[bytes]:
    return [_written(each) for each in list.__iter__(dictionary[key])] if key in dictionary else []


def _statements(xmp: bytes) -> set[str]:
    """What the metadata says, however it is spelt, apart from the time and the tool of the last change."""
    from xml.etree import ElementTree

    said = set()
    for element in ElementTree.fromstring(xmp).iter():
        for name, text in (*element.attrib.items(), (element.tag, element.text or "")):
            if text.strip() and not name.endswith(_UNSAID):  # an address may be a text or an attribute
                said.add(f"{element.tag if name.endswith('}resource') else name}={text.strip()}")
    return said
