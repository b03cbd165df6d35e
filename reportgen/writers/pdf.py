"""The printed card as a tagged, archival PDF. Light to import: it runs in a process of its own."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from io import BytesIO, StringIO
from typing import Any

from reportgen import __version__
from reportgen.common.errors import OutputError
from reportgen.writers.pdf_images import lift_images

_VARIANT = "pdf/a-3a"
# Declares PDF/UA-1 beside PDF/A-3a, which in turn requires a schema for that declaration.
_UA_DECLARATION = b"""
<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
 xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file follows</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
"""


def load_weasyprint() -> Any:
    try:
        with redirect_stdout(StringIO()):  # it prints advice of its own before it raises
            import weasyprint
    except OSError as error:
        raise OutputError(
            "The PDF needs the Pango library, which could not be loaded. Install it (Debian and Ubuntu: "
            "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`; macOS: "
            "`brew install pango`), "
            "or pass --no-pdf."
        ) from error
    return weasyprint


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Layout makes objects that all live to its end, so searching them for cycles only costs time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Ages them all at once, or the very next allocation would start that search after all.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()


@contextmanager
def _nothing_fetched() -> Iterator[None]:
    try:
        yield
    except load_weasyprint().urls.FatalURLFetchingError as error:  # not an Exception, so caught by name
        raise OutputError(
            "The theme's CSS or templates refer to another file, and a card fetches nothing. "
            "Embed it as a data: URI, or remove the reference."
        ) from error


def lay_out(print_html: str, fonts: Any = None) -> Any:
    """The paginated WeasyPrint document. Layouts with the same fonts can share a FontConfiguration."""
    weasyprint = load_weasyprint()
    html, images = lift_images(print_html)
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    with _nothing_fetched():
        return weasyprint.HTML(string=html, url_fetcher=fetcher).render(
            fonts, cache=images, pdf_variant=_VARIANT
        )


def _give_body(item: Any, pdf: Any) -> None:
    """PDF/UA lets a list item hold a label and a body, but WeasyPrint puts its blocks beside them."""
    children = [pdf.objects[int(reference.split()[0])] for reference in item["K"]]
    if all(child["S"] in ("/Lbl", "/LBody") for child in children):
        return
    body = type(item)({**item, "S": "/LBody", "P": item.reference, "K": type(item["K"])()})
    pdf.add_object(body)
    for child in children:
        if child["S"] != "/Lbl":
            item["K"].remove(child.reference)
            body["K"].append(child.reference)
            child.update(P=body.reference, S="/NonStruct" if child["S"] == "/LBody" else child["S"])
    item["K"].append(body.reference)


def _finish(document: Any, pdf: Any) -> None:
    """Put right what WeasyPrint has no option for."""
    for part in tuple(pdf.objects):
        if isinstance(part, dict) and part.get("S") == "/LI":
            _give_body(part, pdf)
        entries = getattr(part, "extra", {})  # only a stream has them
        entries.pop("Interpolate", None)  # it asks for that on logos and colour emoji, but PDF/A forbids it
        if entries.get("Type") == "/Metadata":
            # Its option `xmp_metadata` would add a second rdf:RDF element, which validators do not read.
            part.stream = [xmp.replace(b"</rdf:RDF>", _UA_DECLARATION + b"</rdf:RDF>") for xmp in part.stream]


def write_pdf(
    print_html: str, card_json: bytes, created: datetime, review_json: bytes | None = None, fonts: Any = None
) -> bytes:
    """PDF/A-3a and PDF/UA-1, with the results attached. The same arguments give the same bytes."""
    weasyprint = load_weasyprint()
    created = created.astimezone(UTC)
    attachments = [
        weasyprint.Attachment(
            file_obj=BytesIO(content),
            name=name,
            description=description,
            created=created,
            modified=created,
            relationship="Data",
        )
        for name, description, content in (
            ("card.json", "The results that this card shows", card_json),
            ("review.json", "The reviewer's statement", review_json),
        )
        if content is not None
    ]
    with _collector_paused(), _nothing_fetched(), warnings.catch_warnings():
        # WeasyPrint leaves its colour profile open.
        warnings.filterwarnings("ignore", r"unclosed file.*\.icc", ResourceWarning)
        document = lay_out(print_html, fonts)
        document.metadata.created = document.metadata.modified = f"{created:%Y-%m-%dT%H:%M:%SZ}"
        # The version also tells a PDF that has lost its seal from one that never had any.
        document.metadata.generator = f"reportgen {__version__}"
        pdf: bytes = document.write_pdf(pdf_variant=_VARIANT, attachments=attachments, finisher=_finish)
    return pdf
